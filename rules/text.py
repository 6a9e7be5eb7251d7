"""Folding, tokens and exact search, all with offsets into the original text."""

import re
import unicodedata
from bisect import bisect_right

from rules.document import Document, Span

HAN = "\u3400-\u9fff\uf900-\ufaff"
INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# A word, a run of digits, or any other single character. Chinese has no spaces, so each character is a token.
TOKEN = re.compile(rf"[^\W\d_{HAN}]+|\d+|[^\s{INVISIBLE}]")
IS_HAN = re.compile(f"[{HAN}]")
_DIGIT = re.compile(r"[\d¹²³]")
_GAP = re.compile(rf"(?:[\s|;{INVISIBLE}]|(?<=\n)(?:> ?)+)+")
_SPECIAL = {
    **dict.fromkeys("‘’‚‛´`′", "'"),
    **dict.fromkeys("“”„‟«»″「」", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "×": "x",
    "º": "°",
    "【": "[",
    "】": "]",
}


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        bare = "".join(c for c in unicodedata.normalize("NFKD", char) if not unicodedata.combining(c)).lower()
        plain = bare if len(bare) == 1 and char not in "¹²³" else char
        self[code] = _SPECIAL.get(char, plain)
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower case, without accents, full-width forms or typographic marks, and of the same length."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def words(text: str) -> list[str]:
    """The folded tokens that are letters or digits."""
    return [token for token in TOKEN.findall(fold(text)) if token.isalnum()]


def has_digit(folded: str) -> bool:
    return _DIGIT.search(folded) is not None


def squeeze(text: str) -> str:
    """Folded, and without the spacing and cell separators that differ between copies of a text."""
    return _GAP.sub("", fold(text))


class Haystack:
    """A text prepared for many searches that ignore case, spacing and typographic marks."""

    def __init__(self, text: str) -> None:
        folded = fold(text)
        self._squeezed = _GAP.sub("", folded)
        self._edges, self._shifts = [0], [0]
        for gap in _GAP.finditer(folded):
            self._edges.append(gap.start() - self._shifts[-1])
            self._shifts.append(self._shifts[-1] + gap.end() - gap.start())

    def find(self, quote: str, most: int = 200) -> list[tuple[int, int]]:
        needle, found = squeeze(quote), list[tuple[int, int]]()
        at = self._squeezed.find(needle) if needle else -1
        while at >= 0 and len(found) < most:
            found.append((self._original(at), self._original(at + len(needle) - 1) + 1))
            at = self._squeezed.find(needle, at + 1)
        return found

    def _original(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._edges, offset) - 1]


def find(document: Document, quote: str) -> list[Span]:
    return [Span(part.id, *place) for part in document.parts for place in Haystack(part.text).find(quote)]
