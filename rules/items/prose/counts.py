"""Picks the numbers of a sentence that count its items."""

from rules.items.quantities import PERHAPS, PLACED, SURE, free_numbers
from rules.items.quantities.placing import LARGE_UNITS
from rules.items.spot import Spot, says, speaks
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, is_content

_LARGEST_SIZE = 50  # More kilos, litres or metres than this are an order, not the size of one article.
_LARGEST_DIGIT = 9


def _closing_measure(sentence: Sentence, free: list[Token]) -> list[Token]:
    """The one measure of a line, where it is large and ends the line: "Wheat flour 500 kg"."""
    measures = [token for token in free if token.measure]
    if len(measures) != 1:
        return []
    measure = measures[0]
    last = all(token.kind in (Kind.MARK, Kind.GAP) for token in sentence.tokens[sentence.index_from(measure.end) :])
    large = measure.unit in LARGE_UNITS or (measure.unit != "g" and (measure.value or 0) > _LARGEST_SIZE)
    return measures if last and large else []


def _in_list(sentence: Sentence, free: list[Token], placed: list[Token]) -> list[Token]:
    if any(token.strength == SURE for token in placed):
        return [
            token
            for token in placed
            if token.strength == SURE or (not token.measure and Spot.of(sentence, token).follows_and)
        ]
    # "Wheat flour, 25 kg - 40": of a measure and a bare count, the count is the quantity.
    return [token for token in placed if not token.measure] or placed or _closing_measure(sentence, free)


def _in_prose(sentence: Sentence, free: list[Token], placed: list[Token]) -> list[Token]:
    """In "200 bolts, 300 nuts and 50 washers", the last "and" shows that the commas divide items."""
    closing = max((token.start for token in placed if Spot.of(sentence, token).follows_and), default=0)

    def is_between(token: Token) -> bool:
        return placed[0].start < token.start < closing and Spot.of(sentence, token).before.text == ","

    return [token for token in free if token.strength > PERHAPS or is_between(token)] if placed else []


def _bracketed(tokens: list[Token]) -> set[Token]:
    depth, inside = 0, set[Token]()
    for token in tokens:
        if token.text == "(":
            depth += 1
        elif token.text == ")" and depth:
            depth -= 1
        if depth:
            inside.add(token)
    return inside


def _converts(sentence: Sentence, token: Token, first: Token) -> bool:
    """As in "20 boxes = 480 pcs" and "20 boxes, 480 pcs in total"."""
    if token is first:
        return False
    restates = speaks(sentence, "total") and token.unit != first.unit
    return restates or says(Spot.of(sentence, token).before, "equals")


def _miscounts(token: Token, packs: Token) -> bool:
    """As in "30 cartons of 500, 12,000 pcs in total"."""
    if not (packs.pack_size and packs.value and token.measure == "count"):
        return False
    return token.value not in (packs.pack_size, packs.value * packs.pack_size)


def _restate(sentence: Sentence, token: Token, chosen: list[Token]) -> None:
    spot = Spot.of(sentence, token)
    if (spot.follows_and or "or" in spot.before.tags) and is_content(spot.after):
        token.strength = SURE  # "(and 36 pumps, if you have them)" is left for accounting to find.
        return
    outer = next((each for each in reversed(chosen) if each.start < token.start and not each.role), None)
    if outer and outer.values != token.values:
        same_unit = bool(token.measure) and token.unit == outer.unit
        if same_unit or _miscounts(token, outer) or token.form == "spelled":
            token.strength = SURE  # "15,000 (fifty thousand)" contradicts itself, and is left for accounting to find.
            return
    token.role = "restated"


def counts_in(sentence: Sentence) -> list[Token]:
    free = free_numbers(sentence)
    if not free:
        return []
    placed = [token for token in free if token.strength >= PLACED]
    chosen = _in_list(sentence, free, placed) if sentence.listed else _in_prose(sentence, free, placed)
    inside = _bracketed(sentence.tokens)
    if inside.issuperset(chosen):
        return chosen
    others = [token for token in free if token in inside and token not in chosen]
    in_words = [token for token in others if token.form == "spelled" and (token.value or 0) > _LARGEST_DIGIT]
    for token in chosen + in_words:
        if token in inside or _converts(sentence, token, chosen[0]):
            _restate(sentence, token, chosen)
    return [token for token in chosen if not token.role and token not in inside]


def grouped(sentence: Sentence, counts: list[Token]) -> list[list[Token]]:
    """One group for each item: its count, or its price breaks."""
    groups: list[list[Token]] = []
    for token in counts:
        last = groups[-1][-1] if groups else None
        breaks = last is not None and last.form == token.form == "break"
        if last and breaks and not any(map(is_content, sentence.within(last.end, token.start))):
            groups[-1].append(token)
        else:
            groups.append([token])
    return groups
