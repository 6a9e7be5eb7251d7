"""A mailbox to poll."""

from pydantic import PositiveFloat, PositiveInt, SecretStr

from config.settings.base import CommaList, Group, Security


class MailboxSettings(Group):
    host: str
    port: PositiveInt | None = None
    username: str
    password: SecretStr | None = None
    security: Security = "tls"
    folders: CommaList = ["INBOX"]
    since_days: PositiveInt = 30
    poll_seconds: PositiveFloat = 60
    timeout_seconds: PositiveFloat = 60

    @property
    def key(self) -> str:
        """Names this mailbox in storage, logs and health reports."""
        return f"{self.username} at {self.host}"
