"""Signing in to Microsoft 365 or Gmail without a password."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, SecretStr, model_validator

from config.settings.base import Group

SecureUrl = Annotated[str, Field(pattern="^https://")]


class MicrosoftSettings(Group):
    provider: Literal["microsoft"]
    client_id: str
    tenant: str = "organizations"
    client_secret: SecretStr | None = Field(default=None, description="With it, the app signs in as itself.")
    account: str | None = Field(default=None, description="Who signs in for a shared mailbox. Default: username.")
    authority: SecureUrl = "https://login.microsoftonline.com"
    resource: SecureUrl | None = Field(default=None, description="Exchange Online's address in a national cloud.")

    @model_validator(mode="after")
    def _unattended_names_its_tenant(self) -> Self:
        if self.client_secret and self.tenant in ("organizations", "common", "consumers"):
            raise ValueError("client_secret needs tenant, the directory ID of your organisation")
        return self

    def signer(self, username: str) -> str:
        """Whose tokens open this mailbox."""
        return self.client_id if self.client_secret else self.account or username


class GoogleSettings(Group):
    provider: Literal["google"]
    client_file: Path = Field(description="The JSON file of a desktop OAuth client, or of a service account.")

    def signer(self, username: str) -> str:
        return username


OAuthSettings = Annotated[MicrosoftSettings | GoogleSettings, Field(discriminator="provider")]
