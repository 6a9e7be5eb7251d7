import pytest

from rules.document import Zone
from tests.support.mail import body, grids, zoned

ITEMS = "<table><tr><th>Part<th>Qty<tr><td><p>M8x20</p><td><p><b>5</b>00</p></table>"
GRID = [["Part", "Qty"], ["M8x20", "500"]]


def test_cells_do_not_fuse():
    part = body(html=ITEMS)
    assert (grids(part), part.text) == ([GRID], "Part\tQty\nM8x20\t500\n\n")


def test_boxes_side_by_side_do_not_fuse():
    assert body(html='<span style="display:inline-block">M8x20</span><span>500</span>').text == "M8x20 500\n"


def test_a_footnote_is_not_a_digit_of_the_number():
    assert body(html="500<sup>1</sup> pcs").text == "500¹ pcs\n"


def test_layout_tables_are_not_data():
    part = body(html=f"<table><tr><td>Menu<td><table><tr><td><p>Hello</p><tr><td>{ITEMS}</table></table>")
    assert grids(part) == [GRID]
    assert "Hello\n" in part.text


def test_a_letter_inside_a_data_table_keeps_its_lines():
    letter = "<tr><td colspan=2><p>Hello</p><p>Please quote</p><p>soon</p>"
    part = body(html=f"<table>{letter}<tr><td>Vessel<td>Aurora<tr><td>Voyage<td>612S</table>")
    assert grids(part) == [[["Vessel", "Aurora"], ["Voyage", "612S"]]]
    assert part.text.startswith("Hello\n\nPlease quote\n")


def test_merged_cells_shift_no_column():
    html = "<table><tr><td rowspan=2>Bolt<td>M8<td>10<tr><td>M10<td>20<tr><td colspan=2>Total<td>30</table>"
    assert grids(body(html=html)) == [[["Bolt", "M8", "10"], ["Bolt", "M10", "20"], ["Total", "", "30"]]]


def test_items_stacked_in_one_row_become_rows():
    html = "<table><tr><td>Part<td>Qty<tr><td>A-1<br>B-2<td>100<br>200<tr><td>C-3<td>100<br>500</table>"
    assert grids(body(html=html)) == [[["Part", "Qty"], ["A-1", "100"], ["B-2", "200"], ["C-3", "100 / 500"]]]


def test_list_items_get_a_line_each():
    html = "<ol start=3><li>bolts<ul><li><p>zinc</p></ul><li>nuts</ol>"
    assert body(html=html).text == "3. bolts\n- zinc\n4. nuts\n"


def test_outlook_paragraphs_are_lines():
    html = "".join(f"<p class=MsoNormal>{line}<o:p></o:p></p>" for line in ("a", "b", "&nbsp;", "c"))
    assert body(html=html).text == "a\nb\n\nc\n"


def test_a_table_pasted_as_preformatted_text_is_found():
    assert grids(body(html="<pre>Part     Qty\nM8x20    500</pre>")) == [GRID]


@pytest.mark.parametrize(
    "style",
    [
        "display:none", "DISPLAY : NONE !important; display:block", "dis/**/play:n\\6f ne", "visibility:hidden",
        "opacity:0", "opacity:.01", "font-size:0", "font-size:1pt", "font-size:.1em", "font:0/0 a", "color:#fff",
        "color:#FEFEFE", "color:white", "color:rgb(255, 255, 255)", "color:hsl(0,0%,100%)", "color:transparent",
        "color:rgba(0,0,0,0)", "color:teal;background:teal", "background-color:#000", "position:absolute;left:-9999px",
        "text-indent:-100em", "height:0;overflow:hidden", "max-height:0px;overflow:hidden", "mso-hide:all",
        "position:absolute;clip:rect(0,0,0,0)", "transform:scale(0)", "unicode-bidi:bidi-override;direction:rtl",
    ],
)  # fmt: skip
@pytest.mark.parametrize(
    "page", ['seen <div style="{}"><b>secret</b></div>', "<style>div.x {{{}}}</style>seen <div class=x>secret</div>"]
)
def test_hidden_text_is_kept_and_labelled(page, style):
    assert zoned(body(html=page.format(style)), Zone.HIDDEN) == ["secret"]


@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>secret</p>",
        "<font color=white>secret</font>",
        "<table><tr><td>a<td>1<tr style='display:none'><td>secret<td></table>",
        "<style>@media screen and (max-width:9999px) { #a {display:none} }</style><p id=a>secret</p>",
        "<style>p:::bad {color:red} #a {display:none} p {display:block}</style><p id=a>secret</p>",
    ],
)
def test_attributes_rows_and_media_rules_hide_too(html):
    assert zoned(body(html=html), Zone.HIDDEN) == ["secret"]


@pytest.mark.parametrize(
    "html",
    [
        "<table bgcolor=#003366><tr><td style='color:#fff'>Part<td style='color:white'>Qty</table>",
        "<style>th {background:darkslategray; color:#fff}</style><table><tr><th>Part<th>Qty</table>",
        "<div style='background:url(a.png);color:#fff'>Qty</div>",
        "<div style='font-size:0'><span style='font-size:14px'>Qty</span></div>",
        "<div style='visibility:hidden'><b style='visibility:visible'>Qty</b></div>",
        "<div style='height:0'>Qty</div><p style='color:#999;font-size:7.5pt;margin-left:-18pt'>small print</p>",
        "<style>@media print {p {display:none}} @media (max-width:480px) {p {display:none}}</style><p>Qty</p>",
    ],
)
def test_text_that_shows_is_not_hidden(html):
    part = body(html=html)
    assert "Qty" in part.text
    assert zoned(part, Zone.HIDDEN) == []


@pytest.mark.parametrize("old", ["<s>200</s>", "<del>200</del>", "<i style='text-decoration:line-through'>200</i>"])
@pytest.mark.parametrize("page", ["Qty {} 350", "<table><tr><td>Part<td>Qty<tr><td>A<td>{} 350</table>"])
def test_struck_text_is_labelled(page, old):
    assert zoned(body(html=page.format(old)), Zone.STRUCK) == ["200"]


def test_zero_width_and_direction_characters_stay():
    assert body(html="5&#8203;00 &#x202e;x<script>alert(1)</script>").text == "5\u200b00 \u202ex\n"


def test_a_cited_blockquote_is_history_and_an_indent_is_not():
    html = "<blockquote style='border:none'>500 pcs</blockquote><blockquote type=cite>old</blockquote>answer"
    assert zoned(body(html=html), Zone.QUOTED) == ["old"]


def test_a_bare_blockquote_after_an_attribution_ends_the_history():
    line = "On 1 Mar 2027 at 09:00, Bo wrote:"
    part = body(html=f"<div>{line}</div><blockquote>How many?</blockquote>500 pcs", subject="Re: RFQ")
    assert part.masked(Zone.QUOTED).split() == ["500", "pcs"]


def test_a_hidden_header_block_does_not_turn_what_follows_into_history():
    html = "Hi<div hidden>From: a@b.example<br>Sent: 1 March 2027<br>Subject: x</div><p>500 pcs</p>"
    assert zoned(body(html=html), Zone.QUOTED) == []
