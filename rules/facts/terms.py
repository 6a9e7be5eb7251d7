"""Incoterms and terms of payment."""

from collections.abc import Iterator
from itertools import dropwhile

from config.schema import Schema
from rules.document import Zone
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, announced, is_old, rest_of_field, trim
from rules.mentions.identifiers import is_part_code
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, spanning


def _incoterms(sentence: Sentence, name: str) -> Iterator[Fact]:
    tokens = sentence.tokens
    for index, token in enumerate(tokens):
        if term := token.means("incoterms"):
            after = at(tokens, index + 1 + (at(tokens, index + 1).text == ":"))
            # In Spain a CIF is a tax number, and in France a DDP may be a request for a price.
            numbered = after.kind is Kind.CODE or after.text in ("n", "no", "#") or (after.kind is Kind.NUMBER and len(after.text) > 5)
            past = any(hit.tags & {"past", "rival"} and sentence.clause_of(hit) == token.clause for hit in sentence.roles)
            written = sentence.written(token).isupper() or " " in token.text or term not in ("FAS", "DAT", "CIP")
            elsewhere = numbered or past or not written or Zone.SIGNATURE in sentence.zones
            if term == "CIP" and after.kind is Kind.WORD and sentence.written(after).islower():
                elsewhere = True  # Cleaning in place.
            yield Fact(OTHER if elsewhere else name, "incoterm", token.span, sentence, LOOSE_LABEL if "asking" in sentence.role_tags else CUE, term, is_old(sentence, index))


def states_terms(sentence: Sentence, tokens: list[Token]) -> bool:
    """Whether some words give a period, a share or a means of payment."""
    if not tokens:
        return False
    cues = [hit for hit in sentence.cues if tokens[0].start <= hit.start < tokens[-1].end]
    shares = any(token.measure == "period" or token.unit == "%" or token.text == "%" for token in tokens)
    net = any(token.text in ("net", "nett", "netto") and at(tokens, i + 1).kind is Kind.NUMBER and not at(tokens, i + 1).measure for i, token in enumerate(tokens))
    return shares or net or any("instrument" in hit.tags for hit in cues) or any(token.text.startswith("net") and token.kind is Kind.CODE for token in tokens)


def _payment(sentence: Sentence, name: str) -> Iterator[Fact]:
    tokens = sentence.tokens
    for hit, index, plain in announced(sentence):
        value = rest_of_field(sentence, index) if name in hit.tags else []
        value = value if plain else list(dropwhile(lambda token: token.tags & {"filler", "link"}, value))
        if value and not value[0].means("incoterms") and not any("placeholder" in token.tags for token in value):
            if states_terms(sentence, value) and (plain or states_terms(sentence, [t for t in value if t.clause == value[0].clause])):
                yield Fact(name, "terms", spanning(value), sentence, LABEL if plain else CUE)
                return
            if plain:
                yield Fact(name, "terms", spanning(value), sentence, CUE if hit.end - hit.start > 6 or not tokens[0].text.isascii() else HINT)
                return
    clauses = {sentence.clause_of(hit) for hit in sentence.cues if hit.tags & {"payment_terms", "instrument"}}
    clauses = {clause for clause in clauses if states_terms(sentence, [token for token in tokens if token.clause == clause])}
    if clauses and not sentence.role_tags & {"past", "rival"}:
        cued = {sentence.clause_of(hit) for hit in sentence.cues if "payment_terms" in hit.tags}
        last = max(clauses) + (max(clauses) + 1 in cued)
        value = [token for token in tokens if min(clauses) <= token.clause <= last]
        first = next(i for i, token in enumerate(value) if token.kind is not Kind.WORD or any(hit.start == token.start and hit.tags & {"payment_terms", "instrument"} for hit in sentence.cues))
        value = trim(value[first:])
        goods = any(token.measure in ("count", "pack", "bulk") or is_part_code(token, sentence.source.style) for token in value)
        if value:
            yield Fact(name, "terms", spanning(value), sentence, HINT if goods else CUE)


def find(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    for name, spec in schema.fields.items():
        if spec.type == "incoterm":
            yield from _incoterms(sentence, name)
        elif spec.type == "terms":
            yield from _payment(sentence, name)
