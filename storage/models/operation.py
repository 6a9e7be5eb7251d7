"""The audit trail, the health of outside services, and token use."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from storage.models.base import Base


class Event(Base):
    """Triggers refuse to change or delete a row."""

    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    actor: Mapped[str]
    action: Mapped[str]
    record_id: Mapped[int | None] = mapped_column(index=True)
    detail: Mapped[dict[str, Any]] = mapped_column(JSON)


class Health(Base):
    __tablename__ = "health"

    kind: Mapped[str] = mapped_column(primary_key=True)  # "mailbox" or "model".
    name: Mapped[str] = mapped_column(primary_key=True)  # A mailbox's key, or the model's name.
    checked_at: Mapped[datetime]
    ok_at: Mapped[datetime | None]
    failing_since: Mapped[datetime | None]  # The same for the whole of one outage, and None outside one.
    failures: Mapped[int]  # In a row.
    permanent: Mapped[bool]  # Waiting will not mend it, as with a wrong password.
    error: Mapped[str | None]


class Usage(Base):
    __tablename__ = "usage"

    day: Mapped[date] = mapped_column(primary_key=True)
    tokens: Mapped[int] = mapped_column(BigInteger)
