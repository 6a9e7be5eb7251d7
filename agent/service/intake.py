"""Raw mail into storage, from mailboxes and from files. Reading it is a later step."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import TypeVar

from agent.service.desk import Desk
from config.errors import QuoteproofError, ServiceError
from config.settings.mailbox import MailboxSettings
from connectors import imap
from connectors.mail import envelope
from connectors.mail.sources import messages
from storage import health, locks, mail
from storage.database import DatabaseDown

log = logging.getLogger(__name__)

T = TypeVar("T")
_BATCH_MAILS = 100
_BATCH_BYTES = 8_000_000


@dataclass
class Intake:
    stored: int = 0
    duplicates: int = 0
    errors: list[str] = field(default_factory=list)

    def count(self, ids: list[int | None]) -> None:
        self.duplicates += ids.count(None)
        self.stored += len(ids) - ids.count(None)


def store_files(desk: Desk, paths: Iterable[Path]) -> Intake:
    """A path that cannot be read is noted, and the others are still stored."""
    errors: list[str] = []

    def found() -> Iterator[tuple[str, bytes]]:
        for path in paths:
            try:
                yield from messages(path)
            except QuoteproofError as error:
                errors.append(str(error))

    return replace(store_mails(desk, found()), errors=errors)


def store_mails(desk: Desk, mails: Iterator[tuple[str, bytes]]) -> Intake:
    intake = Intake()
    for batch in _batches(mails, lambda named: len(named[1])):
        parsed = [(raw, name, envelope(raw)) for name, raw in batch]
        with desk.database.transaction() as session:
            intake.count([mail.store(session, *each) for each in parsed])
    return intake


def poll(desk: Desk, mailbox: MailboxSettings, stop: Event | None = None) -> Intake:
    """Fetch what is new in each folder. A failure is noted, and recorded as the mailbox's health."""
    intake = Intake()
    faults: list[ServiceError] = []
    with locks.attempt(desk.database, f"mailbox {mailbox.key}") as held:
        if not held:
            return intake
        try:
            with imap.connect(mailbox, desk.settings.data_dir) as server:
                for folder in mailbox.folders:
                    try:
                        _poll_folder(desk, server, mailbox.key, folder, intake, stop or Event())
                    except DatabaseDown:
                        raise
                    except ServiceError as error:
                        faults.append(error)
        except DatabaseDown:
            raise
        except QuoteproofError as error:
            faults.append(error if isinstance(error, ServiceError) else ServiceError(str(error), permanent=True))
        intake.errors = [str(fault) for fault in faults]
        with desk.database.transaction() as session:
            if faults:
                health.failed(session, health.MAILBOX, mailbox.key, intake.errors[0], faults[0].permanent)
            else:
                health.succeeded(session, health.MAILBOX, mailbox.key)
    if intake.stored or not faults:
        level = logging.INFO if intake.stored else logging.DEBUG
        log.log(level, "%s: %d new.", mailbox.key, intake.stored, extra={"mailbox": mailbox.key, "new": intake.stored})
    return intake


def _poll_folder(desk: Desk, server: imap.Mailbox, key: str, folder: str, intake: Intake, stop: Event) -> None:
    with desk.database.reading() as session:
        place = mail.cursor(session, key, folder)
    fetched = server.new_mail(folder, imap.Cursor(*place) if place else None, desk.settings.limits.mail_mb * 10**6)
    for batch in _batches(fetched, lambda each: len(each.raw or b"")):
        parsed = [
            (each.raw, f"{key}/{folder}/{each.cursor.uid}.eml", envelope(each.raw), each.received_at, each.problem)
            for each in batch
            if each.raw
        ]
        with desk.database.transaction() as session:
            intake.count([mail.store(session, *each) for each in parsed])
            mail.move_cursor(session, key, folder, *batch[-1].cursor)
        for problem in (each.problem for each in batch if each.problem):
            log.warning("%s: only the headers of a mail were stored. %s", key, problem, extra={"mailbox": key})
        if stop.is_set():
            return


def _batches(items: Iterator[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """What came before a lost connection is still handed over, so that a bad line makes progress."""
    batch: list[T] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += size_of(item)
            if len(batch) >= _BATCH_MAILS or total >= _BATCH_BYTES:
                yield batch
                batch, total = [], 0
    except ServiceError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
