"""The figures behind the overview's plots."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta, tzinfo
from statistics import median

from rules.record import Route
from storage.listing import Activity

_SPEEDS = {
    "Within 15 minutes": timedelta(minutes=15),
    "Within an hour": timedelta(hours=1),
    "Within 4 hours": timedelta(hours=4),
    "Within a day": timedelta(days=1),
    "Longer": timedelta.max,
}


def untouched(routes: Counter[str]) -> float | None:
    """Of the mail that is our business, the share that needed no person."""
    business = routes[Route.VERIFIED] + routes[Route.REVIEW]
    return routes[Route.VERIFIED] / business if business else None


@dataclass
class Overview:
    days: dict[date, Counter[str]]
    reasons: Counter[str] = field(default_factory=Counter)
    waits: list[timedelta] = field(default_factory=list)

    @staticmethod
    def of(rows: Iterable[Activity], first: date, last: date, zone: tzinfo) -> "Overview":
        overview = Overview({first + timedelta(days=n): Counter() for n in range((last - first).days + 1)})
        for row in rows:
            overview.days[min(row.received_at.astimezone(zone).date(), last)][row.route] += 1
            if row.reason_code:
                overview.reasons[row.reason_code] += 1
            if row.decided_at:
                overview.waits.append(max(row.decided_at - row.received_at, timedelta()))
        return overview

    @property
    def total(self) -> Counter[str]:
        return sum(self.days.values(), Counter())

    @property
    def share(self) -> float | None:
        return untouched(self.total)

    @property
    def shares(self) -> list[float | None]:
        return [untouched(routes) for routes in self.days.values()]

    @property
    def ceiling(self) -> int:
        """The top of the volume axis: a round number with a whole half."""
        busiest = max(routes.total() for routes in self.days.values())
        return next(
            top for power in range(12) for step in (2, 4, 6, 8, 10) if (top := step * int(10**power)) >= busiest
        )

    @property
    def usual_wait(self) -> timedelta | None:
        return timedelta(seconds=median(wait.total_seconds() for wait in self.waits)) if self.waits else None

    @property
    def speeds(self) -> list[tuple[str, int]]:
        counts = Counter(next(name for name, most in _SPEEDS.items() if wait <= most) for wait in self.waits)
        return [(name, counts[name]) for name in _SPEEDS]
