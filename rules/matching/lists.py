"""Customers and items from the tables of a user's own file."""

from collections.abc import Iterator, Sequence

from config.errors import QuoteproofError
from config.matching import load_matching
from rules.document import Part
from rules.matching.codes import searchable
from rules.matching.types import Customer, Item

_HEADER_WITHIN = 30


def _columns(cells: list[str], words: dict[str, list[str]]) -> dict[str, list[int]]:
    """The columns of each role, best first. A number after a header, as in "Email 2", does not count."""
    headers = [searchable(cell.partition("(")[0]).rstrip("0123456789") for cell in cells]
    found: dict[str, list[int]] = {}
    for role, names in words.items():
        taken = {columns[0] for columns in found.values()}
        fitting = [
            i for name in map(searchable, names) for i, head in enumerate(headers) if head == name and i not in taken
        ]
        if fitting:
            found[role] = fitting
    return found


def _cells(row: list[str], columns: list[int]) -> list[str]:
    return [row[column] for column in columns if column < len(row)] or [""]


def _records(parts: Sequence[Part], table: str, needed: Sequence[set[str]]) -> Iterator[dict[str, list[str]]]:
    """The rows under each header that has one of the sets of `needed` columns."""
    words, seen = load_matching()[table], False
    for part in parts:
        rows = [[part.cell_text(cell).strip() for cell in row] for grid in part.tables for row in grid.rows]
        headers = [_columns(row, words) for row in rows[:_HEADER_WITHIN]]
        # A title such as "Customer" can look like a header, but the real one names more columns.
        columns = max(headers, key=len, default={})
        if any(roles <= columns.keys() for roles in needed):
            start = headers.index(columns)
            # One workbook may hold both lists, and "No." heads a column of either.
            if "addresses" not in words and "addresses" in _columns(rows[start], load_matching()["customer_columns"]):
                continue
            seen = True
            body = [row for row in rows[start + 1 :] if row != rows[start]]
            # A section heading or a total fills one of our columns only.
            full = [row for row in body if sum(any(_cells(row, found)) for found in columns.values()) > 1]
            for row in full if len(full) * 2 >= sum(map(any, body)) else body:
                yield {role: _cells(row, columns.get(role, [])) for role in words}
    if not seen:
        examples = " and ".join(f'"{words[role][0]}"' for role in sorted(needed[0], reverse=True))
        raise QuoteproofError(f"found no header row with {examples}, or another usual name for that")


def customers(parts: Sequence[Part]) -> list[Customer]:
    """A customer may have several rows, one for each contact."""
    found: dict[str, Customer] = {}
    for row in _records(parts, "customer_columns", [{"name", "addresses"}, {"code", "addresses"}]):
        code, name, addresses = row["code"][0], row["name"][0], tuple(filter(None, row["addresses"]))
        if key := code or name:
            known = found.get(key, Customer(key, name or code, code))
            found[key] = known._replace(addresses=known.addresses + addresses)
    return list(found.values())


def items(parts: Sequence[Part]) -> list[Item]:
    found: dict[str, Item] = {}
    for row in _records(parts, "item_columns", [{"code"}]):
        code, name, unit = row["code"][0], row["name"][0], row["unit"][0]
        if code and searchable(found.setdefault(code, Item(code, code, name, unit, unit)).unit) != searchable(unit):
            raise QuoteproofError(
                f"item {code} is listed with two units, {found[code].unit or 'none'} and {unit or 'none'}"
            )
    return list(found.values())
