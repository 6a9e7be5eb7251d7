from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from agent.erp import outbox, view
from agent.erp.push import push_due
from agent.review.decisions import approve, reject, reopen
from config.errors import QuoteproofError
from rules.record import Flag
from storage import records
from storage.models.base import now
from storage.models.mail import Message
from tests.support.erp.desks import let_pass, push_now, receive, standing, status, troubles
from tests.support.erp.fixtures import against
from tests.support.erp.front import DROP_ANSWER, Stall
from tests.support.records import open_desk, result, rfq, store, verified

webhook = against("webhook")


def revised(quantity="350", **more):
    return rfq(
        [("HX-4410", quantity)], route="review", flags=[Flag(code="quantity_revised", message="Changed.")], **more
    )


def sent_quantities(erp):
    return [event["data"]["items"][0]["quantity"]["normalized"] for event in erp.events.values()]


@webhook
def test_the_outbox_row_shares_the_fate_of_its_transaction(erp_desk):
    desk = erp_desk()
    number = store(desk, rfq())
    with pytest.raises(ZeroDivisionError), desk.database.transaction() as session:
        outbox.admit(session, desk, records.get(session, number), rfq())
        assert view.status(session, desk, number).state == "waiting"
        raise ZeroDivisionError
    assert status(desk, number) is None


@webhook
def test_only_cleared_records_leave_and_a_webhook_also_carries_shipments_and_invoices(erp_desk, erp):
    desk = erp_desk()
    for read in (rfq(), result("shipping", bl_number="X1"), result("invoice", invoice_no="7"), revised()):
        receive(desk, read)
    receive(desk, result("other", route="ignored"))
    reject(desk, receive(desk, revised()), "ann")
    assert push_now(desk) == ["sent"] * 3
    assert [event["type"] for event in erp.events.values()] == ["rfq.verified", "shipping.verified", "invoice.verified"]
    assert push_now(desk) == []


def test_an_erp_with_quotations_takes_no_shipments(erp_desk):
    desk = erp_desk()
    assert status(desk, receive(desk, result("shipping", bl_number="X1"))) is None
    assert push_now(desk) == []


@webhook
def test_values_that_failed_their_checks_and_flagged_words_do_not_leave(erp_desk, erp):
    desk = erp_desk()
    planted = Flag(code="note", message="Odd text.", quote="planted words", holds=False)
    receive(desk, rfq(destination=verified("Atlantis", status="rejected"), flags=[planted]))
    vague = receive(desk, rfq([("HX-4410", verified("a few", normalized=None))]))
    assert push_now(desk) == ["sent"]
    assert b"Atlantis" not in erp.writes[0].body and b"planted" not in erp.writes[0].body
    assert standing(desk, vague) == ("review", ["no_quantity"])


@webhook
def test_the_webhook_id_stays_on_retries_and_changes_with_an_approved_version(erp_desk, erp):
    desk = erp_desk(secret=erp.settings["secret"].removeprefix("whsec_"))
    erp.faults += [(500, {}), DROP_ANSWER]
    first = receive(desk, rfq())
    assert [push_now(desk) for _ in range(3)] == [["failed"], ["failed"], ["sent"]]
    assert len({(write.headers["webhook-id"], write.body) for write in erp.writes}) == 1
    approve(desk, receive(desk, revised(), earlier=first), "ann")
    push_now(desk)
    assert sent_quantities(erp) == ["200", "350"] and len(erp.quotations()) == 1


@webhook
def test_passing_faults_back_off_and_are_shown_once_they_persist(erp_desk, erp):
    desk = erp_desk()
    erp.faults += [(500, {})] * 3
    number = receive(desk, rfq())
    for wait in (30, 60, 120):
        assert troubles(desk) == []
        assert push_due(desk).failed == 1
        row = status(desk, number)
        assert round((row.next_attempt_at - row.changed_at).total_seconds(), -1) == wait
        assert push_due(desk) == (0, 0, 0)
        let_pass(desk, wait)
    assert [row.record for row in troubles(desk)] == [number]
    assert push_due(desk).sent == 1 and troubles(desk) == []


@webhook
def test_retry_after_pauses_every_row(erp_desk, erp):
    desk = erp_desk()
    erp.faults.append((429, {"Retry-After": "900"}))
    receive(desk, rfq()), receive(desk, rfq())
    push_due(desk)
    let_pass(desk, 700)
    push_due(desk)
    assert len(erp.writes) == 1
    let_pass(desk, 200)
    assert push_due(desk).sent == 2


@webhook
def test_a_refusal_shows_its_words_stops_no_other_row_and_can_be_retried(erp_desk, erp):
    desk = erp_desk()
    erp.faults.append((422, {}))
    number, _ = receive(desk, rfq()), receive(desk, rfq())
    assert push_due(desk) == (1, 1, 0)
    let_pass(desk, 10_000)
    assert push_due(desk) == (0, 0, 0)
    (row,) = troubles(desk)
    assert row.retryable and "Try again later" in row.message
    with desk.database.transaction() as session:
        view.retry(session, number, "ann")
    assert push_due(desk).sent == 1


@webhook
def test_in_approve_mode_a_person_clears_each_record(erp_desk, erp):
    desk = erp_desk(mode="approve")
    number = receive(desk, rfq())
    assert push_now(desk) == [] and standing(desk, number) == ("review", ["approval_required"])
    approve(desk, number, "ann")
    assert push_now(desk) == ["sent"]


@webhook
def test_a_superseded_version_is_not_sent(erp_desk, erp):
    desk = erp_desk()
    second = receive(desk, revised(), earlier=receive(desk, rfq()))
    assert push_now(desk) == ["waiting"]
    approve(desk, second, "ann")
    assert push_now(desk) == ["dropped", "sent"]
    assert sent_quantities(erp) == ["350"]


@webhook
def test_a_request_that_a_rejected_follow_up_buried_is_not_lost_in_silence(erp_desk, erp):
    desk = erp_desk()
    first = receive(desk, rfq())
    reject(desk, receive(desk, revised(), earlier=first), "ann")
    push_now(desk)
    assert erp.writes == [] and [row.record for row in troubles(desk)] == [first]


@webhook
def test_a_follow_up_sends_nothing_if_it_changes_nothing_and_is_held_if_it_changes_lines(erp_desk, erp):
    desk = erp_desk()
    first = receive(desk, rfq())
    push_now(desk)
    chaser = receive(desk, rfq(intent="chaser", contact_name="Ines"), earlier=first)
    assert push_now(desk) == ["unchanged"]
    longer = receive(desk, rfq([("HX-4410", "200"), ("WS-0808", "9")]), earlier=chaser)
    assert standing(desk, longer) == ("review", ["changes_pushed_lines"])
    assert status(desk, longer).state == "earlier" and len(erp.writes) == 1


@pytest.mark.parametrize("pushed", [True, False])
def test_a_withdrawal_stops_a_push_or_tells_a_person_what_to_cancel(erp_desk, erp, pushed):
    desk = erp_desk()
    first = receive(desk, rfq())
    if pushed:
        push_now(desk)
    withdrawal = receive(desk, revised("200", intent="withdrawal"), earlier=first)
    approve(desk, withdrawal, "ann")
    push_now(desk)
    assert len(erp.writes) == len(troubles(desk)) == pushed
    if pushed:
        assert f"Cancel {status(desk, first).reference}" in troubles(desk)[0].message
        with desk.database.transaction() as session:
            with pytest.raises(QuoteproofError):
                view.retry(session, withdrawal, "ann")
            view.dismiss(session, withdrawal, "ann")
        assert troubles(desk) == []


def test_a_revision_of_a_confirmed_quotation_tells_a_person(erp_desk, erp):
    desk = erp_desk()
    first = receive(desk, rfq())
    push_due(desk)
    erp.confirm(*erp.quotations())
    approve(desk, receive(desk, revised(), earlier=first), "ann")
    assert push_due(desk).failed == 1
    (row,) = troubles(desk)
    assert "no longer a draft" in row.message and row.link == status(desk, first).link != ""


@webhook
def test_an_approval_during_a_push_is_not_taken_for_sent(erp_desk, erp):
    desk = erp_desk()
    number = receive(desk, rfq())
    erp.faults.append(stall := Stall(committed=True))
    with ThreadPoolExecutor() as pool:
        pushing = pool.submit(push_due, desk)
        assert stall.reached.wait(60)
        reopen(desk, number, "ann")
        with desk.database.transaction() as session:
            records.correct(session, records.get(session, number), revised())
        approve(desk, number, "ann")
        stall.go.set()
        pushing.result()
    push_due(desk)
    assert sent_quantities(erp) == ["200", "350"]


@webhook
def test_the_service_catches_up_on_the_last_days_and_push_on_everything(erp_desk, erp, tmp_path):
    with open_desk(tmp_path / "data") as bare:
        old, recent = receive(bare, rfq([("OLD", "1")])), receive(bare, rfq([("NEW", "2")]))
        assert push_due(bare) == (0, 0, 0) and status(bare, recent) is None
        with bare.database.transaction() as session:
            session.execute(update(Message).where(Message.id == old).values(stored_at=now() - timedelta(days=30)))
    desk = erp_desk()
    push_due(desk)
    assert push_now(desk, since=now() - timedelta(days=20)) == []
    push_now(desk)
    assert sent_quantities(erp) == ["2", "1"]


def test_workers_at_once_make_one_quotation_for_each_request(erp_desk, erp, database_url):
    desks = [erp_desk(database_url) for _ in range(3)]
    push_due(desks[0])
    for quantity in range(200, 208):
        receive(desks[0], rfq([("HX-4410", str(quantity))]))
    erp.faults.append(stall := Stall(committed=False))
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(push_due, desks[0])
        assert stall.reached.wait(60)
        # While the first write hangs, the others find no quotation under its key, and must not make one.
        others = list(pool.map(push_due, desks[1:]))
        stall.go.set()
        assert slow.result() == (1, 0, 0)
    assert sum(tally.sent for tally in others) == 7 and not any(tally.failed for tally in others)
    assert len(erp.writes) == len({seen.key for seen in erp.quotations()}) == 8
