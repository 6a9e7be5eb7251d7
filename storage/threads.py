"""How a later mail finds the request that it follows."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import Executable, bindparam, select
from sqlalchemy.orm import Session

from rules.document import Address
from rules.thread import Earlier, party
from storage import records
from storage.database import INSERTS, Database
from storage.models.mail import Message
from storage.models.records import CLEARED, Link, Record, State

_LINKS = select(Link.key, Link.record_id).where(Link.key.in_(bindparam("keys", expanding=True)))
_REQUEST = select(Record.request_id).where(Record.id == bindparam("linked")).correlate(None).scalar_subquery()
_LATEST = select(Record.id, Record.version, Message.purged_at).join(Message).where(Record.request_id == _REQUEST)
_LATEST = _LATEST.order_by(Record.number.desc()).limit(1)
_RECENT_VERSIONS = 50


class Head(NamedTuple):
    """The latest version of a request, as it was when it was looked up."""

    id: int
    version: int


def any_known(database: Database, keys: Sequence[str]) -> bool:
    """Most mail starts a thread, and learns that here."""
    return bool(keys) and database.finds(f"SELECT 1 FROM links WHERE key IN ({', '.join('?' * len(keys))})", keys)


def head(session: Session, keys: Sequence[str]) -> Head | None:
    """Follows the strongest key that is known."""
    connection = session.connection()
    found = dict(connection.execute(_LINKS, {"keys": keys}).all())
    linked = next((found[key] for key in keys if key in found), None)
    if linked is None:
        return None
    row = connection.execute(_LATEST, {"linked": linked}).one()
    return None if row.purged_at else Head(row.id, row.version)


def earlier(session: Session, latest: Head) -> Earlier:
    """What a follow-up is compared with: the last version that nobody rejected, with its corrections."""
    last = records.get(session, latest.id)
    recent = _versions(session, last.request_id, last.number)
    return _earlier(session, next((each for each in recent if each.state != State.REJECTED), last), recent)


def as_of(session: Session, record: Record) -> Earlier | None:
    """What this record was compared with."""
    if record.earlier_id is None:
        return None
    recent = _versions(session, record.request_id, record.number - 1)
    return _earlier(session, records.get(session, record.earlier_id), recent)


def _versions(session: Session, request_id: int, up_to: int) -> Sequence[Record]:
    rows = select(Record).where(Record.request_id == request_id, Record.number <= up_to)
    return session.scalars(rows.order_by(Record.number.desc()).limit(_RECENT_VERSIONS)).all()


def _earlier(session: Session, version: Record, recent: Sequence[Record]) -> Earlier:
    # A stranger does not become known to a thread by writing to it twice.
    trusted = [each for each in recent if (each.superseded_from or each.state) in CLEARED]
    known = [records.get(session, version.request_id), *trusted]
    parties = {each.party for each in known} | {party(Address(each.sender)) for each in known}
    sent_at = records.message(session, version.id).sent_at
    return Earlier(version.id, records.result(version), frozenset(parties - {""}), sent_at)


def link(session: Session, keys: Sequence[str], record_id: int, *, replace: bool = True) -> None:
    if keys:
        connection = session.connection()
        # Sorted, so that two writers lock the same keys in the same order.
        rows = [{"key": key, "record_id": record_id} for key in sorted(set(keys))]
        connection.execute(_insert_link(connection.dialect.name, replace), rows)


@cache
def _insert_link(dialect: str, replace: bool) -> Executable:
    row = INSERTS[dialect](Link)
    newest = {"record_id": row.excluded.record_id}
    return row.on_conflict_do_update(index_elements=["key"], set_=newest) if replace else row.on_conflict_do_nothing()
