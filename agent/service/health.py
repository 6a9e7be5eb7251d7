"""Whether this installation is doing its job."""

from dataclasses import dataclass, field
from datetime import timedelta

from agent.service.desk import Desk
from storage import health
from storage.database import DatabaseDown
from storage.models.base import now
from storage.models.operation import Health


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)  # Plain sentences. They name mailboxes, so they are not public.
    mailboxes: list[Health] = field(default_factory=list)  # Those of the settings that were ever polled.
    model: Health | None = None

    @property
    def ok(self) -> bool:
        return not self.problems


def report(desk: Desk) -> Report:
    """Judged by the clock, so a poller that hangs or has died fails it as surely as a refused login."""
    try:
        with desk.database.reading() as session:
            known = {(row.kind, row.name): row for row in health.services(session)}
    except DatabaseDown as error:
        return Report([str(error)])
    found, settings = Report(), desk.settings
    grace = timedelta(minutes=settings.service.unread_minutes)
    for mailbox in settings.all_mailboxes:
        row = known.get((health.MAILBOX, mailbox.key))
        found.mailboxes += [row] if row else []
        cause = f" {row.error}" if row and row.error else ""
        if not (row and row.ok_at):
            found.problems.append(f"{mailbox.key} has never been read.{cause}")
        elif row.permanent or now() - row.ok_at > grace + timedelta(seconds=mailbox.poll_seconds):
            found.problems.append(f"{mailbox.key} has not been read since {row.ok_at:%Y-%m-%d %H:%M} UTC.{cause}")
    if settings.model:
        model = found.model = known.get((health.MODEL, settings.model.name))
        if model and model.failing_since and now() - model.failing_since > grace:
            found.problems.append(f"The model has failed since {model.failing_since:%Y-%m-%d %H:%M} UTC. {model.error}")
    return found
