"""What matching asks a reviewer, with suggestions, and how the answers are remembered."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy.orm import Session

from agent.erp import matching, outbox
from agent.erp.directory import is_needed, status
from agent.erp.matching import CUSTOMER, Match
from agent.service.desk import Desk
from config.errors import QuoteproofError
from rules.matching import codes, lines, units
from rules.matching.outgoing import stated
from rules.matching.types import Customer, Item
from rules.mentions.numbers import plain_decimal
from rules.record import Result
from rules.text import words
from storage import audit
from storage.erp import directory
from storage.models.records import Record

_PATH = re.compile(r"items\[(\d{1,6})\](\.unit)?")
_FACTOR = re.compile(r"\d{1,9}([.,]\d{1,9})?")
_THOUSANDS_OR_NOT = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SUGGESTED_LINES, _SUGGESTIONS, _NEAR = 20, 5, 0.55


class Option(NamedTuple):
    id: str
    label: str


@dataclass
class Question:
    path: str  # "customer", "items[0]" or "items[0].unit"
    asked: str
    answer: Option | None = None
    problem: str | None = None
    suggestions: list[Option] = field(default_factory=list)


def _option(found: Customer | Item) -> Option:
    return Option(found.id, found.label)


def _nearest(asked: list[str], candidates: list[Customer] | list[Item]) -> list[Option]:
    scored = sorted((-codes.likeness(asked, [found.code, found.name]), _option(found)) for found in candidates)
    return [option for score, option in scored[:_SUGGESTIONS] if -score >= _NEAR]


def _match(session: Session, desk: Desk, record: Record, result: Result) -> Match | None:
    settings = desk.settings.erp
    applies = result.kind == outbox.RFQ and result.intent != outbox.WITHDRAWAL
    if settings and applies and is_needed(settings) and status(session, settings).synced_at:
        return matching.match(session, desk, settings, record, result)
    return None


def matches(session: Session, desk: Desk, record: Record, result: Result) -> list[Question]:
    """The customer and each line, as they match now. Empty where nothing is matched."""
    found, questions = _match(session, desk, record, result), []
    if not found:
        return []
    if found.customer or found.customer_flag:
        question = Question(CUSTOMER, found.sender.address.email, found.customer and _option(found.customer))
        if found.customer_flag:
            # What the mail calls its sender may prompt a person, though it never decides.
            names = [stated(result.fields, "buyer_company"), found.sender.address.domain.rpartition(".")[0]]
            near = _nearest(names, directory.customers_containing(session, codes.fragments(*names)))
            question.problem, question.suggestions = found.customer_flag.message, [*map(_option, found.rivals)] or near
        questions.append(question)
    unknown = 0
    for index, (row, matched) in enumerate(zip(result.items, found.rows, strict=False)):
        item, flag = matched.item, matched.flag
        of_unit = bool(flag and flag.code == "unit_mismatch")
        problem = flag.message if flag and not item else None
        questions.append(Question(f"items[{index}]", lines.asked(row), item and _option(item), problem))
        if not item and (unknown := unknown + 1) <= _SUGGESTED_LINES:
            names = [stated(row, "part_number"), stated(row, "product")]
            questions[-1].suggestions = _nearest(names, directory.items_containing(session, codes.fragments(*names)))
        if item and (of_unit or matched.factor not in (None, 1)):
            ours = item.unit or "pieces"
            factor = None if of_unit or not matched.factor else plain_decimal(round(matched.factor, 6))
            asked = f"{ours} in one ({units.described(row['quantity'])})"
            answer = Option(factor, f"{factor} {ours}") if factor else None
            questions.append(
                Question(f"items[{index}].unit", asked, answer, flag.message if flag and of_unit else None)
            )
    return questions


def search(session: Session, path: str, text: str) -> list[Option]:
    """The customers, or for a line the items, that hold every word of the text."""
    wanted = words(text[:200])[:10]
    find = directory.customers_containing if path == CUSTOMER else directory.items_containing
    return [_option(found) for found in find(session, wanted, len(wanted))]


def choose(
    session: Session, desk: Desk, record: Record, result: Result, path: str, value: str, who: str, remember: bool = True
) -> None:
    """`value` is an option's id or, for a unit, how many of the ERP's units make one of the buyer's.

    It holds for all versions of this request and, if remembered, for this sender's or customer's later mail.
    """
    found = _match(session, desk, record, result)
    place = _PATH.fullmatch(path)
    if found and path == CUSTOMER:
        customer = directory.customer(session, value)
        if not customer:
            raise QuoteproofError("There is no such customer.")
        choice = CUSTOMER, customer.id, customer.name
        remember = remember and not found.sender.is_machine
        # A domain that other customers write from stays theirs, or stays a question.
        scopes = [key for key in found.sender.keys if key[0] != "@" or matching.is_unclaimed(session, key, customer)]
        # Lines may have been chosen before their customer was.
        for question, answer in directory.choices(session, matching.unfiled_scope(record)).items():
            directory.remember(session, matching.customer_scope(customer), question, *answer)
    elif found and place and int(place[1]) < len(found.rows):
        row, item = result.items[int(place[1])], found.rows[int(place[1])].item
        if place[2] and item:
            choice = lines.unit_key(row, item), _factor(value), ""
        elif not place[2] and (item := directory.items_by_id(session, [value]).get(value)):
            choice = lines.item_key(row), item.id, item.identity
        else:
            raise QuoteproofError("Choose an item of the catalogue first." if place[2] else "There is no such item.")
        scopes = [matching.lasting_scope(found) or matching.unfiled_scope(record)]
    else:
        raise QuoteproofError("There is nothing to choose there.")
    for scope in [matching.request_scope(record), *(scopes if remember else [])]:
        directory.remember(session, scope, *choice)
    audit.log(session, "matched", record.id, who, field=path, to=choice[1], remembered=remember)


def _factor(text: str) -> str:
    text = text.strip()
    if _THOUSANDS_OR_NOT.fullmatch(text):
        raise QuoteproofError(f"{text} can be read in two ways. Leave out a thousands mark, or add a 0 after decimals.")
    if not _FACTOR.fullmatch(text) or not Decimal(text.replace(",", ".")):
        raise QuoteproofError("Give a number above zero, such as 100 or 0.5.")
    return text.replace(",", ".")
