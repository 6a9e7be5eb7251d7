"""Values, times and codes as a sales clerk would say them."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from agent.review import paths
from rules.record import Field, Location
from storage.models.records import Record

# Characters that hide or reorder text. The joiners that Persian and emoji need are left alone.
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1f\u200b\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]")
_TAGS = re.compile(r"[\U000e0020-\U000e007e]+")


class Tag(NamedTuple):
    words: str
    tone: str = ""  # good, warn, bad or note


STATES = {
    "review": Tag("To review", "warn"),
    "verified": Tag("Verified", "good"),
    "approved": Tag("Approved", "good"),
    "rejected": Tag("Rejected", "bad"),
    "ignored": Tag("Ignored"),
    "superseded": Tag("Replaced"),
}
PUSHES = {
    "waiting": Tag("Waiting to be sent", "note"),
    "sent": Tag("Sent", "good"),
    "failed": Tag("Needs a person", "bad"),
    "dismissed": Tag("Closed"),
    "earlier": Tag("Earlier version sent", "note"),
}
ALARMS = {"injection", "hidden_text", "bank_details_changed", "dmarc_failed"}  # Signs of fraud, shown first and in red.
_IGNORED = {
    "auto_reply": "An automatic reply",
    "bounce": "A notice that a mail was not delivered",
    "newsletter": "A newsletter",
    "digest": "Our own digest, or a reply to it",
    "office": "Ordinary office mail",
    "offer": "Someone offers us something",
    "own_quote": "Our own quote coming back",
    "chaser": "A reminder with nothing new",
}
_REASONS = {
    "injection": "Instruction to the software",
    "quantity_revised": "Quantity changed",
    "rule": "Your own rule",
    "eta_changed": "Date changed",
    "dmarc_failed": "Sender may be forged",
    "new_domain": "New sender in the thread",
    "kind_unsure": "Kind of mail unclear",
    "follow_up": "Follow-up to read",
    "still_open": "Still open from an earlier mail",
    "incomplete": "Something is missing",
    "withdrawn": "Request withdrawn",
    "unaccounted": "Left unread",
    "ocr": "Read from a picture",
    "other_role": "Means something else",
    "sender_unsure": "Sender may be unsure",
    "left_out": "Value left out",
    "typo": "Probably mistyped",
    "check_digit": "Wrong check digit",
    "sum_mismatch": "Amounts do not add up",
    "date_order": "Dates out of order",
    "low_confidence": "Model unsure",
    "changes_pushed_lines": "Changes what the ERP has",
}


def visible(text: str) -> str:
    """A sender cannot make 053 read as 350, or write in letters that have no ink."""
    if text.isascii() and text.isprintable():
        return text
    text = _TAGS.sub(lambda run: f"⟨{''.join(chr(ord(c) - 0xE0000) for c in run[0])}⟩", text)
    return _UNSEEN.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def duration(span: timedelta) -> str:
    minutes = max(int(span.total_seconds() // 60), 0)
    if minutes < 60:
        return f"{minutes} min" if minutes else "under 1 min"
    return count(minutes // 60, "hour") if minutes < 48 * 60 else count(span.days, "day")


def age(span: timedelta) -> str:
    return f"{duration(span)} ago" if span >= timedelta(minutes=1) else "just now"


def reason(code: str) -> str:
    """A few words for a heading or a filter. Users' own reasons are sentences already."""
    return code if " " in code else _REASONS.get(code) or paths.plain(code)


def headline(record: Record) -> str:
    """The reason on a row of a list, where no evidence stands beside it."""
    if record.state == "ignored":
        return _IGNORED.get(record.intent, record.reason)
    return "The mail tries to instruct the software." if record.reason_code == "injection" else record.reason


def deadline(due: date, today: date) -> Tag:
    days = (due - today).days
    if days < 0:
        return Tag(f"{count(-days, 'day')} overdue", "bad")
    if days < 2:
        return Tag("Due tomorrow", "warn") if days else Tag("Due today", "bad")
    return Tag(f"Due in {days} days", "warn" if days < 4 else "") if days < 15 else Tag(f"Due {day(due)}")


def size(length: int) -> str:
    return f"{length / 1e6:.1f} MB" if length >= 1e6 else f"{max(length // 1000, 1)} KB"


def meaning(field: Field) -> str:
    """What the value was taken to mean, where its own words do not make that plain."""
    normalized = field.normalized
    if not isinstance(normalized, str) or not field.value:
        return ""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", normalized):
        try:
            when = date.fromisoformat(normalized)
        except ValueError:
            return ""
        return "" if field.value in (day(when), f"{when.day} {when:%B %Y}") else f"{when:%a} {day(when)}"
    if not re.fullmatch(r"-?[\d.]+", normalized):
        return ""
    number = "" if normalized in re.findall(r"\d[\d.,]*", field.value) else normalized
    return f"{normalized} packs of {field.pack_size}" if field.pack_size else number


def unit(field: Field) -> str:
    """The unit or currency of a bare number, which came from its column or from the value that it replaced."""
    name = "pcs" if field.unit == "piece" else field.unit or field.currency or ""
    return name if re.fullmatch(r"[\d\s.,'-]+", field.value or "") else ""


def place(location: Location | None) -> str:
    if location is None:
        return ""
    parts = (
        location.message and "earlier mail",
        location.file or (location.part == "subject" and "subject"),
        location.page and f"page {location.page}",
        location.cell and f"cell {location.cell}",
    )
    return ", ".join(part for part in parts if part)
