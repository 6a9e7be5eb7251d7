"""A name that is cut short is a wrong value."""

import pytest

from tests.support.reading import extract

ASKING = "Please quote 200 brackets AB-100."


@pytest.mark.parametrize(
    "company", ["Karoo Pumps (Pty) Ltd", "St Mary's School Ltd", "Four Seasons Catering Ltd", "Jadra Okovi d.o.o."]
)
def test_a_company_is_read_whole(company):
    assert extract(f"{ASKING}\n\nRegards\nAnn Lee\n{company}").fields["buyer_company"].value == company


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("Vessel: HAI XING 18 / 2703S", "vessel", "HAI XING 18"),
        ("Vessel: HAI XING 18 V.2703S", "voyage", "2703S"),
        ("Vessel: HAI XING 118", "vessel", "HAI XING"),
        ("Vessel: MAR DE LUZ", "vessel", "MAR DE LUZ"),
        ("Vessel: AZUL MAR TRADER - 114N", "vessel", "AZUL MAR TRADER"),
        ("Carrier: Opal Shipping", "carrier", "Opal Shipping"),
    ],
)
def test_a_ship_or_carrier_is_read_whole(line, name, value):
    assert extract(f"B/L no: BSF2701884\n{line}\nETA: 2027-03-04", "Shipping advice").fields[name].value == value


def test_payment_terms_keep_every_instalment():
    result = extract(f"{ASKING} We would pay 20% deposit, 50% on loading, 30% on arrival.")
    assert result.fields["payment_terms"].value.endswith("20% deposit, 50% on loading, 30% on arrival")


def test_a_full_name_wins_over_its_initials():
    body = f"{ASKING}\n\nRegards\nJ. Holler\n\nJens Holler\nPurchasing"
    assert extract(body, From="Jens Holler <jh@buyer.example>").fields["contact_name"].value == "Jens Holler"


def test_a_buyer_who_forwards_a_colleague_known_only_by_name_is_the_contact():
    note = "Please quote for the list below.\n\nRegards\nNaomi Osei\n\n"
    inner = (
        f"-----Original Message-----\nFrom: Colin Marsh\nSent: 8 March 2027\nTo: Naomi\n\n{ASKING}\n\nRegards\nColin"
    )
    result = extract(note + inner, "FW: brackets", From="Naomi Osei <naomi@buyer.example>")
    assert result.fields["contact_name"].value == "Naomi Osei"


def test_price_breaks_take_no_name_from_words_far_from_their_code():
    body = "Könnt ihr uns für den Glastiegel 50 ml (Art. GT-500) in Weiß Preise für 1.000 / 2.000 Stück schicken?"

    assert [item["product"].value == "schicken" for item in extract(body).items] == [False, False]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("Please quote 500 bags with handles.", "bags with handles"),
        ("Merci de chiffrer 40 bidons d'huile pour engrenages.", "huile pour engrenages"),
    ],
)
def test_a_name_keeps_what_it_is_for_or_fitted_with(body, name):
    assert extract(body).items[0]["product"].value.endswith(name)


def test_a_chinese_line_number_is_no_part_of_the_name():
    result = extract("请报价：\n一、帆布，800米；\n二、府绸，650米。")

    assert [item["product"].value for item in result.items] == ["帆布", "府绸"]


@pytest.mark.parametrize(("line", "name"), [("ADVANCE SHIP NOTICE", "vessel"), ("To: Tolva Ltd", "port_of_discharge")])
def test_a_title_or_an_addressee_is_no_ship_or_port(line, name):
    assert extract(f"{line}\n\nB/L no: BSF2701884\nETA: 2027-03-04", "Shipping advice").fields[name].value is None


def test_payment_terms_end_with_their_sentence():
    result = extract(f"{ASKING} Payment 100% advance by T/T. Please revert soon.")
    assert result.fields["payment_terms"].value == "100% advance by T/T"


@pytest.mark.parametrize("place", ["Da Nang", "Dar es Salaam", "Santa Maria da Feira"])
def test_a_place_keeps_its_small_words(place):
    assert extract(f"{ASKING} Terms are CIF {place}.").fields["destination"].value == place


def test_a_bare_size_is_no_name():
    assert extract("Please quote the brace:\nSmall (AB-300-S) - 120\nLarge (AB-300-L) - 180").route == "review"


def test_a_tracking_number_keeps_its_last_group():
    result = extract("Tracking is AL 5520 8841 07 and it arrives on 5 March.", "Shipping advice")
    assert result.fields["tracking_number"].value == "AL 5520 8841 07"
