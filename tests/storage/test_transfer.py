import pytest
from sqlalchemy import select

from config.errors import QuoteproofError
from storage import listing, mail, transfer
from storage.models.base import Base
from tests.support.records import open_desk, rfq, store, store_failed


def fill(desk):
    store(desk, rfq(route="review"), earlier=store(desk, rfq(respond_by="2027-03-01")))
    store_failed(desk)
    with desk.database.transaction() as session:
        mail.keep_answers(session, 1, [{"content": "螺栓\0"}])
        mail.move_cursor(session, "sales", "INBOX", 2**32 - 1, 7, desk.today())


def contents(desk):
    with desk.database.reading() as session:
        tables = Base.metadata.sorted_tables
        return {table.name: session.execute(select(table).order_by(*table.primary_key)).all() for table in tables}


def test_a_copy_holds_every_row_and_goes_on_counting(any_desk, tmp_path):
    target = any_desk()
    with open_desk(tmp_path / "old") as source:
        fill(source)
        assert transfer.transfer(source.database, target.database) == 3
        assert contents(target) == contents(source)
    assert store(target, rfq()) == 4
    with target.database.reading() as session:
        assert len(listing.page(session, query="hx-4410").rows) == 3


def test_a_backup_restores_to_the_same_rows(any_desk, tmp_path):
    source, file = any_desk(), tmp_path / "what? 100%.backup"
    fill(source)
    transfer.backup(source.database, file)
    written = file.read_bytes()
    with open_desk(tmp_path / "new") as target:
        transfer.restore(file, target.database)
        assert contents(target) == contents(source)
    assert file.read_bytes() == written


def test_nothing_is_overwritten(any_desk, tmp_path):
    desk = any_desk()
    fill(desk)
    transfer.backup(desk.database, tmp_path / "backup")
    with pytest.raises(QuoteproofError, match="exists already"):
        transfer.backup(desk.database, tmp_path / "backup")
    with pytest.raises(QuoteproofError, match="not empty"):
        transfer.restore(tmp_path / "backup", desk.database)


@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_cut_off_backup_is_refused(tmp_path, keep):
    file = tmp_path / "backup"
    with open_desk(tmp_path / "old") as source, open_desk(tmp_path / "new") as target:
        fill(source)
        transfer.backup(source.database, file)
        file.write_bytes(file.read_bytes()[: int(file.stat().st_size * keep)])
        with pytest.raises(QuoteproofError, match="not a whole Quoteproof backup"):
            transfer.restore(file, target.database)
