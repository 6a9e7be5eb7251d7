"""Finds lines by where they stand."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from rules.document import Span
from rules.items.line import Line

_MOST_NESTED = 12


def _start(line: Line) -> int:
    return line.region.start


class Regions:
    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines: dict[str, list[Line]] = defaultdict(list)
        for line in sorted(lines, key=_start):
            self._lines[line.region.part].append(line)
        # For each line, the furthest that it or any line before it reaches.
        self._reach = {
            part: list(accumulate((line.region.end for line in lines), max)) for part, lines in self._lines.items()
        }

    def holding(self, span: Span) -> list[Line]:
        """The nearest lines within which a span starts."""
        lines = self._lines.get(span.part, [])
        stop = bisect_right(lines, span.start, key=_start)
        return [line for line in lines[max(stop - _MOST_NESTED, 0) : stop] if line.region.overlaps(span)]

    def overlapping(self, span: Span) -> list[Line]:
        lines = self._lines.get(span.part, [])
        first = bisect_right(self._reach.get(span.part, []), span.start)
        return [line for line in lines[first : bisect_left(lines, span.end, key=_start)] if line.region.overlaps(span)]
