"""The outbox, and what is known of the ERP."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from storage.models.base import Base


class PushState(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    FAILED = "failed"  # Waiting will not mend it.
    NOTICE = "notice"  # There is nothing to send, and a person has to know.
    DISMISSED = "dismissed"


class Push(Base):
    """The outbox: one row for each cleared version of a request."""

    __tablename__ = "pushes"
    __table_args__ = (Index(None, "state", "due_at"),)

    record_id: Mapped[int] = mapped_column(ForeignKey("records.id"), primary_key=True)
    request_id: Mapped[int] = mapped_column(index=True)
    key: Mapped[str]  # The request's name in the ERP.
    state: Mapped[str]
    attempts: Mapped[int]
    due_at: Mapped[datetime]
    changed_at: Mapped[datetime]
    message: Mapped[str]
    reference: Mapped[str]
    link: Mapped[str]


class Delivered(Base):
    """What the ERP holds of a request."""

    __tablename__ = "delivered"
    __table_args__ = {"info": {"mail_content": "record_id"}}

    request_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    record_id: Mapped[int] = mapped_column(index=True)  # The version that was tried last.
    content_hash: Mapped[str]  # Empty from the start of an attempt until it succeeds.
    lines_hash: Mapped[str]
    trail: Mapped[str]  # The connector's own notes, as JSON.


class ErpStatus(Base):
    """One row for each ERP that was ever configured."""

    __tablename__ = "erp_status"

    source: Mapped[str] = mapped_column(primary_key=True)
    synced_at: Mapped[datetime | None]  # Set only for the ERP that the copy below came from.
    sync_failed_at: Mapped[datetime | None]
    sync_error: Mapped[str | None]
    paused_until: Mapped[datetime | None]


class ErpCustomer(Base):
    __tablename__ = "erp_customers"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    code: Mapped[str]
    words: Mapped[str]


class ErpAddress(Base):
    __tablename__ = "erp_addresses"

    address: Mapped[str] = mapped_column(primary_key=True)  # A whole address, or "@" and a domain.
    customer_id: Mapped[str] = mapped_column(primary_key=True)


class ErpItem(Base):
    __tablename__ = "erp_items"

    id: Mapped[str] = mapped_column(primary_key=True)
    code: Mapped[str]
    name: Mapped[str]
    unit: Mapped[str]
    unit_id: Mapped[str]
    normal: Mapped[str] = mapped_column(index=True)
    words: Mapped[str]


class ErpHistory(Base):
    """The least and the most of an item on one line of a customer's."""

    __tablename__ = "erp_history"

    customer_id: Mapped[str] = mapped_column(primary_key=True)
    item_id: Mapped[str] = mapped_column(primary_key=True)
    unit_id: Mapped[str] = mapped_column(primary_key=True)
    pushed: Mapped[bool] = mapped_column(primary_key=True)  # From our own pushes, and not from the ERP's orders.
    least: Mapped[float]
    most: Mapped[float]


class Choice(Base):
    """A reviewer's answer to a question of matching."""

    __tablename__ = "erp_choices"

    scope: Mapped[str] = mapped_column(primary_key=True)  # A request, a customer, an address or a domain.
    question: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str]  # The id of a customer or an item, or a factor.
    name: Mapped[str]  # What that id was called. In another ERP the same id means something else.
