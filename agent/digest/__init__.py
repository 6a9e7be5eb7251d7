"""The review digest. Any number of workers may ask for it at any time: the database gives each period to one."""

from pathlib import Path
from uuid import uuid4

from agent.digest import delivery, letter
from agent.digest.gather import gather
from agent.service.desk import Desk
from config.cron import next_time
from config.errors import QuoteproofError, SettingsError
from storage import digests
from storage.models.base import now


def send_due(desk: Desk) -> bool:
    """Send the digest if its time has come, or try a failed one again. Periods missed while stopped make one."""
    settings = desk.settings
    if not delivery.is_set_up(settings):
        return False
    with desk.database.reading() as session:
        unfinished, last = digests.unfinished(session), digests.last(session)
    if unfinished:
        key = unfinished.key
    elif last is None:  # The schedule starts now.
        return delivery.deliver(desk, digests.DIGEST, "digest start", now(), lambda: None)
    elif (due := next_time(settings.digest.cron, settings.timezone.key, last)) and due <= now():
        key = f"digest {due.isoformat()}"
    else:
        return False
    return _send(desk, key)


def send_now(desk: Desk) -> bool:
    """False if there is nothing to tell."""
    if not delivery.is_set_up(desk.settings):
        lacking = "digest.to" if desk.settings.smtp else "smtp.host, smtp.sender and digest.to"
        raise SettingsError(f"To send a digest, set {lacking}, or run `quoteproof init`.")
    return _send(desk, f"digest on request {uuid4().hex}")


def preview(desk: Desk) -> letter.Letter:
    """What a digest would say now. Nothing is sent or recorded."""
    return letter.write(gather(desk, now()))


def write_preview(desk: Desk, path: Path) -> Path:
    """Save the digest as a page to open in a browser."""
    html = preview(desk).html
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, "utf-8")
    except OSError as error:
        raise QuoteproofError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def _send(desk: Desk, key: str) -> bool:
    moment = now()

    def compose() -> letter.Letter | None:
        content = gather(desk, moment)
        return letter.write(content) if content.sections else None

    return delivery.deliver(desk, digests.DIGEST, key, moment, compose)
