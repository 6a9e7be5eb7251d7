"""The shipped weights, against proposals that are right and ones that a scanner might get wrong."""

from functools import cache

import pytest

from agent.flow.job import Job
from agent.flow.steps import Steps
from config.settings import Settings
from rules import trained
from rules.document import Span
from rules.record import Field, Proposal, Proposed, Result, Status
from tests.support.flow import holding, mail

BODY = "Hello,\n\nPlease quote 200 steel brackets and 50 brass hinges for our Leeds workshop.\n\nRegards\nAna Lind\n"
BRACKETS = {"product": "steel brackets", "quantity": "200"}
HINGES = {"product": "brass hinges", "quantity": "50"}


@cache
def steps():
    return Steps(Settings())


def judged(*lines, body=BODY):
    """Every value has passed the checks."""
    job = Job(mail(body), "a.eml")
    steps().sort(job)
    schema, text = steps().schemas["rfq"], job.document.part("body").text

    def placed(value):
        return Proposed(value=value, quote=value, at=Span("body", start := text.index(value), start + len(value)))

    proposal = Proposal(kind="rfq", items=[{name: placed(value) for name, value in line.items()} for line in lines])
    empty = {name: Field() for name in schema.items}
    items = [empty | {name: Field(status=Status.VERIFIED, value=each[name]) for name in each} for each in lines]
    result = Result(kind="rfq", items=items)
    trained.judge(job.analysis.view(schema), proposal, result)
    return result


def test_a_right_reading_meets_no_objection():
    result = judged(BRACKETS, HINGES)

    assert (result.needs_review, result.flags) == ([], [])


def test_words_that_name_no_product_are_unconfirmed():
    result = judged(BRACKETS, HINGES | {"product": "Leeds workshop"})

    assert result.items[1]["product"].reasons == ["unconfirmed"]
    assert result.items[1]["quantity"].reasons == []


def test_a_line_that_was_left_out_is_shown():
    result = judged(BRACKETS)

    assert any("50 brass hinges" in flag.quote for flag in result.flags if flag.code == "unaccounted")


@pytest.mark.parametrize(
    "hedge",
    [
        "Not sure yet how many we need, could be a few more.",
        "Die genaue Stückzahl weiß ich noch nicht, vielleicht brauchen wir mehr.",
    ],
)
def test_a_hedge_holds_the_mail(hedge):
    result = judged(BRACKETS, HINGES, body=BODY.replace("workshop.", f"workshop. {hedge}"))

    assert "sender_unsure" in holding(result)
    assert result.flags[0].quote == hedge
