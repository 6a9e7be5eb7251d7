"""Raw mail, stored once however often it is delivered, and the cursors of the folders it came from."""

import hashlib
import re
from datetime import date, datetime
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from rules.document import Document
from storage import audit, records
from storage.database import INSERTS, upsert
from storage.models.base import now
from storage.models.mail import Answers, Message, Original, Position, Stage
from storage.models.records import State

_HEADER = re.compile(rb"^([!-9;-~]+):(.*(?:\n[ \t].*)*)", re.MULTILINE)
# What the author wrote. Servers add or change the other headers on the way.
_AUTHORED = {b"message-id", b"from", b"to", b"cc", b"date", b"subject", b"in-reply-to", b"content-type"}
_INSERT_NEW = {name: into(Message).on_conflict_do_nothing().returning(Message.id) for name, into in INSERTS.items()}
_INSERT_ORIGINAL = insert(Original)


def fingerprint(raw: bytes) -> str:
    head, _, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    found = ((name.lower(), b" ".join(value.split())) for name, value in _HEADER.findall(head))
    headers = sorted(header for header in found if header[0] in _AUTHORED)
    # In a bare file, or a note that only looks like a mail, every line may be content.
    named = dict(headers)
    is_mail = b"@" in named.get(b"from", b"") and (
        b"message-id" in named or re.search(rb"\d:\d", named.get(b"date", b""))
    )
    return hashlib.sha256(repr(headers).encode() + body.rstrip() if is_mail else raw).hexdigest()


def store(
    session: Session,
    raw: bytes,
    source: str,
    envelope: Document,
    received_at: datetime | None = None,
    cause: str | None = None,
) -> int | None:
    """The new mail's id, or None if it is stored already. A `cause` says why `raw` is only its headers.

    Mail from a file has no `received_at`, and takes its place in the order from its own date.
    """
    moment = now()
    sent_at = envelope.date if envelope.date and 1970 < envelope.date.year < 9000 else None
    ordered_at = received_at or sent_at or moment
    row = {
        "fingerprint": fingerprint(raw),
        "sha256": hashlib.sha256(raw).hexdigest(),
        "size": len(raw),
        "source": source,
        "message_id": envelope.message_id and envelope.message_id[:1000],
        "sender": envelope.sender.email[:320],
        "subject": envelope.subject[:500],
        "sender_domain": envelope.sender.domain[:255],
        "sent_at": sent_at,
        "received_at": min(ordered_at, moment),
        "ordered_at": ordered_at,
        "stored_at": moment,
        "due_at": moment,
        "stage": Stage.FAILED if cause else Stage.WAITING,
        "attempts": 0,
        "refusals": 0,
        "cause": cause,
        "partial": bool(cause),
    }
    connection = session.connection()
    message_id: int | None = connection.scalar(_INSERT_NEW[connection.dialect.name], row)
    if message_id:
        connection.execute(_INSERT_ORIGINAL, {"id": message_id, "raw": raw})
    return message_id


def raw(session: Session, message_id: int) -> bytes | None:
    """Parse it under `Message.source`. None once retention has deleted it."""
    return session.scalar(select(Original.raw).where(Original.id == message_id))


def answers(session: Session, message_id: int) -> Any:
    return session.scalar(select(Answers.answers).where(Answers.id == message_id))


def keep_answers(session: Session, message_id: int, said: Any) -> None:
    session.execute(upsert(session, Answers).values(id=message_id, answers=said).on_conflict_do_nothing())


def retry(session: Session, message_id: int, actor: str) -> None:
    """Let failed mail wait again. `agent.service.processing.process(desk, id)` reads it at once."""
    mail = records.message(session, message_id)
    if mail.stage != Stage.FAILED:
        raise records.Conflict(f"Mail {message_id} has not failed.")
    if mail.partial:
        raise records.Conflict(f"Only the headers of mail {message_id} are stored. Save it as a file and ingest that.")
    _requeue(mail)
    audit.log(session, "retried", message_id, actor)


def rescue(session: Session, message_id: int, kind: str, actor: str) -> None:
    """Let ignored or unclassified mail wait to be read as `kind`. Its record stays until the new one replaces it."""
    record = records.lock(session, message_id)
    if record.state != State.IGNORED and (record.state, record.kind) != (State.REVIEW, "other"):
        raise records.Conflict(f"Mail {message_id} is not ignored.")
    mail = records.message(session, message_id)
    _requeue(mail)
    session.execute(delete(Answers).where(Answers.id == message_id))
    mail.forced_kind = kind
    audit.log(session, "rescued", message_id, actor, kind=kind)


def _requeue(mail: Message) -> None:
    if mail.purged_at:
        raise records.Conflict(f"The content of mail {mail.id} has been deleted.")
    mail.stage, mail.due_at, mail.cause = Stage.WAITING, now(), None
    mail.attempts = mail.refusals = 0


def cursor(session: Session, mailbox: str, folder: str) -> tuple[int, int, date | None] | None:
    """UIDVALIDITY, the last UID stored, and the day that the first connection went back to."""
    position = session.get(Position, (mailbox, folder))
    return (position.uidvalidity, position.uid, position.since) if position else None


def move_cursor(session: Session, mailbox: str, folder: str, uidvalidity: int, uid: int, since: date | None) -> None:
    place = {"uidvalidity": uidvalidity, "uid": uid, "since": since}
    row = upsert(session, Position).values(mailbox=mailbox, folder=folder, **place)
    session.execute(row.on_conflict_do_update(index_elements=["mailbox", "folder"], set_=place))
