"""Flags for what a mail changes or takes back."""

from collections.abc import Iterator

from rules.analysis import View
from rules.checks.roles import agrees
from rules.document import Span, Zone
from rules.facts.dated import day_key
from rules.facts.fact import CUE, Fact
from rules.items import Change, Concern, Items
from rules.mentions.tokens import Token
from rules.record import Evidence, Flag, Location, Result

_MOST = 50  # Flags of one kind. Every changed quantity is held all the same.
_CONCERNS = {
    "line_cancelled": "The sender has cancelled a line, and it was left out.",
    "reissued": "The subject says that this replaces an earlier request. Check what has changed.",
    "attachment_missing": "The mail speaks of an attachment, but has none.",
    "follow_up": "This follows an earlier request quoted below. Check which lines still stand.",
}


def _evidence(view: View, span: Span) -> Evidence:
    document, quote = view.scan.document, view.scan.quote(span)
    return Evidence(value=document.text(span), quote=document.text(quote), location=Location.of(document, quote))


def _revised(view: View, change: Change, index: int | None) -> Flag:
    document = view.scan.document
    ends = [f" {word} {document.text(end.span)}" for word, end in (("from", change.old), ("to", change.new)) if end]
    path = None if index is None else f"items[{index}].quantity"
    flag = Flag.at(document, change.span, "quantity_revised", f"Quantity changed{''.join(ends)}.", path)
    flag.old = _evidence(view, change.old.span) if change.old else None
    return flag


def _missing_attachment(view: View) -> list[Concern]:
    if view.scan.document.attachments or len(view.scan.sources) > 2:
        return []
    spoken = (each for each in view.scan.current if each.source.part.id == "body" and not each.zones)
    return [Concern("attachment_missing", each.span) for each in spoken if "attached" in each.role_tags][:1]


def quantity_flags(view: View, items: Items, result: Result, counted: dict[Token, int]) -> list[Flag]:
    """Also holds the changed quantities. `counted` gives the item that uses each quantity."""
    flags, changed = list[Flag](), set[int]()
    for change in items.changes:
        indexes = [counted[token] for token in (change.new, change.old) if token in counted]
        changed.update(indexes)
        if len(flags) < _MOST:
            flags.append(_revised(view, change, next(iter(indexes), None)))
    olds = {change.old.values for change in items.changes if change.old and change.new not in counted}
    changed.update(index for token, index in counted.items() if token.values in olds)
    news = {change.new: change.old for change in items.changes if change.new}
    changed_lines = [(line, news[line.quantity]) for line in items.lines if line.quantity in news]
    if any(not line.named or not (old or line.coded) for line, old in changed_lines):
        changed.update(counted.values())  # The mail does not show which line changed, so any of them may have.
    for index in changed:
        result.items[index]["quantity"].hold("quantity_revised")
    concerns = items.concerns[:_MOST]
    titles = [sentence for sentence in view.scan.current if sentence.source.part.format == "subject"]
    if not flags and (title := next((each for each in titles if "reissued" in each.role_tags), None)):
        concerns.append(Concern("reissued", title.span))
    concerns += _missing_attachment(view)
    return flags + [Flag.at(view.scan.document, span, code, _CONCERNS[code]) for code, span in concerns]


def _is_earlier(fact: Fact) -> bool:
    return fact.strength >= CUE if fact.old else fact.strength > CUE and Zone.QUOTED in fact.sentence.zones


def _changed_values(view: View, result: Result) -> Iterator[Flag]:
    document = view.scan.document
    for name, spec in view.schema.fields.items():
        best = view.facts.best(name)[:_MOST]
        if not best or Zone.QUOTED in best[0].sentence.zones or not (spec.key or spec.type == "name"):
            continue
        earlier = filter(_is_earlier, view.facts.named(name))
        old = next(
            (fact for fact in earlier if not any(agrees(view, fact.family, fact.key, x.key) for x in best)), None
        )
        if old:
            code = "eta_changed" if name in ("eta", "etd") else "value_changed"
            message = f"{spec.title or name} changed from {document.text(old.span)} to {document.text(best[0].span)}."
            flag = Flag.at(document, view.scan.quote(best[0].span), code, message, name)
            flag.old = _evidence(view, old.span)
            if result.fields[name].answered:
                result.fields[name].hold(code)
            yield flag


def _has_second_arrival(view: View) -> bool:
    """Whether a later date that nothing explains follows the ETA in its sentence."""
    eta = next(iter(view.facts.best("eta")), None)
    if eta is None or eta.sentence.listed:
        return False
    later = [token for token in eta.sentence.tokens if token.days and token.start >= eta.span.end]
    rivals = [token for token in later if day_key(token) != eta.key]
    return any(all(fact.name == "eta" for fact in view.facts.at(token.span)) for token in rivals)


def schedule_flags(view: View, result: Result) -> list[Flag]:
    """A shipment whose dates, ship or numbers differ from what the same mail gives as the earlier ones."""
    flags = list(_changed_values(view, result))
    spoken = [sentence for sentence in view.scan.current if Zone.SIGNATURE not in sentence.zones]
    delays = [each.span for each in spoken if "delay" in each.role_tags and "unchanged" not in each.role_tags]
    if delays and not flags:
        message = "The sender reports a delay or a new schedule."
        flags.append(Flag.at(view.scan.document, delays[0], "eta_changed", message))
    if not flags and result.fields["eta"].answered and _has_second_arrival(view):
        result.fields["eta"].hold("conflict")
    if sum(field.answered for field in result.fields.values()) == 1:
        flags.append(Flag(code="too_little", message="Only one fact about the shipment could be read."))
    return flags
