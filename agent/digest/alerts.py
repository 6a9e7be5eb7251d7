"""One mail at once for each outage of a mailbox or the model, whatever the digest's schedule."""

from functools import partial

from sqlalchemy.orm import Session

from agent.digest import delivery, letter
from agent.digest.content import Content, Entry, Point, Section, plural, time
from agent.service.desk import Desk
from storage import digests, health
from storage.models.base import now
from storage.models.operation import Health

EFFECTS = {
    health.MAILBOX: "New mail stays in the mailbox and is read once it can be reached.",
    health.MODEL: "Mail is stored and waits until the model answers again.",
}


def send_due(desk: Desk) -> int:
    """How many alerts this call sent."""
    if not delivery.is_set_up(desk.settings):
        return 0
    with desk.database.reading() as session:
        failing = outages(desk, session)
    moment = now()
    sent = 0
    for row in failing:
        content = Content("Alert", moment.astimezone(desk.settings.timezone), [section(desk, [row])])
        key = f"alert {row.kind} {row.name} {row.failing_since}"
        sent += delivery.deliver(desk, digests.ALERT, key, moment, partial(letter.write, content))
    return sent


def outages(desk: Desk, session: Session) -> list[Health]:
    """The services in the settings that keep failing, or have failed in a way that waiting will not mend."""
    settings = desk.settings
    used = {(health.MAILBOX, mailbox.key) for mailbox in settings.all_mailboxes}
    if settings.model:
        used.add((health.MODEL, settings.model.name))
    rows = (row for row in health.services(session) if (row.kind, row.name) in used)
    return [row for row in rows if row.permanent or row.failures >= settings.digest.alert_after]


def section(desk: Desk, failing: list[Health]) -> Section:
    link = f"{desk.settings.web.url}/overview"
    entries = []
    for row in failing:
        since = time((row.failing_since or row.checked_at).astimezone(desk.settings.timezone))
        points = [
            Point(row.error or ""),
            Point(f"{EFFECTS[row.kind]} The command “quoteproof doctor” says how to mend it."),
        ]
        facts = [f"Failing since {since}", plural(row.failures, "attempt")]
        entries.append(Entry(f"{row.kind.capitalize()} {row.name}", link, facts, points=points))
    summary = f"the {failing[0].kind} is failing" if len(failing) == 1 else f"{len(failing)} connections are failing"
    return Section("Failing connections", summary, entries, len(failing), link, "See status", "bad")
