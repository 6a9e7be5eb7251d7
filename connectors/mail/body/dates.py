"""The date in a forwarded message's header block."""

import re
from datetime import UTC, datetime

from config.markers import markers
from connectors.mail import headers
from connectors.mail.body.lines import key

_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4}) ?([./年-]) ?(\d\d?) ?[./月-] ?(\d{1,4})(?!\d)")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::\d\d)?(?: ?([ap])\.? ?m\b)?")
_MONTHS = {key(name): at % 12 + 1 for at, names in enumerate(markers()["months"]) for name in names.split()}


def read(text: str) -> datetime | None:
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
