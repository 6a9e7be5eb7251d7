"""When two spellings are the same part number, and which others come near."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from rules.matching.types import Item
from rules.text import fold, words

# A point, comma or slash between digits changes the number: R1.5 is not R15.
_SEPARATOR = re.compile(r"[\s_-]+|(?<!\d)[.,/]|[.,/](?!\d)")


def normal(code: str) -> str:
    return _SEPARATOR.sub("", fold(code)).replace(",", ".")


def _digit_breaks(code: str) -> set[int]:
    pieces = [piece for piece in _SEPARATOR.split(fold(code)) if piece]
    ends = accumulate(map(len, pieces))
    return {end for end, left, right in zip(ends, pieces, pieces[1:], strict=False) if (left[-1] + right[0]).isdigit()}


def by_code(code: str, candidates: Sequence[Item]) -> list[Item]:
    """Of the items with the same normal form, those that the code names. 62052RS is 6205-2RS, but 1-10 is not 11-0."""
    breaks = _digit_breaks(code)
    return [item for item in candidates if item.code == code] or [
        item for item in candidates if breaks <= (other := _digit_breaks(item.code)) or other <= breaks
    ]


def searchable(*texts: str) -> str:
    return " ".join("".join(words(text)) for text in texts if text)


def fragments(*texts: str) -> list[str]:
    """Short stretches by which near matches are looked up."""
    found = (text[at : at + 3] for text in searchable(*texts).split() for at in range(0, min(len(text) - 1, 20), 2))
    return list(dict.fromkeys(found))[:16]


def likeness(asked: Iterable[str], known: Iterable[str]) -> float:
    """From 0 to 1, for the most alike pair of texts."""
    ours = searchable(*known).split()
    pairs = ((text[:80], other[:80]) for text in searchable(*asked).split() for other in ours)
    return max((SequenceMatcher(None, *pair).ratio() for pair in pairs), default=0)
