import pytest

from agent.flow import Flow
from config.settings import Settings
from rules.record import Proposal
from tests.support.flow import holding, mail

HEDGED = "Please quote 350 pcs of VX-40. The stores are still counting, so expect the figure to come down."
NOTICE = "The lorry left our yard this morning and should be with you tomorrow."


def flow(second_reader):
    return Flow(Settings(desk={"second_reader": second_reader}))


@pytest.mark.parametrize(
    ("raw", "alone", "code"),
    [(mail(HEDGED), "verified", "sender_unsure"), (mail(NOTICE, "Pallets"), "ignored", "kind_unsure")],
    ids=["hedge", "notice"],
)
def test_it_holds_what_no_word_list_knows_unless_it_is_turned_off(raw, alone, code):
    assert code in holding(flow(True).run(raw, "a.eml").result)
    assert flow(False).run(raw, "a.eml").result.route == alone


def test_it_does_not_judge_the_values_of_others():
    given = {"part_number": {"value": "VX-40", "quote": "VX-40"}, "quantity": {"value": "350", "quote": "350 pcs"}}
    [result] = flow(True).verify(mail(HEDGED), "a.eml", [Proposal.model_validate({"kind": "rfq", "items": [given]})])

    assert result.route == "verified"
