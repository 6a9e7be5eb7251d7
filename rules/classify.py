"""What a mail is for. Ordinary office mail is ignored; where business is possible, a person decides."""

import re
from collections import Counter
from dataclasses import dataclass

from config.settings.desk import DeskSettings
from rules.analysis import Analysis
from rules.document import Document, Zone
from rules.facts.fact import HINT
from rules.facts.parties import stem
from rules.items import Line
from rules.items.quantities import SURE
from rules.mentions.identifiers import is_part_code
from rules.mentions.lexicon import is_known_language, phrases, plain
from rules.mentions.tokens import Kind
from rules.record import OTHER, Flag
from rules.thread import amends

BUILT_IN_KINDS = ("rfq", "shipping", "invoice")
_READ = 20_000  # Characters of each part that are enough to tell what it is.
_OUR_ID = "<quoteproof-"
_SHIPMENT_IDS = ("bl_number", "booking_number", "awb_number", "tracking_number", "container_no")


@dataclass(frozen=True)
class Verdict:
    kind: str
    intent: str
    hold: Flag | None = None


def _held(kind: str, intent: str, code: str, message: str) -> Verdict:
    return Verdict(kind, intent, Flag(code=code, message=message))


def by_headers(document: Document, desk: DeskSettings) -> Verdict | None:
    """Mail that cannot be business. Auto-generated and list mail can be: ERPs, carriers and group aliases send it."""
    subject = {tag for hit in phrases("intents").scan(plain(document.subject)) if hit.start < 3 for tag in hit.tags}
    ours = [document.message_id or "", *document.references]
    if document.header("x-quoteproof") or any(f"<{each.lstrip('<')}".startswith(_OUR_ID) for each in ours):
        return Verdict(OTHER, "digest")
    local = document.sender.email.partition("@")[0].lower()
    if document.header("content-type").lower().startswith("multipart/report") or local == "mailer-daemon":
        return Verdict(OTHER, "bounce")
    replied = document.header("auto-submitted").lower().startswith("auto-replied")
    if replied or document.header("x-autoreply") or document.header("x-autorespond") or "auto_reply" in subject:
        return Verdict(OTHER, "auto_reply")
    return None


def _intents(analysis: Analysis) -> Counter[str]:
    """How many different phrases speak for each intent, outside quoted history. The subject of a reply is stale."""
    document = analysis.document
    own = tuple((kind, tuple(schema.cues)) for kind, schema in analysis.schemas.items() if schema.cues)
    found: set[tuple[str, str]] = set()
    for source in analysis.scan.sources.values():
        text, part = source.text[:_READ], source.part
        stale = part.id == "subject" and (bool(document.references) or bool(re.match(r"(re|aw|回复|答复) ?:", text)))
        for hit in phrases("intents", own).scan(text):
            zones = part.zones_at(hit.start)
            if not zones & {Zone.QUOTED, Zone.HEADER} and not re.match(r"-?\d", text[hit.end : hit.end + 2]) or "request" in hit.tags and not zones & {Zone.QUOTED, Zone.HEADER}:
                tags = {f"stale_{tag}" for tag in hit.tags} if stale else hit.tags
                found |= {(tag, text[hit.start : hit.end]) for tag in tags}
                if part.format == "subject" and not stale:
                    found |= {(f"titled_{tag}", "") for tag in tags}
    return Counter(tag for tag, _ in found)


def _stated(analysis: Analysis, kind: str) -> set[str]:
    facts = analysis.view(analysis.schemas[kind]).facts
    return {name for name in analysis.schemas[kind].fields if any(fact.strength > HINT for fact in facts.best(name))}


def _is_shipping(analysis: Analysis, intents: Counter[str]) -> bool:
    if not intents["shipping"] and not intents["stale_shipping"] and intents["request"]:
        return False
    stated = _stated(analysis, "shipping")
    if stated.intersection(_SHIPMENT_IDS):
        return intents["titled_shipping"] > 0 or not intents["request"] or intents["shipping"] > intents["request"] + 1
    if intents["request"] > (intents["shipping"] > 3) or intents["offer"] or intents["confirmation"] or intents["office"]:
        return False
    return intents["shipping"] + len(stated & {"po_number", "vessel", "eta", "etd", "carrier"}) >= 3


def _is_invoice(analysis: Analysis, intents: Counter[str]) -> bool:
    if (intents["request"] and not intents["invoice"]) or intents["titled_reminder"] or (intents["reminder"] and not intents["titled_invoice"]) or (intents["titled_request"] and not intents["titled_invoice"]):
        return False
    stated = _stated(analysis, "invoice")
    titled = intents["titled_invoice"] and not intents["request"] and analysis.document.attachments
    return {"invoice_no", "total"} <= stated or bool(titled or (not intents["request"] and (stated & {"invoice_no", "total"} and intents["invoice"] > 1 or {"invoice_no", "due_date"} <= stated)))


def plain_line(line: Line) -> bool:
    return line.row or line.sentence.bullet or "part_number" in line.values or (line.quantity is not None and line.quantity.strength == SURE)


def _request(analysis: Analysis, intents: Counter[str], follows: str | None) -> Verdict:
    document = analysis.document
    view = analysis.view(analysis.schemas["rfq"])
    assert view.items
    lines = [line for line in view.items.lines if line.quantity]
    new = [line for line in lines if line.quantity and Zone.QUOTED not in view.scan.zones(line.quantity.span) and "unlabelled" not in line.doubts]
    priced = sum(any(token.kind is Kind.AMOUNT and token.role != "target" for token in view.scan.tokens(line.region)) for line in new[:5])
    priced += any(grid.named("unit_price") and any(grid.text(row[grid.named("unit_price")[0]]) for row in grid.rows[:5]) for grid in view.scan.grids)
    listed = bool(document.header("list-unsubscribe") or intents["bulk"]) or document.header("precedence").lower() in ("bulk", "junk")
    inside = stem(document.author.domain) in {stem(domain) for domain in analysis.desk.own_domains or [each.domain for each in document.recipients]}
    asked = intents["request"] + 2 * intents["titled_request"]

    known = asked or intents["interest"] or intents["stale_request"] or follows == "rfq" or any(line.named for line in lines)
    if view.items.changes and known and not (intents["offer"] or listed or (inside and not document.forwarded_from)):
        return Verdict("rfq", "request")
    if intents["withdrawal"] and not (new and asked):
        return _held(OTHER, "withdrawal", "withdrawn", "The sender withdraws a request.")
    if intents["confirmation"] and not intents["titled_request"] and asked < 2 and (intents["titled_confirmation"] or intents["shipping"] < 2):
        return Verdict(OTHER, "confirmation")
    if intents["order"] and not intents["titled_request"]:
        return _held(OTHER, "order", "purchase_order", "This looks like an order, not a request for a quote.")
    if intents["offer"] and (intents["offer"] + bool(priced) + listed > asked + (bool(new) and not priced) * 2 or (priced and intents["offer"] > 2)):
        return Verdict(OTHER, "own_quote" if inside else "offer")
    if listed and not document.header("list-post") and not (intents["titled_request"] and (intents["portal"] or view.facts.best("rfq_number") or view.facts.best("respond_by") or document.attachments)) and not (asked and any(plain_line(line) and (line.row or line.sentence.listed or "asking" in line.sentence.role_tags) and not line.doubts for line in new)):
        return Verdict(OTHER, "newsletter")
    if intents["chaser"] and not new:
        if lines and follows is None:
            return _held(OTHER, "chaser", "unknown_request", "The sender is waiting for a quote on a request that is not on file.")
        return Verdict(OTHER, "chaser")
    if intents["chaser"] and follows == "rfq":
        return Verdict("rfq", "chaser")
    if intents["chaser"]:
        return _held("rfq", "chaser", "kind_unsure", "This may be a reminder of an earlier request, not a new one.")
    if (intents["office"] or intents["reminder"]) and (not asked or (not new and (inside or asked < intents["office"] + intents["reminder"]))) and not (view.items.changes and not inside):
        return Verdict(OTHER, "office")
    if asked or (new and not (inside and not document.forwarded_from) and (intents["interest"] or intents["stale_request"] or follows == "rfq")):
        billed = any(grid.named("amount") and grid.named("unit_price") and grid.text(grid.rows[0][grid.named("amount")[0]]).strip("0.,- ")[:1].isdigit() for grid in view.scan.grids)
        doubtful = billed or (listed and not document.header("list-post") and not all(line.row or "part_number" in line.values for line in new)) or (intents["offer"] and priced) or intents["answer"] or intents["withdrawal"] or (inside and not document.forwarded_from)
        if doubtful:
            return _held("rfq", "request", "kind_unsure", "This may not be a customer's new request. Check who writes, and why.")
        return Verdict("rfq", "request")
    if inside and not document.forwarded_from:
        return Verdict(OTHER, "office")
    spoken = [sentence for sentence in view.scan.current if Zone.SIGNATURE not in sentence.zones]
    wanted = any(sentence.role_tags & {"request", "add", "change"} or sentence.question for sentence in spoken)
    delivered = any(fact.strength > HINT for name in ("destination", "delivery_date", "incoterm", "respond_by") for fact in view.facts.best(name))
    plain_lines = new and all(map(plain_line, new))
    if plain_lines and not priced and not intents["shipping"] and (all(line.row for line in new) or (wanted and delivered)):
        return Verdict("rfq", "request")
    free = [token for sentence, token in view.items.counts if not token.role and not sentence.zones & {Zone.QUOTED, Zone.SIGNATURE}]
    coded = any(is_part_code(token, view.scan.style) for sentence in spoken for token in sentence.tokens)
    answers = view.items.concerns or intents["stale_interest"] or intents["stale_request"] or follows == "rfq"
    foreign = not is_known_language(view.scan.sources["body"].text) if "body" in view.scan.sources else False
    signs = [new, view.items.changes, any(token.strength == SURE for token in free), free and (wanted or answers or foreign or coded), wanted and (coded or answers or intents["interest"])]
    if any(signs):
        return _held("rfq", "request", "kind_unsure", "This may be a request, but it does not say so.")
    return Verdict(OTHER, "office")


def classify(analysis: Analysis, follows: str | None = None) -> Verdict:
    intents = _intents(analysis)
    own = [kind for kind in analysis.schemas if kind not in BUILT_IN_KINDS and intents[kind]]
    best = max(own, key=lambda kind: intents[kind] + 2 * intents[f"titled_{kind}"], default=None)
    if best and (intents[f"titled_{best}"] or intents[best] >= intents["request"]):
        return Verdict(best, best)
    shipping_first = intents["titled_shipping"] and not intents["titled_invoice"]
    if not shipping_first and _is_invoice(analysis, intents):
        return Verdict("invoice", "invoice")
    if _is_shipping(analysis, intents):
        return Verdict("shipping", "notice")
    if shipping_first and _is_invoice(analysis, intents):
        return Verdict("invoice", "invoice")
    verdict = _request(analysis, intents, follows)
    if follows and follows != OTHER and verdict.intent == "withdrawal":
        return Verdict(follows, "withdrawal", verdict.hold)
    if follows and follows != OTHER and verdict.kind == OTHER and verdict.intent in ("office", "chaser") and amends(analysis.document):
        return Verdict(follows, "request")
    if (verdict.intent == "office" or (verdict.hold and verdict.hold.code == "kind_unsure" and not intents["request"] and not intents["interest"])) and not intents["office"]:
        if follows == "shipping" and intents["shipping"] or intents["shipping"] > 1 or intents["titled_shipping"]:
            return _held("shipping", "notice", "kind_unsure", "This may be news of a shipment.")
        billed = intents["invoice"] and {"invoice_no", "invoice_date", "total"} <= _stated(analysis, "invoice")
        if (intents["titled_invoice"] or billed) and not intents["titled_reminder"]:
            return _held("invoice", "invoice", "kind_unsure", "This may be an invoice.")
    return verdict
