"""What readers propose, and what the checks make of it. `Result` is the public result format."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, computed_field
from pydantic import Field as Default

from rules.document import Document, Span

OTHER = "other"


class Status(StrEnum):
    VERIFIED = "verified"
    REVIEW = "review"
    REJECTED = "rejected"
    MISSING = "missing"


class Route(StrEnum):
    VERIFIED = "verified"
    REVIEW = "review"
    IGNORED = "ignored"


class Weakest(BaseModel):
    """The least certain token of a value."""

    token: str
    probability: float
    runner_up: str | None = None
    runner_up_probability: float | None = None
    before: str = ""


class Proposed(BaseModel):
    value: str
    quote: str = ""
    at: Span | None = None  # Where the value stands, if code copied it from there.
    confidence: float | None = None
    weakest: Weakest | None = None
    votes: dict[str, int] | None = None  # How many wordings gave each value.


class Proposal(BaseModel):
    kind: str
    fields: dict[str, Proposed] = Default(default_factory=dict)
    items: list[dict[str, Proposed]] = Default(default_factory=list)


class Location(BaseModel):
    part: str
    start: int
    end: int
    file: str | None = None
    page: int | None = None
    sheet: str | None = None
    cell: str | None = None
    message: int | None = None  # The stored mail that holds the words, when it is an earlier one of the thread.

    @property
    def span(self) -> Span:
        return Span(self.part, self.start, self.end)

    @staticmethod
    def of(document: Document, span: Span) -> "Location":
        part = document.part(span.part)
        cell = part.cell_at(span.start) if part.tables else None
        return Location(
            part=span.part,
            start=span.start,
            end=span.end,
            file=None if part.file is None else document.attachments[part.file].name,
            page=part.page_at(span.start),
            sheet=part.sheet,
            cell=(cell.ref or None) if cell else None,
        )


class Field(BaseModel):
    status: Status = Status.MISSING
    value: str | None = None
    normalized: str | list[str] | None = None
    unit: str | None = None
    pack_size: str | None = None
    currency: str | None = None
    quote: str | None = None
    location: Location | None = None
    anchored: bool = False  # The reader's quote was unusable, and code found the value in one fitting place.
    confidence: float | None = None
    weakest: Weakest | None = None
    votes: dict[str, int] | None = None
    reasons: list[str] = Default(default_factory=list)

    @property
    def answered(self) -> bool:
        return self.status in (Status.VERIFIED, Status.REVIEW)

    def hold(self, reason: str) -> None:
        """Ask for a person's look. Checks only ever lower a status."""
        if self.status is Status.VERIFIED:
            self.status = Status.REVIEW
        if reason not in self.reasons:
            self.reasons.append(reason)

    def reject(self, reason: str) -> None:
        self.hold(reason)
        self.status = Status.REJECTED


class Evidence(BaseModel):
    value: str | None = None
    quote: str | None = None
    location: Location | None = None


class Flag(BaseModel):
    code: str
    message: str  # One plain sentence for a sales clerk.
    field: str | None = None
    quote: str | None = None
    location: Location | None = None
    old: Evidence | None = None  # For a change: what it replaces. `quote` and `location` are the new words.
    holds: bool = True  # A flag that only informs does not stop the mail.

    @staticmethod
    def at(document: Document, span: Span, code: str, message: str, field: str | None = None) -> "Flag":
        location = Location.of(document, span)
        return Flag(code=code, message=message, field=field, quote=document.text(span), location=location)


class Rows(BaseModel):
    """How many rows the item tables have, and how many became items."""

    found: int = 0
    read: int = 0


class Result(BaseModel):
    source: str = ""
    message_id: str | None = None
    kind: str = OTHER
    intent: str = ""  # What the mail is for, such as request, chaser, withdrawal, offer or auto_reply.
    route: Route = Route.REVIEW
    flags: list[Flag] = Default(default_factory=list)
    fields: dict[str, Field] = Default(default_factory=dict)
    items: list[dict[str, Field]] = Default(default_factory=list)
    rows: Rows = Default(default_factory=Rows)
    provenance: dict[str, Any] = Default(default_factory=dict)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def needs_review(self) -> list[str]:
        return [path for path, field in self.walk() if field.reasons]

    def walk(self) -> Iterator[tuple[str, Field]]:
        """Every field with its path, such as `eta` or `items[2].quantity`."""
        yield from self.fields.items()
        for index, item in enumerate(self.items):
            for name, field in item.items():
                yield f"items[{index}].{name}", field

    def get(self, path: str) -> Field:
        holder, _, name = path.rpartition(".")
        return self.items[int(holder[len("items[") : -1])][name] if holder else self.fields[name]
