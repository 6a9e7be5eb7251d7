"""How each mailbox and the model last answered, and what the model has cost."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from storage.database import upsert
from storage.models.base import now
from storage.models.operation import Health, Usage

MAILBOX, MODEL = "mailbox", "model"


def succeeded(session: Session, kind: str, name: str) -> None:
    moment = now()
    state = {"checked_at": moment, "ok_at": moment, "failing_since": None, "failures": 0, "permanent": False}
    row = upsert(session, Health).values(kind=kind, name=name, **state)
    session.execute(row.on_conflict_do_update(index_elements=["kind", "name"], set_=state | {"error": None}))


def failed(session: Session, kind: str, name: str, error: str, permanent: bool = False) -> None:
    moment = now()
    state = {"checked_at": moment, "error": error, "permanent": permanent}
    row = upsert(session, Health).values(kind=kind, name=name, failing_since=moment, failures=1, **state)
    since = func.coalesce(Health.failing_since, row.excluded.failing_since)
    again = state | {"failures": Health.failures + 1, "failing_since": since}
    session.execute(row.on_conflict_do_update(index_elements=["kind", "name"], set_=again))


def services(session: Session) -> Sequence[Health]:
    """All that were ever tried, those since removed from the settings included."""
    return session.scalars(select(Health).order_by(Health.kind, Health.name)).all()


def spend(session: Session, day: date, tokens: int) -> None:
    row = upsert(session, Usage).values(day=day, tokens=tokens)
    session.execute(row.on_conflict_do_update(index_elements=["day"], set_={"tokens": Usage.tokens + tokens}))


def spent(session: Session, day: date) -> int:
    return session.scalar(select(Usage.tokens).where(Usage.day == day)) or 0
