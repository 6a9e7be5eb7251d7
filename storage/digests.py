"""Claims on digests and alerts, and what happened between two digests."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from storage.database import upsert
from storage.listing import CURRENT
from storage.models.digests import Notice
from storage.models.mail import Message, Stage
from storage.models.operation import Event
from storage.models.records import Record, State

DIGEST, ALERT = "digest", "alert"


def claim(session: Session, kind: str, key: str, moment: datetime, until: datetime) -> Notice | None:
    """None if it is done, or not to be tried yet. The claim lapses at `until`, in case its holder dies."""
    row = upsert(session, Notice).values(key=key, kind=kind, token=uuid4().hex, attempts=1, due_at=until, sent=False)
    again = row.on_conflict_do_update(
        index_elements=["key"],
        set_={"attempts": Notice.attempts + 1, "due_at": until},
        where=Notice.done_at.is_(None) & (Notice.due_at <= moment),
    )
    return session.get(Notice, key) if session.scalar(again.returning(Notice.key)) else None


def finish(session: Session, notice: Notice, moment: datetime, *, sent: bool) -> None:
    """A digest tells all there is, so it also settles earlier ones that failed."""
    if notice.kind == DIGEST:
        session.execute(update(Notice).where(Notice.kind == DIGEST, Notice.done_at.is_(None)).values(done_at=moment))
    session.execute(update(Notice).where(Notice.key == notice.key).values(done_at=moment, sent=sent, error=None))


def postpone(session: Session, notice: Notice, until: datetime, error: str) -> None:
    session.execute(update(Notice).where(Notice.key == notice.key).values(due_at=until, error=error))


def unfinished(session: Session) -> Notice | None:
    rows = select(Notice).where(Notice.kind == DIGEST, Notice.done_at.is_(None))
    return session.scalar(rows.order_by(Notice.key).limit(1))


def last(session: Session, *, sent: bool = False) -> datetime | None:
    """When the last period ended; with `sent`, the last one whose digest went out."""
    rows = select(func.max(Notice.done_at)).where(Notice.kind == DIGEST)
    return session.scalar(rows.where(Notice.sent) if sent else rows)


def waiting(session: Session, since: datetime | None, limit: int) -> tuple[list[tuple[Record, bool]], int]:
    """Held records, each with whether it is new, and how many there are. A backlog must not crowd the new ones out."""
    held, new = Record.state == State.REVIEW, _read_since(since).label("is_new")
    rows = session.execute(select(Record, new).where(held).order_by(new.desc(), Record.urgency, Record.id).limit(limit))
    return [(record, is_new) for record, is_new in rows], session.scalar(select(func.count()).where(held)) or 0


def routes(session: Session, since: datetime | None) -> dict[str, int]:
    """How much mail was read since then, by the machine's route."""
    rows = select(Record.route, func.count()).where(_read_since(since)).group_by(Record.route)
    return dict(session.execute(rows).all())


def shipments(session: Session, since: datetime | None) -> list[tuple[Record, list[Record]]]:
    """Each shipment with news since then, and its earlier versions from the last one known then, oldest first."""
    news = (Record.kind == "shipping") & _read_since(since)
    rows = select(Record, news).where(Record.request_id.in_(select(Record.request_id).where(news).correlate(None)))
    chains: dict[int, list[Record]] = {}
    for record, new in session.execute(
        rows.where(Record.state != State.REJECTED, Record.eta.is_not(None)).order_by(Record.id)
    ):
        if not new:
            chains[record.request_id] = []
        chains.setdefault(record.request_id, []).append(record)
    return [(chain[-1], chain[:-1]) for chain in chains.values() if chain[-1].state in CURRENT]


def failed_mail(session: Session, since: datetime | None, limit: int) -> tuple[Sequence[Message], int]:
    """The newest of the mail that failed since then, and how much there is."""
    rows = select(Message).where(Message.stage == Stage.FAILED)
    if since:
        rows = rows.where((Message.stored_at > since) | Message.id.in_(_since("failed", since)))
    total = session.scalar(select(func.count()).select_from(rows.subquery())) or 0
    return session.scalars(rows.order_by(Message.id.desc()).limit(limit)).all(), total


def _read_since(since: datetime | None) -> Any:
    # A mail can wait long between being stored and being read, so only the audit trail has the right time.
    if since is None:
        return Record.id.is_not(None)
    return Record.id.in_(_since("read", since))


def _since(action: str, since: datetime) -> Any:
    return select(Event.record_id).where(Event.action == action, Event.at > since)
