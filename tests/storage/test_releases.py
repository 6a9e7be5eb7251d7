"""A database that an earlier release wrote must open, read and go on working."""

import gzip
from pathlib import Path

import pytest

from agent.service.replay import replay
from config import VERSION
from storage import listing, mail, records, transfer
from tests.support import inbox

RELEASES = {path.name.removesuffix(".db.gz"): path for path in (Path(__file__).parent / "releases").glob("*.db.gz")}


def test_this_release_has_left_a_database():
    assert VERSION in RELEASES


@pytest.mark.parametrize("release", sorted(RELEASES))
def test_a_stored_database_is_upgraded_and_goes_on_working(any_desk, tmp_path, release):
    (tmp_path / "old.db").write_bytes(gzip.decompress(RELEASES[release].read_bytes()))
    desk = any_desk()
    assert transfer.restore(tmp_path / "old.db", desk.database) == 9
    with desk.database.reading() as session:
        [revised] = listing.page(session, ["review"], query="wa-m10x90").rows
        result = records.result(revised)
        assert inbox.lines(result) == [("WA-M10X90", "350")]
        assert "350" in records.document(session, revised.id).text(result.items[0]["quantity"].location.span)
        first = mail.raw(session, 1)
    assert all(replay(desk, record_id) is not None for record_id in range(1, 10))
    assert inbox.deliver(desk, first).duplicates == 1
    assert inbox.read(desk, inbox.request(1)) == {"verified": 1}
