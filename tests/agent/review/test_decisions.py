import pytest

from agent.erp.push import push_due
from agent.review import decisions
from agent.review.corrections import editing
from config.errors import QuoteproofError
from rules.record import Field, Result
from storage import records, review
from storage.models.erp import Push
from tests.support.records import open_desk, rfq, store, verified
from tests.support.web import load, revised

REJECTED = {"status": "rejected", "reasons": ["quote_not_found"]}


def test_approval_confirms_doubts_names_the_reviewer_and_queues_the_push(any_desk, tmp_path):
    desk = any_desk(erp={"kind": "csv", "folder": tmp_path})
    held = store(desk, revised())
    decisions.approve(desk, held, "ana")

    record, result = load(desk, held)
    assert (record.state, result.route, result.needs_review) == ("approved", "verified", [])
    assert result.get("items[0].quantity").status == "verified"
    assert [(flag.code, flag.holds) for flag in result.flags] == [("quantity_revised", False)]
    assert result.provenance["review"]["by"] == "ana"
    with desk.database.reading() as session:
        assert session.get(Push, held).state == "waiting"


def test_a_rejected_optional_value_is_left_out_of_an_approved_result(desk):
    held = store(desk, revised(destination=verified("Atlantis", **REJECTED)))
    assert decisions.approve(desk, held, "ana") == ["Destination"]
    assert load(desk, held)[1].fields["destination"] == Field()


@pytest.mark.parametrize(
    "read",
    [
        rfq([("A-1", Field())]),
        rfq([("A-1", verified("8", **REJECTED))]),
        rfq([("A-1", verified("1.500", normalized=None, status="review", reasons=["ambiguous_number"]))]),
        rfq([(verified("A-1", **REJECTED), "8")]),
        rfq([]),
        Result(kind="other"),
    ],
)
def test_a_record_without_its_required_values_cannot_be_approved(desk, read):
    held = store(desk, read.model_copy(update={"route": Result().route}))
    with pytest.raises(QuoteproofError, match="cannot be approved yet"):
        decisions.approve(desk, held, "ana")
    assert load(desk, held)[0].state == "review"


def test_a_doubtful_date_with_no_clear_meaning_needs_a_word_from_the_reviewer(desk):
    held = store(desk, revised(respond_by=verified("03/04", normalized=None, status="review", reasons=["unclear"])))
    with pytest.raises(QuoteproofError, match="Quote by"):
        decisions.approve(desk, held, "ana")
    decisions.approve(desk, held, "ana", typed={"respond_by": "3 April 2027"})
    assert load(desk, held)[1].fields["respond_by"].normalized == "2027-04-03"


def test_nobody_approves_values_that_they_have_not_seen(desk):
    held = store(desk, revised())
    with editing(desk, held, 1, "ben") as draft:
        draft.correct("items[0].quantity", "9000")
    with pytest.raises(records.Conflict, match="someone else"):
        decisions.approve(desk, held, "ana", version=1)


def test_a_decided_or_replaced_record_cannot_be_decided(desk):
    first = store(desk, revised())
    second = store(desk, revised(), earlier=first)
    with pytest.raises(records.Conflict, match=f"Look at record {second}"):
        decisions.approve(desk, first, "ana")
    decisions.approve(desk, second, "ana")
    with pytest.raises(records.Conflict, match="approved by ana"):
        decisions.reject(desk, second, "ben")


def test_a_rejected_record_is_never_queued_for_the_erp(any_desk, tmp_path):
    desk = any_desk(erp={"kind": "csv", "folder": tmp_path})
    held = store(desk, revised())
    decisions.reject(desk, held, "ana")
    record, result = load(desk, held)
    assert (record.state, result.route, result.provenance["review"]["decision"]) == ("rejected", "review", "rejected")
    with desk.database.reading() as session:
        assert session.get(Push, held) is None


def test_reopening_a_rejected_follow_up_leaves_one_version_in_the_queue(desk):
    first = store(desk, revised())
    second = store(desk, revised(), earlier=first)
    decisions.reject(desk, second, "ana")
    assert load(desk, first)[0].state == "review"
    decisions.reopen(desk, second, "ana")
    assert [load(desk, each)[0].state for each in (first, second)] == ["superseded", "review"]
    assert "review" not in load(desk, second)[1].provenance


def test_a_reopened_record_leaves_only_when_approved_again_and_then_as_corrected(tmp_path):
    def sent():
        push_due(desk)
        return "".join(file.read_text() for file in (tmp_path / "out").glob("*.csv"))

    (tmp_path / "out").mkdir()
    with open_desk(tmp_path, erp={"kind": "csv", "folder": tmp_path / "out"}) as desk:
        held = store(desk, revised())
        decisions.approve(desk, held, "ana")
        decisions.reopen(desk, held, "ana")
        assert sent() == ""
        decisions.approve(desk, held, "ana")
        assert ",350," in sent()
        decisions.reopen(desk, held, "ana")
        decisions.approve(desk, held, "ana", typed={"items[0].quantity": "4321"})
        assert ",4321," in sent()


def test_the_next_record_is_the_next_most_urgent_and_the_queue_wraps(any_desk):
    desk = any_desk()
    late, soon, also_soon = (store(desk, revised(respond_by=day)) for day in ("2027-05-01", "2027-03-01", "2027-03-01"))
    with desk.database.reading() as session:
        following = [review.following(session, records.get(session, each)) for each in (soon, also_soon, late)]
    assert following == [also_soon, late, soon]
