from concurrent.futures import ThreadPoolExecutor

import pytest

from agent import digest
from agent.service.desk import Desk
from config.errors import ServiceError, SettingsError
from connectors import smtp
from tests.support.records import open_desk, rfq, store
from tests.support.smtp import CLERK


@pytest.fixture
def due(desk, clock):
    """A record waits, and eight o'clock has come."""
    store(desk, rfq(route="review"))
    assert not digest.send_due(desk)
    clock.advance(hours=1)


def test_it_goes_out_at_the_local_hour_on_working_days(desk, sink, clock):
    store(desk, rfq(route="review"))
    sent = []
    for _ in range(7 * 24):
        if digest.send_due(desk):
            sent.append(f"{clock.now.astimezone(desk.settings.timezone):%a %H}")
        clock.advance(hours=1)
    assert sent == [f"{day} {hour}" for day in ("Mon", "Tue", "Wed", "Thu", "Fri") for hour in ("08", "14")]
    assert sink.recipients == [[CLERK]] * 10
    assert len({message["Message-ID"] for message in sink.messages}) == 10


def test_a_restart_does_not_repeat_it(desk, sink, clock, due):
    assert digest.send_due(desk)
    clock.advance(minutes=45)
    with Desk(desk.settings) as restarted:
        assert not digest.send_due(restarted)
    assert len(sink.raw) == 1


def test_a_week_of_missed_times_makes_one(desk, clock, due):
    clock.advance(days=7)
    assert [digest.send_due(desk) for _ in range(3)] == [True, False, False]


def test_of_many_workers_one_sends_it(database_url, tmp_path, sink, clock):
    with open_desk(tmp_path, database_url=database_url, smtp=sink.table(), digest={"to": CLERK}) as desk:
        store(desk, rfq(route="review"))
        digest.send_due(desk)
        for _ in range(3):
            clock.advance(days=1)
            with ThreadPoolExecutor(6) as workers:
                assert sum(workers.map(digest.send_due, [desk] * 6)) == 1
    assert len(sink.raw) == 3


def test_an_empty_one_is_not_sent_and_later_mail_waits_for_the_next_time(desk, sink, clock):
    store(desk, rfq())
    digest.send_due(desk)
    clock.advance(hours=1)
    assert not digest.send_due(desk)
    assert not digest.send_now(desk)
    store(desk, rfq(route="review"))
    clock.advance(hours=1)
    assert not digest.send_due(desk)
    assert sink.raw == []


def test_a_failed_send_is_retried_with_growing_waits_and_fresh_content(desk, sink, clock, due):
    sink.down, tried = True, []
    for minute in range(12):
        try:
            digest.send_due(desk)
        except ServiceError:
            tried.append(minute)
        clock.advance(minutes=1)
    assert tried == [0, 1, 2, 5]
    sink.down = False
    store(desk, rfq(route="review"))
    assert [digest.send_due(desk), digest.send_due(desk)] == [True, False]
    assert [message["Subject"] for message in sink.messages] == ["Quoteproof: 2 to review"]


def test_one_sent_by_hand_settles_one_that_failed(desk, sink, clock, due):
    sink.down = True
    with pytest.raises(ServiceError, match=r"digest was not sent.*451"):
        digest.send_due(desk)
    sink.down = False
    assert digest.send_now(desk)
    clock.advance(hours=1)
    assert not digest.send_due(desk)


def test_a_worker_that_dies_while_sending_is_replaced_and_the_message_id_stays(desk, sink, clock, due, monkeypatch):
    send = smtp.send

    def die(*arguments):
        send(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(smtp, "send", die)
        digest.send_due(desk)
    assert not digest.send_due(desk)
    clock.advance(minutes=10)
    assert digest.send_due(desk)
    first, second = sink.messages
    assert first["Message-ID"] == second["Message-ID"]


def test_without_settings_nothing_is_due_and_sending_names_what_is_missing(tmp_path):
    with open_desk(tmp_path) as desk:
        store(desk, rfq(route="review"))
        assert not digest.send_due(desk)
        with pytest.raises(SettingsError, match=r"smtp\.host"):
            digest.send_now(desk)
