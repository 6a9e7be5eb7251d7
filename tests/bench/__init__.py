"""Speed and memory, as ratios measured in one run: `python -m tests.bench [PART...]`."""

import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    measured: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    @property
    def missed(self):
        return self.value > (self.at_most or self.value) or self.value < (self.at_least or 0)


def seconds(work: Callable[[], object]):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(rounds, *works):
    """The works take turns, so that a busy moment slows them alike. The first round only warms up."""
    times = [[seconds(work) for work in works] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*times[1:], strict=True)]
