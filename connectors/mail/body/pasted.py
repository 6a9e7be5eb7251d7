"""Finds the tables in plain text. Their cells point into the text, which stays as it is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from connectors.mail.body.lines import Line, split, touch
from rules.document import Cell, Table

Row = list[Cell]
Extent = tuple[int, int]

_COLUMNS = 100
_LINE_CHARACTERS = 2000
_RULE = re.compile(r"[-=_+|:;, \t\u2500-\u257f]*")
_BULLET = re.compile(r"[-*•·o§>]|\(?\w{1,2}[.)]|")
_LABELLED = re.compile(r"[^\d:：]{1,30}[:：] ?\S")
_SEGMENT = re.compile(r"[^\s](?:\S|[ \xa0](?=\S))*")
_FIELDS = {mark: re.compile(rf'(?:^|{mark})(?: ?"((?:[^"]|"")*)" ?(?={mark}|$)|([^{mark}]*))') for mark in ";,"}


def tables(text: str) -> list[Table]:
    kinds = [(cut, arrange) for sign, cut, arrange in _KINDS if len(sign.findall(text)) > 1]
    lines = [line for line in split(text) if not _RULE.fullmatch(line.text)] if kinds else []
    found: list[Table] = []
    for cut, arrange in kinds:
        rest = []
        for run, rows in _runs(text, lines, cut):
            arranged = arrange(text, run, rows) if len(rows) > 1 else None
            if arranged and not _is_list(text, arranged):
                width = max(map(len, arranged))
                found.append(Table([row + [Cell(row[-1].end, row[-1].end)] * (width - len(row)) for row in arranged]))
            else:
                rest += run
        lines = rest
    return sorted(found, key=lambda table: table.rows[0][0].start)


def _runs(text: str, lines: list[Line], cut: Callable[[str, Line], Row]) -> Iterator[tuple[list[Line], list[Row]]]:
    """Neighbouring lines that this separator cuts. Any other line is a run with no rows."""
    run: list[Line] = []
    rows: list[Row] = []
    for line in lines:
        row = cut(text, line) if line.end - line.inner < _LINE_CHARACTERS else []
        # The second line of a description stands alone, indented past the first column.
        wrapped = (
            len(row) == 1 and run and touch(run[-1], line) and row[0].start - line.inner > rows[0][0].end - run[0].inner
        )
        is_row = 1 < len(row) <= _COLUMNS or (wrapped and cut is _by_spaces)
        if run and not (is_row and _follows(text, run[-1], line, len(row) == len(rows[0]))):
            yield run, rows
            run, rows = [], []
        if is_row:
            run.append(line)
            rows.append(row)
        else:
            yield [line], []
    yield run, rows


def _follows(text: str, above: Line, line: Line, same_width: bool) -> bool:
    """Rules may lie between two rows, and an empty line too if the table goes on unchanged below it."""
    if above.depth != line.depth or line.start - above.end > _LINE_CHARACTERS:
        return False
    between = [each.strip("> ") for each in text[above.end : line.start].split("\n")[1:-1]]
    if not all(_RULE.fullmatch(each) for each in between):
        return False
    return all(between) or (same_width and len(between) < 4 and bool(re.search(r"\d", line.text)))


def _trimmed(text: str, start: int, end: int) -> Cell:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return Cell(start, start + len(piece.strip()))


def _cut(text: str, start: int, end: int, marks: str) -> Row:
    edges = [start - 1, *(start + match.start() for match in re.finditer(marks, text[start:end])), end]
    return [_trimmed(text, left + 1, right) for left, right in pairwise(edges)]


def _by_tabs(text: str, line: Line) -> Row:
    return _cut(text, line.inner, line.end, "\t") if "\t" in text[line.inner : line.end] else []


def _by_pipes(text: str, line: Line) -> Row:
    if not re.search("[|│｜]", line.text):
        return []
    row = _cut(text, line.inner, line.end, "[|│｜]")
    framed = row[0].start == row[0].end and row[-1].start == row[-1].end
    return row[1:-1] if framed else row


def _by(mark: str) -> Callable[[str, Line], Row]:
    def cut(text: str, line: Line) -> Row:
        if mark not in line.text or (mark == "," and ", " in re.sub('"[^"]*"', "", line.text)):
            return []
        spans = (match.span(match.lastindex or 0) for match in _FIELDS[mark].finditer(text[line.inner : line.end]))
        return [_trimmed(text, line.inner + start, line.inner + end) for start, end in spans]

    return cut


def _by_spaces(text: str, line: Line) -> Row:
    return [Cell(*match.span()) for match in _SEGMENT.finditer(text, line.inner, line.end)]


def _tabbed(text: str, run: Sequence[Line], rows: list[Row]) -> list[Row] | None:
    """Pasted from a sheet, each tab is a column. Typed by hand, several tabs only line things up."""
    filled = [[cell for cell in row if cell.end > cell.start] for row in rows]
    if sum(len(row) > 1 for row in filled) < 2:
        return None
    if len(set(map(len, rows))) == 1:
        used = {at for row in rows for at, cell in enumerate(row) if cell.end > cell.start}
        return [row[min(used) : max(used) + 1] for row in rows]
    return filled if len(set(map(len, filled))) == 1 else rows


def _piped(text: str, run: Sequence[Line], rows: list[Row]) -> list[Row] | None:
    return rows if Counter(map(len, rows)).most_common(1)[0][1] > 1 else None


def _delimited(text: str, run: Sequence[Line], rows: list[Row]) -> list[Row] | None:
    """Sentences have semicolons and commas too, so the first row must look like a header or like codes."""
    first = [text[cell.start : cell.end] for cell in rows[0] if cell.end > cell.start]
    if len(first) < 2 or any(len(row) != len(rows[0]) for row in rows[:2]) or any(len(cell) > 60 for cell in first):
        return None
    headed = not re.search(r"\d", "".join(first))
    return rows if headed or (len(first) > 2 and ";" in run[0].text and "; " not in run[0].text) else None


def _aligned(text: str, run: Sequence[Line], rows: list[Row]) -> list[Row] | None:
    """Puts each piece under the column that it is written under, so that an empty cell shifts nothing."""
    offsets = [_screen_offsets(text[line.inner : line.end]) for line in run]
    extents = [
        [(screen[cell.start - line.inner], screen[cell.end - line.inner]) for cell in row]
        for line, row, screen in zip(run, rows, offsets, strict=True)
    ]
    width = max(map(len, rows))
    full = [row for row in extents if len(row) == width]
    starts = Counter(edge for row in extents for start, end in row[1:] for edge in (start, -end))
    wide = all("   " in line.text for line in run)
    if starts.most_common(1)[0][1] < 2 and not (len(full) == len(rows) and (wide or width > 2)):
        return None
    if (
        sum(text[row[0].end - 1] in ".?!" and row[0].end - row[0].start > 15 for row in rows) * 2 >= len(rows)
        and not wide
    ):
        return None  # Two spaces after a full stop.
    columns = [(min(row[at][0] for row in full), max(row[at][1] for row in full)) for at in range(width)]
    arranged = []
    for line, row, screen in zip(run, rows, offsets, strict=True):
        placed = row if len(row) == width else _place(text, line, row, screen, columns)
        if placed is None:
            return None
        arranged.append(placed)
    return arranged


def _place(text: str, line: Line, row: Row, screen: Sequence[int], columns: list[Extent]) -> Row | None:
    starts = {start for start, _ in columns}
    ends = {end for _, end in columns}
    pieces = []
    for cell in row:
        # A value that fills its column leaves one space only before the next.
        start = cell.start
        for word in re.finditer(r"(?<= )\S+", text[cell.start : cell.end]):
            left, right = (screen[cell.start + edge - line.inner] for edge in word.span())
            opened = screen[start - line.inner]
            crosses = any(opened < column[0] <= left < column[1] for column in columns)
            if left in starts or (
                crosses and right in ends and cell.start + word.end() == cell.end and word[0][0].isdigit()
            ):
                pieces.append(Cell(start, cell.start + word.start() - 1))
                start = cell.start + word.start()
        pieces.append(Cell(start, cell.end))
    placed: Row = []
    for piece in pieces:
        left, right = screen[piece.start - line.inner], screen[piece.end - line.inner]
        overlaps = [min(right, end) - max(left, start) for start, end in columns]
        column = overlaps.index(max(overlaps))
        if column < len(placed):
            return None
        placed += [*[Cell(piece.start, piece.start)] * (column - len(placed)), piece]
    return placed


def _screen_offsets(line: str) -> Sequence[int]:
    if line.isascii():
        return range(len(line) + 1)
    return list(accumulate((1 + (unicodedata.east_asian_width(each) in "WF") for each in line), initial=0))


def _is_list(text: str, rows: list[Row]) -> bool:
    """Bullets, or lines such as "Part: A-1 | Qty: 5", whose cells carry their own labels."""
    if all(_LABELLED.match(text, cell.start, cell.end) for row in rows for cell in row[1:]):
        return True
    return all(len(row) <= 2 and _BULLET.fullmatch(text[row[0].start : row[0].end]) for row in rows)


_KINDS = (
    (re.compile("[|│｜]"), _by_pipes, _piped),
    (re.compile("\t"), _by_tabs, _tabbed),
    (re.compile(";"), _by(";"), _delimited),
    (re.compile(r"\S(?:[ \xa0]{2}|\t)"), _by_spaces, _aligned),
    (re.compile(r",\S"), _by(","), _delimited),
)
