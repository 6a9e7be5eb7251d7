"""Matches one record against the local copy and reviewers' choices."""

from dataclasses import dataclass, field
from decimal import Decimal

from sqlalchemy.orm import Session

from agent.service.desk import Desk
from config.settings.erp import ErpSettings
from rules.document import Document
from rules.matching import codes, lines, outgoing
from rules.matching.senders import Sender, sender_of
from rules.matching.types import Customer, Order
from rules.record import Flag, Result
from storage import records
from storage.erp import directory
from storage.models.records import Record

CUSTOMER = "customer"


@dataclass
class Match:
    sender: Sender
    customer: Customer | None = None
    rivals: list[Customer] = field(default_factory=list)  # Customers that share the sender's address or domain.
    customer_flag: Flag | None = None
    rows: list[lines.Matched] = field(default_factory=list)

    @property
    def flags(self) -> list[Flag]:
        return [flag for flag in (self.customer_flag, *(row.flag for row in self.rows)) if flag]


def request_scope(record: Record) -> str:
    return f"request {record.request_id}"


def customer_scope(customer: Customer) -> str:
    return f"customer {customer.id} {customer.name}"[:400]


def unfiled_scope(record: Record) -> str:
    """For choices to be remembered for a customer who is not known yet."""
    return f"unfiled {record.request_id}"


def lasting_scope(found: Match) -> str | None:
    """Whose part numbers these are: the customer's or, with no list of customers, the sender's."""
    if found.customer:
        return customer_scope(found.customer)
    return f"sender {found.sender.keys[-1]}" if found.sender.keys and not found.customer_flag else None


def is_unclaimed(session: Session, domain: str, customer: Customer) -> bool:
    others = _chosen_customer(session, domain) + directory.customers_at(session, domain)
    return all(other.id == customer.id for other in others)


def _chosen_customer(session: Session, scope: str) -> list[Customer]:
    answer, name = directory.choices(session, scope).get(CUSTOMER, ("", ""))
    customer = directory.customer(session, answer) if answer else None
    return [customer] if customer and customer.name == name else []


def _find_customer(session: Session, record: Record, sender: Sender) -> Match:
    found = _chosen_customer(session, request_scope(record))
    for key in sender.keys:
        found = found or _chosen_customer(session, key) or directory.customers_at(session, key)
    if len(found) == 1:
        return Match(sender, found[0])
    who = sender.address.email[:200] or "The sender"
    if found:
        message = f"{who} fits several customers."
    elif sender.address.email and not sender.keys:
        message = f"{who} is one of your own addresses, so the customer is not known."
    else:
        message = f"{who} is not a known customer."
    return Match(sender, rivals=found, customer_flag=Flag(code="unknown_customer", message=message))


def _catalogue(session: Session, record: Record, result: Result, found: Match) -> lines.Catalogue:
    customer, scope = found.customer, lasting_scope(found)
    answers = directory.choices(session, scope) if scope else {}
    answers |= directory.choices(session, request_scope(record))
    picked = {key: answers[key] for key in map(lines.item_key, result.items) if key in answers}
    items = directory.items_by_id(session, [answer for answer, _ in picked.values()])
    return lines.Catalogue(
        by_code=directory.items_by_code(session, [codes.normal(lines.asked(row)) for row in result.items]),
        chosen={key: items[id] for key, (id, name) in picked.items() if id in items and items[id].identity == name},
        factors={key: Decimal(answer) for key, (answer, _) in answers.items() if key.startswith("unit ")},
        bought=directory.bought(session, customer.id) if customer else {},
    )


def match(session: Session, desk: Desk, settings: ErpSettings, record: Record, result: Result) -> Match:
    sender = sender_of(records.document(session, record.id) or Document(), desk.settings)
    found = _find_customer(session, record, sender) if settings.makes_drafts or settings.customers else Match(sender)
    if settings.makes_drafts or settings.catalogue:
        catalogue = _catalogue(session, record, result, found)
        found.rows = [lines.match(row, i, catalogue, settings.quantity_ratio) for i, row in enumerate(result.items)]
    return found


def order_of(found: Match, desk: Desk, result: Result) -> Order:
    return Order(
        customer=found.customer,
        lines=[row.line for row in found.rows if row.line],
        rfq_number=outgoing.stated(result.fields, "rfq_number"),
        notes=outgoing.notes(result, desk.schemas[result.kind]),
    )
