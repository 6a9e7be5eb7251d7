"""Whether a linked mail is about the same request at all. Subjects recur, and people reply to old mail to ask anew."""

from datetime import timedelta

from rules.record import Result
from rules.thread.follow_up import Earlier, FollowUp
from rules.thread.lines import Lines, name_of, stems
from rules.thread.links import NUMBERS, containers, number

STALE = timedelta(days=60)


def shares_number(result: Result, mail: FollowUp, before: Result) -> bool:
    return any(mail.states(result.fields.get(n)) and number(result, n) == number(before, n) != "" for n in NUMBERS)


def _differs(result: Result, before: Result, name: str) -> bool:
    return "" != number(result, name) != number(before, name) != ""


def _other_buyer(result: Result, before: Result) -> bool:
    """A portal writes for many buyers from one address."""
    fields = [each.fields.get("buyer_company") for each in (result, before)]
    names = [stems(field.value or "") for field in fields if field and field.answered]
    return len(names) == 2 and names[0].isdisjoint(names[1])


def is_same(result: Result, mail: FollowUp, earlier: Earlier, lines: Lines) -> bool:
    before, numbered = earlier.result, shares_number(result, mail, earlier.result)
    if any(mail.states(result.fields.get(name)) and _differs(result, before, name) for name in NUMBERS):
        # A booking may get a corrected B/L number, but it may also be split over two.
        return numbered and result.kind == "shipping" and mail.says("amend", "refers")
    if not mail.replies and _other_buyer(result, before):
        return False
    if numbered:
        return True
    if result.intent in ("chaser", "withdrawal") and not lines.added:
        return True
    written = mail.document.date
    stale = bool(
        written and earlier.sent_at and written.timestamp() - earlier.sent_at.timestamp() > STALE.total_seconds()
    )
    if result.kind == "rfq":
        return _same_request(mail, before, lines, stale)
    if containers(result) and containers(before):
        shared = not set(containers(result)).isdisjoint(containers(before))
        return not stale and (shared or (mail.replies and mail.says("amend", "refers", "add")))
    if _differs(result, before, "po_number") and not mail.says("amend", "refers"):
        return False
    return not stale and (mail.replies or mail.says("refers"))


def _same_request(mail: FollowUp, before: Result, lines: Lines, stale: bool) -> bool:
    named = [index for index in lines.own if name_of(lines.new[index])]
    if lines.own and mail.says("separate") and not mail.says("refers"):
        return False
    if stale and not mail.says("refers") and not (mail.says("amend") and mail.replies and not named):
        return not lines.own and mail.replies
    # A new mail says "also" and "change" for reasons of its own. Only a reply, or a word on the last mail, amends.
    amends = mail.says("refers") or (mail.replies and mail.says("amend", "add", "replace", "drop"))
    if amends or not before.items:
        return amends or mail.replies
    if not named:
        return mail.replies or mail.says("amend") or not mail.generic
    known = len(lines.known)
    if mail.replies or not mail.generic:
        return known > 0
    return (
        known == len(named) == len(before.items)
        or (known > 0 and mail.says("amend"))
        or known > max(len(named), len(before.items)) / 2
    )
