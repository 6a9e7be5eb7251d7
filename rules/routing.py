"""The last step: verified, review or ignored."""

from collections.abc import Iterator

from config.schema import FieldSpec, Schema
from rules.record import Field, Flag, Result, Route

_MOST_GAPS = 20


def _title(name: str, spec: FieldSpec) -> str:
    return spec.title or name.replace("_", " ").capitalize()


def _usable(field: Field | None, spec: FieldSpec) -> bool:
    if field is None or not field.answered:
        return False
    return field.normalized is not None or spec.type not in ("quantity", "number", "amount")


def _gaps(result: Result, schema: Schema) -> Iterator[tuple[str | None, str]]:
    """What a record lacks before it may leave, as a field's path and a sentence."""
    if schema.requires_items and not result.items:
        yield None, "No lines could be read."
    holders = [("", "", result.fields, schema.fields, schema.requires_one_of)]
    holders += [
        (f"items[{index}].", f"Line {index + 1}: ", item, schema.items, schema.item_requires_one_of)
        for index, item in enumerate(result.items)
    ]
    for prefix, where, fields, specs, one_of in holders:
        for name, spec in specs.items():
            if spec.required and not _usable(fields.get(name), spec):
                yield prefix + name, f"{where}{_title(name, spec)} is missing or unusable."
        if one_of and not any(_usable(fields.get(name), specs[name]) for name in one_of):
            titles = ", ".join(_title(name, specs[name]) for name in one_of)
            yield prefix + one_of[0] if prefix else None, f"{where}One of these is needed: {titles}."


def blockers(result: Result, schema: Schema) -> list[str]:
    """Why a person cannot approve the record yet."""
    return [message for _, message in _gaps(result, schema)]


def route(result: Result, schema: Schema | None) -> None:
    result.flags = [flag for flag in result.flags if flag.code != "incomplete"]
    if schema is not None:
        gaps = list(_gaps(result, schema))[:_MOST_GAPS]
        result.flags += [Flag(code="incomplete", field=path, message=message) for path, message in gaps]
    if any(flag.holds for flag in result.flags) or result.needs_review:
        result.route = Route.REVIEW
    else:
        result.route = Route.IGNORED if schema is None else Route.VERIFIED
