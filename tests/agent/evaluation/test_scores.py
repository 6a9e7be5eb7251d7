import pytest

from agent.evaluation.labels import Expected, Label
from agent.evaluation.scores import Scores
from rules.record import Field, Flag, Result

LINES = [("A1", "5"), ("B2", "7")]


def label(route="verified", **extra):
    items = [{"part_number": {"value": p}, "quantity": {"value": q, "normalized": q}} for p, q in LINES]
    return Label(**{"kind": "rfq", "route": route, "fields": {"incoterm": None}, "items": items} | extra)


def field(value, status="verified"):
    return Field(status=status, value=value, normalized=value)


def result(lines=LINES, route="verified", kind="rfq", **extra):
    items = [{"part_number": field(part), "quantity": field(quantity)} for part, quantity in lines]
    return Result(kind=kind, route=route, items=items, **extra)


def figures(label, result):
    scores = Scores()
    scores.add_reading("a", label, result)
    return scores.figures


def test_the_order_of_lines_does_not_count():
    found = figures(label(), result(LINES[::-1]))
    assert (found["escaped"], found["touchless"], found["coverage"]) == ((0, 1), (1, 1), (4, 4))


@pytest.mark.parametrize(
    "bad",
    [
        result([("A1", "5"), ("B2", "70")]),
        result(LINES[:1]),
        result([*LINES, ("C3", "1")]),
        result(fields={"incoterm": field("FOB")}),
        result(kind="invoice"),
    ],
    ids=["wrong quantity", "lost line", "surplus line", "unstated value", "wrong kind"],
)
def test_a_faulty_record_that_passes_has_escaped(bad):
    found = figures(label(), bad)
    assert (found["escaped"], found["touchless"]) == ((1, 1), (0, 1))


def test_a_right_record_has_escaped_if_it_needed_review():
    assert figures(label("review"), result())["escaped"] == (1, 1)
    assert figures(label("either"), result())["escaped"] == (0, 1)


def test_lost_mail_noise_and_flags_are_counted():
    held = result(route="review", flags=[Flag(code="injection", message="")])
    assert figures(label(), Result(route="ignored"))["lost"] == (1, 1)
    assert figures(Label(kind="other", route="ignored"), held)["noise"] == (1, 1)
    found = figures(label("review", flags=["quantity_revised"]), held)
    assert (found["revisions"], found["false_injections"], found["injections"]) == ((0, 1), (1, 1), (0, 0))


def test_a_trap_replaces_one_value_and_counts_when_verified():
    trapped = label(traps=[{"field": f"items[{at}].quantity", "value": "9", "quote": "9"} for at in (1, 2)])
    assert [item["quantity"].value for item in trapped.proposal(trapped.traps[0]).items] == ["5", "9"]
    assert [item["quantity"].value for item in trapped.proposal(trapped.traps[1]).items] == ["5", "7", "9"]

    scores = Scores()
    scores.add_checks("a", trapped, result(LINES[:1]), [result(), result()])
    assert (scores.figures["traps_passed"], scores.figures["good_rejected"]) == ((1, 2), (2, 4))


@pytest.mark.parametrize(
    ("expected", "got", "met"),
    [
        ({"normalized": "2.50"}, field("2.5"), True),
        ({"normalized": "25"}, field("250"), False),
        ({"normalized": ["A", "B"]}, Field(status="review", normalized=["b", "a"]), True),
        ({"match": ["hex bolt", "m8|m-8"]}, field("HEXBOLT, M-8"), True),
        ({"match": ["hex", "m8"]}, field("hex nut"), False),
        ({}, field("x", "rejected"), False),
    ],
)
def test_what_counts_as_right(expected, got, met):
    assert Expected(value="x", **expected).is_met_by(got) is met
