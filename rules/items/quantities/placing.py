"""Where in its sentence a number stands, and the kinds of unit."""

from rules.items.spot import Spot, says, tagged
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token

COUNTED = ("count", "pack")  # The measures of things that come whole.
LARGE_UNITS = ("t", "m2", "m3")  # They measure an order far more often than one article.
EDGES = (Kind.EDGE, Kind.GAP)
_ITEM_MARKS = (":", "-", "*", "•", "·", ")", "、", ";", "]")
_MOST_WORDS_BACK = 7


def _divides_items(token: Token) -> bool:
    if token.kind in EDGES or token.role == "position":
        return True
    return token.text in _ITEM_MARKS or bool(token.tags & {"and", "position"})


def _could_be_verb(sentence: Sentence, token: Token) -> bool:
    unknown = token.kind is Kind.WORD and not token.tags
    return unknown and token.text.isascii() and not sentence.written(token)[0].isupper()


def follows_request(spot: Spot) -> bool:
    return any(0 <= spot.token.start - hit.end < 2 for hit in tagged(spot.sentence.roles, "request", "add"))


def opens_item(spot: Spot) -> bool:
    """Whether a number stands where an item's count would: first in a line, or after "quote", "and" and the like."""
    sentence = spot.sentence
    asks = tagged(sentence.roles, "request", "add", "change")
    spoken = verb = False
    for back in range(1, _MOST_WORDS_BACK + 1):
        before = spot.near(-back)
        if any(hit.start < before.end and before.start < hit.end for hit in asks):
            return True
        if _divides_items(before):
            return not spoken or (sentence.question and not verb)
        if before.text == "." and (spot.near(-back - 1).role == "position" or spot.index - back <= 1):
            return True
        polite = before.text == "," and any(says(spot.near(step - back), "please") for step in (-1, 1))
        if "filler" not in before.tags and not polite:
            # "Dazu kämen 300 Schirme": one verb may stand between the cue and the count.
            if verb or back > 2 or not _could_be_verb(sentence, before):
                return False
            verb = spoken = True
        spoken = spoken or "prose" in before.tags
    return False
