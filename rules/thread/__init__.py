"""A follow-up is a new version of the same request, never a second one."""

from rules.document import Document
from rules.record import OTHER, Flag, Result
from rules.thread.follow_up import Earlier, FollowUp
from rules.thread.lines import Lines, same
from rules.thread.links import keys, number, party
from rules.thread.sameness import is_same, shares_number
from rules.thread.version import REVISED, Version

__all__ = ["Earlier", "amends", "compare", "keys", "party"]

# What screening found stays with a mail, whatever the mail turns out to be.
_OF_THE_MAIL = ("injection", "hidden_text", "unreadable_attachment", "bank_details_changed", "dmarc_failed")
_WHO = ("buyer_company", "contact_name", "supplier", "rfq_number")


def amends(document: Document) -> bool:
    """Whether a mail's own words speak of changing something. In a known thread, such a mail is never noise."""
    return FollowUp(document).says("amend", "add", "drop", "replace")


def compare(result: Result, document: Document, earlier: Earlier) -> bool:
    """Whether the result has become the next version of the earlier one.

    A separate request keeps its own values. A chaser that changes nothing becomes mail of the kind `other`.
    """
    before = earlier.result
    if result.kind != before.kind:
        return False
    mail = FollowUp(document)
    lines = Lines(result.items, before.items, mail, _replaced(result))
    if not is_same(result, mail, earlier, lines):
        _doubt_inherited(result, mail, before)
        return False

    spoke = bool(lines.own) or any(mail.states(field) for name, field in result.fields.items() if name not in _WHO)
    dropped = lines.dropped(whole=_lists_all(result, mail, lines))
    if result.intent == "withdrawal":
        if 0 < len(dropped) < len(before.items):
            result.intent = "request"  # Only some lines are cancelled.
            result.flags = [flag for flag in result.flags if flag.code != "withdrawn"]
        else:
            dropped = {}
    sure = mail.replies or mail.says("refers") or shares_number(result, mail, before)
    version = Version(result, mail, earlier, sure)
    result.fields = version.merge(result.fields, before.fields, "", "")
    result.items = version.items(lines, dropped)
    result.flags = version.all_flags()
    result.flags += _thread_flags(result, document, earlier)

    held = any(flag.holds and flag.code not in _OF_THE_MAIL for flag in result.flags)
    if version.changed or held:
        return True
    changes = mail.says("amend", "replace", "drop")
    if result.intent == "chaser" and not changes:
        result.kind, result.fields, result.items = OTHER, {}, []
        result.flags = [flag for flag in result.flags if flag.code in _OF_THE_MAIL]
        return False
    if result.kind != "shipping" and (changes or not spoke):
        message = "This follows an earlier mail, and no changed value was found in it. Read what it asks."
        result.flags.append(Flag(code="follow_up", message=message))
    return True


def _replaced(result: Result) -> dict[int, str]:
    return {
        int(flag.field[len("items[") : flag.field.index("]")]): flag.old.value
        for flag in result.flags
        if flag.code == REVISED and flag.field and flag.field.startswith("items[") and flag.old and flag.old.value
    }


def _lists_all(result: Result, mail: FollowUp, lines: Lines) -> bool:
    """Whether the mail gives the whole list again. One that only changes lines has no cause to repeat the others."""
    if not lines.pairs or lines.unclear or result.intent != "request" or mail.says("rest"):
        return False
    quantities = [(lines.new[new].get("quantity"), lines.old[old].get("quantity")) for new, old in lines.pairs.items()]
    stated = [(new, old) for new, old in quantities if new and old and mail.states(new)]
    repeats = any(same(new, old) for new, old in stated)
    attached = any(new.location and new.location.file for new, _ in stated)
    anew = not mail.replies and not mail.says("amend", "refers", "add")
    return bool(stated) and (attached or anew or (repeats and len(stated) > 1))


def _thread_flags(result: Result, document: Document, earlier: Earlier) -> list[Flag]:
    flags = []
    if "withdrawal" in (result.intent, earlier.result.intent) and all(f.code != "withdrawn" for f in result.flags):
        again = result.intent != "withdrawal"
        message = "This follows a mail that withdrew the request." if again else "The sender withdraws this request."
        flags.append(Flag(code="withdrawn", message=message))
    domain = document.sender.domain
    known = party(document.sender) in earlier.domains or any(f".{domain}".endswith(f".{d}") for d in earlier.domains)
    if domain and not known:
        message = f"This comes from {party(document.sender)}, which has not written in this thread before."
        flags.append(Flag(code="new_domain", message=message))
    return flags


def _doubt_inherited(result: Result, mail: FollowUp, before: Result) -> None:
    """A separate request must not pass with values that stand only in the old subject or the quoted mail."""
    own = any(mail.states(field) for _, field in result.walk())
    for path, field in result.walk() if own else ():
        stale = path != "rfq_number" or number(result, path) == number(before, path)
        quoted = field.location and field.location.part != "subject"
        if (
            field.answered
            and not mail.states(field)
            and path not in _WHO[:3]
            and stale
            and (quoted or path == "rfq_number")
        ):
            field.hold("It stands only in the old subject or the quoted mail, and this looks like a new request.")
