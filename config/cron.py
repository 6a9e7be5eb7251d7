"""Crontab lines with cron's own meaning.

APScheduler counts weekdays from Monday as 0, and wants both a day of the month and a weekday to match.
Cron counts from Sunday as 0 or 7, and is content with either.
"""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")


def triggers(cron: str, zone: str) -> list[Any]:
    from apscheduler.triggers.cron import CronTrigger  # Settings load for every command, and few need this.

    if len(words := cron.lower().split()) != 5:
        raise ValueError('needs five parts: minute, hour, day, month and weekday, as in "0 8 * * mon-fri"')
    minute, hour, day, month, weekday = words
    names = _weekdays(weekday)
    days = [(day, names)] if day.startswith("*") or weekday.startswith("*") else [(day, "*"), ("*", names)]
    return [CronTrigger(minute=minute, hour=hour, day=d, month=month, day_of_week=w, timezone=zone) for d, w in days]


def next_time(cron: str, zone: str, after: datetime) -> datetime | None:
    """The first time that the line names after this one, in UTC."""
    times: list[datetime] = []
    for trigger in triggers(cron, zone):
        time = after
        while time := trigger.get_next_fire_time(None, time.astimezone(UTC) + timedelta(microseconds=1)):
            if not time.fold:  # The hour that autumn's clock change repeats counts once.
                times.append(time.astimezone(UTC))
                break
    return min(times, default=None)


def _weekdays(text: str) -> str:
    for number, name in enumerate(WEEKDAYS):
        text = text.replace(name, str(number))
    days: set[int] = set()
    for piece in text.replace("*", "0-6").split(","):
        if not (found := re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", piece)):
            raise ValueError("a weekday is mon to sun, or 0 to 7 with Sunday as 0 and 7")
        first = int(found[1])
        last = int(found[2] or (7 if found[3] else first))
        days.update(range(first, last + (8 if last < first else 1), int(found[3] or 1)))
    return ",".join(sorted({WEEKDAYS[day % 7] for day in days}))
