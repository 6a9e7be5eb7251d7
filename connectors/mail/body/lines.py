"""The lines of a body, with their quoting taken off, and the marker words to compare them with."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from config.markers import markers

_PREFIX = re.compile(r" {0,3}(?:> {0,2})*> ?")
_ACCENTS = re.compile("[\u0300-\u036f\u200b-\u200f\ufeff]")
_KEY_CHARACTERS = 600


class Quote(NamedTuple):
    """An HTML blockquote."""

    start: int
    end: int
    cited: bool  # A bare blockquote is also how mail programs indent.


class Line(NamedTuple):
    start: int
    inner: int  # Where the text starts, after any "> ".
    end: int
    depth: int
    text: str  # Stripped.
    key: str  # For comparing with marker words.


def split(text: str, quotes: Sequence[Quote] = ()) -> list[Line]:
    """The lines that hold more than space."""
    steps = sorted([(quote.start, 1) for quote in quotes] + [(quote.end, -1) for quote in quotes], reverse=True)
    lines, start, nested = [], 0, 0
    for line in text.split("\n"):
        if line.strip():
            while steps and steps[-1][0] <= start:
                nested += steps.pop()[1]
            prefix = match[0] if (match := _PREFIX.match(line, 0, 200)) else ""
            inner = line[len(prefix) :].strip()
            depth = nested + prefix.count(">")
            lines.append(Line(start, start + len(prefix), start + len(line), depth, inner, key(inner)))
        start += len(line) + 1
    return lines


def key(text: str) -> str:
    """Lower case, without accents and the asterisks that stand for bold."""
    text = text[:_KEY_CHARACTERS]
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return " ".join(text.casefold().replace("*", "").split())


@cache
def words(*lists: str) -> frozenset[str]:
    """Marker words as keys, also as typed on a keyboard without umlauts."""
    plain = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
    return frozenset(key(form) for name in lists for word in markers()[name] for form in (word, word.translate(plain)))


def any_of(*lists: str) -> str:
    return "(?:" + "|".join(map(re.escape, sorted(words(*lists), key=lambda word: (-len(word), word)))) + ")"


def touch(above: Line, below: Line) -> bool:
    """Whether no blank line lies between them."""
    return above.end + 1 == below.start and bool(above.text)
