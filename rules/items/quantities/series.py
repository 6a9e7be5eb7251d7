"""Numbers that belong together: "300-400 pcs" is one quantity that nobody can price; "100/500/1000 pcs" are three."""

from itertools import pairwise

from rules.items.quantities.placing import opens_item
from rules.items.quantities.strength import PLACED, SURE
from rules.items.spot import Spot, says, speaks
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, is_content

_WIDEST_RANGE = 5  # The high end, as a multiple of the low end.
_MOST_LINKS = 3


def _starts_range(spot: Spot) -> bool:
    low, link, high = spot.token, spot.after, spot.near(2)
    if not (low.kind is high.kind is Kind.NUMBER and low.value and high.value):
        return False
    if "range" not in link.tags:
        return says(spot.before, "between")  # The word itself makes it a range, however wide.
    if low.measure or spot.before.kind is Kind.NUMBER or spot.word_before.tags & {"position", "spec_label", "times"}:
        return False
    if not low.value < high.value <= low.value * _WIDEST_RANGE or speaks(spot.sentence, "change"):
        return False
    return link.start == low.end or link.text != "-" or opens_item(spot)


def join_ranges(sentence: Sentence) -> None:
    tokens = sentence.tokens
    for index in range(len(tokens) - 3, -1, -1):
        if tokens[index + 1].tags & {"range", "and"} and _starts_range(Spot(sentence, index)):
            low, high = tokens[index], tokens[index + 2]
            low.values, low.end, low.form = low.values + high.values, high.end, "range"
            low.unit, low.measure, low.unit_start = high.unit, high.measure, high.unit_start
            del tokens[index + 1 : index + 3]
            sentence.reindex()


def _links_numbers(token: Token) -> bool:
    return token.text in (",", "/", "、") or says(token, "break_link") or bool(token.tags & {"and", "or"})


def _continues(spot: Spot, run: list[Spot]) -> bool:
    between = spot.tokens[run[-1].index + 1 : spot.index]
    return 0 < len(between) <= _MOST_LINKS and all(map(_links_numbers, between))


def _runs(numbers: list[Spot]) -> list[list[Spot]]:
    """Runs of numbers with only commas, slashes, "and" or "or" between them."""
    runs: list[list[Spot]] = []
    for spot in numbers:
        token = spot.token
        if token.role == "position" or (token.role == "pack" and token.measure != "count"):
            continue
        if runs and _continues(spot, runs[-1]):
            runs[-1].append(spot)
        else:
            runs.append([spot])
    return [run for run in runs if len(run) > 1]


def _are_sizes(run: list[Token]) -> bool:
    """As in "sizes 8, 9 and 10" and "8, 10 and 12 mm"."""
    first, last = run[0], run[-1]
    if first.role in ("dimension", "reference") and not first.measure:
        return True
    return last.role == "dimension" and bool(last.measure)


def _are_breaks(start: Spot, run: list[Token]) -> bool:
    last = run[-1]
    if not all(token.role == last.role and token.unit in (None, last.unit) for token in run):
        return False
    if not all((low.value or 0) < (high.value or 0) for low, high in pairwise(run)):
        return False
    if is_content(start.before) and start.sentence.listed and start.after.text == "," and len(run) == 2:
        return False  # "Gloves level 5, 800 pairs"
    if any(token.strength >= PLACED for token in run) or speaks(start.sentence, "breaks"):
        return True
    return speaks(start.sentence, "request") and opens_item(start)


def _mark_sizes(run: list[Token]) -> None:
    if run[0].role or not any(token.measure for token in run[:-1]):
        for token in run:
            if not token.measure:
                token.role = "dimension"


def _mark_breaks(start: Spot, run: list[Token]) -> None:
    for token in start.tokens[: start.index]:
        if token.value == len(run) and not token.measure:
            token.role = "total"  # "At 3 levels: ..."
    for token in run:
        token.strength, token.unit, token.form = SURE, run[-1].unit, token.form or "break"


def mark_series(numbers: list[Spot]) -> None:
    for spots in _runs(numbers):
        run = [spot.token for spot in spots]
        first = run[0]
        if first.role == "pack" and all(token.unit == first.unit and not token.role for token in run[1:]):
            first.role = ""
        if _are_sizes(run):
            # In "rope to EN 892, and 60 slings" the last number counts something.
            counts = spots[-1].after.kind in (Kind.WORD, Kind.CODE) and not run[-1].measure
            opens = is_content(spots[-1].after) or spots[-1].near(-2).text == ","
            _mark_sizes(run[:-1] if counts and opens else run)
        elif _are_breaks(spots[0], run):
            _mark_breaks(spots[0], run)
