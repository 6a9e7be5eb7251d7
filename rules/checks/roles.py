"""Judges a header value by what the words around it make of it."""

from itertools import pairwise

from rules.analysis import View
from rules.checks.finding import Finding
from rules.document import Span, Zone
from rules.facts import OTHER, Fact, dated
from rules.facts.dated import AHEAD
from rules.facts.fact import CUE, HINT, LABEL, family_of
from rules.facts.terms import states_terms
from rules.mentions.tokens import Kind, at, is_content
from rules.text import IS_HAN, words

_NAMED = ("place", "name", "company", "person")
_FREE = ("terms", "text", "product", "colors", "company", "person")  # These can be worded in several ways at once.
_COMMON = frozenset({"filler", "site", "legal_form", "street"})


def _telling(view: View, key: str) -> set[str]:
    parts = key.split()
    pieces = [a + b for a, b in pairwise(parts)] if IS_HAN.search(key) else parts
    return {piece for piece in pieces if not view.scan.style.terms.tags(piece) & _COMMON} or set(parts)


def agrees(view: View, family: str, one: str, other: str) -> bool:
    if family == "name":
        return _telling(view, one) <= _telling(view, other) or _telling(view, other) <= _telling(view, one)
    if family in _NAMED:
        return bool(_telling(view, one) & _telling(view, other))
    return one == other or (family == "identifier" and min(len(one), len(other)) > 3 and (one.endswith(other) or other.endswith(one)))


def _stated_date(view: View, span: Span, key: str) -> list[Fact]:
    """The meaning of words such as "before Easter", which the scanner does not take for a date."""
    sentence = view.scan.sentence_at(span)
    first, last = max(sentence.index_at(span.start), 0), sentence.index_at(span.end - 1)
    found = dated.meaning(sentence, first, last, view.schema, set()) if last >= first else None
    if not found and "due_date" in view.schema.fields and states_terms(sentence, sentence.within(span.start, span.end)):
        found = "due_date", HINT
    return [Fact(found[0], "date", span, sentence, found[1], key)] if found else []


def _plausible(view: View, name: str, family: str, span: Span) -> bool:
    """Whether a value may stand with no word saying what it is."""
    sentence = view.scan.sentence_at(span)
    tokens = sentence.within(span.start, span.end)
    signed = Zone.SIGNATURE in sentence.zones
    if family == "date":
        index = sentence.index_at(span.start)
        due = any("deadline" in at(sentence.tokens, i).tags for i in (index - 2, index - 1, index, *([] if sentence.text.isascii() else [index + len(tokens)])))
        return due and name in ("respond_by", "delivery_date", "due_date")
    if family == "identifier":
        return span.part == "subject" and name in ("rfq_number", "invoice_no") and not (view.items and view.items.at(span))
    if family == "person" and set(words(view.scan.folded(span))) <= set(words(view.scan.document.author.name)):
        return True
    if family in _NAMED:
        shaped = not any(token.tags & {"prose", "sign_off", "greeting"} or token.kind is Kind.DATE for token in tokens)
        capital = any(sentence.written(token)[0].isupper() or IS_HAN.match(token.text) for token in tokens if is_content(token))
        return shaped and len(tokens) < 16 and (signed or sentence.source.part.file is not None or capital if family in ("company", "person") else bool(capital) and not signed and (sentence.listed or name != "destination"))
    if family == "terms":
        return states_terms(sentence, tokens) and not view.facts.at(span) and not any(hit.tags & {"delivery_date", "other_date"} and "payment_terms" not in hit.tags and hit.end <= span.start and sentence.clause_of(hit) == tokens[0].clause for hit in sentence.cues)
    return family not in ("amount", "number", "quantity") or not view.schema.fields[name].labels


def _has_rival(view: View, name: str, key: str, best: list[Fact]) -> bool:
    """Two dates that both seem to be for delivery, with none for the quote, usually are one of each."""
    rivals = [fact for fact in view.facts.named(name) if fact.key not in ("", key) and not fact.old and best and fact.rank[:2] == best[0].rank[:2]]
    return any(fact.strength > CUE for fact in rivals) or (bool(rivals) and not all(view.facts.best(each) for each in AHEAD))


def judge(view: View, name: str, found: Finding) -> None:
    span, spec = found.span, view.schema.fields[name]
    assert span
    family = family_of(spec.type)
    here = view.facts.at(span) or (_stated_date(view, span, found.key) if family == "date" and not found.token else [])
    mine = [fact for fact in here if fact.name == name]
    foreign = [fact for fact in here if fact.name != name and fact.strength >= CUE and (fact.family == family or (family in _NAMED and fact.family in _NAMED and fact.name != OTHER and {family, fact.family} != {"name", "company"}))]
    best = view.facts.best(name)
    same = [fact for fact in best if fact in mine or agrees(view, family, fact.key, found.key)]
    firm = bool(best) and best[0].strength >= CUE

    if spec.type == "containers":
        numbers = set(found.normalized or ())
        found.doubts += ["superseded"] if any(fact.old and fact.key in numbers for fact in view.facts.named(name)) else []
        found.doubts += ["incomplete_list"] if {fact.key for fact in best} != numbers else []
        found.supported = True
    elif mine and all(fact.old for fact in mine) and not same:
        found.doubts.append("superseded")
    elif foreign and not (same and firm) and max(fact.strength for fact in foreign) > max((fact.strength for fact in mine), default=0):
        proven = any(fact.strength == LABEL and fact.name != OTHER and fact.family == family for fact in foreign)
        (found.faults if proven and not mine else found.doubts).append("other_role")
    elif firm and not same and not (mine and family in _FREE and max(fact.strength for fact in mine) >= CUE and Zone.QUOTED not in view.scan.zones(span)):
        found.doubts.append("quoted_history" if Zone.QUOTED in view.scan.zones(span) else "conflict")
    elif firm and family not in _FREE and any(not agrees(view, family, fact.key, best[0].key) for fact in best):
        found.doubts.append("conflict")
    elif family == "date" and found.key and name in AHEAD and _has_rival(view, name, found.key, best):
        found.doubts.append("conflict")
    elif mine or same:
        found.supported = True
        longer = [fact for fact in mine if family == "identifier" and fact.span.end > span.end]
        found.doubts += ["cut_short"] if longer else []
    elif not _plausible(view, name, family, span):
        found.doubts.append("unlabelled")
    if Zone.HEADER in view.scan.zones(span) and not found.supported and family not in ("person", "company"):
        found.doubts.append("quoted_history")
