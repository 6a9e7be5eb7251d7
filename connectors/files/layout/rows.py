"""Joins the lines of a table into rows, where cells wrap."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from connectors.files.layout.columns import Grid
from connectors.files.layout.lines import Line, Rule, Word, is_number, joined

BROKEN = re.compile(r"\w-$")
THOUSANDS = re.compile(r"\d\d? \d00")
Row = list[list[Word] | None]  # None is a cell merged with the one above.


def rows_of(grid: Grid, horizontals: Sequence[Rule]) -> list[Row]:
    table = _Table(grid, horizontals)
    groups = [group for band in table.bands for group in table.split(band)]
    columns = [table.column(index, groups) for index in range(len(grid.columns))]
    return [list(row) for row in zip(*columns, strict=True)]


class _Table:
    """Lines are known by their index. A band is the lines between two drawn rules."""

    def __init__(self, grid: Grid, horizontals: Sequence[Rule]) -> None:
        self.grid, self.lines = grid, grid.lines
        self.cells = [grid.cells(line) for line in grid.lines]
        self.filled = [{at for at, cell in enumerate(cells) if cell} for cells in self.cells]
        numbers = [
            {column for column, cell in enumerate(cells) if is_number(joined(cell)) and not self._broken(at, column)}
            for at, cells in enumerate(self.cells)
        ]
        self.headed = grid.headed
        self.numeric: set[int] = set()
        for column in range(len(grid.columns)):
            used = [at for at in range(self.headed, len(self.lines)) if column in self.filled[at]]
            # The last line of a wrapped description may look like a number, as "40 mm" does.
            prose = {
                below
                for at, below in pairwise(used)
                if len(self.cells[at][column]) > 3 and self.cells[at][column][0].text.isalpha()
            }
            count = sum(column in numbers[at] and at not in prose for at in used)
            if 2 * count > sum(bool(numbers[at]) for at in used) and count > 0.3 * len(used):
                self.numeric.add(column)
        self.numbers = [found & self.numeric for found in numbers]
        self.borders = self._borders(sorted(horizontals))
        self.bands = [list(range(start, end)) for start, end in pairwise([0, *self.borders, len(self.lines)])]
        self.boxed = len(self.bands) > 2  # There are rules between the rows, and not just under the header.

    def _borders(self, rules: list[Rule]) -> dict[int, set[int]]:
        """The lines that have a rule above them, and the columns that it runs across."""
        borders = {}
        columns = self.grid.columns
        for at, (above, line) in enumerate(pairwise(self.lines), 1):
            found = rules[bisect_left(rules, (above.middle,)) : bisect_left(rules, (line.middle,))]
            found = [rule for rule in found if not _strikes(rule, above) and not _strikes(rule, line)]
            slack = line.size / 2
            crossed = {
                c for c, (a, b) in enumerate(columns) for r in found if r.start < a + slack and b - slack < r.end
            }
            # Where columns are only as wide as their text, an underline would cross one.
            if len(crossed) > (0 if self.grid.ruled else len(columns) / 2):
                borders[at] = crossed
        return borders

    def column(self, column: int, groups: list[list[int]]) -> list[list[Word] | None]:
        """The column's cells. Where a rule between two rows stops short of it, they share one cell."""
        cells: list[list[Word] | None] = []
        shared: list[Word] = []
        for group in groups:
            words = [word for at in group for word in self.cells[at][column]]
            unbroken = self.grid.ruled and column not in self.borders.get(group[0], {column})
            if unbroken and (not shared or not words or _runs_on(shared, words)):
                shared += words
                cells.append(None)
            else:
                shared = words
                cells.append(shared)
        return cells

    def split(self, band: list[int]) -> list[list[int]]:
        """The rows in one band. Two lines with a number in the same column are never one row."""
        if band[0] == 0 and self.headed:
            count = 1
            while count < len(band) and self._heads(band[count], alone=len(band) <= 4 and len(self.bands) > 1):
                count += 1
            return [band[:count], *(self.split(band[count:]) if band[count:] else [])]
        anchors = self._anchors(band)
        if len(anchors) < 2 and (self.boxed or not anchors):
            return [band] if self.numeric else self._wordy(band)
        starts = {anchors[0] if self._stands_alone(band[0]) or self._step(anchors[0]) > 1.7 else band[0], band[0]}
        starts |= {self._boundary(above, below) for above, below in pairwise(anchors)}
        starts |= {at for at in band if self._step(at) > 1.7 and len(self.filled[at]) > 1 and not self.boxed}
        starts |= {at for at in band if self._stands_alone(at) and self._step(at) > 0.9}
        starts |= {
            at + 1 for at in band[:-1] if self._stands_alone(at) and at + 1 in anchors and self._step(at + 1) > 0.9
        }
        return [list(range(start, end)) for start, end in pairwise([*sorted(starts), band[-1] + 1])]

    def _heads(self, at: int, alone: bool) -> bool:
        """Whether a line is the second line of the header."""
        if any(is_number(phrase.text) for phrase in self.lines[at].phrases) or not self.numeric:
            return False
        return alone or self._step(at) < 0.9 or (self._step(at) < 1.5 and bool(self.filled[at] & self.numeric - {0}))

    def _anchors(self, band: list[int]) -> list[int]:
        """One line for each row: the first that holds one of its numbers."""
        anchors: list[int] = []
        taken: set[int] = set()
        for at in band:
            if self.numbers[at]:
                near = anchors and (self.boxed or (self._step(at) < 1.5 and taken <= {0} and 0 not in self.filled[at]))
                if near and not taken & self.numbers[at]:
                    taken |= self.numbers[at]
                    continue
            elif self.boxed or not self._is_unnumbered_item(at):
                continue
            anchors.append(at)
            taken = self.numbers[at] or set(self.numeric)
        return anchors

    def _is_unnumbered_item(self, at: int) -> bool:
        """An item whose quantity is left out, or says "TBD", must not vanish into the row above."""
        if not self.numeric or len(self.filled[at]) < 2 or self._step(at) < 0.9:
            return False
        if at + 1 < len(self.lines) and self._step(at + 1) < 0.9:
            return False  # Its numbers are centred, half a line down.
        if self.filled[at] & self.numeric:
            return 0 in self.filled[at] or len(self.filled[at]) > 2
        return 0 in self.filled[at] and not self._wraps(at, 0)

    def _wordy(self, band: list[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        for at in band:
            if not groups or self._step(at) > 1.7 or (0 in self.filled[at] and len(self.filled[at]) > 1):
                groups.append([])
            groups[-1].append(at)
        return groups

    def _boundary(self, above: int, below: int) -> int:
        """Cells may be set at the top, middle or bottom of a row; rows part at the widest step, or else at the top."""
        widest = max(range(above + 1, below + 1), key=self._step)
        return widest if self._step(widest) > self._step(below) + 0.12 else below

    def _stands_alone(self, at: int) -> bool:
        """The heading of a group, or a note: text that begins in a column which does not wrap into it."""
        if self.numbers[at] or 0 not in self.filled[at] or len(self.filled[at]) > 1:
            return False
        widths = [right - left for left, right in self.grid.columns]
        return 0 in self.numeric or (widths[0] < max(widths) and not self._wraps(at, 0))

    def _wraps(self, at: int, column: int) -> bool:
        above = self.cells[at - 1][column] if at else []
        return bool(above) and above[-1].text.endswith(("-", "/", ",")) and self._step(at) < 1.7

    def _broken(self, at: int, column: int) -> bool:
        """Whether the cell is half of a code or date that broke at a hyphen, or of a "1 200" that broke beside one."""
        above = next((cells for cells in reversed(self.cells[max(at - 2, 0) : at]) if cells[column]), None)
        own = joined(self.cells[at][column])
        if above is None or BROKEN.search(own):
            return BROKEN.search(own) is not None
        if THOUSANDS.fullmatch(f"{joined(above[column])} {own}"):
            return any(BROKEN.search(joined(cell)) for cell in above)
        return BROKEN.search(joined(above[column])) is not None

    def _step(self, at: int) -> float:
        """The distance from the line above, in letter heights."""
        return (self.lines[at].middle - self.lines[at - 1].middle) / self.lines[at].size if at else 0


def _strikes(rule: Rule, line: Line) -> bool:
    level = abs(rule.at - line.middle) < line.size / 3
    return level and any(phrase.left < rule.end and rule.start < phrase.right for phrase in line.phrases)


def _runs_on(above: list[Word], below: list[Word]) -> bool:
    close = below[0].middle - above[-1].middle < 1.6 * below[0].size
    return close and not is_number(joined(below))
