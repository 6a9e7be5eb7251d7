"""Checks between values: sums, and the order of dates."""

from decimal import Decimal
from itertools import combinations

from rules.analysis import View
from rules.facts.dated import AHEAD
from rules.items.prices import multiplies
from rules.mentions.tokens import Kind
from rules.record import Field, Flag, Result

_IN_ORDER = (("etd", "eta"), ("invoice_date", "due_date"), ("respond_by", "delivery_date"))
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
    elif not result.items:
        known = {*subtotals, *_stated(view, "total", "surcharge", "deduction")}
        tokens = [token for sentence in view.scan.current for token in sentence.tokens]
        if stray := next((each for each in tokens if each.kind is Kind.AMOUNT and each.value not in known), None):
            message = "The invoice has an amount that belongs to no line that was read."
            result.flags.append(Flag.at(view.scan.document, view.scan.quote(stray.span), "unaccounted", message))
    elif not (_adds_up(lines, view, total) or any(_adds_up(lines, view, base) for base in subtotals)):
        result.flags.append(Flag(code="sum_mismatch", field="total", message="The lines do not add up to the total."))
