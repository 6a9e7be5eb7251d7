"""A sentence as a row of typed tokens."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum, auto

from rules.document import Span
from rules.mentions.lexicon import meaning

_GRAMMAR = frozenset({"filler", "stop", "prose", "and", "or", "times", "deadline"})


class Kind(Enum):
    WORD = auto()
    MARK = auto()  # Punctuation.
    GAP = auto()  # A tab, a bar or wide spacing: the edge of a cell.
    NUMBER = auto()
    AMOUNT = auto()
    DATE = auto()
    CODE = auto()
    NOISE = auto()  # Addresses, links, phone numbers and times of day.
    EDGE = auto()  # Stands before the first token and after the last.


@dataclass(slots=True, eq=False)
class Token:
    kind: Kind
    part: str
    start: int
    end: int
    text: str  # Folded. For a number or an amount, its digits alone.
    tags: frozenset[str] = frozenset()
    values: tuple[Decimal, ...] = ()  # More than one: ambiguous, or the ends of a range.
    days: tuple[date, ...] = ()  # None: kept as stated. More than one: ambiguous.
    unit: str | None = None  # Or the currency.
    measure: str = ""  # The kind of unit: count, pack, bulk, spec or period.
    unit_start: int = 0
    form: str = ""  # spelled, range, spaced or relative
    clause: int = 0
    role: str = ""  # Why a number is not a requested quantity.
    strength: int = 0  # How much a number looks like one: 1 perhaps, 2 by its place, 3 by its unit or label.
    pack_size: Decimal | None = None

    @property
    def span(self) -> Span:
        return Span(self.part, self.start, self.end)

    @property
    def value(self) -> Decimal | None:
        return self.values[0] if len(self.values) == 1 else None

    def means(self, table: str) -> str | None:
        return meaning(self.tags, table) if self.tags else None


EDGE = Token(Kind.EDGE, "", -1, -1, "")


def at(tokens: list[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else EDGE


def final(tokens: list[Token]) -> Token:
    return tokens[-1] if tokens else EDGE


def any_tagged(tokens: Iterable[Token], *tags: str) -> bool:
    return any(not token.tags.isdisjoint(tags) for token in tokens)


def spanning(tokens: list[Token]) -> Span:
    return Span(tokens[0].part, tokens[0].start, tokens[-1].end)


def is_content(token: Token) -> bool:
    """Could be part of the name of a thing."""
    return token.kind is Kind.CODE or (token.kind is Kind.WORD and not token.tags & _GRAMMAR)
