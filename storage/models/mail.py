"""Mail as it came, and how far the work on it is."""

from datetime import date, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from storage.models.base import Base


class Stage(StrEnum):
    WAITING = "waiting"
    WORKING = "working"
    DONE = "done"
    FAILED = "failed"


class Message(Base):
    """One mail. Its id is also its record's, and the only id that users see."""

    __tablename__ = "messages"
    __table_args__ = (Index(None, "stage", "ordered_at", "id"), Index(None, "purged_at", "stored_at"))

    id: Mapped[int] = mapped_column(primary_key=True)
    fingerprint: Mapped[str] = mapped_column(unique=True)  # The same for every delivery of one mail.
    sha256: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    partial: Mapped[bool]  # Only its headers could be fetched.
    source: Mapped[str]  # The name that the parser is given: a file name, or a mailbox, folder and UID.
    message_id: Mapped[str | None]
    sender: Mapped[str]
    sender_domain: Mapped[str]
    subject: Mapped[str]
    sent_at: Mapped[datetime | None]
    received_at: Mapped[datetime]
    ordered_at: Mapped[datetime]  # Mail is read in this order: by arrival in a mailbox, or by the date of a file.
    stored_at: Mapped[datetime]
    stage: Mapped[str]
    attempts: Mapped[int]  # Claims that never came to an end, counted when they begin.
    refusals: Mapped[int]  # How often the model failed on this mail while it answered others.
    after_id: Mapped[int | None]  # An older mail, perhaps of its thread, that has to be read first.
    due_at: Mapped[datetime]  # When waiting mail is tried next.
    worker: Mapped[str | None]  # Who holds the claim.
    cause: Mapped[str | None]  # Why it failed or waits.
    forced_kind: Mapped[str | None]
    purged_at: Mapped[datetime | None]  # When retention deleted its content.


class Original(Base):
    __tablename__ = "originals"
    __table_args__ = {"info": {"mail_content": "id"}}

    id: Mapped[int] = mapped_column(ForeignKey("messages.id"), primary_key=True)
    raw: Mapped[bytes]


class Parsed(Base):
    """The document that a record's offsets point into, kept because a later parser may lay the mail out otherwise."""

    __tablename__ = "documents"
    __table_args__ = {"info": {"mail_content": "id"}}

    id: Mapped[int] = mapped_column(ForeignKey("messages.id"), primary_key=True)
    compressed: Mapped[bytes]


class Answers(Base):
    """What the model said, for replay."""

    __tablename__ = "answers"
    __table_args__ = {"info": {"mail_content": "id"}}

    id: Mapped[int] = mapped_column(ForeignKey("messages.id"), primary_key=True)
    answers: Mapped[Any] = mapped_column(JSON, nullable=False)


class Position(Base):
    """How far a folder has been read."""

    __tablename__ = "cursors"

    mailbox: Mapped[str] = mapped_column(primary_key=True)
    folder: Mapped[str] = mapped_column(primary_key=True)
    uidvalidity: Mapped[int] = mapped_column(BigInteger)
    uid: Mapped[int] = mapped_column(BigInteger)
    since: Mapped[date | None]
