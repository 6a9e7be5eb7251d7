"""A line must not vanish because its count was taken for something else."""

import pytest

from tests.support.reading import extract, lines


@pytest.mark.parametrize(
    ("body", "skipped"),
    [
        ("Please quote:\n600 pairs grip socks\n250 mesh bibs", "250 mesh bibs"),
        ("Please quote:\n* Trolley ...... 3\n* Bain-marie mobile ...... 4\n* Tray ...... 600", "Bain-marie"),
        ("请报价\n洗车液 20L装 60桶\n高压水枪 18把\n轮毂刷 45个", "洗车液"),
        ("Please quote:\nValve\tVM-12W\t6\nSight glass\tMB-200\t#REF!\nSteam trap\tTV-2F\t15", "Sight glass"),
        ("We invite your quotation, ref Q-1, for 3,400 metres of tape and 170 kits of flux.", "3,400"),
    ],
)
def test_a_line_is_read_or_shown_as_left_over(body, skipped):
    result = extract(body)
    shown = [flag.quote for flag in result.flags if flag.code == "unaccounted"]
    read = [field.quote for item in result.items for field in item.values() if field.quote]
    assert any(skipped in words for words in shown or read)


def test_a_size_under_an_item_is_no_line():
    assert extract("Please quote:\nProduct: boiler\nQuantity: 4\nCapacity: 24 kW").route == "verified"


def test_an_added_count_that_equals_the_number_of_lines_is_a_line():
    body = "Please quote:\n- 80 gloves\n- 144 tapes\n- 20 sleeves\n\nP.S. Please also quote 3 armrests."
    assert lines(extract(body))[-1] == ("armrests", "3")


def test_a_thing_that_usually_sets_the_scene_can_be_asked_for():
    result = extract("Please quote 48 beds and 30 lanterns.")
    assert [count for _, count in lines(result)] == ["48", "30"]


@pytest.mark.parametrize(
    "body",
    [
        "Please quote: floor sealer 30 litres, white spirit 20 litres, mop heads 6 boxes.",
        "For the yard, grit salt, 90 kg. Please also quote 6 boxes of shovels.",
        "Please quote clamp CL-204 in amount 80 pieces and for garden hose, green, in amount 150 m.",
        "need a price on three dozen long tent pegs and 12 boxes of guy ropes, item GR-410. ship to Dover",
        "Please quote green tea, 40 bags. Separately, and less urgent, smoked rooibos blend, 5 bags.",
        "Please quote:\n- 14 oak stair treads\n- free-standing newel posts, quantity to follow",
        "Please quote 45 choir robes. Stoles, purple, the same number.",
        "Need a price on 30 gate hinges, and latches too but I haven't counted the gates.",
        "Bitte bieten Sie uns 80 Gläser an. Deckel in gleicher Anzahl.",
        "Please quote 20 tents. We will be needing some folding tables as well.",
        "Pouvez-vous chiffrer une tondeuse TD-900, pour laquelle nous visons 4 000 €, et deux bacs BC-1000 ?",
        "请报价：两台空压机，型号KY-4；配套一套干燥机，型号GZ-8。",
        "需要纸杯300个。吸管也请报个价。",
        "Could you quote 80 ratchet straps, 5 m, RS-550, and 40 hooks, HK-325?",
    ],
)
def test_a_line_that_was_taken_for_part_of_another_holds_the_mail(body):
    assert extract(body).route == "review"


def test_a_volume_inside_a_name_is_its_size():
    result = extract("Please quote 36 oak barrels 225 L, medium toast.")

    assert (result.route, [item["quantity"].normalized for item in result.items]) == ("verified", ["36"])


def test_long_lettered_entries_are_not_one_wrapped_line():
    body = """Please quote:
a. Oak plank flooring, brushed and oiled, tongue and groove, 340 sqm
b. Acoustic underlay with a vapour barrier on one side, 420 sqm
c. Flooring adhesive FA-15, 48 drums"""

    assert [(name.split()[0], count) for name, count in lines(extract(body))] == [
        ("Oak", "340"),
        ("Acoustic", "420"),
        ("FA-15", "48"),
    ]


def test_a_remark_with_another_total_holds_its_row():
    sheet = b"Part no,Description,Qty,Remarks\nES-306,Sling,40,\nET-228,Strop,12,20 in total\n"

    assert extract("Please quote.", files={"list.csv": sheet}).needs_review == ["items[1].quantity"]


def test_a_first_mail_that_sets_terms_is_no_chaser():
    body = "We want the same blinds as upstairs, but haven't had them measured. Delivery on 13 May. Reply by 2 April."

    assert extract(body, "Blinds").route == "review"


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("Please quote 200 steel brackets and 50 bar stools.", "50"),
        ("Please quote 30 taps and 8 wall-hung boilers.", "8"),
        ("Please quote 40 spears and 120 euro kegs.", "120"),
        ("Please quote 60 scoops and 20 sample trays.", "20"),
        ("Please quote 6 oak caskets, 12 wall units and 4 trestles.", "12"),
        ("Please quote:\n- 14 pumps\n- 8 settling tanks\n- 30 valves", "8"),
        ("请报价：机柜4台，PDU8个。", "8"),
    ],
)
def test_a_count_that_a_word_of_its_name_would_hide_is_read_or_held(body, count):
    result = extract(body)

    assert result.route == "review" or count in [quantity for _, quantity in lines(result)]


def test_a_size_before_a_name_is_no_count_if_one_follows():
    result = extract("Please quote 50 mm ball valves, 20 pcs.")

    assert (result.route, len(result.items)) == ("verified", 1)


def test_a_vendor_number_is_no_count():
    assert extract("VENDOR 583017 ACME SUPPLY\n\nPlease quote 40 pcs of VX-40.").route == "verified"


@pytest.mark.parametrize(
    "body",
    [
        "Please quote:\n\n7 side awnings 2 m, yellow\n7 oak worktops",
        "Please quote these two:\n\nAudio codec TL-3104 - 2,000 pcs\nStereo jack SJ-3523 - qty TBC",
        "请报价：拖鞋2000双，牙具套装1500套。",
        "Our season opens on 15 May. 9 awnings are needed. Please also quote 4 worktops.",
        # One of two things in a sentence must not be explained away.
        "What can you do on 24 solid tyres 7.00-12 and 24 press-on tyres 18x7x12?",
        "Let's get a price: 8,000 amber glass jars 120 ml and 8,000 aluminium lids.",
        "Gerne hätten wir eine Offerte für 120 Packungen Sauger SS-15 sowie 30 Schachteln Mundschutz MS-3.",
        # A second count, whatever its unit or link.
        "Please quote thread, item PA-20: 200 hanks / 600 hanks.",
        "Please quote stem seal, item PA-81: 12 boxes / 60 boxes.",
        "Was kosten Schlitzrinnen, Art. PA-70, bei 40 bzw. 200 Stück?",
        "Please quote 24 walker boots with 72 liners to match.",
        "Please quote 12 ankle braces (and 36 straps if you have them).",
        "Please quote:\n- Plunger seal PA-57: 60 black / 120 white",
        "Please quote:\nload pins (PA-22) 12 skeins\nbinding wire 12 skeins",
        "Please quote 150 panels (PA-53). 150 coin changers would be useful too.",
    ],
)
def test_a_second_line_is_read_or_holds_the_mail(body):
    result = extract(body)

    assert result.route == "review" or len(result.items) == 2


def test_a_feature_that_is_no_multiple_of_the_count_is_no_line():
    assert extract("Please quote 8 sprockets with 21 teeth, ref. SP-21.").route == "verified"


@pytest.mark.parametrize("hedge", ["The quantity is not final yet.", "Quantities may still change."])
def test_a_count_that_is_not_final_holds_the_mail(hedge):
    assert extract(f"Please quote 200 pcs gate valve GV-50. {hedge}").route == "review"
