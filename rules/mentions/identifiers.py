"""Codes: their shapes and check digits."""

import re
from string import ascii_uppercase

from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token

# PDF text often glues the type code, such as 40HC, to a container's number.
CONTAINER = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{3}[UuJZ][ -]?\d{6}[ -]?\d(?=(?:[24]\d[A-Z][A-Z0-9])?(?![A-Za-z0-9]))")
AWB = re.compile(r"\d{3}[ -]?\d{4} ?\d{4}(?!\d)")
# ISO 6346 gives A the value 10 and leaves out the multiples of 11.
_LETTER_VALUES = dict(zip(ascii_uppercase, (n for n in range(10, 39) if n % 11), strict=True))
_SIZE = re.compile(
    r"""[a-z]{0,2}\d[\d.,/]*[a-z]{0,3}(?:[x*][\d.,/]+[a-z]{0,3})+  # m8x40
    |[\d.,/]+[a-z]{0,4}(?:[-/][\d.,]+[a-z]{1,3})*                  # 230v/50hz
    |\d+-[a-z]+                                                    # 3-way
    |[\d.,]{1,4}-[\d.,]{1,3}[a-z]{0,3}                             # 0-10bar
    |[a-z]{3,}-\d{1,2}                                             # type-2
    """,
    re.VERBOSE,
)
_COMPOUND = re.compile(r"-[a-z]{6}|[a-z]{7}")  # "M12-Schrauben"
_PREFIX = re.compile(r"[a-z]+")
_SEGMENTED = re.compile(r"\d-|-\w+-|^[a-z]{1,2}-\d{4}")
_PUNCTUATION = re.compile(r"[\W_]")


def bare(code: str) -> str:
    return _PUNCTUATION.sub("", code).upper()


def container_checks(number: str) -> bool:
    values = [_LETTER_VALUES.get(char) or int(char) for char in number[:10]]
    return sum(value << place for place, value in enumerate(values)) % 11 % 10 == int(number[10])


def waybill_checks(number: str) -> bool:
    return int(number[3:10]) % 7 == int(number[10])


def _is_standard(text: str, style: Style) -> bool:
    """DIN933 is a standard, but DIN933-M8 is an article."""
    prefix = _PREFIX.match(text)
    return prefix is not None and "standard" in style.terms.tags(prefix[0]) and not _SEGMENTED.search(text)


def is_part_code(token: Token, style: Style) -> bool:
    """Whether a code with no label is surely an article's own, and not a size, grade or standard."""
    text = token.text
    if token.kind is not Kind.CODE or len(text) < (4 if "-" in text[2:] else 5):
        return False
    digits = sum(map(str.isdigit, text))
    if not digits or _SIZE.fullmatch(text) or _COMPOUND.search(text) or _is_standard(text, style):
        return False
    return digits > 2 or ("-" in text and text[0].isalpha())
