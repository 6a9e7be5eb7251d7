"""Turns text into tokens: cuts it, then joins known terms, dates, figures and compounds."""

from rules.mentions import dates, figures
from rules.mentions.pieces import cut
from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token
from rules.text import IS_HAN

_INHERITED = frozenset({"filler", "stop", "to", "at", "and", "prose"})  # "To the" is still "to".
_KEPT_IN_COMPOUNDS = frozenset({"prose", "color"})
_POWERS = frozenset({"m2", "m3", "mm2"})  # One token here, but two in the word lists.


def _terms(tokens: list[Token], style: Style) -> list[Token]:
    """Joins the words of each known term into one token, and tags it."""
    joined, index, terms = [], 0, style.terms
    texts = [token.text for token in tokens]
    while index < len(tokens):
        token = tokens[index]
        length, tags = terms.longest(texts, index)
        if not length or token.kind is Kind.NUMBER:
            length = 1
            if token.text in _POWERS:
                token.tags = terms.tags(token.text)
        elif length == 1:
            token.tags = tags
        else:
            token.tags = tags | (terms.longest([token.text], 0)[1] & _INHERITED)
            token.kind, token.end = Kind.WORD, tokens[index + length - 1].end
            token.text = " ".join(texts[index : index + length])
        joined.append(token)
        index += length
    return joined


def _is_hyphenated(first: Token, second: Token) -> bool:
    words = all(token.kind is Kind.WORD and not IS_HAN.match(token.text) for token in (first, second))
    return words and first.end + 1 == second.start


def _compounds(tokens: list[Token]) -> list[Token]:
    """Makes one word of "high-rate", whatever "rate" means by itself."""
    joined: list[Token] = []
    texts: dict[Token, list[str]] = {}
    for token in tokens:
        if len(joined) > 1 and joined[-1].text == "-" and _is_hyphenated(first := joined[-2], token):
            first.end, first.tags = token.end, token.tags & _KEPT_IN_COMPOUNDS
            texts.setdefault(first, [first.text]).append(token.text)
            joined.pop()
        else:
            joined.append(token)
    for compound, parts in texts.items():
        compound.text = "-".join(parts)
    return joined


def lex(part: str, original: str, text: str, start: int, end: int, style: Style, *, typed: bool = False) -> list[Token]:
    """The tokens of text[start:end], where `text` is the folded form of `original`."""
    tokens = _terms(cut(part, text, start, end, style), style)
    tokens = figures.join(dates.named(tokens, style), original, style, typed=typed)
    dates.counted(tokens, style)
    return _compounds(tokens)


def lex_value(value: str, folded: str, style: Style) -> list[Token]:
    return lex("", value, folded, 0, len(value), style)
