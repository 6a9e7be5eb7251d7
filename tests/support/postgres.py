"""A real PostgreSQL server on loopback, one per test process, and a fixture for either database."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest

from tests.support.needs import need


def programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")), *filter(None, [shutil.which("pg_ctl")])]
    return Path(found[-1]).parent if found else None


class Postgres:
    def __init__(self):
        self._programs = programs()
        self._folder = Path(tempfile.mkdtemp(prefix="quoteproof-pg-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # The server refuses to run as root.
        self._names = count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log=server.log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_url(self):
        """An empty schema, which is far quicker to make than a database."""
        import psycopg

        server, name = f"postgresql://postgres@127.0.0.1:{self.port}/postgres", f"desk{next(self._names)}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{server}?options=-csearch_path%3D{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "-D", self._folder / "data"]
        subprocess.run(command, check=True, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def postgres():
    need(programs() and find_spec("psycopg"), "PostgreSQL")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'quoteproof.db'}"
    return request.getfixturevalue("postgres").new_url()


@pytest.fixture
def any_desk(database_url, tmp_path):
    """Opens desks with the given settings on one database, once for each kind of database."""
    from tests.support.records import open_desk

    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(open_desk(tmp_path, database_url=database_url, **settings))
