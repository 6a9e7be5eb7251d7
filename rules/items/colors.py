"""Colours that stand by themselves, after "in" or after a label. In "black pepper" the colour is part of the name."""

from rules.document import Span
from rules.facts.fact import announced
from rules.items.spot import Spot, says, tagged
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content, spanning

OPENERS = (",", "(", "-", ":", "/", "、")
_COLORS = frozenset({"color", "shade"})
_MOST_WORDS = 3


def _labelled_words(spot: Spot) -> list[Token]:
    """After "Colour:", a word or two are a colour even if no list knows them. "2-colour print" has no label."""
    before, earlier = spot.before, spot.near(-2)
    if Kind.NUMBER in (before.kind, earlier.kind) or earlier.text == "-":
        return []
    if before.text != ":" and earlier.text != ",":
        return []
    words = [token for token in spot.tokens[spot.index :][: _MOST_WORDS + 1] if token.clause == spot.token.clause]
    plain = all(token.kind is Kind.WORD and is_content(token) for token in words)
    return words if plain and len(words) <= _MOST_WORDS else []


def _continues(tokens: list[Token], index: int) -> bool:
    token = at(tokens, index)
    joins = bool(token.tags & {"and", "or"}) or token.text in ("/", ",")
    return bool(token.tags & _COLORS) or (joins and bool(at(tokens, index + 1).tags & _COLORS))


def _stands_alone(before: Token, after: Token) -> bool:
    opened = before.kind is Kind.GAP or before.text in OPENERS or "in_color" in before.tags
    return opened and (not is_content(after) or says(after, "after_color"))


def colors_in(sentence: Sentence, tokens: list[Token]) -> list[Token]:
    whole = sentence.tokens
    labelled = {index for hit, index, _ in announced(sentence) if "colors" in hit.tags}
    for index in sorted(labelled):
        if (words := _labelled_words(Spot(sentence, index))) and words[0] in tokens:
            return words
    last = -1
    for token in tokens:
        if "color" not in token.tags:
            continue
        index = sentence.index_at(token.start)
        first = index - 1 if "shade" in at(whole, index - 1).tags else index
        last = max(last, index)
        while _continues(whole, last + 1):
            last += 1
        goes_on = "and" in at(whole, last + 1).tags and is_content(at(whole, last + 2))
        if first in labelled and goes_on:
            return [token for token in whole[first:] if token.clause == whole[first].clause]
        qualified = at(whole, last + 1).kind is Kind.WORD and not at(whole, last + 1).tags
        if first in labelled and qualified and not is_content(at(whole, last + 2)):
            return whole[first : last + 2]  # "Coloris vert sauge"
        if first in labelled or (not goes_on and _stands_alone(at(whole, first - 1), at(whole, last + 1))):
            return whole[first : last + 1]
    return []


def labelled_color(sentence: Sentence) -> Span | None:
    colors = colors_in(sentence, sentence.tokens) if tagged(sentence.labels, "colors") else []
    return spanning(colors) if colors else None
