"""Finds the tables among a page's lines, by their rules or by their alignment."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from connectors.files.layout.columns import Extent, Grid, columns_of, is_header, touched, widened
from connectors.files.layout.lines import Line, Phrase, has_digit, is_number

LABEL = re.compile(r"[^\W\d][^:：]{0,40}(?::\s|：)\s*\S")
MAX_LOOSE_LINES = 12  # Between two rows: a wrapped description, a note, the heading of a group.


def blocks(lines: list[Line], carried: Sequence[Extent] = ()) -> Iterator[Line | Grid]:
    """The lines in order, with those of each table gathered. `carried` are the columns of the page before."""
    ruled = dict(_ruled(lines))
    at = 0
    while at < len(lines):
        stop = min((start for start in ruled if start >= at), default=len(lines))
        grid = ruled.get(at) or _continued(lines, at, stop, carried) or _aligned(lines, at, stop)
        yield grid or lines[at]
        at += len(grid.lines) if grid else 1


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
    between = {wall.at for wall in line.walls if line.phrases[0].left < wall.at < line.phrases[-1].left + 1}
    framed = len(line.walls) > 2 and line.walls[0].at < line.phrases[0].left < line.walls[-1].at
    return between | {wall.at for wall in line.walls[1:-1] if framed}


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
    first = start  # A wrapped cell may begin above the rest of its row.
    while first + 1 < min(stop, start + 5) and _leads(lines[first], lines[first + 1], carried):
        first += 1
    line = lines[first]
    if len(line.phrases) < max(2, 0.6 * len(carried)) or is_header(line) or _labelled(line):
        return None
    hits = [touched(phrase, carried) for phrase in line.phrases]
    if any(len(hit) != 1 for hit in hits) or len({hit[0] for hit in hits}) < len(hits):
        return None
    return Grid(lines[start : _grow(lines, first, stop, carried)], list(carried))


def _leads(line: Line, below: Line, columns: Sequence[Extent]) -> bool:
    inside = len(line.phrases) == 1 and len(touched(line.phrases[0], columns)) == 1
    return inside and below.middle - line.middle < 1.35 * line.size


def _aligned(lines: list[Line], start: int, stop: int) -> Grid | None:
    if len(lines[start].phrases) < 2 or _labelled(lines[start]):
        return None
    found = lines[start : _grow(lines, start, stop)]
    rows = [line for at, line in enumerate(found) if len(_abreast(found, at, bool(at), len(found))) > 1]
    numbers = sum(any(is_number(phrase.text) for phrase in line.phrases) for line in rows)
    labels = sum(any(LABEL.match(p.text) or p.text.endswith(":") for p in line.phrases) for line in rows[1:])
    if len(rows) < 2 or labels > numbers:
        return None
    columns = columns_of(rows)
    if len(columns) == 2 and len(found[0].phrases) == 2:
        # Two blocks side by side look like this too, so it takes a header with numbers under it.
        return (
            Grid(found, columns)
            if is_header(found[0]) and numbers >= 0.7 * (sum(len(line.phrases) > 1 for line in rows) - 1) + 0.1
            else None
        )
    return Grid(found, columns) if len(columns) > 2 and (numbers or is_header(found[0])) else None


def _labelled(line: Line) -> bool:
    labels = sum(bool(LABEL.match(phrase.text)) for phrase in line.phrases)
    labels += 2 * sum(
        a.text.endswith((":", "：")) and not b.text.endswith((":", "：")) for a, b in pairwise(line.phrases)
    )
    return labels * 2 >= len(line.phrases) and not is_number(line.phrases[0].text)


def _grow(lines: list[Line], start: int, stop: int, known: Sequence[Extent] = ()) -> int:
    """Where the table that opens at `start` ends."""
    columns = list(known) or _extents(lines[start].phrases)
    head, body = columns, _extents([])  # A centred heading and the short cells under it may not touch.
    widest, last, end, pitch = len(lines[start].phrases), start, start + 1, 0.0
    for at in range(start + 1, stop):
        line, phrases = lines[at], _abreast(lines, at, start + 1, stop)
        step = (line.middle - lines[at - 1].middle) / line.size
        if step > 6 or at - last > MAX_LOOSE_LINES or _opens_another(lines, at, start, widest):
            break
        hits = [touched(phrase, columns) for phrase in phrases]
        met = {column for hit in hits for column in hit}
        count = len(_extents(phrases))
        within = [phrase for phrase in phrases if len(touched(phrase, head)) < 2 and len(touched(phrase, body)) < 2]
        across = len(phrases) - len(within)
        numbered = step <= 3.2 and any(is_number(phrase.text) for phrase in phrases)
        enough = 1 if numbered and at == start + 1 and widest > 2 else 2
        is_row = count > 1 and len(met) >= enough and across <= (count > 2) and not _labelled(line)
        if is_row and (step > min(3.2, 1.25 * pitch or 3.2) or at > end):
            # After a gap or other text, only a full row goes on with the table. Totals are not full.
            least = max(0.6 * widest, 2 if numbered and (last == start or hits[0] == [0]) else 3)
            is_row = count >= least and not across
        if is_row:
            columns, body = widened(columns, within), widened(body, within)
            widest, last, end, pitch = max(widest, count), at, at + 1, max(pitch, step)
        elif at == end and not across and _wraps(line, lines[last], step):
            end = at + 1
        elif step > 3.2 or widest < 3:
            break
    return end


def _abreast(lines: list[Line], at: int, start: int, stop: int) -> list[Phrase]:
    """The line's phrases, with those half a line above or below: cells centred in the height of their row."""
    near = lines[max(at - 1, start) : min(at + 2, stop)]
    found = [p for line in near if abs(line.middle - lines[at].middle) < 0.85 * line.size for p in line.phrases]
    return sorted(found, key=lambda phrase: phrase.left)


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
    return widened([], phrases)
