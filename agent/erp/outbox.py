"""The one door to the ERP. A record passes it in the transaction that verifies or approves it."""

from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from agent.erp import directory, matching
from agent.service.desk import Desk
from config.errors import QuoteproofError
from config.settings.erp import ErpSettings
from rules.matching import lines, outgoing
from rules.matching.types import Order
from rules.record import Flag, Result, Route
from storage import audit, records
from storage.erp import pushes
from storage.models.erp import Delivered, Push, PushState
from storage.models.records import Record

RFQ, WITHDRAWAL = "rfq", "withdrawal"
FLAG_CODES = frozenset(
    [
        "unknown_customer",
        "unknown_item",
        "unit_mismatch",
        "unusual_quantity",
        "no_quantity",
        "changes_pushed_lines",
        "approval_required",
    ]
)


@dataclass
class Plan:
    order: Order | None = None
    flags: list[Flag] = field(default_factory=list)  # Why it may not leave.
    unsure: bool = False  # Only a newer copy of customers and catalogue can tell.


def kinds(desk: Desk, settings: ErpSettings) -> list[str]:
    """The kinds of record that this ERP takes."""
    return [RFQ] if settings.makes_drafts else list(desk.schemas)


def _objections(session: Session, settings: ErpSettings, record: Record, result: Result, approved: bool) -> list[Flag]:
    flags = []
    if result.kind == RFQ:
        flags += [
            lines.flag_on(row, index, "quantity", "no_quantity", "the ERP needs the quantity as a number.")
            for index, row in enumerate(result.items)
            if outgoing.amount(row) is None
        ]
        if not result.items:
            flags.append(Flag(code="no_quantity", message="The ERP needs at least one line."))
        earlier = session.get(Delivered, record.request_id) if record.number > 1 and not approved else None
        if earlier and earlier.lines_hash not in ("", outgoing.lines_hash(result)):
            flags.append(Flag(code="changes_pushed_lines", message="This changes lines that the ERP already has."))
    if settings.mode == "approve" and not approved:
        flags.append(Flag(code="approval_required", message="Every record is approved before it goes to the ERP."))
    return flags


def plan(session: Session, desk: Desk, settings: ErpSettings, record: Record, result: Result, approved: bool) -> Plan:
    """What would be sent. It changes nothing, and calls no outside service."""
    flags = _objections(session, settings, record, result, approved)
    if result.kind != RFQ or not directory.is_needed(settings):
        return Plan(flags=flags)
    status = directory.status(session, settings)
    if not status.synced_at:
        return Plan(flags=flags, unsure=not flags)
    found = matching.match(session, desk, settings, record, result)
    misses = [flag for flag in found.flags if not (approved and flag.code == "unusual_quantity")]
    unsure = bool(misses and not flags and not directory.is_younger(settings, status, directory.freshness(settings)))
    return Plan(matching.order_of(found, desk, result), misses + flags, unsure)


def admit(session: Session, desk: Desk, record: Record, result: Result, approved: bool = False) -> None:
    """Write the outbox row, or turn the record to review. An approval that cannot leave raises instead."""
    settings = desk.settings.erp
    if not settings or result.kind not in kinds(desk, settings):
        return
    if result.intent == WITHDRAWAL:
        _withdraw(session, record)
        return
    planned = plan(session, desk, settings, record, result, approved)
    if planned.flags and approved:
        more = f" ({len(planned.flags) - 1} more like this.)" if planned.flags[1:] else ""
        advice = " Choose on the record's page, or add it to the ERP and run `quoteproof sync`."
        unknown = planned.flags[0].code.startswith("unknown_")
        raise QuoteproofError(f"{planned.flags[0].message}{more}{advice if unknown else ''}")
    if planned.flags and not planned.unsure:
        result.flags += planned.flags
        result.route = Route.REVIEW
        hold(session, record, planned.flags)
    else:
        pushes.put(session, record, PushState.WAITING)


def admit_late(session: Session, record: Record) -> None:
    """For a record that was cleared while no ERP was configured. It is matched when its turn comes."""
    if record.intent == WITHDRAWAL:
        _withdraw(session, record)
    else:
        pushes.put(session, record, PushState.WAITING)


def hold(session: Session, record: Record, flags: list[Flag]) -> None:
    """Back to review and out of the outbox, with a person's corrections kept apart from the machine's values."""

    def flagged(result: Result) -> Result:
        result.flags = [flag for flag in result.flags if flag.code not in FLAG_CODES] + flags
        result.route = Route.REVIEW
        return result

    corrected = flagged(records.result(record)) if record.corrected_json else None
    record.decided_at = record.decided_by = None
    records.save(session, record, flagged(records.machine_result(record)))
    if corrected:
        records.correct(session, record, corrected)
    if push := session.get(Push, record.id):
        session.delete(push)
    audit.log(session, "held", record.id, reasons=sorted({flag.code for flag in flags}))


def _withdraw(session: Session, record: Record) -> None:
    """Nothing is ever cancelled in the ERP on a mail's word. A person is told what is there."""
    known = session.get(Delivered, record.request_id)
    if not known:
        pushes.put(session, record, PushState.DISMISSED, "Withdrawn before anything was sent.")
        return
    known.content_hash = ""  # If the buyer asks again, even for the same, that is news.
    earlier = next((push for push in pushes.of_request(session, record.request_id) if push.reference), None)
    advice = f"Cancel {earlier.reference} in the ERP." if earlier else "Cancel it in the ERP, if it arrived there."
    push = pushes.put(session, record, PushState.NOTICE, f"The buyer withdrew this request. {advice}")
    if earlier:
        push.reference, push.link = earlier.reference, earlier.link
