"""Counts in a request that a word of their own thing's name made into something else."""

from collections.abc import Iterator

from rules.analysis import View
from rules.document import Span
from rules.items import Items
from rules.items.quantities.placing import COUNTED
from rules.items.spot import Spot, speaks, tagged
from rules.mentions.tokens import Kind, is_content

_SIZES = ("dimension", "pack")
_EXPLAINED = ("past", "forecast", "minimum", "stock", "sample", "rival", "background", "reference")


def _opens_a_line(spot: Spot) -> bool:
    """Whether a number stands right after the request, or after the "and" between two things."""
    if spot.follows_and:
        counted = speaks(spot.sentence, "add") or any(token.strength for token in spot.tokens[: spot.index])
        return spot.near(-2).kind is not Kind.NUMBER and counted
    lead = spot.near(-2) if spot.before.text == ":" or "purpose" in spot.before.tags else spot.before
    return any(hit.end in (spot.before.end, lead.end) for hit in tagged(spot.sentence.roles, "asking"))


def _is_sized(spot: Spot) -> bool:
    """In "50 bar stools", "8 wall-hung boilers" and "120 euro kegs" either the size is a count, or there is none."""
    token = spot.token
    if token.kind is not Kind.AMOUNT and not (token.kind is Kind.NUMBER and token.role in _SIZES):
        return False
    hyphened = spot.after.text == "-" and spot.after.start == token.end
    return is_content(spot.near(2) if hyphened or "of" in spot.after.tags else spot.after)


def _is_explained_by_its_name(spot: Spot) -> bool:
    """As in "20 sample trays" and "8 settling tanks", but not in "20 samples" or "our 12 vans"."""
    name = spot.after if spot.token.measure in COUNTED else spot.near(2)
    return spot.token.role in _EXPLAINED and spot.after.kind is Kind.WORD and is_content(name)


def _is_in_a_code(spot: Spot) -> bool:
    """Chinese puts no space between the name and the count of "PDU8个"."""
    token, after = spot.token, spot.after
    if token.kind is not Kind.CODE or after.start != token.end or not after.means("units"):
        return False
    return not any(each.strength and each.clause == token.clause for each in spot.tokens)


def mistaken_counts(view: View, items: Items) -> Iterator[Span]:
    for sentence in view.scan.current:
        asks = speaks(sentence, "asking", "add") or (speaks(sentence, "request") and items.at(sentence.span))
        if sentence.source.part.id != "body" or not asks:
            continue
        for spot in (
            Spot(sentence, index) for index, token in enumerate(sentence.tokens) if token.kind is not Kind.WORD
        ):
            if _is_in_a_code(spot):
                yield view.scan.quote(spot.token.span)
            elif (_is_sized(spot) or _is_explained_by_its_name(spot)) and _opens_a_line(spot):
                # In "quote 50 mm pipe, 200 m" the count follows the name.
                lines = ((line.values.get("product"), line.quantity) for line in items.at(spot.token.span))
                if not any(name and count and name.end <= count.start for name, count in lines):
                    yield view.scan.quote(spot.token.span)
