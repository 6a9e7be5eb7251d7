import logging
import socket
import tracemalloc
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from config.errors import ServiceError
from connectors import imap
from tests.support.imap import HOST, Account, Cutter, authority, dovecot, free_port, new_account

LIMIT = 10**7


@pytest.fixture
def account():
    return new_account()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(imap.session, "sleep", asked.append)
    return asked


def mail(name, size=0):
    return f"Subject: {name}\r\n\r\n".encode() + (b"x" * 98 + b"\r\n") * (size // 100 + 1)


def ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def poll(account, cursor=None, folder="INBOX", limit=LIMIT, **changes):
    with imap.connect(account.settings(**changes), Path()) as connection:
        return list(connection.new_mail(folder, cursor, limit))


def raws(fetched):
    return [each.raw for each in fetched if each.raw is not None]


def test_mail_comes_whole_in_order_and_stays_unread(account):
    account.append(mail("a"), mail("b"))
    with Cutter(account) as relay:
        assert raws(poll(relay.account)) == [mail("a"), mail("b")]
    assert account.flags() == [set(), set()]
    assert b" EXAMINE " in relay.sent
    assert b' ID ("name" "Quoteproof"' in relay.sent
    assert b" SELECT " not in relay.sent


def test_the_newest_mail_is_not_fetched_again(account):
    account.append(mail("a"))
    cursor = poll(account)[-1].cursor
    assert poll(account, cursor) == []
    account.append(mail("b"))
    assert raws(poll(account, cursor)) == [mail("b")]


def test_mail_that_a_colleague_has_read_is_fetched(account):
    with account.client() as client:
        client.append("INBOX", mail("a"), flags=[rb"\Seen"])
    assert raws(poll(account)) == [mail("a")]


def test_a_first_connection_goes_back_thirty_days_unless_told_otherwise(account):
    account.append(mail("recent"), when=ago(28))
    account.append(mail("old"), when=ago(32))
    first = poll(account)
    assert raws(first) == [mail("recent")]
    assert poll(account, first[-1].cursor) == []
    assert raws(poll(account, since_days=60)) == [mail("recent"), mail("old")]


@pytest.mark.parametrize("old", [[], [mail("old")]])
def test_an_empty_or_old_folder_gives_a_cursor_from_which_any_later_mail_is_read(account, old):
    account.append(*old, when=ago(400))
    (mark,) = poll(account)
    assert mark.raw is None
    account.append(mail("moved here"), when=ago(90))
    assert raws(poll(account, mark.cursor)) == [mail("moved here")]


def test_a_renumbered_folder_is_read_again_back_to_the_first_connection(account):
    account.append(mail("before our time"), folder="RFQ", when=ago(400))
    account.append(mail("stored"), folder="RFQ", when=ago(100))
    cursor = poll(account, folder="RFQ", since_days=120)[-1].cursor
    account.append(mail("came while we were stopped"), folder="RFQ", when=ago(45))
    account.renumber("RFQ")
    again = poll(account, cursor, folder="RFQ")
    assert raws(again) == [mail("stored"), mail("came while we were stopped")]
    assert again[-1].cursor.uidvalidity != cursor.uidvalidity
    assert poll(account, again[-1].cursor, folder="RFQ") == []


def test_the_time_of_arrival_is_utc(account):
    account.append(mail("a"), when=datetime(2026, 3, 1, 23, 30, tzinfo=timezone(timedelta(hours=-8))))
    assert poll(account, since_days=36_500)[0].received_at.isoformat() == "2026-03-02T07:30:00+00:00"


def test_a_folder_may_have_a_chinese_name_and_spaces(account):
    account.append(mail("a"), folder="询价 & more")
    assert raws(poll(account, folder="询价 & more")) == [mail("a")]


def test_a_missing_folder_is_an_error_that_lists_the_folders(account):
    account.append(folder="Anfragen")
    with pytest.raises(ServiceError, match="Cannot open the folder Anfrage ") as caught:
        poll(account, folder="Anfrage")
    assert "Anfragen" in caught.value.mend


def test_an_oversize_mail_gives_its_headers_and_is_never_downloaded(account):
    account.append(mail("big", 200_000), mail("small"))
    with Cutter(account, 100_000) as relay:
        big, small = poll(relay.account, limit=50_000)
    assert (big.raw, big.too_large, relay.cuts) == (b"Subject: big\r\n\r\n", True, 0)
    assert "0.2 MB" in big.problem
    assert (small.raw, small.too_large, small.problem) == (mail("small"), False, None)


def test_a_long_folder_is_searched_and_fetched_in_pieces(account, monkeypatch):
    monkeypatch.setattr(imap.mailbox, "SEARCH_MAILS", 5)
    monkeypatch.setattr(imap.mailbox, "BATCH_MAILS", 2)
    mails = [mail(number) for number in range(13)]
    account.append(*mails)
    fetched = poll(account)
    assert raws(fetched) == mails
    assert all(raws(poll(account, fetched[done].cursor)) == mails[done + 1 :] for done in (3, 4, 5, 12))


def test_memory_follows_the_batch_and_not_the_folder(account, monkeypatch):
    monkeypatch.setattr(imap.mailbox, "BATCH_BYTES", 200_000)
    account.append(*(mail(number, 100_000) for number in range(60)))
    with imap.connect(account.settings(), Path()) as connection:
        tracemalloc.start()
        total = sum(len(each.raw) for each in connection.new_mail("INBOX", None, LIMIT))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 2_000_000 < 6_000_000 < total


def test_a_mail_deleted_during_a_poll_does_not_stop_it(account, monkeypatch):
    monkeypatch.setattr(imap.mailbox, "BATCH_BYTES", 1)
    account.append(mail("a"), mail("b"), mail("c"))
    with imap.connect(account.settings(), Path()) as connection, account.client() as colleague:
        fetched = connection.new_mail("INBOX", None, LIMIT)
        first = next(fetched)
        colleague.select_folder("INBOX")
        colleague.delete_messages([first.cursor.uid + 1])
        colleague.expunge()
        assert [raw for raw in raws(fetched) if raw != mail("b")] == [mail("c")]


@pytest.mark.parametrize("after_bytes", [0, 200, 700, 1200, 5000, 14_000])
def test_a_cut_connection_is_resumed_with_nothing_lost_or_doubled(account, after_bytes, monkeypatch):
    monkeypatch.setattr(imap.mailbox, "BATCH_MAILS", 2)
    mails = [mail(number, 3000) for number in range(5)]
    account.append(*mails)
    with Cutter(account, after_bytes, times=1) as relay:
        assert raws(poll(relay.account)) == mails
    assert relay.cuts == 1


def test_a_connection_that_keeps_failing_is_tried_with_growing_waits_and_then_reported(account, waits):
    account.append(mail("a", 50_000))
    with Cutter(account, 20_000, times=None) as relay, pytest.raises(ServiceError, match="connection") as caught:
        poll(relay.account)
    assert (waits, relay.cuts, caught.value.permanent) == ([0.5, 2, 6], 4, False)


def test_old_uids_are_not_used_on_a_folder_renumbered_during_a_cut(account):
    account.append(mail("a", 50_000), folder="RFQ")
    relay = Cutter(account, 20_000, on_cut=lambda: account.renumber("RFQ"))
    with relay, pytest.raises(ServiceError, match="renumbered"):
        poll(relay.account, folder="RFQ")


def refuse_body(monkeypatch, uid, words):
    fetch = IMAPClient.fetch

    def refusing(client, uids, items):
        if uid in uids and "BODY.PEEK[]" in items:
            raise IMAPClientError(f"fetch failed: {words}")
        return fetch(client, uids, items)

    monkeypatch.setattr(IMAPClient, "fetch", refusing)


def test_a_mail_that_the_server_will_not_hand_over_is_shown_and_blocks_no_other(account, monkeypatch):
    account.append(mail("a"), mail("b"), mail("c"))
    refuse_body(monkeypatch, poll(account)[1].cursor.uid, "The requested message could not be converted")
    fetched = poll(account)
    assert raws(fetched) == [mail("a"), b"Subject: b\r\n\r\n", mail("c")]
    assert [bool(each.problem) for each in fetched] == [False, True, False]


def test_mail_that_dovecot_cannot_read_waits_until_it_can_or_until_a_later_mail_shows_the_server_is_well():
    server = dovecot()
    account = Account(server.port, "damaged")
    account.append(mail("a"))
    cursor = poll(account)[-1].cursor
    account.append(mail("b"))
    (file,) = (
        path for path in server.folder.glob("mail/damaged/Maildir/[nc]*/*") if b"Subject: b" in path.read_bytes()
    )
    file.chmod(0)
    with pytest.raises(ServiceError, match="does not hand over the mail with UID 2 in INBOX"):
        poll(account, cursor)
    account.append(mail("c"))
    damaged, later = poll(account, cursor)
    assert "did not hand over" in damaged.problem
    assert later.raw == mail("c")


def test_a_busy_server_does_not_move_the_cursor_past_a_mail(account, monkeypatch):
    account.append(mail("a"))
    refuse_body(monkeypatch, poll(account)[0].cursor.uid, "Server Unavailable. 15")
    with pytest.raises(ServiceError, match="Unavailable"):
        poll(account)


def test_a_failed_login_is_an_error_and_is_not_repeated(account, waits):
    with pytest.raises(ServiceError, match=r"The login of .* failed") as caught:
        poll(account, password="wrong-horse")
    assert (caught.value.permanent, waits) == (True, [])
    assert "wrong-horse" not in str(caught.value)


def test_a_name_with_a_backslash_and_a_password_with_umlauts_log_in():
    account = Account(dovecot(password="Grüße€").port, "OFFICE\\sales team", "Grüße€")
    account.append(mail("a"))
    assert raws(poll(account)) == [mail("a")]


def test_neither_mail_nor_password_reaches_a_debug_log(account, caplog):
    account.append(mail("confidential"))
    with caplog.at_level(logging.DEBUG), Cutter(account, 700) as relay:
        poll(relay.account)
    assert "Trying again" in caplog.text
    assert "confidential" not in caplog.text
    assert account.password not in caplog.text


def test_a_silent_server_times_out():
    with socket.create_server((HOST, 0)) as silent, pytest.raises(ServiceError, match="did not answer in time"):
        poll(Account(silent.getsockname()[1], "sales"), timeout_seconds=0.05)


def test_a_closed_port_is_named():
    port = free_port()
    with pytest.raises(ServiceError, match=f"{port} refused the connection"):
        poll(Account(port, "sales"))


def secured(server, security):
    return Account(server.tls_port if security == "tls" else server.port, security)


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_tls_is_trusted_through_a_ca_file(security):
    server = dovecot(tls=True)
    Account(server.port, security).append(mail("confidential"))
    with Cutter(secured(server, security)) as relay:
        assert raws(poll(relay.account, security=security, ca_file=authority()[1])) == [mail("confidential")]
    assert b"secret" not in relay.sent


@pytest.mark.parametrize("security", ["tls", "starttls"])
@pytest.mark.parametrize("flaw", ["unknown authority", "other host"])
def test_a_bad_certificate_is_refused_before_the_login(security, flaw):
    server = dovecot(tls=True) if flaw == "unknown authority" else dovecot(tls=True, certified="other.example")
    ca_file = None if flaw == "unknown authority" else authority()[1]
    with Cutter(secured(server, security)) as relay, pytest.raises(ServiceError, match=r"certificate .* not trusted"):
        poll(relay.account, security=security, ca_file=ca_file)
    assert b"secret" not in relay.sent


@pytest.mark.parametrize(
    ("security", "cause"), [("starttls", "does not offer STARTTLS"), ("tls", "does not speak TLS")]
)
def test_a_server_without_tls_never_gets_the_password(account, security, cause):
    with Cutter(account) as relay, pytest.raises(ServiceError, match=cause):
        poll(relay.account, security=security)
    assert b"secret" not in relay.sent


def test_a_missing_ca_file_is_named(account):
    with pytest.raises(ServiceError, match=r"Cannot read certificates from office\.pem"):
        poll(account, security="tls", ca_file="office.pem")
