"""Paths such as `eta`, `items[2]` and `items[2].quantity`, and their names for people."""

import re

from config.schema import Schema

_LINE = re.compile(r"items\[([0-9]{1,7})\](?:\.(.+))?")


def split(path: str) -> tuple[int | None, str]:
    """The index of the line, if it is on one, and the name of the field."""
    found = _LINE.fullmatch(path)
    return (int(found[1]), found[2] or "") if found else (None, path)


def join(line: int | None, name: str = "") -> str:
    return name if line is None else f"items[{line}].{name}".rstrip(".")


def after_removal(path: str, removed: int) -> str | None:
    """What a path becomes when a line is removed."""
    line, name = split(path)
    if line is None or line < removed:
        return path
    return None if line == removed else join(line - 1, name)


def plain(code: str) -> str:
    return code.replace("_", " ").capitalize()


def title(schema: Schema | None, path: str) -> str:
    line, name = split(path)
    known = schema and (schema.fields | schema.computed if line is None else schema.items | schema.item_computed)
    spec = known and known.get(name)
    words = spec.title if spec and spec.title else plain(name)
    if line is None:
        return words
    return f"{words}, line {line + 1}" if words else f"Line {line + 1}"
