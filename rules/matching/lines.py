"""A request's lines as the ERP's items and quantities, or the reason why not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from rules.matching import codes, units
from rules.matching.outgoing import amount, stated
from rules.matching.types import Item, Line
from rules.mentions.numbers import plain_decimal
from rules.record import Field, Flag

Row = Mapping[str, Field]


@dataclass
class Catalogue:
    """As much as one request needs."""

    by_code: Mapping[str, Sequence[Item]] = field(default_factory=dict)  # By normal form.
    chosen: Mapping[str, Item] = field(default_factory=dict)  # By `item_key`.
    factors: Mapping[str, Decimal] = field(default_factory=dict)  # By `unit_key`.
    bought: Mapping[str, tuple[Decimal, Decimal]] = field(default_factory=dict)  # Least and most, by item id.


@dataclass
class Matched:
    item: Item | None = None
    factor: Decimal | None = None
    line: Line | None = None
    flag: Flag | None = None


def asked(row: Row) -> str:
    return stated(row, "part_number") or stated(row, "product")


def item_key(row: Row) -> str:
    """What a reviewer's choice is remembered by. Words name an item only together with its colours."""
    colors = "" if stated(row, "part_number") else stated(row, "colors")
    return f"item {codes.normal(asked(row))} {codes.normal(colors)}"[:400]


def unit_key(row: Row, item: Item) -> str:
    return f"unit {item.id} {item.unit} {units.described(row['quantity'])}"[:400]


def flag_on(row: Row, index: int, name: str, code: str, message: str) -> Flag:
    cell = row.get(name, Field())
    message = f"Line {index + 1}: {message}"
    return Flag(code=code, message=message, field=f"items[{index}].{name}", quote=cell.quote, location=cell.location)


def match(row: Row, index: int, catalogue: Catalogue, ratio: float) -> Matched:
    """`ratio`: how many times more or less than ever before counts as far."""
    code = asked(row)
    chosen = catalogue.chosen.get(item_key(row))
    found = [chosen] if chosen else codes.by_code(code, catalogue.by_code.get(codes.normal(code), []))
    if len(found) != 1:
        name = "part_number" if stated(row, "part_number") else "product"
        cause = "fits several items of the catalogue" if found else "is not in the catalogue"
        return Matched(flag=flag_on(row, index, name, "unknown_item", f"{code[:100]} {cause}."))
    item, wanted = found[0], amount(row)
    if wanted is None:
        return Matched(item)
    by = catalogue.factors.get(unit_key(row, item)) or units.factor(row["quantity"], item.unit)
    quantity = by and units.converted(wanted, by, item.unit)
    if not quantity:
        ours = f"{item.unit or 'pieces'}, in which {item.identity} is sold"
        message = f"{plain_decimal(wanted)} ({units.described(row['quantity'])}) does not convert to {ours}."
        return Matched(item, by, flag=flag_on(row, index, "quantity", "unit_mismatch", message))
    matched = Matched(item, by, Line(item=item, quantity=quantity))
    least, most = catalogue.bought.get(item.id, (quantity, quantity))
    if max(quantity / most, least / quantity) >= ratio:
        usual = plain_decimal(least) if least == most else f"{plain_decimal(least)} to {plain_decimal(most)}"
        message = f"{plain_decimal(quantity)} of {item.identity} is far from this customer's earlier {usual}."
        matched.flag = flag_on(row, index, "quantity", "unusual_quantity", message)
    return matched
