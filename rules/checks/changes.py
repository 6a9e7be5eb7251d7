"""Flags for what a mail changes or takes back."""

from collections.abc import Iterator

from rules.analysis import View
from rules.checks.roles import agrees
from rules.document import Span, Zone
from rules.facts.fact import CUE
from rules.mentions.tokens import Token
from rules.record import Evidence, Flag, Location, Result

_MOST = 50
_CONCERNS = {
    "line_cancelled": "The sender has cancelled a line, and it was left out.",
    "follow_up": "This follows an earlier request quoted below. Check which lines still stand.",
}


def _evidence(view: View, span: Span) -> Evidence:
    document, quote = view.scan.document, view.scan.quote(span)
    return Evidence(value=document.text(span), quote=document.text(quote), location=Location.of(document, quote))


def quantity_flags(view: View, result: Result, counted: dict[Token, int]) -> Iterator[Flag]:
    """`counted` gives the item that uses each quantity."""
    assert view.items
    document = view.scan.document
    for new, old, span in view.items.changes[:_MOST]:
        index = next((counted[token] for token in (new, old) if token in counted), None)
        before, after = (f" {word} {document.text(token.span)}" if token else "" for word, token in (("from", old), ("to", new)))
        path = None if index is None else f"items[{index}].quantity"
        flag = Flag.at(document, span, "quantity_revised", f"Quantity changed{before}{after}.", path)
        flag.old = _evidence(view, old.span) if old else None
        yield flag
    for new, old, _ in view.items.changes:
        for token in (new, old):
            if token in counted:
                result.items[counted[token]]["quantity"].hold("quantity_revised")
    unplaced = [line for line in view.items.lines if not line.named and any(change.new is line.quantity for change in view.items.changes[:_MOST])]
    for index in counted.values() if unplaced else ():
        result.items[index]["quantity"].hold("quantity_revised")  # Any of them may be the one that changed.
    for code, span in view.items.concerns[:_MOST]:
        yield Flag.at(document, span, code, _CONCERNS[code])


def schedule_flags(view: View, result: Result) -> Iterator[Flag]:
    """A shipment whose dates, ship or numbers differ from what the same mail gives as the earlier ones."""
    document, told = view.scan.document, False
    for name, spec in view.schema.fields.items():
        best, field = view.facts.best(name), result.fields[name]
        if not best or Zone.QUOTED in best[0].sentence.zones or not (spec.key or spec.type == "name"):
            continue
        earlier = [fact for fact in view.facts.named(name) if (fact.old and fact.strength >= CUE) or (fact.strength > CUE and Zone.QUOTED in fact.sentence.zones)]
        earlier = [fact for fact in earlier if not any(agrees(view, fact.family, fact.key, each.key) for each in best)]
        if earlier:
            code, told = "eta_changed" if name in ("eta", "etd") else "value_changed", True
            message = f"{spec.title or name} changed from {document.text(earlier[0].span)} to {document.text(best[0].span)}."
            flag = Flag.at(document, view.scan.quote(best[0].span), code, message, name)
            flag.old = _evidence(view, earlier[0].span)
            if field.answered:
                field.hold(code)
            yield flag
    if sum(field.answered for field in result.fields.values()) == 1:
        yield Flag(code="too_little", message="Only one fact about the shipment could be read.")
    delays = [each for each in view.scan.current if "delay" in each.role_tags and Zone.SIGNATURE not in each.zones and "unchanged" not in each.role_tags]
    if delays and not told:
        yield Flag.at(document, delays[0].span, "eta_changed", "The sender reports a delay or a new schedule.")
