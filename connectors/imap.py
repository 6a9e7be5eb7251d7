"""Reads new mail from an IMAP server. Folders are opened read-only, so nothing is marked, moved or deleted."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from time import sleep
from typing import Any, NamedTuple, TypeVar

from imapclient import IMAPClient
from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, LoginError

from config import VERSION
from config.errors import ServiceError
from config.settings.mailbox import MailboxSettings
from connectors.network import Fault, connection_fault, one_line, tls_context
from connectors.oauth import access_token

log = logging.getLogger(__name__)
logging.getLogger("imapclient").setLevel(logging.WARNING)  # Its debug log holds whole mails and tokens.

BACKOFF_SECONDS: tuple[float, ...] = (0.5, 2, 6)
SEARCH_MAILS = 20_000  # imaplib refuses an answer line of more than a megabyte.
BATCH_MAILS = 100
BATCH_BYTES = 4_000_000

T = TypeVar("T")


class Cursor(NamedTuple):
    """Everything up to `uid` has been read. `since` is the day that the first connection went back to."""

    uidvalidity: int
    uid: int
    since: date | None = None


class Fetched(NamedTuple):
    """A mail and the cursor to store with it. With no `raw`, only the cursor moves."""

    cursor: Cursor
    raw: bytes | None
    received_at: datetime
    too_large: bool = False
    problem: str | None = None  # Why `raw` holds only the headers.


class Refused(Fault):
    """The server is there, and said no to a command."""


class Mailbox:
    def __init__(self, settings: MailboxSettings, data_dir: Path, backoff: tuple[float, ...]) -> None:
        self._settings, self._data_dir, self._backoff = settings, data_dir, backoff
        self._client: Any = None
        self._selected: tuple[str, int] | None = None

    def open(self) -> None:
        self._call(lambda client: None)

    def close(self) -> None:
        if self._client:
            with suppress(OSError, IMAPClientError):
                self._client.logout()
        self._drop()

    def count(self, folder: str) -> int:
        """Open a folder, and say how many mails it holds."""
        self._selected = None
        state = self._call(lambda client: self._select(client, folder))
        self._selected = folder, state[b"UIDVALIDITY"]
        return int(state[b"EXISTS"])

    def new_mail(self, folder: str, cursor: Cursor | None, max_bytes: int) -> Iterator[Fetched]:
        """The mail after the cursor, oldest first. The last item's cursor is the end of the folder."""
        count = self.count(folder)
        assert self._selected
        uidvalidity = self._selected[1]
        since = cursor.since if cursor else datetime.now(UTC).date() - timedelta(days=self._settings.since_days)
        # A UID means nothing under another UIDVALIDITY: all mail since the first connection is read again.
        known = cursor is not None and cursor.uidvalidity == uidvalidity
        done = cursor.uid if cursor and known else 0
        # Mail that is moved here later keeps its old date, so the date limits only a scan from the start.
        recent = ["SINCE", since] if since and not known else []
        for edge in self._edges(count):
            if edge <= done:  # A server would read a backward range forwards.
                continue
            uids = [uid for uid in self._search(["UID", f"{done + 1}:{edge}", *recent]) if done < uid <= edge]
            for start in range(0, len(uids), BATCH_MAILS):
                for fetched in self._read(uids[start : start + BATCH_MAILS], Cursor(uidvalidity, 0, since), max_bytes):
                    cursor = fetched.cursor
                    yield fetched
            done = edge
        if (end := Cursor(uidvalidity, done, since)) != cursor:
            yield Fetched(end, None, datetime.now(UTC))

    def _edges(self, count: int) -> list[int]:
        """UIDs that cut the folder into searchable stretches. The last is that of its last mail."""
        places = [*range(SEARCH_MAILS, count, SEARCH_MAILS), count]

        def ask(client: Any) -> list[int]:
            client.use_uid = False
            try:
                return sorted(answer[b"UID"] for answer in client.fetch(places, ["UID"]).values())
            finally:
                client.use_uid = True

        return self._call(ask) if count else []

    def _search(self, criteria: list[Any]) -> list[int]:
        return sorted(self._call(lambda client: client.search(criteria)))

    def _fetch(self, uids: list[int], *items: str) -> dict[int, dict[bytes, Any]]:
        """A mail that was deleted meanwhile is absent from the answer."""
        return dict(self._call(lambda client: client.fetch(uids, items)))

    def _read(self, uids: list[int], base: Cursor, max_bytes: int) -> Iterator[Fetched]:
        facts = self._fetch(uids, "RFC822.SIZE", "INTERNALDATE")
        sizes = {uid: fact.get(b"RFC822.SIZE") or 0 for uid, fact in facts.items()}
        for batch in _batches(sizes):
            bodies = {}
            with suppress(Refused):  # One damaged mail fails its whole batch, so each is then asked for alone.
                bodies = self._fetch([uid for uid in batch if sizes[uid] <= max_bytes], "BODY.PEEK[]")
            for uid in batch:
                received_at = (facts[uid].get(b"INTERNALDATE") or datetime.now(UTC)).astimezone(UTC)
                found = partial(Fetched, base._replace(uid=uid), received_at=received_at)
                if sizes[uid] > max_bytes:
                    problem = (
                        f"The mail has {sizes[uid] / 1e6:.1f} MB, which is over the limit. Open it in the mailbox."
                    )
                    yield found(self._headers(uid), too_large=True, problem=problem)
                elif raw := bodies.pop(uid, {}).get(b"BODY[]") or self._alone(uid):
                    yield found(raw)
                elif self._search(["UID", uid]):
                    yield found(
                        self._headers(uid), problem="The server did not hand over this mail. Open it in the mailbox."
                    )

    def _alone(self, uid: int) -> bytes | None:
        with suppress(Refused):
            return self._fetch([uid], "BODY.PEEK[]").get(uid, {}).get(b"BODY[]")
        return None

    def _headers(self, uid: int) -> bytes:
        headers = None
        with suppress(Refused):
            headers = self._fetch([uid], "BODY.PEEK[HEADER]").get(uid, {}).get(b"BODY[HEADER]")
        return headers or f"Subject: Mail with UID {uid} in {self._selected and self._selected[0]}\r\n\r\n".encode()

    def _select(self, client: Any, folder: str) -> dict[bytes, Any]:
        try:
            return dict(client.select_folder(folder, readonly=True))
        except IMAPClientAbortError:
            raise
        except IMAPClientError as error:
            names = ", ".join(one_line(name) for _, _, name in client.list_folders()[:40])
            message = f"Cannot open the folder {folder} of {self._settings.key}: {one_line(error)}."
            raise Fault(message, f"Set folders to some of these: {names}.", permanent=True) from error

    def _call(self, command: Callable[[Any], T]) -> T:
        """Run a command. After a passing fault, wait, connect again, reopen the folder and repeat it."""
        waits = iter(self._backoff)
        while True:
            try:
                return self._attempt(command)
            except Fault as fault:
                if fault.permanent or (wait := next(waits, None)) is None:
                    raise
                log.warning("%s Trying again in %g s.", fault, wait)
                self._drop()
                sleep(wait)

    def _attempt(self, command: Callable[[Any], T]) -> T:
        try:
            if not self._client:
                self._connect()
            return command(self._client)
        except (OSError, UnicodeError, IMAPClientAbortError) as error:
            self._drop()
            raise connection_fault(self._settings.address, error) from error
        except IMAPClientError as error:
            kind = Fault if _is_passing(error) or not self._client else Refused
            raise kind(
                f"{self._settings.key} answered: {one_line(error)}.", "Check that this is an IMAP server."
            ) from error

    def _connect(self) -> None:
        settings = self._settings
        context = None if settings.security == "none" else tls_context(settings.ca_file)
        host, port = settings.address
        self._client = client = IMAPClient(
            host, port, ssl=settings.security == "tls", ssl_context=context, timeout=settings.timeout_seconds
        )
        client.normalise_times = False
        try:
            if settings.security == "starttls":
                self._start_tls(client, context)
            self._log_in(client)
            if client.has_capability("ID"):  # NetEase opens no folder for a client that has not named itself.
                with suppress(IMAPClientError):
                    client.id_({"name": "Quoteproof", "version": VERSION})
            if self._selected and self._select(client, self._selected[0])[b"UIDVALIDITY"] != self._selected[1]:
                # No Fault, which would be retried with the old UIDs. The next poll starts over.
                raise ServiceError(f"The folder {self._selected[0]} was renumbered while it was being read.")
        except BaseException:
            self._drop()
            raise

    def _start_tls(self, client: Any, context: object) -> None:
        try:
            client.starttls(context)
        except CapabilityError as error:
            message = f"{self._settings.host} does not offer STARTTLS, so the password was not sent."
            raise Fault(message, 'Try security = "tls" with port 993.', permanent=True) from error

    def _log_in(self, client: Any) -> None:
        settings, user = self._settings, self._settings.username
        password = settings.password.get_secret_value() if settings.password else ""
        try:
            if settings.oauth:
                client.oauth2_login(user, access_token(settings.oauth, user, self._data_dir, settings.timeout_seconds))
            elif password.isascii() and re.fullmatch(r"[\w@.+/-]+", user, re.ASCII):
                client.login(user, password)
            else:  # LOGIN carries only ASCII, and imaplib does not quote the name.
                client.plain_login(user, password)
        except LoginError as error:
            if isinstance(error.__context__, IMAPClientAbortError):
                raise error.__context__ from None
            said = one_line(re.sub(r"^b(['\"])(.*)\1$", r"\2", str(error)))
            message = f"The login of {settings.key} failed: {said}."
            raise Fault(message, _login_advice(settings), permanent=not _is_passing(error)) from error

    def _drop(self) -> None:
        if self._client:
            with suppress(OSError, ValueError):
                self._client.shutdown()
            self._client = None


@contextmanager
def connect(mailbox: MailboxSettings, data_dir: Path, *, retry: bool = True) -> Iterator[Mailbox]:
    """A logged-in mailbox. Every failure, here or later, is a ServiceError."""
    with closing(Mailbox(mailbox, data_dir, BACKOFF_SECONDS if retry else ())) as connection:
        connection.open()
        yield connection


def _batches(sizes: dict[int, int]) -> Iterator[list[int]]:
    batch: list[int] = []
    total = 0
    for uid, size in sizes.items():
        if batch and total + size > BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(uid)
        total += size
    if batch:
        yield batch


def _is_passing(error: Exception) -> bool:
    """RFC 5530's codes for a busy server, and the words that Gmail and Exchange use for one."""
    return bool(re.search("UNAVAILABLE|INUSE|LIMIT|THROTTLED|TEMPORAR|TOO MANY", str(error).upper()))


def _login_advice(settings: MailboxSettings) -> str:
    if settings.oauth:
        return "Check that IMAP is on for this mailbox, and that the account or app that signed in may open it."
    if settings.host.endswith("office365.com"):
        return "Microsoft 365 takes no IMAP passwords. Run `quoteproof init` and choose Microsoft 365."
    return "Check username and password. Gmail and many others want an app password, not the account's own."
