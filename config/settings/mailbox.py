"""A mailbox to poll, and what it shares with the outgoing server."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PositiveFloat, SecretStr, model_validator

from config.settings.base import CommaList, Group, Security
from config.settings.oauth import OAuthSettings

AnyCaseSecurity = Annotated[Security, BeforeValidator(lambda word: str(word).lower())]


class MailServer(Group):
    host: str = Field(min_length=1)
    port: int | None = Field(default=None, gt=0, lt=65536)
    password: SecretStr | None = None
    oauth: OAuthSettings | None = None
    ca_file: Path | None = Field(default=None, description="Trust this PEM file instead of the system's authorities.")
    timeout_seconds: PositiveFloat = 60


class MailboxSettings(MailServer):
    username: str
    security: AnyCaseSecurity = "tls"
    folders: CommaList = Field(default=["INBOX"], min_length=1)
    since_days: int = Field(default=30, ge=0, le=36_500, description="How far back a first connection goes.")
    poll_seconds: PositiveFloat = 60

    @model_validator(mode="after")
    def _has_a_way_in(self) -> Self:
        if not (self.password or self.oauth):
            raise ValueError("a mailbox needs password or oauth")
        return self

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (993 if self.security == "tls" else 143)

    @property
    def login(self) -> str:
        return self.username

    @property
    def key(self) -> str:
        """Names this mailbox in storage, logs and health reports."""
        return f"{self.username} at {self.host}"
