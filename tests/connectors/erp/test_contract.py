"""What every connector promises. Tryton is a real server; Odoo, ERPNext and Business Central are stand-ins."""

from datetime import UTC, datetime

import pytest

from config.settings.erp import ErpSettings
from connectors.erp import connect, drafts
from connectors.erp.base import Trail
from rules.matching.senders import keys_of
from tests.support.erp import stock
from tests.support.erp.fixtures import ALL, DRAFTING, against
from tests.support.erp.front import DROP_ANSWER, DROP_REQUEST
from tests.support.erp.requests import Request
from tests.support.imap import free_port

OVER_HTTP = [*DRAFTING, "webhook"]


def quantities(erp):
    return [[line[:2] for line in seen.lines] for seen in erp.quotations()]


@against(*ALL)
def test_a_check_delivers_nothing_and_a_request_arrives_once_however_often_it_is_sent(erp, ours):
    assert ours.connector.check()
    assert erp.quotations() == []
    ours.send(("HX-4410", 200), ("CB-25", "12.5"), ("HX-4410", 200))
    ours.send(("HX-4410", 200), ("CB-25", "12.5"), ("HX-4410", 200))
    assert quantities(erp) == [[("CB-25", 12.5), ("HX-4410", 200), ("HX-4410", 200)]]
    assert erp.quotations()[0].key == ours.key
    assert ours.trail.reference


@against(*ALL)
def test_a_revision_replaces_the_lines_of_the_same_quotation(erp, ours):
    ours.send(("HX-4410", 200), ("CB-25", 10), ("WS-0808", 5))
    first = erp.quotations()[0]
    ours.send(("HX-4410", 350), ("WS-0808", 5), version=2)
    assert quantities(erp) == [[("HX-4410", 350), ("WS-0808", 5)]]
    assert erp.quotations()[0].id == first.id


@against(*OVER_HTTP)
def test_answers_lost_after_the_commit_make_no_second_quotation(erp, ours):
    erp.faults += [DROP_ANSWER, DROP_ANSWER]
    assert not ours.fails(("HX-4410", 200)).permanent
    assert not ours.fails(("HX-4410", 350), version=2).permanent
    ours.send(("HX-4410", 350), version=2)
    assert quantities(erp) == [[("HX-4410", 350)]]


@against(*OVER_HTTP)
def test_throttling_passes_and_says_how_long_to_wait(erp, ours):
    erp.faults.append((429, {"Retry-After": "120"}))
    error = ours.fails(("HX-4410", 200))
    assert (error.permanent, error.retry_after) == (False, 120)
    ours.send(("HX-4410", 200))
    assert quantities(erp) == [[("HX-4410", 200)]]


@against(*OVER_HTTP)
def test_a_redirect_is_not_followed(erp, ours):
    erp.faults.append((307, {"Location": f"{erp.url}/elsewhere"}))
    error = ours.fails(("HX-4410", 200))
    assert error.permanent and "redirect" in str(error)
    assert len(erp.writes) == 1 and erp.quotations() == []


@against(*OVER_HTTP)
def test_a_wrong_secret_is_permanent_and_a_closed_port_is_not(erp):
    wrong = "d3Jvbmctc2VjcmV0"
    with connect(ErpSettings(**erp.settings | {"secret": wrong})) as connector:
        error = Request(connector).fails(("HX-4410", 200))
    assert error.permanent and "erp.secret" in str(error) and wrong not in str(error)
    with connect(ErpSettings(**erp.settings | {"url": f"http://127.0.0.1:{free_port()}"})) as connector:
        error = Request(connector).fails(("HX-4410", 200))
    assert not error.permanent and "Cannot reach" in str(error)


@against(*DRAFTING)
def test_customers_items_and_history_are_read_across_pages(erp, ours, monkeypatch):
    monkeypatch.setattr(drafts, "PAGE", 2)
    customers, items = {c.id: c for c in ours.connector.customers()}, {i.id: i for i in ours.connector.items()}
    for code, name, email in stock.CUSTOMERS:
        assert [(c.code, c.name) for c in customers.values() if email in keys_of(c.addresses)] == [(code, name)]
    assert [(item.code, item.name) for item in items.values()] == [item[:2] for item in stock.ITEMS]
    (sold,) = ours.connector.history()
    assert (customers[sold.customer].code, items[sold.item].code, sold.quantity) == stock.PAST_ORDER
    assert sold.unit_id == items[sold.item].unit_id


@against(*DRAFTING)
def test_prices_are_the_erps_and_a_missing_one_is_remarked_on(erp, ours):
    remark = ours.send(("HX-4410", 200), ("NP-1", 3))
    (seen,) = erp.quotations()
    assert (seen.customer, seen.lines) == ("Nordwind GmbH", [("HX-4410", 200, 2.5), ("NP-1", 3, 0)])
    assert "Target price: 1.99 EUR" in seen.notes
    assert remark.endswith("has no price for NP-1.")
    assert ours.trail.link.startswith(erp.url)


@against(*DRAFTING)
def test_an_unanswered_write_is_repeated_only_when_it_can_no_longer_commit(erp, ours):
    erp.faults.append(DROP_REQUEST)
    ours.fails(("HX-4410", 200))
    assert "may still commit" in str(ours.fails(("HX-4410", 200)))
    assert len(erp.writes) == 1
    ours.trail.pending_until = datetime.now(UTC)
    ours.send(("HX-4410", 200))
    assert quantities(erp) == [[("HX-4410", 200)]]


@against(*DRAFTING)
def test_a_refusal_gives_the_erps_own_words_and_leaves_the_quotation_whole(erp, ours):
    error = ours.fails(("HX-4410", 200), ("GONE", 1))
    assert error.permanent and "not exist" in str(error).replace("n't", " not") and "<b>" not in str(error)
    assert erp.quotations() == []
    ours.send(("HX-4410", 200))
    assert ours.fails(("HX-4410", 350), ("GONE", 1), version=2).permanent
    assert quantities(erp) == [[("HX-4410", 200)]]


@against(*DRAFTING)
@pytest.mark.parametrize(
    ("deed", "words"), [("confirm", "no longer a draft"), ("reprice", "edited"), ("delete", "deleted")]
)
def test_a_quotation_that_a_person_touched_is_left_alone(erp, ours, deed, words):
    ours.send(("HX-4410", 200))
    getattr(erp, deed)(*erp.quotations(), *([2.25] if deed == "reprice" else []))
    before = erp.quotations()
    error = ours.fails(("HX-4410", 350), version=2)
    assert error.permanent and words in str(error) and ours.trail.reference in str(error)
    assert erp.quotations() == before


@against(*DRAFTING)
def test_a_lost_trail_finds_the_quotation_by_its_key(erp, ours):
    ours.send(("HX-4410", 200))
    ours.trail = Trail()
    ours.send(("HX-4410", 200))
    assert len(erp.writes) == 1 and ours.trail.reference
