"""Lines from the rows of item tables."""

import re
from dataclasses import replace

from rules.document import Cell, Span, Zone
from rules.items.line import TOO_LONG, UNCLEAR, Change, Line
from rules.items.prose import role_of_lead_in
from rules.items.quantities import CONTEXT_ROLES, SURE, weigh
from rules.items.spot import speaks, tagged
from rules.mentions.columns import Grid
from rules.mentions.lexicon import forms, meaning, phrases, plain
from rules.mentions.numbers import settle
from rules.mentions.scan import Scan
from rules.mentions.tokens import Kind, Token, at

_MONEY = ("target_price", "unit_price", "amount")
_UNIT_TABLES = (("units", "count"), ("packs", "pack"), ("bulk", "bulk"))
_SHEET_ROLES = ("cancelled", "past", "forecast", "minimum", "stock")
_BLANK = re.compile(r"[\W_]*")
_DIGITS = re.compile(r"\d+")
_FIGURE = re.compile(r"[\d.,]+")
_FIGURES = re.compile(r"[\d.,]+(?:[/-][\d.,]+)+")
_MOST_PACK_DIGITS = 8
_CELL_BORDER = 3  # Characters between two cells, as in " | ".
_LONGEST_CELL = 1200  # Numbers further into a quantity or a remark are not read, and their row is in doubt.


def _grid_role(scan: Scan, grid: Grid) -> str:
    """A sheet or table of last year's purchases, of stock or of forecasts asks for nothing."""
    hits = phrases("roles").scan(plain(grid.source.part.sheet or ""))
    if role := next((role for role in _SHEET_ROLES if tagged(hits, role)), ""):
        return role
    start = grid.extent(grid.heading or grid.rows[0])[0]
    if role := role_of_lead_in(scan.before(Span(grid.source.part.id, start, start))):
        return role
    columns = set(grid.columns.values())
    other_figures = columns & {"other_number", "unit_price"} and not columns & {"quantity", ""}
    # With no other table, its rows are the things asked for, and their quantities stand in the text.
    return "background" if other_figures and len(scan.grids) > 1 else ""


def _listed_numbers(grid: Grid, code: Token) -> list[Token]:
    """100/500/1000 are price breaks. 300/400 and 300-400 are a range."""
    if code.kind is not Kind.CODE or not _FIGURES.fullmatch(code.text):
        return []
    numbers = []
    for found in _FIGURE.finditer(code.text):
        start, end = code.start + found.start(), code.start + found.end()
        values = settle(found[0], grid.source.style, whole=True)
        numbers.append(Token(Kind.NUMBER, code.part, start, end, found[0], values=values, form="break"))
    if len(numbers) == 2:
        low, high = numbers
        return [replace(low, end=code.end, text=code.text, values=low.values + high.values, form="range")]
    return numbers


def _are_breaks(counts: list[Token]) -> bool:
    """Whether the quantities of one row rise, in one unit."""
    in_one_unit = len({count.unit for count in counts}) == 1
    return in_one_unit and counts == sorted(counts, key=lambda count: count.value or 0)


class _Reader:
    def __init__(self, scan: Scan, grid: Grid, names: set[str]) -> None:
        self.lines: list[Line] = []
        self.changes: list[Change] = []
        self._scan, self._grid, self._part = scan, grid, grid.source.part
        self._role = _grid_role(scan, grid) if "target_price" in names else ""
        self._fields = {index: name for index, name in grid.columns.items() if name in names and name != "quantity"}
        self._columns = {name: grid.named(name) for name in ("quantity", "old_quantity", "unit", "position")}
        self._units: dict[str, tuple[str | None, str]] = {}
        self._cut_short = self._garbled = False  # Of the row in hand.

    def read(self, row: list[Cell]) -> None:
        grid = self._grid
        self._cut_short = self._garbled = False
        values = self._values(row)
        counts, olds = self._quantities(row)
        if not (values or counts):
            return
        withdrawn = (olds and not counts) or any(count.value == 0 for count in counts)
        role = self._role or ("cancelled" if withdrawn or self._is_cancelled(row) else "")
        entries: list[tuple[Token | None, str]] = [(count, role or count.role) for count in counts]
        for old in olds:
            old.role = "old"
        if counts and not role and (change := self._change(row, counts[0], olds)):
            self.changes.append(change)
        region = Span(self._part.id, *grid.extent(row))
        sentence = self._scan.cell(grid.source, next(cell for cell in row if cell.end == region.end))
        position = next((grid.text(row[index]).strip(".").lstrip("0") for index in self._columns["position"]), "")
        shared = len(counts) > 1
        doubts = [UNCLEAR] if grid.guessed or (shared and not _are_breaks(counts)) else []
        if self._garbled:
            doubts.append("ambiguous_number")
        if self._cut_short:
            doubts.append(TOO_LONG)
        for count, own_role in entries or [(None, role)]:
            line = Line(region, sentence, count, dict(values), position, own_role, [*doubts], row=True, shared=shared)
            self.lines.append(line)

    def _is_struck(self, offset: int) -> bool:
        return Zone.STRUCK in self._part.zones_at(offset)

    def _bounded(self, cell: Cell) -> Cell:
        if cell.end - cell.start <= _LONGEST_CELL:
            return cell
        self._cut_short = True
        return cell._replace(end=cell.start + _LONGEST_CELL)

    def _values(self, row: list[Cell]) -> dict[str, Span]:
        values: dict[str, Span] = {}
        for index, name in self._fields.items():
            cell = row[index]
            text = self._grid.text(cell)
            if _BLANK.fullmatch(text) or text in forms("blank_cell"):
                continue
            if name in _MONEY:
                if figure := self._figure(cell):
                    values.setdefault(name, figure.span)
            elif name not in values:
                values[name] = Span(self._part.id, cell.start, cell.end)
            elif name == self._fields.get(index - 1) == "product" and cell.start - values[name].end <= _CELL_BORDER:
                # "Item" and "Description" side by side are one name.
                values[name] = values[name]._replace(end=cell.end)
        return values

    def _figure(self, cell: Cell) -> Token | None:
        for token in self._scan.cell(self._grid.source, cell).tokens:
            priced = token.kind in (Kind.NUMBER, Kind.AMOUNT) and token.measure != "spec"
            if priced and not self._is_struck(token.start):
                return token
            if token.kind is Kind.CODE and token.text[0].isdigit():
                self._garbled = True  # As is 2.85E+00.
                return None
        return None

    def _quantities(self, row: list[Cell]) -> tuple[list[Token], list[Token]]:
        """The quantities of a row, and those that are struck out or replaced."""
        numbers = [token for column in self._columns["quantity"] for token in self._numbers(row, column)]
        counts = [token for token in numbers if token.role != "old"]
        olds = [token for token in numbers if token.role == "old"]
        for column in self._columns["old_quantity"]:
            former = [token for token in self._numbers(row, column) if token.role != "old"]
            if counts:
                olds += former
            else:
                counts = former
        return counts, olds

    def _numbers(self, row: list[Cell], column: int) -> list[Token]:
        grid, cell = self._grid, self._bounded(row[column])
        sentence = self._scan.cell(grid.source, cell)
        tokens = sentence.tokens
        if len(tokens) > 1:
            weigh(sentence)
        elif tokens and (listed := _listed_numbers(grid, tokens[0])):
            tokens[:] = listed
        numbers = [token for token in tokens if token.kind is Kind.NUMBER and token.role not in ("pack", "position")]
        # Digits that were not read, as in 1.2E+3, or a minus sign.
        self._garbled |= (
            any(token.kind is Kind.CODE and not token.tags for token in tokens) or at(tokens, 0).text == "-"
        )
        written = " ".join(grid.text(row[index]) for index in self._columns["unit"])
        heading = grid.text(grid.heading[column]) if grid.heading else ""
        for token in numbers:
            token.strength = SURE
            if self._is_struck(token.start):
                token.role = "old"
            elif token.role not in ("old", *CONTEXT_ROLES):
                token.role = ""
            self._give_unit(token, written, heading)
        if len(numbers) > 1 and (bracket := grid.source.text.find("(", cell.start, cell.end)) >= 0:
            return [token for token in numbers if token.role == "old" or token.start < bracket]
        return numbers

    def _give_unit(self, count: Token, written: str, heading: str) -> None:
        """From the row's unit cell, or else the column's heading. One that no word list knows is kept as written."""
        style = self._grid.source.style
        unit, measure = self._unit(written or heading)
        if not count.unit:
            count.unit, count.measure = unit or written.strip(". ") or None, measure
        if len(count.values) > 1 and count.form != "range" and measure in ("count", "pack"):
            count.values = settle(count.text, style, whole=True)
        size = _DIGITS.search(written) if count.pack_size is None and measure == "pack" else None
        if size and len(size[0]) <= _MOST_PACK_DIGITS:
            count.pack_size = settle(size[0], style, whole=True)[0]

    def _unit(self, text: str) -> tuple[str | None, str]:
        if text not in self._units:
            hits = self._grid.source.style.terms.scan(text)
            units = ((meaning(hit.tags, table), measure) for hit in hits for table, measure in _UNIT_TABLES)
            self._units[text] = next((found for found in units if found[0]), (None, ""))
        return self._units[text]

    def _is_cancelled(self, row: list[Cell]) -> bool:
        """Whether its name and code are struck out, or a cell says so."""
        grid = self._grid
        if self._part.marks:
            cells = [row[index] for index, name in grid.columns.items() if name in ("part_number", "product")]
            named = [cell for cell in cells if grid.text(cell)]
            if named and all(self._is_struck(cell.start) and self._is_struck(cell.end - 1) for cell in named):
                return True
        texts = (grid.text(cell) for index, cell in enumerate(row) if grid.columns.get(index) != "part_number")
        remarks = (text for text in texts if text and not text[0].isdigit())
        return any(tagged(grid.source.style.roles.scan(text), "cancelled") for text in remarks)

    def _change(self, row: list[Cell], count: Token, olds: list[Token]) -> Change | None:
        """From an old quantity, or from a remark such as "was 200" or "make this 350"."""
        grid = self._grid
        if olds and olds[0].values != count.values:
            return Change(count, olds[0], count.span)
        for index, cell in enumerate(row):
            if grid.columns.get(index, "") in ("note", "") and any(map(str.isdigit, grid.text(cell))):
                sentence = self._scan.cell(grid.source, self._bounded(cell))
                for token in weigh(sentence):
                    if token.role == "old":
                        return Change(count, token, sentence.span)
                    other_total = speaks(sentence, "total") and not token.measure and token.values != count.values
                    if not token.role and (other_total or speaks(sentence, "change")):
                        return Change(count, None, sentence.span)
        return None


def read_rows(scan: Scan, grid: Grid, names: set[str]) -> tuple[list[Line], list[Change]]:
    """`names` are the fields that an item has."""
    reader = _Reader(scan, grid, names)
    for row in filter(grid.is_entry, grid.rows):
        reader.read(row)
    return reader.lines, reader.changes
