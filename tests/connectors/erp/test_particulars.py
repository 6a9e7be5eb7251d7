"""What the shared contract does not cover, because only one system has it."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from config.errors import ServiceError
from config.settings.erp import ErpSettings
from connectors.erp import connect
from tests.support.erp.fixtures import against
from tests.support.erp.front import Stall
from tests.support.erp.requests import Request


@against("tryton")
def test_tryton_fills_in_the_customers_addresses_and_the_items_taxes(erp, ours):
    ours.send(("WS-0808", 1000))
    fields = ["invoice_address", "shipment_address", "state", "untaxed_amount", "total_amount"]
    (sale,) = erp.server.call("sale.sale.read", [erp.quotations()[0].id], fields)
    assert sale["invoice_address"] and sale["shipment_address"] and sale["state"] == "draft"
    assert [float(sale[name]["decimal"]) for name in fields[3:]] == [100, 120]


@against("tryton")
def test_a_quantity_that_tryton_cannot_hold_is_not_rounded_in_silence(erp, ours):
    assert ours.fails(("CB-25", "1.125")).permanent
    assert erp.quotations() == []


def test_a_quotation_that_reads_back_differently_is_reported(erp, ours, monkeypatch):
    write = erp.write

    def rounding(model, ids, vals):
        vals["order_line"][0][2]["product_uom_qty"] = 13
        return write(model, ids, vals)

    monkeypatch.setattr(erp, "write", rounding)
    error = ours.fails(("CB-25", "12.5"))
    assert error.permanent and "other items or quantities" in str(error) and ours.trail.link


def test_a_write_that_commits_after_its_timeout_is_not_doubled(erp):
    erp.faults.append(stall := Stall(committed=False))
    with (
        connect(ErpSettings(**erp.settings)) as patient,
        connect(ErpSettings(**erp.settings, timeout_seconds=2)) as hasty,
    ):
        ours = Request(hasty)
        assert "in time" in str(ours.fails(("HX-4410", 200)))
        ours.connector = patient
        assert "may still commit" in str(ours.fails(("HX-4410", 200)))
        stall.go.set()
        assert stall.done.wait(60)
        ours.send(("HX-4410", 200))
    assert len(erp.quotations()) == len(erp.writes) == 1


@against("business_central")
def test_business_central_revises_only_changed_lines_and_refuses_more_than_one_batch(erp, ours):
    lines = [("HX-4410", quantity) for quantity in range(1, 81)]
    ours.send(*lines)
    ours.send(("HX-4410", 500), *lines[1:], version=2)
    assert len(erp.writes[-1].json["requests"]) == 2
    assert "more lines" in str(ours.fails(*(("WS-0808", quantity) for _, quantity in lines), version=3))


@against("business_central")
def test_business_centrals_token_does_not_follow_a_page_link_to_another_host(erp, ours):
    with type(erp)() as other:
        erp.next_host = other.url
        with pytest.raises(ServiceError, match="another host"):
            list(ours.connector.items())


@against("webhook")
@pytest.mark.parametrize("seconds", [300, -300, None])
def test_retry_after_may_be_a_date_or_nonsense(erp, ours, seconds):
    header = format_datetime(datetime.now(UTC) + timedelta(seconds=seconds), usegmt=True) if seconds else "soon"
    erp.faults.append((503, {"Retry-After": header}))
    assert ours.fails(("HX-4410", 1)).retry_after == (seconds and pytest.approx(max(seconds, 0), abs=60))


@against("erpnext")
def test_an_answer_of_the_wrong_shape_is_a_passing_fault(erp, ours):
    erp.outage = (200, {})
    with pytest.raises(ServiceError, match="Unexpected answer") as caught:
        ours.connector.check()
    assert not caught.value.permanent


@against("erpnext", "business_central")
def test_a_refusal_whose_body_is_no_json_object_is_still_a_refusal(erp, ours, monkeypatch):
    answer = erp.answer
    monkeypatch.setattr(erp, "answer", lambda request: (403, "Blocked") if erp.is_write(request) else answer(request))
    error = ours.fails(("HX-4410", 1))
    assert error.permanent and "HTTP 403" in str(error) and "Blocked" in str(error)
    assert ours.trail.pending is None


def test_a_drop_folder_on_a_missing_share_is_not_made_up(tmp_path):
    with connect(ErpSettings(kind="csv", folder=tmp_path / "share" / "drop")) as connector:
        assert not Request(connector).fails(("HX-4410", 1)).permanent
    assert not (tmp_path / "share").exists()
