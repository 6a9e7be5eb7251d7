"""Counts the phrases that say what a mail is for."""

import re
from collections import Counter

from rules.analysis import Analysis
from rules.document import Zone
from rules.mentions.lexicon import phrases

_READ = 20_000  # Characters of each part that are enough to tell what it is.
_REPLY = re.compile(r"(?:re|aw|回复|答复) ?:")
_START_OF_CODE = re.compile(r"-?\d")


class Intents:
    """`intents["offer"]` is how many different phrases speak for an offer, outside quoted history."""

    def __init__(self, analysis: Analysis) -> None:
        self.titled: set[str] = set()  # In a subject written for this mail.
        self.stale: set[str] = set()  # In the subject of a reply, which may be about something else by now.
        own = tuple((kind, tuple(schema.cues)) for kind, schema in analysis.schemas.items() if schema.cues)
        found: set[tuple[str, str]] = set()
        for source in analysis.scan.sources.values():
            text, part = source.text[:_READ], source.part
            stale = part.id == "subject" and bool(analysis.document.references or _REPLY.match(text))
            for start, end, tags in phrases("intents", own).scan(text):
                # "CV-200" is no job application, though "RFQ-200" is a request.
                in_code = "request" not in tags and _START_OF_CODE.match(text, end)
                if in_code or part.zones_at(start) & {Zone.QUOTED, Zone.HEADER}:
                    continue
                if stale:
                    self.stale |= tags
                    continue
                found.update((tag, text[start:end]) for tag in tags)
                if part.format == "subject":
                    self.titled |= tags
        self._counts = Counter(tag for tag, _ in found)

    def __getitem__(self, intent: str) -> int:
        return self._counts[intent]

    def weight(self, intent: str) -> int:
        return self[intent] + (2 if intent in self.titled else 0)
