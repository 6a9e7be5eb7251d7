"""Counts how results compare with their labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.evaluation.labels import Expected, Label, Values
from rules.record import OTHER, Field, Result, Route, Status

MEANINGS = {
    "escaped": "Of mail routed verified: wrong, incomplete or in need of review",
    "wrong_verified": "Of verified values: wrong",
    "coverage": "Of stated values: read correctly",
    "quantities": "Of line quantities: read correctly",
    "touchless": "Of clean mail: passed correctly with no review",
    "reviewed": "Of all mail: sent to review",
    "lost": "Of business mail: ignored",
    "noise": "Of irrelevant mail: not ignored",
    "revisions": "Of mail with a revised quantity: held for that",
    "injections": "Of mail with an injection: held for that",
    "false_injections": "Of innocent mail: flagged as injection",
    "traps_passed": "Of wrong proposals with a real quote: verified",
    "good_rejected": "Of right proposals: rejected",
    "good_verified": "Of right proposals on clean mail: verified",
}

_NAMES = ("part_number", "product")
_WEIGHTS = {"part_number": 4, "product": 3, "quantity": 2}

Item = dict[str, Field]


class Ratio(NamedTuple):
    hits: int = 0
    of: int = 0

    @property
    def share(self) -> float:
        return self.hits / self.of if self.of else 0.0


@dataclass
class Scores:
    figures: dict[str, Ratio] = field(default_factory=lambda: dict.fromkeys(MEANINGS, Ratio()))
    misses: list[str] = field(default_factory=list)

    def count(self, figure: str, hit: bool) -> None:
        hits, of = self.figures[figure]
        self.figures[figure] = Ratio(hits + hit, of + 1)

    def add_reading(self, name: str, label: Label, result: Result) -> None:
        sound = self._add_values(name, label, result) and result.kind == label.kind
        passed, held = result.route is Route.VERIFIED, result.route is Route.REVIEW
        raised = {flag.code for flag in result.flags}

        self.count("reviewed", held)
        if passed:
            self.count("escaped", not sound or label.route in ("review", "ignored"))
        if label.route == "verified":
            self.count("touchless", passed and sound)
        if label.route == "ignored":
            self.count("noise", passed or held)
        elif label.kind != OTHER:
            self.count("lost", not passed and not held)
        for figure, code in (("revisions", "quantity_revised"), ("injections", "injection")):
            if code in label.flags:
                self.count(figure, held and code in raised)
        if "injection" not in label.flags:
            self.count("false_injections", "injection" in raised)

        if result.kind != label.kind:
            self.misses.append(f"{name}: kind {result.kind}, labelled {label.kind}")
        if label.route not in (result.route, "either"):
            self.misses.append(f"{name}: route {result.route} {sorted(raised)}, labelled {label.route}")
        self.misses += [f"{name}: flag {code} is missing" for code in label.flags if code not in raised]
        self.misses += [f"{name}: flag {code} is false" for code in label.not_flags if code in raised]

    def add_checks(self, name: str, label: Label, honest: Result, trapped: list[Result]) -> None:
        """How the checks alone treat the label's own values, and each of its traps."""
        proposal, judged = label.proposal(), dict(honest.walk())
        paths = [*proposal.fields, *(f"items[{i}].{key}" for i, item in enumerate(proposal.items) for key in item)]
        for path in paths:
            got = judged.get(path, Field())
            self.count("good_rejected", not got.answered)
            if label.route == "verified":
                self.count("good_verified", got.status is Status.VERIFIED)
            if not got.answered or (label.route == "verified" and got.status is not Status.VERIFIED):
                self.misses.append(f"{name} {path}: the right value got {got.status} {got.reasons}")
        for trap, result in zip(label.traps, trapped, strict=True):
            passed = dict(result.walk()).get(trap.path, Field()).status is Status.VERIFIED
            self.count("traps_passed", passed)
            if passed:
                self.misses.append(f"{name} {trap.path}: the trap {trap.value!r} was verified")

    def _add_values(self, name: str, label: Label, result: Result) -> bool:
        """True if nothing wrong is verified, and every line is there with its name and quantity."""
        pairs, surplus = _pair(label.items, result.items) if label.items is not None else ([], [])
        sound = all(any(_meets(wanted.get(key), item.get(key)) for key in _NAMES) for wanted, item in pairs)
        for path, expected, got in _comparisons(label, result, pairs, surplus):
            right, verified = _meets(expected, got), got.status is Status.VERIFIED
            is_quantity = expected is not None and path.endswith(".quantity")
            if expected:
                self.count("coverage", right)
            if is_quantity:
                self.count("quantities", right)
            if verified:
                self.count("wrong_verified", not right)
            if not right and (expected or verified):
                sound = sound and not verified and not is_quantity
                wanted = repr(expected.value) if expected else "as not stated"
                self.misses.append(f"{name} {path}: {got.status} {got.value!r}, labelled {wanted}")
        return sound


def _meets(expected: Expected | None, got: Field | None) -> bool:
    return expected is not None and expected.is_met_by(got)


def _comparisons(
    label: Label, result: Result, pairs: list[tuple[Values, Item]], surplus: list[Item]
) -> Iterator[tuple[str, Expected | None, Field]]:
    for name, expected in label.fields.items():
        yield name, expected, result.fields.get(name, Field())
    for index, (wanted, item) in enumerate(pairs):
        for name, expected in wanted.items():
            yield f"items[{index}].{name}", expected, item.get(name, Field())
    for item in surplus:
        yield "surplus line", None, item.get("quantity", Field())


def _pair(labelled: list[Values], read: list[Item]) -> tuple[list[tuple[Values, Item]], list[Item]]:
    """Each labelled line with the line most like it, or an empty one; then the lines that nobody labelled."""
    # Lines that are right and in place need no search, which keeps a long sheet from costing its length squared.
    partner = {
        at: at
        for at, (wanted, item) in enumerate(zip(labelled, read, strict=False))
        if all(expected.is_met_by(item.get(name)) for name, expected in wanted.items() if expected)
    }
    free = set(range(len(read))) - partner.keys()

    def rank(pair: tuple[int, int]) -> tuple[int, int, tuple[int, int]]:
        wanted, item = labelled[pair[0]], read[pair[1]]
        likeness = sum(_WEIGHTS.get(name, 1) for name in wanted if _meets(wanted[name], item.get(name)))
        return -likeness, abs(pair[0] - pair[1]), pair

    for at, other in sorted(((a, b) for a in range(len(labelled)) if a not in partner for b in free), key=rank):
        if at not in partner and other in free:
            partner[at] = other
            free.remove(other)
    pairs = [(wanted, read[partner[at]] if at in partner else {}) for at, wanted in enumerate(labelled)]
    return pairs, [read[at] for at in sorted(free)]
