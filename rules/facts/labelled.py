"""Sums of money, currencies, and any plain field that a label announces."""

import re
from collections.abc import Iterator

from config.schema import Schema
from rules.document import Span
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, Fact, concept, is_old, rest_of_field
from rules.mentions.numbers import has_cents, plain_decimal
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence
from rules.mentions.style import SHARED_SIGNS
from rules.mentions.tokens import Kind, Token, at, spanning
from rules.text import has_digit

_SUMS = frozenset({"final_total", "subtotal", "surcharge", "deduction", "unit_price"})
_BORDERS = (Kind.GAP, Kind.EDGE)
_SIGN = re.compile(r"[^\d\s.,']+(?: [^\d\s.,']+)?")
_CLOSE = 6  # Tokens from a label to its amount, in prose.


def number_key(token: Token) -> str:
    return "/".join(plain_decimal(value) for value in token.values)


def _is_money(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    if token.kind is not Kind.AMOUNT and (token.kind is not Kind.NUMBER or token.measure):
        return False
    before, after = at(tokens, index - 1), at(tokens, index + 1)
    if after.kind is Kind.GAP and at(tokens, index + 2).kind in (Kind.NUMBER, Kind.AMOUNT):
        return False  # In a row of totals, money comes last.
    alone = (before.kind in _BORDERS or before.text == ":") and after.kind in _BORDERS
    return token.kind is Kind.AMOUNT or alone or has_cents(token.text)


def _sum_label(sentence: Sentence, index: int, floor: int, schema: Schema) -> Hit | None:
    """An amount takes the first label between it and the amount before it: "Total incl. 19% VAT" is a total."""
    between = [hit for hit in sentence.labels if floor <= hit.start < sentence.tokens[index].start]
    hits = [hit for hit in between if hit.tags & _SUMS or concept(hit.tags, schema, "amount")]
    if not hits:
        return sentence.heading
    before = reversed(sentence.tokens[: max(index - 1, 0)])
    edge = next((token.start for token in before if token.kind is Kind.GAP or token.text == ","), -1)
    hits = [hit for hit in hits if hit.start > edge] or hits
    if "final_total" in hits[0].tags:
        return hits[0]
    return next((hit for hit in hits[:2] if "subtotal" in hit.tags), hits[0])


def _sums(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    floor = sentence.start
    for index, token in enumerate(sentence.tokens):
        if not _is_money(sentence.tokens, index):
            continue
        label, floor = _sum_label(sentence, index, floor, schema), token.end
        if not label:
            continue
        final = "final_total" in label.tags
        name = "total" if final else concept(label.tags, schema, "amount") or min(label.tags & _SUMS, default=None)
        if not name:
            continue
        strength = LOOSE_LABEL if name == "total" and not final else LABEL
        if not (label is sentence.heading or sentence.listed or len(sentence.between(label, index)) < _CLOSE):
            strength = HINT
        yield Fact(name, "amount", token.span, sentence, strength, number_key(token), is_old(sentence, index))


def _currency_span(sentence: Sentence, token: Token) -> Span:
    """The sign or code, without the figure beside it."""
    text = sentence.source.text[token.start : token.end]
    if token.unit and (start := text.find(token.unit.lower())) >= 0:
        return Span(token.part, token.start + start, token.start + start + len(token.unit))
    found = _SIGN.search(text)
    return Span(token.part, token.start + found.start(), token.start + found.end()) if found else token.span


def _currencies(sentence: Sentence, name: str) -> Iterator[Fact]:
    labelled = {index for label, index, _ in sentence.announcements if name in label.tags}
    for index, token in enumerate(sentence.tokens):
        sign = token.unit if token.kind is Kind.AMOUNT else token.means("currencies")
        if not sign:
            continue
        code, span = sentence.source.style.currency(sign), _currency_span(sentence, token)
        if index in labelled:
            strength = LABEL
        elif code in SHARED_SIGNS:
            strength = HINT
        elif sentence.source.part.text[span.start : span.end] == code:
            strength = LOOSE_LABEL
        else:
            strength = CUE if token.kind is Kind.AMOUNT else HINT
        yield Fact(name, "currency", span, sentence, strength, code)


def _texts(sentence: Sentence, name: str, family: str) -> Iterator[Fact]:
    for label, index, plain in sentence.announcements:
        if name in label.tags and plain and (value := rest_of_field(sentence, index)):
            yield Fact(name, family, spanning(value), sentence, LABEL)


def _numbers(sentence: Sentence, name: str, family: str) -> Iterator[Fact]:
    for label, index, _ in sentence.announcements:
        if name in label.tags and (token := at(sentence.tokens, index)).kind is Kind.NUMBER:
            yield Fact(name, family, token.span, sentence, LABEL, number_key(token))


def find(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    if has_digit(sentence.text) and any(spec.type == "amount" for spec in schema.fields.values()):
        yield from _sums(sentence, schema)
    for name, spec in schema.fields.items():
        if spec.type == "currency":
            yield from _currencies(sentence, name)
        elif spec.type in ("text", "product", "colors"):
            yield from _texts(sentence, name, spec.type)
        elif spec.type in ("number", "quantity"):
            yield from _numbers(sentence, name, spec.type)
