"""The `quoteproof` command, in this process or in one that can be killed."""

import io
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from agent.cli import main

# Forked from a server that has the libraries loaded, which saves seconds at each start.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "agent.service.scheduler",
        "agent.flow.graph",
        "agent.erp.attempt",
        "agent.readers.model",
        "alembic.command",
        "psycopg",
        "pytest",
    ]
)


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def quoteproof(*arguments, env=None):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.dict(os.environ, env or {}),
        patch("sys.argv", ["quoteproof", *map(str, arguments)]),
        patch("logging.root.handlers", []),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as ended:
            return Done(ended.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("The command did not exit.")


def _child(arguments, env, folder, log, prepare):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    with Path(log).open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    if prepare:
        prepare()
    sys.argv = ["quoteproof", *arguments]
    main()


class Program:
    """Use it in a `with`. `prepare` is a function of an importable module, and runs in the child first."""

    def __init__(self, *arguments, env, prepare=None):
        handle, self._log = tempfile.mkstemp(".log", dir=Path.cwd())
        os.close(handle)
        where = (arguments, {**os.environ, **env}, Path.cwd(), self._log, prepare)
        self._process = _PROCESSES.Process(target=_child, args=where)
        self._process.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end(signal.SIGKILL)

    @property
    def log(self):
        return Path(self._log).read_text()

    @property
    def alive(self):
        return self._process.is_alive()

    def end(self, number=None):
        """Send a signal, or just wait. Returns the exit status, which is negative after a deadly signal."""
        if number and self.alive:
            os.kill(self._process.pid, number)
        self._process.join(180)
        return self._process.exitcode


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.03)
    return found
