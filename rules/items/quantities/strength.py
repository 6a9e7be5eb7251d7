"""How much a number with no other role looks like a requested quantity."""

from itertools import takewhile

from rules.items.quantities.placing import COUNTED, EDGES, LARGE_UNITS, follows_request, opens_item
from rules.items.spot import Spot, speaks
from rules.mentions.identifiers import is_part_code
from rules.mentions.tokens import Kind, Token, is_content

PERHAPS, PLACED, SURE = 1, 2, 3
_CLOSERS = (",", ";", "(", ".", "-", "@", "。")
_BULK_UNITS = ("kg", "l", "m", "lb")
_LEAST_BULK = 250
_SMALL_UNITS = ("g", "ft")
_LEAST_SPELLED = 11  # Smaller numbers in words are mostly figures of speech.
_LONGEST_NAME = 9
_CODE_REACH = 4


def _precedes_name(spot: Spot) -> bool:
    after = spot.after
    if is_content(after) or "of" in after.tags or after.role in ("dimension", "pack"):
        return True
    return "filler" in after.tags and is_content(spot.near(2))


def _precedes_coded_name(spot: Spot) -> bool:
    """A number, a name and an article's code, in prose: "1,080 modules of type GG-455"."""
    sentence, token, before, index = spot.sentence, spot.token, spot.before, spot.index
    style = sentence.source.style

    def in_name(each: Token) -> bool:
        return each.clause == token.clause and "stop" not in each.tags and each.measure not in COUNTED

    if sentence.listed or token.form == "spelled":
        return False
    if is_content(before) and not sentence.written(before).islower():
        return False  # The number in a name: "Ward 4".
    if not any(is_part_code(each, style) for each in takewhile(in_name, spot.tokens[index + 1 :][:_LONGEST_NAME])):
        return False
    earlier = spot.tokens[:index]
    if any(each.strength >= PLACED and each.clause == token.clause for each in earlier):
        return False
    return not any(is_part_code(each, style) or each.strength >= PLACED for each in earlier[-_CODE_REACH:])


def _closes_phrase(spot: Spot) -> bool:
    return spot.after.kind in (*EDGES, Kind.AMOUNT) or spot.after.text in _CLOSERS


def _is_large(token: Token) -> bool:
    """As are 20 t, 500 kg and 5k."""
    if token.unit in LARGE_UNITS or (token.unit in _BULK_UNITS and (token.value or 0) >= _LEAST_BULK):
        return True
    return not token.measure and token.form != "spelled" and token.end - token.start > len(token.text)


def _closing_strength(spot: Spot) -> int:
    """Of a number that ends its phrase: "we need 500.", "price for sand, 20 t" or "Gaskets - 40"."""
    sentence, token, before = spot.sentence, spot.token, spot.before
    in_digits = token.form != "spelled"
    if follows_request(spot) and in_digits and not token.measure:
        return PLACED
    if _is_large(token) and speaks(sentence, "asking") and before.text in (",", ":", "-", "("):
        return PLACED
    if sentence.listed and in_digits:
        if before.text in (",", "("):
            return PLACED if token.measure else PERHAPS
        if before.kind in EDGES or before.text in ("-", ":", "="):
            return PLACED
    return 0


def _strength_by_place(spot: Spot) -> int:
    sentence, token = spot.sentence, spot.token
    if _precedes_name(spot):
        if opens_item(spot):
            the_word_one = token.form == "spelled" and token.value == 1
            requested = speaks(sentence, "request") and "of" not in spot.after.tags
            return PLACED if requested or not the_word_one else 0
        if _precedes_coded_name(spot):
            return PLACED
    if _closes_phrase(spot) and (found := _closing_strength(spot)):
        return found
    if token.measure:
        # Chinese has no spaces or marks to show that a measure closes its phrase.
        wanted = (sentence.listed or speaks(sentence, "request")) and token.unit not in _SMALL_UNITS
        return PLACED if wanted and not sentence.written(token).isascii() else PERHAPS
    small_word = token.form == "spelled" and (token.value or 0) < _LEAST_SPELLED
    added = is_content(spot.after) and speaks(sentence, "add")  # "While you are at it, six trolleys"
    return 0 if small_word and not (added or speaks(sentence, "change")) else PERHAPS


def strength(spot: Spot, label: frozenset[str]) -> int:
    token, before, after = spot.token, spot.before, spot.after
    if token.form == "spelled" and token.value == 1 and not token.text.isascii():
        # 一个 is mostly just "a".
        return PLACED if (spot.sentence.listed or follows_request(spot)) and not is_content(after) else 0
    if token.measure in COUNTED or "quantity" in label:
        return SURE
    if not token.measure and token.value is not None and token.value % 1:
        return 0
    if spot.index == 1 and before.text == "(" and after.text == ")":
        return SURE
    if not token.measure and "times" in after.tags:
        return SURE
    if not token.measure and "times" in before.tags and not (spot.index == 1 and spot.sentence.bullet):
        return PERHAPS if is_content(after) else SURE
    return _strength_by_place(spot)
