"""Chooses where in the mail a proposed value rests."""

from collections.abc import Callable, Iterable

from config.schema import FieldSpec
from rules.analysis import Analysis, View
from rules.checks.finding import Finding
from rules.checks.grounding import NUMERIC, Claim, ground
from rules.document import Span, Zone
from rules.record import Proposed
from rules.text import Haystack

LONGEST = 4000  # Characters of a value or quote.
_MOST_PLACES = 40
_MISSES = {"quote_not_found", "number_not_in_quote", "value_not_in_quote"}

Judge = Callable[[Finding], None]


class Locator:
    def __init__(self, analysis: Analysis, view: View) -> None:
        self.analysis, self.view, self.scan = analysis, view, view.scan
        self._planted = [flag.location.span for flag in analysis.screening.flags if flag.code == "injection" and flag.location]

    def places(self, words: str, within: Iterable[Span] = ()) -> list[Span]:
        """Where some words stand: in the given stretches if they do, else anywhere. Whole words come first."""
        sources = self.scan.sources
        found = [
            Span(area.part, area.start + start, area.start + end)
            for area in within
            for start, end in Haystack(sources[area.part].part.text[area.start : area.end]).find(words)
        ] or [Span(part, *place) for part, haystack in self.analysis.haystacks.items() for place in haystack.find(words)]

        def cuts(span: Span) -> bool:
            text = sources[span.part].text
            return any(char.isascii() and char.isalnum() for char in text[span.start - 1 : span.start] + text[span.end : span.end + 1])

        return sorted(found, key=lambda span: (cuts(span), span.part == "subject"))[:_MOST_PLACES]

    def locate(self, proposed: Proposed, spec: FieldSpec, judge: Judge, within: list[Span], likely: list[Span]) -> Finding:
        """The best reading of a proposal. `likely` are places where the scanner itself would look for the value."""
        if max(len(proposed.value), 0 if proposed.at else len(proposed.quote)) > LONGEST:
            return Finding(None, faults=["wrong_type"])
        claim = Claim(proposed.value, spec, self.scan.style)
        if proposed.at:
            best = self._best(claim, [proposed.at], judge)
            best.quote = self.scan.quote(proposed.at)
            return best
        best = self._best(claim, self.places(proposed.quote, within), judge)
        if within and best.merit < (True, True, True, False):
            best = max(best, self._best(claim, self.places(proposed.quote), judge), key=lambda found: found.merit)
        if best.faults and set(best.faults) <= _MISSES:
            return self._anchor(claim, judge, within, likely) or best
        if best.quote and best.span and not (best.quote.start <= best.span.start and best.span.end <= best.quote.end):
            best.quote = Span(best.quote.part, min(best.quote.start, best.span.start), max(best.quote.end, best.span.end))
        return best

    def _findings(self, claim: Claim, quotes: list[Span], judge: Judge) -> list[Finding]:
        findings = []
        for quote in quotes:
            for found in ground(self.scan, claim, quote):
                if fault := self._tainted(found.span or quote):
                    found.faults = [fault]
                elif found.span and not found.faults:
                    judge(found)
                    found.doubts += ["ocr"] if claim.spec.key and self.scan.sources[quote.part].part.ocr else []
                    struck = Zone.STRUCK in self.scan.zones(found.span) and not found.doubts
                    found.doubts += ["superseded"] if struck else []
                findings.append(found)
        return findings

    def _best(self, claim: Claim, quotes: list[Span], judge: Judge) -> Finding:
        if fault := claim.fault():
            return Finding(quotes[0] if quotes else None, faults=[fault])
        return max(self._findings(claim, quotes, judge), key=lambda found: found.merit, default=Finding(None, faults=["quote_not_found"]))

    def _tainted(self, span: Span) -> str | None:
        if any(span.overlaps(each) for each in self._planted):
            return "injection"
        if Zone.HIDDEN in self.scan.zones(span) or any(each.part == span.part and each.start <= span.start < each.end for each in self.analysis.screening.tainted):
            return "hidden_text"
        return None

    def _anchor(self, claim: Claim, judge: Judge, within: list[Span], likely: list[Span]) -> Finding | None:
        """A good value with a bad quote stands, if exactly one place in the mail fits it."""
        # Numbers and dates may be written another way in the mail, so they are compared where the scanner found some.
        places = [*self.places(claim.value, within), *(likely if claim.spec.type in (*NUMERIC, "date") else [])]
        fitting = {found.span: found for found in self._findings(claim, places, judge) if all(found.merit)}
        if len(fitting) != 1:
            return None
        [(span, found)] = fitting.items()
        assert span
        found.quote, found.anchored = self.scan.quote(span), True
        return found
