"""The outbox."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta

from sqlalchemy import and_, exists, or_, select, update
from sqlalchemy.orm import Session

from storage import records
from storage.database import upsert
from storage.models.base import now
from storage.models.erp import ErpStatus, Push, PushState
from storage.models.mail import Message
from storage.models.records import CLEARED, Record

UNSENT = (PushState.WAITING, PushState.FAILED)
_LONGEST_PAUSE = 24 * 3600
_STUBBORN = 3  # After this many attempts, a push that still waits is shown to people.


def key_of(session: Session, record: Record) -> str:
    """From the request's first mail, so that it is the same after a restore. Every ERP takes it unchanged."""
    return f"QP-{records.message(session, record.request_id).fingerprint[:20].upper()}"


def put(session: Session, record: Record, state: PushState, message: str = "") -> Push:
    """A record that was reopened and approved again keeps its row."""
    row = session.get(Push, record.id) or Push(record_id=record.id, request_id=record.request_id, reference="", link="")
    row.key, row.state, row.message, row.attempts = key_of(session, record), state, message, 0
    row.due_at = row.changed_at = now()
    session.add(row)
    return row


def due(session: Session, forced: bool) -> Sequence[tuple[int, int]]:
    """Record and request ids, oldest first."""
    ready = and_(Push.state == PushState.WAITING, Push.due_at <= now())
    rows = select(Push.record_id, Push.request_id).where(Push.state.in_(UNSENT) if forced else ready)
    return sorted((record, request) for record, request in session.execute(rows))


def is_due(push: Push, forced: bool) -> bool:
    return push.state in UNSENT if forced else push.state == PushState.WAITING and push.due_at <= now()


def everything(session: Session) -> Iterator[Push]:
    return iter(session.scalars(select(Push).order_by(Push.record_id), execution_options={"yield_per": 100}))


def missed(session: Session, kinds: Collection[str], since: datetime | None) -> Sequence[int]:
    """Records that were cleared while no ERP was configured."""
    rows = select(Record.id).join(Message).where(Record.state.in_(CLEARED), Record.kind.in_(kinds))
    rows = rows.where(Message.purged_at.is_(None), ~exists().where(Push.record_id == Record.id))
    if since:
        # A range of ids keeps an idle round from reading every record.
        recent = select(Message.id).where(Message.purged_at.is_(None), Message.stored_at >= since)
        first = session.scalar(recent.order_by(Message.stored_at).limit(1))
        if first is None:
            return []
        rows = rows.where(Record.id >= first)
    return sorted(session.scalars(rows))


def of_request(session: Session, request_id: int) -> Sequence[Push]:
    """Newest first."""
    return session.scalars(select(Push).where(Push.request_id == request_id).order_by(Push.record_id.desc())).all()


def troubled(session: Session, limit: int) -> Sequence[tuple[Push, Record]]:
    stubborn = and_(Push.state == PushState.WAITING, Push.attempts >= _STUBBORN)
    rows = select(Push, Record).join(Record).where(or_(Push.state.in_((PushState.FAILED, PushState.NOTICE)), stubborn))
    return [(push, record) for push, record in session.execute(rows.order_by(Push.record_id.desc()).limit(limit))]


def status(session: Session, source: str) -> ErpStatus:
    return session.get(ErpStatus, source, populate_existing=True) or ErpStatus(source=source)


def set_status(session: Session, source: str, **changes: object) -> None:
    row = upsert(session, ErpStatus).values(source=source, **changes)
    session.execute(row.on_conflict_do_update(index_elements=["source"], set_=changes))


def after(seconds: float) -> datetime:
    return now() + timedelta(seconds=min(seconds, _LONGEST_PAUSE))


def pause(session: Session, source: str, seconds: float) -> None:
    set_status(session, source, paused_until=after(seconds))


def resume(session: Session) -> None:
    session.execute(update(ErpStatus).values(paused_until=None))
