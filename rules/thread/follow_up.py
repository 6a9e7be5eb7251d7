"""What a later mail says in its own words, apart from the history that it quotes."""

import re
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from rules.document import Document, Span, Zone
from rules.guards.wording import phrases, plain
from rules.record import Field, Result
from rules.thread.links import bare_subject

_CLAUSE = re.compile(r"(?:[^.,;!?。\n]|[.,](?=[0-9a-z]))+")
_MOST_TEXT = 20_000  # What a follow-up is for stands at its top.


class Earlier(NamedTuple):
    message: int
    result: Result
    domains: frozenset[str]  # Those that have written in the thread.
    sent_at: datetime | None = None


class FollowUp:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._parts = {part.id: part for part in document.parts}
        self.subject, prefixed = bare_subject(document.subject)
        self.replies = prefixed or bool(document.references)
        body = self._parts.get("body")
        own = body.masked(Zone.QUOTED, Zone.HEADER, Zone.SIGNATURE, Zone.HIDDEN) if body else ""
        self.text = plain(own[:_MOST_TEXT])
        self._hits = phrases("thread").scan(self.text)
        hits = self._hits if self.replies else self._hits + phrases("thread").scan(plain(document.subject))
        self._tags = {tag for hit in hits for tag in hit.tags}

    def says(self, *tags: str) -> bool:
        return not self._tags.isdisjoint(tags)

    def states(self, field: Field | None) -> bool:
        """Whether a value stands in this mail's own words. Quoted history and a reply's subject may be out of date."""
        if field is None or field.value is None:
            return False
        if (place := field.location) is None or (part := self._parts.get(place.part)) is None:
            return True
        return not (self.replies and part.id == "subject") and Zone.QUOTED not in part.zones_at(place.start)

    def clauses(self, tag: str) -> list[Span]:
        """The clauses of the body that hold a phrase with this tag."""
        starts = {hit.start for hit in self._hits if tag in hit.tags}
        return [span for span in self._clauses if not starts.isdisjoint(range(span.start, span.end))] if starts else []

    def clause_of(self, field: Field | None) -> Span | None:
        """The clause of the body in which a value stands."""
        if not (field and field.location and field.location.part == "body"):
            return None
        start = field.location.start + max(0, (field.quote or "").find(field.value or ""))
        return next((span for span in self._clauses if span.start <= start < span.end), None)

    @cached_property
    def _clauses(self) -> list[Span]:
        return [Span("body", each.end() - len(each[0].lstrip()), each.end()) for each in _CLAUSE.finditer(self.text)]

    @cached_property
    def generic(self) -> bool:
        """Whether the subject is one that any request might have."""
        hits = phrases("thread").scan(self.subject)
        covered = "".join(self.subject[hit.start : hit.end] for hit in hits if "generic" in hit.tags)
        return covered.replace(" ", "") == self.subject.replace(" ", "")
