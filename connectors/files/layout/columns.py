"""Finds the tables among a page's lines, and their columns."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from connectors.files.layout.lines import Line, Phrase, Word, has_digit, is_number

Extent = tuple[float, float]
LABEL = re.compile(r"[^\W\d][^:：]{0,40}(?::\s|：)\s*\S")
MAX_LOOSE_LINES = 12  # Between two rows: a wrapped description, a note, the heading of a group.


@dataclass
class Grid:
    lines: list[Line]
    columns: list[Extent]
    ruled: bool = False

    def cells(self, line: Line) -> list[list[Word]]:
        """The line's words by column. A phrase that runs across columns stays whole, in the first of them."""
        cells: list[list[Word]] = [[] for _ in self.columns]
        for phrase in line.phrases:
            pieces = [phrase] if self.ruled or len(line.phrases) == 1 else _cut(phrase, self.columns)
            for piece in pieces:
                cells[self._column(piece, line)] += piece.words
        return cells

    def _column(self, phrase: Phrase, line: Line) -> int:
        if self.ruled:
            inside = phrase.left + line.size / 3
            start = max((wall.at for wall in line.walls if wall.at < inside), default=self.columns[0][0])
            return max(bisect_right(self.columns, start + 1, key=lambda column: column[0]) - 1, 0)
        hits = touched(phrase, self.columns)
        return hits[0] if hits else min(range(len(self.columns)), key=lambda at: _gap(phrase, self.columns[at]))


def blocks(lines: list[Line], carried: Sequence[Extent] = ()) -> Iterator[Line | Grid]:
    """The lines in order, with those of each table gathered. `carried` are the columns of the page before."""
    ruled = dict(_ruled(lines))
    at = 0
    while at < len(lines):
        stop = min((start for start in ruled if start >= at), default=len(lines))
        grid = ruled.get(at) or _continued(lines, at, stop, carried) or _aligned(lines, at, stop)
        yield grid or lines[at]
        at += len(grid.lines) if grid else 1


def touched(phrase: Phrase, columns: Sequence[Extent]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if phrase.left < right and left < phrase.right]


def is_header(line: Line) -> bool:
    named = sum(not has_digit(phrase.text) for phrase in line.phrases)
    return named > 0.6 * len(line.phrases) and not any(is_number(phrase.text) for phrase in line.phrases)


def _gap(phrase: Phrase, column: Extent) -> float:
    return max(column[0] - phrase.right, phrase.left - column[1])


def _ruled(lines: list[Line]) -> Iterator[tuple[int, Grid]]:
    start = 0
    while start < len(lines):
        inner = _inner_walls(lines[start])
        end = start + 1
        if inner:
            # The table lasts as long as one of its lines does, so that a row merged right across stays in it.
            frame = set(lines[start].walls)
            while end < len(lines) and frame & set(lines[end].walls):
                frame |= set(lines[end].walls)
                end += 1
            while not any(wall.at in inner for wall in lines[end - 1].walls):
                end -= 1
            if grid := _between_walls(lines[start:end]):
                yield start, grid
        start = end


def _inner_walls(line: Line) -> set[float]:
    return {wall.at for wall in line.walls if line.phrases[0].left < wall.at < line.phrases[-1].left + 1}


def _between_walls(lines: list[Line]) -> Grid | None:
    walls = sorted({wall.at for line in lines for wall in line.walls})
    edges = [min(walls[0], *(line.phrases[0].left for line in lines)), *walls]
    edges.append(max(walls[-1], *(line.phrases[-1].right for line in lines)))
    columns = [(left, right) for left, right in pairwise(edges) if right - left > lines[0].size / 2]
    grid = Grid(lines, columns, ruled=True)
    if len(lines) < 2 or len(columns) < 2:
        return None
    # Boxes drawn around whole blocks are not columns: the text inside them falls into columns of its own.
    crowded = sum(len(line.phrases) > sum(map(bool, grid.cells(line))) for line in lines)
    return grid if crowded * 2 < len(lines) and (len(columns) > 2 or len(lines) > 2) else None


def _continued(lines: list[Line], start: int, stop: int, carried: Sequence[Extent]) -> Grid | None:
    """Rows that go on from the page before with no header, and may leave whole columns empty."""
    line = lines[start]
    if len(line.phrases) < max(2, 0.6 * len(carried)) or is_header(line) or _labelled(line):
        return None
    hits = [touched(phrase, carried) for phrase in line.phrases]
    if any(len(hit) != 1 for hit in hits) or len({hit[0] for hit in hits}) < len(hits):
        return None
    return Grid(lines[start : _grow(lines, start, stop)], list(carried))


def _aligned(lines: list[Line], start: int, stop: int) -> Grid | None:
    if len(lines[start].phrases) < 2 or _labelled(lines[start]):
        return None
    found = lines[start : _grow(lines, start, stop)]
    rows = [line for line in found if len(line.phrases) > 1]
    numbers = sum(any(is_number(phrase.text) for phrase in line.phrases) for line in rows)
    labels = sum(any(LABEL.match(p.text) or p.text.endswith(":") for p in line.phrases) for line in rows[1:])
    if len(rows) < 2 or labels > numbers:
        return None
    columns = _columns(rows)
    if len(columns) == 2 and len(found[0].phrases) == 2:
        # Two blocks side by side look like this too, so it takes a header with numbers under it.
        return Grid(found, columns) if is_header(found[0]) and numbers >= 0.7 * (len(rows) - 1) else None
    return Grid(found, columns) if len(columns) > 2 and (numbers or is_header(found[0])) else None


def _labelled(line: Line) -> bool:
    labels = sum(bool(LABEL.match(phrase.text)) for phrase in line.phrases)
    labels += 2 * sum(
        a.text.endswith((":", "：")) and not b.text.endswith((":", "：")) for a, b in pairwise(line.phrases)
    )
    return labels * 2 >= len(line.phrases) and not is_number(line.phrases[0].text)


def _grow(lines: list[Line], start: int, stop: int) -> int:
    """Where the table that opens at `start` ends."""
    columns = _extents(lines[start].phrases)
    widest, last, end, pitch = len(columns), start, start + 1, 0.0
    for at in range(start + 1, stop):
        line = lines[at]
        step = (line.middle - lines[at - 1].middle) / line.size
        if step > 6 or at - last > MAX_LOOSE_LINES or _opens_another(lines, at, start, widest):
            break
        hits = [touched(phrase, columns) for phrase in line.phrases]
        met = {column for hit in hits for column in hit}
        across = sum(len(hit) > 1 for hit in hits)
        is_row = len(line.phrases) > 1 and len(met) > 1 and across <= (len(line.phrases) > 2) and not _labelled(line)
        gap = step > (min(3.2, 1.25 * pitch) if pitch else 3.2)
        if is_row and (gap or at > end):  # After a gap or other text, only a full row goes on with the table.
            is_row = (
                len(line.phrases) >= max(0.6 * widest, min(widest, 3)) and not across and (widest > 2 or step <= 3.2)
            )
        if is_row:
            columns = _widened(columns, [p for p, hit in zip(line.phrases, hits, strict=True) if len(hit) < 2])
            widest, last, end, pitch = max(widest, len(line.phrases)), at, at + 1, max(pitch, step)
        elif at == end and not across and _wraps(line, lines[last], step):
            end = at + 1
        elif step > 3.2 or widest < 3:
            break
    return end


def _wraps(line: Line, row: Line, step: float) -> bool:
    """Whether a line after the last row is the rest of its cells. A position number or a quantity does not wrap."""
    left = line.phrases[0].left
    if left < row.phrases[0].right:
        return step < 1.7 and not is_number(row.phrases[0].text)
    return step < (2.4 if any(abs(phrase.left - left) < line.size / 4 for phrase in row.phrases) else 1.7)


def _opens_another(lines: list[Line], at: int, start: int, widest: int) -> bool:
    line = lines[at]
    if len(line.phrases) < 3 or not is_header(line):
        return False
    apart = line.middle - lines[at - 1].middle > 1.6 * line.size
    if len(line.phrases) > widest:
        return apart or at > start + 1 or widest < 3
    numbered = any(is_number(phrase.text) for before in lines[start:at] for phrase in before.phrases)
    return (
        apart and numbered and len(line.phrases) >= 0.75 * widest and not any(has_digit(p.text) for p in line.phrases)
    )


def _extents(phrases: Iterable[Phrase]) -> list[Extent]:
    return _widened([], phrases)


def _widened(columns: Sequence[Extent], phrases: Iterable[Phrase]) -> list[Extent]:
    merged: list[Extent] = []
    for left, right in sorted([*columns, *((phrase.left, phrase.right) for phrase in phrases)]):
        if merged and left < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _columns(rows: list[Line]) -> list[Extent]:
    """The fullest rows speak first, and a phrase that would bridge two known columns does not count."""
    header = rows[0].phrases if is_header(rows[0]) else []
    body = rows[bool(header) :]
    columns: list[Extent] = []
    for line in sorted(body, key=lambda line: -len(line.phrases)):
        # A cell under two headings is a note across them, or two cells that touch.
        alone = [phrase for phrase in line.phrases if sum(_gap(phrase, (h.left, h.right)) < 0 for h in header) < 2]
        columns = _widened(columns, [phrase for phrase in alone if len(touched(phrase, columns)) < 2])
    headings = [piece for phrase in header for piece in _cut(phrase, columns)]

    def numeric(at: int) -> bool:
        return all(is_number(p.text) for line in body for p in line.phrases if touched(p, columns) == [at])

    # One heading over "40" and "pcs" makes them one column; over two numbers it must not.
    columns = _widened(
        columns, [h for h in headings if sum(map(numeric, touched(h, columns))) < 2 and _sole(h, headings, columns)]
    )
    named = {at for phrase in headings for at in touched(phrase, columns)}
    used = {at for line in body for phrase in line.phrases for at in touched(phrase, columns)[:1]}
    # A heading set to the left of right-aligned numbers, or centred over short text, does not touch its cells.
    for at in sorted(used - named):
        if free := [near for near in (at - 1, at + 1) if near in named - used]:
            near = free[0] if numeric(at) else free[-1]
            columns[at] = columns[near] = (columns[min(at, near)][0], columns[max(at, near)][1])
            used.add(near)
    return sorted(set(columns))


def _sole(heading: Phrase, headings: list[Phrase], columns: Sequence[Extent]) -> bool:
    hits = set(touched(heading, columns))
    return len(hits) < 2 or not any(hits & set(touched(other, columns)) for other in headings if other is not heading)


def _cut(phrase: Phrase, columns: Sequence[Extent]) -> list[Phrase]:
    """Cells set so close that they read as one phrase part where no space was typed, or flush with a column."""
    hits = touched(phrase, columns)
    cuts = {0, len(phrase.words)}
    for (_, end), (left, right) in pairwise(columns[hits[0] : hits[-1] + 1] if hits else ()):
        choices = [
            (word.left - before.right, at)
            for at, (before, word) in enumerate(pairwise(phrase.words), 1)
            if end - word.size / 5 <= word.left and before.right <= left + word.size / 5 and not word.glued
            if not word.spaced or min(abs(word.left - left), abs(phrase.right - right)) < word.size / 10
        ]
        if choices:
            cuts.add(max(choices)[1])
    return [Phrase(phrase.words[start:end]) for start, end in pairwise(sorted(cuts))]
