"""What the flow asks of stored mail, and what only stored mail can tell about a follow-up."""

from datetime import timedelta

from sqlalchemy.orm import Session

from agent.erp import outbox
from agent.service.desk import Desk
from rules.record import Flag, Result, Route
from rules.thread import Earlier
from storage import health, records, threads
from storage.claims import Claim
from storage.models.records import Record, State

HOLDS = ("out_of_order", "earlier_rejected", "earlier_undecided", "still_open")
_OUT_OF_ORDER, _REJECTED, _UNDECIDED, _STILL_OPEN = HOLDS
_JUDGED_AFRESH = {"incomplete", "rule", "withdrawn", _UNDECIDED, *outbox.FLAG_CODES}
_MOST_OPEN = 50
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
    undecided = (earlier.superseded_from or earlier.state) == State.REVIEW
    flags = _still_open(earlier, result) if undecided else []
    if claim.sent_at and newest.sent_at and claim.sent_at < newest.sent_at - _CLOCK_SKEW:
        message = f"This mail was written before mail {latest.id}, but read after it. Check both."
        flags.append(Flag(code=_OUT_OF_ORDER, message=message))
    elif latest.state == State.REJECTED:
        flags.append(Flag(code=_REJECTED, message=f"This follows mail {latest.id}, which was rejected."))
    elif undecided and result.route is Route.VERIFIED:
        message = f"This follows mail {earlier.id}, which nobody has decided on yet."
        flags.insert(0, Flag(code=_UNDECIDED, message=message))
    if flags:
        result.flags += flags
        result.route = Route.REVIEW


def _still_open(earlier: Record, result: Result) -> list[Flag]:
    """Approving a follow-up clears the whole request, so its reviewer must see why the mail before it was held.

    A doubt on one value is not among these, since it comes along with the value.
    """
    before = records.result(earlier)
    with_values, raised = set(before.needs_review), {(flag.code, flag.message, flag.quote) for flag in result.flags}
    flags = [
        flag
        for flag in before.flags
        if flag.holds and flag.code not in _JUDGED_AFRESH and flag.field not in with_values
        if (flag.code, flag.message, flag.quote) not in raised
    ][:_MOST_OPEN]
    for flag in flags:
        if flag.code != _STILL_OPEN:
            flag.code, flag.field, flag.message = _STILL_OPEN, None, f"From mail {earlier.id}: {flag.message}"
        for location in filter(None, (flag.location, flag.old.location if flag.old else None)):
            location.message = location.message or earlier.id
    return flags
