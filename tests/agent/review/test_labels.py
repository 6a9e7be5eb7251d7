import json

from agent.evaluation.labels import cases_in
from agent.review import decisions, labels
from rules.record import Result
from storage import records
from tests.support.records import rfq, store
from tests.support.web import revised


def exported(desk, folder):
    labels.export(desk, folder)
    return [json.loads(case.mail.with_suffix(".json").read_text()) for case in cases_in(folder)]


def test_a_correction_becomes_the_label_and_the_machines_value_a_trap(desk, tmp_path):
    store(desk, rfq())
    store(desk, revised())
    decisions.approve(desk, store(desk, revised(destination="Gdynia")), "ana", typed={"items[1].quantity": "25"})

    [label] = exported(desk, tmp_path / "labelled")
    assert (label["kind"], label["route"], label["fields"]["incoterm"]) == ("rfq", "review", None)
    assert label["fields"]["destination"] == {"value": "Gdynia", "quote": "Gdynia", "match": ["gdynia"]}
    assert [item["quantity"]["normalized"] for item in label["items"]] == ["350", "25"]
    assert label["flags"] == ["quantity_revised"]
    assert label["traps"] == [{"field": "items[1].quantity", "value": "20", "quote": "20"}]


def test_a_rejection_labels_the_route_and_no_values(desk, tmp_path):
    for read in (revised(), Result(kind="other")):
        decisions.reject(desk, store(desk, read), "ana")
    found = exported(desk, tmp_path / "labelled")
    assert [(label["route"], "fields" in label) for label in found] == [("review", False), ("ignored", False)]


def test_values_of_an_earlier_mail_are_not_asked_of_this_one(desk, tmp_path):
    first = store(desk, rfq())
    second = store(desk, revised(destination="Gdynia", incoterm="DAP"), earlier=first)
    with desk.database.transaction() as session:
        record = records.get(session, second)
        result = records.result(record)
        for path in ("destination", "items[0].part_number"):
            result.get(path).location.message = first
        records.save(session, record, result)
    decisions.approve(desk, second, "ana")

    [label] = exported(desk, tmp_path / "labelled")
    assert ("incoterm" in label["fields"], "destination" in label["fields"], "items" in label) == (True, False, False)
