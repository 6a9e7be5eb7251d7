"""What the flow asks of stored mail, and what only stored mail can tell about a follow-up."""

from datetime import timedelta

from sqlalchemy.orm import Session

from agent.service.desk import Desk
from rules.record import Flag, Result, Route
from rules.thread import Earlier
from storage import health, records, threads
from storage.claims import Claim
from storage.models.records import CLEARED, Record, State

HOLDS = ("out_of_order", "earlier_rejected", "earlier_undecided")
_CLOCK_SKEW = timedelta(hours=1)


class History:
    """The flow's context for one mail. It remembers its last answer, so that a stale one is noticed."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._earlier: Earlier | None = None
        self.keys: list[str] | None = None
        self.head: threads.Head | None = None

    def earlier(self, keys: list[str]) -> Earlier | None:
        self.keys, before, self.head = keys, self.head, None
        if threads.any_known(self._desk.database, keys):
            with self._desk.database.reading() as session:
                self.head = threads.head(session, keys)
                if self.head and self.head != before:
                    self._earlier = threads.earlier(session, self.head)
        return self._earlier if self.head else None

    def may_spend(self) -> bool:
        model = self._desk.settings.model
        if not (model and model.daily_tokens):
            return True
        with self._desk.database.reading() as session:
            return health.spent(session, self._desk.today()) < model.daily_tokens

    def still_holds(self, session: Session) -> bool:
        """Whether the thread is as the flow saw it. If so, it stays that way until the transaction ends."""
        if self.head:
            records.lock(session, self.head.id)
        return not self.keys or threads.head(session, self.keys) == self.head


def hold_follow_up(session: Session, result: Result, claim: Claim, earlier: Record, latest: Record) -> None:
    """A follow-up must not clear a request that a person has refused or not yet seen, nor replace a newer mail."""
    newest = records.message(session, latest.id)
    if claim.sent_at and newest.sent_at and claim.sent_at < newest.sent_at - _CLOCK_SKEW:
        code, message = HOLDS[0], f"This mail was written before mail {latest.id}, but read after it. Check both."
    elif result.route is not Route.VERIFIED:
        return
    elif latest.state == State.REJECTED:
        code, message = HOLDS[1], f"This follows mail {latest.id}, which was rejected."
    elif (earlier.superseded_from or earlier.state) not in CLEARED:
        code, message = HOLDS[2], f"This follows mail {earlier.id}, which nobody has decided on yet."
    else:
        return
    result.flags.append(Flag(code=code, message=message))
    result.route = Route.REVIEW
