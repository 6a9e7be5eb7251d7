"""Incoterms and terms of payment."""

from collections.abc import Iterator
from itertools import dropwhile, groupby

from config.schema import Schema
from rules.document import Zone
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, is_old, rest_of_field, trim
from rules.mentions.identifiers import is_part_code
from rules.mentions.lexicon import forms
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, any_tagged, at, is_content, spanning

_ALSO_WORDS = ("FAS", "DAT", "CIP")  # These count only in capitals.
_PAYMENT = frozenset({"payment_terms", "instrument"})
_LONG_NUMBER = 6  # Digits.
_LONG_LABEL = 7  # Characters. "Terms" alone may head any kind of terms.


def _is_numbered(after: Token) -> bool:
    """In Spain a CIF is a tax number, and in France a DDP may be a request for a price."""
    if after.kind is Kind.NUMBER:
        return len(after.text) >= _LONG_NUMBER
    return after.kind is Kind.CODE or after.text == "#" or after.text in forms("number_sign")


def _is_stated(sentence: Sentence, index: int, term: str) -> bool:
    """Whether these letters are an Incoterm, and the one for this mail."""
    tokens, token = sentence.tokens, sentence.tokens[index]
    after = at(tokens, index + 2 if at(tokens, index + 1).text == ":" else index + 1)
    if Zone.SIGNATURE in sentence.zones or _is_numbered(after) or sentence.has_role(token.clause, "past", "rival"):
        return False
    if term in _ALSO_WORDS and is_content(after) and sentence.written(after).islower():
        return False  # Cleaning in place, or a grade of timber.
    return term not in _ALSO_WORDS or sentence.written(token).isupper() or " " in token.text


def _incoterms(sentence: Sentence, name: str) -> Iterator[Fact]:
    for index, token in enumerate(sentence.tokens):
        if term := token.means("incoterms"):
            field = name if _is_stated(sentence, index, term) else OTHER
            strength = LOOSE_LABEL if "asking" in sentence.role_tags else CUE
            yield Fact(field, "incoterm", token.span, sentence, strength, term, is_old(sentence, index))


def _is_net_days(token: Token, after: Token) -> bool:
    """Such as "net 30" or "NET30"."""
    if token.kind is Kind.CODE:
        return token.text.startswith(tuple(forms("net")))
    return token.text in forms("net") and after.kind is Kind.NUMBER and not after.measure


def states_terms(sentence: Sentence, tokens: list[Token]) -> bool:
    """Whether some words give a period, a share or a means of payment."""
    if not tokens:
        return False
    if any(token.measure == "period" or "%" in (token.unit, token.text) for token in tokens):
        return True
    if any(_is_net_days(token, at(tokens, index + 1)) for index, token in enumerate(tokens)):
        return True
    return any("instrument" in hit.tags and tokens[0].start <= hit.start < tokens[-1].end for hit in sentence.cues)


def _labelled_payment(sentence: Sentence, name: str) -> Fact | None:
    for label, index, plain in sentence.announcements:
        if name not in label.tags:
            continue
        value = rest_of_field(sentence, index)
        if not plain:
            value = list(dropwhile(lambda token: token.tags & {"filler", "link"}, value))
        if not value or value[0].means("incoterms") or any_tagged(value, "placeholder"):
            continue
        if plain and states_terms(sentence, value):
            return Fact(name, "terms", spanning(value), sentence, LABEL)
        if plain:
            telling = label.end - label.start >= _LONG_LABEL or not sentence.tokens[0].text.isascii()
            return Fact(name, "terms", spanning(value), sentence, CUE if telling else HINT)
        if states_terms(sentence, [token for token in value if token.clause == value[0].clause]):
            return Fact(name, "terms", spanning(value), sentence, CUE)
    return None


def _cued_payment(sentence: Sentence, name: str) -> Fact | None:
    """The clauses that speak of payment and give its terms, from their first cue or figure on."""
    cues = {hit: sentence.clause_of(hit) for hit in sentence.cues if hit.tags & _PAYMENT}
    if not cues or sentence.role_tags & {"past", "rival"}:
        return None
    clauses = {clause: list(tokens) for clause, tokens in groupby(sentence.tokens, lambda token: token.clause)}
    stating = [clause for clause in set(cues.values()) if states_terms(sentence, clauses.get(clause, []))]
    if not stating:
        return None
    first, last = min(stating), max(stating)
    if any("payment_terms" in hit.tags and clause == last + 1 for hit, clause in cues.items()):
        last += 1
    while any(token.unit == "%" or token.text == "%" for token in clauses.get(last + 1, [])[:3]):
        last += 1  # The other instalments of "30% deposit, 70% on delivery".
    starts = {hit.start for hit in cues}
    tokens = [token for token in sentence.tokens if first <= token.clause <= last]
    value = trim(list(dropwhile(lambda token: token.kind is Kind.WORD and token.start not in starts, tokens)))
    if not value:
        return None
    style = sentence.source.style
    goods = any(token.measure in ("count", "pack", "bulk") or is_part_code(token, style) for token in value)
    return Fact(name, "terms", spanning(value), sentence, HINT if goods else CUE)


def find(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    for name, spec in schema.fields.items():
        if spec.type == "incoterm":
            yield from _incoterms(sentence, name)
        elif spec.type == "terms" and (fact := _labelled_payment(sentence, name) or _cued_payment(sentence, name)):
            yield fact
