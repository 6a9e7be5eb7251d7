"""Cuts text into tokens, and joins numbers with their scales, units and currencies."""

import re
from decimal import Decimal

from rules.mentions import dates
from rules.mentions.numbers import readings, settle, spelled
from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token, at, is_content
from rules.text import HAN, INVISIBLE, IS_HAN, TOKEN

_LETTER = rf"[^\W\d_{HAN}]"
_ALNUM = rf"[^\W_{HAN}]"
_PIECE = re.compile(
    rf"""
    (?P<gap>[ ]*[\t|│][ \t|│]*|\.{4,}|(?<=[ ])\.\.\.(?=[ ])|[ ]{{3,}}|(?<![.,:?!])[ ]{{2}}(?![ \n]))
    |(?P<word>{_LETTER}+(?![\w@]|[-/._+:]\S))
    |(?P<noise>[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)\S+|\d{{1,2}}(?::\d\d){{1,2}}(?!\d)|\d{{1,2}}h\d\d\b
        |\+\d[\d ()./-]{{6,24}}\d|(?:\(\d{{2,5}}\)[ ]?\d{{2,4}}|(?<!\d[ ])0\d{{1,5}}[ ]\d{{2,8}})(?:[ -]\d{{2,6}}){{0,4}}(?![\w.,]\d))
    |(?P<date>{dates.WRITTEN})
    |(?P<chunk>{_ALNUM}+(?:(?:[-/._*]|(?<=\d)[,'](?=\d)){_ALNUM}+)*)
    |(?P<other>[^\s{INVISIBLE}])
    """,
    re.VERBOSE,
)
_DIGITS = re.compile(r"\d+(?:[.,']\d+)*")
_SUBPIECE = re.compile(rf"\d+(?:[.,']\d+)*|m[23](?!\d)|{_LETTER}+|.")
_HAS_DIGIT = re.compile(r"\d").search
_UNITS = (("units", "count"), ("packs", "pack"), ("bulk", "bulk"), ("periods", "period"))
_INHERITED = frozenset({"filler", "stop", "to", "at", "and", "prose"})  # "To the" is still "to".
_GLUED = frozenset({"spec", "times", "thousand", "ordinal"})
# Units that are also words, or sizes such as M and L, count only when they touch their number or have this case.
_SPACED_CASE = {"a": "A", "v": "V", "w": "W", "n": "N", "u": "u", "ma": "mA", "pa": "Pa", "my": "", "er": "", "mil": "", "'": "", "''": "", '"': ""}  # fmt: skip


def _splits(chunk: str, pieces: list[str], style: Style) -> bool:
    """Whether 500pcs, 25kg, usd2.85 or 10x25kg is numbers with units, not a code."""
    if len(pieces) > 12 or re.match(r"0\d", chunk) or "_" in pieces:
        return False
    if "-" in pieces or ("/" in pieces and not pieces[pieces.index("/") + 1].isalpha()):
        # Only a range or a list of breaks with its unit, such as 300-400pcs.
        tags = style.terms.tags(pieces[-1])
        return all(piece[0].isdigit() or piece in "-/" for piece in pieces[:-1]) and any(":" in tag for tag in tags)
    for index, piece in enumerate(pieces):
        if piece[0].isalpha():
            tags = style.terms.tags(piece)
            unit = any(tag.startswith(("units:", "packs:", "bulk:", "currencies:", "periods:")) for tag in tags)
            leads = "times" in tags or any(tag.startswith("currencies:") for tag in tags) or piece in ("qty", "kw")
            glued_times = piece.endswith("x") and "spec" in style.terms.tags(piece[:-1])
            if not (leads if index == 0 else unit or tags & _GLUED or glued_times):
                return False
    return True


def _cut(part: str, text: str, start: int, end: int, style: Style) -> list[Token]:
    tokens: list[Token] = []
    add = tokens.append
    for found in _PIECE.finditer(text, start, end):
        group, piece = found.lastgroup, found[0]
        if group == "word":
            add(Token(Kind.WORD, part, found.start(), found.end(), piece))
        elif group == "other":
            add(Token(Kind.WORD if piece.isalpha() else Kind.MARK, part, found.start(), found.end(), piece))
        elif group == "chunk":
            tokens += _chunk(part, piece, found.start(), style)
        elif group == "date":
            token = dates.written(Token(Kind.CODE, part, found.start(), found.end(), piece), style)
            if piece[-1] == "." and (token.kind is Kind.CODE or style.usual_mark == "."):
                tokens += _pieces(part, [piece[:-1], "."], found.start())  # A price at the end of a sentence.
            else:
                add(token)
        else:
            add(Token(Kind.GAP if group == "gap" else Kind.NOISE, part, found.start(), found.end(), piece))
    return tokens


def _chunk(part: str, chunk: str, start: int, style: Style) -> list[Token]:
    if not _HAS_DIGIT(chunk):
        pieces = TOKEN.findall(chunk)
    elif chunk.isdecimal() or (_DIGITS.fullmatch(chunk) and readings(chunk)):
        is_code = chunk.isdecimal() and (len(chunk) > 12 or (chunk[0] == "0" and len(chunk) > 2))
        return [Token(Kind.CODE if is_code else Kind.NUMBER, part, start, start + len(chunk), chunk)]
    elif re.fullmatch(r"\d+(?:,\d+)+", chunk):
        pieces = re.split("(,)", chunk)
    elif label := re.match(r"(?:no|nr|pos|ref|art|qty|stk|ca|approx|v|voy)\.(?=.*\d)", chunk):
        pieces = [label[0][:-1], "."]
        return _pieces(part, pieces, start) + _chunk(part, chunk[label.end() :], start + label.end(), style)
    elif not _splits(chunk, pieces := _SUBPIECE.findall(chunk), style):
        tags = style.terms.tags(chunk) if chunk in ("m2", "m3", "mm2") else frozenset()
        return [Token(Kind.CODE, part, start, start + len(chunk), chunk, tags)]
    return _pieces(part, pieces, start)


def _pieces(part: str, pieces: list[str], start: int) -> list[Token]:
    tokens = []
    for piece in pieces:
        kind = Kind.NUMBER if piece[0].isdecimal() else Kind.WORD if piece[0].isalpha() else Kind.MARK
        tokens.append(Token(kind, part, start, start + len(piece), piece))
        start += len(piece)
    return tokens


def _tag(tokens: list[Token], style: Style) -> list[Token]:
    """Joins the words of each known term into one token."""
    joined, index = [], 0
    texts = [token.text for token in tokens]
    while index < len(tokens):
        token = tokens[index]
        length, tags = style.terms.longest(texts, index)
        if length and token.kind is not Kind.NUMBER:
            token.tags = tags
            if length > 1:
                token.tags |= style.terms.longest(texts[index : index + 1], 0)[1] & _INHERITED
                token.kind, token.end = Kind.WORD, tokens[index + length - 1].end
                token.text = " ".join(texts[index : index + length])
                index += length - 1
        elif token.text in ("m2", "m3", "mm2"):
            token.tags = style.terms.tags(token.text)
        joined.append(token)
        index += 1
    return joined


def _unit(number: Token, token: Token, after: Token, original: str) -> tuple[str | None, str]:
    if not token.tags:
        return None, ""
    spaced = token.start > number.end
    if (spaced or token.text == "u") and token.text in _SPACED_CASE and original[token.start : token.end] != _SPACED_CASE[token.text]:
        return None, ""
    if "and" in token.tags or (token.text == "no" and after.text != ".") or ("background" in token.tags and len(token.text) > 2):
        return None, ""
    if after.kind is Kind.MARK and after.text == "-" and after.start == token.end and len(token.text) == 1 and spaced:
        return None, ""  # 500 T-shirts, 20 V-belts
    for table, measure in _UNITS:
        if unit := token.means(table):
            # "200 box files" and "20 set screws": a unit would be in the plural.
            noun = unit == token.text and measure != "bulk" and number.text != "1" and after.kind is Kind.WORD
            if noun and not after.tags and unit not in ("pair", "piece"):
                return None, ""
            return unit, measure
    if "feature" in token.tags and (len(number.text) == 1 or not spaced or (is_content(after) and not after.tags and token.text[-1] != "s")):
        return token.text, "spec"  # A "4 pole" motor has a feature, but "250 poles" are goods.
    return (token.text, "spec") if "spec" in token.tags else (None, "")


def _spaced_groups(tokens: list[Token], index: int, original: str, style: Style) -> int:
    """Joins 1 500 into one number, and gives the index of its last group."""
    first = tokens[index]
    if not (first.text.isdecimal() and len(first.text) <= 3 and first.text[0] != "0"):
        return index
    named = at(tokens, index - 1).tags & {"spec_label", "position", "times"}
    while re.fullmatch(r"\d{3}(?:[.,]\d{1,4})?", (group := at(tokens, index + 1)).text) and group.start == first.end + 1:
        typeset = original[first.end] not in " \n" or group.text[0] == "0"
        if original[first.end] == "\n" or (named and not typeset):
            break
        if not typeset and style.usual_mark == "." and at(tokens, index - 1).means("currencies") is None:
            first.form = "spaced"
        first.text, first.end = f"{first.text} {group.text}", group.end
        index += 1
    return index


def _spelled(tokens: list[Token], index: int) -> int:
    """Turns a run of number words into a number, and gives the index of its last word."""
    first = tokens[index]
    numerals = [first.means("numerals") or ""]
    while True:
        step = 2 if at(tokens, index + 1).text in ("and", "y", "et", "-") else 1
        numeral = at(tokens, index + step).means("numerals")
        if not numeral or len(numerals) > 12:
            break
        if numeral[0] != "x" and numerals[-1][0] != "x" and (numerals[-1][-1] != "0" or len(numeral) >= len(numerals[-1]) > 1):
            break
        numerals.append(numeral)
        index += step
    first.kind, first.form, first.end = Kind.NUMBER, "spelled", tokens[index].end
    first.values = (spelled(numerals, han=not first.text.isascii() and len(first.text) == 1),)
    return index


def _scale(tokens: list[Token], index: int, number: Token) -> tuple[int, Decimal]:
    following = at(tokens, index + 1)
    numeral = following.means("numerals") or ""
    if numeral.startswith("x") and " " not in following.text:
        return index + 1, Decimal(numeral[1:])
    if "thousand" in following.tags and following.start == number.end and at(tokens, index + 2).text not in ("ohm", "ω"):
        return index + 1, Decimal(1000)
    return index, Decimal(1)


def _numbers(tokens: list[Token], original: str, style: Style, *, typed: bool) -> list[Token]:
    joined: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        scale = Decimal(1)
        if token.kind is Kind.NUMBER:
            index = _spaced_groups(tokens, index, original, style)
            index, scale = _scale(tokens, index, token)
            token.end = tokens[index].end
        elif token.kind is Kind.WORD and token.means("numerals"):
            last = _spelled(tokens, index)
            # Chinese numerals are also parts of words, so a short run counts only before a unit.
            han = len(token.text) == 1 and (last - index < 2 or (token.means("numerals") or "")[0] == "x" or (token.value or 0) < 100)
            if han and not (_unit(token, at(tokens, last + 1), at(tokens, last + 2), original)[0] or at(tokens, last + 1).means("currencies")):
                token.kind, token.form, token.values, token.end = Kind.WORD, "", (), token.start + 1
            else:
                index = last
        if token.kind is Kind.NUMBER:
            index = _measure(token, tokens, index, joined, original)
            if not token.values:
                noun = not token.measure and token.kind is Kind.NUMBER and at(tokens, index + 1).kind is Kind.WORD
                whole = scale == 1 and (token.measure in ("count", "pack") or noun)
                found = (Decimal(token.text),) if typed and _plain(token.text) else settle(token.text, style, whole=whole)
                token.values = tuple(value * scale for value in found)
            if not token.values:
                token.kind = Kind.CODE
        joined.append(token)
        index += 1
    return joined


def _plain(digits: str) -> bool:
    return digits.replace(".", "", 1).isdecimal()


def _measure(number: Token, tokens: list[Token], index: int, before: list[Token], original: str) -> int:
    """Takes in the currency or unit around a number, and gives the index of the last token used."""
    following = at(tokens, index + 1)
    currency = at(before, len(before) - 1).means("currencies")
    if currency:
        number.start = before.pop().start
        if currency in "$¥" and (named := at(before, len(before) - 1).means("currencies")):
            currency, number.start = named, before.pop().start
    # In "500 EUR 2.50" the currency belongs to the second number.
    takes = not currency or currency in "$¥"
    if takes and (named := following.means("currencies")) and not (at(tokens, index + 2).kind is Kind.NUMBER and at(tokens, index + 2).start - following.end <= following.start - number.end):
        currency, number.end, index = named, following.end, index + 1
    if currency:
        number.kind, number.unit = Kind.AMOUNT, currency
        return index
    unit, measure = _unit(number, following, at(tokens, index + 2), original)
    if unit:
        number.unit, number.measure, number.unit_start, number.end = unit, measure, following.start, following.end
        return index + 1
    return index


def _compounds(tokens: list[Token]) -> list[Token]:
    """ "High-rate" is one word, whatever "rate" means by itself."""
    joined: list[Token] = []
    for token in tokens:
        if token.kind is Kind.WORD and len(joined) > 1 and joined[-1].text == "-":
            first = joined[-2]
            if first.kind is Kind.WORD and first.end + 1 == token.start and not IS_HAN.match(token.text) and not IS_HAN.match(first.text):
                first.end, first.text, first.tags = token.end, f"{first.text}-{token.text}", token.tags & {"prose", "color"}
                joined.pop()
                continue
        joined.append(token)
    return joined


def lex(part: str, original: str, text: str, start: int, end: int, style: Style, *, typed: bool = False) -> list[Token]:
    """The tokens of text[start:end], where `text` is the folded form of `original`."""
    tokens = dates.named(_tag(_cut(part, text, start, end, style), style), style)
    return _compounds(dates.counted(_numbers(tokens, original, style, typed=typed), style))


def lex_value(value: str, folded: str, style: Style) -> list[Token]:
    return lex("", value, folded, 0, len(value), style)
