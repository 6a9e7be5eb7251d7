"""The filled cells of a workbook, whatever its format, and how they become Parts."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from openpyxl.utils.cell import get_column_letter

from config.settings.limits import LimitSettings
from connectors.files.errors import past_limit
from rules.builder import Builder, Content
from rules.document import Part, Zone

Run = tuple[str, tuple[Zone, ...]]
NO_RESULT = "#UNCALCULATED"  # Stands for a formula that was saved without its result.


class Area(NamedTuple):
    """A block of cells, counted from 1, edges included."""

    top: int
    left: int
    bottom: int
    right: int


class Value(NamedTuple):
    runs: Sequence[Run] = ()
    typed: bool = False


@dataclass
class Book:
    """Counts as it is filled, so that reading stops as soon as a limit is passed."""

    limits: LimitSettings
    sheets: list["Sheet"] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    characters: int = 0

    def add(self, name: str | None, *, hidden: bool = False) -> "Sheet":
        self.sheets.append(Sheet(self, name, hidden))
        return self.sheets[-1]

    def spend(self, characters: int) -> None:
        self.characters += characters
        if self.characters > self.limits.characters:
            raise past_limit(self.limits.characters, "characters", "characters")

    def parts(self, format: str = "sheet") -> list[Part]:
        return [part for sheet in self.sheets if (part := sheet.part(format)).text]


@dataclass
class Sheet:
    book: Book
    name: str | None
    hidden: bool
    rows: dict[int, dict[int, Value]] = field(default_factory=dict)
    merges: list[Area] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    comments: list[tuple[int, int, str]] = field(default_factory=list)
    captions: list[str] = field(default_factory=list)  # The text of boxes drawn on the sheet.

    def put(self, row: int, column: int, runs: Sequence[Run], typed: bool = False) -> None:
        if text := _text(runs):
            self.book.spend(len(text))
            self.rows.setdefault(row, {})[column] = Value(runs, typed)
            if len(self.rows) > self.book.limits.rows:
                raise past_limit(self.book.limits.rows, "rows", "rows")

    def part(self, format: str) -> Part:
        builder = Builder()
        builder.table(self._contents())
        for row, column, text in self.comments:
            if text.strip():
                label = f"Comment on {get_column_letter(column)}{row}: "
                builder.write(f"{label}{' '.join(text.split())}\n", self._zones(Area(row, column, row, column)))
        for caption in filter(str.strip, self.captions):
            builder.write(f"{caption.strip()}\n", [Zone.HIDDEN] * self.hidden)
        return builder.part(format, sheet=self.name)

    def _contents(self) -> Iterator[list[Content]]:
        rows = sorted(self.rows)
        letters = {at: get_column_letter(at) for at in sorted({at for row in self.rows.values() for at in row})}
        # Empty cells cost a tab each, which bounds what cells scattered along a diagonal can make of a small file.
        self.book.spend(len(rows) * len(letters))
        merged = self._merged(rows, list(letters))
        for row in rows:
            yield [
                self._content(row, column, f"{letter}{row}", merged.get((row, column)))
                for column, letter in letters.items()
            ]

    def _merged(self, rows: list[int], columns: list[int]) -> dict[tuple[int, int], Area]:
        merged = {}
        for area in self.merges:
            inside = columns[bisect_left(columns, area.left) : bisect_right(columns, area.right)]
            for row in rows[bisect_left(rows, area.top) : bisect_right(rows, area.bottom)]:
                for column in inside:
                    if (row, column) in merged:
                        raise ValueError("merged cells overlap")
                    merged[row, column] = area
        return merged

    def _content(self, row: int, column: int, ref: str, merge: Area | None) -> Content:
        value = self.rows[row].get(column)
        if merge and (row, column) != (merge.top, merge.left):
            shown = self.rows.get(merge.top, {}).get(merge.left)
            if value and _text(value.runs) != _text(shown.runs if shown else ()):
                return Content(value.runs, ref, value.typed, [Zone.HIDDEN])  # Left behind under the merge.
            return Content(ref=ref, above=shown is not None and column == merge.left)
        if value is None:
            return Content(ref=ref)
        return Content(value.runs, ref, value.typed, self._zones(merge or Area(row, column, row, column)))

    def _zones(self, area: Area) -> list[Zone]:
        rows = area.top in self.hidden_rows and area.bottom in self.hidden_rows
        columns = area.left in self.hidden_columns and area.right in self.hidden_columns
        return [Zone.HIDDEN] * (self.hidden or rows or columns)


def _text(runs: Sequence[Run]) -> str:
    return "".join([text for text, _ in runs]).strip()
