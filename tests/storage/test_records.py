from datetime import date, timedelta

import pytest

from storage import audit, listing, records
from storage.models.base import now
from storage.models.records import State
from tests.support.records import result, rfq, store, store_failed, verified


def listed(desk, *states, **filters):
    with desk.database.reading() as session:
        return [record.id for record in listing.page(session, states, **filters).rows]


def decide(desk, record_id, state):
    with desk.database.transaction() as session:
        records.decide(session, records.lock(session, record_id), state, "ines")


def test_a_correction_is_kept_beside_the_machines_result_and_refuses_a_stale_editor(any_desk):
    desk = any_desk()
    record_id = store(desk, rfq([("HX-4410", "200")], route="review"))
    with desk.database.transaction() as session:
        record = records.lock(session, record_id, version=1)
        corrected = records.result(record)
        corrected.items[0]["part_number"] = verified("ZB-77")
        records.correct(session, record, corrected)
    with desk.database.transaction() as session:
        with pytest.raises(records.Conflict):
            records.lock(session, record_id, version=1)
        record = records.get(session, record_id)
        machine = records.machine_result(record).items[0]["part_number"]
        assert records.result(record).items[0]["part_number"].value == "ZB-77"
        assert records.document(session, record_id).text(machine.location.span) == machine.value == "HX-4410"
    assert (listed(desk, query="zb-77"), listed(desk, query="hx-4410")) == ([record_id], [])


def test_a_follow_up_takes_the_place_of_the_earlier_version(any_desk):
    desk = any_desk()
    first = store(desk, rfq(route="review"))
    second = store(desk, rfq(route="review"), earlier=first)
    assert listed(desk, State.REVIEW) == [second]
    with desk.database.reading() as session:
        assert [each.id for each in records.versions(session, records.get(session, second))] == [first, second]
        assert [event.action for event in audit.trail(session, first)] == ["read", "superseded"]


@pytest.mark.parametrize(
    ("route", "intent", "returns"),
    [("review", "request", True), ("verified", "request", False), ("review", "withdrawal", False)],
)
def test_rejecting_a_follow_up_brings_back_only_a_request_that_nobody_has_seen(any_desk, route, intent, returns):
    desk = any_desk()
    first = store(desk, rfq(route=route))
    decide(desk, store(desk, rfq(route="review", intent=intent), earlier=first), State.REJECTED)
    assert listed(desk, *listing.CURRENT) == [first] * returns


def test_the_queue_is_ordered_by_deadline_and_then_by_age(any_desk):
    desk = any_desk()
    late = store(desk, rfq(route="review", respond_by=str(desk.today() + timedelta(days=30))))
    undated = store(desk, rfq(route="review"))
    urgent = store(desk, rfq(route="review", respond_by=str(desk.today())))
    old = store(desk, rfq(route="review"), received_at=now() - timedelta(days=10))
    store(desk, rfq())
    assert listed(desk, State.REVIEW) == [old, urgent, undated, late]
    assert listed(desk, State.REVIEW, number=2, size=3) == [late]


def test_a_shipment_is_listed_once_with_its_latest_dates(any_desk):
    desk = any_desk()
    first = store(desk, result("shipping", bl_number="BL1", eta="2027-03-01"))
    store(desk, result("shipping", bl_number="BL1", eta="2027-03-09"), earlier=first)
    with desk.database.reading() as session:
        rows = listing.page(session, listing.CURRENT, kind="shipping").rows
    assert [(row.reference, row.eta) for row in rows] == [("BL1", date(2027, 3, 9))]


def test_search_finds_beginnings_of_words_in_any_case_accent_or_script(any_desk):
    desk = any_desk()
    wanted = store(desk, rfq([("HX-4410", "5")], buyer_company="Müller Fördertechnik"), subject="询价六角螺栓")
    store(desk, rfq([("ZB-77", "5")]), sender="owen@alder.example")
    for query in ("MULLER", "förder", "hx-4410", "HX4410", "4410", "ines@nordwind.example", "螺栓", "六角螺栓 mü"):
        assert listed(desk, query=query) == [wanted], query
    for query in ("muller alder", '"', "' OR 1=1 --", "NOT hx*", "%", "\0", "螺母"):
        assert listed(desk, query=query) == [], query
    assert listed(desk, State.REVIEW, query="muller") == []


def test_search_goes_on_past_the_newest_mail(any_desk, monkeypatch):
    monkeypatch.setattr(listing, "_NEWEST", 3)
    desk = any_desk()
    for _ in range(6):
        store(desk, rfq())
    assert [listed(desk, query="hx", number=number, size=2) for number in (1, 2, 3)] == [[6, 5], [4, 3], [2, 1]]


def test_counts_stop_at_their_cap(any_desk):
    desk = any_desk()
    for _ in range(3):
        store(desk, rfq())
    store_failed(desk)
    with desk.database.reading() as session:
        counts = listing.counts(session)
        assert (counts["verified"], counts["failed"], listing.counts(session, cap=2)["verified"]) == (3, 1, 2)


def test_mail_without_a_record_says_why(any_desk):
    desk = any_desk()
    failed = store_failed(desk, "The parser stopped.")
    with desk.database.reading() as session:
        for record_id, cause in ((failed, "The parser stopped"), (99, "no mail 99"), (10**30, "no mail")):
            with pytest.raises(records.NotFound, match=cause):
                records.get(session, record_id)
