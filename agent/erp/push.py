"""Works through the outbox."""

import logging
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from agent.erp import directory, outbox
from agent.service.desk import Desk
from config.errors import ServiceError
from config.settings.erp import ErpSettings
from storage import records
from storage.database import DatabaseDown
from storage.erp import pushes
from storage.locks import turn
from storage.models.base import now
from storage.models.erp import Push

if TYPE_CHECKING:
    from agent.erp.attempt import Outcome

log = logging.getLogger(__name__)

_LOCKS = 64  # A request has one sender at a time. They share locks, since on SQLite each lock is a file.


class Tally(NamedTuple):
    sent: int = 0
    failed: int = 0
    held: int = 0


def push_due(desk: Desk) -> Tally:
    """Send what is due. Any number of processes may call it at once."""
    settings = desk.settings.erp
    if not settings:
        return Tally()
    counts = dict.fromkeys(Tally._fields, 0)
    for outcome in drain(desk, settings, now() - timedelta(days=settings.catch_up_days), forced=False):
        if outcome.state in counts:
            counts[outcome.state] += 1
        # The ERP's own words may quote a mail, so they stay out of the log.
        level = logging.WARNING if outcome.state == "failed" else logging.INFO
        if outcome.record:
            log.log(level, "Push of record %d: %s.", outcome.record, outcome.state)
        else:
            log.log(level, "%s", outcome.message)
    return Tally(**counts)


def drain(desk: Desk, settings: ErpSettings, since: datetime | None, *, forced: bool) -> Iterator["Outcome"]:
    """`forced` ignores retry times. `since` is how far back to look for records that never reached the outbox."""
    from agent.erp.attempt import Attempt, Outcome
    from connectors.erp import connect

    with desk.database.reading() as session:
        before = directory.status(session, settings)
    if not forced and before.paused_until and before.paused_until > now():
        return
    try:
        if forced or not directory.failed_lately(before):
            age = directory.freshness(settings) if forced else timedelta(minutes=settings.sync_minutes)
            directory.refresh_if_older(desk, settings, age, forced)
    except DatabaseDown:
        raise
    except ServiceError as error:
        yield Outcome(None, "failed", f"Customers and catalogue were not read. {error}")
        if error.retry_after:
            return
    _catch_up(desk, settings, since)
    with desk.database.reading() as session:
        due = pushes.due(session, forced)
    if not due:
        return
    with connect(settings) as connector:
        for place, (record, request) in enumerate(due, 1):
            with turn(desk.database, f"erp-{request % _LOCKS}", settings.timeout_seconds if forced else 0) as mine:
                outcome = Attempt(desk, connector, record, forced).run() if mine else None
            if forced and not mine:
                outcome = Outcome(record, "failed", "Another process is still sending this request.")
            if outcome:
                yield outcome
            if outcome and outcome.stop:
                if place < len(due):
                    yield Outcome(None, "waiting", f"{len(due) - place} more wait until the ERP answers again.")
                return


def _catch_up(desk: Desk, settings: ErpSettings, since: datetime | None) -> None:
    with desk.database.reading() as session:
        missed = pushes.missed(session, outbox.kinds(desk, settings), since)
    for record_id in missed:
        with desk.database.transaction() as session:
            record = records.lock(session, record_id)
            if not session.get(Push, record_id):
                outbox.admit_late(session, record)
