import pytest

from config.errors import SettingsError
from config.schema import load_schemas
from config.settings.desk import DeskSettings
from rules import confidence
from rules.record import Field, Result, Status

RFQ = load_schemas()["rfq"]


def result(*lines, status=Status.VERIFIED, **extra):
    def item(part, quantity):
        stated = {"part_number": part, "quantity": quantity}
        return {name: Field() for name in RFQ.items} | {
            name: Field(status=status, value=value, normalized=value, **extra) for name, value in stated.items()
        }

    return Result(kind="rfq", fields={name: Field() for name in RFQ.fields}, items=[item(*line) for line in lines])


@pytest.mark.parametrize(("probability", "held"), [(0.49, True), (0.5, False), (0, True), (None, False)])
def test_a_value_is_held_only_below_the_threshold(probability, held):
    judged = result(("A1", "5"), confidence=probability)
    confidence.apply(judged, DeskSettings())
    assert bool(judged.needs_review) is held


def test_a_kinds_own_threshold_wins_over_a_fields():
    judged = result(("A1", "5"), confidence=0.7)
    confidence.apply(judged, DeskSettings(field_thresholds={"part_number": 0.9, "rfq.part_number": 0, "quantity": 0.8}))
    assert judged.needs_review == ["items[0].quantity"]


@pytest.mark.parametrize("probability", [0.1, 1])
def test_confidence_never_raises_a_status(probability):
    judged = result(("A1", "5"), status=Status.REJECTED, confidence=probability)
    confidence.apply(judged, DeskSettings())
    assert judged.items[0]["quantity"].status is Status.REJECTED


def test_a_threshold_for_no_field_is_refused():
    confidence.check_thresholds(DeskSettings(field_thresholds={"eta": 1, "rfq.quantity": 1}), load_schemas())
    with pytest.raises(SettingsError, match="no field qty"):
        confidence.check_thresholds(DeskSettings(field_thresholds={"qty": 1}), load_schemas())


def test_swapped_quantities_are_contradicted():
    judged = result(("A1", "7"), ("B2", "5"), ("C3", "9"))
    confidence.cross_check(judged, result(("C3", "9"), ("A1", "5"), ("B2", "7")), RFQ)
    assert judged.needs_review == ["items[0].quantity", "items[1].quantity"]
    assert judged.flags[0].message == "Quantity: the model read 7, but the built-in reader read 5."


@pytest.mark.parametrize(
    "second",
    [result(("A1", "500"), ("A1", "100")), result(("A1", "3"), status=Status.REVIEW), result()],
    ids=["price breaks in another order", "an unverified reading", "no reading"],
)
def test_these_contradict_nothing(second):
    judged = result(("A1", "100"), ("A1", "500"))
    confidence.cross_check(judged, second, RFQ)
    assert judged.needs_review == []
