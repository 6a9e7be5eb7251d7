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
_SIZE = re.compile(r"[a-z]{0,2}\d[\d.,/]*[a-z]{0,3}(?:[x*][\d.,/]+[a-z]{0,3})+|[\d.,/]+[a-z]{0,4}(?:[-/][\d.,]+[a-z]{1,3})*|\d+-[a-z]+|[\d.,]{1,4}-[\d.,]{1,3}[a-z]{0,3}|[a-z]{3,}-\d{1,2}")


def bare(code: str) -> str:
    return re.sub(r"[\W_]", "", code).upper()


def container_checks(number: str) -> bool:
    values = [_LETTER_VALUES.get(char) or int(char) for char in number[:10]]
    return sum(value << place for place, value in enumerate(values)) % 11 % 10 == int(number[10])


def waybill_checks(number: str) -> bool:
    return int(number[3:10]) % 7 == int(number[10])


def is_part_code(token: Token, style: Style) -> bool:
    """Whether a code with no label is surely an article's own, and not a size, grade or standard."""
    text = token.text
    if token.kind is not Kind.CODE or len(text) < 5 - ("-" in text[2:]) or _SIZE.fullmatch(text) or not any(map(str.isdigit, text)):
        return False
    if re.search(r"-[a-z]{6,}|[a-z]{7,}", text):
        return False  # A compound such as "M12-Schrauben".
    prefix = re.match(r"[a-z]*", text)
    if prefix and "standard" in style.terms.tags(prefix[0]) and not re.search(r"\d-|-\w+-", text):
        return False
    return sum(map(str.isdigit, text)) > 2 or ("-" in text and text[0].isalpha())
