"""What the columns of a table hold, from their headings."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property

from rules.document import Cell, Table
from rules.mentions.lexicon import phrases
from rules.mentions.sentences import Source
from rules.text import words

IDENTITY = ("part_number", "product")
_SUMS = frozenset({"total", "final_total", "subtotal", "surcharge", "deduction"})
# A row of these labels heads facts about the whole document, not items.
_OF_THE_WHOLE = frozenset({"invoice_no", "invoice_date", "due_date", "po_number", "rfq_number", "respond_by", "contact_name", "other_identifier"})
_LONGEST_HEADING = 60
_NUMERIC = re.compile(r"\W{0,2}\d[\d.,' ]*\W?[^\d]{0,12}")


@dataclass(eq=False)
class Grid:
    """The rows of an item table under one heading row."""

    source: Source
    heading: list[Cell] | None
    columns: dict[int, str]
    rows: list[list[Cell]] = field(default_factory=list)
    guessed: bool = False  # No heading says which column is the quantity.

    def named(self, name: str) -> list[int]:
        return [index for index, column in self.columns.items() if column == name]

    def text(self, cell: Cell) -> str:
        return self.source.text[cell.start : cell.end].strip()

    def extent(self, row: list[Cell]) -> tuple[int, int]:
        """Where a row stands, apart from cells merged down into it from above."""
        last = max(cell.end for cell in row)
        first = self.source.text.rfind("\n", 0, max(cell.start for cell in row if cell.end == last)) + 1
        return first, last

    @cached_property
    def _last_count(self) -> float:
        """Where the list in a sheet ends: at the first empty row after its last quantity."""
        counted = [index for index, row in enumerate(self.rows) if any(self.text(row[column]) for column in self.named("quantity"))]
        numbers = [int(re.sub(r"\D", "", max(row).ref) or 0) for row in self.rows]
        gaps = [index for index in range(counted[-1] + 1, len(numbers)) if numbers[index] > numbers[index - 1] + 1] if counted else []
        return self.extent(self.rows[gaps[0]])[0] - 1 if gaps else math.inf

    def is_entry(self, row: list[Cell]) -> bool:
        """Whether a row lists an item, unlike the section titles, totals and terms that stand among such rows."""
        filled = [(index, text) for index, cell in enumerate(row) if (text := self.text(cell))]
        if len(filled) < 2:
            return False
        label = next(((index, text) for index, text in filled if not _NUMERIC.fullmatch(text)), filled[0])
        counted = any(self.columns.get(index) == "quantity" and _NUMERIC.fullmatch(text) for index, text in filled)
        if self.source.labels.tags(label[1].strip(" :")) & _SUMS and not (counted and "surcharge" in self.source.labels.tags(label[1].strip(" :"))):
            return False
        if counted and len(filled) > 3:
            return True
        if not counted and len(filled) == 2 and row[0].ref and row[0].start > self._last_count:
            return False  # Labels and values below the list, in a sheet.
        hits = self.source.labels.scan(label[1][:40])
        if not counted and any(hit.tags & _SUMS for hit in hits) and len(filled) < 4:
            return False
        if not hits or hits[0].start > 0:
            return not label[1].endswith(":")
        rest = label[1][hits[0].end :]
        if hits[0].tags & _SUMS:
            return counted and len(words(rest)) > 0 and "total" not in hits[0].tags and "%" not in rest
        return not (rest.lstrip(" .").startswith(":") or (not counted and len(words(rest)) < 2))


def heading_tags(text: str) -> frozenset[str]:
    if not text or len(text) > _LONGEST_HEADING:
        return frozenset()
    return frozenset(tag for hit in phrases("columns").scan(text) for tag in hit.tags)


def _name(text: str, tags: frozenset[str], is_unit: bool) -> str:
    priced = tags & {"unit_price", "amount", "target_price"}
    if "target_price" in tags and "quantity" not in tags:
        return "target_price"
    if "delivery_date" in tags and "quantity" not in tags:
        return "delivery_date"
    if "not_now" in tags and not (tags & {"part_number", "product"} and len(words(text)) > 1 and not priced and "quantity" not in tags):
        return "other_number"
    if "quantity" in tags and "unit_price" not in tags and "part_number" not in tags:
        return "old_quantity" if "superseded" in tags else "quantity"
    if "wanted" in tags and priced == {"amount"} or ("position" in tags and (is_unit or "wanted" in tags) and "part_number" not in tags):
        return "quantity"  # "Total required", "No. of drums"
    if priced:
        total = "amount" in tags and ("unit_price" not in tags and "unit" not in tags)
        return "amount" if total else "unit_price"
    for name in ("part_number", "colors", "note", "product", "unit", "size", "position"):
        if name in tags:
            return "part_number" if name == "product" and "position" in tags else name
    return "quantity" if "wanted" in tags or is_unit else ""


def _headings(source: Source, row: list[Cell]) -> dict[int, str] | None:
    """The columns that this row names, if it is the heading row of an item table."""
    texts = {index: text for index, cell in enumerate(row) if (text := source.text[cell.start : cell.end].strip())}
    if len(texts) < 2 or sum(bool(_NUMERIC.fullmatch(text)) for text in texts.values()) * 2 >= len(texts):
        return None
    if any(re.fullmatch(r"\S*\d{3}\S*", text) and not text.isdecimal() for text in texts.values()):
        return None
    if sum(any(hit.tags & _OF_THE_WHOLE and not hit.tags & {"part_number", "product"} for hit in source.labels.scan(text[:40])) and not heading_tags(text) & {"quantity"} for text in texts.values()) * 2 > len(texts):
        return None
    tags = {index: heading_tags(text) for index, text in texts.items()}
    columns = {}
    for index, text in texts.items():
        is_unit = any(tag.startswith(("units:", "packs:", "bulk:")) for tag in source.style.terms.tags(words(text)[-1] if "position" in tags[index] and words(text) else text))
        columns[index] = _name(text, tags[index], is_unit)
    names = set(columns.values()) - {""}
    known = sum(bool(name) for name in columns.values())
    labelled = any(text.endswith(":") for text in texts.values()) and not all(text.endswith(":") for text in texts.values())
    counts = names & {"quantity", "other_number", "amount"}
    if labelled or (known * 2 < len(texts) and not ("quantity" in names and names & set(IDENTITY))) or len(names) < 2 or not (names & set(IDENTITY) or ("quantity" in names and known > 2)):
        return None
    # "Quantity | 500 pcs" and "Item | Ball valve, model 7" are a label and its value.
    if any(any(char.isdigit() for char in texts[i]) and name in IDENTITY for i, name in columns.items()):
        return None
    if len(texts) == 2 and (not counts or any(len(words(text)) > 4 for text in texts.values())) and names != set(IDENTITY):
        return None
    _choose(columns, tags)
    return columns


def _choose(columns: dict[int, str], tags: dict[int, frozenset[str]]) -> None:
    """Where several columns claim one name, the more telling heading keeps it."""
    quantities = [index for index, name in columns.items() if name == "quantity"]
    if any("revised" in tags[index] for index in quantities):
        columns.update({index: "old_quantity" for index, name in columns.items() if name == "other_number" and tags[index] & {"quantity"} and "superseded" in tags[index]})
    for tag, loser in (("revised", "old_quantity"), ("wanted", "other_number"), ("quantity", "size")):
        best = [index for index in quantities if tag in tags[index]]
        if best and len(best) < len(quantities):
            columns.update({index: loser for index in quantities if index not in best})
            break
    codes = [index for index, name in columns.items() if name == "part_number"]
    codes.sort(key=lambda index: ("ours" in tags[index]) - ("theirs" in tags[index]))
    columns.update(dict.fromkeys(codes[1:], "other_code"))


def _by_content(grid: Grid) -> None:
    """An "Item" column may hold line numbers, codes or names: its cells tell which."""

    counted = [row for row in grid.rows[:50] if any(grid.text(row[index]) for index in grid.named("quantity"))]

    def cells(index: int) -> list[str]:
        return [text for row in counted or grid.rows[:50] if (text := grid.text(row[index]))]

    def mostly(index: int, pattern: str) -> bool:
        texts = cells(index)
        return bool(texts) and sum(bool(re.fullmatch(pattern, text)) for text in texts) >= len(texts) * 0.7

    for name in IDENTITY:
        for index in grid.named(name):
            if mostly(index, r"\d{1,3}\.?|0\d{1,4}0|\d\.\d\d?") or (len(grid.named(name)) > 1 and mostly(index, r"[a-z]\.?\d{0,2}")) or not cells(index):
                grid.columns[index] = "position"
    if not grid.named("part_number"):
        for index in [*grid.named("other_code"), *grid.named("product"), *grid.named("position")]:
            if mostly(index, r"(?=\S*\d)\S{4,}") and not mostly(index, r"0*\d{1,3}\.?|\d\.\d+") and (grid.columns[index] != "product" or len(grid.named("product")) > 1):
                grid.columns[index] = "part_number"
                break
    if not grid.named("part_number"):
        for index in grid.named(""):
            if mostly(index, r"[a-z]{1,5}\d*-\S*\d\S*|[a-z]{2,5}\d{3,}\S*") and len(set(cells(index))) == len(cells(index)):
                grid.columns[index] = "part_number"
                break
    if not grid.named("product"):
        for index in grid.named(""):
            if mostly(index, r".*[^\W\d]{3}.*"):
                grid.columns[index] = "product"
                break
    if not grid.named("quantity") and grid.named("amount") and not grid.named("unit_price"):
        # "Amount" and "Total" count things when no price stands beside them.
        index = grid.named("amount")[0]
        if mostly(index, r"\d+(?:[.,' ]\d{3})*(?: ?[^\W\d]+\.?)?"):
            grid.columns[index] = "quantity"
    unknown = [index for index in grid.named("") if mostly(index, _NUMERIC.pattern)]
    if not grid.named("quantity") and len(unknown) == 1:
        grid.columns[unknown[0]], grid.guessed = "quantity", True
    for index in grid.named("quantity"):
        if len(grid.named("quantity")) > 1 and not mostly(index, r".*\d.*"):
            grid.columns[index] = "unit" if cells(index) and not grid.named("unit") else "size"


def grids(source: Source, table: Table) -> list[Grid]:
    found: list[Grid] = []
    for row in table.rows:
        numeric = found and any(_NUMERIC.fullmatch(found[-1].text(row[index])) for index in found[-1].named("quantity"))
        if not numeric and (columns := _headings(source, row)):
            found.append(Grid(source, row, columns))
        elif found:
            found[-1].rows.append(row)
    for grid in found:
        _by_content(grid)
    return [grid for grid in found if grid.rows]
