"""The numbers of documents, shipments and containers."""

import re
from collections.abc import Iterator
from functools import cache

from config.schema import Schema
from rules.document import Span
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, concept, is_old
from rules.mentions.identifiers import AWB, CONTAINER, bare
from rules.mentions.lexicon import any_form, forms
from rules.mentions.numbers import has_cents
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Announcement, Sentence
from rules.mentions.tokens import Kind, at, is_content
from rules.text import has_digit

_GROUPED = re.compile(r"[A-Z0-9]{1,4}(?: [A-Z0-9]{1,4}){3,8}(?![\w ]{2})")  # As parcel numbers are printed.
_FLOWN = re.compile(r"\d{3}-\d{4} ?\d{4}\b")
_YEAR = re.compile(r"(?:20|fy(?:20)?)[2-3]\d(?:/\d\d)?")
_OTHER_IDENTIFIERS = frozenset({"po_number", "invoice_no", "rfq_number", "bl_number", "booking_number", "part_number"})
_CODE_KINDS = (Kind.CODE, Kind.NUMBER, Kind.WORD, Kind.NOISE, Kind.DATE)
_LONGEST_TAIL = 12  # Characters of a token that may lie beyond its code.
_PAST_REACH = 20  # Characters from "last year's" to the code that it dates.
_HINT_REACH = 5  # Tokens.
_SHORTEST_TWIN = 5
_SHORTEST_PREFIXED = 5  # Characters of a code that starts with its label.


@cache
def _code_pattern() -> re.Pattern[str]:
    """Such as "AB 4471/2" or "4471 0032", where the last group is not a count."""
    last = rf"(?<=\d{{4}} \d{{4}}) \d\d?(?=\.?(?:\n|$)|[,.]? {any_form('code_link')} )"
    group = rf"(?<=\d\d) \d{{3,4}}(?!\w|[.,/-]\w| {any_form('count_mark')}\b)|{last}"
    return re.compile(rf"(?:[A-Z]{{1,4}} (?=\d{{3}}))?[A-Za-z0-9]+(?:[-/_.][A-Za-z0-9]+)*(?:{group})*")


def _code_at(sentence: Sentence, index: int, *, plain: bool) -> Span | None:
    token, text = at(sentence.tokens, index), sentence.source.part.text
    if token.kind not in _CODE_KINDS or "@" in token.text or (token.kind is Kind.NUMBER and has_cents(token.text)):
        return None
    found = _code_pattern().match(text, token.start, sentence.end)
    if not found or not has_digit(found[0]) or token.end > found.end() + _LONGEST_TAIL:
        return None
    if token.kind is Kind.DATE and (not plain or token.end > found.end()):
        return None
    if token.measure in ("count", "pack") and token.unit_start > found.end():
        return None
    if plain and len(found[0]) < 3 and is_content(at(sentence.tokens, index + 1)):
        return None  # "RFQ: 11 speed chains"
    if plain:
        return Span(token.part, *(_GROUPED.match(text, token.start, sentence.end) or found).span())
    measured = token.measure in ("count", "pack") or (bool(token.measure) and token.unit_start > found.end())
    return None if measured or len(found[0]) < 3 else Span(token.part, *found.span())


def _shape(code: str) -> str:
    return re.sub(r"[a-z]", "a", re.sub(r"\d", "0", code))


class _Codes:
    def __init__(self, sentence: Sentence, schema: Schema) -> None:
        self._sentence, self._schema = sentence, schema
        self._seen: dict[int, str] = {}  # The field that each code was given to, by its start.
        self._ends: set[int] = set()

    @property
    def _main(self) -> str | None:
        """The field for the number of the document itself."""
        return next((name for name in ("rfq_number", "invoice_no") if name in self._schema.fields), None)

    def find(self) -> Iterator[Fact]:
        sentence = self._sentence
        for announcement in sentence.announcements:
            yield from self._announced(announcement)
        for name, spec in self._schema.fields.items():
            if spec.type == "containers":
                for found in CONTAINER.finditer(sentence.source.part.text, sentence.start, sentence.end):
                    if self._seen.get(found.start(), OTHER) == OTHER:
                        yield self._fact(name, Span(sentence.source.part.id, *found.span()), LABEL)

    def _folded(self, span: Span) -> str:
        return self._sentence.source.text[span.start : span.end]

    def _type(self, name: str | None) -> str | None:
        return self._schema.fields[name].type if name in self._schema.fields else None

    def _name(self, label: Hit) -> str | None:
        if name := concept(label.tags, self._schema, "identifier"):
            return name
        return OTHER if label.tags & _OTHER_IDENTIFIERS and "reference" not in label.tags else None

    def _is_own_reference(self, label: Hit, plain: bool) -> bool:
        """Whether a bare "Ref" or "No." gives the number of the document itself."""
        sentence = self._sentence
        if "reference" not in label.tags or not self._main:
            return False
        before = at(sentence.tokens, sentence.index_at(label.start) - 1)
        if before.kind in (Kind.EDGE, Kind.GAP):
            return True
        if label.end - label.start <= 1 or "article" in before.tags:
            return False
        if sentence.source.part.format == "subject":
            return True
        return plain and any("rfq_number" in hit.tags for hit in sentence.labels)

    def _announced(self, announcement: Announcement) -> Iterator[Fact]:
        sentence, (label, index, plain) = self._sentence, announcement
        name = self._name(label)
        if self._type(name) == "containers" or not (name or self._is_own_reference(label, plain)):
            return
        links = {token.text for token in sentence.between(label, index)}
        prefixed = label is not sentence.heading and sentence.holder(label).kind is Kind.CODE  # "RFQ-4471"
        if prefixed and len(sentence.holder(label).text) < _SHORTEST_PREFIXED:
            return  # PR54 is a model.
        if prefixed:
            index = sentence.index_at(label.start)
        elif index >= len(sentence.tokens) or (not plain and links & forms("no_code")):
            return
        name, span = self._read(name, index, plain=plain or prefixed)
        if not span:
            if name and name != OTHER and not plain:
                yield from self._further_on(name, label, index)
        elif self._is_free(name, span, plain=plain):
            strength = self._strength(name, announcement, prefixed=prefixed, adjacent=not plain and not links)
            yield self._fact(name or self._main or OTHER, span, strength)
            if name and (twin := self._twin(span)):
                yield self._fact(name, twin, strength)

    def _read(self, name: str | None, index: int, *, plain: bool) -> tuple[str | None, Span | None]:
        """The code at a token. One in the shape of an air waybill is that, whatever its label."""
        sentence, token = self._sentence, self._sentence.tokens[index]
        may_fly = name in ("tracking_number", "bl_number") and "awb_number" in self._schema.fields
        if may_fly and _FLOWN.match(sentence.source.text, token.start, sentence.end):
            name = "awb_number"
        if self._type(name) == "awb" and (waybill := AWB.match(sentence.source.part.text, token.start, sentence.end)):
            return name, Span(token.part, *waybill.span())
        return name, _code_at(sentence, index, plain=plain)

    def _is_free(self, name: str | None, span: Span, *, plain: bool) -> bool:
        """Whether a code is not taken already, nor a year or a container's number."""
        if span.start in self._seen or span.end in self._ends:
            return False
        if _YEAR.fullmatch(code := self._folded(span)) and not (plain and code[0].isdigit()):
            return False
        boxed = name == OTHER and "container_no" in self._schema.fields
        return not (boxed and CONTAINER.match(self._sentence.source.part.text, span.start))

    def _strength(self, name: str | None, announcement: Announcement, *, prefixed: bool, adjacent: bool) -> int:
        tokens, (label, index, _) = self._sentence.tokens, announcement
        counts = not prefixed and at(tokens, index).kind is Kind.NUMBER and is_content(at(tokens, index + 1))
        if not name or (adjacent and counts):
            return CUE  # "Ref 4471", "RFQ 2000 mugs"
        loose = prefixed or "other_identifier" in label.tags or (adjacent and name == self._main)
        return LOOSE_LABEL if loose and name != OTHER else LABEL

    def _further_on(self, name: str, label: Hit, index: int) -> Iterator[Fact]:
        """The code of "The booking is confirmed under NB-20417"."""
        sentence, clause = self._sentence, self._sentence.clause_of(label)
        ahead = sentence.tokens[index : index + _HINT_REACH]
        code = next((token for token in ahead if token.clause == clause and token.kind is Kind.CODE), None)
        if code and not any(label.end <= hit.start <= code.start and self._name(hit) for hit in sentence.labels):
            yield Fact(name, "identifier", code.span, sentence, HINT, bare(code.text))

    def _twin(self, span: Span) -> Span | None:
        """The second code of "PO 44110 and 44111"."""
        following = self._sentence.index_from(span.end)
        link = at(self._sentence.tokens, following).text
        if span.end - span.start < _SHORTEST_TWIN or not (link in (",", "/", "&") or link in forms("code_link")):
            return None
        twin = _code_at(self._sentence, following + 1, plain=False)
        return twin if twin and _shape(self._folded(twin)) == _shape(self._folded(span)) else None

    def _is_past(self, name: str, span: Span) -> bool:
        """Such as "last year's RFQ 4471", or "please pay invoice 88" in a reminder."""
        sentence = self._sentence
        if any("past" in hit.tags and 0 <= span.start - hit.end < _PAST_REACH for hit in sentence.roles):
            return True
        if name != "invoice_no" or sentence.listed:
            return False
        return any("due_date" in hit.tags and hit.start < span.start for hit in sentence.cues)

    def _fact(self, name: str, span: Span, strength: int) -> Fact:
        sentence = self._sentence
        self._seen[span.start] = name
        self._ends.add(span.end)
        name = OTHER if self._is_past(name, span) else name
        old = is_old(sentence, sentence.index_at(span.start))
        return Fact(name, "identifier", span, sentence, strength, bare(self._folded(span)), old)


def find(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    if has_digit(sentence.text):
        yield from _Codes(sentence, schema).find()
