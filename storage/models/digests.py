"""Digests and alerts: which were sent, and who is sending one now."""

from datetime import datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from storage.models.base import Base


class Notice(Base):
    __tablename__ = "notices"
    __table_args__ = (Index(None, "kind", "done_at"),)

    key: Mapped[str] = mapped_column(primary_key=True)  # Names the period or the outage, so each has one row.
    kind: Mapped[str]  # "digest" or "alert".
    token: Mapped[str]  # For the Message-ID, which is the same on every try.
    attempts: Mapped[int]
    due_at: Mapped[datetime]  # Until then it is being sent, or waits after a failure.
    done_at: Mapped[datetime | None]
    sent: Mapped[bool]  # False for a period with nothing to tell.
    error: Mapped[str | None]
