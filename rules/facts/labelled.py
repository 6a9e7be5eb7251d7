"""Identifiers, sums of money, and any field that a label announces."""

import re
from collections.abc import Iterator

from config.schema import Schema
from rules.document import Span
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, announced, concept, is_old, rest_of_field
from rules.mentions.identifiers import AWB, CONTAINER, bare
from rules.mentions.numbers import plain_decimal
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content, spanning

_CODE = re.compile(r"(?:[A-Z]{1,4} (?=\d{3}))?[A-Za-z0-9]+(?:[-/_.][A-Za-z0-9]+)*(?:(?<=\d\d) \d{3,4}(?!\w|[.,/-]\w| (?:pcs|kg|x)\b))*")
_GROUPED = re.compile(r"[A-Z0-9]{1,4}(?: [A-Z0-9]{1,4}){3,8}(?![\w ]{2})")  # As parcel numbers are printed.
_OTHER_IDENTIFIERS = frozenset({"po_number", "invoice_no", "rfq_number", "bl_number", "booking_number", "part_number"})
_SUMS = ("final_total", "subtotal", "surcharge", "deduction", "unit_price")
_PLAIN_TYPES = ("text", "product", "colors")


def _code_at(sentence: Sentence, index: int, *, plain: bool) -> Span | None:
    token = at(sentence.tokens, index)
    if token.kind not in (Kind.CODE, Kind.NUMBER, Kind.WORD, Kind.NOISE, Kind.DATE) or "@" in token.text:
        return None
    if token.kind is Kind.NUMBER and re.search(r"[.,]\d\d$", token.text):
        return None
    found = _CODE.match(sentence.source.part.text, token.start, sentence.end)
    if not found or not any(char.isdigit() for char in found[0]) or token.end > found.end() + 12:
        return None
    spaced_unit = token.measure and token.unit_start > found.end()
    if not plain and (len(found[0]) < 3 or token.kind is Kind.DATE or spaced_unit or token.measure in ("count", "pack")):
        return None
    if token.kind is Kind.DATE and token.end > found.end():
        return None
    if plain and (grouped := _GROUPED.match(sentence.source.part.text, token.start, sentence.end)):
        found = grouped
    return Span(token.part, token.start, found.end())


def _identifier_name(hit: Hit, schema: Schema) -> str | None:
    name = concept(hit.tags, schema, "identifier")
    return name or (OTHER if hit.tags & _OTHER_IDENTIFIERS and "reference" not in hit.tags else None)


def _identifiers(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    tokens, seen = sentence.tokens, dict[int, str]()

    def fact(name: str, span: Span, strength: int) -> Fact:
        seen[span.start] = name
        past = any("past" in hit.tags and 0 <= span.start - hit.end < 20 for hit in sentence.roles) or (name == "invoice_no" and not sentence.listed and any("due_date" in hit.tags and hit.start < span.start for hit in sentence.cues))
        key = bare(sentence.source.text[span.start : span.end])
        return Fact(OTHER if past else name, "identifier", span, sentence, strength, key, is_old(sentence, sentence.index_at(span.start)))

    for hit, index, plain in announced(sentence):
        holder = at(tokens, sentence.index_at(hit.start))
        prefix = hit is not sentence.heading and holder.kind is Kind.CODE
        named = _identifier_name(hit, schema)
        first_word = at(tokens, sentence.index_at(hit.start) - 1).kind in (Kind.EDGE, Kind.GAP)
        main = next((name for name in ("rfq_number", "invoice_no") if name in schema.fields), None)
        generic = not named and "reference" in hit.tags and (first_word or (sentence.source.part.format == "subject" or plain) and hit.end - hit.start > 1 and not at(tokens, sentence.index_at(hit.start) - 1).tags & {"article"} and (sentence.source.part.format == "subject" or "rfq_number" in {tag for each in sentence.labels for tag in each.tags})) and main
        if not (named or generic) or (named in schema.fields and schema.fields[named].type == "containers"):
            continue
        links = {token.text for token in tokens[sentence.index_from(hit.end) : index]}
        if prefix:
            index = sentence.index_at(hit.start)
        elif links & {"for", "of", "on", "at", "by", "de", "von", "about", "around"} and not plain:
            continue
        span = _code_at(sentence, index, plain=plain or prefix)
        flown = re.match(r"\d{3}-\d{4} ?\d{4}\b", sentence.source.text[max(at(tokens, index).start, 0) : sentence.end][:14])
        named = "awb_number" if flown and named in ("tracking_number", "bl_number") and "awb_number" in schema.fields else named
        if named in schema.fields and schema.fields[named].type == "awb":
            waybill = AWB.match(sentence.source.part.text, at(tokens, index).start, sentence.end)
            span = Span(sentence.source.part.id, *waybill.span()) if waybill and at(tokens, index).start >= 0 else span
        if span is None and not plain and named != OTHER and hit is not sentence.heading:
            # "The booking is confirmed under NB-20417": a code further on in the clause.
            clause = sentence.clause_of(hit)
            later = [i for i in range(index, min(index + 5, len(tokens))) if tokens[i].clause == clause and tokens[i].kind is Kind.CODE]
            if later and named and not any(hit.end <= other.start <= tokens[later[0]].start and _identifier_name(other, schema) for other in sentence.labels):
                yield Fact(named, "identifier", tokens[later[0]].span, sentence, HINT, bare(tokens[later[0]].text))
        boxed = span and named == OTHER and "container_no" in schema.fields and CONTAINER.match(sentence.source.part.text, span.start)
        if span and span.start not in seen and not boxed:
            if not plain and re.fullmatch(r"20[2-3]\d(?:/\d\d)?", sentence.source.text[span.start : span.end]):
                continue
            loose = prefix or "other_identifier" in hit.tags or (named == main and not plain and not links)
            counts = not plain and not links and at(tokens, index).kind is Kind.NUMBER and is_content(at(tokens, index + 1))
            strength = CUE if generic or counts else LOOSE_LABEL if loose and named != OTHER else LABEL
            yield fact(named or main or OTHER, span, strength)
            following = sentence.index_from(span.end)
            if named and at(tokens, following).text in (",", "/", "&", "and") and (twin := _code_at(sentence, following + 1, plain=False)):
                if _shape(sentence, twin) == _shape(sentence, span) and span.end - span.start > 4:
                    yield fact(named, twin, strength)
    for name, spec in schema.fields.items():
        if spec.type == "containers":
            for found in CONTAINER.finditer(sentence.source.part.text, sentence.start, sentence.end):
                if seen.get(found.start(), OTHER) == OTHER:
                    yield fact(name, Span(sentence.source.part.id, *found.span()), LABEL)


def _shape(sentence: Sentence, span: Span) -> str:
    return re.sub(r"[a-z]", "a", re.sub(r"\d", "0", sentence.source.text[span.start : span.end]))


def number_key(token: Token) -> str:
    return "/".join(plain_decimal(value) for value in token.values)


def _sums(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    """An amount takes the first label between it and the amount before it: "Total incl. 19% VAT" is a total."""
    tokens, floor = sentence.tokens, sentence.start
    for index, token in enumerate(tokens):
        alone = at(tokens, index - 1).kind in (Kind.GAP, Kind.EDGE) or at(tokens, index - 1).text == ":"
        money = re.search(r"[.,]\d\d$", token.text) or (alone and at(tokens, index + 1).kind in (Kind.GAP, Kind.EDGE))
        if not (token.kind is Kind.AMOUNT or (token.kind is Kind.NUMBER and money and not token.measure)):
            continue
        if at(tokens, index + 1).kind is Kind.GAP and at(tokens, index + 2).kind in (Kind.NUMBER, Kind.AMOUNT):
            continue  # In a row of totals, money comes last.
        hits = [hit for hit in sentence.labels if floor <= hit.start < token.start and (hit.tags & set(_SUMS) or concept(hit.tags, schema, "amount"))]
        gaps = [each.start for each in tokens[: max(index - 1, 0)] if each.kind is Kind.GAP or each.text == ","]
        hits = [hit for hit in hits if hit.start > max(gaps, default=-1)] or hits or ([sentence.heading] if sentence.heading else [])
        floor = token.end
        if not hits:
            continue
        hit = next((hit for hit in hits[:2] if "subtotal" in hit.tags and "final_total" not in hits[0].tags), hits[0])
        name = "total" if "final_total" in hit.tags else concept(hit.tags, schema, "amount") or min(hit.tags & set(_SUMS), default=None)
        if name:
            strength = LOOSE_LABEL if name == "total" and "final_total" not in hit.tags else LABEL
            close = hit is sentence.heading or sentence.listed or index - sentence.index_from(hit.end) < 6
            yield Fact(name, "amount", token.span, sentence, strength if close else HINT, number_key(token), is_old(sentence, index))


def find(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    types = {spec.type for spec in schema.fields.values()}
    if any(char.isdigit() for char in sentence.text):
        yield from _identifiers(sentence, schema)
        if "amount" in types:
            yield from _sums(sentence, schema)
    for name, spec in schema.fields.items():
        if spec.type == "currency":
            for index, token in enumerate(sentence.tokens):
                code = token.unit if token.kind is Kind.AMOUNT else token.means("currencies")
                if code:
                    code = sentence.source.style.currency(code)
                    labelled = any(name in hit.tags and place == index for hit, place, _ in announced(sentence))
                    span = currency_span(sentence, token)
                    yield Fact(name, "currency", span, sentence, LABEL if labelled else LOOSE_LABEL if sentence.source.part.text[span.start : span.end] == code not in "$¥" else CUE if code not in "$¥" and token.kind is Kind.AMOUNT else HINT, code)
        elif spec.type in (*_PLAIN_TYPES, "number", "quantity"):
            for hit, index, plain in announced(sentence):
                value = rest_of_field(sentence, index) if plain and spec.type in _PLAIN_TYPES else []
                if spec.type not in _PLAIN_TYPES and at(sentence.tokens, index).kind is Kind.NUMBER:
                    value = [sentence.tokens[index]]
                if name in hit.tags and value:
                    key = number_key(value[0]) if spec.type not in _PLAIN_TYPES else ""
                    yield Fact(name, spec.type, spanning(value), sentence, LABEL, key)


def currency_span(sentence: Sentence, token: Token) -> Span:
    """The sign or code, without the figure beside it."""
    text = sentence.source.text[token.start : token.end]
    if (start := text.find((token.unit or "?").lower())) >= 0:
        return Span(token.part, token.start + start, token.start + start + len(token.unit or ""))
    found = re.search(r"[^\d\s.,']+(?: [^\d\s.,']+)?", text)
    return Span(token.part, token.start + found.start(), token.start + found.end()) if found else token.span
