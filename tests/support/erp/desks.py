"""A desk with an ERP, and the steps that tests of pushing share."""

from datetime import timedelta

from sqlalchemy import select

from agent.erp import outbox, view
from agent.erp.push import drain
from storage import records
from storage.models.erp import ErpStatus, Push
from tests.support.records import store


def receive(desk, result, **more):
    """Store a result and, if it is verified, admit it as the service does."""
    number = store(desk, result, **more)
    if result.route == "verified":
        with desk.database.transaction() as session:
            outbox.admit(session, desk, records.get(session, number), result)
    return number


def push_now(desk, since=None):
    return [outcome.state for outcome in drain(desk, desk.settings.erp, since, forced=True)]


def status(desk, number):
    with desk.database.reading() as session:
        return view.status(session, desk, number)


def troubles(desk):
    with desk.database.reading() as session:
        return view.failed(session)


def standing(desk, number):
    """The record's state, and the codes of its flags."""
    with desk.database.reading() as session:
        record = records.get(session, number)
        return record.state, [flag.code for flag in records.result(record).flags]


def questions(desk, number):
    with desk.database.reading() as session:
        record = records.get(session, number)
        return {question.path: question for question in view.matches(session, desk, record, records.result(record))}


def choose(desk, number, path, text, **more):
    """Picks the one search result for the text or, for a unit, gives the text as the factor."""
    with desk.database.transaction() as session:
        record = records.get(session, number)
        (value,) = [text] if path.endswith(".unit") else [option.id for option in view.search(session, path, text)]
        view.choose(session, desk, record, records.result(record), path, value, "ann", **more)


def let_pass(desk, seconds):
    """Move the outbox's times into the past."""
    with desk.database.transaction() as session:
        for row in [*session.scalars(select(Push)), *session.scalars(select(ErpStatus))]:
            for name in ("due_at", "synced_at", "sync_failed_at", "paused_until"):
                if moment := getattr(row, name, None):
                    setattr(row, name, moment - timedelta(seconds=seconds))
