"""The parsers are called directly here, because `parse` would turn their bugs into a polite hold."""

import re
import struct
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.settings.limits import LimitSettings
from connectors.mail import envelope, headers
from connectors.mail.body import dates
from connectors.mail.body.layout import lay_out
from connectors.mail.containers import mime, rtf, text, tnef
from connectors.mail.message import Body, Refused
from rules.document import Address, Document
from tests.support import mail

LIMITS = LimitSettings()
PLAIN = [
    "\n", "\n\n", "> ", "\t", "  ", " ", "|", ";", ",", '"', ":", "--", "_____", "500", "M8", "个", "\xa0", "\u200b",
    "From: a@b.example\n", "Sent: 1 May 2027\n", "Subject: FW: x\n", "To:", "Regards\n", "Ana Ruiz", "PS ", "Thanks, ",
    "On 1 May 2027 10:00 Bo wrote:\n", "--- Forwarded message ---\n", "a\tb\n", "a   1\n", "1.", "\r", "¨", "*",
]  # fmt: skip
HTML = [
    "<table>", "</table>", "<tr>", "<td>", "<td rowspan=2>", "<td colspan=99999>", "<th>", "<caption>", "<p>", "<br>",
    "<ol start=x>", "</ol>", "<li>", "<blockquote type=cite>", "</blockquote>", "<pre>", "<s>", "<div hidden>",
    "<style>", "</style>", "{", "}", "@media", "p{color:", '<b style="', '">', "color:", "rgb(1,2", "hsl(1,0%,-5%)",
    "font-size:", "-1e9", "%", "#", "&nbsp;", "&#0;", "<svg>", "</div>", "<tr><td>a<td>1",
]  # fmt: skip
RTF = [
    "{", "}", "\\", "\\u-3", "\\u55357", "\\uc-1", "\\'", "\\'e4", "\\bin9", "\\par ", "\\cell", "\\row", "\\intbl",
    "\\htmltag", "\\fromhtml1", "\\ansicpg0", "\\f1", "\\fcharset128", "\\v", "x<", "\\*", "9",
]  # fmt: skip
MIME = [
    b"\n", b"\r", b"\0", b"\xff", b"--b", b";", b'"', b"=?", b"?=", b"=?utf-8?b?", b"(", b"<", b"@", b"*=", b"*0*=",
    b"; name*=x'y'%ff", b"; charset*=\xff'", b"; boundary*=a'b'c", b"; name*1=a; name*=b", b"''",
    b"\nContent-Type: multipart/digest", b"\nContent-Transfer-Encoding: uuencode", b"\nDate: 1 Jan 1 1:1 +9999",
]  # fmt: skip
SEED = mail.multipart(b"Content-Type: text/plain; charset=gbk\n\n500", b"Content-Type: message/rfc822; name=a\n\nx")
SOURCE = mail.compressed_rtf(rb"{\rtf1\ansi 500 pcs\par}")
WINMAIL = mail.tnef({0x37: "RFQ", 0x1009: SOURCE}, [("a.txt", b"500"), ("mail", mail.tnef({0x1000: "x"}))])
OUTLOOK = mail.msg({0x37: "RFQ", 0x1009: SOURCE}, [("a.zip", mail.zipped(("a.txt", b"500 pcs")))])


def made_of(tokens):
    return st.lists(st.sampled_from(tokens), min_size=5, max_size=60).map("".join)


@st.composite
def mutated(draw, seed, insertions=None):
    """Overwrites a few bytes, or inserts a few tokens."""
    data = bytearray(seed)
    for at in draw(st.lists(st.integers(0, len(seed) - 1), min_size=1, max_size=6)):
        piece = draw(st.sampled_from(insertions) if insertions else st.binary(min_size=1, max_size=4))
        data[at : at if insertions else at + len(piece)] = piece
    return bytes(data)


def laid_out(body):
    part = lay_out([body], "FW: x", Address("a@b.example", "Ana Ruiz"), LIMITS).part
    assert all(0 <= mark.start < mark.end <= len(part.text) for mark in part.marks)
    for table in part.tables:
        assert len({len(row) for row in table.rows}) == 1
        assert all(0 <= cell.start <= cell.end <= len(part.text) for row in table.rows for cell in row)
        assert not any("\n" in part.cell_text(cell) for row in table.rows for cell in row)
    part.text.encode()
    return part


@given(made_of(PLAIN))
def test_plain_text_is_labelled_and_never_changed(plain):
    assert laid_out(Body(plain)).text.split() == plain.split()
    assert dates.read(plain) is None or re.search(r"\d", plain)
    assert len(text.read(plain.encode()).bodies) == 1


@given(made_of(HTML + PLAIN[:12]))
def test_any_html_is_laid_out(html):
    assert laid_out(Body(html="first " + html)).text.startswith("first")


@given(made_of(RTF))
def test_any_rtf_is_laid_out(source):
    assert "first" in laid_out(rtf.read(b"{\\rtf1 first " + source.encode())).text


@given(mutated(SOURCE))
def test_decompression_gives_no_more_than_was_declared(data):
    with suppress(Refused):
        assert len(rtf.decompress(data)) <= struct.unpack_from("<I", data, 4)[0]


@given(mutated(WINMAIL))
def test_damaged_winmail_is_read_or_refused(data):
    with suppress(Refused):
        assert len(tnef.read(data, LIMITS).bodies) == 1


@given(mutated(SEED, MIME))
def test_damaged_mime_is_read(raw):
    document = headers.describe(mime.read(raw, LIMITS).headers)
    assert Document.from_json(document.to_json()) == document
    assert envelope(raw).parts == []


@pytest.mark.parametrize("seed", [SEED, OUTLOOK], ids=["mime", "outlook"])
@given(data=st.data())
def test_any_bytes_give_a_document_that_can_be_stored(seed, data):
    document = mail.read(data.draw(mutated(seed)))
    assert [part.id for part in Document.from_json(document.to_json()).parts[:2]] == ["subject", "body"]
