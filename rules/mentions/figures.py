"""Joins numbers with their digit groups, scales, units and currencies."""

import re
from decimal import Decimal

from rules.mentions.lexicon import forms
from rules.mentions.numbers import has_cents, settle, spelled
from rules.mentions.style import SHARED_SIGNS, Style
from rules.mentions.tokens import Kind, Token, at, final, is_content

_UNITS = (("units", "count"), ("packs", "pack"), ("bulk", "bulk"), ("periods", "period"))
# Symbols that are also words, or sizes such as M and L, count only when they touch their number or have this case.
_SYMBOLS = {symbol.lower(): symbol for symbol in ("A", "V", "W", "N", "u", "mA", "Pa")}
_QUOTATION_MARKS = ("'", "''", '"')
_GROUP = re.compile(r"\d{3}(?:[.,]\d{1,4})?")
_MOST_NUMERALS = 13
_ONE = Decimal(1)


def _is_other_word(number: Token, token: Token, after: Token, original: str) -> bool:
    """Whether what looks like the unit of a number means something else here."""
    spaced, text = token.start > number.end, token.text
    if (spaced or text == "u") and text in _SYMBOLS and original[token.start : token.end] != _SYMBOLS[text]:
        return True
    if spaced and (text in _QUOTATION_MARKS or text in forms("glued_unit")):
        return True
    if spaced and len(text) == 1 and after.text == "-" and after.start == token.end:
        return True  # 500 T-shirts, 20 V-belts
    if text in forms("dotted_unit") and after.text != ".":
        return True
    return "and" in token.tags or ("background" in token.tags and len(text) > 2)


def _is_noun(number: Token, token: Token, after: Token, unit: str) -> bool:
    """In "200 box files" and "20 set screws", a unit would be in the plural."""
    singular = unit == token.text and unit not in ("pair", "piece")
    return singular and number.text != "1" and after.kind is Kind.WORD and not after.tags


def _is_feature(number: Token, token: Token, after: Token) -> bool:
    """A "4 pole" motor has a feature, but "250 poles" are goods."""
    if len(number.text) == 1 or token.start <= number.end:
        return True
    return is_content(after) and not after.tags and not token.text.endswith(tuple(forms("plural_ending")))


def _is_scale(numeral: str) -> bool:
    return numeral.startswith("x")


def _continues(last: str, numeral: str) -> bool:
    """Whether two numerals make one number: "twenty five" does, and "two three" does not."""
    if _is_scale(last) or _is_scale(numeral):
        return True
    return last.endswith("0") and (len(last) == 1 or len(numeral) < len(last))


class _Figures:
    """Walks through the tokens once. `_index` is that of the last token taken."""

    def __init__(self, tokens: list[Token], original: str, style: Style, typed: bool) -> None:
        self._tokens, self._original, self._style, self._typed = tokens, original, style, typed
        self._joined: list[Token] = []
        self._index = 0

    def join(self) -> list[Token]:
        while self._index < len(self._tokens):
            token = self._tokens[self._index]
            if token.kind is Kind.NUMBER:
                self._digits(token)
            elif token.tags and token.kind is Kind.WORD and (numeral := token.means("numerals")):
                self._words(token, numeral)
            self._joined.append(token)
            self._index += 1
        return self._joined

    def _ahead(self, steps: int) -> Token:
        return at(self._tokens, self._index + steps)

    def _digits(self, number: Token) -> None:
        self._take_groups(number)
        scale = self._take_scale(number)
        number.end = self._ahead(0).end
        self._take_measure(number)
        if self._typed and number.text.replace(".", "", 1).isdecimal():
            values: tuple[Decimal, ...] = (Decimal(number.text),)
        else:
            noun = not number.measure and number.kind is Kind.NUMBER and self._ahead(1).kind is Kind.WORD
            whole = scale == 1 and (noun or number.measure in ("count", "pack"))
            values = settle(number.text, self._style, whole=whole)
        number.values = tuple(value * scale for value in values)
        if not values:
            number.kind = Kind.CODE

    def _take_groups(self, number: Token) -> None:
        """Joins 1 500 into one number."""
        if not (number.text.isdecimal() and len(number.text) <= 3 and number.text[0] != "0"):
            return
        named = self._ahead(-1).tags & {"spec_label", "position", "times"}
        groups = [number.text]
        while (group := self._ahead(1)).start == number.end + 1 and _GROUP.fullmatch(group.text):
            space = self._original[number.end]
            typeset = space != " " or group.text[0] == "0"
            if space == "\n" or (named and not typeset):
                break
            if not typeset and self._style.usual_mark == "." and not self._ahead(-1).means("currencies"):
                number.form = "spaced"
            groups.append(group.text)
            number.end = group.end
            self._index += 1
        number.text = " ".join(groups)

    def _take_scale(self, number: Token) -> Decimal:
        following = self._ahead(1)
        numeral = following.means("numerals") or ""
        if _is_scale(numeral) and " " not in following.text:
            self._index += 1
            return Decimal(numeral[1:])
        thousands = "thousand" in following.tags and following.start == number.end
        if thousands and self._ahead(2).text not in forms("resistance"):
            self._index += 1
            return Decimal(1000)
        return _ONE

    def _take_numerals(self, first: str) -> list[str]:
        numerals = [first]
        while len(numerals) < _MOST_NUMERALS:
            link = self._ahead(1).text
            step = 2 if link == "-" or link in forms("numeral_link") else 1
            numeral = self._ahead(step).means("numerals")
            if not numeral or not _continues(numerals[-1], numeral):
                break
            numerals.append(numeral)
            self._index += step
        return numerals

    def _words(self, token: Token, numeral: str) -> None:
        """Turns a run of number words into a number."""
        first, word_end, han = self._index, token.end, len(token.text) == 1
        value = spelled(self._take_numerals(numeral), han=han)
        token.end = self._ahead(0).end
        # Chinese numerals are also parts of words, so a short run counts only before a unit.
        doubtful = han and (self._index - first < 2 or _is_scale(numeral) or value < 100)
        if doubtful and not (self._unit(token) or self._ahead(1).means("currencies")):
            self._index, token.end = first, word_end
            return
        token.kind, token.form, token.values = Kind.NUMBER, "spelled", (value,)
        self._take_measure(token)

    def _unit(self, number: Token) -> tuple[str, str] | None:
        """The unit that the next token gives a number, and its kind."""
        token, after = self._ahead(1), self._ahead(2)
        if not token.tags or _is_other_word(number, token, after, self._original):
            return None
        for table, measure in _UNITS:
            if unit := token.means(table):
                return None if measure != "bulk" and _is_noun(number, token, after, unit) else (unit, measure)
        if "spec" in token.tags or ("feature" in token.tags and _is_feature(number, token, after)):
            return token.text, "spec"
        return None

    def _take_currency_before(self, number: Token) -> str | None:
        currency = final(self._joined).means("currencies")
        if currency:
            number.start = self._joined.pop().start
        if currency in SHARED_SIGNS and (named := final(self._joined).means("currencies")):
            currency, number.start = named, self._joined.pop().start
        return currency

    def _take_currency_after(self, number: Token) -> str | None:
        token, after = self._ahead(1), self._ahead(2)
        currency = token.means("currencies")
        word = token.text.isascii() and token.text.isalpha() and token.text.upper() != currency
        if word and is_content(after) and not after.tags and not has_cents(number.text) and number.text[:1].isdigit():
            return None  # "75 euro cylinders", "5,000 sterling beads"
        # In "500 EUR 2.50" the currency belongs to the second number.
        if not currency or (after.kind is Kind.NUMBER and after.start - token.end <= token.start - number.end):
            return None
        number.end = token.end
        self._index += 1
        return currency

    def _take_measure(self, number: Token) -> None:
        currency = self._take_currency_before(number)
        if not currency or currency in SHARED_SIGNS:
            currency = self._take_currency_after(number) or currency
        if currency:
            number.kind, number.unit = Kind.AMOUNT, currency
        elif unit := self._unit(number):
            self._index += 1
            number.unit, number.measure = unit
            number.unit_start, number.end = self._ahead(0).start, self._ahead(0).end


def join(tokens: list[Token], original: str, style: Style, *, typed: bool) -> list[Token]:
    """`typed` numbers come from a file that stores them as such, with a point as the decimal mark."""
    return _Figures(tokens, original, style, typed).join()
