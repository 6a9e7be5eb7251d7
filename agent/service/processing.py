"""Works through waiting mail. Any number of threads, processes and machines may do so at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from threading import Event

from agent.service.crew import Crew, Tally
from agent.service.desk import Desk
from agent.service.reading import OUTAGE
from config.settings.model import ModelSettings
from storage import claims, locks
from storage.models.mail import Stage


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
def _crew(desk: Desk, stop: Event, on_mail: Callable[[], object] | None) -> Iterator[Crew]:
    """Claims are made under the name of a lock, so a claim whose lock is free has lost its worker."""
    import_module("agent.flow.graph")  # Slow, and a restart meanwhile must not count against the first mail.
    for number in count():
        with locks.attempt(desk.database, name := f"reader-{number}") as held:
            if held:
                crew = Crew(desk, name, stop, on_mail)
                crew.take_over(name)
                yield crew
                return
