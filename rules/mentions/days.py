"""The days of the calendar that the numbers of a date can mean."""

import calendar
from datetime import date, timedelta

from rules.mentions.style import Style

EARLIEST_YEAR, _LATEST_YEAR = 1901, 2199
_PAST, _FUTURE = timedelta(days=120), timedelta(days=300)
_NEAR_YEARS = 2


def _full(year: int) -> int:
    return year + 2000 if year < 100 else year


def is_near(year: int, today: date) -> bool:
    return abs(_full(year) - today.year) <= _NEAR_YEARS


def _existing(year: int, month: int, day: int) -> list[date]:
    if not (1 <= month <= 12 and EARLIEST_YEAR <= year <= _LATEST_YEAR):
        return []
    last = calendar.monthrange(year, month)[1]
    return [date(year, month, day or last)] if day <= last else []


def days_of(year: int | None, month: int, day: int, today: date | None) -> list[date]:
    """A day without a year is the one nearest the mail, looking further ahead than back. Day 0 is the last."""
    if year is not None:
        return _existing(_full(year), month, day)
    if not today:
        return []
    around = [each for near in range(today.year - 1, today.year + 2) for each in _existing(near, month, day)]
    return [each for each in around if each >= today - _PAST][:1]


def either_order(first: int, second: int, year: int | None, style: Style, *, dotted: bool) -> list[date]:
    """Both readings of 03/02, unless the mail shows its order or only one is near."""
    if not (first and second):
        return []
    day_first, month_first = days_of(year, second, first, style.today), days_of(year, first, second, style.today)
    if not (day_first and month_first) or day_first == month_first:
        return day_first or month_first
    if order := ("dmy" if dotted else style.date_order):
        return day_first if order == "dmy" else month_first
    both = day_first + month_first
    near = [day for day in both if style.today and -_PAST / 2 <= day - style.today <= _FUTURE]
    return near or both


def coming(weekday: int, today: date) -> date:
    return today + timedelta((weekday - today.weekday() - 1) % 7 + 1)


def in_next_week(weekday: int, today: date) -> date:
    return today + timedelta(7 - today.weekday() + weekday)
