"""Decides which sentences list or ask for items."""

from rules.document import Zone
from rules.facts.fact import announced
from rules.items.describe import describe, name_in
from rules.items.line import UNCLEAR, Line
from rules.items.prose import forms
from rules.items.prose.counts import counts_in
from rules.items.prose.entries import lines_in, position_of
from rules.items.prose.lead_ins import lead_in, role_of_lead_in
from rules.items.quantities import PERHAPS, PLACED, SURE, free_numbers
from rules.items.spot import speaks
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import is_content

_TERMS = frozenset({"destination", "other_number", "delivery_date", "payment_terms", "other_place", "addressee"})
_TOO_FEW_TO_GUESS = 4
_MOST_GUESSES = 20


def _states_terms(sentence: Sentence) -> bool:
    """As "Delivery: 2 pallets a week" does."""
    opening = [hit for hit, _, plain in announced(sentence) if plain and sentence.index_at(hit.start) <= 1]
    return any(hit.tags & _TERMS and "product" not in hit.tags for hit in opening)


def _is_asked(sentence: Sentence, lines: list[Line], above: Sentence | None) -> bool:
    """A count in running text is an item only where its sentence asks for something."""
    sure = [line.quantity.strength == SURE for line in lines if line.quantity]
    if Zone.SIGNATURE in sentence.zones:
        return speaks(sentence, "add") and all(sure)
    if speaks(sentence, "request", "add", "change", "breaks") or sentence.question:
        return True
    if all(line.coded for line in lines) or any("quantity" in hit.tags for hit, _, _ in announced(sentence)):
        return True
    introduced = above is not None and above.text.endswith(":")
    if not sentence.listed:
        return introduced and above is sentence.previous
    if _states_terms(sentence):
        return False
    if sentence.bullet or any(sure) or introduced or (above and speaks(above, "request")):
        return True
    return sentence.previous is not None and any(token.strength >= PLACED for token in sentence.previous.tokens)


def _is_struck(sentence: Sentence) -> bool:
    source = sentence.source
    words = [token for token in sentence.tokens if is_content(token)] if source.struck_edges else []
    return sum(Zone.STRUCK in source.part.zones_at(token.start) for token in words) > len(words) / 2


def _role(sentence: Sentence, above: Sentence | None) -> str:
    if not sentence.listed:
        return ""
    if speaks(sentence, "cancelled") or _is_struck(sentence):
        return "cancelled"
    return "" if speaks(sentence, "request") else role_of_lead_in(above)


def _uncounted_entry(sentence: Sentence) -> list[Line]:
    if not sentence.bullet or Zone.SIGNATURE in sentence.zones or forms.fields_in(sentence):
        return []
    values = describe(sentence, name_in(sentence, sentence.tokens), sentence.tokens)
    return [Line(sentence.span, sentence, None, values, position_of(sentence))] if values else []


def _judge(sentence: Sentence, lines: list[Line], above: Sentence | None) -> list[Line]:
    if not (lines and _is_asked(sentence, lines, above)):
        lines = _uncounted_entry(sentence)
    role = _role(sentence, above)
    for line in lines:
        line.role = role
        if line.named and not line.coded and forms.is_form_row(sentence):
            line.doubts.append(UNCLEAR)
    return lines


def read_lines(sentences: list[Sentence]) -> list[Line]:
    """All lines, with those that lack a quantity or a name. Numbers must have been weighed."""
    found: dict[Sentence, list[Line]] = {}
    lead_ins: dict[Sentence, Sentence | None] = {}
    for sentence in sentences:
        lines = lines_in(sentence, counts_in(sentence))
        if lines or sentence.bullet:
            lead_ins[sentence] = lead_in(sentence, lead_ins)
            lines = _judge(sentence, lines, lead_ins[sentence])
        found[sentence] = lines
    uncounted = forms.join_blocks(sentences, found)
    forms.drop_attributes(found)
    lines = uncounted + [line for each in found.values() for line in each]
    return sorted(lines, key=lambda line: (line.region.part, line.region.start))


def guess_lines(sentences: list[Sentence]) -> list[Line]:
    """Where nothing reads as a request, any sizeable number before a noun may be one. A person will decide."""
    lines: list[Line] = []
    for sentence in sentences:
        if len(lines) >= _MOST_GUESSES:
            break
        if sentence.source.part.id != "body" or Zone.SIGNATURE in sentence.zones or speaks(sentence, "unsure"):
            continue
        free = [token for token in free_numbers(sentence) if (token.value or 0) > _TOO_FEW_TO_GUESS]
        lines += lines_in(sentence, [token for token in free if not token.measure or token.strength > PERHAPS] or free)
    for line in lines:
        line.doubts.append(UNCLEAR if speaks(line.sentence, "request") else "unlabelled")
    return lines[:_MOST_GUESSES]
