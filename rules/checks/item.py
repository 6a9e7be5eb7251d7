"""Checks the values of one item together, so that each rests on the item's own line."""

from collections import Counter
from functools import partial

from rules.checks import lines
from rules.checks.finding import Finding
from rules.checks.locating import Locator
from rules.items import Line
from rules.mentions.tokens import Token
from rules.record import Proposed

_IDENTITY = ("part_number", "product")


class ItemChecker:
    def __init__(self, locator: Locator) -> None:
        self.locator, self.view = locator, locator.view
        assert self.view.items
        self.items = self.view.items
        self._uses: Counter[Token] = Counter()
        self._lending: dict[object, list[Line]] = {}
        for line in self.items.lines:
            for name in _IDENTITY:
                if (span := line.values.get(name)) and not line.region.overlaps(span):
                    self._lending.setdefault(self.view.scan.sentence_at(span), []).append(line)

    def _homes(self, proposed: dict[str, Proposed]) -> list[Line]:
        """The lines that the item's code and name point to, those not yet taken first."""
        votes: Counter[Line] = Counter()
        for weight, name in zip((3, 2), _IDENTITY, strict=True):
            if given := proposed.get(name):
                places = [given.at] if given.at else self.locator.places(given.value) or self.locator.places(given.quote)
                lent = [line for span in places for line in self._lending.get(self.view.scan.sentence_at(span), []) if lines.holds(line, span)]
                for line in dict.fromkeys([*(line for span in places for line in self.items.at(span)), *lent]):
                    votes[line] += weight
        best = max((count for line, count in votes.items() if self.items.is_wanted(line)), default=max(votes.values(), default=0))
        return sorted((line for line, count in votes.items() if count >= best), key=lambda line: (not self.items.is_wanted(line), self._is_taken(line.quantity)))

    def _is_taken(self, token: Token | None) -> bool:
        return token is not None and self._uses[token] >= max(sum(map(self.items.is_wanted, self.items.counted_by(token))), 1)

    def _judge_quantity(self, homes: list[Line], copied: bool, found: Finding) -> None:
        lines.judge_quantity(self.view, found, homes, copied=copied)
        if self._is_taken(found.token) and not (found.token and found.token.form == "break"):
            found.doubts.append("used_twice")

    def check(self, proposed: dict[str, Proposed]) -> dict[str, Finding]:
        specs, homes = self.view.schema.items, self._homes(proposed)
        findings: dict[str, Finding] = {}
        line = next(iter(homes), None)
        if "quantity" in proposed:
            counts = [home.quantity.span for home in homes if home.quantity] or [each.quantity.span for each in self.items.lines[:20] if each.quantity]
            found = findings["quantity"] = self.locator.locate(proposed["quantity"], specs["quantity"], partial(self._judge_quantity, homes, proposed["quantity"].at is not None), [home.region for home in homes], counts)
            if found.token and not found.faults:
                self._uses[found.token] += 1
                own = [each for each in self.items.counted_by(found.token) if self.items.is_wanted(each)]
                line = next((each for each in own if each in homes), own[0] if own else line if found.doubts else None)
        for name, given in proposed.items():
            if name != "quantity":
                within = [line.region, *(span for span in line.values.values() if not span.overlaps(line.region))] if line else []
                likely = [line.values[name]] if line and name in line.values else []
                findings[name] = self.locator.locate(given, specs[name], partial(lines.judge_value, self.view, name, line=line), within, likely)
        if line and line.doubts and "product" in findings and proposed["product"].at:
            findings["product"].doubts += [doubt for doubt in line.doubts if doubt in ("unclear_line", "unlabelled")]
        named = [given.value for name, given in proposed.items() if name in _IDENTITY]
        if "product" in findings and "part_number" in specs and "part_number" not in findings and lines.leaves_out_code(self.view, line, named):
            findings["product"].doubts.append("code_left_out")
        return findings
