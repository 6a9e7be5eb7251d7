import stat
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text
from sqlalchemy.exc import IntegrityError

from config.errors import SettingsError
from storage import audit, locks, records
from storage.database import Database, DatabaseDown
from storage.models.base import Base
from tests.support.program import Program
from tests.support.records import rfq, store


def test_migrations_equal_the_models(any_desk):
    def ours(name, kind, _):
        return kind != "table" or not name.startswith("search")  # The word index differs by database.

    with any_desk().database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"include_name": ours})
        assert compare_metadata(context, Base.metadata) == []
        for table in Base.metadata.sorted_tables:  # Alembic does not compare these.
            key = inspect(session.connection()).get_pk_constraint(table.name)["constrained_columns"]
            assert key == [column.name for column in table.primary_key]


@pytest.mark.parametrize("statement", ["UPDATE audit SET actor = 'other'", "DELETE FROM audit"])
def test_the_database_refuses_to_change_the_audit_trail(any_desk, statement):
    database = any_desk().database
    with database.transaction() as session:
        audit.log(session, "approved", 1, "ines")
    with pytest.raises(IntegrityError, match="append-only"), database.transaction() as session:
        session.execute(text(statement))
    with database.reading() as session:
        assert [event.actor for event in audit.trail(session, 1)] == ["ines"]


def test_a_failed_transaction_leaves_nothing(any_desk):
    database = any_desk().database
    with pytest.raises(KeyError), database.transaction() as session:
        audit.log(session, "approved", 1)
        raise KeyError
    with database.reading() as session:
        assert not audit.trail(session, 1)


def test_times_come_back_in_utc_and_numbers_exactly(any_desk):
    desk = any_desk()
    shanghai = datetime(2026, 3, 2, 8, tzinfo=timezone(timedelta(hours=8)))
    record_id = store(desk, rfq([("HX-1", "12345678901234567890.10")]), received_at=shanghai)
    with desk.database.reading() as session:
        record = records.get(session, record_id)
        assert (record.received_at.hour, record.received_at.tzinfo) == (0, UTC)
        assert records.result(record).items[0]["quantity"].normalized == "12345678901234567890.10"


def test_a_lock_has_one_holder_and_is_free_afterwards(any_desk):
    first, second = any_desk().database, any_desk().database
    with locks.attempt(first, "a") as held, locks.attempt(second, "a") as again, locks.attempt(second, "b") as other:
        assert (held, again, other) == (True, False, True)
    with locks.attempt(second, "a") as later:
        assert later


def test_programs_that_start_together_migrate_once(database_url):
    programs = [Program("status", env={"QUOTEPROOF_DATABASE_URL": database_url}) for _ in range(3)]
    assert [program.end() for program in programs] == [0, 0, 0]


def test_a_database_of_a_later_release_is_refused(any_desk, database_url):
    with any_desk().database.transaction() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999_later'"))
    with pytest.raises(SettingsError, match="newer Quoteproof"):
        Database(database_url)


@pytest.mark.parametrize("url", ["nonsense", "mysql://user:secret@127.0.0.1/db", "sqlite://"])
def test_a_bad_url_is_named_without_its_password(url):
    with pytest.raises(SettingsError, match="database_url") as caught:
        Database(url)
    assert "secret" not in str(caught.value)


def test_a_file_that_is_no_database_gives_one_line(tmp_path):
    (tmp_path / "notes.db").write_text("Not a database. " * 100)
    with pytest.raises(DatabaseDown, match=r"notes\.db cannot be used: file is not a database"):
        Database(f"sqlite:///{tmp_path / 'notes.db'}")


def test_only_its_owner_can_read_a_new_database(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'new' / 'mail.db'}")):
        assert stat.S_IMODE((tmp_path / "new" / "mail.db").stat().st_mode) == 0o600
