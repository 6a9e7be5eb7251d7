"""The local copy of customers, items and past quantities, and reviewers' choices among them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import case, delete, insert, literal, select, update
from sqlalchemy.orm import Session

from rules.matching import codes
from rules.matching.senders import keys_of
from rules.matching.types import Customer, Item, Sold
from storage.database import upsert
from storage.erp.pushes import set_status
from storage.models.base import now
from storage.models.erp import Choice, ErpAddress, ErpCustomer, ErpHistory, ErpItem, ErpStatus

_CUSTOMERS = select(ErpCustomer.id, ErpCustomer.name, ErpCustomer.code)
_ITEMS = select(ErpItem.id, ErpItem.code, ErpItem.name, ErpItem.unit, ErpItem.unit_id)
_AT_ONCE = 1000


def rows_of(customers: Sequence[Customer], items: Sequence[Item]) -> dict[Any, list[dict[str, str]]]:
    """For `replace`. Worked out beforehand, so that the write lock is held briefly."""
    keys = {customer.id: keys_of(customer.addresses) for customer in customers}
    return {
        ErpCustomer: [
            {"id": c.id, "name": c.name, "code": c.code, "words": codes.searchable(c.name, c.code, *keys[c.id])}
            for c in customers
        ],
        ErpAddress: [{"address": key[:400], "customer_id": c.id} for c in customers for key in keys[c.id]],
        ErpItem: [
            item._asdict() | {"normal": codes.normal(item.code)[:400], "words": codes.searchable(item.code, item.name)}
            for item in items
        ],
    }


def replace(session: Session, source: str, tables: dict[Any, list[dict[str, str]]], sold: Iterable[Sold]) -> None:
    for table, rows in tables.items():
        session.execute(delete(table))
        for start in range(0, len(rows), _AT_ONCE):
            session.connection().execute(insert(table), rows[start : start + _AT_ONCE])
    session.execute(delete(ErpHistory).where(~ErpHistory.pushed))
    widen_history(session, sold, pushed=False)
    session.execute(update(ErpStatus).values(synced_at=None))
    set_status(session, source, synced_at=now(), sync_failed_at=None, sync_error=None)


def widen_history(session: Session, sold: Iterable[Sold], *, pushed: bool) -> None:
    amounts = defaultdict(list)
    for line in sold:
        if line.quantity > 0:
            amounts[line.customer, line.item, line.unit_id].append(float(line.quantity))
    names = ("customer_id", "item_id", "unit_id", "pushed", "least", "most")
    rows = [dict(zip(names, (*key, pushed, min(a), max(a)), strict=True)) for key, a in sorted(amounts.items())]
    if rows:
        new = upsert(session, ErpHistory)
        least = case((new.excluded.least < ErpHistory.least, new.excluded.least), else_=ErpHistory.least)
        most = case((new.excluded.most > ErpHistory.most, new.excluded.most), else_=ErpHistory.most)
        session.connection().execute(
            new.on_conflict_do_update(index_elements=names[:4], set_={"least": least, "most": most}), rows
        )


def bought(session: Session, customer_id: str) -> dict[str, tuple[Decimal, Decimal]]:
    """By item id, counting only lines in the unit that the item is sold in now."""
    rows = select(ErpHistory.item_id, ErpHistory.least, ErpHistory.most).where(ErpHistory.customer_id == customer_id)
    rows = rows.join(ErpItem, (ErpItem.id == ErpHistory.item_id) & (ErpItem.unit_id == ErpHistory.unit_id))
    amounts = defaultdict[str, list[Decimal]](list)
    for item, least, most in session.execute(rows):
        amounts[item] += [Decimal(str(least)), Decimal(str(most))]
    return {item: (min(found), max(found)) for item, found in amounts.items()}


def customer(session: Session, customer_id: str) -> Customer | None:
    row = session.execute(_CUSTOMERS.where(ErpCustomer.id == customer_id)).first()
    return Customer(*row) if row else None


def customers_at(session: Session, key: str) -> list[Customer]:
    rows = _CUSTOMERS.join(ErpAddress, ErpAddress.customer_id == ErpCustomer.id).where(ErpAddress.address == key)
    return [Customer(*row) for row in session.execute(rows.order_by(ErpCustomer.name).limit(10))]


def _items(session: Session, column: Any, values: Collection[str]) -> list[Item]:
    wanted = sorted(set(values) - {""})
    batches = (wanted[start : start + _AT_ONCE] for start in range(0, len(wanted), _AT_ONCE))
    return [Item(*row) for batch in batches for row in session.execute(_ITEMS.where(column.in_(batch)))]


def items_by_id(session: Session, ids: Collection[str]) -> dict[str, Item]:
    return {item.id: item for item in _items(session, ErpItem.id, ids)}


def items_by_code(session: Session, normal_forms: Collection[str]) -> dict[str, list[Item]]:
    found = defaultdict(list)
    for item in _items(session, ErpItem.normal, normal_forms):
        found[codes.normal(item.code)].append(item)
    return found


def _containing(session: Session, rows: Any, words: Any, fragments: Sequence[str], least: int) -> list[Any]:
    hits = sum((case((words.contains(part, autoescape=True), 1), else_=0) for part in fragments), literal(0))
    return list(session.execute(rows.where(hits >= max(least, 1)).order_by(hits.desc(), words).limit(30)))


def customers_containing(session: Session, fragments: Sequence[str], least: int = 1) -> list[Customer]:
    """Those with the most of the fragments first."""
    return [Customer(*row) for row in _containing(session, _CUSTOMERS, ErpCustomer.words, fragments, least)]


def items_containing(session: Session, fragments: Sequence[str], least: int = 1) -> list[Item]:
    return [Item(*row) for row in _containing(session, _ITEMS, ErpItem.words, fragments, least)]


def choices(session: Session, scope: str) -> dict[str, tuple[str, str]]:
    """The answer and its name, by question."""
    rows = select(Choice.question, Choice.answer, Choice.name).where(Choice.scope == scope)
    return {question: (answer, name) for question, answer, name in session.execute(rows)}


def remember(session: Session, scope: str, question: str, answer: str, name: str) -> None:
    row = upsert(session, Choice).values(scope=scope, question=question, answer=answer, name=name)
    session.execute(
        row.on_conflict_do_update(index_elements=["scope", "question"], set_={"answer": answer, "name": name})
    )
