"""Judges a header value by what the words around it make of it."""

from itertools import pairwise

from rules.analysis import View
from rules.checks.finding import Finding
from rules.checks.plausibility import NAMED, is_plausible
from rules.document import Span, Zone
from rules.facts import OTHER, Fact, dated
from rules.facts.fact import CUE, HINT, LABEL, family_of
from rules.facts.terms import states_terms
from rules.text import IS_HAN

_FREE = ("terms", "text", "product", "colors", "company", "person")  # These can be worded in several ways at once.
_COMMON = frozenset({"filler", "site", "legal_form", "street"})


def _telling(view: View, key: str) -> set[str]:
    parts = key.split()
    pieces = [a + b for a, b in pairwise(parts)] if IS_HAN.search(key) else parts
    return {piece for piece in pieces if not view.scan.style.terms.tags(piece) & _COMMON} or set(parts)


def agrees(view: View, family: str, one: str, other: str) -> bool:
    """Whether two keys can be the same value: "Leeds" and "our Leeds depot", or "PO4417" and "4417"."""
    if one == other:
        return True
    if family in NAMED:
        first, second = _telling(view, one), _telling(view, other)
        # Sister ships share a word, so a ship's or carrier's name must hold the other whole.
        return (first <= second or second <= first) if family == "name" else bool(first & second)
    shorter, longer = sorted((one, other), key=len)
    return family == "identifier" and len(shorter) > 3 and longer.endswith(shorter)


def _stated_date(view: View, span: Span, key: str) -> list[Fact]:
    """The meaning of words such as "before Easter", which the scanner does not take for a date."""
    sentence = view.scan.sentence_at(span)
    first, last = max(sentence.index_at(span.start), 0), sentence.index_at(span.end - 1)
    found = dated.meaning(sentence, first, last, view.schema, set()) if last >= first else None
    if not found and "due_date" in view.schema.fields and states_terms(sentence, sentence.within(span.start, span.end)):
        found = "due_date", HINT
    return [Fact(found[0], "date", span, sentence, found[1], key)] if found else []


class _Setting:
    """What the scanner found at a value's place, and what it found for the value's field."""

    def __init__(self, view: View, name: str, found: Finding, span: Span) -> None:
        self.view, self.name, self.key = view, name, found.key
        self.family = family_of(view.schema.fields[name].type)
        here = view.facts.at(span)
        if not here and self.family == "date" and not found.token:
            here = _stated_date(view, span, found.key)
        self.mine = [fact for fact in here if fact.name == name]
        self.foreign = [fact for fact in here if fact.name != name and self._competes(fact)]
        self.best = view.facts.best(name)
        self.confirmed = any(fact in self.mine or agrees(view, self.family, fact.key, self.key) for fact in self.best)
        self.firm = bool(self.best) and self.best[0].strength >= CUE
        self.strength = max((fact.strength for fact in self.mine), default=0)
        self.quoted = Zone.QUOTED in view.scan.zones(span)

    def _competes(self, fact: Fact) -> bool:
        """Words can be a person or a place, but not both. They can be a company and a carrier."""
        if fact.strength < CUE:
            return False
        families = {self.family, fact.family}
        return len(families) == 1 or (families <= set(NAMED) and fact.name != OTHER and families != {"name", "company"})

    def is_something_else(self) -> bool:
        return not (self.confirmed and self.firm) and any(fact.strength > self.strength for fact in self.foreign)

    def is_labelled_otherwise(self) -> bool:
        fields = [fact for fact in self.foreign if fact.name != OTHER and fact.family == self.family]
        return not self.mine and any(fact.strength == LABEL for fact in fields)

    def doubt(self) -> str | None:
        if self.firm and not self.confirmed:
            also_stated = self.family in _FREE and self.strength >= CUE and not self.quoted
            if not also_stated:
                return "quoted_history" if self.quoted else "conflict"
        return "conflict" if self._best_disagree() or self._has_rival_date() else None

    def _best_disagree(self) -> bool:
        if not self.firm or self.family in _FREE:
            return False
        return any(not agrees(self.view, self.family, fact.key, self.best[0].key) for fact in self.best)

    def _has_rival_date(self) -> bool:
        """A label does not outvote a plain sentence that gives another day."""
        if self.family != "date" or not self.key or not self.best:
            return False
        facts = self.view.facts
        alike = [fact for fact in facts.named(self.name) if not fact.old and fact.rank[:2] == self.best[0].rank[:2]]
        rivals = [fact for fact in alike if fact.key not in ("", self.key)]
        # Two dates that both seem to be for delivery, with none for the quote, usually are one of each.
        mixed_up = self.name in dated.AHEAD and not all(map(facts.best, dated.AHEAD))
        return any(mixed_up or fact.strength > CUE for fact in rivals)


def _judge_containers(view: View, name: str, found: Finding) -> None:
    numbers = set(found.normalized or ())
    found.supported = True
    if any(fact.old and fact.key in numbers for fact in view.facts.named(name)):
        found.doubts.append("superseded")
    if {fact.key for fact in view.facts.best(name)} != numbers:
        found.doubts.append("incomplete_list")


def judge(view: View, name: str, found: Finding, span: Span) -> None:
    if view.schema.fields[name].type == "containers":
        _judge_containers(view, name, found)
        return
    setting = _Setting(view, name, found, span)
    if setting.mine and all(fact.old for fact in setting.mine) and not setting.confirmed:
        found.doubts.append("superseded")
    elif setting.is_something_else():
        (found.faults if setting.is_labelled_otherwise() else found.doubts).append("other_role")
    elif doubt := setting.doubt():
        found.doubts.append(doubt)
    elif setting.mine or setting.confirmed:
        found.supported = True
        if setting.family == "identifier" and any(fact.span.end > span.end for fact in setting.mine):
            found.doubts.append("cut_short")
    elif not is_plausible(view, name, setting.family, span):
        found.doubts.append("unlabelled")
    if Zone.HEADER in view.scan.zones(span) and not found.supported and setting.family not in ("person", "company"):
        found.doubts.append("quoted_history")
