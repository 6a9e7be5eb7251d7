import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.flow import holding
from tests.support.reading import extract, lines

TWO_LINES = [("AB-100", "200"), ("CD-200", "1500")]


@pytest.mark.parametrize(
    "body",
    [
        "Please quote 200 AB-100 brackets and 1,500 CD-200 hinges.",
        "Please quote:\n- 200 x bracket AB-100\n- Hinge 40 x 60, CD-200 - 1,500 pcs",
        "Please quote:\n\nPart no   Description   On hand   Qty\n"
        "AB-100    Bracket       7         200\nCD-200    Hinge         9         1,500",
        "Please quote\nPart number: AB-100\nQuantity: 200\n\nPart number: CD-200\nQuantity: 1500",
        "Please quote 200 brackets AB-100.\n\nRegards\nAna Lind\n\nPS: also 1500 pcs of hinge CD-200.",
        "Wir bitten um ein Angebot über 200 Stück Winkel AB-100 und 1.500 Scharniere CD-200.",
        "Necesitamos precio de 200 escuadras AB-100 y 1.500 bisagras CD-200, por favor.",
        "Merci de nous chiffrer 200 équerres AB-100 et 1 500 charnières CD-200 pour notre atelier.",
        "请报价：\n1、支架 AB-100，200个\n2、铰链 CD-200，一千五百个",
    ],
)
def test_one_request_in_many_forms(body):
    result = extract(body)
    assert (lines(result), result.route) == (TWO_LINES, "verified")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_one_list_however_it_is_saved(separator, encoding):
    rows = [
        ["Spares for spring"],
        [],
        ["QTY", "PART NO", "DESCRIPTION"],
        ["200", "AB-100", "Équerre"],
        [],
        ["1500", "CD-200", "Hinge"],
        ["1700", "", "Total"],
    ]
    data = "\r\n".join(map(separator.join, rows)).encode(encoding)
    result = extract("Please quote the attached.", files={"list.csv": data})
    assert (lines(result), result.route) == (TWO_LINES, "verified")
    assert result.items[0]["quantity"].location.file == "list.csv"


def test_breaks_stated_once_apply_to_every_part():
    result = extract("Please quote 100, 500 and 1000 pcs each of:\n\n- AB-100 bracket\n- CD-200 hinge")
    assert lines(result) == [(code, count) for code in ("AB-100", "CD-200") for count in ("100", "500", "1000")]
    assert result.route == "verified"


def test_a_quantity_stays_in_the_unit_ordered():
    quantity = extract("Please quote 10 boxes of 100 wood screws.").items[0]["quantity"]
    assert (quantity.normalized, quantity.unit, quantity.pack_size) == ("10", "box", "100")


def test_the_fields_of_a_request():
    body = (
        "Our ref: AL-2291\n\n"
        "Please quote 200 brackets, DAP Gdynia. We need them by 9 April and your price by 5 March.\n"
        "Payment: 30 days net\n\nRegards\nAna Lind\nBuyer Tools Ltd"
    )
    assert {name: field.normalized for name, field in extract(body).fields.items()} == {
        "buyer_company": "Buyer Tools Ltd",
        "contact_name": "Ana Lind",
        "rfq_number": "AL-2291",
        "respond_by": "2027-03-05",
        "delivery_date": "2027-04-09",
        "destination": "Gdynia",
        "incoterm": "DAP",
        "payment_terms": "30 days net",
    }


@pytest.mark.parametrize(
    ("body", "html"),
    [
        ("Please quote 200 brackets AB-100. Actually, make that 350.", False),
        ("Please quote 350 brackets AB-100 instead of 200.", False),
        ("Please quote 200 brackets AB-100.\n\nThe boss reckons on 350 brackets.", False),
        (
            "Please quote 350 brackets AB-100.\n\nOn 1 March, Ana Lind wrote:\n> Please quote 200 brackets AB-100.",
            False,
        ),
        ("<p>Please quote:</p><ul><li>Bracket AB-100: <s>200</s> 350 pcs</li></ul>", True),
        ("请报价支架AB-100，200个。\n\n数量改为350个。", False),
    ],
)
def test_a_revision_is_held_with_its_old_and_new_words(body, html):
    result = extract(body, html=html)
    [flag] = [flag for flag in result.flags if flag.code == "quantity_revised"]
    assert (lines(result), result.route, flag.field) == ([("AB-100", "350")], "review", "items[0].quantity")
    assert "200" in flag.old.quote
    assert "350" in flag.quote


def test_the_body_overrides_its_attachment():
    files = {"list.csv": b"Part no,Description,Qty\nAB-100,Bracket,200\nCD-200,Hinge,1500\n"}
    result = extract("Please quote the attached, but the hinges should be 900.", files=files)
    assert (lines(result), holding(result)) == ([("AB-100", "200"), ("CD-200", "900")], ["quantity_revised"])


@pytest.mark.parametrize(
    "body",
    [
        "Please quote 100 gaskets GK-55 and a spare pump.",
        "Please quote 100 gaskets GK-55.\n\nThrow in 20 pcs of the small ones.",
        "Please quote:\n- 100 gaskets GK-55\n- Seal kit SK-210",
        "Please quote 300-400 pcs of gasket GK-55.",
        "Please quote 1.250 kg of bronze bar.",
        "Please quote 50 each of the red and blue mugs.",
        "Please quote 15,000 (fifty thousand) cartons CZ-505.",
    ],
)
def test_what_cannot_be_read_in_full_is_held(body):
    assert extract(body).route == "review"


def test_a_subject_that_disagrees_with_the_body_is_held():
    assert extract("Please quote 30 paddles PX-360.", "Quote 300 paddles").route == "review"


def test_a_cancelled_line_is_no_item():
    result = extract("Please quote:\n- 200 brackets AB-100\n- 80 latches EF-300 (cancelled)\n- 1500 hinges CD-200")
    assert (lines(result), holding(result)) == (TWO_LINES, ["line_cancelled"])


def test_a_changed_arrival_shows_both_dates():
    result = extract("B/L ORL2604418: the ETA is now 2 April instead of 24 March.", "Shipment update")
    [flag] = result.flags
    assert (flag.code, flag.old.value, result.fields["eta"].normalized) == ("eta_changed", "24 March", "2027-04-02")


WORDS = (
    "quote|200|1.500|pcs|x|AB-100|bolts|and|of|not|instead of|Qty:|by|5 March|$2.50|(|)|,|.|\n|\n- |\t|"
    "to|Leeds|FOB|ETA|B/L|Total|Invoice|数量|三百个|改为|>|/|k"
)


@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=40))
def test_any_text_gives_a_result_whose_quotes_are_in_the_mail(words):
    body = " ".join(words)
    result = extract(body)
    assert "failed" not in holding(result)
    assert all(field.quote in body for _, field in result.walk() if field.answered and field.location.part == "body")


@pytest.mark.parametrize("cell", ["1.2E+3", "-40", "500/year", "#UNCALCULATED"])
def test_a_quantity_cell_that_is_no_plain_count_holds_the_list(cell):
    data = f"Part no,Description,Qty\nAB-100,Bracket,200\nCD-200,Hinge,{cell}\n".encode()
    assert extract("Please quote the attached.", files={"list.csv": data}).route == "review"


def test_a_cell_too_long_to_read_holds_the_list():
    data = f"Part no,Description,Qty\nAB-100,Bracket,200 pcs {'or so ' * 300}\n".encode()
    result = extract("Please quote the attached.", files={"list.csv": data})
    assert "too_long" in result.items[0]["quantity"].reasons


def test_one_word_does_not_remove_a_line_from_a_list():
    result = extract("Please quote:\nThe Crescent: 90 x poinsettia\nThe Old Mill: 40 x wreath")
    assert result.route == "review"


def test_the_number_of_a_request_is_no_quantity():
    result = extract("Please quote 200 pcs of VX-40 ball valve.", "RFQ 7720 valves")
    assert (result.fields["rfq_number"].value, result.route) == ("7720", "verified")


def test_a_person_is_no_company_for_sharing_its_name():
    body = "Bitte um ein Angebot für 200 Winkel AB-100.\n\nMit freundlichen Grüßen\nJörg Müller"
    assert extract(body, From="k@mueller.example").fields["buyer_company"].value is None
