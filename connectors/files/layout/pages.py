"""Writes pages of placed words into one Part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from connectors.files.layout.blocks import blocks
from connectors.files.layout.columns import Extent, Grid
from connectors.files.layout.lines import Layer, Line, Word, joined, lines_of, separator
from connectors.files.layout.rows import Row, rows_of
from rules.builder import Builder, Content, Place
from rules.document import Cell, Part, Zone

MAX_FOOTER_LINES = 8  # More text than this under a table means that it ended on its page.


@dataclass
class _Open:
    """A table that the next page may go on with."""

    rows: list[list[Cell]]
    columns: list[Extent]
    header: list[str] | None
    page: int
    lines_after: int = 0


class Pages:
    def __init__(self) -> None:
        self.builder = Builder()
        self.count = 0
        self._tables: list[_Open] = []

    def add(self, layers: Iterable[Layer] = ()) -> None:
        """Starts the next page. Hidden words follow the others, so that they cannot join a visible number or row."""
        self.count += 1
        self.builder.start_page()
        for layer in layers:
            self._write(layer, [word for word in layer.words if Zone.HIDDEN not in word.zones])
            self.builder.end_paragraph()
            self._text(layer, lines_of(word for word in layer.words if Zone.HIDDEN in word.zones))
            self.builder.end_paragraph()

    def part(self, format: str, *, ocr: bool = False) -> Part:
        for table in self._tables:
            self.builder.add_table(table.rows)
        return self.builder.part(format, ocr=ocr)

    def _write(self, layer: Layer, words: list[Word]) -> None:
        earlier = [t for t in self._tables[-3:] if t.page == self.count - 1 and t.lines_after <= MAX_FOOTER_LINES]
        carried = max(earlier, key=lambda table: len(table.rows), default=None)
        found = blocks(lines_of(words, layer.verticals), carried.columns if carried else ())
        for _, group in groupby(found, key=type):
            run = list(group)
            lines = [block for block in run if isinstance(block, Line)]
            self._text(layer, lines)
            for table in self._tables[-3:]:
                table.lines_after += len(lines) * (table.page == self.count)
            for grid in (block for block in run if isinstance(block, Grid)):
                if self._table(layer, grid, carried):
                    carried = None

    def _table(self, layer: Layer, grid: Grid, carried: _Open | None) -> bool:
        """Says whether the table went on from the page before."""
        rows = rows_of(grid, layer.horizontals)
        header = [joined(cell or ()) for cell in rows[0]] if grid.headed else None
        self.builder.end_paragraph()
        written: list[list[Cell]] = []
        for row in rows:
            written.append(self.builder.row(self._contents(layer, row), written[-1] if written else ()))
        self.builder.end_paragraph()
        if carried and (header == carried.header if header else _same_columns(grid.columns, carried.columns)):
            carried.rows += written[1:] if header else written
            carried.page, carried.lines_after = self.count, 0
            self._tables = [*(table for table in self._tables if table is not carried), carried]
            return True
        self._tables.append(_Open(written, grid.columns, header, self.count))
        return False

    def _contents(self, layer: Layer, row: Row) -> Iterable[Content]:
        for words in row:
            if not words:
                yield Content(above=words is None)
                continue
            gaps = ["", *(separator(before, word) for before, word in pairwise(words))]
            runs = [(gap + word.text, word.zones) for gap, word in zip(gaps, words, strict=True)]
            yield Content(runs, place=self._place(layer, words))

    def _text(self, layer: Layer, lines: list[Line]) -> None:
        above = None
        for line in _reading_order(lines):
            if above and not 0 < line.middle - above.middle < 1.9 * max(line.size, above.size):
                self.builder.end_paragraph()
            for index, phrase in enumerate(line.phrases):
                self.builder.write("\t" if index else "")
                for before, word in zip([None, *phrase.words], phrase.words, strict=False):
                    if before:
                        self.builder.write(separator(before, word), set(before.zones) & set(word.zones))
                    self.builder.write(word.text, word.zones, self._place(layer, [word]))
            self.builder.end_line()
            above = line

    def _place(self, layer: Layer, words: Sequence[Word]) -> Place:
        _, lefts, tops, rights, bottoms, *_ = zip(*words, strict=True)
        left, top, right, bottom = layer.place((min(lefts), min(tops), max(rights), max(bottoms)))
        return self.count, _fraction(left), _fraction(top), _fraction(right), _fraction(bottom)


def _fraction(value: float) -> float:
    return 0.0 if value < 0 else 1.0 if value > 1 else round(value, 4)


def _same_columns(these: Sequence[Extent], those: Sequence[Extent]) -> bool:
    return len(these) == len(those) and all(a[0] < b[1] and b[0] < a[1] for a, b in zip(these, those, strict=True))


def _reading_order(lines: list[Line]) -> Iterable[Line]:
    """Prose set in two columns is read down the left one first."""

    def is_prose(line: Line) -> bool:
        return len(line.phrases) == 2 and all(len(phrase.words) >= 6 for phrase in line.phrases)

    prose = [at for at, line in enumerate(lines) if is_prose(line)]
    if len(prose) < 5:
        return lines
    gutter = min(lines[at].phrases[1].left for at in prose) - 1
    block = lines[prose[0] : prose[-1] + 1]
    if any(phrase.left < gutter < phrase.right for line in block for phrase in line.phrases):
        return lines
    words = [word for line in block for word in line.words]
    left, right = (lines_of(word for word in words if (word.left > gutter) == side) for side in (False, True))
    return [*lines[: prose[0]], *left, *right, *lines[prose[-1] + 1 :]]
