import pytest

from agent.review import decisions
from agent.review.corrections import editing
from config.errors import QuoteproofError
from tests.support import inbox
from tests.support.records import open_desk
from tests.support.web import load

QUANTITY = "items[0].quantity"
RULES = """
kind = "rfq"
computed.units.expression = "sum(quantity)"
rules = [
    {field = "items.quantity", max = 1000, reason = "Ask the works."},
    {field = "items.quantity", min = 10, action = "reject", reason = "Below our minimum."},
    {field = "units", max = 4000, reason = "More than a lorry."},
    {check = "destination != 'Atlantis'", reason = "We do not deliver there."},
]
"""


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "kinds").mkdir()
    (tmp_path / "kinds/rfq.toml").write_text(RULES)
    with open_desk(tmp_path, desk={"schemas": tmp_path / "kinds"}) as desk:
        inbox.read(desk, inbox.request(1), inbox.request(2, quantity=5000))
        decisions.reopen(desk, 1, "ana")
        yield desk


def change(desk, record, action, path, text="", **values):
    with editing(desk, record, None, "ana") as draft:
        draft.apply(action, path, text, values)
    return load(desk, record)[1]


def test_a_correction_that_breaks_a_rule_is_kept_and_needs_a_second_approval(desk):
    with pytest.raises(QuoteproofError, match="now breaks a rule: Ask the works"):
        decisions.approve(desk, 1, "ana", typed={QUANTITY: "2000"})
    record, result = load(desk, 1)
    assert record.state == "review"
    assert (result.get(QUANTITY).normalized, result.get(QUANTITY).reasons) == ("2000", ["Ask the works."])

    decisions.approve(desk, 1, "ana", typed={QUANTITY: "2000"})
    record, result = load(desk, 1)
    assert (record.state, result.needs_review) == ("approved", [])


def test_a_value_that_a_rule_rejects_cannot_be_typed_in(desk):
    assert change(desk, 1, "correct", QUANTITY, "5").get(QUANTITY).status == "rejected"
    with pytest.raises(QuoteproofError, match="Below our minimum"):
        decisions.approve(desk, 1, "ana", typed={QUANTITY: "5"})
    with pytest.raises(QuoteproofError, match="missing or unusable"):
        decisions.approve(desk, 1, "ana")


def test_a_rule_on_the_whole_mail_comes_and_goes_with_the_corrections(desk):
    assert [flag.code for flag in change(desk, 1, "correct", "destination", "Atlantis").flags] == ["rule"]
    assert change(desk, 1, "correct", "destination", "Hull").flags == []


def test_a_confirmed_value_stays_confirmed_and_a_computed_one_keeps_its_reason(desk):
    result = change(desk, 2, "confirm", QUANTITY)
    assert (result.needs_review, result.fields["units"].reasons) == (["units"], ["More than a lorry."])


def test_a_settled_rule_follows_its_line_when_an_earlier_line_is_removed(desk):
    assert change(desk, 1, "add_line", "", part_number="VX-40", quantity="2000").needs_review == ["items[1].quantity"]
    change(desk, 1, "confirm", "items[1].quantity")
    assert change(desk, 1, "remove_line", "items[0]").needs_review == []
