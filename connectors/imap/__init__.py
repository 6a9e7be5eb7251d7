"""Reads new mail from an IMAP server. Folders are opened read-only, so nothing is marked, moved or deleted."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from config.settings.mailbox import MailboxSettings
from connectors.imap.mailbox import Cursor, Fetched, Mailbox
from connectors.imap.session import Session

__all__ = ["Cursor", "Fetched", "Mailbox", "connect"]

BACKOFF_SECONDS: tuple[float, ...] = (0.5, 2, 6)


@contextmanager
def connect(mailbox: MailboxSettings, data_dir: Path, *, retry: bool = True) -> Iterator[Mailbox]:
    """A logged-in mailbox. Every failure, here or later, is a ServiceError."""
    with closing(Session(mailbox, data_dir, BACKOFF_SECONDS if retry else ())) as session:
        session.call(lambda client: None)
        yield Mailbox(mailbox, session)
