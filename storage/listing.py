"""Lists and counts for pages, digests and the command line. A page costs the same however much is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, undefer

from rules.record import Result
from storage import records, search
from storage.models.mail import Message, Stage
from storage.models.records import CLEARED, Record, State

CURRENT = (*CLEARED, State.REVIEW)  # The latest version of everything that is our business.
_NEWEST = 1000


@dataclass(frozen=True)
class Page:
    rows: Sequence[Record]
    more: bool


class Activity(NamedTuple):
    received_at: datetime
    kind: str
    route: str
    state: str
    reason_code: str | None
    decided_at: datetime | None


def page(
    session: Session,
    states: Sequence[str] = (),
    *,
    kind: str | None = None,
    reason_code: str | None = None,
    query: str = "",
    number: int = 1,
    size: int = 50,
) -> Page:
    """The review queue comes most urgent first; other lists, and every search, newest first.

    Shipments with their latest dates are `page(session, CURRENT, kind="shipping")`.
    """
    rows = select(Record)
    if states:
        rows = rows.where(Record.state.in_(states))
    if kind:
        rows = rows.where(Record.kind == kind)
    if reason_code:
        rows = rows.where(Record.reason_code == reason_code)
    rows = rows.offset((min(max(number, 1), 10**6) - 1) * size).limit(size + 1)
    if query.strip():
        found = _search(session, rows, query, states, size + 1)
    else:
        order = (Record.urgency, Record.id) if list(states) == [State.REVIEW] else (Record.id.desc(),)
        found = session.scalars(rows.order_by(*order)).all()
    return Page(found[:size], len(found) > size)


def _search(session: Session, rows: Select[Record], query: str, states: Sequence[str], wanted: int) -> Sequence[Record]:
    place = search.INDEX.c.rowid
    rows = rows.join(search.INDEX, place == Record.id).where(search.matches(session, query))
    if len(states) == 1:  # A short queue of recent mail need not be looked for in the whole archive.
        rows = rows.where(place >= (session.scalar(select(func.min(Record.id)).where(Record.state == states[0])) or 0))
    if session.get_bind().dialect.name == "sqlite":
        return session.scalars(rows.order_by(place.desc())).all()
    # PostgreSQL's word index has no order, and its planner takes every word for a common one. So the newest mail
    # is tried first, which fills a page for a common word, and then "+ 0" leaves it only the word index.
    last = session.scalar(select(func.max(Record.id))) or 0
    found = session.scalars(rows.where(place > last - _NEWEST).order_by(place.desc())).all()
    return found if len(found) == wanted else session.scalars(rows.order_by((place + 0).desc())).all()


def counts(session: Session, cap: int | None = None) -> dict[str, int]:
    """Records by state, and mail that is "waiting", "working" or "failed". With a cap, counting stops there."""
    sets = {state.value: select(Record.state).where(Record.state == state) for state in State}
    sets |= {stage.value: select(Message.stage).where(Message.stage == stage) for stage in Stage if stage != Stage.DONE}
    totals = (select(func.count()).select_from(rows.limit(cap).subquery()).scalar_subquery() for rows in sets.values())
    return dict(zip(sets, session.execute(select(*totals)).one(), strict=True))


def unread(session: Session, stages: Sequence[str] = (Stage.FAILED,), number: int = 1, size: int = 50) -> list[Message]:
    """Mail without a record, newest first, each with its `cause`."""
    rows = select(Message).where(Message.stage.in_(stages)).order_by(Message.ordered_at.desc(), Message.id.desc())
    return list(session.scalars(rows.offset((max(number, 1) - 1) * size).limit(size)))


def due_between(session: Session, first: date, last: date) -> Sequence[Record]:
    """Current requests whose quote is due on these days, soonest first."""
    rows = select(Record).where(Record.respond_by.between(first, last), Record.state.in_(CURRENT))
    return session.scalars(rows.order_by(Record.respond_by, Record.id)).all()


def activity(session: Session, since: datetime) -> Iterator[Activity]:
    """One light row for each record received since then, for plots and counts."""
    rows = select(*(getattr(Record, name) for name in Activity._fields)).where(Record.received_at >= since)
    return (Activity(*row) for row in session.execute(rows))


def everything(session: Session) -> Iterator[tuple[Message, Record | None, Result | None]]:
    """Every stored mail, oldest first, with its corrected result if it has one, in flat memory."""
    rows = select(Message, Record).outerjoin(Record).order_by(Message.id)
    rows = rows.options(undefer(Record.machine_json), undefer(Record.corrected_json))
    for mail, record in session.execute(rows, execution_options={"yield_per": 100}):
        yield mail, record, records.result(record) if record else None


def record_ids(session: Session) -> list[int]:
    return list(session.scalars(select(Record.id).order_by(Record.id)))
