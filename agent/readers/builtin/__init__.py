"""The built-in reader: it proposes what the scanner found, and needs no key, download or network."""

from agent.readers.builtin.proposing import item, proposed
from config.schema import Schema
from rules.analysis import Analysis, View
from rules.document import Span
from rules.facts.fact import HINT
from rules.record import Proposal, Proposed

__all__ = ["read"]


def _holds(name: str, shorter: str) -> bool:
    """Whether a name has all the words of another, which may give initials."""
    return set(shorter.split()) <= {each for word in name.split() for each in (word, word[0])}


def _field(view: View, name: str) -> Proposed | None:
    facts = [fact for fact in view.facts.best(name) if fact.strength > HINT]
    if not facts:
        return None
    kind = view.schema.fields[name].type
    if kind == "containers":
        spans = list({fact.key: fact.span for fact in reversed(facts)}.values())[::-1]
        spans = sorted(span for span in spans if span.part == facts[0].span.part)
        whole = proposed(view.scan, Span(spans[0].part, spans[0].start, spans[-1].end))
        whole.value = ", ".join(map(view.scan.document.text, spans))
        return whole
    if kind in ("place", "company", "person"):
        # Of several wordings of one name, the fullest.
        first = facts[0].key
        facts = sorted(facts, key=lambda fact: -len(fact.key) if _holds(fact.key, first) else 0)
    in_text = [fact for fact in facts if fact.span.part != "subject" and fact.key == facts[0].key]
    return proposed(view.scan, (in_text or facts)[0].span)


def read(analysis: Analysis, schema: Schema) -> Proposal:
    view = analysis.view(schema)
    fields = {name: found for name in schema.fields if (found := _field(view, name))}
    items = [item(view.scan, schema, line) for line in view.items.lines] if view.items else []
    return Proposal(kind=schema.kind, fields=fields, items=items)
