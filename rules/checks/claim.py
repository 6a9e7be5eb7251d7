"""A proposed value, looked at by itself."""

import re
from decimal import Decimal
from functools import cached_property

from config.schema import FieldSpec
from rules.mentions import dates
from rules.mentions.identifiers import CONTAINER
from rules.mentions.lexer import lex_value
from rules.mentions.lexicon import plain
from rules.mentions.numbers import readings, spelled
from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token

NUMERIC = ("quantity", "number", "amount")
WORDED = ("text", "company", "person", "place", "name", "product", "colors", "terms")
_TIME_CODE = re.compile(r"q[1-4]|\d\d?[./]\d\d?|net.*")


def coded_as(token: Token, table: str) -> str | None:
    """The currency or Incoterm that a token names."""
    return token.unit if token.kind is Kind.AMOUNT and table == "currencies" else token.means(table)


def _is_time(token: Token) -> bool:
    if token.kind is Kind.DATE or token.measure == "period" or token.tags & {"time", "week"}:
        return True
    return bool(token.means("months") or token.means("weekdays") or _TIME_CODE.fullmatch(token.text))


class Claim:
    """Its tokens are cut in the style of the mail that it is said to come from."""

    def __init__(self, value: str, spec: FieldSpec, style: Style) -> None:
        self.value, self.spec, self.style, self.folded = value, spec, style, plain(value)
        self.has_digit = any(map(str.isdigit, self.folded))

    @cached_property
    def tokens(self) -> list[Token]:
        tokens = lex_value(self.value, self.folded, self.style)
        numerals = [numeral for token in tokens if (numeral := token.means("numerals")) and token.kind is Kind.WORD]
        if self.spec.type in NUMERIC and numerals and len(numerals) == len(tokens):
            # In running text a short Chinese numeral counts only before a unit. As a value it stands alone.
            return [Token(Kind.NUMBER, "", 0, len(self.value), self.folded, values=(spelled(numerals, han=True),))]
        if self.spec.type == "date" and len(tokens) == 1:
            dates.short(tokens[0], self.style)
        return tokens

    def first(self, *kinds: Kind) -> Token | None:
        return next((token for token in self.tokens if token.kind in kinds), None)

    @property
    def figure(self) -> Token | None:
        return self.first(Kind.NUMBER, Kind.AMOUNT)

    def named(self, table: str) -> str | None:
        return next(filter(None, (coded_as(token, table) for token in self.tokens)), None)

    def numbers(self) -> set[Decimal]:
        """What the value's figure may mean. How the sender meant the digits is settled in the mail, not here."""
        if self.figure is None:
            return set()
        values, unscaled = set(self.figure.values), readings(self.figure.text)
        return values | unscaled if values & unscaled else values

    def fault(self) -> str | None:
        """Why this cannot be a value of its type, whatever the mail says."""
        if not self.has_digit and self._is_placeholder():
            return "placeholder"
        return None if self._fits() else "wrong_type"

    def _is_placeholder(self) -> bool:
        if not any(map(str.isalnum, self.folded)):
            return self.spec.type != "currency"
        blanks = [token for token in self.tokens if "placeholder" in token.tags]
        if self.spec.type not in WORDED:
            return bool(blanks)
        # One such word does not spoil a longer name: "Nil Trading".
        return any(" " in token.text or token.end - token.start >= len(self.folded) / 2 for token in blanks)

    def _fits(self) -> bool:
        kind = self.spec.type
        if kind in NUMERIC:
            vague = any("vague" in token.tags for token in self.tokens)
            return self.figure is not None or vague or (self.has_digit and kind == "quantity")
        if kind == "date":
            return any(map(_is_time, self.tokens))
        if kind == "containers":
            return bool(CONTAINER.search(self.value))
        if kind in ("identifier", "awb"):
            return self.has_digit or (kind == "identifier" and self.value.isupper() and len(self.tokens) < 6)
        if kind == "currency":
            return self.named("currencies") is not None
        if kind in ("place", "name", "person", "company"):
            return self.first(Kind.WORD) is not None or (kind == "name" and self.first(Kind.CODE) is not None)
        return True
