"""Lays a mail out for reading, with each piece of evidence marked. The sender's own markup is never used."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from rules.document import Box, Part, Table, Zone

# A longer part shows only its opening and the text around evidence, so that a huge sheet opens as fast as a note.
WHOLE = 20_000
OPENING = 1_500
AROUND = 300
FIRST_PAGES = 3


class Highlight(NamedTuple):
    start: int
    end: int
    key: str  # Ties the words to the value or flag that cites them.


class Run(NamedTuple):
    text: str
    zones: list[str]
    keys: str


class Row(NamedTuple):
    number: str
    cells: list[list[Run]]

    @property
    def is_title(self) -> bool:
        return not any(self.cells[1:])


@dataclass
class Block:
    kind: Literal["text", "table", "gap"]
    runs: list[Run] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # A, B, C, in a spreadsheet.
    aligned: bool = False


class Page(NamedTuple):
    number: int
    boxes: list[tuple[Box, str]]


class _Cutter:
    """Cuts text wherever a zone or a highlight begins or ends."""

    def __init__(self, part: Part, highlights: list[Highlight]) -> None:
        self.part = part
        steps: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for start, end, key in highlights:
            steps[start][key] += 1
            steps[end][key] -= 1
        self.edges = sorted({*steps, *(edge for mark in part.marks for edge in mark[:2])})
        self.keys = [""]
        open_keys: Counter[str] = Counter()
        for edge in self.edges:
            open_keys += steps[edge]
            self.keys.append(" ".join(open_keys))

    def runs(self, start: int, end: int) -> list[Run]:
        inner = self.edges[bisect_right(self.edges, start) : bisect_left(self.edges, end)]
        return [
            Run(self.part.text[a:b], sorted(self.part.zones_at(a)), self.keys[bisect_right(self.edges, a)])
            for a, b in pairwise([start, *inner, end])
            if a < b
        ]


def _windows(part: Part, highlights: list[Highlight]) -> list[tuple[int, int]]:
    """The stretches to show, in whole lines where lines are short."""
    hidden = [mark for mark in part.marks if mark.zone is Zone.HIDDEN][:20]
    wanted = [(0, OPENING), *((start, min(end, start + OPENING)) for start, end, _ in [*highlights, *hidden])]
    windows: list[tuple[int, int]] = []
    for start, end in sorted(wanted):
        start, end = max(start - AROUND, 0), min(end + AROUND, len(part.text))
        start = part.text.rfind("\n", max(start - OPENING, 0), start) + 1 or start
        end = part.text.find("\n", end, end + OPENING) + 1 or end
        if windows and start <= windows[-1][1]:
            windows[-1] = (windows[-1][0], max(end, windows[-1][1]))
        else:
            windows.append((start, end))
    return windows


def _has_tabs(part: Part, table: Table) -> bool:
    """Whether only tabs and spaces stand between its cells, so that drawing the cells loses nothing."""
    between = [part.text[a.end : b.start] for row in table.rows for a, b in pairwise(row)]
    return any("\t" in gap for gap in between) and not "".join(between).strip()


def blocks(part: Part, highlights: list[Highlight], whole: bool = False) -> list[Block]:
    text, cutter = part.text, _Cutter(part, highlights)
    # A table drawn with spaces or bars is shown as it was typed, in letters of equal width.
    tables = [table for table in part.tables if part.format != "text" or _has_tabs(part, table)]
    aligned = len(tables) < len(part.tables)
    rows = sorted(
        (max(cell.end for cell in row), number, row) for number, table in enumerate(tables) for row in table.rows if row
    )
    ends = [end for end, _, _ in rows]
    found: list[Block] = []

    def add_text(start: int, end: int) -> None:
        if text[start:end].strip():
            start += len(text[start:end]) - len(text[start:end].lstrip("\n\t"))
            found.append(Block("text", cutter.runs(start, start + len(text[start:end].rstrip())), aligned=aligned))

    done = 0
    for start, end in [(0, len(text))] if whole or len(text) <= WHOLE else _windows(part, highlights):
        if start > done:
            found.append(Block("gap"))
            done = start
        for _, group in groupby(rows[bisect_left(ends, start) : bisect_right(ends, end)], key=lambda row: row[1]):
            table = Block("table")
            for row_end, _, row in group:
                opens = min((cell.start for cell in row if cell.start >= done), default=done)
                if text[done:opens].strip():
                    found += [table] if table.rows else []
                    table = Block("table")
                    add_text(done, opens)
                number = max((re.sub(r"\D", "", cell.ref) for cell in row), key=lambda digits: int(digits or 0))
                table.rows.append(Row(number, [cutter.runs(cell.start, cell.end) for cell in row]))
                if number and not table.columns:
                    table.columns = [cell.ref.rstrip("0123456789") for cell in row]
                done = max(done, row_end)
            found.append(table)
        add_text(done, end)
        done = max(done, end)
    return [*found, Block("gap")] if text[done:].strip() else found


def pages(part: Part, highlights: list[Highlight]) -> list[Page]:
    """The first pages and those with evidence, each with one box for each cited line."""
    boxes = sorted(part.boxes)
    starts = [box.start for box in boxes]
    drawn: dict[int, list[tuple[Box, str]]] = {n + 1: [] for n in range(min(len(part.page_starts) or 1, FIRST_PAGES))}
    for start, end, key in highlights:
        lines: list[Box] = []
        for box in boxes[max(bisect_right(starts, start) - 1, 0) : bisect_left(starts, end)]:
            if box.end <= start:
                continue
            last = lines[-1] if lines else None
            if last and last.page == box.page and last.top < (box.top + box.bottom) / 2 < last.bottom:
                lines[-1] = last._replace(left=min(last.left, box.left), right=max(last.right, box.right))
            else:
                lines.append(box)
        for line in lines:
            drawn.setdefault(line.page, []).append((line, key))
    return [Page(number, drawn[number]) for number in sorted(drawn)]
