"""One logged-in IMAP connection, which comes back by itself when it is lost."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Any, TypeVar

from imapclient import IMAPClient
from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, LoginError

from config import VERSION
from config.errors import ServiceError
from config.settings.mailbox import MailboxSettings
from connectors.network import Fault, connection_fault, one_line, tls_context
from connectors.oauth import access_token

log = logging.getLogger(__name__)
logging.getLogger("imapclient").setLevel(logging.WARNING)  # Its debug log holds whole mails and tokens.

T = TypeVar("T")


class Refused(Fault):
    """The server is there, and said no to a command."""


class Session:
    def __init__(self, settings: MailboxSettings, data_dir: Path, backoff: tuple[float, ...]) -> None:
        self._settings, self._data_dir, self._backoff = settings, data_dir, backoff
        self._client: Any = None
        self._selected: tuple[str, int] | None = None

    def close(self) -> None:
        if self._client:
            with suppress(OSError, IMAPClientError):
                self._client.logout()
        self._drop()

    def select(self, folder: str) -> tuple[int, int]:
        """Open a folder read-only. Gives its UIDVALIDITY and how many mails it holds."""
        self._selected = None
        state = self.call(lambda client: self._select(client, folder))
        self._selected = folder, state[b"UIDVALIDITY"]
        return state[b"UIDVALIDITY"], state[b"EXISTS"]

    def _select(self, client: Any, folder: str) -> dict[bytes, Any]:
        try:
            return dict(client.select_folder(folder, readonly=True))
        except IMAPClientError as error:
            if isinstance(error, IMAPClientAbortError) or _is_passing(error):
                raise
            names = ", ".join(one_line(name) for _, _, name in client.list_folders()[:40])
            message = f"Cannot open the folder {folder} of {self._settings.key}: {one_line(error)}."
            raise Fault(message, f"Set folders to some of these: {names}.", permanent=True) from error

    def call(self, command: Callable[[Any], T]) -> T:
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
        except (OSError, UnicodeError, IMAPClientError) as error:
            logged_in, broken = bool(self._client), isinstance(error, OSError | UnicodeError | IMAPClientAbortError)
            if broken:
                self._drop()
            # Dovecot hangs up over a mail that it cannot read.
            if broken and "FETCH failed" not in str(error):
                raise connection_fault(self._settings.address, error) from error
            kind = Refused if logged_in and not _is_passing(error) else Fault
            # Exchange lets a token in, and says only at the next command that it may not open this mailbox.
            mend = _login_advice(self._settings) if "not connected" in str(error) else "Look in the server's log."
            raise kind(f"{self._settings.key} answered: {one_line(error)}.", mend) from error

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


def _is_passing(error: Exception) -> bool:
    """RFC 5530's codes for a busy server, and the words that Gmail and Exchange use for one."""
    return bool(re.search("UNAVAILABLE|INUSE|LIMIT|THROTTLED|TEMPORAR|TOO MANY|NOT CONNECTED", str(error).upper()))


def _login_advice(settings: MailboxSettings) -> str:
    if settings.oauth:
        return "Check that IMAP is on for this mailbox, and that the account or app that signed in may open it."
    if settings.host.endswith("office365.com"):
        return "Microsoft 365 takes no IMAP passwords. Run `quoteproof init` and choose Microsoft 365."
    return "Check username and password. Gmail and many others want an app password, not the account's own."
