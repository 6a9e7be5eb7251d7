"""Who did what, and when. Rows outlive retention, so `detail` names fields and states but never quotes a mail."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from storage.models.base import now
from storage.models.operation import Event

MACHINE = "quoteproof"
_INSERT = insert(Event)


def log(session: Session, action: str, record_id: int | None = None, actor: str = MACHINE, **detail: Any) -> None:
    row = {"at": now(), "actor": actor, "action": action, "record_id": record_id, "detail": detail}
    session.connection().execute(_INSERT, row)


def trail(session: Session, record_id: int) -> Sequence[Event]:
    """Oldest first."""
    return session.scalars(select(Event).where(Event.record_id == record_id).order_by(Event.id)).all()
