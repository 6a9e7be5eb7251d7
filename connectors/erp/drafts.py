"""One draft quotation per request, in ERPs that have no idempotency key of their own."""

import json
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from hashlib import sha256
from itertools import count
from typing import NamedTuple, TypeVar

from config.errors import ServiceError
from connectors.erp.base import Connector, Parcel, Trail
from connectors.erp.http import Fault, Json, one_line
from rules.matching.types import Customer, Item, Order, Sold

PAGE = 500
T = TypeVar("T")


class StoredLine(NamedTuple):
    item: str
    quantity: Decimal
    unit_id: str
    price: Decimal


@dataclass
class Quotation:
    """A quotation as the ERP holds it now."""

    reference: str
    link: str
    draft: bool
    customer: str
    lines: list[StoredLine]
    raw: Json  # All that was read. Any change to it counts as an edit.

    @property
    def stamp(self) -> str:
        return sha256(json.dumps(self.raw, sort_keys=True).encode()).hexdigest()

    def holds(self, order: Order) -> bool:
        wanted = Counter((line.item.id, line.quantity, line.item.unit_id) for line in order.lines)
        return self.customer == customer_id(order) and wanted == Counter(line[:3] for line in self.lines)


def customer_id(order: Order) -> str:
    assert order.customer, "an ERP with customers is only sent matched orders"
    return order.customer.id


def number(value: object) -> Decimal:
    return Decimal(str(value or 0))


def pages(read: Callable[[int, int], list[T]]) -> Iterator[T]:
    """Everything that `read(offset, limit)` gives."""
    for offset in count(0, PAGE):
        rows = read(offset, PAGE)
        yield from rows
        if len(rows) < PAGE:
            return


class DraftErp(Connector):
    """An ERP with its own customers, items and prices."""

    @abstractmethod
    def customers(self) -> Iterable[Customer]: ...

    @abstractmethod
    def items(self) -> Iterable[Item]: ...

    @abstractmethod
    def history(self) -> Iterable[Sold]:
        """The lines of confirmed orders, newest first."""

    @abstractmethod
    def find(self, key: str) -> Quotation | None:
        """The oldest quotation with this key. Later ones are people's copies."""

    @abstractmethod
    def prepare(self, key: str, order: Order, found: Quotation | None) -> Callable[[], object]:
        """The one call that creates the quotation with its lines, or replaces the lines of `found`."""

    def refusal(self, words: object) -> ServiceError:
        return ServiceError(f"{self.title} says: {one_line(words)}", permanent=True)

    def one_company(self, names: dict[T, str]) -> T:
        wanted = self.settings.company.casefold()
        fitting = [key for key, name in names.items() if wanted in ("", name.casefold())]
        if len(fitting) != 1:
            choice = one_line(", ".join(names.values())) or "none is open to this user"
            raise ServiceError(f"Set erp.company to one of the companies in {self.title}: {choice}.", permanent=True)
        return fitting[0]

    @contextmanager
    def understood(self) -> Iterator[None]:
        """Turns an answer of the wrong shape into a fault."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            cause = f"{type(error).__name__}: {one_line(error)}"
            raise Fault(f"Unexpected answer from {self.title} ({cause}).", unanswered=True) from error

    def check(self) -> str:
        with self.understood():
            self.find("QP-CHECK")
        return f"{self.title} lets us read quotations"

    def send(self, parcel: Parcel, trail: Trail, keep: Callable[[], None]) -> str:
        order = parcel.order
        assert order, "an ERP with customers is only sent matched orders"
        with self.understood():
            found = self.find(parcel.key)
            self._settle(found, trail)
            if found and not trail.stamp and not trail.order and found.holds(order):
                # Ours, from before a restored backup. Its stamp stays unknown, so a revision goes to a person.
                trail.order = order
            if found:
                trail.reference, trail.link = found.reference, found.link
            if not found or trail.order != order:
                self._refuse_if_touched(found, order, trail)
                found = self._write(parcel.key, order, found, trail, keep)
        if not found.draft:
            return f"Quotation {found.reference} has these lines, and is no longer a draft."
        unpriced = {line.item for line in found.lines if not line.price}
        codes = ", ".join(dict.fromkeys(line.item.code for line in order.lines if line.item.id in unpriced))
        return f"{self.title} has no price for {one_line(codes)}." if unpriced else ""

    def _settle(self, found: Quotation | None, trail: Trail) -> None:
        """Learn what became of a write that was never answered."""
        if not (trail.pending and trail.pending_until):
            return
        if found and found.stamp != trail.stamp and found.holds(trail.pending):
            trail.stamp, trail.order = found.stamp, trail.pending
        elif datetime.now(UTC) < trail.pending_until:
            until = f"{trail.pending_until:%H:%M} UTC"
            raise Fault(f"{self.title} did not answer an earlier write and may still commit it. Waiting until {until}.")
        trail.pending = trail.pending_until = None

    def _refuse_if_touched(self, found: Quotation | None, order: Order, trail: Trail) -> None:
        if not found:
            cause = trail.reference and "was deleted or turned into an order"
        elif not found.draft:
            cause = "is no longer a draft"
        elif found.stamp != trail.stamp:
            cause = "was edited"
        else:
            cause = "is for another customer" if found.customer != customer_id(order) else ""
        if cause:
            message = f"Quotation {trail.reference} {cause} in {self.title}, so this version was not applied."
            raise ServiceError(f"{message} Make the change there.", permanent=True)

    def _write(
        self, key: str, order: Order, found: Quotation | None, trail: Trail, keep: Callable[[], None]
    ) -> Quotation:
        call = self.prepare(key, order, found)
        trail.pending = order
        trail.pending_until = datetime.now(UTC) + timedelta(seconds=self.settings.settle_seconds)
        keep()
        try:
            call()
        except ServiceError as error:
            if not (isinstance(error, Fault) and error.unanswered):
                trail.pending = trail.pending_until = None
            raise
        written = self.find(key)
        if not written:
            # Trying again by ourselves would make one more quotation each time.
            message = f"{self.title} took quotation {key} but does not show it. Check the user's rights there."
            raise ServiceError(message, permanent=True)
        trail.reference, trail.link, trail.stamp = written.reference, written.link, written.stamp
        trail.order = order if written.holds(order) else None
        trail.pending = trail.pending_until = None
        if not trail.order:
            message = f"Quotation {written.reference} in {self.title} has other items or quantities than were sent."
            raise ServiceError(f"{message} Check it there.", permanent=True)
        return written
