"""Opens SQLite or PostgreSQL, and brings its tables up to date."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from threading import RLock
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError, ProgrammingError
from sqlalchemy.orm import Session

from config.errors import ServiceError, SettingsError
from storage import migrations

Upsert = sqlite.Insert | postgresql.Insert
INSERTS: dict[str, Callable[[Any], Upsert]] = {"sqlite": sqlite.insert, "postgresql": postgresql.insert}


class DatabaseDown(ServiceError):
    """The database is unreachable, full, locked or damaged."""


class Database:
    """Thread-safe. Loaded rows stay readable after their session ends."""

    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite(self.url) if self.is_sqlite else _postgresql(self.url)
        # Threads queue here, because SQLite lets a waiting writer sleep long past its turn.
        self._turn: AbstractContextManager[object] = RLock() if self.is_sqlite else nullcontext()
        try:
            with self.reading() as session:
                current = migrations.is_current(session.connection())
            if not current:
                with self.transaction() as session:
                    migrations.upgrade(session.connection())
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Commits at the end, or rolls back on an error.

        On SQLite it holds the one write lock from the start: keep it short, call no outside service in it,
        and open no second one inside it.
        """
        with self._turn, self._session("BEGIN IMMEDIATE") as session:
            yield session
            session.commit()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Waits for no writer, and commits nothing."""
        with self._session("BEGIN") as session:
            yield session

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """For statements that need no session."""
        with self._plain_errors(), self.engine.connect() as connection:
            yield connection

    def finds(self, query: str, values: Sequence[str]) -> bool:
        """Whether a query with `?` for each value has a row. It goes straight to the driver, which costs far less."""
        with self._plain_errors(), closing(self.engine.raw_connection()) as raw, closing(raw.cursor()) as cursor:
            cursor.execute(query if self.is_sqlite else query.replace("?", "%s"), values)
            return cursor.fetchone() is not None

    @contextmanager
    def _session(self, begin: str) -> Iterator[Session]:
        with self._plain_errors(), Session(self.engine, expire_on_commit=False) as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql(begin)
            yield session

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (DataError, IntegrityError, ProgrammingError):
            raise
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise DatabaseDown(f"The database {self.url.database} cannot be used: {cause}.") from error


def upsert(session: Session, table: Any) -> Upsert:
    """An INSERT with `on_conflict_do_nothing` and `on_conflict_do_update`, for either database."""
    return INSERTS[session.get_bind().dialect.name](table)


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError) as error:
        raise SettingsError("Bad setting database_url: not a database URL.") from error
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SettingsError("Bad setting database_url: use sqlite:///FILE or postgresql://USER@HOST/NAME.")
    return url.set(drivername="sqlite")


def _sqlite(url: URL) -> Engine:
    path = Path(str(url.database))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise DatabaseDown(f"Cannot create {path}: {error.strerror}.") from error
    options = {"timeout": 60, "isolation_level": None}
    engine = create_engine(url, connect_args=options, hide_parameters=True, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        for tries_left in reversed(range(50)):
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                # When two programs switch a new file at once, SQLite refuses one without waiting.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not tries_left:
                    raise
                time.sleep(0.1)
        for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(url: URL) -> Engine:
    # A prepared plan would be reused for a rare word and a common one alike.
    options = {"connect_timeout": 10, "prepare_threshold": None}
    try:
        return create_engine(url, connect_args=options, hide_parameters=True, pool_pre_ping=True, max_overflow=40)
    except ImportError as error:
        raise SettingsError("PostgreSQL needs the extra: pip install 'quoteproof[postgres]'.") from error
