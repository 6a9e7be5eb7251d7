"""What a digest or alert says, apart from how it is laid out."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

Tone = Literal["plain", "good", "warn", "bad"]


@dataclass(frozen=True)
class Words:
    """A value, and the sender's words for it. Either may be unknown."""

    value: str | None = None
    quote: str | None = None


@dataclass(frozen=True)
class Point:
    """One reason to look, with its evidence. `old` is what `new` replaces."""

    reason: str
    about: str = ""
    new: Words = Words()
    old: Words | None = None


@dataclass
class Entry:
    title: str
    link: str
    facts: list[str] = field(default_factory=list)
    badges: list[tuple[str, Tone]] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)


@dataclass
class Section:
    title: str
    summary: str  # For the subject line, such as "3 to review".
    entries: list[Entry]
    total: int
    link: str
    action: str
    tone: Tone = "plain"


@dataclass
class Content:
    label: str
    moment: datetime  # In the user's zone.
    sections: list[Section]
    counts: list[tuple[int, str]] = field(default_factory=list)
    counts_title: str = ""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def day(value: date) -> str:
    return f"{value:%a} {value.day} {value:%b}"


def time(value: datetime) -> str:
    return f"{day(value)}, {value:%H:%M}"
