from datetime import timedelta
from threading import Event

import pytest

from agent.service import replay, retention
from storage import audit, listing, mail, records
from storage.models.base import now
from tests.support import inbox
from tests.support.inbox import deliver, read, request, states, stored
from tests.support.records import open_desk

MONTH = {"retention_days": 30}


@pytest.fixture
def purge_later(monkeypatch):
    def purge(desk, days=31):
        monkeypatch.setattr(retention, "now", lambda: now() + timedelta(days=days))
        return retention.purge(desk, Event())

    return purge


def test_content_goes_while_hashes_and_the_audit_trail_stay(any_desk, purge_later):
    desk = any_desk(service=MONTH)
    read(desk, request(1))
    [(before, _, original)] = stored(desk)
    assert (purge_later(desk, days=29), purge_later(desk), purge_later(desk)) == (0, 1, 0)
    [(after, record, result)] = stored(desk)
    assert (after.sha256, result.provenance, record.state) == (before.sha256, original.provenance, "verified")
    assert (result.items, after.subject, record.sender) == ([], "", "")
    with desk.database.reading() as session:
        assert (mail.raw(session, 1), records.document(session, 1)) == (None, None)
        assert not listing.page(session, query="gdynia").rows
        assert [event.action for event in audit.trail(session, 1)] == ["read", "purged"]
    assert replay.replay(desk, 1) is None
    assert deliver(desk, request(1)).duplicates == 1


def test_what_a_person_or_the_erp_has_yet_to_see_is_kept(any_desk, purge_later, tmp_path):
    desk = any_desk(service=MONTH, erp={"kind": "csv", "folder": tmp_path / "drop"})
    read(desk, request(1), request(2), inbox.revision(3, of=2, quantity=350))
    deliver(desk, request(4))
    assert (states(desk), purge_later(desk)) == (["verified", "superseded", "review", "waiting"], 0)


def test_nothing_is_deleted_unless_it_is_asked_for(any_desk, purge_later):
    desk = any_desk()
    read(desk, request(1))
    assert purge_later(desk, days=10_000) == 0


def test_no_word_of_the_mail_is_left_in_the_sqlite_files(tmp_path, purge_later):
    def files():
        return b"".join(file.read_bytes() for file in tmp_path.glob("quoteproof.db*") if file.is_file()).lower()

    with open_desk(tmp_path, service=MONTH) as desk:
        read(desk, request(1))
        assert b"gdynia" in files()
        purge_later(desk)
        assert [word for word in (b"gdynia", b"brandt", b"buyer1", b"hx-1001") if word in files()] == []
