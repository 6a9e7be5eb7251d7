"""Tells shipping notices and invoices by the facts that they state."""

from rules.analysis import Analysis
from rules.classify.intents import Intents
from rules.classify.verdict import Verdict, held
from rules.mentions.tokens import Kind

_SHIPMENT_IDS = {"bl_number", "booking_number", "awb_number", "tracking_number", "container_no"}
_SHIPMENT_NEWS = {"po_number", "vessel", "eta", "etd", "carrier"}


def _stated(analysis: Analysis, kind: str) -> set[str]:
    return analysis.view(analysis.schemas[kind]).stated


def _is_shipping(analysis: Analysis, intents: Intents) -> bool:
    asks, ships = intents["request"], intents["shipping"]
    if asks and not ships and "shipping" not in intents.stale:
        return False
    stated = _stated(analysis, "shipping")
    if stated & _SHIPMENT_IDS:
        return "shipping" in intents.titled or not asks or ships > asks + 1
    if asks > (1 if ships > 3 else 0) or intents["offer"] or intents["confirmation"] or intents["office"]:
        return False
    return ships + len(stated & _SHIPMENT_NEWS) >= 3


def _is_invoice(analysis: Analysis, intents: Intents) -> bool:
    titled = "invoice" in intents.titled
    if "reminder" in intents.titled or (intents["request"] and not intents["invoice"]):
        return False
    if not titled and (intents["reminder"] or "request" in intents.titled):
        return False
    stated = _stated(analysis, "invoice")
    if {"invoice_no", "total"} <= stated:
        return True
    if intents["request"]:
        return False
    if titled and analysis.document.attachments:
        return True
    return {"invoice_no", "due_date"} <= stated or (bool(stated & {"invoice_no", "total"}) and intents["invoice"] > 1)


def plain_notice(analysis: Analysis, intents: Intents) -> Verdict | None:
    """Each often mentions the other, so the subject says which to try first."""
    kinds = [(_is_invoice, Verdict("invoice", "invoice")), (_is_shipping, Verdict("shipping", "notice"))]
    if "shipping" in intents.titled and "invoice" not in intents.titled:
        kinds.reverse()
    return next((verdict for test, verdict in kinds if test(analysis, intents)), None)


def possible_notice(analysis: Analysis, intents: Intents, follows: str | None) -> Verdict | None:
    spoken = intents["shipping"] > (0 if follows == "shipping" else 1) or "shipping" in intents.titled
    if spoken or {"po_number", "eta"} <= _stated(analysis, "shipping"):
        return held("shipping", "notice", "This may be news of a shipment.")
    amounts = (token for sentence in analysis.scan.current for token in sentence.tokens if token.kind is Kind.AMOUNT)
    billed = intents["invoice"] and (
        "total" in _stated(analysis, "invoice") or (not intents["reminder"] and any(amounts))
    )
    if (billed or "invoice" in intents.titled) and "reminder" not in intents.titled:
        return held("invoice", "invoice", "This may be an invoice.")
    return None
