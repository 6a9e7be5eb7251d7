"""All the facts of one mail, by field and by place."""

from collections import defaultdict

from config.schema import Schema
from rules.document import Span, Zone
from rules.facts import codes, companies, dated, labelled, people, places, terms
from rules.facts.dated import AHEAD
from rules.facts.fact import CUE, HINT, LABEL, OTHER, Fact
from rules.facts.parties import Author
from rules.mentions.scan import Scan

_BY_SEA_OR_AIR = ("bl_number", "booking_number", "awb_number", "container_no", "vessel")
_PORTS = ("port_of_loading", "port_of_discharge")
_TERMS = ("respond_by", "delivery_date", "destination", "incoterm", "payment_terms")


def _is_misplaced(fact: Fact, author: Author, *, parcel: bool) -> bool:
    """With no label, a parcel has no ports, and what a buyer only quotes, such as our own newsletter, sets no terms."""
    if fact.name in _PORTS:
        return parcel
    if fact.name in AHEAD and Zone.SIGNATURE in fact.sentence.zones:
        return fact.strength == CUE
    return fact.name in _TERMS and Zone.QUOTED in fact.sentence.zones and not author.wrote(fact.sentence)


def _find(scan: Scan, schema: Schema, own_domains: list[str]) -> list[Fact]:
    author = Author(scan, own_domains)
    found: list[Fact] = []
    for name, spec in schema.fields.items():
        if spec.type == "company":
            found += companies.find(scan, author, name)
        elif spec.type == "person":
            found += people.find(scan, author, name, schema)
    for sentence in scan.sentences:
        if sentence.tokens:
            for find in (dated.find, codes.find, labelled.find, places.find, terms.find):
                found += find(sentence, schema)
    names = {fact.name for fact in found if fact.strength > HINT}
    parcel = "tracking_number" in names and names.isdisjoint(_BY_SEA_OR_AIR)
    for fact in found:
        if fact.strength < LABEL and _is_misplaced(fact, author, parcel=parcel):
            fact.strength = HINT
    found += dated.in_columns(scan, schema)
    return places.join_lines(found, scan)


class Facts:
    def __init__(self, scan: Scan, schema: Schema, own_domains: list[str]) -> None:
        self._scan = scan
        self._named: dict[str, list[Fact]] = defaultdict(list)
        self._placed: dict[tuple[str, int], list[Fact]] = defaultdict(list)
        self._best: dict[str, list[Fact]] = {}
        self._keys: dict[str, set[str]] = defaultdict(set)
        for fact in _find(scan, schema, own_domains):
            self._named[fact.name].append(fact)
            self._placed[fact.span.part, fact.sentence.start].append(fact)
            self._keys[fact.name].add(fact.key)

    def named(self, name: str) -> list[Fact]:
        return self._named.get(name, [])

    def best(self, name: str) -> list[Fact]:
        """The statements that count for a field: the newest and best supported. They may disagree."""
        if name not in self._best:
            facts = [fact for fact in self.named(name) if not fact.old]
            top = max((fact.rank for fact in facts), default=None)
            self._best[name] = [fact for fact in facts if fact.rank == top]
        return self._best[name]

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
        return any(key in keys for name, keys in self._keys.items() if name != OTHER)

    def discard(self, name: str, keys: set[str]) -> None:
        for fact in self.named(name):
            if fact.key in keys:
                fact.name, fact.strength = OTHER, min(fact.strength, CUE)
        self._named[name] = [fact for fact in self.named(name) if fact.name == name]
        self._keys[name] -= keys
        self._best.pop(name, None)
