"""Which of a schema's own rules a record breaks, with a person's corrections in it."""

from typing import NamedTuple

from agent.review import paths
from config.schema import Schema
from rules import custom
from rules.record import Result, Status

RULE = "rule"  # The flag of a rule that names no field.


class Breach(NamedTuple):
    path: str  # Empty for a rule on the whole mail.
    reason: str
    rejects: bool = False

    def without_line(self, line: int) -> "Breach | None":
        moved = paths.after_removal(self.path, line)
        return None if moved is None else self._replace(path=moved)


def find(result: Result, schema: Schema | None) -> list[Breach]:
    if not (schema and schema.rules):
        return []
    trial = result.model_copy(update={"flags": []}).model_copy(deep=True)
    for _, field in trial.walk():
        field.reasons = []
    custom.apply(trial, schema)
    reasons = {rule.reason for rule in schema.rules}
    return [Breach("", flag.message) for flag in trial.flags] + [
        Breach(path, reason, field.status is Status.REJECTED)
        for path, field in trial.walk()
        for reason in field.reasons
        if reason in reasons
    ]
