"""Who may review, and what they changed."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from storage.models.base import Base


class Account(Base):
    __tablename__ = "accounts"

    name: Mapped[str] = mapped_column(primary_key=True)
    password_hash: Mapped[str]
    created_at: Mapped[datetime]


class SignIn(Base):
    """A signed-in browser. Its cookie is stored as a hash, so that a backup opens no door."""

    __tablename__ = "sign_ins"

    digest: Mapped[str] = mapped_column(primary_key=True)
    account: Mapped[str] = mapped_column(ForeignKey("accounts.name", ondelete="CASCADE"))
    expires_at: Mapped[datetime]


class Attempt(Base):
    """A recent try to sign in that has not succeeded."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    name_digest: Mapped[str]  # People type their password into the name field now and then.
    address: Mapped[str]
    at: Mapped[datetime] = mapped_column(index=True)


class Token(Base):
    __tablename__ = "tokens"

    name: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime]


class Change(StrEnum):
    CORRECTED = "corrected"
    CONFIRMED = "confirmed"
    CLEARED = "cleared"
    LINE_ADDED = "line_added"
    LINE_REMOVED = "line_removed"


class Correction(Base):
    """One change by a person, with the values that the audit trail may not hold."""

    __tablename__ = "corrections"
    __table_args__ = {"info": {"mail_content": "record_id"}}

    id: Mapped[int] = mapped_column(primary_key=True)
    record_id: Mapped[int] = mapped_column(ForeignKey("messages.id"), index=True)
    at: Mapped[datetime]
    actor: Mapped[str]
    change: Mapped[str]
    path: Mapped[str]  # `eta`, `items[2].quantity` or `items[2]`, as the lines were numbered at the time.
    before: Mapped[dict[str, Any]] = mapped_column(JSON)  # The field as it was; empty for a whole line.
    old: Mapped[str | None]
    new: Mapped[str | None]
