"""Deletes what old mail says. Its hashes, its fate and its audit trail stay."""

from datetime import datetime

from sqlalchemy import delete, exists, select, text
from sqlalchemy.orm import Session, aliased

from rules.record import Flag, Result
from storage import audit, records, search
from storage.database import Database
from storage.models.base import Base, now
from storage.models.erp import Push, PushState
from storage.models.mail import Message, Stage
from storage.models.records import CLEARED, Record, State

_DELETED = Flag(code="content_deleted", message="The content of this mail has been deleted.", holds=False)


def purge(session: Session, before: datetime, limit: int) -> int:
    """Purge up to `limit` mails stored before then, apart from those that a person or the ERP still has to see."""
    unsent = exists().where(Push.record_id == Record.id, Push.state.not_in((PushState.SENT, PushState.DISMISSED)))
    version = aliased(Record)
    undecided = exists().where(version.request_id == Record.request_id, version.state == State.REVIEW)
    settled = ~undecided & ~(Record.state.in_(CLEARED) & unsent)
    old = (Message.purged_at.is_(None), Message.stored_at < before, Message.stage == Stage.DONE)
    rows = session.execute(select(Message, Record).join(Record).where(*old, settled).limit(limit).with_for_update())
    ids = [_blank(session, mail, record) for mail, record in rows.all()]
    if ids:
        for table in reversed(Base.metadata.sorted_tables):
            if column := table.info.get("mail_content"):
                session.execute(delete(table).where(table.c[column].in_(ids)))
        search.remove(session, ids)
    return len(ids)


def _blank(session: Session, mail: Message, record: Record) -> int:
    read = records.machine_result(record)
    left = Result(kind=read.kind, intent=read.intent, route=read.route, flags=[_DELETED], provenance=read.provenance)
    record.machine_json, record.corrected_json, record.reason = left.model_dump_json(), None, _DELETED.message
    record.sender = record.party = record.subject = ""
    record.buyer = record.reference = record.respond_by = record.etd = record.eta = None
    mail.sender = mail.sender_domain = mail.subject = mail.source = ""
    mail.message_id, mail.purged_at = None, now()
    audit.log(session, "purged", mail.id, sha256=mail.sha256)
    return mail.id


def scrub(database: Database) -> None:
    """SQLite's word index and its log keep deleted words until they are rewritten."""
    if database.is_sqlite:
        with database.transaction() as session:
            session.execute(text("INSERT INTO search(search) VALUES ('optimize')"))
        with database.connection() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
