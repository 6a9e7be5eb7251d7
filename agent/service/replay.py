"""Stored mail under today's rules, offline. Nothing is written."""

from collections.abc import Iterator
from dataclasses import dataclass

from agent.service.desk import Desk
from agent.service.history import HOLDS
from rules.record import Field, Result
from rules.routing import route
from rules.thread import Earlier
from storage import audit, mail, records, threads


@dataclass(frozen=True)
class Change:
    what: str  # "kind", "route", "flags", or a field's path.
    before: str
    after: str
    corrected: bool = False  # A person has changed this field since.


@dataclass(frozen=True)
class _Then:
    """The thread as it stood when the mail was first read."""

    followed: Earlier | None

    def earlier(self, keys: list[str]) -> Earlier | None:
        return self.followed

    def may_spend(self) -> bool:
        return False


def replay(desk: Desk, record_id: int) -> list[Change] | None:
    """None if retention has deleted the mail."""
    with desk.database.reading() as session:
        record, stored = records.get(session, record_id), records.message(session, record_id)
        raw, answers = mail.raw(session, record_id), mail.answers(session, record_id)
        machine, current = records.machine_result(record), records.result(record)
        held = [code for event in audit.trail(session, record_id) for code in event.detail.get("reasons", ())]
        then = _Then(threads.as_of(session, record))
    if raw is None:
        return None
    today = desk.flow.run(raw, stored.source, then, kind=stored.forced_kind, answers=answers or []).result
    # What the ERP's catalogue or a reviewer's decision held is no matter of rules, so it stands.
    if standing := [flag for flag in machine.flags if flag.code in (*HOLDS, *held)]:
        today.flags += standing
        route(today, desk.schemas.get(today.kind))
    before, after = dict(_facts(machine)), dict(_facts(today))
    values = {path: field.value for path, field in machine.walk()}
    corrected = {path for path, field in current.walk() if field.value != values.get(path)}
    return [
        Change(what, before.get(what, ""), after.get(what, ""), what in corrected)
        for what in before | after
        if before.get(what, "") != after.get(what, "")
    ]


def _facts(result: Result) -> Iterator[tuple[str, str]]:
    yield "kind", result.kind
    yield "route", result.route
    yield "flags", ", ".join(sorted({flag.code for flag in result.flags}))
    yield from ((path, _fact(field)) for path, field in result.walk() if field.value is not None)


def _fact(field: Field) -> str:
    meaning = ", ".join(field.normalized) if isinstance(field.normalized, list) else field.normalized
    value = " ".join(word for word in (meaning or field.value, field.unit, field.currency) if word)
    packs = f" of {field.pack_size}" if field.pack_size else ""
    return f"{value}{packs} ({', '.join([field.status, *field.reasons])})"
