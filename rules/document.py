"""One model for everything a mail holds. Text is labelled, never deleted."""

from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

from pydantic import TypeAdapter


class Zone(StrEnum):
    """What a stretch of text is. Text with no zone is the sender's new text. Zones may overlap."""

    QUOTED = "quoted"
    FORWARDED = "forwarded"
    HEADER = "header"  # The "From: / Sent:" block or "On ... wrote:" line that opens quoted or forwarded text.
    SIGNATURE = "signature"  # From the sign-off on, disclaimers included, postscripts not.
    HIDDEN = "hidden"
    STRUCK = "struck"


class Span(NamedTuple):
    part: str
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.part == other.part and self.start < other.end and other.start < self.end


class Mark(NamedTuple):
    start: int
    end: int
    zone: Zone


class Cell(NamedTuple):
    """A stretch of a part's text. An empty cell has start == end."""

    start: int
    end: int
    ref: str = ""  # "C7" in a spreadsheet.
    typed: bool = False  # The file stores a number or a date, written here as 1250.5 or 2027-03-01.


class Box(NamedTuple):
    """Where a word or cell is drawn, in fractions of the page from its top left corner."""

    start: int
    end: int
    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass
class Table:
    """Rows of equal length, in text order, title and header rows included.

    A cell merged downwards is repeated in each of its rows. One merged across fills its first column only.
    """

    rows: list[list[Cell]]


@dataclass(frozen=True)
class Address:
    email: str = ""
    name: str = ""

    @property
    def domain(self) -> str:
        return self.email.rpartition("@")[2].lower()


@dataclass
class Part:
    """The subject, the body, a sheet, or the text of one attached file or mail."""

    id: str  # "subject", "body", or a unique name such as "attachment-2" or "attachment-2.1".
    text: str
    format: str = "text"  # subject, text, html, sheet, csv, pdf, docx or image
    file: int | None = None  # Index into Document.attachments.
    sheet: str | None = None
    marks: list[Mark] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    page_starts: list[int] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    ocr: bool = False

    def cell_text(self, cell: Cell) -> str:
        return self.text[cell.start : cell.end]

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None

    def cell_at(self, offset: int) -> Cell | None:
        index = bisect_right(self._cells, offset, key=lambda cell: cell.start) - 1
        return self._cells[index] if index >= 0 and offset < self._cells[index].end else None

    def zones_at(self, offset: int) -> frozenset[Zone]:
        edges, zones = self._zones
        return zones[bisect_right(edges, offset)]

    def masked(self, *zones: Zone) -> str:
        """The text with these zones blanked out, at unchanged offsets."""
        pieces, done = [], 0
        for start, end, _ in sorted(mark for mark in self.marks if mark.zone in zones):
            if end > done:
                start = max(start, done)
                pieces += [self.text[done:start], "".join(c if c in "\n\t" else " " for c in self.text[start:end])]
                done = end
        return "".join(pieces) + self.text[done:]

    @cached_property
    def _cells(self) -> list[Cell]:
        return sorted({cell for table in self.tables for row in table.rows for cell in row if cell.end > cell.start})

    @cached_property
    def _zones(self) -> tuple[list[int], list[frozenset[Zone]]]:
        steps = sorted([(m.start, 1, m.zone) for m in self.marks] + [(m.end, -1, m.zone) for m in self.marks])
        depth = dict.fromkeys(Zone, 0)
        zones = [frozenset[Zone]()]
        for _, step, zone in steps:
            depth[zone] += step
            zones.append(frozenset(zone for zone, count in depth.items() if count > 0))
        return [offset for offset, _, _ in steps], zones


@dataclass
class Attachment:
    """A file of the mail, or one found inside an archive or attached mail."""

    name: str
    media_type: str
    size: int
    sha256: str
    problem: str | None = None  # Why it could not be read. Set only when it might hold content.


@dataclass
class Document:
    parts: list[Part] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # Why the mail itself could not be read in full.
    message_id: str | None = None
    subject: str = ""
    sender: Address = Address()
    reply_to: Address | None = None
    recipients: list[Address] = field(default_factory=list)
    forwarded_from: Address | None = None  # The author of the mail that this one forwards.
    date: datetime | None = None  # In the sender's own zone.
    forwarded_date: datetime | None = None
    references: list[str] = field(default_factory=list)  # References and In-Reply-To, oldest first.
    headers: dict[str, list[str]] = field(default_factory=dict)  # By lower-case name, topmost first.

    @property
    def author(self) -> Address:
        return self.forwarded_from or self.sender

    def header(self, name: str) -> str:
        return self.headers.get(name, [""])[0]

    def part(self, part_id: str) -> Part:
        return next(part for part in self.parts if part.id == part_id)

    def text(self, span: Span) -> str:
        return self.part(span.part).text[span.start : span.end]

    def to_json(self) -> bytes:
        return _adapter().dump_json(self, exclude_defaults=True)

    @staticmethod
    def from_json(data: bytes) -> "Document":
        return _adapter().validate_json(data)


@cache
def _adapter() -> TypeAdapter[Document]:
    return TypeAdapter(Document)
