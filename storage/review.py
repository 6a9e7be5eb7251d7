"""Queries of the review desk."""

from collections.abc import Sequence

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from storage.models.mail import Message
from storage.models.records import Record, State
from storage.models.review import Correction


def corrections(session: Session, record_id: int) -> Sequence[Correction]:
    """Oldest first."""
    return session.scalars(select(Correction).where(Correction.record_id == record_id).order_by(Correction.id)).all()


def following(session: Session, record: Record) -> int | None:
    """The next record in the queue. After the last comes the first, so that skipped ones come round again."""
    waiting = select(Record.id).where(Record.state == State.REVIEW, Record.id != record.id)
    waiting = waiting.order_by(Record.urgency, Record.id).limit(1)
    same_day = waiting.where(Record.urgency == record.urgency, Record.id > record.id)
    later = waiting.where(Record.urgency > record.urgency)
    return session.scalar(same_day) or session.scalar(later) or session.scalar(waiting)


def judged(session: Session) -> Sequence[int]:
    """The records that a person decided or gave a kind, and whose mail is still stored."""
    by_a_person = or_(Record.decided_at.is_not(None), Message.forced_kind.is_not(None))
    rows = select(Record.id).join(Message).where(by_a_person, Message.purged_at.is_(None))
    return session.scalars(rows.order_by(Record.id)).all()
