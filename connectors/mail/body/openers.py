"""Recognises the lines that open an earlier or a forwarded message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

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
_DATED = re.compile(r"(?:\S{1,8} ){0,3}\S{0,8}\d")
_BARE = re.compile(r"\d{4}\D.{0,30}\d:\d\d.{0,80}<\S+@\S+>:")
_AFTER_TIME = re.compile(r".*\d[:.]\d\d(?: ?[AP]\.?M\.?| Uhr)?(?: [+-]\d{4})?,?", re.I)
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4}) ?([./年-]) ?(\d\d?) ?[./月-] ?(\d{1,4})(?!\d)")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::\d\d)?(?: ?([ap])\.? ?m\b)?")
_MONTHS = {key(name): at % 12 + 1 for at, names in enumerate(markers()["months"]) for name in names.split()}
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
    """ "forward" or "reply", by the first prefix."""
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
        if (
            label
            and (label not in fields or label == "to")
            and (adjoins or not {"from", "subject"} <= fields.keys() or "date" not in fields)
        ):
            name = label
            fields.setdefault(name, value)
        elif fields and adjoins and not label and _continues(name, fields[name], lines[index : index + 2]):
            fields[name] += " " + line.text
        else:
            break
        end = index + 1
    return end, fields


def attribution(lines: Sequence[Line], index: int) -> Opener | None:
    """ "On 3 May, Jane wrote:", which may be wrapped over three lines."""
    first = lines[index]
    for last in range(index, min(index + 3, len(lines))):
        line = lines[last]
        if last > index and not (touch(lines[last - 1], line) and line.depth == first.depth):
            break
        if not line.key.endswith(":"):
            continue
        joined = " ".join(each.key for each in lines[index : last + 1])
        if len(joined) > 300 or (
            last > index and (not _DATED.match(first.key) or _complete(lines[index + 1 : last + 1]))
        ):
            break
        following = next((each for each in lines[last + 1 : last + 4] if each.text), line)
        verb = _WROTE.search(joined)
        dated = _MOMENT.search(joined) and _DATED.match(joined)
        closes = verb and not joined[verb.end() :].strip(" :")
        quoted = following.depth > line.depth
        if (
            (verb and (dated or "@" in joined) and (closes or quoted or "@" in joined or re.search(r"\d:\d\d", joined)))
            or (closes and quoted)
            or _BARE.fullmatch(joined)
        ):
            text = " ".join(each.text for each in lines[index : last + 1])
            author = _AFTER_TIME.sub("", text, 1)
            author = re.sub("|".join(map(re.escape, markers()["wrote"])), "", author).strip(" :：,")
            return Opener(last + 1, fields={"from": author, "date": text})
        break
    return None


def written_date(text: str) -> datetime | None:
    """A date as a mail program prints it. 03/04/2026 could be either of two days, so it gives None."""
    text = key(text.partition("<")[0])
    if "," in text[:5] and re.search(r" [+-]\d{4}", text) and (moment := headers.date(text)):
        return moment
    hour = minute = 0
    if clock := _CLOCK.search(text):
        hour, minute = int(clock[1]), int(clock[2])
        hour = hour % 12 + 12 * (clock[3] == "p") if clock[3] else hour
        text = text[: clock.start()] + text[clock.end() :]
    if match := _NUMERIC_DATE.search(text):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        if day > 31:
            day, year = year, day
        elif month > 12:
            day, month = month, day
        elif day <= 12 and day != month and match[2] != ".":
            return None
    else:
        years, days = re.search(r"(?<!\d)\d{4}(?!\d)", text), re.search(r"(?<!\d)\d\d?(?!\d)", text)
        # The last one, because the weekday comes first and "mar." is also a Tuesday.
        months = [
            _MONTHS[word] for word in re.findall("[a-z]+", text[: years.start()] if years else "") if word in _MONTHS
        ]
        if not (years and days and months):
            return None
        day, month, year = int(days[0]), months[-1], int(years[0])
    try:
        moment = datetime(year + 2000 * (year < 100), month, day, hour, minute, tzinfo=UTC)
    except ValueError:
        return None
    return moment if 1900 < moment.year < 9000 else None


def _complete(lines: Sequence[Line]) -> bool:
    """Whether these lines are an attribution without the line above them."""
    return bool(_DATED.match(lines[0].key) and _MOMENT.search(lines[0].key) and not lines[0].key[0].isdigit())


def _labelled(line: Line) -> tuple[str, str]:
    match = _LABELLED.match(line.text)
    label = key(match[1]) if match else ""
    name = _LABELS.get(label) or _LABELS.get(label.replace(" ", ""))
    return (name, match[2].strip()) if match and name else ("", "")


def _continues(name: str, value: str, lines: Sequence[Line]) -> bool:
    """A wrapped or separately written value. A last line that is not plainly one may be the first of the text."""
    if not value or (name in ("from", "to") and "@" in lines[0].text and lines[0].text.endswith((">", ";", ",", "]"))):
        return True
    return name == "to" and len(lines) > 1 and touch(*lines) and _labelled(lines[1])[0] == "subject"


def _opens_mail(fields: dict[str, str]) -> bool:
    """ "From: Shanghai / To: Hamburg / Date: 3 May" is a shipment."""
    if "from" not in fields:
        return False
    if "@" in fields["from"]:
        return "date" in fields or "subject" in fields
    return "subject" in fields and "date" in fields
