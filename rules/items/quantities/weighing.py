"""Weighs the numbers of one sentence, from the nearest evidence to the furthest."""

from collections import defaultdict

from rules.facts.fact import announced, is_old
from rules.items.quantities.context import context_role
from rules.items.quantities.roles import pack_count_before, plain_role
from rules.items.quantities.series import join_ranges, mark_series
from rules.items.quantities.strength import strength
from rules.items.spot import Spot, says
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at

_SHORTEST_REFERENCE = 4
_PACK_REACH = 3


def _binds_loosely(sentence: Sentence, label: Hit, token: Token) -> bool:
    """In "a price for 150 belts" the label does not announce the number, though in "a quantity of 150" it does."""
    if "quantity" in label.tags:
        return True
    if label.tags & {"unit_price", "other_number"} or not (sentence.listed or len(token.text) >= _SHORTEST_REFERENCE):
        return False
    between = sentence.within(label.end, token.start)
    return not any("filler" in each.tags and not says(each, "number_filler") for each in between)


def _labels(sentence: Sentence) -> dict[int, frozenset[str]]:
    """The tags of the first label that announces each token."""
    labels: dict[int, frozenset[str]] = defaultdict(frozenset)
    for hit, index, plain in announced(sentence):
        if plain or _binds_loosely(sentence, hit, at(sentence.tokens, index)):
            labels.setdefault(index, hit.tags)
    return labels


def _give_pack_size(size: Spot) -> None:
    near = (size.near(-back) for back in range(1, _PACK_REACH + 1))
    if outer := next((each for each in near if each.kind is Kind.NUMBER), None) or pack_count_before(size):
        outer.pack_size = size.token.value


def _role_in_context(spot: Spot) -> str:
    """In "scrap the 12" a number is taken back, where "scrap the 12 hoists" cancels a line."""
    if is_old(spot.sentence, spot.index):
        return "old"
    role = context_role(spot)
    bare = not spot.sentence.listed and spot.after.kind in (Kind.MARK, Kind.EDGE)
    return "old" if role == "cancelled" and bare else role


def weigh(sentence: Sentence) -> list[Token]:
    """Sets the role and strength of each number, and gives those that could be quantities."""
    if not any(token.kind is Kind.NUMBER for token in sentence.tokens):
        return []
    join_ranges(sentence)
    labels = _labels(sentence)
    numbers = [Spot(sentence, index) for index, token in enumerate(sentence.tokens) if token.kind is Kind.NUMBER]
    for spot in numbers:
        spot.token.role = spot.token.role or plain_role(spot, labels[spot.index])
    for spot in numbers:
        token = spot.token
        if token.role == "pack":
            _give_pack_size(spot)
        elif not token.role:
            token.strength = strength(spot, labels[spot.index])
            token.role = _role_in_context(spot)
    mark_series(numbers)
    return [spot.token for spot in numbers if spot.token.strength]


def free_numbers(sentence: Sentence) -> list[Token]:
    """The weighed numbers that could be quantities, and that no role explains."""
    return [token for token in sentence.tokens if token.strength and token.kind is Kind.NUMBER and not token.role]
