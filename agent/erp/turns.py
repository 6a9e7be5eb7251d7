"""Waiting one's turn across processes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from storage import locks
from storage.database import Database


@contextmanager
def turn(database: Database, name: str, patience: float) -> Iterator[bool]:
    """Whether the lock came free within `patience` seconds. It dies with its holder, so a kill blocks nothing."""
    deadline = time.monotonic() + patience
    while True:
        with locks.attempt(database, name) as held:
            if held or time.monotonic() >= deadline:
                yield held
                return
        time.sleep(0.1)
