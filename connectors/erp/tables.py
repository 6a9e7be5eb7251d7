"""Results as spreadsheet rows, one for each item, in which a sender's text stays text."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import IO

from config.schema import FieldSpec, Schema
from rules.record import Field, Result

Row = dict[str, str | Decimal]
_RECORD = ("id", "source", "message_id", "kind", "route", "flags", "needs_review")
STORED = ("state", "request", "received_at", "sender", "subject", "erp_state", "erp_reference")
_EXTRAS = {"quantity": ("unit", "pack_size"), "amount": ("currency",)}
_NUMBERS = ("quantity", "amount", "number")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_SHEET_ROWS = 1_048_576


def _names(name: str, kind: str, of_item: bool) -> list[str]:
    column = f"item_{name}" if of_item else f"field_{name}" if name in (*_RECORD, *STORED, "line", "key") else name
    return [column, *(f"{column}_{extra}" for extra in _EXTRAS.get(kind, ()))]


def columns(schemas: Iterable[Schema], more: Iterable[str]) -> list[str]:
    header, items = [*_RECORD, *more], ["line"]
    for schema in schemas:
        header += [column for name, spec in schema.fields.items() for column in _names(name, spec.type, False)]
        items += [column for name, spec in schema.items.items() for column in _names(name, spec.type, True)]
    return list(dict.fromkeys(header + items))


def _cells(fields: dict[str, Field], specs: dict[str, FieldSpec], of_item: bool) -> Row:
    row: Row = {}
    for name, spec in specs.items():
        field = fields.get(name)
        if field and field.answered:
            known = "; ".join(field.normalized) if isinstance(field.normalized, list) else field.normalized
            numeric = known and spec.type in _NUMBERS and _NUMBER.fullmatch(known)
            value = Decimal(known) if known and numeric else known or field.value or ""
            extras = [getattr(field, extra) or "" for extra in _EXTRAS.get(spec.type, ())]
            row.update(zip(_names(name, spec.type, of_item), [value, *extras], strict=True))
    return row


def rows(record: int, result: Result, schema: Schema | None) -> Iterator[Row]:
    """A value that failed its checks is left empty, since a cell cannot show that it did."""
    flags, doubtful = " ".join(dict.fromkeys(flag.code for flag in result.flags)), " ".join(result.needs_review[:50])
    facts = (Decimal(record), result.source, result.message_id or "", result.kind, result.route.value, flags, doubtful)
    header: Row = dict(zip(_RECORD, facts, strict=True))
    header |= _cells(result.fields, schema.fields if schema else {}, False)
    for line, item in enumerate(result.items, 1):
        yield header | {"line": Decimal(line)} | _cells(item, schema.items if schema else {}, True)
    if not result.items:
        yield header


def _inert(cell: str | Decimal) -> str:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    text = _CONTROL.sub(" ", cell)
    return f"'{text}" if _FORMULA.match(text) else text


def write_csv(file: IO[bytes], names: list[str], table: Iterable[Row]) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    writer.writerow(names)
    writer.writerows([_inert(row.get(name, "")) for name in names] for row in table)


def write_xlsx(file: IO[bytes], names: list[str], table: Iterable[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: str | Decimal | None) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _CONTROL.sub(" ", value))
        text.data_type = "s"  # openpyxl would store text that starts with "=" as a formula.
        return text

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Records")
    sheet.append(names)
    for index, row in enumerate(table):
        if index and index % (_SHEET_ROWS - 1) == 0:
            sheet = book.create_sheet("Records")
            sheet.append(names)
        sheet.append([cell(row.get(name)) for name in names])
    book.save(file)
