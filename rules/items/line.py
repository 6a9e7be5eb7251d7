"""A line of a request or an invoice, as the scanner sees it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rules.document import Span
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Token

UNCLEAR = "unclear_line"  # A guess, which the agreement of another reader settles.
TOO_LONG = "too_long"  # Reading was cut short, which only a person settles.


@dataclass(eq=False)
class Line:
    region: Span
    sentence: Sentence  # For a table row, one of its cells.
    quantity: Token | None = None
    values: dict[str, Span] = field(default_factory=dict)  # Every other field of the item.
    position: str = ""  # The sender's own number for the line.
    role: str = ""  # Why it is not requested: cancelled, past and so on.
    doubts: list[str] = field(default_factory=list)
    row: bool = False
    shared: bool = False  # One of several price breaks, which share their words.

    @property
    def named(self) -> bool:
        return "product" in self.values or "part_number" in self.values

    @property
    def coded(self) -> bool:
        return "part_number" in self.values

    @property
    def in_prose(self) -> bool:
        return not (self.row or self.sentence.listed)

    def asks_for(self, count: Token) -> bool:
        """Whether its quantity has the same value as this number."""
        return self.quantity is not None and self.quantity.values == count.values


def all_differ(lines: Iterable[Line], count: Token) -> bool:
    """Whether each of the lines has a quantity, and none has this one."""
    return all(line.quantity and not line.asks_for(count) for line in lines)


class Change(NamedTuple):
    """A quantity that the mail itself revises. The words may not show both ends."""

    new: Token | None
    old: Token | None
    span: Span


class Concern(NamedTuple):
    code: str
    span: Span
