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


@lru_cache(maxsize=4096)
def meaning(tags: frozenset[str], table: str) -> str | None:
    """The normalized form that a term has in one table, such as "piece" in units."""
    return min((tag.partition(":")[2] for tag in tags if tag.startswith(f"{table}:")), default=None)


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
    if "zh" not in found and IS_HAN.search("".join(tokens)):
        found.append("zh")
    return tuple(found)


def is_known_language(text: str) -> bool:
    tokens = set(re.findall(r"[^\W\d_]{3,}", text[:_SAMPLE]))
    return len(tokens) < 12 or bool(IS_HAN.search(text)) or any(len(tokens & x.common) > 1 for x in languages().values())
