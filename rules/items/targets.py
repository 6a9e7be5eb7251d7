"""A buyer's target prices, and the lines that they are for."""

from rules.facts.fact import announced
from rules.items.line import Line
from rules.items.links import Links
from rules.items.spot import first_tag, tagged
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token

_PRICE_ROLES = ("past", "rival", "target")
_TRAILING_DISTANCE = 24  # Characters from a price to a cue after it.


def _cued_role(sentence: Sentence, price: Token, floor: int) -> str:
    """The nearest cue or label decides. `floor` is where the price before this one ends."""
    cues = tagged(sentence.roles, *_PRICE_ROLES)
    earlier = [hit for hit in cues if hit.start < price.start]
    if earlier and earlier[-1].start >= floor:
        return first_tag(earlier[-1], _PRICE_ROLES)
    for hit in cues:
        if 0 <= hit.start - price.end < _TRAILING_DISTANCE and sentence.clause_of(hit) == price.clause:
            return first_tag(hit, _PRICE_ROLES)
    if any(floor <= hit.start < price.start for hit in tagged(sentence.labels, "target_price")):
        return "target"
    return first_tag(earlier[-1], _PRICE_ROLES) if earlier else ""


def weigh_prices(sentence: Sentence) -> list[Token]:
    """Sets the role of each amount, and gives the targets."""
    figures = [
        (index, token)
        for index, token in enumerate(sentence.tokens)
        if token.kind is Kind.AMOUNT or (token.kind is Kind.NUMBER and not token.measure)
    ]
    if not figures:
        return []
    labelled = {index for hit, index, _ in announced(sentence) if "target_price" in hit.tags}
    totals = {sentence.clause_of(hit) for hit in tagged(sentence.roles, "total")}
    floor = sentence.start
    for index, token in figures:
        if index in labelled or token.kind is Kind.AMOUNT:
            role = "target" if index in labelled else _cued_role(sentence, token, floor)
            token.role = "total" if role == "target" and token.clause in totals else role
            floor = token.end
    return [token for _, token in figures if token.role == "target"]


def _words_for(links: Links, sentence: Sentence, price: Token) -> list[Token]:
    """The words that say what a price is for: its sentence, its clause, or its side of the next price."""
    others = [token for token in sentence.tokens if token.kind is Kind.AMOUNT and token is not price]
    if not others:
        return sentence.tokens
    if all(token.clause != price.clause for token in others):
        return [token for token in sentence.tokens if token.clause == price.clause]
    if links.about(sentence.within(sentence.start, min(price.start, others[0].start))):
        start = max((token.end for token in others if token.start < price.start), default=sentence.start)
        return sentence.within(start, price.start)
    end = min((token.start for token in others if token.start > price.start), default=sentence.end)
    return sentence.within(price.end, end)


def lines_for(links: Links, sentence: Sentence, price: Token, inside: list[Line]) -> list[Line]:
    """The line that a target is for, given those that it stands `inside`. None, where the mail does not show it."""
    named = links.about([token for token in sentence.tokens if token.clause == price.clause]) if inside else []
    if named and not set(named) & set(inside):
        return []
    found = inside or links.about(_words_for(links, sentence, price)) or links.lines
    return found if len(found) == 1 else []
