"""Checks between values: sums, and the order of dates."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from rules.analysis import View
from rules.document import Zone
from rules.facts.dated import AHEAD
from rules.items.prices import multiplies
from rules.items.spot import speaks
from rules.mentions.tokens import Kind, Token
from rules.record import Field, Flag, Result

_IN_ORDER = (("etd", "eta"), ("invoice_date", "due_date"), ("respond_by", "delivery_date"))
_IN_CENTS = re.compile(r"[.,]\d\d$")
_CENT = Decimal("0.03")  # What rounding each line and the tax can add up to.


def _number(field: Field | None) -> Decimal | None:
    return Decimal(field.normalized) if field and field.answered and isinstance(field.normalized, str) else None


def check_deadlines(view: View, result: Result) -> None:
    today = view.scan.style.today
    for name in AHEAD:
        field = result.fields.get(name)
        if today and field and field.answered and field.normalized and str(field.normalized) < today.isoformat():
            field.hold("date_passed")


def check_dates(result: Result) -> None:
    for names in _IN_ORDER:
        pair = [field for name in names if (field := result.fields.get(name)) and field.answered and field.normalized]
        if len(pair) == 2 and str(pair[0].normalized) > str(pair[1].normalized):
            for field in pair:
                field.hold("date_order")


def _stated(view: View, *names: str) -> list[Decimal]:
    facts = [fact for name in names for fact in view.facts.named(name) if fact.key and "/" not in fact.key]
    return list(dict.fromkeys(Decimal(fact.key) for fact in facts))[:8]


def _adds_up(base: Decimal, view: View, total: Decimal) -> bool:
    """Whether some of the stated taxes, charges and discounts lead from one figure to the other."""
    extras = _stated(view, "surcharge") + [-value for value in _stated(view, "deduction")]
    return any(abs(base + sum(some) - total) <= _CENT for size in range(5) for some in combinations(extras, size))


def _stray_amounts(view: View, result: Result, subtotals: list[Decimal]) -> Iterator[Token]:
    """Any, if no line was read. Else those in the cover note of an attached invoice, which may give another total."""
    known = {*subtotals, *_stated(view, "total", "surcharge", "deduction")}
    known.update(_number(item.get(name)) or Decimal(0) for item in result.items for name in ("unit_price", "amount"))
    attached = any(field.location and field.location.file for item in result.items[:1] for field in item.values())
    for sentence in view.scan.current:
        in_note = attached and sentence.source.part.file is None and Zone.SIGNATURE not in sentence.zones
        for token in sentence.tokens if (in_note and not speaks(sentence, "past")) or not result.items else ():
            in_cents = token.kind is Kind.NUMBER and not token.measure and _IN_CENTS.search(token.text)
            if (token.kind is Kind.AMOUNT or in_cents) and known.isdisjoint(token.values):
                yield token


def check_sums(view: View, result: Result) -> None:
    amounts = []
    for item in result.items:
        quantity, price, amount = (_number(item.get(name)) for name in ("quantity", "unit_price", "amount"))
        if (
            quantity is not None
            and price is not None
            and amount is not None
            and not multiplies(quantity, price, amount)
        ):
            for name in ("quantity", "unit_price", "amount"):
                item[name].hold("sum_mismatch")
        amounts.append(amount if amount is not None else (quantity or Decimal(0)) * (price or 0))
    total = _number(result.fields.get("total"))
    if total is None:
        return
    subtotals, lines = _stated(view, "subtotal"), sum(amounts, Decimal(0))
    if subtotals and not any(_adds_up(base, view, total) for base in [*subtotals, lines]):
        result.fields["total"].hold("sum_mismatch")
    elif result.items and not (_adds_up(lines, view, total) or any(_adds_up(lines, view, base) for base in subtotals)):
        result.flags.append(Flag(code="sum_mismatch", field="total", message="The lines do not add up to the total."))
    elif stray := next(_stray_amounts(view, result, subtotals), None):
        message = "The invoice has an amount that belongs to no line that was read."
        result.flags.append(Flag.at(view.scan.document, view.scan.quote(stray.span), "unaccounted", message))
