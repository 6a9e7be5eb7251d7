"""A value must not pass because the mail's other statement of it was the weaker one."""

import pytest

from tests.support.flow import holding
from tests.support.reading import extract

NOTICE = "B/L no: BSF2701884\nVessel: EASTERN STAR\nETA: 20 April 2027\n\nThe vessel arrives in Vigo on {}."
INVOICE = b"Invoice no: AL-77\nDescription,Qty,Unit price,Amount\nGear oil,4,60.00,240.00\nTotal USD,,,240.00\n"


def test_a_sentence_that_gives_another_arrival_holds_the_labelled_one():
    assert extract(NOTICE.format("14 April 2027"), "Shipping advice").fields["eta"].reasons == ["conflict"]
    assert extract(NOTICE.format("20 April 2027"), "Shipping advice").fields["eta"].reasons == []


def test_a_cover_note_with_another_total_holds_the_invoice():
    def with_note(note):
        return extract(note, "Invoice AL-77", files={"invoice.csv": INVOICE})

    assert holding(with_note("Attached is invoice AL-77 for USD 420.00.")) == ["unaccounted"]
    assert with_note("Attached is invoice AL-77 for USD 240.00.").route == "verified"
    assert with_note("Invoice AL-77 is attached. Thank you for your payment of USD 95.00.").route == "verified"


def test_an_invoice_with_prices_but_no_line_read_is_held():
    body = "Invoice no: TT-31\n\nItem: Soil test\nQuantity: 12\nUnit price: 70.00\n\nTotal: NZD 840.00"
    result = extract(body, "Invoice TT-31")

    assert (result.items, holding(result)) == ([], ["unaccounted"])


def test_two_dates_in_a_line_each_keep_their_label():
    body = "Invoice no: BX-12\nIssued 15 Feb 2027 · Due 15 Mar 2027\nTotal: AUD 90.00"
    fields = extract(body, "Invoice BX-12").fields

    assert (fields["invoice_date"].normalized, fields["due_date"].normalized) == ("2027-02-15", "2027-03-15")


def test_a_label_after_a_date_is_not_for_the_next_date():
    fields = extract("订舱号DH2766042，预计3月8日开航，3月16日到港。", "订舱确认").fields

    assert (fields["etd"].normalized, fields["eta"].normalized) == ("2027-03-08", "2027-03-16")


@pytest.mark.parametrize(
    ("terms", "respond_by"),
    [
        ("I need stock on the floor by 7 May and your numbers by 30 March.", "2027-03-30"),
        ("Our tender goes in on 24 March so I need yours by 20 March.", "2027-03-20"),
        ("Quote these and get them to Tulsa by 14 April.", None),
        ("May I hear from you by Friday, 19 March?", "2027-03-19"),
    ],
)
def test_a_date_of_the_goods_or_of_the_buyers_own_bid_is_no_deadline_for_ours(terms, respond_by):
    assert extract(f"Please quote 40 pcs of VX-40.\n\n{terms}").fields["respond_by"].normalized == respond_by


@pytest.mark.parametrize(
    ("terms", "name"),
    [
        ("Payment will be made within 30 days of delivery.", "delivery_date"),
        ("It must reach me by 25 March.", "delivery_date"),
        ("请报价格及交期，3月28日前回复。", "delivery_date"),
        ("Don't send anything to Perth.", "destination"),
        ("配件3月10日寄到那里即可。", "destination"),
        ("Lieferung auf Paletten ist für uns in Ordnung.", "destination"),
    ],
)
def test_words_that_only_resemble_a_term_of_delivery_are_none(terms, name):
    assert extract(f"Please quote 40 pcs of VX-40.\n\n{terms}").fields[name].value is None


def test_the_day_of_a_payment_or_of_leave_is_no_day_of_the_voyage():
    result = extract("B/L no: BSF2701884\n\nBalance is due on 2 April. I'm on leave from 15 March.", "Shipping advice")

    assert (result.fields["eta"].value, result.fields["etd"].value) == (None, None)


def test_a_fiscal_year_is_no_number_of_a_request():
    assert (
        extract("Please quote 40 pcs of VX-40.", "Request for quote - FY28 meters").fields["rfq_number"].value is None
    )
