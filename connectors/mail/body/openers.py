"""Recognises the lines that open an earlier or a forwarded message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from config.markers import markers
from connectors.mail import headers
from connectors.mail.body.lines import Line, any_of, key, touch, words
from rules.document import Address

_LABELS = {label: name for name in ("to", "subject", "date", "from") for label in words(name)}
_LABELLED = re.compile(r"([^:：\t]{1,24})[:：\t][\s*]*(.*)")
_RULE = "-_=—– "
_FORWARD = re.compile(rf"{any_of('forward_line')}(?: (?:from|by) .*| .*\d.*)?")
_PREFIX = re.compile(
    rf"(?:\[[^\]]*\] ?|ext(?:ernal)? ?: ?)*\[?({any_of('forward_prefix', 'reply_prefix')})(?:\[\d+\])? ?:"
)
_WROTE = re.compile(rf"(?<![a-z]){any_of('wrote')}(?![a-z])")
_MOMENT = re.compile(r"\d:\d\d|(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.]\d\d?[/.]\d\d")
_CLOCK = re.compile(r"\d:\d\d|kl\. \d")
_DATED = re.compile(r"(?:\S{1,8} ){0,3}\S{0,8}\d")
_BARE = re.compile(r"\d{4}\D.{0,30}\d:\d\d.{0,80}<\S+@\S+>:")
_AFTER_TIME = re.compile(r".*\d[:.]\d\d(?: ?[AP]\.?M\.?| Uhr)?(?: [+-]\d{4})?,?", re.I)
_WRITTEN = re.compile("|".join(map(re.escape, markers()["wrote"])))
_BLOCK_LINES = 30


@dataclass
class Opener:
    end: int  # The index of the first line after it.
    forward: bool = False  # It says so itself.
    fields: dict[str, str] = field(default_factory=dict)  # from, date, subject, to

    @property
    def author(self) -> Address | None:
        return headers.written_address(self.fields["from"][:400]) if self.fields.get("from") else None


def subject_kind(subject: str) -> str | None:
    """What the first prefix says: "forward" or "reply"."""
    match = _PREFIX.match(key(subject))
    return match and ("forward" if match[1] in words("forward_prefix") else "reply")


def at(lines: Sequence[Line], index: int) -> Opener | None:
    line = lines[index]
    bare = line.key.strip(_RULE + ":")
    dressed = line.key[:1] in _RULE or line.key.endswith(":")
    forward = bool(_FORWARD.fullmatch(bare)) and (line.key[0] in _RULE or bare in words("forward_line"))
    if forward or bare in words("original_line"):
        end, fields = block(lines, index + 1)
        if fields or (dressed and (" " in bare or not bare.isascii())):
            return Opener(end, forward, fields)
    # Outlook draws a rule above its header block.
    end, fields = block(lines, index + (not bare and len(line.key) > 4))
    if _opens_mail(fields):
        return Opener(end, fields=fields)
    return attribution(lines, index)


def block(lines: Sequence[Line], start: int) -> tuple[int, dict[str, str]]:
    """A run of header lines: the index after it, and its values by the English label."""
    fields: dict[str, str] = {}
    end, name = start, ""
    for index in range(start, min(start + _BLOCK_LINES, len(lines))):
        line = lines[index]
        if not line.text:
            continue
        label, value = _labelled(line)
        adjoins = index > start and touch(lines[index - 1], line)
        complete = {"from", "subject", "date"} <= fields.keys()
        if label and (label not in fields or label == "to") and (adjoins or not complete):
            name = label
            fields.setdefault(name, value)
        elif fields and adjoins and not label and _continues(name, fields[name], lines[index : index + 2]):
            fields[name] += " " + line.text
        else:
            break
        end = index + 1
    return end, fields


def attribution(lines: Sequence[Line], index: int) -> Opener | None:
    """The line "On 3 May, Jane wrote:", which may be wrapped over three."""
    end = next((at + 1 for at in range(index, min(index + 3, len(lines))) if lines[at].key.endswith(":")), index)
    own = lines[index:end]
    if not own or not all(touch(above, below) and above.depth == below.depth for above, below in pairwise(own)):
        return None
    # Only the name and the verb wrap, so a line above one with a time of its own is the sender's text.
    if len(own) > 1 and [bool(_CLOCK.search(line.key)) for line in own] != [True] + [False] * (len(own) - 1):
        return None
    following = next((line for line in lines[end : end + 3] if line.text), own[0])
    if not _reads_as_attribution(" ".join(line.key for line in own), following.depth > own[0].depth):
        return None
    text = " ".join(line.text for line in own)[:600]
    author = _WRITTEN.sub("", _AFTER_TIME.sub("", text, 1)).strip(" :：,")
    return Opener(end, fields={"from": author, "date": text})


def _reads_as_attribution(words: str, quote_follows: bool) -> bool:
    """People also write "On 3 May 2026 our engineer wrote:", so a time, an address or a quote must confirm it."""
    verb = _WROTE.search(words)
    if len(words) > 300 or not verb:
        return bool(_BARE.fullmatch(words))
    dated = bool(_MOMENT.search(words) and _DATED.match(words))
    closes = not words[verb.end() :].strip(" :")
    if quote_follows or "@" in words:
        return dated or closes
    return dated and bool(_CLOCK.search(words))


def _labelled(line: Line) -> tuple[str, str]:
    match = _LABELLED.match(line.text)
    label = key(match[1]) if match else ""
    name = _LABELS.get(label) or _LABELS.get(label.replace(" ", ""))
    return (name, match[2].strip()) if match and name else ("", "")


def _continues(name: str, value: str, lines: Sequence[Line]) -> bool:
    """A wrapped or separately written value. A last line that is not plainly one may be the first of the text."""
    if name == "subject":
        return False
    if not value or (name in ("from", "to") and "@" in lines[0].text and lines[0].text.endswith((">", ";", ",", "]"))):
        return True
    return name == "to" and len(lines) > 1 and touch(*lines) and _labelled(lines[1])[0] == "subject"


def _opens_mail(fields: dict[str, str]) -> bool:
    """Strict, because "From: Shanghai / To: Hamburg / Date: 3 May" is a shipment."""
    if "from" not in fields:
        return False
    if "@" in fields["from"]:
        return "date" in fields or "subject" in fields
    return "subject" in fields and "date" in fields
