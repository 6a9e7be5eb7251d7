"""Why a record waits, with the words that show it."""

from collections.abc import Iterator

from agent.digest.content import Point, Words
from config.schema import Schema
from rules.reasons import explain, headline
from rules.record import Field, Flag, Result


def points(result: Result, schema: Schema | None) -> Iterator[Point]:
    """The flags that hold it, the gravest first, then doubtful values that no flag speaks of."""
    fields = dict(result.walk())
    first = headline(result)
    flags = sorted((flag for flag in result.flags if flag.holds), key=lambda flag: flag.message != first)
    for flag in flags:
        yield of_flag(
            flag, fields.get(flag.field or ""), _about(result, schema, flag.field) if flag.field in fields else ""
        )
    told = {flag.field for flag in flags}
    codes = {flag.code for flag in flags}
    for path, field in fields.items():
        if path not in told and (reasons := [reason for reason in field.reasons if reason not in codes]):
            yield Point(" ".join(map(explain, reasons)), _about(result, schema, path), Words(field.value, field.quote))


def of_flag(flag: Flag, field: Field | None, about: str = "") -> Point:
    field = field or Field()
    about = "" if flag.message.startswith(about) else about
    quote = flag.quote or field.quote
    if not (flag.old and quote):
        return Point(flag.message, about, Words(quote=quote or (flag.old.quote if flag.old else None)))
    # Neither a rejected value nor a superseded one that a reader kept may be shown as the new one.
    value = field.value if field.answered and field.value != flag.old.value else None
    return Point(flag.message, about, Words(value, quote), Words(flag.old.value, flag.old.quote))


def _about(result: Result, schema: Schema | None, path: str | None) -> str:
    assert path
    holder, _, name = path.rpartition(".")
    spec = (schema.items if holder else schema.fields).get(name) if schema else None
    title = (spec and spec.title) or name.replace("_", " ").capitalize()
    if not holder:
        return title
    index = int(holder.strip("items[]"))
    named = (result.items[index].get(other) for other in ("part_number", "product") if other != name)
    item = next((field.value for field in named if field and field.answered), None)
    return f"{title}, line {index + 1}" + (f" ({item})" if item else "")
