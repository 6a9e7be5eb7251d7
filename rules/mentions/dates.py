"""Dates in digits, with month names, or relative to the day of the mail."""

import calendar
import re
from datetime import date, timedelta

from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token, at

WRITTEN = r"""(?:
    (?:(?:19|20)\d\d[-/.]\d{1,2}[-/.]\d{1,2}(?:t\d\d:\d\d(?::\d\d)?z?)?
      |\d{1,2}[-/.]\d{1,2}[-/.](?:19|20)?\d\d|\d{1,2}\.[ ]\d{1,2}\.[ ]20\d\d
      |\d{1,2}[-/]?[a-z]{3,4}(?:[-/]?(?:20)?\d\d)?|\d{1,2}\.\d{1,2}\.)(?![a-z\d]|[-/.][a-z\d])
    |(?:\d{4}[ ]?年[ ]?)?(?:\d{1,2}|十[一二]?|[一二三四五六七八九])[ ]?月[ ]?(?:(?:\d{1,2}|[一二三四五六七八九十]{1,3})[ ]?[日号]|[底末初份]|[上中下]旬?)
)""".replace(r"\d{1,2}[-/]?[a-z]{3,4}", r"\d{1,2}[-/]?(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)")
_HAN_DIGITS = "一二三四五六七八九"
_SHORT = re.compile(r"(\d{1,2})([/.])(\d{1,2})")
_PAST, _FUTURE = timedelta(days=120), timedelta(days=300)


def _days(year: int | None, month: int, day: int, today: date | None) -> list[date]:
    """A day without a year is the one nearest the mail, looking further ahead than back. Day 0 is the last."""
    years = [year + 2000 * (year < 100)] if year is not None else range(today.year - 1, today.year + 2) if today else []
    found = []
    for number in years:
        if 1 <= month <= 12 and 1900 < number < 2200 and 0 <= day <= (last := calendar.monthrange(number, month)[1]):
            found.append(date(number, month, day or last))
    return found if year is not None or not today else [day for day in found if day >= today - _PAST][:1]


def _either_order(first: int, second: int, year: int | None, dotted: bool, style: Style) -> list[date]:
    if not (first and second):
        return []
    day_first, month_first = _days(year, second, first, style.today), _days(year, first, second, style.today)
    if not (day_first and month_first) or day_first == month_first:
        return day_first or month_first
    if order := ("dmy" if dotted else style.date_order):
        return day_first if order == "dmy" else month_first
    both = day_first + month_first
    near = [day for day in both if style.today and -_PAST / 2 <= day - style.today <= _FUTURE]
    return near or both


def _han_number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    tens, ten, ones = text.rpartition("十")
    return (_HAN_DIGITS.find(tens) + 1 if tens else bool(ten)) * 10 + (_HAN_DIGITS.find(ones) + 1 if ones else 0)


def _become(token: Token, days: list[date], end: int | None = None, form: str = "") -> Token:
    token.kind, token.days, token.end, token.form = Kind.DATE, tuple(days), end or token.end, form
    token.tags, token.values, token.unit, token.measure = frozenset(), (), None, ""
    return token


def written(token: Token, style: Style) -> Token:
    """Makes a date of a token that matched WRITTEN, unless there is no such day."""
    text = token.text
    if "月" in text:
        head, _, tail = text.replace(" ", "").partition("月")
        year, _, month = head.rpartition("年")
        if tail[-1] not in "日号底末":
            return _become(token, [])
        day = _han_number(tail[:-1]) if tail[-1] in "日号" else 0
        return _become(token, _days(int(year) if year else None, _han_number(month), day, style.today))
    numbers: list[int] = [int(number) for number in re.findall(r"\d+", text)]
    if numbers[0] > 1900:
        days = _days(*numbers[:3], None) if numbers[2] else []  # type: ignore[call-arg, arg-type]
    elif name := re.search("[a-z]{3}", text):
        month_number = int(Token(Kind.WORD, "", 0, 0, "", style.terms.tags(name[0])).means("months") or 0)
        return _become(token, _days(numbers[1] if numbers[1:] else None, month_number, numbers[0], style.today))
    else:
        year_number = numbers[2] if numbers[2:] else None
        # 10-20-30 and 1.2.10 are more often codes than dates in some far year.
        if year_number is not None and year_number < 100 and style.today and abs(2000 + year_number - style.today.year) > 2:
            return token
        days = _either_order(numbers[0], numbers[1], year_number, "." in text, style)
    return _become(token, days) if days else token


def short(token: Token, style: Style) -> bool:
    """Makes a date of 03/02, which only its place in the sentence tells from a fraction."""
    found = _SHORT.fullmatch(token.text)
    if not found or token.measure or (found[2] == "." and (style.usual_mark == "." or len(found[3]) < 2)):
        return False
    days = _either_order(int(found[1]), int(found[3]), None, found[2] == ".", style)
    if days:
        _become(token, days)
    return bool(days)


def _small(token: Token, most: int) -> int:
    return int(token.text) if token.kind is Kind.NUMBER and token.text.isdecimal() and len(token.text) <= 2 and int(token.text) <= most else 0


def _skip(tokens: list[Token], index: int, *texts: str) -> int:
    for _ in range(3):
        if at(tokens, index).text in texts or "ordinal" in at(tokens, index).tags:
            index += 1
    return index


def _year(tokens: list[Token], index: int, style: Style) -> tuple[int | None, int]:
    """The year after a day or month, and the index of the date's last token."""
    year = at(tokens, ahead := _skip(tokens, index + 1, ",", ".", "de", "del", "of", "'", "-"))
    counts = any(at(tokens, ahead + 1).means(table) for table in ("units", "packs"))
    if year.kind is Kind.NUMBER and year.text.isdecimal() and len(year.text) in (2, 4) and not counts:
        number = int(year.text) + 2000 * (len(year.text) == 2)
        near = abs(number - style.today.year) <= 2 if style.today else len(year.text) == 4
        if near or (2005 < number < 2040 and len(year.text) == 4):
            return number, ahead
    return None, index


def _with_month(tokens: list[Token], index: int, style: Style) -> tuple[list[date], int] | None:
    """The days of a date with a month's name that starts here, and the index of its last token."""
    token = tokens[index]
    if day := _small(token, 31):
        last = _skip(tokens, index + 1, ".", "of", "de", "-")
        month = at(tokens, last).means("months")
    elif month := token.means("months"):
        last = _skip(tokens, index + 1, ".", "the")
        day = _small(at(tokens, last), 31)
        if not day:
            year, last = _year(tokens, index, style)
            return ([], last) if year else None
        last += "ordinal" in at(tokens, last + 1).tags
    elif token.tags & {"month_end", "month_part"}:
        last = _skip(tokens, index + 1, "-", "de", "of")
        month = at(tokens, last).means("months")
    if not month:
        return None
    year, last = _year(tokens, last, style)
    return [] if "month_part" in token.tags else _days(year, int(month), day, style.today), last


def _weekday(tokens: list[Token], index: int, joined: list[Token], today: date | None) -> int:
    token, weekday = tokens[index], int(tokens[index].means("weekdays") or 0)
    before, after = at(joined, len(joined) - 1), at(tokens, index + 1)
    if before.tags & {"next", "this"}:
        token.start = joined.pop().start
    index += bool(after.tags & {"next", "next_week"}) and after.text != "next"
    days = []
    if today:
        coming = today + timedelta((weekday - today.weekday() - 1) % 7 + 1)
        next_week = today + timedelta(7 - today.weekday() + weekday)
        if "next_week" in after.tags or ("next" in before.tags and not before.text.isascii() and len(before.text) <= 3):
            days = [next_week]
        else:
            days = sorted({coming, next_week}) if "next" in before.tags else [coming]
    joined.append(_become(token, days, tokens[index].end, "relative"))
    return index


def named(tokens: list[Token], style: Style) -> list[Token]:
    """Joins dates that have words in them."""
    joined: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if (token.tags or token.kind is Kind.NUMBER) and (found := _with_month(tokens, index, style)):
            days, index = found
            _become(token, days, tokens[index].end)
        elif token.means("weekdays") and (len(token.text) > 4 or not token.text.isascii() or at(joined, len(joined) - 1).tags & {"deadline"}):
            index = _weekday(tokens, index, joined, style.today) + 1
            continue
        elif (ahead := token.means("days_ahead")) is not None:
            _become(token, [style.today + timedelta(int(ahead))] if style.today else [], form="relative")
        elif "week" in token.tags and _small(at(tokens, index + 1), 53) and at(joined, len(joined) - 1).kind is not Kind.NUMBER and not at(tokens, index + 2).means("months"):
            index += 1
            _become(token, [], tokens[index].end)
        if token.kind is Kind.DATE:
            # In "Friday, 5 March" the weekday adds nothing.
            back = len(joined) - 1 - (at(joined, len(joined) - 1).text in (",", "the", "den", "dem", "le"))
            back -= at(joined, back).text == ","
            if at(joined, back).form == "relative" and not token.form:
                joined[back].kind, joined[back].form, joined[back].tags = Kind.WORD, "", frozenset({"link", "filler"})
        joined.append(token)
        index += 1
    return joined


def counted(tokens: list[Token], style: Style) -> list[Token]:
    """Makes dates of "in 3 weeks" and "by 03/02". A period that runs from some other event is kept as stated."""
    for index, token in enumerate(tokens):
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        if token.measure == "period" and ("ahead" in before.tags or after.text == "内"):
            length = int(token.unit or 0) * int(token.value or 0)
            known = style.today and 0 < length < 1000 and "after" not in after.tags
            token.start = before.start if "ahead" in before.tags else token.start
            _become(token, [style.today + timedelta(length)] if known and style.today else [], form="relative")
        elif token.kind in (Kind.CODE, Kind.NUMBER) and ("deadline" in before.tags or "deadline" in after.tags or before.text in ("eta", "etd")):
            short(token, style)
    return tokens
