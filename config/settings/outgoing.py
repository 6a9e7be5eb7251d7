"""Outgoing mail: the SMTP server and the review digest."""

from pydantic import PositiveInt

from config.settings.base import CommaList, Group, Security


class SmtpSettings(Group):
    host: str
    port: PositiveInt | None = None
    security: Security = "starttls"
    sender: str


class DigestSettings(Group):
    to: CommaList = []
