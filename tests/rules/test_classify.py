import pytest

from tests.support.reading import extract


@pytest.mark.parametrize(
    ("subject", "body", "headers", "intent"),
    [
        ("Automatic reply: RFQ 7", "I am away.", {}, "auto_reply"),
        ("RFQ 7", "Back on Monday.", {"Auto_Submitted": "auto-replied"}, "auto_reply"),
        ("Steel prices", "Mills want 40 more a tonne.", {"List_Unsubscribe": "<mailto:x@news.example>"}, "newsletter"),
        ("Bearings", "We can offer 5000 pcs 6204-2RS at USD 0.29. Send us your inquiry.", {}, "offer"),
        ("Order confirmation 88", "Thank you for your order of 20 boxes.", {}, "confirmation"),
        ("Re: RFQ 7", "Any update on this?", {}, "chaser"),
        ("Lunch", "Pizza in the canteen at noon.", {}, "office"),
        ("Re: RFQ 7", "We can offer 24 valves at 86.00 GBP each.", {"From": "jo@desk.example"}, "own_quote"),
    ],
)
def test_mail_that_asks_for_nothing_is_ignored(subject, body, headers, intent):
    result = extract(body, subject, **headers)
    assert (result.kind, result.route, result.intent) == ("other", "ignored", intent)


@pytest.mark.parametrize(
    ("subject", "body", "headers", "kind"),
    [
        ("Invitation to quote", "Log in to the portal to see RFQ 5521.", {}, "rfq"),
        ("hello", "Any chance of 40 pcs of the blue ones", {}, "rfq"),
        (
            "Richiesta",
            "Buongiorno, vorremmo ricevere per favore una quotazione "
            "relativa a 300 cuscinetti radiali, consegna presso nostro magazzino.",
            {},
            "rfq",
        ),
        ("Our order", "Please find our purchase order attached.", {}, "other"),
        ("Re: tubing", "We withdraw our enquiry.", {}, "other"),
        ("Your shipment", "Your container was rolled and there is no new vessel yet.", {}, "shipping"),
    ],
)
def test_possible_business_is_held_and_never_ignored(subject, body, headers, kind):
    result = extract(body, subject, **headers)
    assert (result.kind, result.route) == (kind, "review")


@pytest.mark.parametrize(
    "headers", [{"Auto_Submitted": "auto-generated"}, {"List_Unsubscribe": "<mailto:x@erp.example>"}]
)
def test_a_request_sent_by_a_machine_is_still_a_request(headers):
    assert extract("Please quote 350 pcs of VX-40.", **headers).route == "verified"


def test_thanks_for_a_quote_is_no_new_request():
    assert extract("Thank you for your quotation for 120 chairs and 60 tables.", "Chairs").route != "verified"


@pytest.mark.parametrize(
    "headers",
    [
        {"From": "ana@gmail.com", "To": "desk@gmail.com"},
        {"From": "ana@buyer.example", "Cc": "boss@buyer.example"},
    ],
)
def test_a_buyer_is_not_taken_for_a_colleague(headers):
    assert extract("Please quote 350 pcs of VX-40.", **headers).route == "verified"


def test_an_office_word_does_not_hide_a_list_of_goods():
    assert extract("For the Christmas party:\n- 200 mugs MG-110\n- 50 trays TR-220", "Party").route == "review"


def test_a_footer_on_unsubscribing_does_not_make_a_request_a_newsletter():
    body = "I'd like a quote on powder.\n\nPolyester powder in black, 3,500 kg.\n\nReply with the word unsubscribe."
    assert extract(body, "Powder").kind == "rfq"


def test_a_bill_in_plain_words_is_held():
    result = extract("My bill for the roof comes to £640. Please pay it within 14 days.", "Last week")

    assert (result.kind, result.route) == ("invoice", "review")


def test_a_buyer_who_boasts_like_a_seller_is_not_ignored():
    body = (
        "We are a leading manufacturer. Our factory needs your quote for:\n- 48 pcs housing SN-516\n- 24 pcs bush TL-30"
    )

    assert extract(body, "Housings").kind == "rfq"
