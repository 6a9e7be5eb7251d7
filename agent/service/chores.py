"""The steps of the service. `run --once`, the scheduler and the workers all run this one list."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Event

from agent import digest
from agent.digest import alerts
from agent.erp.push import push_due
from agent.service import intake, processing, retention
from agent.service.desk import Desk
from config.errors import QuoteproofError
from config.settings.mailbox import MailboxSettings

log = logging.getLogger(__name__)

READ = "read"


@dataclass(frozen=True)
class Chore:
    name: str
    seconds: float
    work: Callable[[], object]

    def run(self) -> bool:
        """A failure is logged, and stops no other chore."""
        try:
            self.work()
        except QuoteproofError as error:
            log.error("%s", error, extra={"chore": self.name})
        except Exception:
            log.exception("The step “%s” failed.", self.name, extra={"chore": self.name})
        else:
            return True
        return False


def chores(desk: Desk, stop: Event) -> list[Chore]:
    mailboxes = desk.settings.all_mailboxes
    return [
        *(Chore(f"poll {box.key}", box.poll_seconds, partial(_poll, desk, box, stop)) for box in mailboxes),
        Chore(READ, 1, partial(_read, desk, stop)),
        Chore("push", 5, partial(_push, desk)),
        Chore("digest", 30, partial(digest.send_due, desk)),
        Chore("alerts", 30, partial(alerts.send_due, desk)),
        Chore("retention", 3600, partial(retention.purge, desk, stop)),
    ]


def run_once(desk: Desk, stop: Event) -> bool:
    """Whether every step succeeded."""
    processing.hasten(desk)
    succeeded = [chore.run() for chore in chores(desk, stop) if not stop.is_set()]
    return all(succeeded)


def _poll(desk: Desk, mailbox: MailboxSettings, stop: Event) -> None:
    if errors := intake.poll(desk, mailbox, stop).errors:
        raise QuoteproofError(" ".join(errors))


def _read(desk: Desk, stop: Event) -> None:
    if cause := processing.shortfall(processing.drain(desk, stop)):
        raise QuoteproofError(cause)


def _push(desk: Desk) -> None:
    if failed := push_due(desk).failed:
        raise QuoteproofError(f"{failed} record(s) could not be pushed to the ERP.")
