from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from config.cron import next_time


def times(cron, start, count, zone="UTC"):
    moment, found = datetime.fromisoformat(start), []
    for _ in range(count):
        moment = next_time(cron, zone, moment)
        found.append(moment.astimezone(ZoneInfo(zone)))
    return found


@pytest.mark.parametrize(
    ("weekday", "expected"),
    [
        ("1-5", "Mon Tue Wed Thu Fri Mon"),
        ("MON-FRI", "Mon Tue Wed Thu Fri Mon"),
        ("0", "Sun Sun"),
        ("7", "Sun Sun"),
        ("0-4", "Sun Mon Tue Wed Thu Sun"),
        ("sat-sun", "Sun Sat Sun"),
        ("5-7", "Sun Fri Sat Sun"),
        ("*/2", "Sun Tue Thu Sat Sun"),
        ("1,wed", "Mon Wed Mon"),
    ],
)
def test_weekdays_are_numbered_as_in_cron(weekday, expected):
    found = times(f"0 8 * * {weekday}", "2027-01-03T00:00Z", len(expected.split()))
    assert " ".join(f"{time:%a}" for time in found) == expected


def test_a_day_of_the_month_and_a_weekday_both_count():
    assert [time.day for time in times("0 8 6 * mon", "2027-01-03T00:00Z", 3)] == [4, 6, 11]


def test_the_hour_is_local_on_both_sides_of_a_clock_change():
    found = times("0 8 * * *", "2027-03-27T00:00Z", 2, "Europe/Berlin")
    assert [time.isoformat() for time in found] == ["2027-03-27T08:00:00+01:00", "2027-03-28T08:00:00+02:00"]


@pytest.mark.parametrize(("start", "days"), [("2027-03-27T00:00Z", [27, 28, 29]), ("2027-10-30T00:00Z", [30, 31, 1])])
def test_a_time_that_a_clock_change_skips_or_repeats_comes_once(start, days):
    assert [time.day for time in times("30 2 * * *", start, 3, "Europe/Berlin")] == days


@pytest.mark.parametrize("cron", ["daily", "0 8 * *", "0 25 * * *", "0 8 * * 8", "0 8 * * someday"])
def test_a_bad_line_is_refused(cron):
    with pytest.raises(ValueError, match=r"five parts|weekday|maximum"):
        next_time(cron, "UTC", datetime.fromisoformat("2027-01-03T00:00Z"))
