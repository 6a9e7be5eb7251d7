"""One claimed mail through the flow and into storage. Nothing is written until the flow has ended."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from sqlalchemy.orm import Session

from agent.erp import outbox
from agent.flow import Outcome, Wait
from agent.service.desk import Desk
from agent.service.history import History, hold_follow_up
from config.errors import QuoteproofError
from rules.record import OTHER, Route
from storage import audit, claims, health, mail, records, threads
from storage.claims import Claim
from storage.database import DatabaseDown
from storage.models.base import now
from storage.models.mail import Stage
from storage.models.operation import Health

log = logging.getLogger(__name__)

AGAIN = "again"  # Read too early, and back in the queue with the model's answers.
OUTAGE = "outage"
MAX_REFUSALS = 8
_FAILURES_BEFORE_PAUSE = 3

# Writes what became of a mail, and names it: a record's state, "failed", "waiting", OUTAGE or AGAIN.
Ending = Callable[[Session], str]


def read(desk: Desk, claim: Claim) -> Ending:
    history = History(desk)
    try:
        outcome = desk.flow.run(claim.raw, claim.source, history, kind=claim.forced_kind, answers=claim.answers)
    except Wait as wait:
        return partial(_postpone, desk, claim, wait)
    except DatabaseDown:
        raise
    except Exception as error:
        return failure(claim, error)
    return partial(_keep, desk, claim, history, outcome)


def failure(claim: Claim, error: Exception) -> Ending:
    log.error("Mail %d could not be read.", claim.id, exc_info=error, extra={"mail": claim.id})
    # Another library's message may quote the mail, and a cause is shown in logs and kept past retention.
    cause = str(error) if isinstance(error, QuoteproofError) else f"Reading it raised {type(error).__name__}."
    return partial(_fail, claim, cause)


def again(claim: Claim) -> Ending:
    return partial(_requeue, claim, None)


def _requeue(claim: Claim, after: int | None, session: Session) -> str:
    claims.end(session, claim, Stage.WAITING, after_id=after)
    return AGAIN


def _fail(claim: Claim, cause: str, session: Session) -> str:
    if not claims.end(session, claim, Stage.FAILED, cause=cause):
        return AGAIN
    audit.log(session, "failed", claim.id)
    return Stage.FAILED


def _keep(desk: Desk, claim: Claim, history: History, outcome: Outcome, session: Session) -> str:
    """Model calls run in any order, but results are kept in the order of each thread."""
    result = outcome.result
    if outcome.answers and not claim.answers and desk.settings.model:
        health.spend(session, desk.today(), outcome.tokens)
        health.succeeded(session, health.MODEL, desk.settings.model.name)
        mail.keep_answers(session, claim.id, outcome.answers)
    ahead = None if history.keys is None else claims.ahead(session, claim, outcome.document)
    if ahead or not history.still_holds(session):
        return _requeue(claim, ahead, session)
    if not claims.end(session, claim, Stage.DONE):
        return AGAIN

    earlier = None
    if outcome.earlier and history.head:
        earlier = records.lock(session, outcome.earlier)
        hold_follow_up(session, result, claim, earlier, records.get(session, history.head.id))
    records.create(session, claim, outcome.document, result, earlier)
    if result.kind != OTHER:
        threads.link(session, outcome.keys, claim.id)
    elif history.head:
        # The buyer's next mail may name only this one, such as our own quote.
        threads.link(session, outcome.keys, history.head.id, replace=False)
    if result.route is Route.VERIFIED and desk.settings.erp:
        outbox.admit(session, desk, records.get(session, claim.id), result)
    return result.route


def _postpone(desk: Desk, claim: Claim, wait: Wait, session: Session) -> str:
    assert desk.settings.model
    name, cause, pause = desk.settings.model.name, str(wait), timedelta(seconds=min(wait.retry_after, 3600))
    health.spend(session, desk.today(), wait.tokens)
    if wait.budget:
        claims.end(session, claim, Stage.WAITING)
        claims.postpone_all(session, now() + pause, cause)
        return Stage.WAITING

    health.failed(session, health.MODEL, name, cause)
    model = session.get_one(Health, (health.MODEL, name))
    # An outage is waited out however long it lasts. A mail that fails while others pass is given up in the end.
    refusals = claim.refusals + bool(model.ok_at and model.ok_at > claim.due_at - pause * 1.5)
    if refusals >= MAX_REFUSALS:
        return _fail(claim, f"The model answers other mail, but not this one. {cause}", session)
    # It returns after the others, so that it cannot keep them paused.
    claims.end(session, claim, Stage.WAITING, cause=cause, due_at=now() + pause * 1.5, refusals=refusals)
    if model.failures >= _FAILURES_BEFORE_PAUSE:
        claims.postpone_all(session, now() + pause, cause)
    log.warning("Mail %d waits. %s", claim.id, cause, extra={"mail": claim.id})
    return OUTAGE
