"""Dates in digits, with month names, or relative to the day of the mail."""

import re
from datetime import date, timedelta
from functools import lru_cache

from rules.mentions.days import EARLIEST_YEAR, coming, days_of, either_order, in_next_week, is_near
from rules.mentions.lexicon import any_form, forms, meaning, means_any
from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token, at, final

NO_SUCH_DAY = "no_such_day"  # The tag of 30 February.
_IN_DIGITS = r"""
    (?:19|20)\d\d[-/.]\d{1,2}[-/.]\d{1,2}(?:t\d\d:\d\d(?::\d\d)?z?)?
    |\d{1,2}[-/.]\d{1,2}[-/.](?:19|20)?\d\d
    |\d{1,2}\.[ ]\d{1,2}\.[ ]20\d\d
    |\d{1,2}\.\d{1,2}\.
"""
_IN_HAN = r"""
    (?:\d{4}[ ]?年[ ]?)?(?:\d{1,2}|十[一二]?|[一二三四五六七八九])[ ]?月[ ]?
    (?:(?:\d{1,2}|[一二三四五六七八九十]{1,3})[ ]?[日号]|[底末初份]|[上中下]旬?)
"""
_HAN_DIGITS = "一二三四五六七八九"
_SHORT = re.compile(r"(\d{1,2})([/.])(\d{1,2})")
_MOST_LINKS = 3  # Words and marks between the parts of a date.
_LIKELY_YEARS = range(2006, 2040)
_LEAP_YEAR = 2000
_FURTHEST = 1000  # Days.
_SHORT_WEEKDAY = 4  # Letters. "Wed" and "mar" are also other words.


def written_pattern() -> str:
    """A verbose pattern for the dates that are written without spaces, or nearly."""
    glued = rf"\d{{1,2}}[-/]?{any_form('glued_month')}(?:[-/]?(?:20)?\d\d)?"
    return rf"(?:{_IN_DIGITS}|{glued})(?![a-z\d]|[-/.][a-z\d])|{_IN_HAN}"


def _become(token: Token, days: list[date], end: int | None = None, form: str = "") -> Token:
    token.kind, token.days, token.end, token.form = Kind.DATE, tuple(days), end or token.end, form
    token.tags, token.values, token.unit, token.measure = frozenset(), (), None, ""
    return token


def _mark_impossible(token: Token, year: int | None, month: int, day: int) -> Token:
    """With no year, 29 February is given the benefit of the doubt."""
    if 1 <= month <= 12 and day <= 31 and not days_of(year or _LEAP_YEAR, month, day, None):
        token.tags |= {NO_SUCH_DAY}
    return token


def _han_digit(text: str) -> int:
    return _HAN_DIGITS.find(text) + 1 if text else 0


def _han_number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    tens, ten, ones = text.rpartition("十")
    return _han_digit(tens or "一") * 10 + _han_digit(ones) if ten else _han_digit(ones)


def _on_day(token: Token, year: int | None, month: int, day: int, today: date | None, end: int | None = None) -> Token:
    return _mark_impossible(_become(token, days_of(year, month, day, today), end), year, month, day)


def _in_han(token: Token, today: date | None) -> Token:
    head, _, tail = token.text.replace(" ", "").partition("月")
    year, _, month = head.rpartition("年")
    if tail[-1] not in "日号底末":
        return _become(token, [])
    day = _han_number(tail[:-1]) if tail[-1] in "日号" else 0
    return _on_day(token, int(year) if year else None, _han_number(month), day, today)


def written(token: Token, style: Style) -> Token:
    """Makes a date of a token that matched `written_pattern`, unless there is no such day."""
    text = token.text
    if "月" in text:
        return _in_han(token, style.today)
    first, *rest = map(int, re.findall(r"\d+", text))
    if first >= EARLIEST_YEAR:
        days = days_of(first, rest[0], rest[1], None) if rest[1] else []
        if first in _LIKELY_YEARS:
            _mark_impossible(token, first, *rest[:2])
    elif name := re.search("[a-z]{3}", text):
        month = int(meaning(style.terms.tags(name[0]), "months") or 0)
        return _on_day(token, rest[0] if rest else None, month, first, style.today)
    else:
        year = rest[1] if len(rest) > 1 else None
        # 10-20-30 and 1.2.10 are more often codes than dates in some far year.
        if year is not None and year < 100 and style.today and not is_near(year, style.today):
            return token
        days = either_order(first, rest[0], year, style, dotted="." in text)
        if year in _LIKELY_YEARS:
            _mark_impossible(token, year, *sorted((first, rest[0])))
    return _become(token, days) if days else token


def short(token: Token, style: Style) -> bool:
    """Makes a date of 03/02, which only its place in the sentence tells from a fraction."""
    found = _SHORT.fullmatch(token.text)
    if not found or token.measure:
        return False
    dotted = found[2] == "."
    if dotted and (style.usual_mark == "." or len(found[3]) < 2):
        return False
    days = either_order(int(found[1]), int(found[3]), None, style, dotted=dotted)
    if days:
        _become(token, days)
    return bool(days)


def _small(token: Token, most: int) -> int:
    """The number of a day or week, or else 0."""
    if token.kind is not Kind.NUMBER or len(token.text) > 2 or not token.text.isdecimal():
        return 0
    return int(token.text) if int(token.text) <= most else 0


def _next_part(tokens: list[Token], index: int, links: str, *marks: str) -> int:
    """The index of the part of a date that follows this one, past ordinal endings, link words and marks."""
    for following in range(index + 1, index + 1 + _MOST_LINKS):
        token = at(tokens, following)
        if not (token.text in marks or token.text in forms(links) or "ordinal" in token.tags):
            return following
    return index + 1 + _MOST_LINKS


def _year(tokens: list[Token], index: int, today: date | None) -> tuple[int | None, int]:
    """The year after a day or month, and the index of the date's last token."""
    ahead = _next_part(tokens, index, "before_year", ",", ".", "'", "-")
    token = at(tokens, ahead)
    if token.kind is not Kind.NUMBER or not token.text.isdecimal():
        return None, index
    if means_any(at(tokens, ahead + 1).tags, "units", "packs"):
        return None, index
    if len(token.text) == 2 and today and is_near(int(token.text), today):
        return 2000 + int(token.text), ahead
    if len(token.text) == 4 and (not today or int(token.text) in _LIKELY_YEARS or is_near(int(token.text), today)):
        return int(token.text), ahead
    return None, index


def _with_month(tokens: list[Token], index: int, today: date | None) -> int | None:
    """Makes a date of one with a month's name that starts here, and gives the index of its last token."""
    token = tokens[index]
    if day := _small(token, 31):
        last = _next_part(tokens, index, "before_month", ".", "-")
        month = at(tokens, last).means("months")
    elif month := token.means("months"):
        last = _next_part(tokens, index, "before_day", ".")
        day = _small(at(tokens, last), 31)
        if not day:
            year, last = _year(tokens, index, today)
            if year:
                _become(token, [], tokens[last].end)
            return last if year else None
        if "ordinal" in at(tokens, last + 1).tags:
            last += 1
    elif "month_end" in token.tags or "month_part" in token.tags:
        last = _next_part(tokens, index, "before_month", "-")
        month = at(tokens, last).means("months")
    if not month:
        return None
    year, last = _year(tokens, last, today)
    if "month_part" in token.tags:
        _become(token, [], tokens[last].end)
    else:
        _on_day(token, year, int(month), day, today, tokens[last].end)
    return last


def _weekdays(weekday: int, before: Token, after: Token, today: date) -> list[date]:
    """English "next Friday" may be in this week or the next. Chinese says "next week's Friday"."""
    says_week = "next" in before.tags and not before.text.isascii() and len(before.text) <= 3
    if says_week or "next_week" in after.tags:
        return [in_next_week(weekday, today)]
    if "next" in before.tags:
        return sorted({coming(weekday, today), in_next_week(weekday, today)})
    return [coming(weekday, today)]


def _join_weekday(tokens: list[Token], index: int, joined: list[Token], today: date | None) -> int:
    token, before, after = tokens[index], final(joined), at(tokens, index + 1)
    days = _weekdays(int(token.means("weekdays") or 0), before, after, today) if today else []
    if before.tags & {"next", "this"}:
        token.start = joined.pop().start
    if after.tags & {"next", "next_week"} and after.text not in forms("next_before"):
        index += 1
    _become(token, days, tokens[index].end, "relative")
    return index


def _is_weekday(token: Token, before: Token) -> bool:
    if not token.means("weekdays"):
        return False
    return len(token.text) > _SHORT_WEEKDAY or not token.text.isascii() or "deadline" in before.tags


def _is_week_number(tokens: list[Token], index: int, before: Token) -> bool:
    """Such as "week 12", but not "2 week 12" or "week of 12 May"."""
    if "week" not in tokens[index].tags or before.kind is Kind.NUMBER:
        return False
    return _small(at(tokens, index + 1), 53) > 0 and not at(tokens, index + 2).means("months")


def _join_date(tokens: list[Token], index: int, joined: list[Token], today: date | None) -> int:
    """Makes a date of the token if one starts there, and gives the index of the last token used."""
    token = tokens[index]
    if last := _with_month(tokens, index, today):
        index = last
    elif _is_weekday(token, final(joined)):
        index = _join_weekday(tokens, index, joined, today)
    elif ahead := token.means("days_ahead"):
        _become(token, [today + timedelta(int(ahead))] if today else [], form="relative")
    elif _is_week_number(tokens, index, final(joined)):
        index += 1
        _become(token, [], tokens[index].end)
    return index


def _mute_weekday(before: list[Token]) -> None:
    """In "Friday, 5 March" the weekday adds nothing."""
    index = len(before) - 1
    if final(before).text == "," or final(before).text in forms("after_weekday"):
        index -= 1
    if at(before, index).text == ",":
        index -= 1
    if (weekday := at(before, index)).form == "relative":
        weekday.kind, weekday.form, weekday.tags = Kind.WORD, "", frozenset({"link", "filler"})


def named(tokens: list[Token], style: Style) -> list[Token]:
    """Joins dates that have words in them."""
    joined: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if _may_start_date(token.tags) or (token.kind is Kind.NUMBER and len(token.text) <= 2):
            index = _join_date(tokens, index, joined, style.today)
        if token.kind is Kind.DATE and not token.form:
            _mute_weekday(joined)
        joined.append(token)
        index += 1
    return joined


@lru_cache(maxsize=4096)
def _may_start_date(tags: frozenset[str]) -> bool:
    return bool(tags & {"month_end", "month_part", "week"}) or means_any(tags, "months", "weekdays", "days_ahead")


def _count_ahead(period: Token, before: Token, after: Token, today: date | None) -> None:
    """A period that runs from some other event is kept as stated."""
    length = int(period.unit or 0) * int(period.value or 0)
    if "ahead" in before.tags:
        period.start = before.start
    known = 0 < length < _FURTHEST and "after" not in after.tags
    _become(period, [today + timedelta(length)] if known and today else [], form="relative")


def counted(tokens: list[Token], style: Style) -> None:
    """Makes dates of "in 3 weeks" and "by 03/02"."""
    for index, token in enumerate(tokens):
        if token.measure != "period" and not _SHORT.fullmatch(token.text):
            continue
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        due = "deadline" in before.tags or "deadline" in after.tags or before.text in forms("date_label")
        if token.measure == "period" and ("ahead" in before.tags or after.text in forms("within")):
            _count_ahead(token, before, after, style.today)
        elif due and token.kind in (Kind.CODE, Kind.NUMBER):
            short(token, style)
