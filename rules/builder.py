"""Lays out text, marks and tables into a Part, so that every reader of a format keeps the same conventions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rules.document import Box, Cell, Mark, Part, Table, Zone

Run = tuple[str, Iterable[Zone]]
Place = tuple[int, float, float, float, float]  # Page, left, top, right, bottom, as in Box.


class Content(NamedTuple):
    """What one table cell holds."""

    text: str | Sequence[Run] = ""  # Runs, where only some of the words are struck or hidden.
    ref: str = ""
    typed: bool = False
    zones: Iterable[Zone] = ()
    place: Place | None = None
    above: bool = False  # Merged with the cell above, which this row then points at too.


class Builder:
    def __init__(self) -> None:
        self.length = 0
        self._pieces: list[str] = []
        self._newlines = 0  # How many the text ends with.
        self._marks: dict[Zone, list[Mark]] = {}
        self._tables: list[Table] = []
        self._boxes: list[Box] = []
        self._page_starts: list[int] = []

    def write(self, text: str, zones: Iterable[Zone] = (), place: Place | None = None) -> Cell:
        """Appends the text as it is, and says where it went."""
        start = self.length
        if text:
            self._pieces.append(text)
            self.length += len(text)
            trailing = len(text) - len(text.rstrip("\n"))
            self._newlines = trailing + (self._newlines if trailing == len(text) else 0)
            for zone in zones:
                self.mark(start, self.length, zone)
            if place:
                self._boxes.append(Box(start, self.length, *place))
        return Cell(start, self.length)

    def mark(self, start: int, end: int, zone: Zone) -> None:
        marks = self._marks.setdefault(zone, [])
        if marks and marks[-1].start <= start <= marks[-1].end:
            marks[-1] = marks[-1]._replace(end=max(end, marks[-1].end))
        elif end > start:
            marks.append(Mark(start, end, zone))

    @property
    def at_line_start(self) -> bool:
        return not self.length or self._newlines > 0

    def end_line(self) -> None:
        if not self.at_line_start:
            self.write("\n")

    def end_paragraph(self) -> None:
        if self.length:
            self.write("\n" * (2 - self._newlines))

    def start_page(self) -> None:
        self.end_paragraph()
        self._page_starts.append(self.length)

    def row(self, contents: Iterable[Content | str], above: Sequence[Cell] = ()) -> list[Cell]:
        """Writes one line of cells. `above` is the row before it, for merged cells."""
        self.end_line()
        cells = []
        for column, given in enumerate(contents):
            content = Content(given) if isinstance(given, str) else given
            if column:
                self.write("\t")
            cells.append(above[column] if content.above and column < len(above) else self._cell(content))
        self.write("\n")
        return cells

    def add_table(self, rows: list[list[Cell]]) -> None:
        """Records rows that are already written, padded to one length."""
        width = max(map(len, rows), default=0)
        for row in rows:
            end = max((cell.end for cell in row), default=0)
            row += [Cell(end, end)] * (width - len(row))
        if width:
            self._tables.append(Table(rows))

    def table(self, rows: Iterable[Iterable[Content | str]]) -> None:
        """Writes a whole table as a paragraph of its own."""
        self.end_paragraph()
        written: list[list[Cell]] = []
        for contents in rows:
            written.append(self.row(contents, written[-1] if written else ()))
        self.add_table([row for row in written if row])
        self.end_paragraph()

    def part(self, format: str, *, id: str = "", sheet: str | None = None, ocr: bool = False) -> Part:
        self.end_line()
        return Part(
            id=id,
            text="".join(self._pieces),
            format=format,
            sheet=sheet,
            marks=sorted(mark for marks in self._marks.values() for mark in marks),
            tables=self._tables,
            page_starts=self._page_starts,
            boxes=self._boxes,
            ocr=ocr,
        )

    def _cell(self, content: Content) -> Cell:
        start, gap = self.length, False
        for text, zones in [(content.text, ())] if isinstance(content.text, str) else content.text:
            if words := " ".join(text.split()):
                if self.length > start and (gap or text[0].isspace()):
                    self.write(" ")
                self.write(words, zones)
            gap = text[-1].isspace() if text else gap
        for zone in content.zones:
            self.mark(start, self.length, zone)
        if content.place and self.length > start:
            self._boxes.append(Box(start, self.length, *content.place))
        return Cell(start, self.length, content.ref, content.typed)
