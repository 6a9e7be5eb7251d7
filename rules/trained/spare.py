"""A record is not held for an optional value alone. One that the readers disagree on is left out, with a note."""

import re

from config.schema import Schema
from rules.record import Field, Flag, Result, Route

UNCONFIRMED = "unconfirmed"
# A name that is left out must take no line with it.
_MAY_COUNT = re.compile(r"(?<![\w.,/-])\d[\d.,]* [^\W\d]{4}")
_MOST_LEFT_OUT = 2  # More show that the mail is of a sort that neither reader knows.


def is_spare(result: Result, schema: Schema, path: str) -> bool:
    """Whether a record is still right, and of use, without this value. A name is spare beside its code."""
    holder, _, name = path.rpartition(".")
    spec = schema.spec(path)
    if spec.key or spec.required or name in schema.requires_one_of:
        return False
    if not holder or spec.type not in ("product", "identifier"):
        return True
    coded = "part_number" in schema.items and result.get(f"{holder}.part_number").answered
    return spec.type == "product" and coded and not _MAY_COUNT.search(result.get(path).value or "")


def leave_out(result: Result, schema: Schema) -> None:
    """Passes a routed mail that nothing else holds. A person who must look at it anyway sees the value."""
    doubted = {path: field for path, field in result.walk() if field.reasons}
    # The lines of a price break share one name.
    different = {(path.rpartition(".")[2], field.value) for path, field in doubted.items()}
    if not 0 < len(different) <= _MOST_LEFT_OUT or any(flag.holds for flag in result.flags):
        return
    if not all(field.reasons == [UNCONFIRMED] and is_spare(result, schema, path) for path, field in doubted.items()):
        return
    for path, field in doubted.items():
        holder, _, name = path.rpartition(".")
        (result.items[int(holder[len("items[") : -1])] if holder else result.fields)[name] = Field()
        message = f"{schema.spec(path).title or name} may be “{field.value}”. That is not sure, so it was left out."
        result.flags.append(
            Flag(code="left_out", message=message, field=path, quote=field.quote, location=field.location, holds=False)
        )
    result.route = Route.VERIFIED
