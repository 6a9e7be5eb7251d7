"""Keeps the local copy of customers and catalogue, so that matching never waits for the network."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sqlalchemy.orm import Session

from agent.service.desk import Desk
from config.errors import QuoteproofError, ServiceError
from config.settings.erp import ErpSettings
from rules.document import Part
from rules.hashing import of_data
from rules.matching import codes, lists
from rules.matching.types import Customer, Item, Sold
from storage.database import DatabaseDown
from storage.erp import directory, pushes
from storage.locks import turn
from storage.models.base import now
from storage.models.erp import ErpStatus

log = logging.getLogger(__name__)
T = TypeVar("T")

_FRESH = timedelta(minutes=5)
_AFTER_FAULT = timedelta(minutes=1)
_HISTORY_LINES = 20_000
_FILE_LIMITS = {"rows": 200_000, "characters": 100_000_000}


def is_needed(settings: ErpSettings) -> bool:
    return bool(settings.makes_drafts or settings.customers or settings.catalogue)


def freshness(settings: ErpSettings) -> timedelta:
    """How young a copy must be to call a customer or an item unknown. A file shows by itself when it has changed."""
    return _FRESH if settings.makes_drafts else timedelta(minutes=settings.sync_minutes)


def source(settings: ErpSettings) -> str:
    return of_data(settings.model_dump(include={"kind", "url", "database", "company", "customers", "catalogue"}))


def _files_changed(settings: ErpSettings, since: datetime) -> bool:
    try:
        stats = [path.stat() for path in (settings.customers, settings.catalogue) if path]
    except OSError:
        return True
    # A copied file may keep its old modification time.
    return any(since < datetime.fromtimestamp(max(stat.st_mtime, stat.st_ctime), UTC) <= now() for stat in stats)


def is_younger(settings: ErpSettings, status: ErpStatus, age: timedelta) -> bool:
    return bool(status.synced_at and now() - status.synced_at < age and not _files_changed(settings, status.synced_at))


def failed_lately(status: ErpStatus) -> bool:
    return bool(status.sync_failed_at and now() - status.sync_failed_at < _AFTER_FAULT)


def status(session: Session, settings: ErpSettings) -> ErpStatus:
    return pushes.status(session, source(settings))


def refresh_if_older(desk: Desk, settings: ErpSettings, age: timedelta, forced: bool = False) -> None:
    """Unless forced, a recent fault is raised again without asking the ERP."""
    with desk.database.reading() as session:
        known = status(session, settings)
    if not is_needed(settings) or is_younger(settings, known, age):
        return
    if not forced and failed_lately(known):
        raise ServiceError(known.sync_error or "")
    refresh(desk)


def refresh(desk: Desk) -> str:
    """Read the lists again, and say what was found. Call it outside a transaction. A fault keeps the old copy."""
    settings = desk.settings.erp
    if not settings or not is_needed(settings):
        return "There are no customers or items to read."
    asked_at = now()
    with turn(desk.database, "erp-directory", settings.timeout_seconds) as mine:
        if not mine:
            raise ServiceError("Customers and catalogue are being read by another process.")
        with desk.database.reading() as session:
            if is_younger(settings, status(session, settings), now() - asked_at):
                return "Another process has just read customers and catalogue."
        try:
            customers, items, sold, remark = _read(desk, settings)
        except DatabaseDown:
            raise
        except QuoteproofError as error:
            wait = getattr(error, "retry_after", None)
            with desk.database.transaction() as session:
                pushes.set_status(session, source(settings), sync_failed_at=now(), sync_error=str(error))
                if wait:
                    pushes.pause(session, source(settings), wait)
            raise ServiceError(str(error), retry_after=wait) from error
        tables = directory.rows_of(customers, items)
        with desk.database.transaction() as session:
            directory.replace(session, source(settings), tables, sold)
    return f"Read {len(customers)} customers, {len(items)} items and {len(sold)} past order lines.{remark}"


def _from_file(desk: Desk, path: Path, read: Callable[[Sequence[Part]], list[T]]) -> list[T]:
    from connectors import files

    try:
        found = read(files.read(path.read_bytes(), path.name, desk.settings.limits.model_copy(update=_FILE_LIMITS)))
    except OSError as error:
        raise ServiceError(f"Cannot read {path}: {error.strerror}.") from error
    except (QuoteproofError, files.Unreadable) as error:
        raise ServiceError(f"Cannot use {path}: {str(error).rstrip('.')}.") from error
    if not found:
        raise ServiceError(f"Cannot use {path}: it has no rows under its header.")
    return found


def _read(desk: Desk, settings: ErpSettings) -> tuple[list[Customer], list[Item], list[Sold], str]:
    from connectors.erp import connect
    from connectors.erp.drafts import DraftErp

    customers = _from_file(desk, settings.customers, lists.customers) if settings.customers else []
    items = _from_file(desk, settings.catalogue, lists.items) if settings.catalogue else []
    with connect(settings) as erp:
        if not isinstance(erp, DraftErp):
            return customers, items, [], ""
        with erp.understood():
            # A row can move to the next page while we read, and come twice.
            its_customers, its_items = {c.id: c for c in erp.customers()}, {i.id: i for i in erp.items()}
            try:
                sold = list(islice(erp.history(), _HISTORY_LINES))
            except ServiceError as error:
                if not error.permanent:
                    raise
                log.warning("Past orders cannot be read, so quantities are compared only with our own pushes.")
                sold = []
    strangers: list[str] = []
    customers = _customers_in_erp(customers, [*its_customers.values()], strangers)
    items = _items_in_erp(items, [*its_items.values()], strangers)
    if not (customers and items):
        lacking = "items" if customers else "customers"
        raise ServiceError(f"Found no {lacking} in {erp.title}. Check the user's rights, and any file's codes.")
    remark = f" Left out {len(strangers)} that {erp.title} does not have, such as {strangers[0]}." if strangers else ""
    return customers, items, sold, remark


def _customers_in_erp(listed: list[Customer], known: list[Customer], strangers: list[str]) -> list[Customer]:
    """A file says who is meant and from where they write. Only the ERP knows their ids."""
    by_text = defaultdict(set)
    for customer in known:
        for text in (f"code {customer.code}", f"name {customer.name}"):
            by_text[text.casefold()].add(customer)
    addresses: dict[Customer, tuple[str, ...]] = defaultdict(tuple)
    for row in listed:
        found = by_text[(f"code {row.code}" if row.code else f"name {row.name}").casefold()]
        if len(found) == 1:
            addresses[next(iter(found))] += row.addresses
        else:
            strangers.append(row.label)
    return [customer._replace(addresses=found) for customer, found in addresses.items()] if listed else known


def _items_in_erp(listed: list[Item], known: list[Item], strangers: list[str]) -> list[Item]:
    wanted, offered = ({codes.normal(item.code) for item in items} for items in (listed, known))
    strangers += [item.code for item in listed if codes.normal(item.code) not in offered]
    return [item for item in known if codes.normal(item.code) in wanted] if listed else known
