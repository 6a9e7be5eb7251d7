"""The service on several machines: the same chores, as Procrastinate jobs in PostgreSQL.

A job carries no work of its own, only "run this chore". What is left to do stays in our tables.
"""

import asyncio
import logging
import time
from contextlib import suppress
from datetime import UTC, datetime
from threading import Event

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ProcrastinateException
from procrastinate.jobs import Status
from procrastinate.schema import SchemaManager
from sqlalchemy import inspect, text

from agent.service import processing
from agent.service.chores import READ, Chore, chores
from agent.service.desk import Desk
from storage import claims
from storage.database import DatabaseDown

log = logging.getLogger(__name__)

TICK_SECONDS = 2
HEARTBEAT_SECONDS = 3
DEAD_SECONDS = 20
_SCHEMA_LOCK = 0x71756F7466


def work(desk: Desk, stop: Event) -> None:
    with desk.database.transaction() as session:
        session.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _SCHEMA_LOCK})
        if not inspect(session.connection()).has_table("procrastinate_jobs"):
            session.connection().exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))
    processing.hasten(desk)
    while not stop.is_set():
        try:
            asyncio.run(Worker(desk, stop).run())
        except (ProcrastinateException, psycopg.Error, DatabaseDown) as error:
            log.error("The job queue cannot be reached (%s). Trying again.", type(error).__name__)
            time.sleep(TICK_SECONDS)
    log.info("Stopped.")


class Worker:
    def __init__(self, desk: Desk, stop: Event) -> None:
        self._desk, self._stop = desk, stop
        self._chores = {chore.name: chore for chore in chores(desk, stop)}
        address = desk.database.url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._app = app = App(connector=PsycopgConnector(conninfo=address, min_size=1, max_size=4, timeout=10))

        @app.task(name="chore")
        async def chore(name: str) -> None:
            if name in self._chores:
                await asyncio.to_thread(self._chores[name].run)

        @app.periodic(cron=f"* * * * * */{TICK_SECONDS}")
        @app.task(name="tick", queueing_lock="tick")
        async def tick(timestamp: int) -> None:
            await self._sweep()
            await self._plan(timestamp)

    async def run(self) -> None:
        """Until asked to stop, or until the database is lost."""
        async with self._app.open_async():
            await self._start_now()
            log.info("Started as a worker.")
            # Reading has a queue of its own, so that a busy worker leaves that job to an idle one.
            loops = [self._listen(READ, 1), self._listen("default", len(self._chores))]
            while not (self._stop.is_set() or any(loop.done() for loop in loops)):
                await asyncio.sleep(0.2)
            for loop in loops:
                loop.cancel()
            for ending in await asyncio.gather(*loops, return_exceptions=True):
                if isinstance(ending, Exception):
                    raise ending

    def _listen(self, queue: str, concurrency: int) -> asyncio.Task[None]:
        return asyncio.create_task(
            self._app.run_worker_async(
                queues=[queue],
                concurrency=concurrency,
                delete_jobs="always",
                install_signal_handlers=False,
                fetch_job_polling_interval=1,
                update_heartbeat_interval=HEARTBEAT_SECONDS,
                stalled_worker_timeout=DEAD_SECONDS * 10,
            )
        )

    async def _start_now(self) -> None:
        """Whoever starts a worker expects a poll now, and not at the next period."""
        jobs = self._app.job_manager
        for job in await jobs.list_jobs_async(status="todo", task="chore"):
            await jobs.cancel_job_by_id_async(job.id or 0, delete_job=True)
        for chore in self._chores.values():
            await self._defer(chore, time.time())

    async def _sweep(self) -> None:
        """A dead worker's jobs give up their locks. `_plan` queues them anew, and a drain frees its mail."""
        jobs = self._app.job_manager
        for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=DEAD_SECONDS):
            with suppress(ProcrastinateException):  # Another worker swept it first.
                await jobs.finish_job(job, Status.FAILED, delete_job=True)
                log.warning("Took over %s from a worker that died.", job.task_kwargs.get("name", job.task_name))

    async def _plan(self, timestamp: int) -> None:
        """Each chore has one job in the queue, for the start of its next period."""
        queued = {job.queueing_lock for job in await self._app.job_manager.list_jobs_async(status="todo")}
        for chore in self._chores.values():
            if chore.name in queued:
                continue
            if chore.name != READ:
                await self._defer(chore, (timestamp // chore.seconds + 1) * chore.seconds)
            elif await asyncio.to_thread(self._mail_waits):
                await self._defer(chore, timestamp)

    def _mail_waits(self) -> bool:
        with self._desk.database.reading() as session:
            return claims.any_work(session)

    async def _defer(self, chore: Chore, at: float) -> None:
        job = self._app.configure_task(
            "chore",
            queue=READ if chore.name == READ else "default",
            # Reading needs no lock, and gains from many workers. The others run once at a time everywhere.
            lock=None if chore.name == READ else chore.name,
            queueing_lock=chore.name,
            schedule_at=datetime.fromtimestamp(at, UTC),
        )
        with suppress(AlreadyEnqueued):
            await job.defer_async(name=chore.name)
