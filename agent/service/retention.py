"""The step that applies `service.retention_days`."""

import logging
from datetime import timedelta
from threading import Event

from agent.service.desk import Desk
from storage import retention
from storage.models.base import now

log = logging.getLogger(__name__)

_BATCH = 200


def purge(desk: Desk, stop: Event) -> int:
    """In short transactions, so that reviewers and readers get their turns."""
    days, total = desk.settings.service.retention_days, 0
    while days and not stop.is_set():
        with desk.database.transaction() as session:
            count = retention.purge(session, now() - timedelta(days=days), _BATCH)
        total += count
        if count < _BATCH:
            break
    if total:
        retention.scrub(desk.database)
        log.info("Deleted the content of %d old mail(s).", total, extra={"purged": total})
    return total
