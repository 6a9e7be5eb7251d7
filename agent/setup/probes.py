"""Single tries at a mail server, which read and send nothing. Each says what it found, or raises a Fault."""

from pathlib import Path

from config.settings.mailbox import MailboxSettings
from config.settings.outgoing import SmtpSettings
from connectors import imap, smtp


def try_mailbox(mailbox: MailboxSettings, data_dir: Path) -> str:
    with imap.connect(mailbox, data_dir, retry=False) as connection:
        folders = ", ".join(f"{connection.count(folder):,} in {folder}" for folder in mailbox.folders)
    return f"{mailbox.key}: {folders}."


def try_smtp(server: SmtpSettings, data_dir: Path, recipients: list[str]) -> str:
    smtp.check(server, data_dir, recipients)
    return f"{server.host} takes mail from {server.sender}."
