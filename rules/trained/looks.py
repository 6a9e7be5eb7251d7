"""What a token looks like, by itself."""

import re
from functools import lru_cache

from rules.mentions.tokens import Kind, Token
from rules.text import IS_HAN

_RUN = re.compile(r"(.)\1\1+")
_LONGEST = 24  # Characters of a word that are enough to know it.
_LONGEST_SHAPE = 10


def _sort(char: str) -> str:
    if char.isalpha():
        return "H" if IS_HAN.match(char) else "X" if char.isupper() else "x"
    return "9" if char.isdigit() else char


@lru_cache(maxsize=4096)
def _shape(text: str) -> str:
    return _RUN.sub(r"\1\1", "".join(map(_sort, text)))[:_LONGEST_SHAPE]


def shape(text: str) -> str:
    """Such as Xxx for Leeds, and XX-99 for AB-100."""
    return _shape(text[:_LONGEST])


@lru_cache(maxsize=4096)
def classes(tags: frozenset[str]) -> tuple[str, ...]:
    """The word lists that a token is in."""
    return tuple(sorted({tag.partition(":")[0] for tag in tags}))


def word(token: Token) -> str:
    """Numbers, codes and dates stand for their type, so that none is learnt by heart."""
    if token.kind is Kind.WORD or token.kind is Kind.MARK:
        return token.text[:_LONGEST]
    return f"#{token.measure or token.form}" if token.kind is Kind.NUMBER else token.kind.name
