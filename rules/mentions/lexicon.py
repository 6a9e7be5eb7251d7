"""The word lists, compiled for the languages that a mail is written in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from config.wordlists import languages
from rules.mentions.phrases import Phrases
from rules.text import IS_HAN, TOKEN, fold

_VALUED = ("units", "packs", "bulk", "currencies", "incoterms", "months", "weekdays", "periods", "days_ahead")
_SAMPLE = 6000  # Characters of each part that are enough to tell its language.
_FEWEST_WORDS = 12  # A text with fewer different words is too short to call foreign.
_LONG_WORD = re.compile(r"[^\W\d_]{3,}")
# A Chinese comma between digits divides two numbers, except in 3，000 and 1，200.
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)，(?=\d)(?!000)(?!(?<![!-~]\d，)\d{3}(?!\d))")

Extra = tuple[tuple[str, tuple[str, ...]], ...]  # Phrases from users' schemas, by tag.


def _tables(name: str, codes: Iterable[str] = (), *, valued: bool = False) -> Iterator[dict[str, list[str]]]:
    for code in codes or languages():
        table = languages()[code].tables.get(name, {})
        yield {f"{name}:{key}": phrases for key, phrases in table.items()} if valued else table


@cache
def phrases(table: str, extra: Extra = (), codes: tuple[str, ...] = ()) -> Phrases:
    """Labels, cues, roles, intents or columns, in the given languages or in all."""
    return Phrases([*_tables(table, codes), dict(extra)])


@cache
def terms(codes: tuple[str, ...]) -> Phrases:
    valued = [table for name in _VALUED for table in _tables(name, valued=True)]
    return Phrases([*valued, *_tables("words"), *_tables("grammar", codes), *_tables("numerals", codes, valued=True)])


@cache
def forms(name: str) -> frozenset[str]:
    """The folded words of one entry of [forms], in all languages."""
    return frozenset(fold(word) for table in _tables("forms") for word in table.get(name, ()))


def any_form(name: str) -> str:
    """A pattern for the words of one entry of [forms]."""
    return f"(?:{'|'.join(map(re.escape, sorted(forms(name), reverse=True)))})"


@lru_cache(maxsize=4096)
def meaning(tags: frozenset[str], table: str) -> str | None:
    """The normalized form that a term has in one table, such as "piece" in units."""
    return min((tag.partition(":")[2] for tag in tags if tag.startswith(f"{table}:")), default=None)


def means_any(tags: frozenset[str], *tables: str) -> bool:
    return any(meaning(tags, table) for table in tables)


@cache
def _variants() -> dict[int, int]:
    return {written: listed for language in languages().values() for written, listed in language.variants.items()}


def plain(text: str) -> str:
    """Folded, and in the characters that the word lists use. Of the same length as the text."""
    if text.isascii() or not IS_HAN.search(text):
        return fold(text)
    return fold(_BETWEEN_NUMBERS.sub("、", text)).translate(_variants())


def languages_of(texts: Iterable[str]) -> tuple[str, ...]:
    """The languages of some folded texts, the main one first. None, if they are too short to tell."""
    tokens = {token for text in texts for token in TOKEN.findall(text, 0, _SAMPLE)}
    counts = Counter({code: len(tokens & language.common) for code, language in languages().items()})
    ranked = counts.most_common()
    found = [code for code, count in ranked if count >= max(2, ranked[0][1] / 3)]
    if IS_HAN.search("".join(tokens)):
        found += [code for code, language in languages().items() if language.han and code not in found]
    return tuple(found)


def is_known_language(text: str) -> bool:
    tokens = set(_LONG_WORD.findall(text[:_SAMPLE]))
    if len(tokens) < _FEWEST_WORDS or IS_HAN.search(text):
        return True
    return any(len(tokens & language.common) > 1 for language in languages().values())
