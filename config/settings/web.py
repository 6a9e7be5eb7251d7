"""The review pages."""

from pydantic import Field, PositiveInt, field_validator

from config.settings.base import Group


class WebSettings(Group):
    enabled: bool = Field(default=True, description="Whether `quoteproof run` serves the pages.")
    host: str = "127.0.0.1"
    port: int = Field(default=8750, ge=0, le=65535)
    public_url: str | None = Field(default=None, description="The address that people open, behind a proxy.")
    session_hours: PositiveInt = 12

    @field_validator("public_url")
    @classmethod
    def _is_web_address(cls, url: str | None) -> str | None:
        if url and not url.startswith(("http://", "https://")):
            raise ValueError("must start with http:// or https://")
        return url

    @property
    def url(self) -> str:
        """Where links in digests point."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return (self.public_url or f"http://{host}:{self.port}").rstrip("/")
