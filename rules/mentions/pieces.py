"""Cuts text into words, numbers, codes, dates in digits and punctuation."""

import re
from functools import cache

from rules.mentions import dates
from rules.mentions.lexicon import any_form, forms, meaning, means_any
from rules.mentions.numbers import readings
from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token
from rules.text import HAN, INVISIBLE, TOKEN

_LETTER = rf"[^\W\d_{HAN}]"
_ALNUM = rf"[^\W_{HAN}]"
_GAP = r"[ ]*[\t|│][ \t|│]*|\.{4,}|(?<=[ ])\.\.\.(?=[ ])|[ ]{3,}|(?<![.,:?!])[ ]{2}(?![ \n])"
_NOISE = r"""
    [\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)\S+
    |\d{1,2}(?::\d\d){1,2}(?!\d)|\d{1,2}h\d\d\b
    |\+\d[\d ()./-]{6,24}\d
    |(?:\(\d{2,5}\)[ ]?\d{2,4}|(?<!\d[ ])0\d{1,5}[ ]\d{2,8})(?:[ -]\d{2,6}){0,4}(?![\w.,]\d)
"""
_DIGIT = re.compile(r"\d")
_DIGITS = re.compile(r"\d+(?:[.,']\d+)*")
_COMMA_LIST = re.compile(r"\d+(?:,\d+)+")
_SUBPIECE = re.compile(rf"\d+(?:[.,']\d+)*|m[23](?!\d)|{_LETTER}+|.")
_LEADING_ZERO = re.compile(r"0\d")
_GLUED = frozenset({"spec", "times", "thousand", "ordinal"})
_MOST_PIECES = 12  # Of a measure such as 10x25kg. More make a code.
_LONGEST_COUNT = 12  # Digits.


@cache
def _piece_pattern() -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<gap>{_GAP})
        |(?P<word>{_LETTER}+(?![\w@]|[-/._+:]\S))
        |(?P<noise>{_NOISE})
        |(?P<date>{dates.written_pattern()})
        |(?P<chunk>{_ALNUM}+(?:(?:[-/._*]|(?<=\d)[,'](?=\d)){_ALNUM}+)*)
        |(?P<other>[^\s{INVISIBLE}])""",
        re.VERBOSE,
    )


@cache
def _label_pattern() -> re.Pattern[str]:
    return re.compile(rf"(?:{any_form('dotted_label')}\.)+")


def _leads_number(piece: str, style: Style) -> bool:
    tags = style.terms.tags(piece)
    return "times" in tags or meaning(tags, "currencies") is not None or piece in forms("glued_label")


def _follows_number(piece: str, style: Style) -> bool:
    tags = style.terms.tags(piece)
    if tags & _GLUED or means_any(tags, "units", "packs", "bulk", "currencies", "periods"):
        return True
    return piece.endswith("x") and "spec" in style.terms.tags(piece[:-1])  # 20mmx30mm


def _is_measure(pieces: list[str], style: Style) -> bool:
    """Whether 500pcs, 25kg, usd2.85 or 10x25kg is numbers with units, not a code."""
    if len(pieces) > _MOST_PIECES or _LEADING_ZERO.match(pieces[0]) or "_" in pieces:
        return False
    if "-" in pieces or ("/" in pieces and not pieces[pieces.index("/") + 1].isalpha()):
        # Only a range or a list of breaks with its unit, such as 300-400pcs.
        figures = all(piece[0].isdigit() or piece in ("-", "/") for piece in pieces[:-1])
        return figures and any(":" in tag for tag in style.terms.tags(pieces[-1]))
    if pieces[0][0].isalpha() and not _leads_number(pieces[0], style):
        return False
    return all(_follows_number(piece, style) for piece in pieces[1:] if piece[0].isalpha())


def _kind(piece: str) -> Kind:
    if piece[0].isdecimal():
        return Kind.NUMBER
    return Kind.WORD if piece[0].isalpha() else Kind.MARK


def _tokens(part: str, pieces: list[str], start: int) -> list[Token]:
    tokens = []
    for piece in pieces:
        tokens.append(Token(_kind(piece), part, start, start + len(piece), piece))
        start += len(piece)
    return tokens


def _chunk(part: str, chunk: str, start: int, style: Style) -> list[Token]:
    """A run of letters and digits, with the marks inside it."""
    if chunk.isdecimal():
        is_code = len(chunk) > _LONGEST_COUNT or (chunk[0] == "0" and len(chunk) > 2)
        return [Token(Kind.CODE if is_code else Kind.NUMBER, part, start, start + len(chunk), chunk)]
    if not _DIGIT.search(chunk):
        return _tokens(part, TOKEN.findall(chunk), start)
    if _DIGITS.fullmatch(chunk) and readings(chunk):
        return _tokens(part, [chunk], start)
    if _COMMA_LIST.fullmatch(chunk):
        return _tokens(part, re.split("(,)", chunk), start)
    if label := _label_pattern().match(chunk):
        rest = _chunk(part, chunk[label.end() :], start + label.end(), style)
        return _tokens(part, TOKEN.findall(label[0]), start) + rest
    if _is_measure(pieces := _SUBPIECE.findall(chunk), style):
        return _tokens(part, pieces, start)
    return [Token(Kind.CODE, part, start, start + len(chunk), chunk)]


def _date(part: str, piece: str, start: int, style: Style) -> list[Token]:
    token = dates.written(Token(Kind.CODE, part, start, start + len(piece), piece), style)
    if piece[-1] == "." and (token.kind is Kind.CODE or style.usual_mark == "."):
        return _tokens(part, [piece[:-1], "."], start)  # A price at the end of a sentence.
    return [token]


def cut(part: str, text: str, start: int, end: int, style: Style) -> list[Token]:
    tokens: list[Token] = []
    for found in _piece_pattern().finditer(text, start, end):
        group, piece = found.lastgroup, found[0]
        first, last = found.span()
        if group == "word":
            tokens.append(Token(Kind.WORD, part, first, last, piece))
        elif group == "other":
            tokens.append(Token(Kind.WORD if piece.isalpha() else Kind.MARK, part, first, last, piece))
        elif group == "chunk":
            tokens += _chunk(part, piece, first, style)
        elif group == "date":
            tokens += _date(part, piece, first, style)
        else:
            tokens.append(Token(Kind.GAP if group == "gap" else Kind.NOISE, part, first, last, piece))
    return tokens
