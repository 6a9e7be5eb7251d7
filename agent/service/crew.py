"""The threads of one process that read mail under one name."""

import logging
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from threading import Condition, Event

from sqlalchemy.orm import Session

from agent.service import reading
from agent.service.desk import Desk
from agent.service.turns import Turns
from storage import claims
from storage.claims import Claim
from storage.database import DatabaseDown
from storage.models.base import now
from storage.models.mail import Stage

log = logging.getLogger(__name__)

Tally = Counter[str]
_PAUSE = timedelta(seconds=10)
_BATCH = 16


class Crew:
    def __init__(self, desk: Desk, name: str, stop: Event, on_mail: Callable[[], object] | None) -> None:
        self.desk, self.name, self.tally = desk, name, Tally()
        self._stop, self._on_mail = stop, on_mail
        self._aborted = False
        self._busy, self._most = 0, _BATCH
        self._turns = Turns()
        self._change = Condition()

    def take_over(self, name: str) -> None:
        """One mail at a time, so that one that kills the process takes no other with it again."""
        with self.desk.database.transaction() as session:
            left = claims.recover(session, name)
        for mail in left:
            if mail.stage == Stage.FAILED:
                self.tally[Stage.FAILED] += 1
            else:
                self.work(only=mail.id)

    def work_together(self, threads: int) -> None:
        if threads == 1:
            return self.work()
        self._busy = threads
        with ThreadPoolExecutor(threads, "reader") as pool:
            try:
                for member in [pool.submit(self._stay) for _ in range(threads)]:
                    member.result()
            finally:
                self._aborted = True
        return None

    def work(self, only: int | None = None) -> None:
        """Read the mail named, or else mail after mail while any is ready."""
        if self._stopping:
            return
        with self.desk.database.transaction() as session:
            batch = claims.take(session, self.name, [only]) if only else self._take_next(session)
        while batch:
            try:
                with self._turns.in_hand(batch[0]):
                    batch = self._handle(batch, go_on=not only)
            except DatabaseDown as error:
                # A full disk is not the mail's fault, so the attempt does not count. In case it is, others go first.
                later = {"due_at": now() + _PAUSE, "cause": str(error)}
                with suppress(DatabaseDown), self.desk.database.transaction() as session:
                    for claim in batch:
                        claims.end(session, claim, Stage.WAITING, attempts=claim.attempts - 1, **later)
                raise

    @property
    def _stopping(self) -> bool:
        return self._aborted or self._stop.is_set()

    def _stay(self) -> None:
        """An idle thread stays while another works, since more mail may come."""
        while True:
            try:
                self.work()
            except BaseException:
                self._aborted = True
                raise
            finally:
                with self._change:
                    self._busy -= 1
                    if not self._busy:
                        self._change.notify_all()
            with self._change:
                if self._change.wait_for(lambda: not self._busy, timeout=0.5) or self._stopping:
                    return
                self._busy += 1

    def _handle(self, batch: list[Claim], go_on: bool) -> list[Claim]:
        endings = [reading.read(self.desk, claim) for claim in batch]
        self._turns.wait(batch[0])
        try:
            fates, following = self._commit(endings, go_on)
        except DatabaseDown:
            raise
        except Exception as error:
            # Only a mail that fails alone is to blame.
            endings = [reading.again(claim) if batch[1:] else reading.failure(claim, error) for claim in batch]
            fates, following = self._commit(endings, go_on)
        for claim, fate in zip(batch, fates, strict=True):
            if fate != reading.AGAIN:
                log.info("Mail %d: %s.", claim.id, fate, extra={"mail": claim.id, "outcome": fate})
                with self._change:
                    self.tally[fate] += 1
                if self._on_mail:
                    self._on_mail()
        return following

    def _commit(self, endings: list[reading.Ending], go_on: bool) -> tuple[list[str], list[Claim]]:
        """A batch and the next claim share one write to disk."""
        with self.desk.database.transaction() as session:
            fates = [ending(session) for ending in endings]
            # Mail that follows another of its batch has to be read again, so batches shrink when that happens.
            self._most = 1 if reading.AGAIN in fates else min(2 * self._most, _BATCH)
            return fates, self._take_next(session) if go_on and not self._stopping else []

    def _take_next(self, session: Session) -> list[Claim]:
        return claims.take_next(session, self.name, 1 if self.desk.settings.model else self._most)
