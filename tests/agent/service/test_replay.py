from agent.service.replay import replay
from storage import records
from tests.support.inbox import auto_reply, careful_reader, read, request, revision, stored
from tests.support.model import ScriptedModel, reading
from tests.support.records import verified


def test_unchanged_rules_change_nothing(any_desk, tmp_path):
    desk = any_desk(erp={"kind": "csv", "folder": tmp_path / "drop", "mode": "approve"})
    read(desk, request(1), revision(2, of=1, quantity=350), revision(3, of=1, quantity=350), auto_reply(4))
    assert [replay(desk, record_id) for record_id in range(1, 5)] == [[]] * 4


def test_a_stricter_threshold_shows_what_it_would_hold_without_a_call_or_a_write(any_desk):
    doubtful = reading("rfq", items=[{"part_number": "HX-1001", "quantity": "200 pcs"}], doubts={"200": 0.7})
    with ScriptedModel(careful_reader) as model:
        model.script(doubtful)
        desk = any_desk(model=model.settings())
        read(desk, request(1))
        with desk.database.transaction() as session:
            record = records.lock(session, 1)
            corrected = records.result(record)
            corrected.items[0]["quantity"] = verified("250")
            records.correct(session, record, corrected)

        changes = replay(any_desk(model=model.settings(), desk={"review_threshold": 0.9}), 1)

    assert [(change.what, change.corrected) for change in changes] == [("route", False), ("items[0].quantity", True)]
    assert (changes[0].before, changes[0].after, len(model.requests)) == ("verified", "review", 1)
    [(_, record, result)] = stored(desk)
    assert (record.state, result) == ("verified", corrected)
