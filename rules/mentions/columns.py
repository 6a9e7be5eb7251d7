"""Item tables: which rows list items, and what each column holds."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from rules.document import Cell, Table
from rules.mentions.headings import (
    IDENTITY,
    LONGEST_LABEL,
    NUMERIC,
    are_tiers,
    is_understood,
    named_columns,
    says_quantity,
)
from rules.mentions.sentences import Source
from rules.text import words

_SUMS = frozenset({"total", "final_total", "subtotal", "surcharge", "deduction"})
_FULL_ROW = 4  # Filled cells. Totals and terms have fewer.
_SAMPLE_ROWS = 50
_MOSTLY = 0.7
_LINE_NUMBER = re.compile(r"\d{1,3}\.?|0\d{1,4}0|\d\.\d\d?")
_LINE_LETTER = re.compile(r"[a-z]\.?\d{0,2}")
_ONE_LETTER = re.compile(r"\(?[a-z][.)]?|[a-z]\.\d\d?")
_SMALL_NUMBER = re.compile(r"0*\d{1,3}\.?|\d\.\d+")
_ANY_CODE = re.compile(r"(?=\S*\d)\S{4,}")
_SURE_CODE = re.compile(r"[a-z]{1,5}\d*-(?=\S*\d)\S*|[a-z]{2,5}\d{3}\S*")
_WITH_WORD = re.compile(r"(?=.*[^\W\d]{3}).*")
_WITH_DIGIT = re.compile(r"(?=.*\d).*")
_COUNT = re.compile(r"\d+(?:[.,' ]\d{3})*(?: ?[^\W\d]+\.?)?")


@dataclass(eq=False)
class Grid:
    """The rows of an item table under one heading row."""

    source: Source
    heading: list[Cell] | None
    columns: dict[int, str]
    rows: list[list[Cell]] = field(default_factory=list)
    guessed: bool = False  # No heading says plainly which column is the quantity.

    def named(self, name: str) -> list[int]:
        return [index for index, column in self.columns.items() if column == name]

    def text(self, cell: Cell) -> str:
        return self.source.text[cell.start : cell.end].strip()

    def extent(self, row: list[Cell]) -> tuple[int, int]:
        """Where a row stands, apart from cells merged down into it from above."""
        last = max(cell.end for cell in row)
        first = self.source.text.rfind("\n", 0, max(cell.start for cell in row if cell.end == last)) + 1
        return first, last

    def has_count(self, row: list[Cell]) -> bool:
        return any(NUMERIC.fullmatch(self.text(row[column])) for column in self.named("quantity"))

    @cached_property
    def _list_end(self) -> float:
        """Where the list in a sheet ends: at the first empty row after its last quantity."""
        columns = self.named("quantity")
        counted = [index for index, row in enumerate(self.rows) if any(self.text(row[column]) for column in columns)]
        if not counted:
            return math.inf
        for above, row in pairwise(self.rows[counted[-1] :]):
            if _row_number(row) > _row_number(above) + 1:
                return self.extent(row)[0] - 1
        return math.inf

    def is_entry(self, row: list[Cell]) -> bool:
        """Whether a row lists an item, unlike the section titles, totals and terms that stand among such rows."""
        filled = [text for cell in row if (text := self.text(cell))]
        if len(filled) < 2 or all(text == f"({number})" for number, text in enumerate(filled, 1)):
            return False  # A tender may number its columns in a row of their own.
        label = next((text for text in filled if not NUMERIC.fullmatch(text)), filled[0])
        counted = self.has_count(row)
        tags = self.source.labels.tags(label.strip(" :"))
        if tags & _SUMS and not (counted and "surcharge" in tags):
            return False
        if counted and len(filled) >= _FULL_ROW:
            return True
        if not counted and len(filled) == 2 and row[0].ref and row[0].start > self._list_end:
            return False  # Labels and values below the list, in a sheet.
        return self._names_item(label, counted=counted, full=len(filled) >= _FULL_ROW)

    def _names_item(self, text: str, *, counted: bool, full: bool) -> bool:
        """An item may open with a label ("Packing tape"), but "Packing: cartons" and "VAT 20%" are none."""
        hits = self.source.labels.scan(text[:LONGEST_LABEL])
        if not counted and not full and any(hit.tags & _SUMS for hit in hits):
            return False
        if not hits or hits[0].start > 0:
            return not text.endswith(":")
        rest = text[hits[0].end :]
        if hits[0].tags & _SUMS:
            return counted and bool(words(rest)) and "total" not in hits[0].tags and "%" not in rest
        return not rest.lstrip(" .").startswith(":") and (counted or len(words(rest)) > 1)


def _row_number(row: list[Cell]) -> int:
    return int(re.sub(r"\D", "", max(row).ref) or 0)


class _Content:
    """Names columns by their cells. An "Item" column may hold line numbers, codes or names."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        rows, quantities = grid.rows[:_SAMPLE_ROWS], grid.named("quantity")
        filled = [row for row in rows if any(grid.text(row[column]) for column in quantities)]
        self._rows = list(filter(grid.has_count, filled)) or filled or rows

    def rename(self) -> None:
        grid = self._grid
        self._positions()
        if not grid.named("part_number"):
            self._part_numbers()
        if not grid.named("product"):
            self._products()
        if not grid.named("quantity"):
            self._quantities()
        self._false_quantities()
        grid.guessed = grid.guessed or not self._is_quantity_sure()

    def _heading(self, column: int) -> str:
        return self._grid.text(self._grid.heading[column]) if self._grid.heading else ""

    def _is_quantity_sure(self) -> bool:
        """Its heading is understood, and no other column of numbers may be a quantity as well."""
        grid = self._grid
        headings = [self._heading(column) for column in grid.named("quantity")]
        if not all(is_understood(grid.source, text) for text in headings):
            return False
        if len(headings) > 1 and not are_tiers(headings):
            return False
        # A heading that spans two columns leaves the second one without.
        beside = [column + 1 for column in grid.named("quantity") if column + 1 < len(grid.heading or ())]
        if any(column not in grid.columns and self._mostly(column, NUMERIC) for column in beside):
            return False
        rivalled = any(self._mostly(column, NUMERIC) for column in grid.named(""))
        return not (headings and rivalled) or any(map(says_quantity, headings))

    def _products(self) -> None:
        """Of the columns of words that no heading names, the one with the longest."""
        grid = self._grid
        worded = [each for each in grid.named("") + grid.named("other_number") if self._mostly(each, _WITH_WORD)]
        worded = [each for each in worded if not self._mostly(each, NUMERIC)]
        self._name_first("product", sorted(worded, key=lambda each: -sum(map(len, self._cells(each)))))

    def _cells(self, column: int) -> list[str]:
        return [text for row in self._rows if (text := self._grid.text(row[column]))]

    def _mostly(self, column: int, pattern: re.Pattern[str]) -> bool:
        texts = self._cells(column)
        return bool(texts) and sum(1 for text in texts if pattern.fullmatch(text)) >= len(texts) * _MOSTLY

    def _name_first(self, name: str, columns: list[int]) -> None:
        if columns:
            self._grid.columns[columns[0]] = name

    def _positions(self) -> None:
        for name in IDENTITY:
            columns = self._grid.named(name)
            left = len(columns)
            for column in columns:
                lettered = self._mostly(column, _LINE_LETTER if left > 1 else _ONE_LETTER)
                if lettered or self._mostly(column, _LINE_NUMBER) or not self._cells(column):
                    self._grid.columns[column] = "position"
                    left -= 1

    def _part_numbers(self) -> None:
        grid = self._grid
        products = grid.named("product")
        described = len(products) > 1 or any(self._mostly(each, _WITH_WORD) for each in grid.named(""))
        spare = [*grid.named("other_code"), *(products if described else []), *grid.named("position")]
        coded = [each for each in spare if self._mostly(each, _ANY_CODE) and not self._mostly(each, _SMALL_NUMBER)]
        self._name_first("part_number", coded or [each for each in grid.named("") if self._has_own_codes(each)])

    def _has_own_codes(self, column: int) -> bool:
        cells = self._cells(column)
        return self._mostly(column, _SURE_CODE) and len(set(cells)) == len(cells)

    def _quantities(self) -> None:
        grid = self._grid
        amounts = grid.named("amount")
        # "Amount" and "Total" count things when no price stands beside them.
        if amounts and not grid.named("unit_price") and self._mostly(amounts[0], _COUNT):
            grid.columns[amounts[0]] = "quantity"
            return
        unknown = [column for column in grid.named("") if self._mostly(column, NUMERIC)]
        if len(unknown) == 1:
            grid.columns[unknown[0]], grid.guessed = "quantity", True

    def _false_quantities(self) -> None:
        """Of "Qty" and "Units", one may hold only the name of the unit."""
        columns, has_unit = self._grid.named("quantity"), bool(self._grid.named("unit"))
        left = len(columns)
        for column in columns:
            if left > 1 and not self._mostly(column, _WITH_DIGIT):
                is_unit = not has_unit and bool(self._cells(column))
                self._grid.columns[column] = "unit" if is_unit else "size"
                has_unit = has_unit or is_unit
                left -= 1


def grids(source: Source, table: Table) -> list[Grid]:
    found: list[Grid] = []
    for row in table.rows:
        counted = bool(found) and found[-1].has_count(row)
        if not counted and (columns := named_columns(source, row)):
            found.append(Grid(source, row, columns))
        elif found:
            found[-1].rows.append(row)
    found = [grid for grid in found if grid.rows]
    for grid in found:
        _Content(grid).rename()
    return found
