from datetime import date

import pytest

from connectors.mail.body import dates
from rules.document import Address, Zone
from tests.support.mail import body, eml, read, zoned

BLOCKS = [
    ("FW", "From: Li Na <li@far.example>\nSent: Monday, March 1, 2027 9:00 AM\nTo: Ana\nSubject: Bolts"),
    ("WG", "Von: Li Na [mailto:li@far.example]\nGesendet: Montag, 1. März 2027 09:00\nAn: Ana\nBetreff: Bolts"),
    ("RV", "De: Li Na <li@far.example>\nEnviado el: lunes, 1 de marzo de 2027 9:00\nPara: Ana\nAsunto: Bolts"),
    ("TR ", "De : Li Na <li@far.example>\nEnvoyé : lundi 1 mars 2027 09:00\nÀ : Ana\nObjet : Bolts"),
    ("转发", '发件人： "Li Na"<li@far.example>\n发送时间： 2027年3月1日 9:00\n收件人： Ana\n主　题： Bolts'),
    ("[EXT] Fwd", "*From:* Li Na <li@far.example>\n*Date:* 1 Mar 2027\n*To:* Ana;\nBo\n*Subject:* Bolts"),
]


def new_text(part):
    return " ".join(part.masked(Zone.QUOTED, Zone.FORWARDED, Zone.SIGNATURE).split())


@pytest.mark.parametrize(("prefix", "block"), BLOCKS)
def test_a_header_block_opens_a_forward_when_the_subject_says_so(prefix, block):
    text = f"For you.\n\nRegards\nAna\n\n{block}\n\nPlease quote 500 pcs.\n\nBest regards\nLi Na"
    document = read(eml(text, subject=f"{prefix}: Bolts"))
    part = document.part("body")
    assert (new_text(part), zoned(part, Zone.HEADER), zoned(part, Zone.QUOTED)) == ("For you.", [block], [])
    assert zoned(part, Zone.SIGNATURE) == ["Regards\nAna", "Best regards\nLi Na"]
    assert document.author == Address("li@far.example", "Li Na")
    assert document.forwarded_date.date() == date(2027, 3, 1)


@pytest.mark.parametrize("block", [block for _, block in BLOCKS])
def test_the_same_block_opens_history_in_a_reply(block):
    document = read(eml(f"Make it 600.\n\n{block}\n\n500 pcs", subject="RE: FW: Bolts"))
    assert zoned(document.part("body"), Zone.QUOTED) == [f"{block}\n\n500 pcs"]
    assert document.forwarded_from is None


@pytest.mark.parametrize(
    "line",
    [
        "On Mon, 1 Mar 2027 at 09:00, Bo <bo@desk.example> wrote:",
        "On Mon, 1 Mar 2027 at 09:00, Bo <\nbo@desk.example>\nwrote:",
        "Am 01.03.2027 um 09:00 schrieb Bo:",
        "El lun, 1 mar 2027 a las 9:00, Bo escribió:",
        "Le 1 mars 2027 à 09:00, Bo a écrit\xa0:",
        "在 2027-03-01 09:00:00，Bo 写道：",
        "Bo <bo@desk.example> 于2027年3月1日周一 09:00写道：",
        "2027年3月1日(月) 9:00 Bo <bo@desk.example>:",
        "-----Original Message-----",
    ],
)
@pytest.mark.parametrize("prefix", ["> ", ""])
def test_an_attribution_opens_history(line, prefix):
    part = body(f"Make it 600.\n{line}\n{prefix}500 pcs", subject="Re: RFQ")
    assert (new_text(part), zoned(part, Zone.HEADER)) == ("Make it 600.", [line])


@pytest.mark.parametrize(
    "text",
    [
        "Booked.\n\nFrom: Shanghai\nTo: Hamburg\nDate: 3 May 2027\n\n2 x 40HC",
        "On 3 May 2026 our engineer wrote:\nwe need 500 pcs",
        "Bolts\n----------\n500 pcs\n__________\n20 nuts",
        "Prices for\n>500 pcs\n>1000 pcs",
        "Dear all,\n\nFrom: Ana Ruiz\nTo: Sales\nDate: 1 March 2027\nSubject: RFQ 55\n\n500 pcs",
        "Our list\n--\nBearing 6204 40\nSeal 12",
        "Original\nparts only, 500 pcs",
    ],
)
def test_what_only_resembles_history_is_new_text(text):
    assert body(text).marks == []


def test_answers_between_quoted_lines_are_new_text():
    text = "On 1 Mar 2027 09:00, Bo wrote:\n> How many?\n600 pcs\n> Colour?\n>\n> Regards\n> Bo\nBlack"
    part = body(text, subject="Re: RFQ")
    assert (new_text(part), zoned(part, Zone.SIGNATURE)) == ("600 pcs Black", ["> Regards\n> Bo"])


def test_a_forward_in_quote_marks_is_not_history():
    text = "See below.\n\n> Begin forwarded message:\n>\n> From: Li <li@far.example>\n> Subject: Bolts\n>\n> 500 pcs"
    document = read(eml(text))
    assert (zoned(document.part("body"), Zone.QUOTED), document.author.email) == ([], "li@far.example")


def test_history_inside_a_forward_is_history_and_not_its_author():
    older = "From: Bo <bo@else.example>\nSent: 1 March 2027\nSubject: Bolts\n\n200 pcs"
    document = read(eml(f"{BLOCKS[0][1]}\n\n500 pcs\n\n{older}", subject="FW: Bolts"))
    assert (zoned(document.part("body"), Zone.QUOTED), document.author.email) == ([older], "li@far.example")


def test_the_author_of_a_forwarded_forward_is_the_innermost():
    outer = "From: Bo <bo@else.example>\nSent: 2 March 2027\nSubject: FW: Bolts"
    assert read(eml(f"{outer}\n\nFYI\n\n{BLOCKS[0][1]}\n\n500 pcs", subject="FW: FW: Bolts")).author.name == "Li Na"


def test_a_buyer_who_forwards_our_own_mail_stays_the_author():
    text = "Same again.\n\nFrom: sales@desk.example\nSent: 1 March 2027\nSubject: Offer\n\n500 pcs"
    assert read(eml(text, subject="FW: Offer")).author.email == "ana@buyer.example"


@pytest.mark.parametrize(
    "signature",
    [
        "Thanks & best regards,\nAna\nUnit 14, Mill Road\nTel +44 20 7946 0000",
        "Thanks, Ana",
        "Cordialement\nAna\n12 rue Haute\n49300 Cholet",
        "Mit freundlichen Gruessen\nAna",
        "Saygılarımla / Best regards\nAna",
        "-- \nPurchasing",
        "Ana Ruiz | Buyer\nBuyer Ltd",
        "顺祝商祺！\n王喆",
        "Sent from my iPhone",
        "Regards\nAna\n\nThis mail is confidential and is meant for the named reader only.",
    ],
)
def test_a_signature_runs_from_the_sign_off(signature):
    assert zoned(body(f"Please quote 500 pcs.\n\n{signature}"), Zone.SIGNATURE) == [signature]


@pytest.mark.parametrize(
    "after",
    [
        "PS: also the blue ones",
        "P.S. 20 more",
        "另外再加200个",
        "- Hex bolt, 500",
        "M8x20 bolt 500\nM10 nut 200",
        "Part\tAmount\nBolt\t500",
        "Deliver to: Leeds",
        "12 seals",
        "make that 50",
        "Bearing 6204 40",
        "Sorry, I meant the zinc ones.",
    ],
)
def test_what_follows_a_signature_is_not_swallowed(after):
    assert zoned(body(f"Please send us your offer.\n\nRegards\nAna\n\n{after}"), Zone.SIGNATURE) == ["Regards\nAna"]


@pytest.mark.parametrize(
    "opening", ["Please send us your offer.\nThanks", "Saludos,", "Best price", "Thanks for that."]
)
def test_thanks_in_the_middle_swallows_nothing(opening):
    part = body(f"{opening}\nHex Bolts 500\nNuts 20\n\nRegards\nAna")
    assert zoned(part, Zone.SIGNATURE) == ["Regards\nAna"]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("mar. 2 févr. 2027 à 10:00", date(2027, 2, 2)),
        ("03.04.2027 10:00", date(2027, 4, 3)),
        ("4/23/27 1:00 PM", date(2027, 4, 23)),
        ("03/04/2027 10:00", None),
        ("31 February 2027", None),
    ],
)
def test_a_forwarded_date_is_read_or_left_open(text, day):
    moment = dates.read(text)
    assert (moment and moment.date()) == day
