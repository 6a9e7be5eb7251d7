"""Runs a parser in a child process, so that a hang, a crash or a bomb costs one mail and not the service.

Children start on first use and are kept for the next file. Each serves one call at a time.
"""

import atexit
import logging
import os
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from time import monotonic
from typing import Any, TypeVar

from config.errors import QuoteproofError

T = TypeVar("T")

_CALLS_PER_CHILD = 500  # Native libraries leak.
_START_SECONDS = 60
_slots = threading.BoundedSemaphore(4)
_idle: list["_Child"] = []
os.register_at_fork(after_in_child=_idle.clear)


class Failed(QuoteproofError):
    """The parser gave no result. The message is the cause, worded to follow a file's name."""


class Sandbox:
    """One mail's allowance of time and memory. Waiting for a free child does not count against it."""

    def __init__(self, seconds: float, memory_mb: int) -> None:
        self._seconds = self._left = seconds
        self._memory_mb = memory_mb

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        too_slow = Failed(f"reading the mail took more than {self._seconds:g} seconds (limits.parse_seconds)")
        if self._left <= 0:
            raise too_slow
        with _slots:
            child = _take()
            started, keep = monotonic(), False
            try:
                child.pipe.send((function, arguments, self._left, self._memory_mb))
                if not child.pipe.poll(self._left):
                    raise too_slow
                outcome, value = child.pipe.recv()
                child.calls += 1
                keep = outcome != "memory" and child.calls < _CALLS_PER_CHILD
            except (EOFError, OSError):
                raise Failed("its reader crashed or ran out of memory") from None
            finally:
                self._left -= monotonic() - started
                if keep:
                    _idle.append(child)
                else:
                    child.stop()
        if outcome == "memory":
            raise Failed(f"reading it needs more than {self._memory_mb} MB of memory (limits.parse_memory_mb)")
        if outcome == "error":
            raise Failed(value)
        result: T = value
        return result


def cause(error: Exception) -> str:
    """Words an error for the reviewer. A library's own message may quote the mail, so only its type is given."""
    return str(error) if isinstance(error, QuoteproofError) else f"it is damaged ({type(error).__name__})"


class _Child:
    def __init__(self) -> None:
        self.calls = 0
        self.pipe, theirs = Pipe()
        # Parsers of strangers' files have no use for the passwords in our settings.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("QUOTEPROOF_")}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment,
                start_new_session=True,  # Ctrl-C is for the parent, which first finishes the mail in hand.
            )
        with suppress(EOFError, OSError):
            if self.pipe.poll(_START_SECONDS) and self.pipe.recv():
                return
        self.stop()
        raise Failed("the process that reads attachments did not start")

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.pipe.close()


def _take() -> _Child:
    while True:
        try:
            child = _idle.pop()
        except IndexError:
            return _Child()
        if child.process.poll() is None:
            return child
        child.stop()


@atexit.register
def stop_idle() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


def _serve(pipe: "Connection[Any, Any]") -> None:
    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A service manager signals every process of the service at once.
    logging.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
    pipe.send(True)
    while True:
        function, arguments, seconds, memory_mb = pipe.recv()
        signal.alarm(int(seconds) + 5)  # Ends a hang in native code even when the parent is gone.
        with suppress(ValueError):  # The system's own cap is lower.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, ceiling))
        try:
            pipe.send(("done", function(*arguments)))
        except MemoryError:
            pipe.send(("memory", None))
        except Exception as error:
            pipe.send(("error", cause(error)))
        del arguments
        signal.alarm(0)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
