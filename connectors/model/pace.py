"""Limits on calls, shared by all threads."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore, Lock


class Pace:
    def __init__(self, concurrency: int, per_minute: float | None) -> None:
        self._slots = BoundedSemaphore(concurrency)
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next_start = 0.0
        self._lock = Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._slots:
            with self._lock:
                now = time.monotonic()
                start = max(now, self._next_start)
                self._next_start = start + self._gap
            if start > now:
                time.sleep(start - now)
            yield

    def pause(self, seconds: float) -> None:
        """A server that is busy for one thread is busy for all."""
        with self._lock:
            self._next_start = max(self._next_start, time.monotonic() + seconds)
