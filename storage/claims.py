"""The work queue: which mail is read next, by whom, and what happens when its reader dies."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Integer, bindparam, exists, func, literal_column, or_, select, tuple_, update
from sqlalchemy.orm import Session, aliased

from rules.document import Document
from storage import audit
from storage.models.base import Moment, now
from storage.models.mail import Answers, Message, Original, Stage

MAX_ATTEMPTS = 5
_BATCH_BYTES = 200_000
UNFINISHED = (Stage.WAITING, Stage.WORKING)


class Claim(NamedTuple):
    id: int
    worker: str
    attempts: int
    refusals: int
    source: str
    sha256: str
    sender_domain: str
    forced_kind: str | None
    sent_at: datetime | None
    received_at: datetime
    ordered_at: datetime
    due_at: datetime
    raw: bytes
    answers: Any  # What the model said in an earlier turn, so that it is not paid for twice.


_other = aliased(Message)
_open = or_(_other.stage == Stage.WAITING, _other.stage == Stage.WORKING)
_READY = select(Message.id, Message.size, Message.attempts).where(
    Message.stage == Stage.WAITING,
    Message.due_at <= bindparam("now"),
    ~exists().where(_other.id == Message.after_id, _open),
)
_ANY = select(or_(_READY.exists(), exists().where(Message.stage == Stage.WORKING)))
_NEXT = _READY.order_by(Message.ordered_at, Message.id).limit(bindparam("most")).with_for_update(skip_locked=True)
_IDS = bindparam("ids", type_=Integer, expanding=True)
_TAKE = (
    update(Message)
    .where(Message.id.in_(_IDS), Message.stage == Stage.WAITING)
    .values(stage=Stage.WORKING, worker=bindparam("name"), attempts=Message.attempts + 1)
    .returning(*(getattr(Message, name) for name in Claim._fields[:-2]))
)
_CONTENT = select(Original.id, Original.raw, Answers.answers).outerjoin(Answers, Answers.id == Original.id)
_CONTENT = _CONTENT.where(Original.id.in_(_IDS))
_END = update(Message).where(
    Message.id == bindparam("claimed"),
    Message.stage == Stage.WORKING,
    Message.worker == bindparam("name"),
    Message.attempts == bindparam("attempt"),
)
_AHEAD = (
    select(Message.id)
    .where(
        Message.stage.in_([literal_column(f"'{stage}'") for stage in UNFINISHED]),
        tuple_(Message.ordered_at, Message.id) < tuple_(bindparam("at", type_=Moment), bindparam("id")),
        or_(
            Message.sender_domain == bindparam("sender"),
            Message.sender_domain == bindparam("author"),
            Message.message_id == bindparam("root"),
            Message.message_id == bindparam("parent"),
        ),
    )
    .order_by(Message.ordered_at.desc(), Message.id.desc())
    .limit(1)
)


def take_next(session: Session, worker: str, most: int) -> list[Claim]:
    """Claim the oldest mails that are ready. A large one comes alone, and so does one whose last reader died."""
    ids: list[int] = []
    total = 0
    for mail in session.connection().execute(_NEXT, {"now": now(), "most": most}).all():
        total += _BATCH_BYTES + 1 if mail.attempts else mail.size
        if ids and total > _BATCH_BYTES:
            break
        ids.append(mail.id)
    return take(session, worker, ids) if ids else []


def take(session: Session, worker: str, ids: list[int]) -> list[Claim]:
    """Claim those of these mails that wait."""
    connection = session.connection()
    rows = connection.execute(_TAKE, {"name": worker, "ids": ids}).all()
    content = {row.id: row[1:] for row in connection.execute(_CONTENT, {"ids": [row.id for row in rows]})}
    taken = [Claim._make((*row, *content[row.id])) for row in rows]
    return sorted(taken, key=lambda claim: (claim.ordered_at, claim.id))


def any_work(session: Session) -> bool:
    """Whether mail is ready, or is claimed by a worker that may have died."""
    return bool(session.connection().scalar(_ANY, {"now": now()}))


def end(session: Session, claim: Claim, stage: Stage, **changes: Any) -> bool:
    """False if the claim has been taken away, in which case its holder must write nothing."""
    mine = {"claimed": claim.id, "name": claim.worker, "attempt": claim.attempts}
    values = {"stage": stage, "worker": None, "attempts": 0, "cause": None, **changes}
    return session.connection().execute(_END, mine | values).rowcount == 1


def ahead(session: Session, claim: Claim, document: Document) -> int | None:
    """The last unread mail before this one that may belong to its thread: same company, or named in its headers."""
    references: Sequence[str | None] = document.references or [None]
    mail = {"at": claim.ordered_at, "id": claim.id, "sender": document.sender.domain, "author": document.author.domain}
    return session.connection().scalar(_AHEAD, mail | {"root": references[0], "parent": references[-1]})


def postpone_all(session: Session, until: datetime, cause: str) -> None:
    waiting = update(Message).where(Message.stage == Stage.WAITING, Message.due_at < until)
    session.connection().execute(waiting.values(due_at=until, cause=cause))


def hasten_all(session: Session) -> None:
    moment = now()
    waiting = update(Message).where(Message.stage == Stage.WAITING, Message.due_at > moment)
    session.connection().execute(waiting.values(due_at=moment))


def holders(session: Session) -> Sequence[str | None]:
    return session.scalars(select(Message.worker).where(Message.stage == Stage.WORKING).distinct()).all()


def recover(session: Session, worker: str) -> Sequence[Message]:
    """Let a dead worker's mail wait again, or fail if it has been tried too often."""
    rows = select(Message).where(Message.stage == Stage.WORKING, Message.worker == worker)
    left = session.scalars(rows.order_by(Message.ordered_at, Message.id).with_for_update()).all()
    for mail in left:
        mail.worker = None
        if mail.attempts < MAX_ATTEMPTS:
            mail.stage = Stage.WAITING
        else:
            mail.stage, mail.cause = Stage.FAILED, f"The program stopped {MAX_ATTEMPTS} times while reading this mail."
            audit.log(session, "failed", mail.id)
    return left


def oldest_unread(session: Session) -> datetime | None:
    return session.scalar(select(func.min(Message.stored_at)).where(Message.stage.in_(UNFINISHED)))
