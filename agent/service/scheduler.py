"""The service on one machine."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC
from threading import Event

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from agent.service import processing
from agent.service.chores import chores
from agent.service.desk import Desk
from config.errors import ServiceError
from storage import locks
from storage.models.base import now

log = logging.getLogger(__name__)
logging.getLogger("apscheduler").setLevel(logging.ERROR)  # It warns each time a long step is still running.


@contextmanager
def stop_signal() -> Iterator[Event]:
    """Set by SIGTERM or Ctrl-C, so that the work in hand is finished. A second signal ends the process at once."""
    stop = Event()

    def ask(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    before = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def wait_for(stop: Event) -> None:
    # Not `stop.wait()`: a signal that lands while it holds the event's lock would deadlock its handler.
    while not stop.is_set():
        time.sleep(0.2)


def serve(desk: Desk, stop: Event) -> None:
    with ExitStack() as stack:
        if not stack.enter_context(locks.attempt(desk.database, "run")):
            log.warning("Quoteproof already runs on this database, so there is nothing for this one to do.")
            return
        if desk.settings.web.enabled:
            from agent.web import serve_in_thread

            try:
                stack.enter_context(serve_in_thread(desk))
            except ServiceError as error:
                log.error("%s Mail is read all the same.", error)
        processing.hasten(desk)
        steps = chores(desk, stop)
        scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(len(steps))},
            job_defaults={"misfire_grace_time": None, "coalesce": True},
        )
        for chore in steps:
            scheduler.add_job(chore.run, "interval", seconds=chore.seconds, next_run_time=now(), name=chore.name)
        scheduler.start()
        stack.callback(scheduler.shutdown)
        log.info("Started, with %d mailbox(es).", len(desk.settings.all_mailboxes))
        wait_for(stop)
    log.info("Stopped.")
