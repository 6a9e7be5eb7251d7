"""What of a result may leave, and the notes that go with a quotation."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from config.schema import FieldSpec, Schema
from rules.hashing import of_data
from rules.record import Field, Flag, Result

_AMOUNT = re.compile(r"\d{1,15}(\.\d{1,9})?")
_IN_LINE = ("part_number", "product", "quantity")
_SIGNATURE = ("contact_name", "buyer_company")


def stated(fields: Mapping[str, Field], name: str) -> str:
    """The sender's words on one line, or nothing for a value that is missing or failed its checks."""
    field = fields.get(name)
    return " ".join(field.value.split()) if field and field.answered and field.value else ""


def amount(row: Mapping[str, Field]) -> Decimal | None:
    field = row.get("quantity")
    if not (field and field.answered and _AMOUNT.fullmatch(str(field.normalized))):
        return None
    return Decimal(str(field.normalized)) or None


def cleared(result: Result, schema: Schema) -> Result:
    """A copy without the values that failed their checks, or the words that flags quote, which may be planted."""

    def kept(fields: dict[str, Field], specs: dict[str, FieldSpec]) -> dict[str, Field]:
        counts = {name for name, spec in specs.items() if spec.type == "quantity"}
        return {
            name: field if field.answered and (name not in counts or field.normalized) else Field()
            for name, field in fields.items()
        }

    return result.model_copy(
        update={
            "fields": kept(result.fields, schema.fields),
            "items": [kept(item, schema.items) for item in result.items],
            "flags": [Flag(code=f.code, message=f.message, field=f.field, holds=f.holds) for f in result.flags],
        }
    )


def _values(fields: dict[str, Field]) -> dict[str, object]:
    return {
        name: [field.normalized or field.value, field.unit, field.pack_size, field.currency]
        for name, field in fields.items()
        if field.answered and name not in _SIGNATURE
    }


def content_hash(result: Result) -> str:
    """The same for a follow-up that changes nothing, however it is signed."""
    return of_data([_values(result.fields), *map(_values, result.items)])


def lines_hash(result: Result) -> str:
    return of_data([_values({name: row[name] for name in _IN_LINE if name in row}) for row in result.items])


def _remarks(fields: dict[str, Field], specs: dict[str, FieldSpec]) -> Iterator[str]:
    for name, spec in specs.items():
        if name not in _IN_LINE and (text := stated(fields, name)):
            field = fields[name]
            known = field.normalized if spec.type in ("date", "amount") else None
            yield f"{spec.title or name}: {known or text} {field.currency or '' if known else ''}".rstrip()


def notes(result: Result, schema: Schema) -> list[str]:
    """Everything that the buyer asked for and a quotation's lines cannot hold. A target price ends here."""
    written = list(_remarks(result.fields, schema.fields))
    for number, row in enumerate(result.items, 1):
        if remarks := "; ".join(_remarks(row, schema.items)):
            written.append(f"Line {number} ({stated(row, 'part_number') or stated(row, 'product')}): {remarks}")
    return written
