"""Checks the values of one item together, so that each rests on the item's own line."""

from collections import Counter, defaultdict
from functools import partial

from rules.checks.finding import Finding
from rules.checks.lines import LineJudge, holds
from rules.checks.locating import Locator
from rules.document import Span
from rules.items import Items, Line
from rules.mentions.identifiers import bare
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Token
from rules.record import Proposed

_IDENTITY = {"part_number": 3, "product": 2}  # With how much each counts in finding the item's line.
_MOST_ANCHORS = 20


class ItemChecker:
    def __init__(self, locator: Locator, items: Items) -> None:
        self.locator, self.items, self.scan = locator, items, locator.scan
        self.specs = locator.view.schema.items
        self.judge = LineJudge(locator.view, items)
        self._uses: Counter[Token] = Counter()
        # Lines that take their name from another sentence, by that sentence.
        self._borrowers: dict[Sentence, list[Line]] = defaultdict(list)
        for line in items.lines:
            for name in _IDENTITY:
                if (span := line.values.get(name)) and not line.region.overlaps(span):
                    self._borrowers[self.scan.sentence_at(span)].append(line)

    def check(self, proposed: dict[str, Proposed]) -> dict[str, Finding]:
        homes = self._homes(proposed)
        findings: dict[str, Finding] = {}
        line = next(iter(homes), None)
        if "quantity" in proposed:
            findings["quantity"], line = self._quantity(proposed["quantity"], homes)
        within = (
            [line.region, *(span for span in line.values.values() if not span.overlaps(line.region))] if line else []
        )
        for name, given in proposed.items():
            if name != "quantity":
                likely = [line.values[name]] if line and name in line.values else []
                judge = partial(self.judge.value, name, line)
                findings[name] = self.locator.locate(given, self.specs[name], judge, within, likely)
        if line and "product" in findings:
            findings["product"].doubts += self._doubts_of_name(line, proposed)
        return findings

    def _lines_with(self, given: Proposed) -> list[Line]:
        places = [given.at] if given.at else self.locator.places(given.value) or self.locator.places(given.quote)
        lines = [line for span in places for line in self.items.at(span)]
        for span in places if self._borrowers else ():
            lines += [line for line in self._borrowers.get(self.scan.sentence_at(span), []) if holds(line, span)]
        return list(dict.fromkeys(lines))

    def _homes(self, proposed: dict[str, Proposed]) -> list[Line]:
        """The lines that the item's code and name point to, those not yet taken first."""
        count = proposed.get("quantity")
        if count and count.at and (own := self._copied_from(count.at, proposed)):
            return own
        votes: Counter[Line] = Counter()
        for name, weight in _IDENTITY.items():
            for line in self._lines_with(proposed[name]) if name in proposed else ():
                votes[line] += weight
        wanted = [votes[line] for line in votes if self.items.is_wanted(line)]
        best = max(wanted or votes.values(), default=0)
        homes = [line for line, count in votes.items() if count >= best]
        return sorted(homes, key=lambda line: (not self.items.is_wanted(line), self._is_taken(line.quantity)))

    def _copied_from(self, count: Span, proposed: dict[str, Proposed]) -> list[Line]:
        """The scanner's own line, if the item is a copy of it."""
        spans = {name: proposed[name].at for name in _IDENTITY if name in proposed}
        lines = [line for token in self.scan.tokens(count) for line in self.items.counted_by(token)]
        copies = [line for line in lines if all(line.values.get(name) == span for name, span in spans.items())]
        return [line for line in copies if self.items.is_wanted(line)][:1] if spans else []

    def _wanted(self, token: Token) -> list[Line]:
        return [line for line in self.items.counted_by(token) if self.items.is_wanted(line)]

    def _is_taken(self, token: Token | None) -> bool:
        return token is not None and self._uses[token] > 0 and self._uses[token] >= len(self._wanted(token))

    def _quantity(self, given: Proposed, homes: list[Line]) -> tuple[Finding, Line | None]:
        """The finding, and the line that the item's other values must belong to."""

        def judge(found: Finding, _: Span) -> None:
            self.judge.quantity(homes, given.at is not None, found)
            if found.token and found.token.form != "break" and self._is_taken(found.token):
                found.doubts.append("used_twice")

        counts = [line.quantity.span for line in homes if line.quantity]
        counts = counts or [line.quantity.span for line in self.items.lines[:_MOST_ANCHORS] if line.quantity]
        found = self.locator.locate(given, self.specs["quantity"], judge, [line.region for line in homes], counts)
        home = next(iter(homes), None)
        if found.token is None or found.faults:
            return found, home
        self._uses[found.token] += 1
        if own := self._wanted(found.token):
            return found, next((line for line in own if line in homes), own[0])
        return found, home if found.doubts else None

    def _doubts_of_name(self, line: Line, proposed: dict[str, Proposed]) -> list[str]:
        guessed = [doubt for doubt in line.doubts if doubt in ("unclear_line", "unlabelled")]
        doubts = guessed if proposed["product"].at else []
        code = line.values.get("part_number") if "part_number" in self.specs and "part_number" not in proposed else None
        if code and bare(self.scan.folded(code)) not in bare(proposed["product"].value):
            doubts.append("code_left_out")
        return doubts
