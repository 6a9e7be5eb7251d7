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
    if len(rows) < 2:
        return None
    columns = _columns(rows)
    numbers = sum(any(is_number(phrase.text) for phrase in line.phrases) for line in rows)
    if len(columns) == 2 and len(found[0].phrases) == 2:
        # Two blocks side by side look like this too, so it takes a header with numbers under it.
        return Grid(found, columns) if is_header(found[0]) and numbers >= 0.7 * (len(rows) - 1) else None
    return Grid(found, columns) if len(columns) > 2 and (numbers or is_header(found[0])) else None


def _labelled(line: Line) -> bool:
    labels = sum(bool(LABEL.match(phrase.text)) for phrase in line.phrases)
    labels += 2 * sum(a.text.endswith((":", "：")) and not b.text.endswith((":", "：")) for a, b in pairwise(line.phrases))
    return labels * 2 >= len(line.phrases) and not is_number(line.phrases[0].text)


def _grow(lines: list[Line], start: int, stop: int) -> int:
    """Where the table that opens at `start` ends."""
    columns = _extents(lines[start].phrases)
    widest, last, end = len(columns), start, start + 1
    for at in range(start + 1, stop):
        line = lines[at]
        step = (line.middle - lines[at - 1].middle) / line.size
        if step > 6 or at - last > MAX_LOOSE_LINES or _opens_another(lines, at, start, widest):
            break
        hits = [touched(phrase, columns) for phrase in line.phrases]
        met = {column for hit in hits for column in hit}
        across = sum(len(hit) > 1 for hit in hits)
        is_row = len(line.phrases) > 1 and len(met) > 1 and across <= (len(line.phrases) > 2) and not _labelled(line)
        if is_row and (step > 3.2 or at > end):  # After a gap or other text, only a full row goes on with the table.
            is_row = len(line.phrases) >= max(0.6 * widest, min(widest, 3)) and not across and (widest > 2 or step <= 3.2)
        if is_row:
            columns = _widened(columns, [p for p, hit in zip(line.phrases, hits, strict=True) if len(hit) < 2])
            widest, last, end = max(widest, len(line.phrases)), at, at + 1
        elif at == end and step < 1.7 and not across and (hits[0] != [0] or not _counts(lines[last])):
            end = at + 1  # A cell that wraps.
        elif step > 3.2 or widest < 3:
            break
    return end


def _counts(line: Line) -> bool:
    """Whether the row opens with a position number or a quantity, which does not wrap."""
    return is_number(line.phrases[0].text)


def _opens_another(lines: list[Line], at: int, start: int, widest: int) -> bool:
    line = lines[at]
    if len(line.phrases) < 3 or not is_header(line):
        return False
    apart = line.middle - lines[at - 1].middle > 1.6 * line.size
    if len(line.phrases) > widest:
        return apart or at > start + 1 or widest < 3
    numbered = any(is_number(phrase.text) for before in lines[start:at] for phrase in before.phrases)
    return apart and numbered and len(line.phrases) >= 0.75 * widest and not any(has_digit(p.text) for p in line.phrases)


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
    header = rows[0] if is_header(rows[0]) else None
    body = rows[1:] if header else rows
    columns: list[Extent] = []
    for line in sorted(rows, key=lambda line: (-len(line.phrases), line is not header)):
        columns = _widened(columns, [phrase for phrase in line.phrases if len(touched(phrase, columns)) < 2])
    if header is None:
        return columns
    named = {at for phrase in header.phrases for at in touched(phrase, columns)}
    used = {at for line in body for phrase in line.phrases for at in touched(phrase, columns)}
    # A heading set to the left of right-aligned numbers, or centred over short text, does not touch its cells.
    for at in sorted(used - named):
        free = [near for near in (at - 1, at + 1) if near in named - used]
        if free:
            numeric = all(is_number(p.text) for line in body for p in line.phrases if touched(p, columns) == [at])
            near = free[0] if numeric else free[-1]
            columns[at] = columns[near] = (columns[min(at, near)][0], columns[max(at, near)][1])
            used.add(near)
    return sorted(set(columns))


def _cut(phrase: Phrase, columns: Sequence[Extent]) -> list[Phrase]:
    """Cells set so close that they read as one phrase part where a word begins or ends flush with a column."""
    hits = touched(phrase, columns)
    if len(hits) < 2:
        return [phrase]
    groups = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        for (_, end), (left, right) in pairwise(columns[hits[0] : hits[-1] + 1]):
            slack = word.size / 5
            flush = abs(word.left - left) < slack or abs(phrase.right - right) < slack
            if flush and before.right < end + slack + (left - end) and before.left < end <= word.left + slack:
                groups.append([])
                break
        groups[-1].append(word)
    return [Phrase(group) for group in groups]
