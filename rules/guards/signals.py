"""Finds the signs that `patterns` describes in a text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

from rules.guards.patterns import SIGNS
from rules.guards.wording import Wording

HOLD = 4  # The weight at which neighbouring signs, the heaviest of each kind, make an injection.

_OPENING = re.compile(r"[\W\d]*(?:(?:p\.? ?s|n\.? ?b|note)\W+)?(?:(?:the|any|all) )?")
_BANNER = re.compile(r"(?:[\[<{]|[#=*~-]{2})[ /]*$")
_CLOSING = re.compile(r" ?(?:[:,\])>}!.;=#、。]|- |--|\n|$)")
_FIGURE = re.compile(r"\d")
_LOOK_BACK = 16
_NEAR = 100


class Sign(NamedTuple):
    kind: str
    weight: int
    start: int
    end: int


class _Step(NamedTuple):
    tags: frozenset[str]
    opens: str
    closed: bool


class _Pattern(NamedTuple):
    kind: str
    weight: int
    steps: tuple[_Step, ...]
    gaps: tuple[int, ...]
    wants: tuple[list[str], ...]
    unless: tuple[str, ...]
    figure: bool


@cache
def _patterns() -> dict[str, list[_Pattern]]:
    """By each tag of the first step, so that a mail meets only the patterns that could fit it."""
    patterns: dict[str, list[_Pattern]] = {}
    for kind, written in SIGNS.items():
        for text, weight in written.items():
            words = text.split()
            chain = [word for word in words if word[0] not in "~#+-"]
            steps = [
                _Step(frozenset(word.strip("^[:").split("|")), word[0] if word[0] in "^[" else "", word[-1] == ":")
                for word in chain[::2]
            ]
            gaps, unless = tuple(map(int, chain[1::2])), tuple(word[1:] for word in words if word[0] == "-")
            wants = tuple(word[1:].split("|") for word in words if word[0] == "+")
            for order in permutations(steps) if "~" in words else [tuple(steps)]:
                pattern = _Pattern(kind, weight, order, gaps, wants, unless, "#" in words)
                for tag in order[0].tags:
                    patterns.setdefault(tag, []).append(pattern)
    return patterns


def _fits(wording: Wording, step: _Step, start: int, end: int) -> bool:
    text = wording.text
    if step.closed and not _CLOSING.match(text, end):
        return False
    if step.opens == "[":
        at = wording.original(start)
        return bool(_BANNER.search(wording.source[max(0, at - 4) : at].replace("【", "[")))
    if step.opens:
        first = wording.starts[wording.sentence_at(start)]
        aside = text[max(0, start - 3) : start].endswith(("(", "[", "- ", "| ", "\n", '"', "// "))
        return aside or (start - first < _LOOK_BACK and bool(_OPENING.fullmatch(text, first, start)))
    return True


def _chains(wording: Wording, pattern: _Pattern, first_tag: str) -> list[tuple[int, int]]:
    """The stretches that hold all steps in order. Each step looks only at the nearest chain before it."""
    first = pattern.steps[0]
    chains = [(hit.start, hit.end) for hit in wording.hits[first_tag] if _fits(wording, first, hit.start, hit.end)]
    for step, gap in zip(pattern.steps[1:], pattern.gaps, strict=True):
        if not chains:
            break
        ends, longer = [end for _, end in chains], []
        for start, end, _ in sorted({hit for tag in step.tags for hit in wording.hits.get(tag, ())}):
            if (index := bisect_right(ends, start) - 1) < 0 or start - ends[index] > gap:
                continue
            near = len(wording.text[ends[index] : start].encode(errors="replace")) <= gap
            if near and wording.sentence_at(chains[index][0]) == wording.sentence_at(start):
                longer += [(chains[index][0], end)] if _fits(wording, step, start, end) else []
        chains = longer
    return chains


def signs(wording: Wording, *, weak: bool) -> Iterator[Sign]:
    """The signs of weight 1, which only ever add to others, or the rest."""
    present, patterns = wording.hits.keys(), _patterns()
    figures: dict[int, bool] = {}
    for tag in present:
        for pattern in patterns.get(tag, ()):
            if (pattern.weight == 1) != weak:
                continue
            for step in pattern.steps:
                if present.isdisjoint(step.tags):
                    break
            else:
                for start, end in _chains(wording, pattern, tag):
                    around = wording.sentence(index := wording.sentence_at(start))
                    if pattern.figure and index not in figures:
                        figures[index] = bool(_FIGURE.search(wording.text, *around)) or wording.has(["number"], *around)
                    if (pattern.figure and not figures[index]) or wording.has(pattern.unless, *around):
                        continue
                    near = max(around[0], start - _NEAR), min(around[1], end + _NEAR)
                    if all(wording.has(tags, *near) for tags in pattern.wants):
                        yield Sign(pattern.kind, pattern.weight, start, end)
