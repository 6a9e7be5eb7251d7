import pytest

from config.schema import load_schemas
from rules.record import Field, Flag, Result, Route, Status
from rules.trained import leave_out

RFQ = load_schemas(None)["rfq"]


def record(*doubted, reason="unconfirmed", coded=True):
    def values(specs, **given):
        stated = {
            name: Field(status=Status.VERIFIED, value=text, quote=text, normalized=text) for name, text in given.items()
        }
        return {name: Field() for name in specs} | stated

    line = {"product": "bolts", "quantity": "200", "target_price": "2"} | ({"part_number": "AB-1"} if coded else {})
    fields = values(RFQ.fields, destination="Leeds", incoterm="DAP", contact_name="Ana")
    result = Result(kind="rfq", route=Route.REVIEW, fields=fields, items=[values(RFQ.items, **line)])
    for path in doubted:
        result.get(path).hold(reason)
    return result


def test_optional_values_are_left_out_with_a_note():
    result = record("destination", "items[0].product")
    leave_out(result, RFQ)

    assert result.route == "verified"
    assert (result.fields["destination"], result.items[0]["product"]) == (Field(), Field())
    assert [(flag.code, flag.field, flag.quote, flag.holds) for flag in result.flags] == [
        ("left_out", "destination", "Leeds", False),
        ("left_out", "items[0].product", "bolts", False),
    ]


def flagged():
    result = record("destination")
    result.flags.append(Flag(code="unaccounted", message="Left over."))
    return result


@pytest.mark.parametrize(
    "result",
    [
        record("items[0].quantity"),
        record("items[0].part_number"),
        record("destination", "items[0].target_price"),
        record("items[0].product", coded=False),
        record("destination", reason="conflict"),
        record("destination", "incoterm", "contact_name"),
        flagged(),
    ],
)
def test_anything_more_goes_to_a_person_whole(result):
    before = result.model_copy(deep=True)
    leave_out(result, RFQ)

    assert result == before


def test_a_field_marked_key_is_held(tmp_path):
    (tmp_path / "rfq.toml").write_text('kind = "rfq"\n[fields.destination]\nkey = true\n')
    result = record("destination")
    leave_out(result, load_schemas(tmp_path)["rfq"])

    assert (result.route, result.fields["destination"].value) == ("review", "Leeds")


def test_the_name_of_a_price_break_counts_once():
    result = record("items[0].product")
    result.items += [record("items[0].product").items[0] for _ in range(2)]
    leave_out(result, RFQ)

    assert result.route == "verified"


def test_a_name_that_may_hide_a_count_is_not_left_out():
    result = record("items[0].product")
    result.items[0]["product"].value = "hanks / 600 hanks"
    leave_out(result, RFQ)

    assert result.route == "review"
