"""The review pages."""

from config.settings.base import Group


class WebSettings(Group):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: int = 8750
    public_url: str | None = None

    @property
    def url(self) -> str:
        """Where links in digests point."""
        return (self.public_url or f"http://{self.host}:{self.port}").rstrip("/")
