"""Words, and the lines that they form. Positions grow rightwards and downwards."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from rules.document import Zone

Rect = tuple[float, float, float, float]  # Left, top, right, bottom.
NUMBER = re.compile(r"(?:[^\w\s]{1,2}|[A-Z]{3})? ?-?\d[\d.,'’ ]*(?: ?[^\d\s]{1,7})?")


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float
    zones: tuple[Zone, ...] = ()
    spaced: bool = False  # A typed space comes before it, and not merely a gap.
    glued: bool = False  # It goes on from the word before, and differs only in its zones.

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Rule(NamedTuple):
    """A drawn line: its position across its direction, and its extent along it."""

    at: float
    start: float
    end: float


@dataclass
class Layer:
    """The words of a page that run in one direction."""

    words: list[Word]
    place: Callable[[Rect], Rect]  # Into fractions of the page as it is shown.
    verticals: list[Rule] = field(default_factory=list)
    horizontals: list[Rule] = field(default_factory=list)


class Phrase:
    """Words with no more than a space between them."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left, self.right = words[0].left, max(word.right for word in words)
        self.text = joined(words)


class Line:
    def __init__(self, words: list[Word], walls: Sequence[Rule]) -> None:
        self.words = sorted(words, key=lambda word: word.left)
        typical = sorted(words, key=lambda word: word.size)[len(words) // 2]
        self.size, self.middle = typical.size, typical.middle
        self.walls = sorted(wall for wall in walls if wall.start < self.middle < wall.end)
        groups = [[self.words[0]]]
        for before, word in pairwise(self.words):
            if self._apart(before, word):
                groups.append([])
            groups[-1].append(word)
        self.phrases = [Phrase(group) for group in groups]

    def close_up(self, neighbour: "Line") -> None:
        """Justified prose has wide spaces, all alike, and the same two edges as the line next to it."""
        if len(self.phrases) == 1 or len(neighbour.phrases) > 1 or len(neighbour.words) < 2:
            return
        gaps = [word.left - before.right for before, word in pairwise(self.words)]
        prose, slack = neighbour.phrases[0], self.size / 7
        flush = abs(prose.left - self.words[0].left) < slack and abs(prose.right - self.words[-1].right) < slack
        if flush and max(gaps) - min(gaps) < slack and abs(self.middle - neighbour.middle) < 2 * self.size:
            self.phrases = [Phrase(self.words)]

    def _apart(self, before: Word, word: Word) -> bool:
        gap = (word.left - before.right) / max(before.size, word.size)
        numbers = before.text[-1].isdigit() and word.text[0].isdigit()  # Fused, they would make a third number.
        if gap > (0.8 if word.spaced else 0.36 if numbers else 0.65) or gap < -0.5:
            return True
        return any(before.right - before.size / 4 < wall.at < word.left + word.size / 4 for wall in self.walls)


def lines_of(words: Iterable[Word], walls: Sequence[Rule] = ()) -> list[Line]:
    groups: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.middle):
        if groups and word.middle - groups[-1][0].middle <= 0.42 * min(word.size, groups[-1][0].size):
            groups[-1].append(word)
        else:
            groups.append([word])
    lines = [Line(group, walls) for group in groups]
    for neighbour, line in [*pairwise(lines), *pairwise(reversed(lines))]:
        line.close_up(neighbour)
    return lines


def separator(before: Word, word: Word) -> str:
    """What stands between two neighbours in a phrase or cell, on one line or across a line break."""
    if word.middle - before.middle > before.size / 2:
        broken_code = re.search(r"\w[-/]$", before.text) and not word.text[0].islower()
        return "" if broken_code or (_chinese(before.text[-1]) and _chinese(word.text[0])) else " "
    return "" if word.glued else " "


def joined(words: Sequence[Word]) -> str:
    return "".join([word.text for word in words[:1]] + [separator(a, b) + b.text for a, b in pairwise(words)])


def is_number(text: str) -> bool:
    """A number by itself, or with its currency or unit."""
    return len(text) < 30 and NUMBER.fullmatch(text) is not None


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def merged_rules(rules: Iterable[Rule], slack: float) -> list[Rule]:
    """Borders are often drawn cell by cell, or twice."""
    tracks: list[list[Rule]] = []
    for rule in sorted(rules):
        if tracks and rule.at - tracks[-1][0].at <= slack:
            tracks[-1].append(rule)
        else:
            tracks.append([rule])
    merged: list[Rule] = []
    for track in tracks:
        first = len(merged)
        for rule in sorted(track, key=lambda rule: rule.start):
            if len(merged) > first and rule.start <= merged[-1].end + slack:
                merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
            else:
                merged.append(rule._replace(at=track[0].at))
    return merged


def _chinese(character: str) -> bool:
    return "\u3000" <= character <= "\u9fff"
