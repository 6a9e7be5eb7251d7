"""Labels quoted history, forwarded text, their headers, and signatures."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from connectors.mail.body import openers, signature
from connectors.mail.body.lines import Line, Quote, split
from connectors.mail.body.openers import Opener
from rules.document import Address, Mark, Part, Zone

_COUNT = re.compile(r"\d{1,6}(?:[.,]\d{1,3})?")


@dataclass
class _Message:
    """The mail itself, or one that it quotes or forwards."""

    depth: int
    zones: frozenset[Zone]
    author: str = ""
    subject: str | None = None  # What its subject says of the next message down: "forward" or "reply".
    lines: list[Line] = field(default_factory=list)


def label(part: Part, subject: str, sender: Address, quotes: Sequence[Quote] = ()) -> list[Opener]:
    """Adds the marks, and returns the openers of the messages that are forwarded, outermost first."""
    # A header block that nobody sees must not turn the visible text into history.
    text = part.masked(Zone.HIDDEN) if part.marks else part.text
    lines = split(text, _real_quotes(text, quotes))
    top = _Message(0, frozenset(), sender.name or sender.email.partition("@")[0], openers.subject_kind(subject))
    stack, messages, forwards = [top], [top], []
    labelled: list[tuple[Line, frozenset[Zone]]] = []
    index = 0
    while index < len(lines):
        line = lines[index]
        if line.depth == 1 and len(messages) == 1 and not top.subject and _greater_than(lines, index):
            line = line._replace(depth=0)
        while stack[-1].depth > line.depth:
            stack.pop()
        parent = stack[-1]
        if line.text and (opener := openers.at(lines, index)) and not _is_memo(opener, parent, line):
            message = _open(opener, parent, lines, index)
            if Zone.QUOTED not in message.zones:
                forwards.append(opener)
            labelled += [(each, message.zones | {Zone.HEADER}) for each in lines[index : opener.end]]
            stack.append(message)
            messages.append(message)
            index = opener.end
            continue
        if line.depth > parent.depth:
            zone = Zone.FORWARDED if parent.subject == "forward" and Zone.QUOTED not in parent.zones else Zone.QUOTED
            stack.append(_Message(line.depth, parent.zones | {zone}))
            messages.append(stack[-1])
        stack[-1].lines.append(line)
        labelled.append((line, stack[-1].zones))
        index += 1
    rows = _item_rows(part, lines)
    signatures = [
        Mark(start, end, Zone.SIGNATURE)
        for message in messages
        for stretch in _stretches(message.lines, text)
        for start, end in signature.find(stretch, message.author, rows)
    ]
    part.marks = sorted(part.marks + _marks(labelled) + signatures)
    return forwards


def _open(opener: Opener, parent: _Message, lines: Sequence[Line], index: int) -> _Message:
    # A mail that starts with a header block and answers nothing was pasted in to be read.
    pasted = index == 0 and parent.subject is None and "subject" in opener.fields
    forward = Zone.QUOTED not in parent.zones and (opener.forward or parent.subject == "forward" or pasted)
    following = next((line for line in lines[opener.end : opener.end + 5] if line.text), lines[index])
    own_depth = lines[opener.end - 1].depth
    author = opener.author
    return _Message(
        depth=own_depth + (following.depth > own_depth),
        zones=parent.zones | {Zone.FORWARDED if forward else Zone.QUOTED},
        author=author.name if author else "",
        subject=openers.subject_kind(opener.fields.get("subject", "")),
    )


def _is_memo(opener: Opener, parent: _Message, line: Line) -> bool:
    """The author's own "To: / From: / Date: / Subject:" heading, in a mail that neither answers nor forwards."""
    own = opener.author == Address(name=parent.author)
    return own and parent.subject is None and not parent.zones and line.key[:1].isalpha() and "subject" in opener.fields


def _real_quotes(text: str, quotes: Sequence[Quote]) -> list[Quote]:
    def introduced(quote: Quote) -> bool:
        above = split(text[max(0, quote.start - 400) : quote.start])[-1:]
        return bool(above and openers.attribution(above, 0))

    return [quote for quote in quotes if quote.cited or introduced(quote)]


def _greater_than(lines: Sequence[Line], index: int) -> bool:
    """In a mail that answers nothing, ">500 pcs" is a price break."""
    run = [line for line in lines[index : index + 5] if line.depth]
    return all(line.text[:1].isdigit() or line.text.startswith(("=", "From ")) for line in run)


def _stretches(lines: list[Line], text: str) -> list[list[Line]]:
    """Cuts a message where another one interrupts it, so that a signature above a quote ends there."""
    stretches: list[list[Line]] = []
    for line in lines:
        if not stretches or text[stretches[-1][-1].end : line.start].strip():
            stretches.append([])
        stretches[-1].append(line)
    return stretches


def _item_rows(part: Part, lines: Sequence[Line]) -> set[int]:
    starts = [line.start for line in lines]
    return {
        starts[max(0, bisect_right(starts, max(cell.start for cell in row)) - 1)]
        for table in part.tables
        if starts and any(_COUNT.fullmatch(part.cell_text(cell)) for row in table.rows for cell in row)
        for row in table.rows
    }


def _marks(labelled: list[tuple[Line, frozenset[Zone]]]) -> list[Mark]:
    marks: dict[Zone, list[Mark]] = {}
    before: frozenset[Zone] = frozenset()
    for line, zones in labelled:
        for zone in zones:
            start = marks[zone].pop().start if zone in before else line.start
            marks.setdefault(zone, []).append(Mark(start, line.end, zone))
        before = zones
    return [mark for found in marks.values() for mark in found]
