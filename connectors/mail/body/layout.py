"""Makes one Part of a mail's bodies, whichever alternatives the sender's program wrote."""

import re
import unicodedata
from dataclasses import replace
from typing import NamedTuple

from config.settings.limits import LimitSettings
from connectors.mail.body import pasted, zones
from connectors.mail.body.html import page
from connectors.mail.body.lines import Quote
from connectors.mail.body.openers import Opener
from connectors.mail.message import Body, Refused
from rules.builder import Builder
from rules.document import Address, Mark, Part, Table, Zone

_NUMBER = re.compile(r"\d+")
# What a mail program adds when it writes the plain alternative: link targets, image names and list numbers.
_ADDED = re.compile(
    r"(?:https?://|www\.|mailto:|tel:|cid:|file:)[^\s<>]*|\[[^\[\]\n]{0,300}\]|<[^<>\n]{0,300}>|&#?\w{1,8};"
    r"|^[ \t>]{0,40}\d{1,3}[.)](?!\d)",
    re.M,
)
_SURROGATE = re.compile("[\0\ud800-\udfff]")


class Laid(NamedTuple):
    part: Part
    unseen: Part | None  # Lines of the plain alternative with numbers that the HTML does not show.
    forwards: list[Opener]


def lay_out(bodies: list[Body], subject: str, sender: Address, limits: LimitSettings) -> Laid:
    builder = Builder()
    quotes: list[Quote] = []
    alternatives = []
    for body in bodies:
        builder.end_paragraph()
        start = builder.length
        if body.html:
            quotes += page.write(clean(body.html), builder)
        if builder.length == start:
            builder.write(clean(body.plain))
        else:
            alternatives.append(clean(body.plain))
        if builder.length > limits.characters:
            raise Refused(too_long(limits))
    part = builder.part("html" if alternatives else "text")
    _add_pasted(part, limits)
    forwards = zones.label(part, subject, sender, quotes)
    # A new Part, because this one has now cached its zones, and an attached mail still gets one more.
    part = replace(part, tables=[table for table in part.tables if not _is_trimming(part, table)])
    return Laid(part, _unseen("\n".join(alternatives), part.text), forwards)


def too_long(limits: LimitSettings) -> str:
    return f"the mail has more than {limits.characters:,} characters of text (limits.characters)"


def clean(text: str) -> str:
    """One kind of line end, and nothing that a database or JSON cannot hold."""
    return _SURROGATE.sub("", text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"))


def _add_pasted(part: Part, limits: LimitSettings) -> None:
    pieces, done = [], 0
    for table in part.tables:
        start = table.rows[0][0].start
        end = max(cell.end for row in table.rows for cell in row)
        pieces += [part.text[done:start], "x" * (end - start)]
        done = end
    found = part.tables + pasted.tables("".join(pieces) + part.text[done:])
    if any(len(table.rows) > limits.rows for table in found):
        raise Refused(f"a table has more than {limits.rows:,} rows (limits.rows)")
    part.tables = sorted(found, key=lambda table: table.rows[0][0].start)


def _is_trimming(part: Part, table: Table) -> bool:
    """A header block or a signature that is set out in columns."""
    cells = [cell for row in table.rows for cell in row if cell.end > cell.start]
    return all(part.zones_at(cell.start) & {Zone.HEADER, Zone.SIGNATURE} for cell in cells[:1] + cells[-1:])


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(re.sub(r"[,.'](?=\d{3}(?!\d))", "", text)))


def _unseen(plain: str, shown: str) -> Part | None:
    if not plain:
        return None
    numbers = set(_NUMBER.findall(shown))
    numbers |= _numbers(unicodedata.normalize("NFKC", shown))
    stated = ((line, _ADDED.sub(" ", line)) for line in plain.split("\n"))
    lines = [line for line, own in stated if not (numbers >= _numbers(own) or numbers >= set(_NUMBER.findall(own)))]
    text = "".join(line + "\n" for line in lines)
    return Part("", text, marks=[Mark(0, len(text), Zone.HIDDEN)]) if lines else None
