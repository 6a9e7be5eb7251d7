"""Chooses where in the mail a proposed value rests."""

from collections.abc import Callable, Iterable

from config.schema import FieldSpec
from rules.analysis import Analysis, View
from rules.checks.claim import NUMERIC, Claim
from rules.checks.finding import Finding
from rules.checks.grounding import ground
from rules.document import Span, Zone
from rules.record import Proposed
from rules.text import Haystack

_LONGEST = 4000  # Characters of a value or quote.
_MOST_PLACES = 40
_MISSES = {"quote_not_found", "number_not_in_quote", "value_not_in_quote"}

Judge = Callable[[Finding, Span], None]


def _merit(found: Finding) -> tuple[bool, bool, bool, bool]:
    return found.span is not None, not found.faults, not found.doubts, found.supported


class Locator:
    def __init__(self, analysis: Analysis, view: View) -> None:
        self.analysis, self.view, self.scan = analysis, view, view.scan
        flags = analysis.screening.flags
        self._planted = [flag.location.span for flag in flags if flag.code == "injection" and flag.location]

    def places(self, words: str, within: Iterable[Span] = ()) -> list[Span]:
        """Where some words stand: in the given stretches if they do, else anywhere. Whole words come first."""
        found = [
            Span(area.part, area.start + start, area.start + end)
            for area in within
            for start, end in Haystack(self.scan.sources[area.part].part.text[area.start : area.end]).find(words)
        ]
        if not found:
            found = [Span(part, *place) for part, text in self.analysis.haystacks.items() for place in text.find(words)]
        return sorted(found, key=lambda span: (self._is_inside_a_word(span), span.part == "subject"))[:_MOST_PLACES]

    def locate(
        self, proposed: Proposed, spec: FieldSpec, judge: Judge, within: list[Span], likely: list[Span]
    ) -> Finding:
        """The best reading of a proposal. `likely` are places where the scanner itself would look for the value."""
        if len(proposed.value) > _LONGEST or (len(proposed.quote) > _LONGEST and not proposed.at):
            return Finding(None, faults=["wrong_type"])
        claim = Claim(proposed.value, spec, self.scan.style)
        if proposed.at:
            best = self._best(claim, [proposed.at], judge)
            best.quote = self.scan.quote(proposed.at)
            return best
        best = self._best(claim, self.places(proposed.quote, within), judge)
        if within and (best.faults or best.doubts):
            best = max(best, self._best(claim, self.places(proposed.quote), judge), key=_merit)
        if best.faults and _MISSES.issuperset(best.faults):
            return self._anchor(claim, judge, within, likely) or best
        if best.quote and best.span:
            # A quote that stops short of its value, as "500 pcs" does of 1,500, is shown with the whole of it.
            start, end = min(best.quote.start, best.span.start), max(best.quote.end, best.span.end)
            best.quote = Span(best.quote.part, start, end)
        return best

    def _is_inside_a_word(self, span: Span) -> bool:
        text = self.scan.sources[span.part].text
        beside = text[span.start - 1 : span.start] + text[span.end : span.end + 1]
        return any(char.isascii() and char.isalnum() for char in beside)

    def _findings(self, claim: Claim, quotes: list[Span], judge: Judge) -> list[Finding]:
        findings = []
        for quote in quotes:
            for found in ground(self.scan, claim, quote):
                if fault := self._taint(found.span or quote):
                    found.faults = [fault]
                elif found.span and not found.faults:
                    judge(found, found.span)
                    if claim.spec.key and self.scan.sources[quote.part].part.ocr:
                        found.doubts.append("ocr")
                    if not found.doubts and Zone.STRUCK in self.scan.zones(found.span):
                        found.doubts.append("superseded")
                findings.append(found)
        return findings

    def _best(self, claim: Claim, quotes: list[Span], judge: Judge) -> Finding:
        if fault := claim.fault():
            return Finding(quotes[0] if quotes else None, faults=[fault])
        findings = self._findings(claim, quotes, judge)
        return max(findings, key=_merit) if findings else Finding(None, faults=["quote_not_found"])

    def _taint(self, span: Span) -> str | None:
        if any(map(span.overlaps, self._planted)):
            return "injection"
        # The scanner sees tainted text as blanks.
        source = self.scan.sources[span.part]
        blanked = source.text[span.start].isspace() and not source.part.text[span.start].isspace()
        return "hidden_text" if blanked else None

    def _anchor(self, claim: Claim, judge: Judge, within: list[Span], likely: list[Span]) -> Finding | None:
        """A good value with a bad quote stands, if exactly one place in the mail fits it."""
        # Numbers and dates may be written another way in the mail, so they are compared where the scanner found some.
        places = [*self.places(claim.value, within), *(likely if claim.spec.type in (*NUMERIC, "date") else [])]
        fitting = {found.span: found for found in self._findings(claim, places, judge) if all(_merit(found))}
        if len(fitting) != 1:
            return None
        [(span, found)] = fitting.items()
        assert span
        found.quote, found.anchored = self.scan.quote(span), True
        return found
