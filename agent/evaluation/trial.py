"""Runs labelled mail through the flow and the checks, and tries every confidence threshold on the same answers."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.evaluation.labels import Case, cases_in
from agent.evaluation.scores import Scores
from agent.flow import Flow
from agent.flow.job import Answers
from config.errors import QuoteproofError
from config.settings import Settings, first_fault
from rules import confidence, hashing
from rules.record import OTHER, Result
from rules.routing import route

THRESHOLDS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class _Answer(BaseModel, extra="allow"):
    vote: int
    fault: str | None
    prompt: str | None
    calls: list[dict[str, Any]]


class _Recorded(BaseModel):
    raw: str
    answers: list[_Answer]


@dataclass
class Run:
    """What came of one case."""

    case: Case
    result: Result
    unheld: Result  # The same reading with no threshold.
    checked: list[Result]  # The label's own values, then each trap.
    answers: Answers

    def recording(self) -> str:
        raw = self.result.provenance["hashes"]["raw"]
        return json.dumps({"mail": self.case.mail.name, "raw": raw, "answers": self.answers}) + "\n"


@dataclass
class Report(Scores):
    thresholds: dict[float, Scores] = field(default_factory=dict)  # Empty if no value has a confidence.


class Trial:
    def __init__(self, settings: Settings, answers: Path | None = None) -> None:
        """With `answers`, a file of recordings stands in for the model."""
        self._desk = settings.desk
        self._flow = Flow(settings)
        self._unheld = Flow(settings.model_copy(update={"desk": self._desk.model_copy(update={"review_threshold": 0})}))
        self._recorded = _recordings(answers) if answers else None

    def check(self, cases: list[Case]) -> None:
        """Find a bad label before any tokens are spent."""
        for case in cases:
            try:
                for trap in (None, *case.label.traps):
                    self._flow.check(case.label.proposal(trap))
            except QuoteproofError as error:
                raise QuoteproofError(f"Bad label {case.mail.with_suffix('.json')}: {error}") from error

    def run(self, case: Case) -> Run:
        try:
            raw = case.mail.read_bytes()
        except OSError as error:
            raise QuoteproofError(f"Cannot read {case.mail}: {error.strerror}.") from error
        answers = None if self._recorded is None else self._recorded.get(hashing.of_bytes(raw))
        if self._recorded is not None and answers is None:
            raise QuoteproofError(f"No answers are recorded for {case.mail}.")
        name, label = case.mail.name, case.label
        outcome = self._flow.run(raw, name, answers=answers)
        unheld = self._unheld.run(raw, name, answers=outcome.answers) if outcome.answers else outcome
        proposals = [label.proposal(trap) for trap in (None, *label.traps)]
        checked = [] if label.kind == OTHER else self._flow.verify(raw, name, proposals)
        return Run(case, outcome.result, unheld.result, checked, outcome.answers)

    def report(self, runs: Iterable[Run]) -> Report:
        report = Report(thresholds={limit: Scores() for limit in sorted({*THRESHOLDS, self._desk.review_threshold})})
        any_confidence = False
        for run in runs:
            name, label = run.case.mail.stem, run.case.label
            report.add_reading(name, label, run.result)
            if run.checked:
                report.add_checks(name, label, run.checked[0], run.checked[1:])
            result = run.unheld
            has_confidence = any(value.confidence is not None for _, value in result.walk())
            any_confidence |= has_confidence
            for limit, scores in report.thresholds.items():
                if has_confidence:  # Thresholds rise, and a value once held stays held, so one result serves all.
                    confidence.apply(result, self._desk.model_copy(update={"review_threshold": limit}))
                    route(result, self._flow.schemas.get(result.kind))
                scores.add_reading(name, label, result)
        if not any_confidence:
            report.thresholds = {}
        return report


def evaluate(folder: Path, settings: Settings, answers: Path | None = None) -> Report:
    """Score a folder of labelled mail: `evaluate(folder, Settings()).figures["escaped"].hits`."""
    trial, cases = Trial(settings, answers), cases_in(folder)
    trial.check(cases)
    return trial.report(map(trial.run, cases))


def _recordings(path: Path) -> dict[str, Answers]:
    try:
        lines = [_Recorded.model_validate_json(line) for line in path.read_bytes().splitlines() if line.strip()]
    except OSError as error:
        raise QuoteproofError(f"Cannot read {path}: {error.strerror}.") from error
    except ValidationError as error:
        raise QuoteproofError(f"{path} is not a file of recorded answers: {first_fault(error)}.") from error
    return {line.raw: [answer.model_dump() for answer in line.answers] for line in lines}
