"""A stored number as text, guided by its display format."""

import re
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]')


class Format(NamedTuple):
    date: bool = False
    duration: bool = False
    percent: bool = False
    mask: str = ""  # A code such as 000000 or 000-0000.
    prefix: str = ""
    unit: str = ""  # The "kg" of 0.0 "kg", which the sender sees in the cell.


@lru_cache(maxsize=512)
def parse_format(code: str) -> Format:
    code = code[:255].split(";")[0]
    bare = LITERAL.sub("", code)
    if is_timedelta_format(code):
        return Format(duration=True)
    if is_date_format(bare):
        return Format(date=True)
    shown = LITERAL.sub(lambda found: found[1] or found[2] or "", code).strip()
    if coded := re.fullmatch(r"([A-Za-z]+-?)?(0[0 /-]*0)", shown):
        return Format(mask=coded[2], prefix=coded[1] or "")
    unit = re.fullmatch(r"(?:General|[#0,.?]+) *([^\W\d_][\w./²³ ]*)", shown)
    return Format(percent="%" in bare, unit=unit[1] if unit and "E+" not in bare else "")


def plain(number: float) -> str:
    """Fifteen digits are all that a spreadsheet keeps; the rest is binary noise."""
    return format(Decimal(f"{number + 0.0:.15g}"), "f")


def moment(value: datetime | time) -> str:
    text = value.isoformat(timespec="seconds").replace("T", " ").removesuffix(" 00:00:00")
    return text.removesuffix(":00")


def written(number: float, form: Format, mac_dates: bool = False) -> tuple[str, bool]:
    """The text of a numeric cell, and whether that text is a number or date rather than a code."""
    if form.duration:
        minutes = round(timedelta(days=number).total_seconds() / 60)
        return f"{minutes // 60}:{minutes % 60:02}", False
    if form.date and 0 <= number < 2_900_000:
        return moment(from_excel(number, MAC_EPOCH if mac_dates else WINDOWS_EPOCH)), number >= 1
    if form.percent:
        return f"{plain(number * 100)}%", False
    text = plain(number)
    if form.mask and text.isdigit() and len(text) <= form.mask.count("0"):
        digits = iter(text.zfill(form.mask.count("0")))
        code = form.prefix + "".join(next(digits) if sign == "0" else sign for sign in form.mask)
        return code, code == text
    return f"{text} {form.unit}".rstrip(), True
