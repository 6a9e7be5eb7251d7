import base64
from datetime import date
from io import BytesIO

import pytest
from reportlab.pdfgen.canvas import Canvas

from config.settings.limits import LimitSettings
from connectors.mail import attachment, envelope
from rules.document import Address, Zone
from tests.support.mail import compressed_rtf, eml, grids, msg, multipart, read, storage, tnef, zipped, zoned

CSV = b"Part,Qty\nA-1,500\nB-2,20\n"
GRID = [[["Part", "Qty"], ["A-1", "500"], ["B-2", "20"]]]
INNER = eml("Please quote 500 pcs.", subject="Bolts", sender="Li Na <li@far.example>", files=[("list.csv", CSV)])
SUBJECT, BODY, RTF, NAME, ADDRESS = 0x37, 0x1000, 0x1009, 0xC1A, 0xC1F


@pytest.mark.parametrize(
    "part",
    [
        b"Content-Type: message/rfc822\n\n" + INNER,
        b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(INNER),
        b"Content-Type: application/octet-stream\nContent-Disposition: attachment\n\n" + INNER,
    ],
    ids=["inline", "base64", "untyped"],
)
def test_an_attached_mail_keeps_its_own_parts_and_sender(part):
    document = read(multipart(b"\nFor you.", part))
    assert [each.id for each in document.parts] == [
        "subject",
        "body",
        "attachment-1.subject",
        "attachment-1",
        "attachment-2",
    ]
    assert (document.part("body").text, document.author) == ("For you.\n", Address("li@far.example", "Li Na"))
    assert all(zoned(each, Zone.FORWARDED) == [each.text.strip()] for each in document.parts[2:])
    assert (document.parts[2].format, grids(document.parts[4])) == ("subject", GRID)


def test_attached_mails_of_two_companies_are_not_passed_as_one_request():
    other = eml("20 nuts", sender="bo@else.example")
    assert "several companies" in read(eml("x", files=[("a.eml", INNER), ("b.eml", other)])).problems[0]


@pytest.mark.parametrize("head", [b"Content-Type: application/octet-stream\nContent-Disposition: inline\n", b""])
def test_a_pdf_is_known_by_its_content(head):
    buffer = BytesIO()
    canvas = Canvas(buffer)
    canvas.drawString(72, 720, "Please quote 500 pcs")
    canvas.save()
    document = read(multipart(head + b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(buffer.getvalue())))
    part = document.part("attachment-1")
    assert (part.format, part.file, part.text.strip()) == ("pdf", 0, "Please quote 500 pcs")


def test_a_bare_attachment_is_a_mail_with_no_body():
    document = read(CSV, "folder/list.csv")
    assert (document.attachments[0].name, grids(document.part("attachment-1"))) == ("list.csv", GRID)


def test_a_web_page_that_calls_itself_a_sheet_is_read():
    page = b"<html><table><tr><td>Part<td>Qty<tr><td>A-1<td>500<tr><td>B-2<td>20</table>"
    document = read(eml("x", files=[("export.xls", page)]))
    assert (grids(document.part("attachment-1")), document.attachments[0].problem) == (GRID, None)


def test_archives_are_opened_and_a_repeated_file_is_read_once():
    raw = eml(
        "x", files=[("a.zip", zipped(("__MACOSX/._b", b"\0"), ("b", zipped(("dir/list.csv", CSV))))), ("c.csv", CSV)]
    )
    document = read(raw)
    assert [file.name for file in document.attachments] == ["a.zip", "b", "list.csv", "c.csv"]
    assert [(part.file, grids(part)) for part in document.parts[2:]] == [(2, GRID)]
    assert attachment(raw, "mail.eml", 2, LimitSettings()) == CSV


def locked():
    data = bytearray(zipped(("list.csv", CSV)))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", locked(), "password"),
        ("a.zip", zipped(("list.csv", CSV))[:40], "damaged"),
        ("a.rar", b"Rar!\x1a\x07\0", "RAR"),
        ("smime.p7m", b"0\x82\1\2\3\4", "S/MIME"),
        ("list.xlsx", b"", "empty"),
        ("list.pdf", b"Error: download failed", "damaged"),
        ("list.pdf", b"%PDF-1.4\n\0\1", "damaged"),
        ("list", bytes(range(256)), "not supported"),
        ("winmail.dat", tnef({}, [("list.csv", CSV)])[:-20], "cut off"),
        ("a.msg", msg({SUBJECT: "x"})[:1500] + "__substg1.0_".encode("utf-16-le"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_might_hold_the_request_names_why_it_cannot_be_read(name, data, cause):
    document = read(eml("See attached.", files=[(name, data)]))
    assert cause in document.attachments[-1].problem
    assert document.part("body").text == "See attached.\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("smime.p7s", b"0\x82\1\2\3\4"),
        ("card", b"BEGIN:VCARD\nTEL:500\nEND:VCARD"),
        ("invite.ics", b"BEGIN:VCALENDAR\nEND:VCALENDAR"),
        ("bracket", b"ISO-10303-21;\nHEADER;"),
        ("bracket", b"AC1027\0\0\0\0"),
        ("bracket.SLDPRT", bytes(range(256))),
        ("ATT00001.txt", b"\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_some_files_plainly_hold_no_request(name, data):
    document = read(eml("x", files=[(name, data)]))
    assert (len(document.parts), document.attachments[0].problem) == (2, None)


def test_a_part_number_is_not_taken_for_a_drawing():
    assert read(eml("x", files=[("a.txt", b"AC1027 500 pcs")])).part("attachment-1").text == "AC1027 500 pcs\n"


def test_a_delivery_report_does_not_bring_back_the_mail_it_returns():
    status = b"Content-Type: message/delivery-status\n\nStatus: 5.1.1"
    document = read(multipart(b"\nFailed.", status, b"Content-Type: message/rfc822\n\n" + INNER, subtype=b"report"))
    assert (len(document.parts), document.forwarded_from) == (2, None)
    assert [file.problem for file in document.attachments] == [None, None]


def test_an_outlook_file_gives_its_envelope_body_files_and_embedded_mail():
    inner = storage({SUBJECT: "Bolts", BODY: "500 pcs", NAME: "Li Na", ADDRESS: "li@far.example"}, [("a.csv", CSV)], 24)
    properties = {SUBJECT: "FW: 询价", BODY: "For you.", NAME: "Ruiz, Ana", ADDRESS: "ana@buyer.example"}
    raw = msg(properties | {0x39: 134483652000000000}, [("Bolts", inner)])
    document = read(raw, "anything")
    assert (document.subject, document.sender) == ("FW: 询价", Address("ana@buyer.example", "Ruiz, Ana"))
    assert (document.date.date(), document.author.email) == (date(2027, 3, 1), "li@far.example")
    assert zoned(document.part("attachment-1"), Zone.FORWARDED) == ["500 pcs"]
    assert grids(document.part("attachment-2")) == GRID
    assert envelope(raw).subject == "FW: 询价"


def test_an_old_outlook_file_is_in_its_code_page():
    assert read(msg({SUBJECT: "見積".encode("cp932"), 0x3FDE: 50220})).subject == "見積"


def test_an_rtf_body_keeps_its_table_and_its_struck_and_hidden_text():
    source = (
        rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset134 SimSun;}}Gr\'f6\u223?e {\f1\'b8\'f6} "
        rb"{\strike 200} {\v secret}\par\trowd\intbl Part\cell Qty\cell\row\intbl A-1\cell 500\cell\row"
        rb"\intbl B-2\cell 20\cell\row\pard end\par}"
    )
    part = read(msg({RTF: compressed_rtf(source)})).part("body")
    assert part.text.startswith("Größe 个 200 secret\n")
    assert (grids(part), zoned(part, Zone.STRUCK), zoned(part, Zone.HIDDEN)) == (GRID, ["200"], ["secret"])


def test_html_wrapped_in_rtf_is_unwrapped():
    source = rb"{\rtf1\ansi\fromhtml1{\*\htmltag <p>}\htmlrtf no\htmlrtf0 Qty {\*\htmltag <s>}200{\*\htmltag </s>}}"
    part = read(msg({RTF: compressed_rtf(source)})).part("body")
    assert (part.text.strip(), zoned(part, Zone.STRUCK)) == ("Qty 200", ["200"])


def test_winmail_dat_is_the_rest_of_the_same_mail():
    data = tnef({RTF: compressed_rtf(rb"{\rtf1\ansi See the list.}")}, [("größen.csv", CSV)])
    document = read(eml("See the list.", files=[("winmail.dat", data)]))
    assert [(file.name, file.problem) for file in document.attachments] == [("winmail.dat", None), ("größen.csv", None)]
    assert [(part.text.strip(), part.marks) for part in document.parts[1:2]] == [("See the list.", [])]
    assert (grids(document.parts[2]), document.parts[2].marks) == (GRID, [])


def test_a_mail_inside_winmail_dat_is_a_forward():
    data = tnef({}, [("Bolts", tnef({BODY: "500 pcs", ADDRESS: "li@far.example"}))])
    document = read(eml("x", files=[("winmail.dat", data)]))
    assert (document.author.email, zoned(document.parts[2], Zone.FORWARDED)) == ("li@far.example", ["500 pcs"])
