"""Joins the lines of a table into rows, where cells wrap."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from connectors.files.layout.columns import Grid, is_header
from connectors.files.layout.lines import Rule, Word, is_number, joined

Row = list[list[Word]]


def rows_of(grid: Grid, horizontals: Sequence[Rule]) -> list[Row]:
    table = _Table(grid, horizontals)
    return [
        [[word for at in group for word in table.cells[at][column]] for column in range(len(grid.columns))]
        for band in table.bands
        for group in table.split(band)
    ]


class _Table:
    """Lines are known by their index. A band is the lines between two drawn rules."""

    def __init__(self, grid: Grid, horizontals: Sequence[Rule]) -> None:
        self.grid, self.lines = grid, grid.lines
        self.cells = [grid.cells(line) for line in grid.lines]
        self.filled = [{at for at, cell in enumerate(cells) if cell} for cells in self.cells]
        numbers = [{at for at, cell in enumerate(cells) if is_number(joined(cell))} for cells in self.cells]
        self.headed = is_header(grid.lines[0])
        body = [at for at in range(self.headed, len(self.lines)) if numbers[at]]
        self.numeric = {
            column
            for column in range(len(grid.columns))
            if 2 * sum(column in numbers[at] for at in body) > sum(column in self.filled[at] for at in body)
        }
        self.numbers = [found & self.numeric for found in numbers]
        self.bands = self._bands(horizontals)
        self.boxed = len(self.bands) > 2  # There are rules between the rows, and not just under the header.

    def _bands(self, horizontals: Sequence[Rule]) -> list[list[int]]:
        left, right = self.grid.columns[0][0], self.grid.columns[-1][1]
        levels = sorted(r.at for r in horizontals if min(r.end, right) - max(r.start, left) > 0.45 * (right - left))
        bands = [[0]]
        for at, (above, line) in enumerate(pairwise(self.lines), 1):
            if bisect_left(levels, above.middle + above.size / 3) < bisect_left(levels, line.middle - line.size / 3):
                bands.append([])
            bands[-1].append(at)
        return bands

    def split(self, band: list[int]) -> list[list[int]]:
        """The rows in one band. Two lines with a number in the same column are never one row."""
        if band[0] == 0 and self.headed:
            count = 1
            while count < len(band) and self._heads(band[count], alone=len(band) <= 4 and len(self.bands) > 1):
                count += 1
            return [band[:count], *(self.split(band[count:]) if band[count:] else [])]
        anchors = self._anchors(band)
        if len(anchors) < 2 and (self.boxed or not anchors):
            return [band] if self.boxed or self.numeric else self._wordy(band)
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

    def _step(self, at: int) -> float:
        """The distance from the line above, in letter heights."""
        return (self.lines[at].middle - self.lines[at - 1].middle) / self.lines[at].size if at else 0
