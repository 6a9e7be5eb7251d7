import pytest

from agent.erp import check, directory
from agent.erp.push import push_due
from agent.review.decisions import approve
from config.errors import QuoteproofError
from tests.support.erp.desks import choose, let_pass, questions, receive, standing, status
from tests.support.erp.fixtures import against
from tests.support.records import result, rfq, verified

PASSED = ("verified", [])
BOXES = [("HX-4410", verified("10", unit="box"))]


@pytest.fixture
def desk(erp_desk):
    desk = erp_desk()
    directory.refresh(desk)
    return desk


@pytest.mark.parametrize(
    ("sender", "customer"),
    [
        ("ines@nordwind.example", "Nordwind GmbH"),
        ("new@baltic.example", "Baltic Tools"),
        ("jo.marsh@gmail.com", "Jo Marsh"),
    ],
)
def test_the_customer_comes_from_the_address_or_the_company_domain(desk, erp, sender, customer):
    receive(desk, rfq([("hx 4410", "200")], buyer_company="Someone Else Ltd"), sender=sender)
    assert push_due(desk).sent == 1
    assert [(seen.customer, seen.lines) for seen in erp.quotations()] == [(customer, [("HX-4410", 200, 2.5)])]


@pytest.mark.parametrize("sender", ["other@gmail.com", "ines@nordwind.example.org", "tom@hafen.example"])
def test_what_the_body_claims_is_only_a_suggestion(desk, erp, sender):
    number = receive(desk, rfq(buyer_company="Nordwind GmbH"), sender=sender)
    push_due(desk)
    assert standing(desk, number) == ("review", ["unknown_customer"])
    assert [option.label for option in questions(desk, number)["customer"].suggestions] == ["Nordwind GmbH (C1)"]
    with pytest.raises(QuoteproofError, match=sender):
        approve(desk, number, "ann")
    assert erp.quotations() == []


def test_a_near_item_is_suggested_and_the_choice_is_remembered_for_that_customer_alone(desk, erp):
    number = receive(desk, rfq([("HX-4411", "200")]))
    assert standing(desk, number) == ("review", ["unknown_item"])
    assert questions(desk, number)["items[0]"].suggestions[0].label == "HX-4410 Hex bolt M8"
    choose(desk, number, "items[0]", "hex bolt")
    approve(desk, number, "ann")
    assert standing(desk, receive(desk, rfq([("hx4411", "300")]), sender="max@nordwind.example")) == PASSED
    assert standing(desk, receive(desk, rfq([("HX-4411", "300")]), sender="orders@baltic.example"))[0] == "review"
    push_due(desk)
    assert [seen.lines for seen in erp.quotations()] == [[("HX-4410", 200, 2.5)], [("HX-4410", 300, 2.5)]]


def test_a_line_may_be_chosen_before_its_customer_and_both_are_remembered(desk):
    number = receive(desk, rfq([("THEIRS-1", "200")]), sender="a@nw-group.example")
    choose(desk, number, "items[0]", "washer")
    choose(desk, number, "customer", "nordwind")
    assert standing(desk, receive(desk, rfq([("THEIRS-1", "200")]), sender="b@nw-group.example")) == PASSED


@pytest.mark.parametrize(
    ("first", "second", "remember"),
    [
        ("a@gmail.com", "b@gmail.com", True),
        ("tom@hafen.example", "tom@hafen.example", True),
        ("no-reply@portal.example", "no-reply@portal.example", True),
        ("agent@broker.example", "agent@broker.example", False),
    ],
)
def test_a_choice_does_not_spread_to_mail_that_may_be_another_customers(desk, first, second, remember):
    number = receive(desk, rfq(), sender=first)
    choose(desk, number, "customer", "nordwind", remember=remember)
    approve(desk, number, "ann")
    assert standing(desk, receive(desk, rfq(), sender=second)) == ("review", ["unknown_customer"])


def test_a_domain_of_two_customers_is_a_question(erp_desk, erp):
    erp.tables["res.partner"][12]["email"] = "plant2@nordwind.example"
    directory.refresh(desk := erp_desk())
    assert standing(desk, receive(desk, rfq(), sender="plant2@nordwind.example")) == PASSED
    number = receive(desk, rfq(), sender="new@nordwind.example")
    assert len(questions(desk, number)["customer"].suggestions) == 2
    choose(desk, number, "customer", "baltic")
    assert standing(desk, receive(desk, rfq(), sender="newer@nordwind.example"))[0] == "review"


def test_a_choice_lapses_when_its_id_comes_to_mean_another_item(desk, erp):
    choose(desk, receive(desk, rfq([("THEIRS-1", "200")])), "items[0]", "hex")
    erp.tables["product.product"][1]["default_code"] = "OTHER"
    directory.refresh(desk)
    assert standing(desk, receive(desk, rfq([("THEIRS-1", "200")]))) == ("review", ["unknown_item"])


def test_a_unit_that_does_not_convert_is_asked_about_once(desk, erp):
    number = receive(desk, rfq(BOXES))
    assert standing(desk, number) == ("review", ["unit_mismatch"])
    assert "does not convert" in questions(desk, number)["items[0].unit"].problem
    for bad in ("1,000", "0", "-5", "NaN", "1e9"):
        with pytest.raises(QuoteproofError):
            choose(desk, number, "items[0].unit", bad)
    choose(desk, number, "items[0].unit", "50")
    assert standing(desk, receive(desk, rfq(BOXES))) == PASSED
    push_due(desk)
    assert erp.quotations()[0].lines == [("HX-4410", 500, 2.5)]


def test_a_quantity_far_from_past_orders_is_held_until_it_has_been_approved_once(desk):
    def metres(amount, **more):
        return receive(desk, rfq([("CB-25", verified(amount, unit="m"))]), **more)

    assert standing(desk, metres("4"))[1] == ["unusual_quantity"]
    assert standing(desk, metres("400"))[1] == ["unusual_quantity"]
    assert standing(desk, metres("60")) == PASSED
    assert standing(desk, metres("4000", sender="orders@baltic.example")) == PASSED
    approve(desk, metres("4000"), "ann")
    push_due(desk)
    directory.refresh(desk)
    assert standing(desk, metres("5000")) == PASSED


def test_a_target_price_is_a_note_and_never_the_price(desk, erp):
    line = {"part_number": "HX-4410", "quantity": "200", "target_price": verified("1.99", currency="EUR")}
    receive(desk, result("rfq", [line], destination="Gdynia"))
    push_due(desk)
    (seen,) = erp.quotations()
    assert seen.lines == [("HX-4410", 200, 2.5)]
    assert "Line 1 (HX-4410): Target price: 1.99 EUR" in seen.notes and "Destination: Gdynia" in seen.notes


def test_before_the_lists_are_read_records_wait_and_are_not_called_unknown(erp_desk, erp):
    desk, erp.outage = erp_desk(), (503, {})
    known, stranger = receive(desk, rfq()), receive(desk, rfq(), sender="x@other.example")
    assert push_due(desk).failed
    assert standing(desk, known) == standing(desk, stranger) == PASSED
    assert status(desk, known).state == "waiting" and "503" in status(desk, known).message
    erp.outage = None
    let_pass(desk, 100)
    assert push_due(desk) == (1, 0, 1)
    assert standing(desk, stranger) == ("review", ["unknown_customer"]) and not status(desk, stranger)


def test_a_customer_added_since_the_last_reading_is_found(desk, erp):
    let_pass(desk, 600)
    erp.tables["res.partner"][12]["email"] = "x@newcomer.example"
    receive(desk, rfq(), sender="x@newcomer.example")
    assert push_due(desk).sent == 1


@against("erpnext")
def test_the_check_names_what_the_erp_lacks(erp_desk, erp):
    assert "3 customers, 4 items" in check(erp_desk())
    with pytest.raises(QuoteproofError, match=r"erp\.company.*Hafen Supply"):
        check(erp_desk(company="Nobody"))
    erp.has_key_field = False
    with pytest.raises(QuoteproofError, match="custom_quoteproof_key"):
        check(erp_desk())
