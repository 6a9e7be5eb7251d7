"""One installation: what every step needs."""

from datetime import date, datetime
from threading import Lock
from typing import TYPE_CHECKING, Self

from config.schema import load_schemas
from config.settings import Settings, load_settings
from storage.database import Database

if TYPE_CHECKING:
    from agent.flow import Flow


class Desk:
    """Thread-safe. A command opens it as `with Desk() as desk`, which loads the user's settings."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or load_settings()
        self.schemas = load_schemas(self.settings.desk.schemas)
        self.database = Database(self.settings.database)
        self._flow: Flow | None = None
        self._lock = Lock()

    @property
    def flow(self) -> "Flow":
        """Built at first use, since most commands read no mail and LangGraph is slow to import."""
        with self._lock:
            if self._flow is None:
                from agent.flow import Flow

                self._flow = Flow(self.settings)
            return self._flow

    def today(self) -> date:
        return datetime.now(self.settings.timezone).date()

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
