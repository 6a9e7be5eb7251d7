"""Named locks across processes. A lock dies with its holder, so holding one is also proof of life."""

import hashlib
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from storage.database import Database, DatabaseDown

# Lets the server notice within a minute that a holder's machine is gone.
_KEEPALIVE = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
_TRY = "SELECT pg_try_advisory_xact_lock(hashtextextended(concat(current_schema(), CAST(:name AS text)), 0))"


@contextmanager
def attempt(database: Database, name: str) -> Iterator[bool]:
    """Whether the lock was free. It never waits."""
    with (_file_lock if database.is_sqlite else _advisory_lock)(database, name) as held:
        yield held


@contextmanager
def turn(database: Database, name: str, patience: float) -> Iterator[bool]:
    """Whether the lock came free within `patience` seconds. It dies with its holder, so a kill blocks nothing."""
    deadline = time.monotonic() + patience
    while True:
        with attempt(database, name) as held:
            if held or time.monotonic() >= deadline:
                yield held
                return
        time.sleep(0.1)


@contextmanager
def _file_lock(database: Database, name: str) -> Iterator[bool]:
    """An open transaction on an empty SQLite file, which locks alike on every operating system."""
    folder = Path(f"{database.url.database}-locks")
    file = folder / hashlib.sha256(name.encode()).hexdigest()[:16]
    try:
        folder.mkdir(exist_ok=True)
        connection = sqlite3.connect(file, timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise DatabaseDown(f"Cannot write to {folder}: {error}.") from error
    with closing(connection):
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise DatabaseDown(f"Cannot write to {folder}: {error}.") from error
        yield connection.in_transaction


@contextmanager
def _advisory_lock(database: Database, name: str) -> Iterator[bool]:
    with database.connection() as connection:
        connection.execute(text(_KEEPALIVE))
        try:
            yield bool(connection.scalar(text(_TRY), {"name": name}))
        finally:
            with suppress(DBAPIError):  # A server that went away has freed the lock itself.
                connection.rollback()
