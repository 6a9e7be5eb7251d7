"""Wordings that a scanner misreads with confidence. Each must be read rightly or held."""

import pytest

from tests.support.flow import holding
from tests.support.reading import check, extract, lines, verdict


@pytest.mark.parametrize(
    "body",
    [
        "For six greenhouses, please quote 40 vent motors and 12 sensors.",
        "Please quote 25 strimmer heads, grey, 43 teeth and 6 guards.",
        "Please quote 9 cable drums, 12 m, galvanised, and 30 glands.",
        "Please quote 14 sump pumps of 24 V and 3000 LPH.",
        "Please quote:\n- 30 desks\n- 5 storage units with 12 trays each",
        "Please quote 90 stools and 15 4ft 2in benches.",
        "Please quote 70 lanyards, and some badge holders.",
        "Please quote 70 lanyards, a badge printer and 200 cards.",
        "Please quote 70 lanyards. Add the clips to that.",
        "Please quote either 25 or 35 awnings; we haven't agreed yet.",
        "Please price:\n* Sheet lead, 14 rolls\n* Copper fixing clips - number to follow once we have measured",
        "Please quote 70 lanyards LY-200. While you are at it I fancy six badge printers.",
        "Looking for a price on labels. Can you quote for 2,000 and for 5,000 so I can see the difference?",
        "Please quote between 20 and 35 pumps BX-200.",
        "Please quote between 20 and 500 pumps BX-200.",
        "Please quote between 20 pcs and 35 pcs of pump BX-200.",
        "Brauche Preise für eine Terrasse, 85 qm:\n40 Pakete Dielen\n12 Kartons Schrauben",
        "你好，车间新装了3台空压机，想补些配件。\n油滤要20个。",
    ],
)
def test_a_line_of_no_plain_shape_is_held(body):
    assert extract(body).route == "review"


def test_another_reader_settles_a_line_that_the_scanner_only_guessed():
    body = "Please quote 25 strimmer heads, grey, 43 blades and 6 guards."
    pairs = [("strimmer heads", "25"), ("blades", "43"), ("guards", "6")]
    result = check(body, *({"product": name, "quantity": (count, f"{count} {name}")} for name, count in pairs))
    assert verdict(extract(body).items[1]["quantity"]) == ("review", "unclear_line")
    assert result.route == "verified"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "Please quote 8 harnesses to EN 361, and 45 karabiners.",
            [("harnesses to EN 361", "8"), ("karabiners", "45")],
        ),
        ("Bitte um Angebot:\n- 15 Karton Dübel à 500 Stück", [("Dübel à 500 Stück", "15")]),
        ("请报价：床单420条，浴巾800条。", [("床单", "420"), ("浴巾", "800")]),
    ],
)
def test_a_plain_line_passes(body, expected):
    result = extract(body)
    assert (lines(result), result.route) == (expected, "verified")


@pytest.mark.parametrize("name", ["round bar 34CrNiMo6", "tyres 385/65R22.5", 'hose 1-3/4" bore', "gas R410A"])
def test_a_grade_or_size_stays_in_the_name(name):
    [item] = extract(f"Please quote 40 pcs {name}.").items
    assert (item["part_number"].value, item["product"].value) == (None, name)


def test_a_number_that_is_taken_back_is_a_revision():
    result = extract("Please quote 12 hoists HX-200. Scrap the 12, it's 20.")
    assert (lines(result), holding(result)) == ([("HX-200", "20")], ["quantity_revised"])


def test_a_list_that_was_not_attached_is_missed():
    assert holding(extract("Please quote 40 hinges, and the attached list.")).count("attachment_missing") == 1


def test_a_numbered_clause_gives_no_role_to_the_table_below_it():
    body = "Please quote.\n\n1. More may be ordered later.\n\nPart no   Description   Qty\nAB-100    Bracket       200"
    assert lines(extract(body)) == [("AB-100", "200")]


@pytest.mark.parametrize(
    "heading",
    [
        "Ref,Catalogue no.,Description,Qty",
        "Sr. No.,Cat. No.,Description,Qty",
        "Item,Material,Text,Qty",
        "Line,Article,Yarn,Qty",
    ],
)
def test_the_column_of_codes_is_found(heading):
    data = f"{heading}\nA,AB-100,Angle bracket,200\nB,CD-200,Butt hinge,50\n".encode()
    assert lines(extract("Please quote the attached.", files={"list.csv": data})) == [
        ("AB-100", "200"),
        ("CD-200", "50"),
    ]


@pytest.mark.parametrize(
    ("words", "field", "value"),
    [
        ("Thanks in advance.", "payment_terms", None),
        ("I need it by 9 April for the board.", "delivery_date", None),
        ("Our fitter arrives on 9 April.", "delivery_date", None),
        ("CIF Nuku'alofa.", "destination", "Nuku'alofa"),
        ("Deliver to El Paso.", "destination", "El Paso"),
        ("Contact: Ines Roth\n\nRegards\nVergabestelle", "contact_name", "Ines Roth"),
    ],
)
def test_a_value_needs_words_that_say_what_it_is(words, field, value):
    assert extract(f"Please quote 200 brackets AB-100.\n\n{words}").fields[field].value == value


def test_a_buyer_who_forwards_a_colleague_is_the_contact():
    body = (
        "Please quote for the list below.\n\nRegards\nAna Lind\n\n---------- Forwarded message ---------\n"
        "From: Bo Ek <bo@buyer.example>\nDate: Mon, 1 Mar 2027 at 09:00\nSubject: parts\n\nWe need 200 brackets.\n\nBo"
    )
    result = extract(body, "Fwd: parts", From="Ana Lind <ana@buyer.example>")
    assert (result.fields["contact_name"].value, lines(result)) == ("Ana Lind", [("brackets", "200")])


def test_a_shared_free_mail_service_makes_no_colleague():
    body = (
        "One for you.\n\nRegards\nAna Lind\n\n---------- Forwarded message ---------\nFrom: Bo Ek <bo@gmail.com>\n"
        "Date: Mon, 1 Mar 2027 at 09:00\nSubject: parts\n\nPlease quote 200 brackets.\n\nRegards\nBo Ek"
    )
    assert extract(body, "Fwd: parts", From="Ana Lind <ana@gmail.com>").fields["contact_name"].value == "Bo Ek"


def test_a_terse_notice_keeps_its_number_and_the_whole_name_of_its_ship():
    fields = extract("Booking no: NB-204177\nVessel: NORDIC SWIFT\nPOL: Ningbo", "Booking confirmation").fields
    assert (fields["booking_number"].value, fields["vessel"].value) == ("NB-204177", "NORDIC SWIFT")


def test_a_request_is_not_lost_for_sounding_like_office_mail():
    result = extract("After the survey our volunteers would like a price for roughly 300 posts.", "Fencing")
    assert (result.kind, result.route != "ignored") == ("rfq", True)


def table(heading):
    data = f"Part no,Description,{heading}\nAB-100,Bracket,200,120\nCD-200,Hinge,350,400\n".encode()
    return extract("Please quote the attached.", files={"list.csv": data})


def test_an_earlier_order_is_not_the_quantity():
    result = table("Qty,Prev order qty")
    assert (lines(result), result.route) == ([("AB-100", "200"), ("CD-200", "350")], "verified")


def test_a_quantity_heading_with_an_unknown_word_is_held():
    assert table("Qty,Scrapped order qty").route == "review"


def test_columns_of_was_and_now_are_a_revision():
    result = table("Was,Now")
    assert (lines(result), set(holding(result))) == ([("AB-100", "120"), ("CD-200", "400")], {"quantity_revised"})


@pytest.mark.parametrize("heading", ["Qty,", "Pcs per plant,Pcs total", "Pcs/machine,Pcs total", "L,XL"])
def test_a_second_column_that_may_be_a_quantity_is_read_rightly_or_held(heading):
    result = table(heading)
    assert result.route == "review" or lines(result) == [("AB-100", "120"), ("CD-200", "400")]


def test_columns_of_price_breaks_pass():
    data = b"Part no,Description,Qty 1,Qty 2\nAB-100,Bracket,100,500\n"
    result = extract("Please quote the attached.", files={"list.csv": data})
    assert (lines(result), result.route) == ([("AB-100", "100"), ("AB-100", "500")], "verified")


def test_a_total_that_the_packs_do_not_make_is_held():
    body = "Please quote insoles TP-08: 20 cartons of 400 pairs, {} pairs in total."
    assert [extract(body.format(total)).route for total in ("8,000", "6,000")] == ["verified", "review"]


def test_a_price_cell_that_is_no_plain_number_holds_the_list():
    data = b"Part no,Description,Qty,Target price\nAB-100,Bracket,200,2.85E+00\n"
    result = extract("Please quote the attached.", files={"list.csv": data})
    assert (result.route, result.items[0]["target_price"].value) == ("review", None)


def test_a_reply_that_sounds_like_stock_still_revises_the_quoted_request():
    body = "We're down to 28 poles.\n\nOn 1 March, Ana Lind wrote:\n> Please price 36 signal poles SP-114."
    result = extract(body, "Re: poles")
    assert (lines(result), holding(result)) == ([("SP-114", "28")], ["quantity_revised"])
