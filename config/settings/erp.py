"""The ERP that verified records go to."""

from base64 import b64decode
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, HttpUrl, NonNegativeFloat, NonNegativeInt, PositiveFloat, SecretStr, model_validator

from config.settings.base import Group

_REQUIRED = {
    "tryton": ("url", "database", "username", "secret"),
    "odoo": ("url", "secret"),
    "erpnext": ("url", "username", "secret"),
    "business_central": ("url", "token_url", "username", "secret"),
    "webhook": ("url", "secret"),
    "csv": ("folder",),
}


class ErpSettings(Group):
    kind: Literal["tryton", "odoo", "erpnext", "business_central", "webhook", "csv"]
    url: HttpUrl | None = None
    token_url: HttpUrl | None = Field(default=None, description="Where Business Central's access tokens come from.")
    database: str = ""
    company: str = Field(default="", description="Your company's name, if the ERP holds several.")
    username: str = Field(default="", description="A login, API key or client id.")
    secret: SecretStr = SecretStr("")
    folder: Path | None = None
    mode: Literal["automatic", "approve"] = "automatic"
    customers: Path | None = Field(default=None, description="A CSV or xlsx file to take customers from.")
    catalogue: Path | None = Field(default=None, description="A CSV or xlsx file to take items from.")
    sync_minutes: PositiveFloat = 60
    quantity_ratio: float = Field(default=10, gt=1, description="How far from past quantities counts as far.")
    catch_up_days: NonNegativeInt = 7
    timeout_seconds: PositiveFloat = 30
    settle_seconds: NonNegativeFloat = Field(default=600, description="How long an unanswered write may still commit.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if missing := [name for name in _REQUIRED[self.kind] if not getattr(self, name)]:
            raise ValueError(f"kind {self.kind} also needs {', '.join(missing)}")
        if self.kind == "odoo" and self.username and not self.database:
            raise ValueError("Odoo with a username also needs database")
        if self.kind == "webhook" and not self.signing_key:
            raise ValueError("a webhook's secret must be base64, with or without whsec_ before it")
        return self

    @property
    def makes_drafts(self) -> bool:
        """Whether it has customers, items and prices of its own, and so takes only RFQs."""
        return self.kind not in ("webhook", "csv")

    @property
    def address(self) -> str:
        return str(self.url).rstrip("/")

    @property
    def signing_key(self) -> bytes:
        text = self.secret.get_secret_value().strip().removeprefix("whsec_").rstrip("=")
        try:
            return b64decode(text + "=" * (-len(text) % 4), validate=True)
        except ValueError:
            return b""
