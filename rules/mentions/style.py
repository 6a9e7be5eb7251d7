"""How one mail writes numbers and dates, judged from the evidence in it."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from config.wordlists import languages
from rules.mentions.lexicon import phrases, terms
from rules.mentions.phrases import Phrases

FALLBACK = "en"
SHARED_SIGNS = ("$", "¥")  # Each stands for several currencies.
_POINT = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:,\d{3}){2,}|\d{1,9}\.\d\d)(?![.,/-]?\d|\.\s)")
_COMMA = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:\.\d{3})+,\d+|\d{1,9},\d{1,2})(?![.,]?\d)")
_DATE = re.compile(r"(?<![\w/.-])(\d{1,2})([/-])(\d{1,2})\2(?:20)?\d\d(?![\w/-])")
_BRITISH = re.compile(r"£|\bgbp\b|\+44|\b[a-z]{1,2}\d[a-z\d]? \d[abd-hjlnp-uw-z]{2}\b")
_US_STATE = "a[klrz]|c[aot]|fl|ga|i[adln]|k[sy]|m[adinost]|n[cdehjmvy]|o[hkr]|pa|sc|t[nx]|ut|va|w[aivy]"
_AMERICAN = re.compile(rf", (?:{_US_STATE}) \d{{5}}\b")
_DOLLARS = re.compile(r"\b(usd|aud|cad|nzd|hkd|sgd|mxn|clp|cop|ars)\b")


def _only(first: str, first_seen: bool, second: str, second_seen: bool) -> str | None:
    if first_seen == second_seen:
        return None
    return first if first_seen else second


@dataclass
class Style:
    languages: tuple[str, ...]
    today: date | None = None
    texts: list[str] = field(default_factory=list)  # Folded text that the sender typed.
    usual_order: str | None = None

    @cached_property
    def terms(self) -> Phrases:
        return terms(tuple(sorted(self.languages)) or (FALLBACK,))

    @cached_property
    def cues(self) -> Phrases:
        return phrases("cues", (), self._spoken)

    @cached_property
    def roles(self) -> Phrases:
        return phrases("roles", (), self._spoken)

    @property
    def language(self) -> str:
        return self.languages[0] if self.languages else FALLBACK

    @property
    def _spoken(self) -> tuple[str, ...]:
        """English trade words turn up in every language, but the French "report" is no delay in an English mail."""
        return tuple(sorted({*self.languages, FALLBACK})) if self.languages else ()

    @cached_property
    def usual_mark(self) -> str:
        return languages()[self.language].decimal_mark

    @property
    def capital_nouns(self) -> bool:
        return languages()[self.language].capital_nouns

    @cached_property
    def shown_mark(self) -> str | None:
        """The decimal mark that other numbers of the mail prove."""
        return _only(".", self._shows(_POINT), ",", self._shows(_COMMA))

    @cached_property
    def date_order(self) -> str | None:
        pairs = [(int(found[1]), int(found[3])) for text in self.texts for found in _DATE.finditer(text)]
        today = (self.today.day, self.today.month) if self.today else None
        day_first = any(a > 12 >= b or (a != b and (a, b) == today) for a, b in pairs)
        month_first = any(b > 12 >= a or (a != b and (b, a) == today) for a, b in pairs)
        if day_first or month_first:
            return _only("dmy", day_first, "mdy", month_first)
        region = _only("dmy", self._shows(_BRITISH), "mdy", self._shows(_AMERICAN))
        return languages()[self.language].date_order or region or self.usual_order

    def currency(self, sign: str) -> str:
        """The code that $ or ¥ stands for, where the mail shows it. Otherwise the sign itself."""
        return self._signs.get(sign, sign) if sign in SHARED_SIGNS else sign

    @cached_property
    def _signs(self) -> dict[str, str]:
        codes = {code.upper() for text in self.texts for code in _DOLLARS.findall(text)}
        if not codes and self._shows(_AMERICAN):
            codes = {"USD"}
        signs = {"$": codes.pop()} if len(codes) == 1 else {}
        for code in self.languages:
            if yen := languages()[code].yen_sign:
                signs["¥"] = yen
        return signs

    def _shows(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, self.texts))
