"""What was read from each mail, and what became of it."""

from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from storage.models.base import Base


class State(StrEnum):
    VERIFIED = "verified"
    REVIEW = "review"
    IGNORED = "ignored"
    APPROVED = "approved"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"  # A later mail is the request now.


CLEARED = (State.VERIFIED, State.APPROVED)  # Only these may reach the ERP.


class Record(Base):
    """Change it through `storage.records`, which keeps the list columns and the search in step with the result."""

    __tablename__ = "records"
    __table_args__ = (
        Index(None, "state", "urgency", "id"),
        Index(None, "state", "reason_code", "urgency", "id"),
        Index(None, "state", "kind", "urgency", "id"),
        Index(None, "state", "id"),
        Index(None, "kind", "state", "id"),
        Index(None, "request_id", "number", unique=True),
    )

    id: Mapped[int] = mapped_column(ForeignKey("messages.id"), primary_key=True)
    request_id: Mapped[int]  # The id of the request's first version.
    number: Mapped[int]  # Its place among the request's versions, from 1.
    earlier_id: Mapped[int | None]  # The version that this one follows.
    state: Mapped[str]
    superseded_from: Mapped[str | None]  # Its state until a later version came.
    version: Mapped[int] = mapped_column()  # Rises with every change. A flush over a newer row raises StaleDataError.
    decided_at: Mapped[datetime | None]
    decided_by: Mapped[str | None]

    machine_json: Mapped[str] = mapped_column(deferred=True)
    corrected_json: Mapped[str | None] = mapped_column(deferred=True)

    kind: Mapped[str]
    intent: Mapped[str]
    route: Mapped[str]  # The machine's route, whatever a person decided later.
    reason: Mapped[str]  # One plain sentence for a list.
    reason_code: Mapped[str | None]  # The first reason for which the machine held it.
    received_at: Mapped[datetime] = mapped_column(index=True)
    urgency: Mapped[date]  # The quote deadline, or a few days after it came.
    sender: Mapped[str]  # Of a forwarded mail, its author.
    party: Mapped[str]  # Who sent it to us: a domain, or an address at a free mail service.
    subject: Mapped[str]
    buyer: Mapped[str | None]  # Or the supplier or carrier.
    reference: Mapped[str | None]  # RFQ, B/L, booking or invoice number.
    lines: Mapped[int]
    respond_by: Mapped[date | None] = mapped_column(index=True)
    etd: Mapped[date | None]
    eta: Mapped[date | None]

    __mapper_args__ = {"version_id_col": version}


class Link(Base):
    """A hashed key by which a later mail finds the last record that had it."""

    __tablename__ = "links"
    __table_args__ = {"sqlite_with_rowid": False}

    key: Mapped[str] = mapped_column(primary_key=True)
    record_id: Mapped[int]
