import pytest

from agent.readers.model.voting import elect
from config.schema import load_schemas
from rules.record import Proposal, Proposed, Weakest


def line(part, quantity, probability=None):
    weakest = probability and Weakest(token=quantity, probability=probability)
    return {"part_number": Proposed(value=part), "quantity": Proposed(value=quantity, weakest=weakest)}


def vote(*ballots, fields=()):
    flags = []
    proposals = [Proposal(kind="rfq", items=items) for items in ballots]
    for proposal, value in zip(proposals, fields, strict=False):
        proposal.fields["destination"] = Proposed(value=value)
    return elect(proposals, len(proposals), load_schemas()["rfq"], flags), flags


@pytest.mark.parametrize(("least", "confidence"), [(0.9, 2 / 3), (0.55, 0.55)])
def test_confidence_is_the_lower_of_agreement_and_the_least_sure_winner(least, confidence):
    winner, _ = vote([line("A1", "20", 0.1)], [line("A1", "35", 0.95)], [line("A1", "35", least)])
    quantity = winner.items[0]["quantity"]
    assert (quantity.value, quantity.votes, quantity.confidence) == ("35", {"20": 1, "35": 2}, confidence)


def test_spelling_and_order_are_no_disagreement():
    winner, flags = vote([line("A1", "35 pcs"), line("B2", "7")], [line("b2", "7"), line("a1", "35")])
    assert [item["quantity"].votes for item in winner.items] == [{"35 pcs": 2}, {"7": 2}]
    assert flags == []


def test_a_line_that_one_reading_lacks_keeps_the_dissent():
    both = [line("A1", "35"), line("B2", "7")]
    winner, _ = vote(both, both[1:], both)
    assert [item["quantity"].votes for item in winner.items] == [{"35": 2, "": 1}, {"7": 3}]


def test_a_value_or_line_that_most_readings_lack_is_flagged():
    one = [line("A1", "35")]
    winner, flags = vote([*one, line("B2", "7")], one, one, fields=["Leeds"])
    assert (len(winner.items), winner.fields) == (1, {})
    assert [(flag.code, flag.field) for flag in flags] == [("votes_disagree", "destination"), ("votes_disagree", None)]
