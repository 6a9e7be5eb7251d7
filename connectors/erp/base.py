"""The one interface of all connectors."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Self

from pydantic import BaseModel

from config.schema import Schema
from config.settings.erp import ErpSettings
from rules.matching.types import Order
from rules.record import Result


@dataclass(frozen=True)
class Parcel:
    """One version of a request, ready to leave."""

    key: str  # The same for every version of a request.
    delivery: str  # The same for every attempt at one version.
    record: int
    approved: bool
    result: Result
    schema: Schema
    order: Order | None  # None where nothing is matched.


class Trail(BaseModel):
    """What is known of a request's place in the ERP. A connector changes it, and the caller keeps it."""

    reference: str = ""
    link: str = ""
    stamp: str = ""  # The quotation's state after our last write, to notice other people's edits.
    order: Order | None = None  # What our last write put there.
    pending: Order | None = None  # A write whose outcome is unknown...
    pending_until: datetime | None = None  # ...and until when it may still commit.


class Connector(ABC):
    title: ClassVar[str]

    def __init__(self, settings: ErpSettings) -> None:
        self.settings = settings
        self.resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resources.close()

    @abstractmethod
    def check(self) -> str:
        """Says what was found, or raises ServiceError. Delivers nothing."""

    @abstractmethod
    def send(self, parcel: Parcel, trail: Trail, keep: Callable[[], None]) -> str:
        """Deliver the parcel, and return a remark for a person if there is one. Safe to repeat.

        `keep` stores the trail at once, for what has to survive a crash. Faults are ServiceErrors.
        """
