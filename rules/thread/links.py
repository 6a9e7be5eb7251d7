"""The keys by which a later mail finds the request that it follows."""

import re
from hashlib import sha256

from rules.document import Address, Document
from rules.guards.wording import phrases, plain
from rules.matching.senders import is_free_mail
from rules.record import Field, Result
from rules.text import words

# The numbers that name one request, invoice or shipment. A PO number does not: an order may ship in parts.
NUMBERS = ("rfq_number", "invoice_no", "bl_number", "awb_number", "tracking_number", "booking_number")
_SHIPMENT = NUMBERS[2:]
_UNIQUE_LENGTH = 8  # A shorter shipment number may be in use at two carriers.
_MOST = 20
_PREFIX = re.compile(r"\s*(?:\[([^\[\]]{1,20})\]|([^:\[\]]{1,12}?)\s*(?:\[\d+\]|\(\d+\))?\s*:)")
_REVISION = re.compile(r"(?:[ ./_-]*rev(?:ision)?[ .-]*\w{1,2}|[ ./_-][rv]\d)$", re.IGNORECASE)
_LABEL = re.compile(r"^(?:rfq|inv|no|nr)(?=\d)")


def party(address: Address) -> str:
    """Who writes: a company by its domain, or one person at a free mail service."""
    return address.email.lower() if is_free_mail(address.domain) else address.domain


def bare_subject(subject: str) -> tuple[str, bool]:
    """A subject without its Re:, [EXTERNAL] and the like, and whether one of them marks a reply."""
    text, at, reply = plain(subject), 0, False
    while (prefix := _PREFIX.match(text, at)) and "prefix" in (tags := phrases("thread").tags(prefix[1] or prefix[2])):
        at, reply = prefix.end(), reply or "reply" in tags
    return " ".join(words(text[at:])), reply


def code(field: Field | None) -> str:
    """An identifier without its spacing and punctuation."""
    return "".join(words(field.value or "")) if field and field.answered else ""


def number(result: Result, name: str) -> str:
    """A document's number, which "RFQ-4471 Rev B" shares with "4471"."""
    field = result.fields.get(name)
    if not (field and field.answered and field.value):
        return ""
    return _LABEL.sub("", "".join(words(_REVISION.sub("", field.value) if name == "rfq_number" else field.value)))


def containers(result: Result) -> list[str]:
    field = result.fields.get("container_no")
    return field.normalized if field and field.answered and isinstance(field.normalized, list) else []


def keys(document: Document, result: Result | None = None) -> list[str]:
    """Strongest first. A number outranks reply headers, because people answer whichever old mail is at hand."""
    who = party(document.author)
    found: list[tuple[str, ...]] = []
    if result:
        for name in NUMBERS:
            value = number(result, name)
            if name in _SHIPMENT and len(value) >= _UNIQUE_LENGTH:
                found.append((name, value))
            elif value and who:
                found.append((name, who, value))
        # A supplier may bill from two domains, or through a billing service.
        if (invoice := number(result, "invoice_no")) and (supplier := code(result.fields.get("supplier"))):
            found.append(("supplier", supplier, invoice))
    references = document.references[::-1]
    names = [*references[:_MOST], *references[-1:], document.message_id or ""]
    found += [("message", name.strip("<> ")) for name in names if name.strip("<> ")]
    if result and who:
        found += [("container", who, container) for container in containers(result)[:_MOST]]
    if (subject := bare_subject(document.subject)[0]) and document.author.email:
        found.append(("subject", document.author.email.lower(), subject))
    return list(dict.fromkeys(sha256("\0".join(key).encode(errors="replace")).hexdigest() for key in found))
