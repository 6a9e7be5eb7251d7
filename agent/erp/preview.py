"""What a push would send. It reads the ERP's lists if they are old, and changes no record."""

from collections.abc import Iterator
from datetime import datetime

from agent.erp import directory, outbox
from agent.erp.attempt import Outcome
from agent.service.desk import Desk
from config.settings.erp import ErpSettings
from rules.matching import lines, outgoing
from rules.matching.types import Order
from rules.mentions.numbers import plain_decimal
from rules.record import Result
from storage import records
from storage.erp import pushes
from storage.models.records import CLEARED, State


def _contents(result: Result, order: Order | None) -> Iterator[str]:
    if order and order.customer:
        yield f"customer: {order.customer.label}"
    if order and order.lines:
        yield from (
            f"{plain_decimal(line.quantity)} {line.item.unit or 'x'}  {line.item.label}" for line in order.lines
        )
        yield from (f"note: {note}" for note in order.notes)
        return
    yield from (f"{name}: {text}" for name in result.fields if (text := outgoing.stated(result.fields, name)))
    for row in result.items:
        quantity = outgoing.amount(row)
        count = f"{plain_decimal(quantity)} {row['quantity'].unit or 'x'}  " if quantity else ""
        yield count + (lines.asked(row) or "; ".join(filter(None, (outgoing.stated(row, name) for name in row))))


def preview(desk: Desk, settings: ErpSettings, since: datetime | None) -> Iterator[Outcome]:
    directory.refresh_if_older(desk, settings, directory.freshness(settings), forced=True)
    with desk.database.reading() as session:
        kinds = outbox.kinds(desk, settings)
        waiting = [record for record, _ in pushes.due(session, forced=True)]
        for record_id in sorted({*waiting, *pushes.missed(session, kinds, since)}):
            record = records.get(session, record_id)
            if record.state not in CLEARED or record.intent == outbox.WITHDRAWAL or record.kind not in kinds:
                continue
            result = records.result(record)
            plan = outbox.plan(session, desk, settings, record, result, record.state == State.APPROVED)
            if plan.flags:
                yield Outcome(record_id, "would be held", plan.flags[0].message)
            else:
                title = f"{result.kind} {pushes.key_of(session, record)}, version {record.number}"
                yield Outcome(record_id, "would be sent", "\n    ".join([title, *_contents(result, plan.order)]))
