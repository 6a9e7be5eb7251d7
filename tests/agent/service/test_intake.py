from datetime import timedelta

import pytest

from agent.service import health, intake, metrics
from storage import mail
from storage.database import DatabaseDown
from storage.models.base import now
from tests.support.imap import new_account
from tests.support.inbox import read, request, states, stored


@pytest.fixture
def account():
    return new_account()


def test_a_repeated_poll_a_second_folder_and_a_new_uidvalidity_store_nothing_twice(any_desk, account):
    account.append(request(1), request(2))
    account.append(b"Received: from relay\n" + request(2), request(3), folder="Quotes")
    desk, mailbox = any_desk(), account.settings(folders=["INBOX", "Quotes"])
    assert intake.poll(desk, mailbox) == intake.Intake(stored=3, duplicates=1)
    assert intake.poll(desk, mailbox) == intake.Intake()
    account.renumber("Quotes")
    account.append(request(4), folder="Quotes")
    assert intake.poll(desk, mailbox) == intake.Intake(stored=1, duplicates=2)


def test_mail_and_cursor_are_stored_together_or_not_at_all(any_desk, account, monkeypatch):
    account.append(request(1))
    desk = any_desk()

    def fail(*_):
        raise DatabaseDown("The disk is full.")

    with monkeypatch.context() as patch, pytest.raises(DatabaseDown):
        patch.setattr(mail, "move_cursor", fail)
        intake.poll(desk, account.settings())
    assert states(desk) == []
    assert intake.poll(desk, account.settings()).stored == 1


def test_a_missing_folder_is_an_error_and_the_others_are_read(any_desk, account):
    account.append(request(1))
    taken = intake.poll(any_desk(), account.settings(folders=["Gone", "INBOX"]))
    assert (taken.stored, ["Gone" in error for error in taken.errors]) == (1, [True])


def test_a_mail_over_the_limit_is_shown_as_failed_and_blocks_nothing(any_desk, account):
    account.append(request(1) + b"filler line\n" * 100_000, request(2))
    desk = any_desk(limits={"mail_mb": 1})
    intake.poll(desk, account.settings())
    assert states(desk) == ["failed", "waiting"]
    assert (stored(desk)[0][0].subject, "limit" in stored(desk)[0][0].cause) == ("RFQ 5001", True)


@pytest.mark.parametrize(
    "date", ["1 Jan 0001 00:00 +1400", "31 Dec 9999 23:59 -1200", "2 Mar 2026 08:00 -0000", "soon"]
)
def test_no_date_or_stray_byte_stops_the_mail_behind_it(any_desk, date):
    desk = any_desk()
    odd = f"Date: {date}\nFrom: \0@\xff\nMessage-ID: <\0>\nReferences: <\0>\nSubject: \0\n\nPlease quote 5 pcs A\0-1."
    read(desk, odd.encode("latin-1"), b"", b"\xff" * 100, request(1))
    assert states(desk)[3] == "verified"
    assert all(record for _, record, _ in stored(desk))


def test_health_fails_on_a_refused_login_and_recovers(any_desk, account):
    desk = any_desk(mailbox=account.settings())
    assert "never been read" in health.report(desk).problems[0]
    intake.poll(desk, account.settings())
    assert health.report(desk).ok
    assert intake.poll(desk, account.settings(password="wrong")).errors
    assert "login" in health.report(desk).problems[0]
    assert b"quoteproof_healthy 0.0" in metrics.render(desk)
    intake.poll(desk, account.settings())
    assert b"quoteproof_healthy 1.0" in metrics.render(desk)


def test_health_fails_when_polling_just_stops(any_desk, account, monkeypatch):
    desk = any_desk(mailbox=account.settings())
    account.append(request(1))
    intake.poll(desk, account.settings())
    monkeypatch.setattr(health, "now", lambda: now() + timedelta(minutes=17))
    assert "has not been read since" in health.report(desk).problems[0]
    assert b'quoteproof_unread_mails{stage="waiting"} 1.0' in metrics.render(desk)
