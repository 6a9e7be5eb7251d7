"""Sends mail. TLS is verified, which smtplib does not do by itself."""

import logging
import smtplib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage
from pathlib import Path

from config.settings.outgoing import SmtpSettings
from connectors.network import Fault, connection_fault, one_line, tls_context
from connectors.oauth import access_token

log = logging.getLogger(__name__)

LOGIN_ADVICE = (
    "Check smtp.username and smtp.password. Gmail wants an app password. "
    "Microsoft 365 wants smtp.oauth, and Authenticated SMTP switched on for the mailbox."
)
ADDRESS_ADVICE = 'Check smtp.sender and digest.to. The server may also want a login, or security = "starttls".'


def send(smtp: SmtpSettings, data_dir: Path, message: EmailMessage) -> None:
    """Raises ServiceError unless the server took the mail for at least one recipient."""
    with _session(smtp, data_dir) as server:
        # Sending again for the sake of one mistyped address would repeat the mail for everyone else.
        for address, (code, said) in server.send_message(message).items():
            log.warning("%s refused the recipient %s: %s %s.", smtp.host, address, code, one_line(said))


def check(smtp: SmtpSettings, data_dir: Path, recipients: list[str]) -> None:
    """Log in and offer the sender and recipients, but send nothing."""
    with _session(smtp, data_dir) as server:
        code, said = server.mail(smtp.sender)
        if code != 250:
            raise smtplib.SMTPSenderRefused(code, said, smtp.sender)
        if refused := {address: answer for address in recipients if (answer := server.rcpt(address))[0] >= 300}:
            raise smtplib.SMTPRecipientsRefused(refused)


@contextmanager
def _session(smtp: SmtpSettings, data_dir: Path) -> Iterator[smtplib.SMTP]:
    try:
        with closing(_open(smtp)) as server:
            if smtp.security == "starttls":
                server.starttls(context=tls_context(smtp.ca_file))
            server.ehlo_or_helo_if_needed()
            _log_in(server, smtp, data_dir)
            yield server
            with suppress(OSError):  # The mail is accepted by now, so a rude goodbye must not have it sent again.
                server.quit()
    except (OSError, UnicodeError) as error:  # smtplib's errors are OSErrors.
        raise _fault(smtp, error) from error


def _open(smtp: SmtpSettings) -> smtplib.SMTP:
    if smtp.security == "tls":
        return smtplib.SMTP_SSL(*smtp.address, timeout=smtp.timeout_seconds, context=tls_context(smtp.ca_file))
    return smtplib.SMTP(*smtp.address, timeout=smtp.timeout_seconds)


def _log_in(server: smtplib.SMTP, smtp: SmtpSettings, data_dir: Path) -> None:
    user = smtp.login
    if smtp.oauth:
        proof = f"user={user}\1auth=Bearer {access_token(smtp.oauth, user, data_dir, smtp.timeout_seconds)}\1\1"
        # A challenge that holds text reports a refusal, and wants an empty answer.
        server.auth("XOAUTH2", lambda challenge=None: "" if challenge else proof)
    elif smtp.password:
        password = smtp.password.get_secret_value()
        if (user + password).isascii():
            server.login(user, password)
            return
        code, said = server.docmd("AUTH", "PLAIN " + b64encode(f"\0{user}\0{password}".encode()).decode())
        if code != 235:  # smtplib's own login takes only ASCII.
            raise smtplib.SMTPAuthenticationError(code, said)


def _fault(smtp: SmtpSettings, error: Exception) -> Fault:
    match error:
        case smtplib.SMTPRecipientsRefused():
            address, (code, said) = next(iter(error.recipients.items()))
            message = f"{smtp.host} refused the recipient {address}: {code} {one_line(said)}."
            return Fault(message, ADDRESS_ADVICE, permanent=code >= 500)
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=said):
            login = isinstance(error, smtplib.SMTPAuthenticationError)
            message = f"{smtp.host} refused the {'login' if login else 'mail'}: {code} {one_line(said)}."
            return Fault(message, LOGIN_ADVICE if login else ADDRESS_ADVICE, permanent=code >= 500)
        case smtplib.SMTPNotSupportedError():
            mend = (
                'Try security = "starttls" with port 587 or "tls" with 465; for a local relay, "none" and no password.'
            )
            return Fault(
                f"{smtp.host} lacks something that the settings need: {one_line(error)}.", mend, permanent=True
            )
        case smtplib.SMTPServerDisconnected(__context__=TimeoutError() as cause):
            return connection_fault(smtp.address, cause)
    return connection_fault(smtp.address, error)
