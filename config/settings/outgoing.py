"""Outgoing mail: the SMTP server and the review digest."""

import re
from email.utils import parseaddr
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveInt, field_validator

from config.cron import triggers
from config.settings.base import CommaList, Group
from config.settings.mailbox import AnyCaseSecurity, MailServer


def _mail_address(text: str) -> str:
    address = parseaddr(text)[1]
    if text.count("@") != 1 or not re.fullmatch(r"[!-~]+@[!-~]+", address):
        raise ValueError("not a mail address")
    return address


def _mail_addresses(entries: list[str]) -> list[str]:
    """Outlook's users separate addresses with semicolons."""
    return [_mail_address(text) for entry in entries for text in entry.split(";") if text.strip()]


class SmtpSettings(MailServer):
    security: AnyCaseSecurity = "starttls"
    sender: Annotated[str, AfterValidator(_mail_address)]
    username: str | None = Field(default=None, description="Default: the sender's address.")

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or {"tls": 465, "starttls": 587, "none": 25}[self.security]

    @property
    def login(self) -> str:
        return self.username or self.sender


class DigestSettings(Group):
    to: Annotated[CommaList, AfterValidator(_mail_addresses)] = []
    cron: str = Field(default="0 8,14 * * mon-fri", description="When digests go out, in your time zone.")
    due_days: PositiveInt = Field(default=3, description="A quote is due soon this many days before its deadline.")
    alert_after: PositiveInt = Field(default=3, description="Failures in a row before an alert.")

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, cron: str) -> str:
        triggers(cron, "UTC")
        return cron
