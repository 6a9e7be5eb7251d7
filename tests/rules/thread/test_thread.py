from datetime import UTC, datetime, timedelta

import pytest

from rules.document import Address, Document, Mark, Part, Span, Zone
from rules.record import Evidence, Field, Flag, Location, Result, Status
from rules.thread import Earlier, amends, compare, keys

DAY = datetime(2027, 1, 4, tzinfo=UTC)
FIRST = "Please quote 200 zinc anodes ZA-10 and 40 flange gaskets FG-2, to Leeds. Our reference is Q-77."
ANODES = {"part_number": "ZA-10", "product": "zinc anodes", "quantity": "200"}
GASKETS = {"part_number": "FG-2", "product": "flange gaskets", "quantity": "40"}


def mail(text, subject="Re: Hull spares", sender="ann@buyer.example", days=1, quoted="", **more):
    marks = [Mark(len(text), len(text + quoted), Zone.QUOTED)]
    parts = [Part("subject", subject), Part("body", text + quoted, marks=marks)]
    return Document(parts, subject=subject, sender=Address(sender), date=DAY + timedelta(days), **more)


def read(document, *items, kind="rfq", intent="request", **fields):
    """What the checks would make of a reader that found these values."""

    def field(value):
        part = next(part for part in reversed(document.parts) if value in part.text)
        span = Span(part.id, part.text.index(value), part.text.index(value) + len(value))
        place = Location.of(document, span)
        return Field(status=Status.VERIFIED, value=value, normalized=value, quote=value, location=place)

    return Result(
        kind=kind,
        intent=intent,
        fields={name: field(value) for name, value in fields.items()},
        items=[{name: field(value) for name, value in item.items()} for item in items],
    )


def stored(*items, text=FIRST, **fields):
    return Earlier(7, read(mail(text), *items, **fields), frozenset({"buyer.example"}), DAY)


def request(*items):
    return stored(*(items or (ANODES, GASKETS)), destination="Leeds", rfq_number="Q-77")


def follow(document, *items, earlier=None, **fields):
    result = read(document, *items, **fields)
    assert compare(result, document, earlier or request())
    return result


def lines(result):
    return [(item.get("part_number", Field()).value, item["quantity"].value) for item in result.items]


def holds(result):
    return [flag.code for flag in result.flags if flag.holds]


def test_a_bare_quantity_revises_the_only_line_and_the_rest_is_carried():
    earlier = request(ANODES)
    earlier.result.fields["destination"].hold("doubt")
    result = follow(mail("Make it 350."), {"quantity": "350"}, earlier=earlier)
    (flag,) = result.flags
    assert (flag.code, flag.field, flag.quote, flag.old.value) == (
        "quantity_revised",
        "items[0].quantity",
        "350",
        "200",
    )
    assert (flag.location.message, flag.old.location.message) == (None, 7)
    assert lines(result) == [("ZA-10", "350")]
    assert result.needs_review == ["destination", "items[0].quantity"]
    assert result.fields["rfq_number"].location.message == 7
    assert earlier.result.fields["rfq_number"].location.message is None


def test_a_value_carried_twice_still_points_at_the_mail_that_states_it():
    second = follow(mail("Make it 350."), {"quantity": "350"}, earlier=request(ANODES))
    third = follow(mail("Make it 400."), {"quantity": "400"}, earlier=Earlier(8, second, frozenset({"buyer.example"})))
    assert (third.fields["destination"].location.message, third.flags[0].old.location.message) == (7, 8)


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ("Make the gaskets 60.", {"product": "the gaskets"}),
        ("One gasket change: 60.", {"product": "gasket"}),
        ("60 of fg 2 please.", {"part_number": "fg 2"}),
        ("Item 2 should be 60.", {}),
        ("Anodes are fine, but make the gaskets 60.", {}),
        ("Change FG-2 to 60.", {"product": "Change FG-2"}),
        ("Drop the gaskets to 60.", {"product": "gaskets"}),
    ],
)
def test_the_line_is_found_by_a_loose_word_or_its_number(text, item):
    result = follow(mail(text), {**item, "quantity": "60"})
    assert [item["quantity"].value for item in result.items] == ["200", "60"]
    assert result.items[1]["product"].value == "flange gaskets"
    assert (holds(result), result.needs_review) == (["quantity_revised"], ["items[1].quantity"])


@pytest.mark.parametrize("old", [None, Evidence(value="40")])
def test_a_revision_that_the_checks_raised_is_completed_not_doubled(old):
    document = mail("60 instead of 40.")
    result = read(document, {"quantity": "60"})
    result.flags.append(Flag(code="quantity_revised", message="Changed.", field="items[0].quantity", old=old))
    assert compare(result, document, request() if old else request(GASKETS))
    (flag,) = result.flags
    assert (flag.field, flag.old.location.message) == (f"items[{len(result.items) - 1}].quantity", 7)
    assert lines(result)[-1] == ("FG-2", "60")


def test_a_quantity_that_may_mean_either_line_holds_them_all():
    result = follow(mail("Make it 350."), {"quantity": "350"})
    assert holds(result) == ["quantity_revised"]
    assert [item["quantity"].status for item in result.items] == [Status.REVIEW] * 3


def test_another_unit_is_a_revision():
    earlier, document = request(ANODES), mail("200 boxes of ZA-10")
    result = read(document, {"part_number": "ZA-10", "quantity": "200"})
    earlier.result.items[0]["quantity"].unit, result.items[0]["quantity"].unit = "piece", "box"
    assert compare(result, document, earlier)
    assert holds(result) == ["quantity_revised"]


def test_quoted_history_does_not_undo_a_later_version():
    second = follow(mail("Make it 350."), {"quantity": "350"}, earlier=request(ANODES))
    document = mail("Deliver to Hull.\n", quoted=FIRST)
    result = follow(document, ANODES, destination="Hull", earlier=Earlier(8, second, frozenset({"buyer.example"})))
    assert lines(result) == [("ZA-10", "350")]
    assert [(flag.code, flag.old.value, flag.holds) for flag in result.flags] == [("value_changed", "Leeds", False)]


@pytest.mark.parametrize(
    ("text", "items", "expected", "codes"),
    [
        ("Please add 15 BX-1.", [("BX-1", "15")], [("ZA-10", "200"), ("FG-2", "40"), ("BX-1", "15")], ["line_added"]),
        ("We no longer need the gaskets, keep the anodes.", [], [("ZA-10", "200")], ["line_dropped"]),
        ("Bitte FG-2 streichen.", [], [("ZA-10", "200")], ["line_dropped"]),
        (
            "Also price 500 ZA-10.",
            [("ZA-10", "500")],
            [("ZA-10", "200"), ("FG-2", "40"), ("ZA-10", "500")],
            ["line_added"],
        ),
        (
            "Price ZA-10 at 200 and 500.",
            [("ZA-10", "200"), ("ZA-10", "500")],
            [("ZA-10", "200"), ("FG-2", "40"), ("ZA-10", "500")],
            ["line_added"],
        ),
        ("40 FG-2, 200 ZA-10", [("FG-2", "40"), ("ZA-10", "200")], [("ZA-10", "200"), ("FG-2", "40")], []),
        ("40 of FG-3 instead of FG-2.", [("FG-3", "40")], [("ZA-10", "200"), ("FG-3", "40")], ["value_changed"]),
    ],
)
def test_added_dropped_and_swapped_lines_are_held_and_price_breaks_are_no_revision(text, items, expected, codes):
    result = follow(mail(text), *({"part_number": part, "quantity": quantity} for part, quantity in items))
    assert (lines(result), holds(result)) == (expected, codes)


def test_a_bare_price_break_is_for_the_only_part():
    result = follow(mail("Also price 500."), {"quantity": "500"}, earlier=request(ANODES))
    assert (lines(result), holds(result)) == ([("ZA-10", "200"), ("ZA-10", "500")], ["line_added"])


@pytest.mark.parametrize(("text", "changes"), [("Hull instead.", True), ("Thanks, don't forget us!", False)])
def test_only_a_mails_own_words_amend(text, changes):
    assert amends(mail(text, quoted="\nPlease change it.")) == changes


def test_a_long_list_sent_again_shows_only_what_differs():
    rows = [{"part_number": f"P{row}x", "quantity": str(1000 + row)} for row in range(300)]
    again = [*rows[1:-1], {**rows[-1], "quantity": "9999"}]
    texts = [" ".join(f"{row['part_number']} {row['quantity']}" for row in each) for each in (rows, again)]
    result = follow(mail(texts[1]), *again, earlier=stored(*rows, text=texts[0]))
    assert (holds(result), len(result.items)) == (["line_dropped", "quantity_revised"], 299)


def test_a_chaser_makes_no_version_and_no_request():
    document = mail("Any news on the 200 anodes?\n", quoted=FIRST)
    result = read(document, {"product": "anodes", "quantity": "200"}, intent="chaser", destination="Leeds")
    assert not compare(result, document, request())
    assert (result.kind, result.items, result.flags) == ("other", [], [])


def test_a_chaser_with_a_new_date_is_a_version():
    result = follow(mail("Any news? We need it by Friday."), intent="chaser", respond_by="Friday")
    assert (len(result.items), result.fields["respond_by"].value, holds(result)) == (2, "Friday", [])


@pytest.mark.parametrize(
    ("text", "intent"), [("In aluminium, please.", "request"), ("News? Aluminium instead.", "chaser")]
)
def test_a_change_that_no_field_shows_is_read_by_a_person(text, intent):
    assert holds(follow(mail(text), intent=intent)) == ["follow_up"]


def test_a_withdrawal_keeps_the_lines_and_holds():
    result = follow(mail("Please cancel our request."), intent="withdrawal")
    assert (holds(result), len(result.items)) == (["withdrawn"], 2)


def test_cancelling_one_line_is_no_withdrawal():
    result = follow(mail("Please cancel FG-2."), intent="withdrawal")
    assert (holds(result), result.intent) == (["line_dropped"], "request")


@pytest.mark.parametrize(("sender", "new"), [("bob@uk.buyer.example", False), ("ann@buyer-ltd.example", True)])
def test_a_domain_new_to_the_thread_is_held(sender, new):
    assert holds(follow(mail("To Hull.", sender=sender), destination="Hull")) == ["new_domain"] * new


@pytest.mark.parametrize(
    ("document", "item", "fields"),
    [
        (mail("Q-78: 350 ZA-10"), ("ZA-10", "350"), {"rfq_number": "Q-78"}),
        (mail("Please quote 15 BX-1."), ("BX-1", "15"), {}),
        (mail("Quote 15 BX-1, also freight.", subject="RFQ"), ("BX-1", "15"), {}),
        (mail("Quote 350 ZA-10.", subject="RFQ"), ("ZA-10", "350"), {}),
        (mail("Please quote 350 ZA-10.", days=150), ("ZA-10", "350"), {}),
        (mail("A separate enquiry: 350 ZA-10."), ("ZA-10", "350"), {}),
    ],
)
def test_a_separate_request_is_left_as_it_is(document, item, fields):
    result = read(document, {"part_number": item[0], "quantity": item[1]}, **fields)
    untouched = result.model_copy(deep=True)
    assert not compare(result, document, request())
    assert result == untouched


def test_a_separate_request_doubts_the_number_in_its_stale_subject():
    document = mail("Please quote 15 BX-1.", subject="Re: Q-77")
    result = read(document, {"part_number": "BX-1", "quantity": "15"}, rfq_number="Q-77")
    assert not compare(result, document, request())
    assert result.needs_review == ["rfq_number"]


def test_a_revised_number_is_the_same_request():
    result = follow(mail("Q-77 Rev B: 350 ZA-10, 40 FG-2", subject="RFQ"), *[
        {"part_number": "ZA-10", "quantity": "350"}, {"part_number": "FG-2", "quantity": "40"}
    ], rfq_number="Q-77 Rev B")  # fmt: skip
    assert holds(result) == ["quantity_revised"]


def shipment():
    return stored(
        text="HLNT8830145 Ariadne 3 May", kind="shipping", bl_number="HLNT8830145", vessel="Ariadne", eta="3 May"
    )


def test_a_changed_eta_is_held_with_the_old_one():
    document = mail("HLNT8830145 now 9 May", subject="Notice")
    result = follow(document, kind="shipping", bl_number="HLNT8830145", eta="9 May", earlier=shipment())
    assert [(flag.code, flag.old.value, flag.quote) for flag in result.flags] == [("eta_changed", "3 May", "9 May")]
    assert (result.needs_review, result.fields["vessel"].value) == (["eta"], "Ariadne")


@pytest.mark.parametrize("fields", [{"bl_number": "HLNT8830146"}, {"po_number": "4471"}])
def test_another_shipment_under_the_same_subject_is_separate(fields):
    document = mail("HLNT8830146 4471", subject="Notice")
    assert not compare(read(document, kind="shipping", **fields), document, shipment())


def linked(first, second, **fields):
    both = [set(keys(each, read(each, **fields) if fields else None)) for each in (first, second)]
    return bool(both[0] & both[1])


def test_mail_is_linked_by_headers_or_by_sender_with_subject():
    first = mail("", subject="Hull spares", message_id="<a@buyer.example>")
    assert linked(first, mail("", subject="x", sender="bob@else.example", references=["<a@buyer.example>"]))
    assert linked(first, mail("", subject="[EXTERNAL] AW: 回覆：Re[2]:  HULL spares"))
    assert not linked(first, mail("", sender="bob@buyer.example"))
    assert not linked(mail("", subject="Re:"), mail("", subject=""))


@pytest.mark.parametrize(("domain", "company"), [("buyer.example", True), ("gmail.com", False), ("qq.com", False)])
def test_a_number_links_within_a_company_and_free_mail_is_none(domain, company):
    ann, bob = (mail("Q-77", subject=name, sender=f"{name}@{domain}") for name in ("ann", "bob"))
    assert linked(ann, bob, rfq_number="Q-77") == linked(ann, bob, invoice_no="Q-77") == company


def test_a_shipment_number_links_across_senders_and_a_po_number_does_not():
    carrier, forwarder = (mail("HLNT8830145", sender=f"ops@{name}.example") for name in ("carrier", "forwarder"))
    assert linked(carrier, forwarder, bl_number="HLNT8830145")
    assert not linked(carrier, forwarder, po_number="HLNT8830145")
