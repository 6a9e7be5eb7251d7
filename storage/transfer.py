"""Copies a whole installation between databases. A backup is such a copy into a SQLite file."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, TableClause, func, insert, select, text

from config.errors import QuoteproofError
from storage import search
from storage.database import Database
from storage.models.base import Base
from storage.models.mail import Message, Original, Parsed


def backup(database: Database, file: Path) -> int:
    """The file appears only once it is whole."""
    if file.exists():
        raise QuoteproofError(f"{file} exists already. Choose another name.")
    try:
        with TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
            draft = Path(folder, "backup.db")
            with closing(Database(f"sqlite:///{draft}")) as target:
                count = transfer(database, target)
            draft.rename(file)
    except OSError as error:
        raise QuoteproofError(f"Cannot write {file}: {error.strerror}.") from error
    return count


def restore(file: Path, database: Database) -> int:
    """An older release's backup is migrated on a copy, so the file itself stays as it is."""
    with TemporaryDirectory() as folder:
        try:
            draft = shutil.copyfile(file, Path(folder, "backup.db"))
            with closing(sqlite3.connect(draft)) as connection:
                connection.execute("SELECT version_num FROM alembic_version, messages LIMIT 1")
        except OSError as error:
            raise QuoteproofError(f"Cannot read {file}: {error.strerror}.") from error
        except sqlite3.Error as error:
            raise QuoteproofError(f"{file} is not a whole Quoteproof backup: {error}.") from error
        with closing(Database(f"sqlite:///{draft}")) as source:
            return transfer(source, database)


def transfer(source: Database, target: Database) -> int:
    """Copy one consistent snapshot into an empty database, all or nothing. Returns the number of mails."""
    tables: list[TableClause] = [*Base.metadata.sorted_tables, search.INDEX]
    with source.reading() as reader, target.transaction() as writer:
        snapshot = reader.connection(
            execution_options=None if source.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        )
        connection = writer.connection()
        if used := [table.name for table in tables if connection.execute(select(table).limit(1)).first()]:
            raise QuoteproofError(f"The database {target.url.database} is not empty (it has {used[0]}). Use a new one.")
        for table in tables:
            size = 4 if table.name in (Original.__tablename__, Parsed.__tablename__) else 500
            rows = select(table).order_by(*table.primary_key)
            for batch in snapshot.execute(rows, execution_options={"yield_per": size}).mappings().partitions():
                connection.execute(insert(table), [dict(row) for row in batch])
        if not target.is_sqlite:
            _advance_sequences(connection)
        return connection.execute(select(func.count(Message.id))).scalar_one()


def _advance_sequences(connection: Connection) -> None:
    for table in Base.metadata.sorted_tables:
        if (column := table.autoincrement_column) is not None:
            names = {"table": f'"{table.name}"', "column": column.name}
            sequence = connection.scalar(text("SELECT pg_get_serial_sequence(:table, :column)"), names)
            connection.execute(select(func.setval(sequence, func.coalesce(func.max(column), 0) + 1, False)))
