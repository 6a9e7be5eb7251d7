"""Decides what a reader's proposal is worth. Nothing here adds a value."""

from functools import partial
from itertools import combinations

from config.schema import FieldSpec, Schema
from rules.analysis import Analysis, View
from rules.checks import accounting, changes, consistency, roles, typos
from rules.checks.finding import Finding
from rules.checks.item import ItemChecker
from rules.checks.locating import Locator
from rules.document import Span
from rules.items import Items
from rules.mentions.tokens import Kind, Token
from rules.record import Field, Flag, Location, Proposal, Proposed, Result, Rows, Status

_MOST_LEFT_OVER = 20
_MOST_ANCHORS = 20
_UNACCOUNTED = "This looks like a quantity or a line, but no item uses it."


def _field(view: View, spec: FieldSpec, proposed: Proposed, found: Finding) -> Field:
    document, token = view.scan.document, found.token
    field = Field(
        status=Status.REJECTED if found.faults else Status.REVIEW if found.doubts else Status.VERIFIED,
        value=proposed.value,
        quote=document.text(found.quote) if found.quote else proposed.quote,
        location=Location.of(document, found.quote) if found.quote else None,
        anchored=found.anchored,
        confidence=proposed.confidence,
        weakest=proposed.weakest,
        votes=proposed.votes,
        reasons=list(dict.fromkeys(found.faults or found.doubts)),
    )
    if not found.faults:
        field.normalized = found.normalized
        if token and spec.type == "quantity":
            field.unit, field.pack_size = token.unit, None if token.pack_size is None else f"{token.pack_size:f}"
        elif token and spec.type == "amount":
            field.currency = (
                view.scan.style.currency(token.unit or "") if token.kind is Kind.AMOUNT else view.currency(token)
            )
    return field


def _given(proposed: dict[str, Proposed], specs: dict[str, FieldSpec]) -> dict[str, Proposed]:
    return {name: proposed[name] for name in specs if name in proposed and proposed[name].value.strip()}


def _fields(
    view: View, specs: dict[str, FieldSpec], proposed: dict[str, Proposed], found: dict[str, Finding]
) -> dict[str, Field]:
    fields = {
        name: _field(view, spec, proposed[name], found[name]) if name in found else Field()
        for name, spec in specs.items()
    }
    for name, stray in proposed.items():
        if name not in specs:
            fields[name] = Field(
                status=Status.REJECTED, value=stray.value, quote=stray.quote, reasons=["unknown_field"]
            )
    return fields


def _header(locator: Locator, proposal: Proposal) -> dict[str, Field]:
    view, specs = locator.view, locator.view.schema.fields
    found = {}
    for name, given in _given(proposal.fields, specs).items():
        likely = [fact.span for fact in view.facts.named(name)[:_MOST_ANCHORS]]
        found[name] = locator.locate(given, specs[name], partial(roles.judge, view, name), [], likely)
    for (name, one), (other_name, other) in combinations(found.items(), 2):
        if one.span and other.span and one.span.overlaps(other.span) and specs[name].type == specs[other_name].type:
            for finding in (one, other):
                if not finding.supported:
                    finding.doubts.append("used_twice")
    return _fields(view, specs, proposal.fields, found)


def _left_over(view: View, items: Items, counts: list[Token], found: list[dict[str, Finding]]) -> list[Span]:
    named = [each.span for item in found for name, each in item.items() if each.span and name != "quantity"]
    left = list(accounting.unused_lines(view, items, counts, named))
    if "amount" not in view.schema.items:  # On an invoice, the sums account for what the rows do not.
        left += accounting.unused_words(view, items, counts, named)
    return list(dict.fromkeys(left))


def _items(locator: Locator, items: Items, proposal: Proposal, result: Result) -> None:
    view, specs = locator.view, locator.view.schema.items
    checker = ItemChecker(locator, items)
    found = [checker.check(_given(item, specs)) for item in proposal.items]
    result.items = [_fields(view, specs, item, each) for item, each in zip(proposal.items, found, strict=True)]
    quantities = [(index, each["quantity"]) for index, each in enumerate(found) if "quantity" in each]
    counts = [(index, each.token) for index, each in quantities if each.token and not each.faults]
    result.flags += changes.quantity_flags(view, items, result, {token: index for index, token in counts})

    left = _left_over(view, items, [token for _, token in counts], found)
    shown = left[:_MOST_LEFT_OVER]
    result.flags += [Flag.at(view.scan.document, span, "unaccounted", _UNACCOUNTED) for span in shown]
    for index, token in counts:
        # The scanner does not read this number as the quantity, and another beside it is left over.
        if not found[index]["quantity"].supported and any(map(token.span.overlaps, shown)):
            result.items[index]["quantity"].hold("conflict")
    rows = {line.region for line in items.lines if line.row}
    result.rows = Rows(found=len(rows), read=len(rows - set(left)))


def verify(analysis: Analysis, schema: Schema, proposal: Proposal) -> Result:
    view = analysis.view(schema)
    locator = Locator(analysis, view)
    result = Result(kind=schema.kind, message_id=analysis.document.message_id, fields=_header(locator, proposal))
    result.flags = [flag.model_copy() for flag in analysis.screening.flags]
    if view.items:
        _items(locator, view.items, proposal, result)
    if "eta" in schema.fields:
        result.flags += changes.schedule_flags(view, result)
    if "total" in schema.fields and "amount" in schema.items:
        consistency.check_sums(view, result)
    consistency.check_dates(result)
    consistency.check_deadlines(view, result)
    result.flags += typos.flags(view)
    return result
