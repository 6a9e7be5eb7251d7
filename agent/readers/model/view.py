"""The mail as the model sees it: labelled, fenced, in pieces, and without what a person would not see."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count

from rules import hashing
from rules.document import Address, Document, Part, Zone

HEAD_ROWS, TAIL_ROWS = 20, 5  # Titles and headers stand at the top of a table, totals and notes at its foot.
LONG_TABLE = 30

# Control, zero-width, direction, tag and variation characters.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\ufff9-\ufffb\U000e0000-\U000e01ef]"
)
_OUR_NUMBERS = re.compile(r"^row \d+: |\|\d+\| ", re.MULTILINE)
_LONGEST_LINE = 800
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    table: int | None = None
    left_out: bool = False  # A row that the sample of a long table lacks.


def without_numbers(quote: str) -> str:
    return _OUR_NUMBERS.sub("", quote)


def _name(text: str) -> str:
    return " ".join(_UNSEEN.sub("", text).split())[:_LONGEST_NAME]


def _address(address: Address) -> str:
    return _name(f"{address.name} <{address.email}>")


class View:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._heading = "\n".join(self._envelope())
        self._marker = self._unused_marker()
        self.tables: list[tuple[str, int]] = []  # Part and index of the table that the model knows as 1, 2, ...
        self._lines = [line for part in document.parts for line in self._lines_of(part)]

    def first_lines(self) -> list[Line]:
        """Everything but the middle of long tables."""
        return [line for line in self._lines if not line.left_out]

    def rest(self, copied: set[int]) -> list[Line]:
        """The middle of the long tables that code does not copy."""
        return [line for line in self._lines if line.left_out and line.table not in copied]

    def fenced(self, lines: list[Line]) -> str:
        marker, label = self._marker, None
        shown = [f"The marker is {marker}", f"{marker} envelope, not to be quoted", self._heading]
        for line in lines:
            if line.label != label:
                label = line.label
                shown.append(f"{marker} {label}")
            shown.append(line.text)
        return "\n".join([*shown, f"{marker} end of mail"])

    def _envelope(self) -> Iterator[str]:
        document = self._document
        if document.sender.email:
            yield f"From: {_address(document.sender)}"
        if document.recipients:
            yield f"To: {', '.join(map(_address, document.recipients[:3]))}"
        if document.date:
            yield f"Date: {document.date:%Y-%m-%d}"
        for number, attachment in enumerate(document.attachments[:30], 1):
            yield f"File {number}: {_name(attachment.name)}{' (unreadable)' * bool(attachment.problem)}"

    def _unused_marker(self) -> str:
        """Drawn from the text, so that the same mail gives the same request, and checked not to occur in it."""
        text = _UNSEEN.sub("", "\n".join([self._heading, *(part.text for part in self._document.parts)]))
        markers = (f"#{hashing.of_data([attempt, text])[-6:]}" for attempt in count())
        return next(marker for marker in markers if marker not in text)

    def _lines_of(self, part: Part) -> Iterator[Line]:
        texts = part.masked(Zone.HIDDEN).split("\n")
        starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        tags = self._struck_tags(part, starts)
        rows: dict[int, tuple[int, int, int]] = {}
        for index, table in enumerate(part.tables):
            self.tables.append((part.id, index))
            for number, row in enumerate(table.rows, 1):
                # A cell merged downwards points at an earlier line, so the last cell tells which line is the row's.
                at = bisect_right(starts, max((cell.start for cell in row if cell.end > cell.start), default=-1)) - 1
                if at >= 0 and at not in rows:
                    rows[at] = len(self.tables), number, len(table.rows)
                    for column, cell in enumerate(row, 1):
                        if starts[at] <= cell.start < cell.end:
                            tags[at].insert(0, (cell.start, f"|{column}| "))

        # Only numbers go on our own lines: file and sheet names are the sender's text.
        where = part.id if part.file is None else f"file {part.file + 1}"
        for at, text in enumerate(texts):
            if not _UNSEEN.sub("", text).strip():
                continue
            zones = part.zones_at(starts[at] + len(text) - len(text.lstrip()))
            label = ", ".join([where, *(zone for zone in (Zone.FORWARDED, Zone.QUOTED) if zone in zones)])
            text = _UNSEEN.sub("", _tagged(text, starts[at], tags.get(at, [])))
            table_number, left_out = None, False
            if at in rows:
                table_number, row_number, length = rows[at]
                label, text = f"{label}, table {table_number} of {length} rows", f"row {row_number}: {text}"
                if length > LONG_TABLE:
                    label += ", not all shown"
                    left_out = HEAD_ROWS < row_number <= length - TAIL_ROWS
            for short in _shortened(re.sub(" {3,}", "  ", text)):
                yield Line(label, short, table_number, left_out)

    def _struck_tags(self, part: Part, starts: list[int]) -> dict[int, list[tuple[int, str]]]:
        tags = defaultdict(list)
        for start, end, zone in sorted(part.marks):
            if zone is Zone.STRUCK:
                for at in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
                    tags[at].append((max(start, starts[at]), f"[{self._marker} struck out: "))
                    tags[at].append((min(end, starts[at + 1] - 1), f" {self._marker}]"))
        return tags


def _tagged(text: str, start: int, tags: list[tuple[int, str]]) -> str:
    pieces, done = [], 0
    for offset, tag in sorted(tags, key=lambda tag: tag[0]):
        pieces += [text[done : offset - start], tag]
        done = offset - start
    return "".join(pieces) + text[done:]


def _shortened(text: str) -> Iterator[str]:
    """An endless line in lengths that fit a piece, broken after a sentence or a word where there is one."""
    start = 0
    while len(text) - start > _LONGEST_LINE:
        middle, end = start + _LONGEST_LINE // 2, start + _LONGEST_LINE
        cut = next((at + 1 for sign in (". ", "。", "; ", " ") if (at := text.rfind(sign, middle, end)) >= 0), end)
        yield text[start:cut]
        start = cut
    yield text[start:]


def size(lines: list[Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def split(lines: list[Line], characters: int) -> list[list[Line]]:
    pieces: list[list[Line]] = []
    room = 0
    for line in lines:
        if len(line.text) >= room:
            pieces.append([])
            room = characters
        pieces[-1].append(line)
        room -= len(line.text) + 1
    return pieces
