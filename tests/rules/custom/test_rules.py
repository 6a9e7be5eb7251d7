from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.schema import Schema, load_schemas
from rules.custom import apply, compute
from rules.record import Field, Result, Route, Status
from rules.routing import route


def stated(normalized, **details):
    return Field(status=Status.VERIFIED, value=str(normalized), normalized=normalized, **details)


def request():
    fields = {
        "rfq_number": stated("RFQ-12", confidence=0.6),
        "respond_by": stated("2027-03-01"),
        "delivery_date": stated("2027-03-11"),
        "incoterm": stated("DAP"),
        "destination": Field(),
    }
    items = [
        {
            "quantity": stated("3", unit="box"),
            "target_price": stated("0.10", currency="EUR"),
            "colors": stated(["red"]),
        },
        {"quantity": stated("500"), "target_price": stated("2.20", currency="EUR")},
    ]
    return Result(kind="rfq", fields=fields, items=items)


def schema(**extra):
    return Schema.model_validate(load_schemas()["rfq"].model_dump() | extra)


def judged(result=None, **rule):
    result = result or request()
    apply(result, schema(rules=[{"reason": "Ask Ann.", **rule}]))
    return result


@pytest.mark.parametrize(
    ("rule", "held"),
    [
        ({"field": "items.quantity", "min": 3, "max": 500}, []),
        ({"field": "items.quantity", "min": 4}, ["items[0].quantity"]),
        ({"field": "items.quantity", "max": 499}, ["items[1].quantity"]),
        ({"field": "respond_by", "min": "2027-03-02"}, ["respond_by"]),
        ({"field": "rfq_number", "min_length": 6, "max_length": 6, "pattern": r"RFQ-\d+"}, []),
        ({"field": "rfq_number", "min_length": 7}, ["rfq_number"]),
        ({"field": "rfq_number", "max_length": 5}, ["rfq_number"]),
        ({"field": "rfq_number", "pattern": r"RFQ-\d"}, ["rfq_number"]),
        ({"field": "items.colors", "pattern": "blue|green"}, ["items[0].colors"]),
        ({"field": "rfq_number", "confidence_lt": 0.6}, []),
        ({"field": "rfq_number", "confidence_lt": 0.61}, ["rfq_number"]),
        ({"field": "incoterm", "confidence_lt": 1}, []),
        ({"field": "destination", "min_length": 3}, []),
        ({"field": "destination", "required": True, "when": "incoterm == 'dap'"}, ["destination"]),
        ({"field": "destination", "required": True, "when": "incoterm == 'EXW'"}, []),
        ({"field": "items.quantity", "check": "quantity % 10 == 0"}, ["items[0].quantity"]),
        ({"field": "items.quantity", "when": "quantity > sum(quantity) / 2"}, ["items[1].quantity"]),
        ({"field": "items.quantity", "when": "quantity.unit == 'box' and 'RED' in colors"}, ["items[0].quantity"]),
    ],
)
def test_a_broken_rule_holds_its_field_with_the_users_reason(rule, held):
    result = judged(**rule)
    assert result.needs_review == held
    assert all(result.get(path).reasons == ["Ask Ann."] for path in held)


@pytest.mark.parametrize(
    "condition",
    [
        "0.1 + 0.2 == 0.3",
        "sum(quantity * target_price) == 1100.30",
        "delivery_date - respond_by == 10 and respond_by + 10 == delivery_date",
        "date('2027-02-28') < respond_by <= delivery_date - 10",
        "incoterm in ['DAP', 'DDP'] and incoterm not in ('EXW',)",
        "count() == 2 and count(quantity > 5) == 1",
        "any(quantity > 100) and not all(quantity > 100)",
        "max(quantity) == 500 and min(4, 2, 3) == 2 and round(2.345, 2) == 2.35 and abs(-1) == 1",
        "not stated(destination) and len(rfq_number) == 6",
        "destination == 'Leeds' or incoterm == 'DAP'",
        "(1 if stated(destination) else 2) == 2",
    ],
)
def test_a_rule_without_a_field_holds_the_mail(condition):
    assert [(flag.code, flag.message) for flag in judged(when=condition).flags] == [("rule", "Ask Ann.")]
    assert judged(check=condition).flags == []


def test_a_condition_on_an_unstated_value_is_neither_met_nor_broken():
    assert judged(when="destination != 'Leeds'").flags == judged(check="destination == 'Leeds'").flags == []


def test_rejection_keeps_the_value_and_routes_to_review():
    result = judged(field="incoterm", check="incoterm == 'EXW'", action="reject")
    route(result, None)
    assert (result.fields["incoterm"].status, result.fields["incoterm"].value) == (Status.REJECTED, "DAP")
    assert result.route is Route.REVIEW


@pytest.mark.parametrize("rule", [{"max": "2027-04-01"}, {"check": "1 / (count() - 2) > 0"}])
def test_a_rule_that_cannot_be_worked_out_holds_and_never_rejects(rule):
    result = request()
    result.fields["respond_by"] = Field(status=Status.VERIFIED, value="before Easter")
    assert judged(result, field="respond_by", action="reject", **rule).fields["respond_by"].status is Status.REVIEW


def valued():
    return schema(
        item_computed={"worth": {"expression": "quantity * target_price", "type": "amount"}},
        computed={
            "total": {"expression": "sum(worth)", "type": "amount"},
            "chase_on": {"expression": "respond_by - 2", "type": "date"},
        },
        rules=[{"field": "total", "max": 2000, "reason": "Large."}],
    )


def test_computed_fields_are_exact_and_readers_are_not_asked_for_them():
    result = request()
    apply(result, valued())
    total = result.fields["total"]
    assert (total.status, total.normalized, total.currency) == (Status.VERIFIED, "1100.30", "EUR")
    assert (result.items[0]["worth"].normalized, result.fields["chase_on"].normalized) == ("0.30", "2027-02-27")
    assert "total" not in valued().fields
    assert valued().spec("items[0].worth").type == "amount"


@pytest.mark.parametrize(
    ("price", "status"),
    [
        (Field(), Status.MISSING),
        (stated("2", currency="USD"), Status.REVIEW),
        (stated("9", currency="EUR"), Status.REVIEW),
        (Field(status=Status.REVIEW, value="1", normalized="1", reasons=["doubt"]), Status.REVIEW),
    ],
)
def test_a_total_is_no_surer_than_its_parts_and_obeys_rules(price, status):
    result = request()
    result.items[1]["target_price"] = price
    apply(result, valued())
    assert result.fields["total"].status is status


@given(st.lists(st.tuples(st.integers(1, 10**6), st.integers(1, 10**6)), min_size=1, max_size=8))
def test_totals_are_exact_to_the_cent(lines):
    items = [{"quantity": stated(str(n)), "target_price": stated(str(Decimal(cents) / 100))} for n, cents in lines]
    result = Result(kind="rfq", items=items)
    compute(result, valued())
    assert Decimal(result.fields["total"].normalized) * 100 == sum(n * cents for n, cents in lines)
