"""Work through many inputs in order, where one that fails does not stop the rest."""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from agent.cli.render import printable
from config.errors import QuoteproofError
from rules.record import Flag, Result

log = logging.getLogger(__name__)

In = TypeVar("In")
Out = TypeVar("Out")


def in_order(work: Callable[[In], Out], inputs: Iterable[In], workers: int) -> Iterator[Out]:
    """Like `map`, in threads. It reads only a little ahead, so memory does not grow with the number of inputs."""
    if workers == 1:
        yield from map(work, inputs)
        return
    pool = ThreadPoolExecutor(workers)
    running: deque[Future[Out]] = deque()
    try:
        for each in inputs:
            running.append(pool.submit(work, each))
            if len(running) >= 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(outputs: Iterable[Out], total: int | None) -> Iterable[Out]:
    return track(
        outputs, "Reading", total, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    )


def cause_of(error: Exception) -> str:
    if isinstance(error, QuoteproofError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    # Only the type: the text of an unforeseen error may quote the mail.
    log.debug("Unforeseen error", exc_info=error)
    return f"Reading failed with {type(error).__name__}."


def failed(source: str | Path, cause: str) -> Result:
    """The result line of an input that could not be processed."""
    return Result(source=printable(source), flags=[Flag(code="failed", message=printable(cause))])
