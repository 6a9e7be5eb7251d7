import base64
from datetime import date

import pytest

from config.errors import QuoteproofError
from config.settings.limits import LimitSettings
from connectors.mail import attachment, envelope
from rules.document import Address, Document, Zone
from tests.support.mail import HEAD, body, eml, multipart, read, zoned

WIDER = [
    ("gb2312", "gbk", "王喆要500个"),
    ("ks_c_5601-1987", "cp949", "똠방각하 500개"),
    ("shift_jis", "cp932", "①髙橋 500個"),
    ("windows-874", "cp874", "ขอราคา 500"),
    ("iso-2022-jp", "iso2022_jp", "見積もり 500個"),
    ("iso-8859-1", "cp1252", "Zielpreis 2,50 €"),
]


@pytest.mark.parametrize(("label", "codec", "text"), WIDER)
def test_a_charset_label_means_what_browsers_take_it_to_mean(label, codec, text):
    word = f"=?{label}?B?{base64.b64encode(text.encode(codec)).decode()}?="
    head = f"From: {word} <a@b.example>\nSubject: {word}\nContent-Type: text/plain; charset={label}\n\n"
    document = read(head.encode() + text.encode(codec))
    assert (document.subject, document.sender.name, document.part("body").text) == (text, text, text + "\n")
    assert not document.problems


@pytest.mark.parametrize("codec", ["utf-8", "gbk"])
def test_a_body_that_names_no_charset_is_still_read(codec):
    text = "你好，我们需要采购不锈钢保温杯，数量500个，请尽快报价，谢谢。\n"
    assert read(HEAD + b"\n" + text.encode(codec)).part("body").text == text


def test_text_that_breaks_its_own_charset_is_reported():
    document = read(HEAD + b"Content-Type: text/plain; charset=utf-8\n\nQuote 1\xa0500 pcs")
    assert "character set" in document.problems[0]


def test_a_character_cut_between_two_encoded_words_is_joined():
    assert read(HEAD + b"Subject: =?utf-8?q?Gr=C3?=\n =?utf-8?q?=B6=C3=9Fe?= M8\n\nx").subject == "Größe M8"


def test_two_subjects_are_both_kept():
    assert read(HEAD + b"Subject: one\nSubject: two\n\nx").subject == "one two"


def test_the_date_stays_the_senders_day():
    assert read(eml("x")).date.date() == date(2027, 3, 1)


@pytest.mark.parametrize(
    "header", [b"Date: soon", b"Cc: <", b'Reply-To: "a@', b"Message-ID: <>", b"Cc: :;,(", b"X: =?x?b?a?=", b"X: \xff"]
)
def test_an_odd_header_costs_nothing_else(header):
    document = read(HEAD + header + b"\nSubject: RFQ\n\n500 pcs")
    assert (document.subject, document.part("body").text, document.problems) == ("RFQ", "500 pcs\n", [])


@pytest.mark.parametrize("parameter", [b"name*1=a; name*=b", b"charset*=\xff''x"])
def test_a_malformed_parameter_costs_nothing_else(parameter):
    raw = HEAD + b"Content-Type: text/plain; " + parameter + b"\n\n500 pcs"
    assert (read(raw).part("body").text, envelope(raw).sender.name) == ("500 pcs\n", "Ana Ruiz")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r", b"  \r\n"])
def test_a_soft_line_break_never_cuts_a_number(line_end):
    raw = (HEAD + b"Content-Transfer-Encoding: quoted-printable\n").replace(b"\n", line_end) + line_end.strip(b" ")
    assert read(raw + b"50=" + line_end + b"0 pcs").part("body").text == "500 pcs\n"


def test_a_stray_line_among_the_headers_does_not_hide_the_encoding():
    raw = HEAD + b"not a header\nContent-Transfer-Encoding: base64 \n\nNTAwIHBjcw=="
    assert read(raw).part("body").text == "500 pcs\n"


def test_the_envelope_has_headers_and_no_parts():
    found = envelope(HEAD + b"Message-ID: <c@x>\nReferences: <a@x>\n <b@x>\nIn-Reply-To: <b@x>\n\nbody")
    assert (found.message_id, found.references, found.parts) == ("<c@x>", ["<a@x>", "<b@x>"], [])
    assert found.sender == Address("ana@buyer.example", "Ana Ruiz")


@pytest.mark.parametrize(
    ("parameters", "text", "expected"),
    [
        (
            b"",
            b"Please quote 500 \r\npcs.\r\n> old \r\n> text\r\n-- \r\nAna",
            "Please quote 500 pcs.\n> old text\n-- \nAna\n",
        ),
        (b"; delsp=yes", b"Part AB-12 \n34", "Part AB-1234\n"),
    ],
)
def test_flowed_text_is_unwrapped(parameters, text, expected):
    raw = HEAD + b"Content-Type: text/plain; format=flowed" + parameters + b"\n\n" + text
    assert read(raw).part("body").text == expected


def test_plain_and_html_give_one_body():
    plain = "1. Bolts, 1,000 pcs <https://shop.example/77> [cid:image001.png@01D9]"
    document = read(eml(plain, "<p>Bolts, <b>1000</b> pcs</p>"))
    assert [(part.id, part.text.strip()) for part in document.parts] == [
        ("subject", "RFQ"),
        ("body", "Bolts, 1000 pcs"),
    ]


def test_a_number_that_only_the_plain_alternative_states_is_kept_as_hidden():
    document = read(eml("Hello\nBolts, 5000 pcs", "<p>Hello</p><p>Bolts, 500 pcs</p>"))
    assert zoned(document.part("body.plain"), Zone.HIDDEN) == ["Bolts, 5000 pcs"]


def test_an_empty_html_alternative_gives_way_to_the_plain_one():
    assert body("500 pcs", "<html><body> </body></html>").text == "500 pcs\n"


def test_text_on_both_sides_of_an_inline_file_is_one_body():
    raw = multipart(b"\nfirst", b"Content-Type: text/vcard\n\nBEGIN:VCARD", b"\nsecond")
    assert read(raw).part("body").text == "first\n\nsecond\n"


def test_an_unnamed_inline_picture_is_a_file_with_a_steady_name():
    raw = multipart(b"\nHello", b"Content-Type: image/png\nContent-ID: <a>\n\n\x89PNG\r\n\x1a\n\0\0")
    document = read(raw)
    assert ([file.name for file in document.attachments], document.part("body").text) == (
        ["attachment-1.png"],
        "Hello\n",
    )


@pytest.mark.parametrize(
    ("parameter", "name"),
    [
        (b'filename="../../x.txt"', "x.txt"),
        (b"filename*0*=gb2312''%CD%F5; filename*1*=%86%B4.txt", "王喆.txt"),
        (b'filename="=?gb2312?B?zfWGtA==?=.txt"', "王喆.txt"),
        ('filename="a\u202eb\x1b.txt"'.encode(), "ab.txt"),
    ],
)
def test_file_names_are_decoded_and_harmless(parameter, name):
    assert read(multipart(b"Content-Disposition: attachment; " + parameter + b"\n\nx")).attachments[0].name == name


def test_a_mail_that_is_cut_off_keeps_its_text_and_says_so():
    document = read(multipart(b"\n500 pcs", b"\n600 pcs")[:-9])
    assert "cut off" in document.problems[0]
    assert "500 pcs" in document.part("body").text


def test_a_mail_whose_boundary_never_comes_keeps_its_text():
    document = read(HEAD + b"Content-Type: multipart/mixed; boundary=b\n\n500 pcs")
    assert "cannot be told apart" in document.problems[0]
    assert document.part("body").text == "500 pcs\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_may_start_with_a_subject(codec):
    text = "Subject: Anfrage\r\nPart: AB-12\r\n\r\nBitte bieten Sie uns 500 Stück an.\r\n"
    document = read(text.encode(codec), "rfq.txt")
    assert document.subject == "Anfrage"
    assert document.part("body").text == "Part: AB-12\n\nBitte bieten Sie uns 500 Stück an.\n"


def test_a_text_file_saved_by_a_german_outlook_has_a_sender_and_a_date():
    text = "Von: Ana <ana@buyer.example>\nGesendet: Montag, 1. März 2027 09:00\nBetreff: Anfrage\n\n500 Stück"
    document = read(text.encode(), "rfq.txt")
    assert (document.sender.email, document.date.date()) == ("ana@buyer.example", date(2027, 3, 1))


def test_an_empty_file_is_reported():
    assert read(b"").problems == ["it is empty"]


def test_an_attachment_can_be_fetched_by_its_index():
    raw = eml("x", files=[("a.txt", b"first"), ("b.txt", b"second")])
    assert attachment(raw, "mail.eml", 1, LimitSettings()) == b"second"
    with pytest.raises(QuoteproofError, match="no attachment 3"):
        attachment(raw, "mail.eml", 2, LimitSettings())


def test_a_document_survives_json():
    document = read(eml(html="<table><tr><td>a<td><s>1</s><tr><td>b<td>2</table>", files=[("a.txt", b"text")]))
    assert Document.from_json(document.to_json()) == document
