"""Lines from the rows of item tables."""

import re

from rules.document import Cell, Span, Zone
from rules.items.line import Change, Line
from rules.items.prose import role_of_lead_in
from rules.items.quantities import CONTEXT_ROLES, SURE, weigh
from rules.mentions.columns import Grid
from rules.mentions.lexicon import meaning, phrases, plain
from rules.mentions.numbers import settle
from rules.mentions.scan import Scan
from rules.mentions.tokens import Kind, Token

_MONEY = ("target_price", "unit_price", "amount")
_UNIT_TABLES = (("units", "count"), ("packs", "pack"), ("bulk", "bulk"))
_BLANK = re.compile(r"[\W_]*|n/?a|tb[acd]")


def unit_of(grid: Grid, text: str) -> tuple[str | None, str]:
    """The unit that a cell or heading names. One that no word list knows is kept as written."""
    for hit in grid.source.style.terms.scan(text):
        for table, measure in _UNIT_TABLES:
            if unit := meaning(hit.tags, table):
                return unit, measure
    return None, ""


def _grid_role(scan: Scan, grid: Grid) -> str:
    """A sheet or table of last year's purchases, of stock or of forecasts asks for nothing."""
    hits = phrases("roles").scan(plain(grid.source.part.sheet or ""))
    if role := next((role for role in CONTEXT_ROLES[:5] for hit in hits if role in hit.tags), ""):
        return role
    start = grid.extent(grid.heading or grid.rows[0])[0]
    return role_of_lead_in(scan.before(Span(grid.source.part.id, start, start)))


def _quantities(scan: Scan, grid: Grid, row: list[Cell], column: int) -> tuple[list[Token], list[Token]]:
    """The quantities of one cell, and those struck out or replaced in it."""
    cell = row[column]
    sentence = scan.cell(grid.source, cell)
    tokens = sentence.tokens
    if len(tokens) > 1:
        weigh(sentence)
    elif tokens and tokens[0].kind is Kind.CODE and (parts := _listed_numbers(grid, tokens[0])):
        tokens[:] = parts
    numbers = [token for token in tokens if token.kind is Kind.NUMBER and token.role not in ("pack", "position")]
    written = " ".join(grid.text(row[index]) for index in grid.named("unit"))
    unit, measure = unit_of(grid, written or (grid.text(grid.heading[column]) if grid.heading else ""))
    for token in numbers:
        struck = Zone.STRUCK in grid.source.part.zones_at(token.start)
        token.role, token.strength = "old" if struck or token.role == "old" else token.role if token.role in CONTEXT_ROLES else "", SURE
        if not token.unit:
            token.unit, token.measure = unit or written.strip(". ") or None, measure
        if len(token.values) > 1 and token.form != "range" and measure in ("count", "pack"):
            token.values = settle(token.text, grid.source.style, whole=True)
        if token.pack_size is None and measure == "pack" and (size := re.search(r"\d+", written)):
            token.pack_size = settle(size[0], grid.source.style, whole=True)[0] if len(size[0]) < 9 else None
    if len(numbers) > 1 and "(" in grid.text(cell):
        numbers = [token for token in numbers if token.role == "old" or token.start < grid.source.text.index("(", cell.start)]
    return [token for token in numbers if token.role != "old"], [token for token in numbers if token.role == "old"]


def _listed_numbers(grid: Grid, token: Token) -> list[Token]:
    """100/500/1000 are price breaks. 300/400 and 300-400 are a range."""
    if not re.fullmatch(r"[\d.,]+(?:[/-][\d.,]+)+", token.text):
        return []
    numbers = [
        Token(Kind.NUMBER, token.part, token.start + found.start(), token.start + found.end(), found[0], values=settle(found[0], grid.source.style, whole=True), form="break")
        for found in re.finditer(r"[\d.,]+", token.text)
    ]
    if len(numbers) == 2:
        return [Token(Kind.NUMBER, token.part, token.start, token.end, token.text, values=numbers[0].values + numbers[1].values, form="range")]
    return numbers


def _values(scan: Scan, grid: Grid, row: list[Cell], names: set[str]) -> dict[str, Span]:
    part, values = grid.source.part.id, dict[str, Span]()
    for index, name in grid.columns.items():
        cell = row[index]
        if name not in names or name == "quantity" or _BLANK.fullmatch(grid.text(cell)):
            continue
        span = Span(part, cell.start, cell.end)
        if name in _MONEY:
            figures = [token for token in scan.cell(grid.source, cell).tokens if token.kind in (Kind.NUMBER, Kind.AMOUNT) and token.measure != "spec"]
            figures = [token for token in figures if Zone.STRUCK not in scan.zones(token.span)]
            if not figures:
                continue
            span = figures[0].span
        elif name == "product" and name in values:
            # "Item" and "Description" side by side are one name.
            if grid.columns.get(index - 1) == "product" and values[name].end + 3 >= cell.start:
                values[name] = Span(part, values[name].start, cell.end)
            continue
        values.setdefault(name, span)
    return values


def _row_role(grid: Grid, row: list[Cell]) -> str:
    part = grid.source.part
    named = [row[index] for index, name in grid.columns.items() if name in ("part_number", "product") and grid.text(row[index])]
    if named and part.marks and all(Zone.STRUCK in part.zones_at(cell.start) and Zone.STRUCK in part.zones_at(cell.end - 1) for cell in named):
        return "cancelled"
    texts = [text for index, cell in enumerate(row) if grid.columns.get(index) != "part_number" and (text := grid.text(cell)) and not text[0].isdigit() or (text := "")]
    return "cancelled" if any("cancelled" in hit.tags for text in texts for hit in grid.source.style.roles.scan(text)) else ""


def _noted_change(scan: Scan, grid: Grid, row: list[Cell]) -> Change | None:
    """A remark such as "was 200" or "make this 350"."""
    for index, cell in enumerate(row):
        if grid.columns.get(index, "") in ("note", "") and any(char.isdigit() for char in grid.text(cell)):
            sentence = scan.cell(grid.source, cell)
            for token in weigh(sentence):
                if token.role == "old" or (not token.role and "change" in sentence.role_tags):
                    return Change(None, token if token.role else None, sentence.span)
    return None


def read_rows(scan: Scan, grid: Grid, names: set[str]) -> tuple[list[Line], list[Change]]:
    lines, changes = list[Line](), list[Change]()
    role = _grid_role(scan, grid) if "target_price" in names else ""
    if not grid.named("quantity") and (grid.named("other_number") or grid.named("unit_price")) and "target_price" in names and not grid.named(""):
        role = role or "background"
    for row in filter(grid.is_entry, grid.rows):
        values = _values(scan, grid, row, names)
        counts, olds = list[Token](), list[Token]()
        for column in grid.named("quantity"):
            new, old = _quantities(scan, grid, row, column)
            counts, olds = counts + new, olds + old
        for column in grid.named("old_quantity"):
            former = _quantities(scan, grid, row, column)[0]
            counts, olds = (counts, olds + former) if counts else (former, olds)
        if not (values or counts):
            continue
        region = Span(grid.source.part.id, *grid.extent(row))
        sentence = scan.cell(grid.source, next(cell for cell in row if cell.end == region.end))
        position = next((grid.text(row[index]).strip(".").lstrip("0") for index in grid.named("position")), "")
        row_role = role or _row_role(grid, row) or ("cancelled" if olds and not counts or any(count.value == 0 for count in counts) else "")
        doubts = ["unclear_line"] if grid.guessed or len({count.unit for count in counts}) > 1 or len(counts) > 1 and counts != sorted(counts, key=lambda count: count.value or 0) else []
        for count in counts or [None]:  # type: ignore[list-item]
            lines.append(Line(region, sentence, count, dict(values), position, row_role or (count.role if count else ""), list(doubts), row=True, shared=len(counts) > 1))
        for old in olds:
            old.role = "old"
        if not row_role and counts:
            change = Change(counts[0], olds[0], counts[0].span) if olds and olds[0].values != counts[0].values else _noted_change(scan, grid, row)
            changes += [change._replace(new=counts[0])] if change else []
    return lines, changes
