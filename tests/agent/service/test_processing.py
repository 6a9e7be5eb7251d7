import threading
from datetime import timedelta

import pytest

from agent.flow import Flow
from agent.service import processing, reading, turns
from storage import claims, health, mail, records
from storage.models.records import State
from tests.support import inbox
from tests.support.inbox import careful_reader, deliver, lines, read, request, revision, states, stored
from tests.support.model import COMPLETION_TOKENS, PROMPT_TOKENS, ScriptedModel, http
from tests.support.program import until

CALL = PROMPT_TOKENS + COMPLETION_TOKENS


@pytest.fixture
def model():
    with ScriptedModel(careful_reader) as server:
        yield server


def codes(result):
    return {flag.code for flag in result.flags}


def decide(desk, record_id, state):
    with desk.database.transaction() as session:
        records.decide(session, records.lock(session, record_id), state, "ines")


def test_mail_becomes_records_and_noise_is_kept(any_desk):
    desk = any_desk()
    tally = read(desk, request(1), inbox.auto_reply(2), inbox.injection(3))
    assert states(desk) == ["verified", "ignored", "review"]
    assert tally == {"verified": 1, "ignored": 1, "review": 1}
    assert lines(stored(desk)[0][2]) == [("HX-1001", "200")]


@pytest.mark.parametrize("order", [1, -1])
def test_a_revision_becomes_the_next_version_in_whichever_order_the_files_come(any_desk, order):
    desk = any_desk()
    read(desk, *[request(1), revision(2, of=1, quantity=350)][::order])
    (_, first, _), (_, second, revised) = stored(desk)[::order]
    assert (first.state, second.state, second.request_id) == ("superseded", "review", first.id)
    assert "quantity_revised" in codes(revised)
    assert lines(revised) == [("HX-1001", "350")]


def test_an_older_mail_that_comes_late_does_not_pass_as_the_latest_word(any_desk):
    desk = any_desk()
    read(desk, revision(500, of=1, quantity=200))
    read(desk, request(1))
    assert states(desk) == ["superseded", "review"]
    assert "out_of_order" in codes(stored(desk)[1][2])


def test_a_repeat_does_not_clear_a_request_that_was_rejected(any_desk):
    desk = any_desk()
    read(desk, request(1))
    decide(desk, 1, State.REJECTED)
    read(desk, revision(2, of=1, quantity=200))
    assert states(desk) == ["rejected", "review"]


def test_a_repeat_does_not_clear_a_revision_that_nobody_has_seen(any_desk):
    desk = any_desk()
    read(desk, request(1), revision(2, of=1, quantity=350), revision(3, of=1, quantity=350))
    assert states(desk) == ["superseded", "superseded", "review"]


def test_a_follow_up_is_not_compared_with_a_version_that_was_rejected(any_desk):
    desk = any_desk()
    read(desk, request(1), revision(2, of=1, quantity=9000))
    decide(desk, 2, State.REJECTED)
    read(desk, revision(3, of=1, quantity=350, reply_to=2))
    _, record, result = stored(desk)[2]
    assert (record.earlier_id, record.number) == (1, 3)
    assert ["200" in flag.old.value for flag in result.flags if flag.code == "quantity_revised"] == [True]


def test_an_auto_reply_in_the_thread_supersedes_nothing(any_desk):
    desk = any_desk()
    away = inbox.mail(2, "I am away.", "Re: RFQ 5001", "ines@buyer1.example", 1, "Auto-Submitted: auto-replied\n")
    read(desk, request(1), away)
    assert states(desk) == ["verified", "ignored"]


@pytest.mark.parametrize(("owner", "step"), [(Flow, "run"), (records, "create")])
def test_a_mail_that_raises_is_kept_with_its_cause_and_can_be_retried(any_desk, monkeypatch, owner, step):
    desk, real = any_desk(), getattr(owner, step)

    def break_on_the_first(*given, **options):
        if "HX-1001" in repr(given):
            raise IndexError("Please quote 200 pcs")
        return real(*given, **options)

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, break_on_the_first)
        read(desk, request(1), request(2))
    assert states(desk) == ["failed", "verified"]
    assert stored(desk)[0][0].cause == "Reading it raised IndexError."
    with desk.database.transaction() as session:
        mail.retry(session, 1, "ines")
    processing.process(desk, 1)
    assert states(desk) == ["verified", "verified"]


def test_ignored_mail_is_rescued_under_the_kind_that_a_person_names(any_desk):
    desk = any_desk()
    read(desk, request(1, headers="Auto-Submitted: auto-replied\n"))
    assert states(desk) == ["ignored"]
    with desk.database.transaction() as session:
        mail.rescue(session, 1, "rfq", "ines")
    processing.process(desk, 1)
    [(_, record, result)] = stored(desk)
    assert (record.kind, lines(result)) == ("rfq", [("HX-1001", "200")])


def test_a_worker_whose_claim_was_taken_away_writes_nothing(any_desk):
    desk = any_desk()
    deliver(desk, request(1))
    with desk.database.transaction() as session:
        [lost] = claims.take(session, "reader-7", [1])
    processing.drain(desk)
    with desk.database.transaction() as session:
        assert reading.read(desk, lost)(session) == reading.AGAIN
    assert [record.version for _, record, _ in stored(desk)] == [1]


def test_a_reviewers_decision_during_the_reading_is_not_missed(any_desk, model):
    desk = any_desk(model=model.settings())
    read(desk, request(1))
    deliver(desk, revision(2, of=1, quantity=350))
    with desk.database.transaction() as session:
        [claim] = claims.take(session, "reader-7", [2])
    ending = reading.read(desk, claim)
    decide(desk, 1, State.REJECTED)
    with desk.database.transaction() as session:
        assert ending(session) == reading.AGAIN
    processing.drain(desk)
    assert (states(desk), len(model.requests)) == (["rejected", "review"], 2)


def test_model_calls_overlap_up_to_the_limit(any_desk, model):
    together = threading.Barrier(4, timeout=60)
    model.default = lambda call: (together.wait(), careful_reader(call))[1]
    desk = any_desk(model=model.settings(concurrency=4))
    read(desk, *[request(number, sender="ines@buyer.example") for number in range(1, 9)])
    assert (model.most_at_once, len(model.requests), states(desk)) == (4, 8, ["verified"] * 8)


def test_a_thread_keeps_its_order_when_later_answers_come_first(any_desk, model, monkeypatch):
    monkeypatch.setattr(turns, "_PATIENCE_SECONDS", 0)

    def slow_on_the_first(call):
        if "200 pcs" in call.mail:
            until(lambda: all(later.after_id for later, _, _ in stored(desk)[1:]))
        return careful_reader(call)

    model.default = slow_on_the_first
    desk = any_desk(model=model.settings(concurrency=3))
    read(desk, request(1), revision(2, of=1, quantity=350), revision(3, of=1, quantity=500))
    assert [(record.number, record.earlier_id) for _, record, _ in stored(desk)] == [(1, None), (2, 1), (3, 2)]
    assert len(model.requests) == 3
    with desk.database.reading() as session:
        assert health.spent(session, desk.today()) == 3 * CALL


def test_duplicates_and_mail_that_headers_rule_out_cost_no_call(any_desk, model):
    desk = any_desk(model=model.settings())
    read(desk, request(1), request(1), inbox.auto_reply(2))
    read(desk, request(1))
    assert (len(model.requests), states(desk)) == (1, ["verified", "ignored"])


def test_a_spent_budget_makes_mail_wait_for_the_next_day(any_desk, model, monkeypatch):
    desk = any_desk(model=model.settings(concurrency=1, daily_tokens=2 * CALL))
    read(desk, *map(request, range(1, 5)))
    assert (len(model.requests), states(desk)) == (2, ["verified", "verified", "waiting", "waiting"])
    assert "budget" in stored(desk)[3][0].cause
    tomorrow = desk.today() + timedelta(days=1)
    monkeypatch.setattr(desk, "today", lambda: tomorrow)
    processing.hasten(desk)
    processing.drain(desk)
    assert states(desk) == ["verified"] * 4


def test_a_mail_on_which_the_model_always_fails_is_given_up_while_others_pass(any_desk, model):
    model.default = lambda call: http(500) if "HX-1001" in call.mail else careful_reader(call)
    desk = any_desk(model=model.settings(concurrency=1, retries=0))
    read(desk, request(1))
    for number in range(2, 3 + reading.MAX_REFUSALS):
        processing.hasten(desk)
        read(desk, request(number))
    assert states(desk) == ["failed"] + ["verified"] * (1 + reading.MAX_REFUSALS)
