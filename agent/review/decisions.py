"""Approving, rejecting and reopening a record, and having mail read again."""

from collections.abc import Callable, Iterator, Mapping

from agent.erp import outbox
from agent.review import paths
from agent.review.corrections import Draft, held
from agent.service.desk import Desk
from config.errors import QuoteproofError
from config.schema import Schema
from rules import routing
from rules.record import Result, Route, Status
from storage import audit, mail, records
from storage.models.base import now
from storage.models.records import CLEARED, State

REOPENS = (*CLEARED, State.REJECTED)


def obstacles(result: Result, schema: Schema | None) -> list[str]:
    """Plain sentences on why a record cannot be approved yet."""
    if schema is None:
        return ["Say what kind of mail this is, or reject it."]
    return routing.blockers(result, schema) or list(_unclear(result, schema))


def _unclear(result: Result, schema: Schema) -> Iterator[str]:
    for path, field in result.walk():
        if field.status is Status.REVIEW and field.normalized is None:
            yield f"{paths.title(schema, path)} is unclear. Correct, confirm or clear it."


def _stamp(result: Result, decision: State, actor: str) -> None:
    result.provenance["review"] = {"decision": decision.value, "by": actor, "at": now().isoformat(timespec="seconds")}


def approve(
    desk: Desk, record_id: int, actor: str, version: int | None = None, typed: Mapping[str, str] | None = None
) -> list[str]:
    """Returns the names of the values that were left out because they failed a check.

    `typed` corrects values by path first, or clears them if empty. A refused approval keeps none of that, unless it
    is refused because they break one of the schema's rules: then they are kept, for a second look.
    """
    with desk.database.transaction() as session:
        draft = Draft(session, desk, held(session, record_id, version), actor)
        for path, text in (typed or {}).items():
            draft.apply("correct" if text.strip() else "clear", path, text, {})
        broken = draft.recompute()
        if not broken:
            return _approve(draft)
        records.correct(session, draft.record, draft.result)
    reasons = " ".join(dict.fromkeys(breach.reason for breach in broken))
    raise QuoteproofError(f"Record {record_id} is corrected but not approved, since it now breaks a rule: {reasons}")


def _approve(draft: Draft) -> list[str]:
    session, record, result = draft.session, draft.record, draft.result
    if found := obstacles(result, draft.schema):
        more = f" And {len(found) - 3} more." if len(found) > 3 else ""
        raise QuoteproofError(f"Record {record.id} cannot be approved yet. {' '.join(found[:3])}{more}")
    left_out = [paths.title(draft.schema, path) for path, field in result.walk() if field.status is Status.REJECTED]
    draft.accept()
    result.route = Route.VERIFIED
    _stamp(result, State.APPROVED, draft.actor)
    records.correct(session, record, result)
    records.decide(session, record, State.APPROVED, draft.actor)
    outbox.admit(session, draft.desk, record, result, approved=True)
    return left_out


def reject(desk: Desk, record_id: int, actor: str, version: int | None = None) -> int | None:
    """Returns the earlier version that is closed with it, if any."""
    with desk.database.transaction() as session:
        record = held(session, record_id, version)
        closed = records.closed_by_rejection(session, record)
        result = records.result(record)
        _stamp(result, State.REJECTED, actor)
        records.correct(session, record, result)
        records.decide(session, record, State.REJECTED, actor)
    return closed


def reopen(desk: Desk, record_id: int, actor: str, version: int | None = None) -> None:
    """Put a decided or verified record back in the queue. What the ERP already holds stays until the next approval."""
    with desk.database.transaction() as session:
        record = records.lock(session, record_id, version)
        if record.state not in REOPENS or records.versions(session, record)[-1] is not record:
            raise records.Conflict(f"Record {record_id} is not the last word on its request, or not decided yet.")
        if records.message(session, record_id).purged_at:
            raise records.Conflict(f"The content of mail {record_id} has been deleted.")
        result = records.result(record)
        result.route = Route.REVIEW
        result.provenance.pop("review", None)
        record.state, record.decided_at, record.decided_by = State.REVIEW, None, None
        record.reason = f"Reopened by {actor}."
        records.correct(session, record, result)
        if record.earlier_id:
            records.supersede(session, records.lock(session, record.earlier_id), record.id)
        audit.log(session, "reopened", record_id, actor)


DECISIONS: dict[str, Callable[[Desk, int, str, int], object]] = {"approve": approve, "reject": reject, "reopen": reopen}


def rescue(desk: Desk, record_id: int, kind: str, actor: str) -> None:
    """Read ignored or unclassified mail again, as this kind."""
    if kind not in desk.schemas:
        raise QuoteproofError(f"Unknown kind {kind[:40]!r}. Known kinds: {', '.join(desk.schemas)}.")
    with desk.database.transaction() as session:
        mail.rescue(session, record_id, kind, actor)
    _read(desk, record_id)


def retry(desk: Desk, message_id: int, actor: str) -> None:
    """Read failed mail again."""
    with desk.database.transaction() as session:
        mail.retry(session, message_id, actor)
    _read(desk, message_id)


def _read(desk: Desk, message_id: int) -> None:
    # Imported here, so that an approval from the terminal does not wait for the parsers to load.
    from agent.service.processing import process

    process(desk, message_id)
