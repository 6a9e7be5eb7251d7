"""What pages and digests show of the ERP, and what a reviewer can do there. Nothing here calls the ERP."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from agent.erp.questions import Option, Question, choose, matches, search
from agent.service.desk import Desk
from storage import audit, records
from storage.erp import pushes
from storage.models.base import now
from storage.models.erp import Push, PushState
from storage.models.records import Record

__all__ = ["Option", "PushView", "Question", "choose", "dismiss", "failed", "matches", "retry", "search", "status"]


@dataclass(frozen=True)
class PushView:
    record: int
    state: str  # waiting, sent, failed or dismissed; "earlier" if only an earlier version was sent.
    message: str
    reference: str
    link: str
    attempts: int
    next_attempt_at: datetime | None
    changed_at: datetime
    subject: str
    retryable: bool


def _view(push: Push, record: Record) -> PushView:
    own = push.record_id == record.id
    state = PushState.FAILED if push.state == PushState.NOTICE else push.state
    return PushView(
        record=record.id,
        state=str(state) if own else "earlier",
        message=push.message if own else "An earlier version of this request was sent.",
        reference=push.reference,
        link=push.link,
        attempts=push.attempts,
        next_attempt_at=push.due_at if own and state == PushState.WAITING else None,
        changed_at=push.changed_at,
        subject=record.subject,
        retryable=own and push.state in pushes.UNSENT,
    )


def status(session: Session, desk: Desk, record_id: int) -> PushView | None:
    record = session.get(Record, record_id)
    if not record:
        return None
    rows = pushes.of_request(session, record.request_id)
    own = (push for push in rows if push.record_id == record_id)
    sent = (push for push in rows if push.record_id < record_id and push.reference)
    push = next(own, None) or next(sent, None)
    return _view(push, record) if push else None


def failed(session: Session, limit: int = 200) -> list[PushView]:
    """What needs a person: refused, in conflict, withdrawn after it was sent, or still failing after several tries."""
    return [_view(push, record) for push, record in pushes.troubled(session, limit)]


def _change(session: Session, record_id: int, allowed: tuple[PushState, ...], state: PushState) -> Push:
    records.lock(session, record_id)
    push = session.get(Push, record_id)
    if not push or push.state not in allowed:
        raise records.Conflict(f"Record {record_id} has no push that waits or failed.")
    push.state, push.changed_at = state, now()
    return push


def retry(session: Session, record_id: int, who: str) -> None:
    """The service sends it in its next round."""
    push = _change(session, record_id, pushes.UNSENT, PushState.WAITING)
    push.attempts, push.due_at = 0, now()
    pushes.resume(session)
    audit.log(session, "push_retried", record_id, who)


def dismiss(session: Session, record_id: int, who: str) -> None:
    """A person has dealt with it in the ERP."""
    _change(session, record_id, (*pushes.UNSENT, PushState.NOTICE), PushState.DISMISSED)
    audit.log(session, "push_dismissed", record_id, who)
