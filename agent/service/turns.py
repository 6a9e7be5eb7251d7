"""Lets threads store one company's mail in order. It only saves work: the order itself is kept by the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from threading import Event, Lock

from storage.claims import Claim

_PATIENCE_SECONDS = 2


class Turns:
    def __init__(self) -> None:
        self._lock = Lock()
        self._held: dict[tuple[str, datetime, int], Event] = {}

    @contextmanager
    def in_hand(self, claim: Claim) -> Iterator[None]:
        with self._lock:
            self._held[_place(claim)] = Event()
        try:
            yield
        finally:
            with self._lock:
                self._held.pop(_place(claim)).set()

    def wait(self, claim: Claim) -> None:
        """A short wait for the mail just ahead is cheaper than going back into the queue and being checked again."""
        with self._lock:
            ahead = [place for place in self._held if place[0] == claim.sender_domain and place < _place(claim)]
            stored = self._held[max(ahead)] if ahead else None
        if stored:
            stored.wait(_PATIENCE_SECONDS)


def _place(claim: Claim) -> tuple[str, datetime, int]:
    return claim.sender_domain, claim.ordered_at, claim.id
