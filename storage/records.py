"""Loading and saving results, and the versions of one request.

A reviewer's change is `lock(session, id, version)`, then `correct` or `decide`, in one transaction.
"""

import zlib
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select
from sqlalchemy.orm import Session

from config.errors import QuoteproofError
from rules.document import Document
from rules.reasons import headline
from rules.record import Result, Route
from rules.thread import party
from storage import audit, search
from storage.claims import Claim
from storage.models.base import now
from storage.models.mail import Message, Parsed
from storage.models.records import Record, State

_GRACE = timedelta(days=3)  # How soon a mail without a deadline counts as due.
_BUYERS = ("buyer_company", "supplier", "carrier")
_REFERENCES = ("rfq_number", "invoice_no", "bl_number", "booking_number", "awb_number", "tracking_number", "po_number")
_INSERT_RECORD, _INSERT_DOCUMENT = insert(Record), insert(Parsed)
_LAST_NUMBER = select(func.max(Record.number)).where(Record.request_id == bindparam("request"))
_LARGEST_ID = 2**31 - 1


class NotFound(QuoteproofError):
    """No such mail or record."""


class Conflict(QuoteproofError):
    """Someone else changed it first."""


def message(session: Session, message_id: int) -> Message:
    found = session.get(Message, message_id) if 0 < message_id <= _LARGEST_ID else None
    if found is None:
        raise NotFound(f"There is no mail {message_id}.")
    return found


def get(session: Session, record_id: int) -> Record:
    """Mail that waits or failed has no record yet."""
    record = session.get(Record, record_id) if 0 < record_id <= _LARGEST_ID else None
    if record is None:
        mail = message(session, record_id)
        raise NotFound(f"Mail {record_id} has no record: {mail.cause or 'it waits to be read.'}")
    return record


def lock(session: Session, record_id: int, version: int | None = None) -> Record:
    """The record, held until the transaction ends. `version` is the one that the person was looking at."""
    record = get(session, record_id)
    session.flush()
    session.refresh(record, with_for_update=True)
    if version not in (None, record.version):
        raise Conflict(f"Record {record_id} was changed by someone else. Look at it again.")
    return record


def result(record: Record) -> Result:
    """A fresh copy with a person's corrections. Call it while the record's session is open."""
    return Result.model_validate_json(record.corrected_json or record.machine_json)


def machine_result(record: Record) -> Result:
    return Result.model_validate_json(record.machine_json)


def document(session: Session, record_id: int) -> Document | None:
    """The text that the result's offsets point into. None once retention has deleted it."""
    compressed = session.scalar(select(Parsed.compressed).where(Parsed.id == record_id))
    return Document.from_json(zlib.decompress(compressed)) if compressed else None


def versions(session: Session, record: Record) -> Sequence[Record]:
    """All versions of its request, oldest first."""
    return session.scalars(select(Record).where(Record.request_id == record.request_id).order_by(Record.number)).all()


def create(session: Session, mail: Message | Claim, parsed: Document, read: Result, earlier: Record | None) -> None:
    """Store the machine's result, as the next version of `earlier`'s request if there is one."""
    sender, subject = parsed.author.email[:320], parsed.subject[:500]
    row = _machine_columns(read, mail.received_at) | {"request_id": mail.id, "number": 1, "earlier_id": None}
    row |= {"received_at": mail.received_at, "sender": sender, "party": party(parsed.sender)[:320], "subject": subject}
    if earlier:
        last = session.execute(_LAST_NUMBER, {"request": earlier.request_id}).scalar_one()
        row |= {"request_id": earlier.request_id, "number": last + 1, "earlier_id": earlier.id}
        supersede(session, earlier, mail.id)
    # Statements instead of objects, since every mail passes here.
    connection = session.connection()
    if mail.forced_kind and (rescued := session.get(Record, mail.id)):
        _change(session, rescued, row | {"corrected_json": None})
        session.execute(delete(Parsed).where(Parsed.id == mail.id))
        search.remove(session, [mail.id])
    else:
        connection.execute(_INSERT_RECORD, row | {"id": mail.id, "version": 1})
    connection.execute(_INSERT_DOCUMENT, {"id": mail.id, "compressed": zlib.compress(parsed.to_json(), 1)})
    search.add(session, mail.id, read, sender, subject, parsed.author.name[:200])
    audit.log(session, "read", mail.id, kind=read.kind, route=read.route, sha256=mail.sha256)


def supersede(session: Session, record: Record, by: int) -> None:
    if record.state not in (State.SUPERSEDED, State.REJECTED):
        record.superseded_from, record.state = record.state, State.SUPERSEDED
        audit.log(session, "superseded", record.id, by=by)


def save(session: Session, record: Record, read: Result) -> None:
    """Replace the machine's result, as when matching adds a flag. The state follows `read.route`."""
    _change(session, record, _machine_columns(read, record.received_at))


def correct(session: Session, record: Record, corrected: Result) -> None:
    """Keep a person's result beside the machine's. The caller audits what changed."""
    kept = {"corrected_json": corrected.model_dump_json(exclude_none=True)}
    _change(session, record, kept | _list_columns(corrected, record.received_at))
    parsed = document(session, record.id) or Document()
    search.remove(session, [record.id])
    search.add(session, record.id, corrected, record.sender, record.subject, parsed.author.name[:200])


def decide(session: Session, record: Record, state: State, actor: str, **detail: Any) -> None:
    """Approve or reject, with an audit row. The caller has checked that the record may be."""
    record.state, record.decided_at, record.decided_by = state, now(), actor
    audit.log(session, state, record.id, actor, **detail)
    earlier = lock(session, record.earlier_id) if state is State.REJECTED and record.earlier_id else None
    if earlier and earlier.superseded_from and _comes_back(earlier, record):
        earlier.state, earlier.superseded_from = earlier.superseded_from, None
        audit.log(session, "reinstated", earlier.id)
    session.flush()


def _comes_back(earlier: Record, rejected: Record) -> bool:
    """A rejected follow-up must not bury a request that nobody has seen, or take a shipment off its list.

    A cleared request stays superseded, since the buyer may no longer want its numbers.
    """
    return rejected.intent != "withdrawal" and (earlier.superseded_from == State.REVIEW or earlier.kind == "shipping")


def closed_by_rejection(session: Session, record: Record) -> int | None:
    """The earlier version that stays out of every list if this one is rejected."""
    earlier = get(session, record.earlier_id) if record.earlier_id else None
    return earlier.id if earlier and earlier.superseded_from and not _comes_back(earlier, record) else None


def _change(session: Session, record: Record, columns: dict[str, Any]) -> None:
    for name, value in columns.items():
        setattr(record, name, value)
    session.flush()


def _machine_columns(read: Result, received_at: datetime) -> dict[str, Any]:
    codes = [flag.code for flag in read.flags if flag.holds] or [r for _, field in read.walk() for r in field.reasons]
    return _list_columns(read, received_at) | {
        "machine_json": read.model_dump_json(exclude_none=True),
        "state": read.route.value,
        "route": read.route.value,
        "reason": headline(read)[:500],
        "reason_code": codes[0] if codes and read.route is Route.REVIEW else None,
    }


def _list_columns(read: Result, received_at: datetime) -> dict[str, Any]:
    days = {name: _day(read, name) for name in ("respond_by", "etd", "eta")}
    return days | {
        "kind": read.kind,
        "intent": read.intent,
        "lines": len(read.items),
        "buyer": _first(read, _BUYERS),
        "reference": _first(read, _REFERENCES),
        "urgency": days["respond_by"] or received_at.date() + _GRACE,
    }


def _first(read: Result, names: Sequence[str]) -> str | None:
    fields = (read.fields.get(name) for name in names)
    return next((field.value[:200] for field in fields if field and field.answered and field.value), None)


def _day(read: Result, name: str) -> date | None:
    field = read.fields.get(name)
    try:
        return date.fromisoformat(str(field.normalized)[:10]) if field and field.answered else None
    except ValueError:
        return None
