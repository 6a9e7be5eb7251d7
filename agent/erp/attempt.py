"""One try at one outbox row, by the holder of its request's lock."""

import logging
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy.orm import Session

from agent.erp import directory, outbox
from agent.service.desk import Desk
from config.errors import ServiceError
from connectors.erp.base import Connector, Parcel, Trail
from connectors.erp.http import Fault
from rules.hashing import of_data
from rules.matching import outgoing
from rules.matching.types import Sold
from storage import audit, records
from storage.database import DatabaseDown
from storage.erp import pushes
from storage.erp.directory import widen_history
from storage.models.base import now
from storage.models.erp import Delivered, Push, PushState
from storage.models.records import CLEARED, Record, State

log = logging.getLogger(__name__)

_FIRST_WAIT, _LONGEST_WAIT = 30, 3600
_LOOK_AGAIN = timedelta(minutes=1)


class Outcome(NamedTuple):
    record: int | None
    state: str  # sent, unchanged, held, failed, waiting or dropped
    message: str
    stop: bool = False  # The ERP is down or asks for a pause.


class _StaleCopy(Exception):
    """Matching needs newer customers and items."""


class Attempt:
    def __init__(self, desk: Desk, connector: Connector, record_id: int, forced: bool) -> None:
        self._desk, self._connector, self._id, self._forced = desk, connector, record_id, forced
        self._settings = connector.settings
        self._trail = Trail()
        self._request: int | None = None  # Set once the ERP may be called.
        self._row_as_of: datetime | None = None

    def run(self) -> Outcome | None:
        try:
            try:
                begun = self._begin()
            except _StaleCopy:
                directory.refresh_if_older(self._desk, self._settings, directory.freshness(self._settings))
                begun = self._begin()
            if not isinstance(begun, Parcel):
                return begun
            remark = self._connector.send(begun, self._trail, self._keep)
        except DatabaseDown:
            raise
        except ServiceError as error:
            return self._fail(error)
        except Exception as error:  # One row must not stop those behind it.
            log.error("Pushing record %d raised %s.", self._id, type(error).__name__)
            return self._fail(ServiceError(f"The push stopped with {type(error).__name__}."))
        return self._succeed(begun, remark)

    def _begin(self) -> Parcel | Outcome | None:
        """Check again that the record may leave, since it may have waited long."""
        desk = self._desk
        with desk.database.transaction() as session:
            record = records.lock(session, self._id)
            push = session.get(Push, self._id)
            if not push or not pushes.is_due(push, self._forced):
                return None
            self._row_as_of = push.changed_at
            known = session.get(Delivered, record.request_id)
            self._trail = Trail.model_validate_json(known.trail) if known else Trail()
            if record.state not in CLEARED:
                return self._set_aside(session, record, push)
            if records.message(session, self._id).purged_at or record.kind not in outbox.kinds(desk, self._settings):
                self._close(push, PushState.NOTICE, "Not sent: its content is deleted, or is not for this ERP.")
                return Outcome(self._id, "failed", push.message)
            result, approved = records.result(record), record.state == State.APPROVED
            plan = outbox.plan(session, desk, self._settings, record, result, approved)
            if plan.unsure:
                raise _StaleCopy
            if plan.flags:
                outbox.hold(session, record, plan.flags)
                return Outcome(self._id, "held", plan.flags[0].message)
            schema = desk.schemas[result.kind]
            result = outgoing.cleared(result, schema)
            parcel = Parcel(push.key, _delivery(push, record), self._id, approved, result, schema, plan.order)
            if known and known.content_hash == self._hash(parcel):
                self._close(push, PushState.SENT, "Nothing changed since the version that was sent.")
                return Outcome(self._id, "unchanged", push.message)
            # From here the ERP may have this version, whatever becomes of this process.
            known = known or Delivered(request_id=record.request_id, trail=self._trail.model_dump_json())
            known.record_id, known.content_hash, known.lines_hash = self._id, "", outgoing.lines_hash(result)
            session.add(known)
        self._request = record.request_id
        return parcel

    def _set_aside(self, session: Session, record: Record, push: Push) -> Outcome:
        """What becomes of the row of a version that is no longer the request."""
        later = [other for other in records.versions(session, record) if other.number > record.number]
        if any(other.state == State.REVIEW for other in later):
            self._close(push, PushState.WAITING, "Not sent, because a later mail waits for review.")
            push.attempts, push.due_at = 0, now() + _LOOK_AGAIN
            return Outcome(self._id, "waiting", push.message)
        replaced = any(other.state in CLEARED or other.intent == outbox.WITHDRAWAL for other in later)
        if record.state == State.SUPERSEDED and not replaced:
            self._close(push, PushState.NOTICE, "Not sent: a later mail replaced it and was then rejected.")
            return Outcome(self._id, "dropped", push.message)
        session.delete(push)
        return Outcome(self._id, "dropped", f"Not sent, because its state is now {record.state}.")

    def _hash(self, parcel: Parcel) -> str:
        order = parcel.order and parcel.order.model_dump(include={"customer", "lines"})
        return of_data([self._settings.kind, outgoing.content_hash(parcel.result), order])

    def _keep(self) -> None:
        with self._desk.database.transaction() as session:
            self._store_trail(session)

    def _store_trail(self, session: Session) -> Delivered:
        known = session.get_one(Delivered, self._request)
        known.trail = self._trail.model_dump_json()
        return known

    def _close(self, push: Push, state: PushState, message: str) -> None:
        push.state, push.message, push.changed_at = state, message, now()
        push.reference, push.link = self._trail.reference, self._trail.link

    def _own_row(self, session: Session) -> Push | None:
        """None if a person approved it anew meanwhile. Then this attempt's outcome is not the row's."""
        records.lock(session, self._id)
        push = session.get(Push, self._id)
        return push if push and push.changed_at == self._row_as_of else None

    def _succeed(self, parcel: Parcel, remark: str) -> Outcome:
        trail = self._trail
        with self._desk.database.transaction() as session:
            if push := self._own_row(session):
                push.attempts += 1
                self._close(push, PushState.SENT, remark)
            self._store_trail(session).content_hash = self._hash(parcel)
            if (order := parcel.order) and (customer := order.customer):
                sold = [Sold(customer.id, line.item.id, line.quantity, line.item.unit_id) for line in order.lines]
                widen_history(session, sold, pushed=True)
            audit.log(session, "pushed", self._id, erp=self._settings.kind, reference=trail.reference)
        return Outcome(self._id, "sent", "  ".join(filter(None, [trail.reference, trail.link, remark])))

    def _fail(self, error: ServiceError) -> Outcome:
        down = isinstance(error, Fault) and error.down
        with self._desk.database.transaction() as session:
            if push := self._own_row(session):
                wait = min(_FIRST_WAIT * 2 ** min(push.attempts, 10), _LONGEST_WAIT)
                push.attempts, push.due_at = push.attempts + 1, pushes.after(max(wait, error.retry_after or 0))
                self._close(push, PushState.FAILED if error.permanent else PushState.WAITING, str(error))
            if self._request:
                self._store_trail(session)
            if down:
                pushes.pause(session, directory.source(self._settings), error.retry_after or _FIRST_WAIT)
            if error.permanent:
                audit.log(session, "push_failed", self._id, erp=self._settings.kind)
        return Outcome(self._id, "failed", str(error), stop=down)


def _delivery(push: Push, record: Record) -> str:
    """The same on every retry, and new for each version and each approval."""
    approval = f"-{record.decided_at:%Y%m%d%H%M%S%f}" if record.decided_at else ""
    return f"{push.key}-{record.number}{approval}"
