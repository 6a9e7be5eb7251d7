"""Claims a digest or alert, sends it, and only then records it as sent."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from agent.digest.letter import Letter
from agent.service.desk import Desk
from config.errors import ServiceError
from config.settings import Settings
from connectors import smtp
from storage import digests

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=10)
LONGEST_WAIT_MINUTES = 30


def is_set_up(settings: Settings) -> bool:
    return bool(settings.smtp and settings.digest.to)


def deliver(desk: Desk, kind: str, key: str, moment: datetime, compose: Callable[[], Letter | None]) -> bool:
    """True if this call sent it. A failure raises ServiceError, and a later call tries again."""
    settings = desk.settings
    assert settings.smtp
    with desk.database.transaction() as session:
        notice = digests.claim(session, kind, key, moment, moment + LEASE)
    if notice is None:
        return False
    if letter := compose():
        message = letter.as_mail(kind, notice.token, settings.smtp.sender, settings.digest.to, moment)
        try:
            smtp.send(settings.smtp, settings.data_dir, message)
        except ServiceError as error:
            # The first retry comes with the next pass. After that the waits double.
            wait = timedelta(minutes=min(2 ** (notice.attempts - 1) - 1, LONGEST_WAIT_MINUTES))
            with desk.database.transaction() as session:
                digests.postpone(session, notice, moment + wait, str(error))
            raise ServiceError(f"The {kind} was not sent. {error}", permanent=error.permanent) from error
        log.info("Sent the %s.", kind)
    with desk.database.transaction() as session:
        digests.finish(session, notice, moment, sent=letter is not None)
    return letter is not None
