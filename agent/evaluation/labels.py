"""Labelled mail: each mail file has a JSON file of the same name beside it."""

import re
import unicodedata
from codecs import BOM_UTF8
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic import Field as Default

from config.errors import QuoteproofError
from config.settings import first_fault
from rules.record import Field, Proposal, Proposed

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def _bare(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace(",", "").split())


def _comparable(normalized: str | list[str]) -> object:
    if isinstance(normalized, list):
        return sorted(map(_bare, normalized))
    return Decimal(normalized) if _NUMBER.fullmatch(normalized) else _bare(normalized)


class _Words(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    value: str
    quote: str | None = None

    def proposed(self) -> Proposed:
        return Proposed(value=self.value, quote=self.quote or "")


class Expected(_Words):
    normalized: str | list[str] | None = None
    match: list[str] | None = None

    def is_met_by(self, field: Field | None) -> bool:
        if field is None or not field.answered:
            return False
        if self.normalized is not None:
            return field.normalized is not None and _comparable(field.normalized) == _comparable(self.normalized)
        read = _bare(field.value or "")
        return all(any(_bare(word) in read for word in choice.split("|")) for choice in self.match or [self.value])


class Trap(_Words):
    """A wrong value with a real quote."""

    field: str = Default(pattern=r"^(fields\.|items\[[0-9]{1,4}\]\.)?\w+$")

    @property
    def path(self) -> str:
        return self.field.removeprefix("fields.")


Values = dict[str, Expected | None]  # None: the mail does not state it. A name left out is not scored.


class Label(BaseModel):
    kind: str
    route: Literal["verified", "review", "ignored", "either"]
    flags: list[str] = []
    not_flags: list[str] = []
    fields: Values = {}
    items: list[Values] | None = None
    traps: list[Trap] = []

    def proposal(self, trap: Trap | None = None) -> Proposal:
        """What a careful reader would propose, or one who is careful but for this trap."""
        fields, *items = (
            {name: expected.proposed() for name, expected in values.items() if expected}
            for values in (self.fields, *(self.items or []))
        )
        if trap:
            holder, _, name = trap.path.rpartition(".")
            index = int(holder[len("items[") : -1]) if holder else -1
            items += [{} for _ in range(len(items), index + 1)]
            (items[index] if holder else fields)[name] = trap.proposed()
        return Proposal(kind=self.kind, fields=fields, items=items)


@dataclass
class Case:
    mail: Path
    label: Label


def cases_in(folder: Path) -> list[Case]:
    try:
        mails = [path for path in sorted(folder.iterdir()) if path.is_file() and path.suffix not in (".json", ".jsonl")]
        cases = [Case(mail, _label(path)) for mail in mails if (path := mail.with_suffix(".json")).exists()]
    except OSError as error:
        raise QuoteproofError(f"Cannot read {error.filename}: {error.strerror}.") from error
    if not cases:
        raise QuoteproofError(f"{folder} has no mail with a label beside it, such as a.eml and a.json.")
    return cases


def _label(path: Path) -> Label:
    try:
        return Label.model_validate_json(path.read_bytes().removeprefix(BOM_UTF8))
    except ValidationError as error:
        raise QuoteproofError(f"Bad label {path}: {first_fault(error)}.") from error
