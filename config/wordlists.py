"""Loads the word lists. A language is one file in `words/`; `en.toml` explains the form."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "words"
_CHOICE = re.compile(r"\(([^()]*)\)")


@dataclass(frozen=True)
class Language:
    code: str
    decimal_mark: str
    date_order: str | None
    capital_nouns: bool
    han: bool
    yen_sign: str | None
    common: frozenset[str]
    variants: dict[int, int]
    tables: dict[str, dict[str, list[str]]]


def _forms(entry: str) -> list[str]:
    group = _CHOICE.search(entry)
    if not group:
        return [entry]
    head, tail = entry[: group.start()], entry[group.end() :]
    return [form for choice in group[1].split("|") for form in _forms(head + choice + tail)]


def expand(text: str) -> list[str]:
    """`"box(|es), case"` gives box, boxes and case."""
    return [form for entry in text.split(",") for form in _forms(entry.strip()) if form]


def _read(path: Path) -> Language:
    data = tomllib.loads(path.read_text("utf-8"))
    pairs = data.get("variants", "").split()
    return Language(
        code=path.stem,
        decimal_mark=data["decimal_mark"],
        date_order=data.get("date_order"),
        capital_nouns=data.get("capital_nouns", False),
        han=data.get("han", False),
        yen_sign=data.get("yen_sign"),
        common=frozenset(data["common"].split()),
        variants={ord(written): ord(listed) for written, listed in pairs},
        tables={
            name: {tag: expand(text) for tag, text in table.items()}
            for name, table in data.items()
            if isinstance(table, dict)
        },
    )


@cache
def languages() -> dict[str, Language]:
    return {path.stem: _read(path) for path in sorted(FOLDER.glob("*.toml"))}
