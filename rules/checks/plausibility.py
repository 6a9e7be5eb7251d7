"""Whether a value may stand where no label or cue says what it is."""

from rules.analysis import View
from rules.document import Span, Zone
from rules.facts.terms import states_terms
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content
from rules.text import IS_HAN, words

NAMED = ("place", "name", "company", "person")
_LONGEST_NAME = 15


def _is_deadline(sentence: Sentence, span: Span, length: int) -> bool:
    """In English "by" stands before its date. In Chinese its counterpart stands after."""
    index = sentence.index_at(span.start)
    places = [index - 2, index - 1, index, *([] if sentence.text.isascii() else [index + length])]
    return any("deadline" in at(sentence.tokens, place).tags for place in places)


def _is_name(sentence: Sentence, tokens: list[Token], name: str, family: str) -> bool:
    spoken = any(token.tags & {"prose", "sign_off", "greeting"} or token.kind is Kind.DATE for token in tokens)
    if spoken or len(tokens) > _LONGEST_NAME:
        return False
    capital = any(sentence.written(each)[0].isupper() or IS_HAN.match(each.text) for each in tokens if is_content(each))
    signed = Zone.SIGNATURE in sentence.zones
    if family in ("company", "person"):
        return capital or signed or sentence.source.part.file is not None
    return capital and not signed and (sentence.listed or name != "destination")


def _are_terms(sentence: Sentence, tokens: list[Token]) -> bool:
    """A period is terms of payment, unless its clause is about delivery or validity."""
    if not states_terms(sentence, tokens):
        return False
    cues = [hit for hit in sentence.cues if hit.end <= tokens[0].start and sentence.clause_of(hit) == tokens[0].clause]
    return not any(hit.tags & {"delivery_date", "other_date"} and "payment_terms" not in hit.tags for hit in cues)


def is_plausible(view: View, name: str, family: str, span: Span) -> bool:
    sentence = view.scan.sentence_at(span)
    tokens = sentence.within(span.start, span.end)
    if family == "date":
        return name in ("respond_by", "delivery_date", "due_date") and _is_deadline(sentence, span, len(tokens))
    if family == "identifier":
        in_a_line = view.items and view.items.at(span)
        return span.part == "subject" and name in ("rfq_number", "invoice_no") and not in_a_line
    if family == "person" and set(words(view.scan.folded(span))) <= set(words(view.scan.document.author.name)):
        return True
    if family in NAMED:
        return _is_name(sentence, tokens, name, family)
    if family == "terms":
        return _are_terms(sentence, tokens) and not view.facts.at(span)
    return family not in ("amount", "number", "quantity") or not view.schema.fields[name].labels
