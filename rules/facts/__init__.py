"""Finds what a mail states about each header field of a schema, and what it states about other things."""

from collections import defaultdict

from config.schema import Schema
from rules.document import Span
from rules.facts import dated, labelled, parties, places, terms
from rules.facts.fact import OTHER, Fact
from rules.mentions.scan import Scan

__all__ = ["OTHER", "Fact", "Facts"]


class Facts:
    def __init__(self, scan: Scan, schema: Schema, own_domains: list[str]) -> None:
        self._named: dict[str, list[Fact]] = defaultdict(list)
        self._placed: dict[tuple[str, int], list[Fact]] = defaultdict(list)
        found = list(parties.find(scan, schema, own_domains))
        for sentence in scan.sentences:
            if sentence.tokens:
                for finder in (dated, labelled, places, terms):
                    found += finder.find(sentence, schema)
        found += dated.in_columns(scan, schema)
        for fact in places.join_lines(found, scan):
            self._named[fact.name].append(fact)
            self._placed[fact.span.part, fact.sentence.start].append(fact)
        self._scan = scan

    def named(self, name: str) -> list[Fact]:
        return self._named.get(name, [])

    def best(self, name: str) -> list[Fact]:
        """The statements that count for a field: the newest and best supported. They may disagree."""
        facts = [fact for fact in self.named(name) if not fact.old]
        top = max((fact.rank for fact in facts), default=None)
        return [fact for fact in facts if fact.rank == top]

    def at(self, span: Span) -> list[Fact]:
        sentence = self._scan.sentence_at(span)
        found: list[Fact] = []
        for _ in range(places.MOST_LINES):  # An address starts some lines above.
            found += [fact for fact in self._placed.get((span.part, sentence.start), []) if fact.span.overlaps(span)]
            if not (sentence.heading and sentence.previous):
                break
            sentence = sentence.previous
        return found

    def states(self, key: str) -> bool:
        """Whether a value is that of some field."""
        return any(fact.key == key for name, facts in self._named.items() if name != OTHER for fact in facts)

    def discard(self, name: str, keys: set[str]) -> None:
        for fact in self.named(name):
            if fact.key in keys:
                fact.name, fact.strength = OTHER, min(fact.strength, 2)
        self._named[name] = [fact for fact in self.named(name) if fact.name == name]
