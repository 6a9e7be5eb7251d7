"""Works through waiting mail. Any number of threads, processes and machines may do so at once."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from importlib import import_module
from itertools import count
from threading import Condition, Event

from agent.service import reading
from agent.service.desk import Desk
from agent.service.reading import OUTAGE
from agent.service.turns import Turns
from config.settings.model import ModelSettings
from storage import claims, locks
from storage.claims import Claim
from storage.database import DatabaseDown
from storage.models.base import now
from storage.models.mail import Stage

log = logging.getLogger(__name__)

Tally = Counter[str]
_PAUSE = timedelta(seconds=10)


def process(desk: Desk, message_id: int) -> Tally:
    """Read one waiting mail now, unless an older mail of its thread has to go first."""
    with _crew(desk, Event(), None) as crew:
        crew.work(only=message_id)
        return crew.tally


def drain(desk: Desk, stop: Event | None = None, on_mail: Callable[[], object] | None = None) -> Tally:
    """Read all mail that is ready. Counts it by what became of it."""
    with desk.database.reading() as session:
        if not claims.any_work(session):
            return Tally()
    with _crew(desk, stop or Event(), on_mail) as crew:
        with desk.database.reading() as session:
            others = [name for name in claims.holders(session) if name and name != crew.name]
        for name in others:
            with locks.attempt(desk.database, name) as dead:
                if dead:
                    crew.take_over(name)
        crew.work_together(_threads(desk.settings.model))
        return crew.tally


def _threads(model: ModelSettings | None) -> int:
    if model is None:
        return 1  # The built-in reader is bound by the processor, where threads only add to the cost.
    # Spare threads keep the model busy while others parse and store. Under a budget they would overspend it.
    return model.concurrency + (0 if model.daily_tokens else model.concurrency // 2)


def shortfall(tally: Tally) -> str | None:
    """What a drain left undone because something failed."""
    causes = {Stage.FAILED: "could not be read", OUTAGE: "could not be sent to the model, and will be tried again"}
    lines = [f"{tally[name]} mail(s) {cause}." for name, cause in causes.items() if tally[name]]
    return " ".join([*lines, "See `quoteproof status`."]) if lines else None


def hasten(desk: Desk) -> None:
    """Whoever starts the program may just have mended what mail was waiting for."""
    with desk.database.transaction() as session:
        claims.hasten_all(session)


@contextmanager
def _crew(desk: Desk, stop: Event, on_mail: Callable[[], object] | None) -> Iterator["Crew"]:
    """Claims are made under the name of a lock, so a claim whose lock is free has lost its worker."""
    import_module("agent.flow.graph")  # Slow, and a restart meanwhile must not count against the first mail.
    for number in count():
        with locks.attempt(desk.database, name := f"reader-{number}") as held:
            if held:
                crew = Crew(desk, name, stop, on_mail)
                crew.take_over(name)
                yield crew
                return


class Crew:
    def __init__(self, desk: Desk, name: str, stop: Event, on_mail: Callable[[], object] | None) -> None:
        self.desk, self.name, self.tally = desk, name, Tally()
        self._stop, self._on_mail = stop, on_mail
        self._aborted = False
        self._busy = 0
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
            claim = claims.take(session, self.name, only)
        while claim:
            try:
                with self._turns.in_hand(claim):
                    following = self._handle(claim, go_on=only is None)
            except DatabaseDown as error:
                # A full disk is not the mail's fault, so the attempt does not count. In case it is, others go first.
                later = {"attempts": claim.attempts - 1, "due_at": now() + _PAUSE, "cause": str(error)}
                with suppress(DatabaseDown), self.desk.database.transaction() as session:
                    claims.end(session, claim, Stage.WAITING, **later)
                raise
            claim = following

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

    def _handle(self, claim: Claim, go_on: bool) -> Claim | None:
        ending = reading.read(self.desk, claim)
        self._turns.wait(claim)
        try:
            became, following = self._commit(ending, go_on)
        except DatabaseDown:
            raise
        except Exception as error:
            became, following = self._commit(reading.failure(claim, error), go_on)
        if became != reading.AGAIN:
            log.info("Mail %d: %s.", claim.id, became, extra={"mail": claim.id, "outcome": became})
            with self._change:
                self.tally[became] += 1
            if self._on_mail:
                self._on_mail()
        return following

    def _commit(self, ending: reading.Ending, go_on: bool) -> tuple[str, Claim | None]:
        """The next claim shares the commit, so that a mail costs one write to disk."""
        with self.desk.database.transaction() as session:
            became = ending(session)
            return became, claims.take(session, self.name) if go_on and not self._stopping else None
