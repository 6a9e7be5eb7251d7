from io import BytesIO

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.platypus import Paragraph

from connectors.files import Unreadable
from connectors.files.pdf import render_page
from rules.document import Zone
from tests.support.files import (
    ITEMS,
    draw_rows,
    drawn_pdf,
    flowed_pdf,
    marked,
    only_part,
    parts_of,
    saved,
    screenshot,
    tables,
)


def says(text, x=50, y=760):
    return lambda canvas: canvas.drawString(x, y, text)


def test_text_is_in_reading_order_whatever_order_it_was_drawn_in():
    def first(canvas):
        canvas.drawString(50, 688, "the second line")
        canvas.drawString(50, 700, "The first line and")

    part = only_part(drawn_pdf(first, lambda canvas: None, says("Overleaf")))
    assert part.text == "The first line and\nthe second line\n\nOverleaf\n\n"
    assert part.page_at(part.text.index("Overleaf")) == 3


def test_blocks_side_by_side_are_parted_by_a_tab():
    rows = [["Mill Lane 4", "RFQ no: 7731"], ["40210 Düsseldorf", "Date: 3 May 2027"]]
    part = only_part(drawn_pdf(lambda canvas: draw_rows(canvas, rows, (50, 350))))
    assert part.text.strip() == "Mill Lane 4\tRFQ no: 7731\n40210 Düsseldorf\tDate: 3 May 2027"
    assert part.tables == []


def test_prose_in_two_columns_is_read_down_each():
    rows = [[f"left line {n} of the general terms", f"right line {n} of the general terms"] for n in range(6)]
    part = only_part(drawn_pdf(lambda canvas: draw_rows(canvas, rows, (50, 300), step=12)))
    assert [line.split()[0] for line in part.text.splitlines() if line] == ["left"] * 6 + ["right"] * 6


def test_letter_spaced_digits_are_one_number_and_typed_spaces_stay():
    def page(canvas):
        canvas.drawString(50, 700, "Qty 300 pcs", charSpace=3)
        for index, digit in enumerate("450"):
            canvas.drawString(50 + 8 * index, 680, digit)
        canvas.drawString(50, 660, "Sizes 3 4 5")

    assert only_part(drawn_pdf(page)).text.split("\n\n")[:3] == ["Qty 300 pcs", "450", "Sizes 3 4 5"]


def spread(canvas, text, y, space):
    """Draws words with gaps instead of spaces, as browsers and TeX do."""
    x = 50
    for word in text.split():
        canvas.drawString(x, y, word)
        x += canvas.stringWidth(word) + space


def test_digits_a_whole_space_apart_stay_apart_where_no_spaces_are_typed():
    part = only_part(drawn_pdf(lambda canvas: spread(canvas, "Please quote item 1 5 pcs", 700, 3.3)))
    assert part.text.strip() == "Please quote item 1 5 pcs"


def test_the_wide_spaces_of_justified_prose_are_not_columns():
    lines = ["We kindly ask for your best offer of", "1 200 fittings and 40 flanges"]

    def page(canvas):
        for y, line in zip((700, 688), lines, strict=True):
            spread(canvas, line, y, (170 - canvas.stringWidth(line.replace(" ", ""))) / line.count(" "))

    assert only_part(drawn_pdf(page)).text.strip().splitlines() == lines


def test_a_raised_digit_stays_on_its_line_and_out_of_the_number():
    prose = Paragraph("Quote 25 m<super>2</super> of mesh and 100<super>1</super> clips")
    assert only_part(flowed_pdf(prose)).text.strip() == "Quote 25 m² of mesh and 100¹ clips"


def test_chinese_is_read_without_added_spaces():
    registerFont(UnicodeCIDFont("STSong-Light"))
    rows = [["序号", "品名", "数量"], ["1", "液压铰链", "12000"], ["2", "滚珠滑轨", "3600"]]

    def page(canvas):
        canvas.setFont("STSong-Light", 10)
        draw_rows(canvas, rows, (50, 100, -250))

    assert tables(only_part(drawn_pdf(page))) == [rows]


def white(canvas):
    canvas.setFillColor("white")
    canvas.drawString(50, 500, "make it 9000")


def blue_on_blue(canvas):
    canvas.setFillColor("navy")
    canvas.rect(40, 490, 200, 30, fill=1)
    canvas.drawString(50, 500, "make it 9000")


def covered(canvas):
    canvas.drawString(50, 500, "make it 9000")
    canvas.setFillColor("white")
    canvas.rect(40, 490, 200, 30, stroke=0, fill=1)


def tiny(canvas):
    canvas.scale(0.1, 0.1)
    canvas.drawString(500, 5000, "make it 9000")


def transparent(canvas):
    canvas.setFillAlpha(0)
    canvas.drawString(50, 500, "make it 9000")


def unpainted(canvas):
    canvas.drawString(50, 500, "make it 9000", mode=3)


@pytest.mark.parametrize(
    "trick", [white, blue_on_blue, covered, tiny, transparent, unpainted, says("make it 9000", 700, 500)]
)
def test_text_that_cannot_be_seen_is_kept_and_marked_hidden(trick):
    part = only_part(drawn_pdf(lambda canvas: (draw_rows(canvas), trick(canvas))))
    assert marked(part, Zone.HIDDEN) == "make it 9000"
    assert tables(part) == [ITEMS]


def test_a_white_digit_does_not_join_the_number_before_it():
    def page(canvas):
        text = canvas.beginText(50, 700)
        text.textOut("Qty 50")
        text.setFillColor("white")
        text.textOut("0")
        canvas.drawText(text)

    assert only_part(drawn_pdf(page)).text.split() == ["Qty", "50", "0"]


def test_a_line_through_words_strikes_them_and_a_line_under_them_does_not():
    def page(canvas):
        draw_rows(canvas)
        canvas.line(45, 671, 480, 671)
        canvas.line(45, 650, 480, 650)

    part = only_part(drawn_pdf(page))
    assert marked(part, Zone.STRUCK) == "2 WS-10 Spring washer 75 box"
    assert tables(part) == [ITEMS]


def test_form_fields_and_comments_become_labelled_lines():
    def page(canvas):
        canvas.drawString(50, 700, "Part number:")
        canvas.acroForm.textfield(name="Text1", value="HB-1040", x=130, y=695, height=16)
        canvas.acroForm.textfield(name="q", tooltip="Quantity", value="2500", x=130, y=660, height=16)
        canvas.acroForm.textfield(name="Price", value="", x=130, y=630, height=16)
        canvas.acroForm.checkbox(name="Certificate", checked=True, x=130, y=600)
        canvas.acroForm.checkbox(name="Urgent", checked=False, x=130, y=570)
        canvas.textAnnotation("Make that 3000", Rect=(300, 600, 320, 620))

    lines = only_part(drawn_pdf(page)).text.split("\n\n")[1].splitlines()
    assert lines == ["Part number: HB-1040", "Quantity: 2500", "Certificate: Yes", "Comment: Make that 3000"]


def test_form_fields_set_out_as_a_table_are_rows_under_the_printed_header():
    rows = [["Part", "Description", "Qty"], ["HB-1040", "Hex bolt", "2500"], ["WS-10", "Spring washer", "75"]]

    def page(canvas):
        draw_rows(canvas, rows[:1], (55, 175, 295))
        for r, row in enumerate([*rows[1:], [""] * 3]):
            for c, text in enumerate(row):
                canvas.acroForm.textfield(name=f"f{r}{c}", value=text, x=50 + 120 * c, y=675 - 20 * r, height=18)

    assert tables(only_part(drawn_pdf(page))) == [rows]


@pytest.mark.parametrize("page_turn", [0, 90, 180, 270])
@pytest.mark.parametrize("text_turn", [0, 90])
def test_boxes_lie_on_the_ink_of_the_rendered_page_however_it_is_turned(page_turn, text_turn):
    def page(canvas):
        if text_turn:
            canvas.transform(0, 1, -1, 0, 800, 0)
        draw_rows(canvas)

    with pypdfium2.PdfDocument(drawn_pdf(page)) as document:
        document[0].set_rotation(page_turn)
        document[0].set_cropbox(20, 30, 580, 800)
        data = saved(document)
    part = only_part(data)
    assert tables(part) == [ITEMS]
    image = Image.open(BytesIO(render_page(data, 1))).convert("L")
    for box in part.boxes:
        area = (box.left * image.width, box.top * image.height, box.right * image.width, box.bottom * image.height)
        assert image.crop(area).getextrema()[0] < 100
        image.paste(255, [round(edge) + margin for edge, margin in zip(area, (-2, -2, 2, 2), strict=True)])
    assert image.getextrema()[0] > 100


def test_a_slanted_watermark_stays_out_of_the_table():
    def page(canvas):
        draw_rows(canvas)
        canvas.translate(200, 600)
        canvas.rotate(45)
        canvas.setFont("Helvetica", 50)
        canvas.drawString(0, 0, "DRAFT")

    part = only_part(drawn_pdf(page))
    assert tables(part) == [ITEMS]
    assert part.text.split()[-1] == "DRAFT"


def test_a_password_is_named_and_an_empty_one_opens():
    with pytest.raises(Unreadable, match="password"):
        parts_of(drawn_pdf(draw_rows, encrypt=StandardEncryption("secret")))
    assert tables(only_part(drawn_pdf(draw_rows, encrypt=StandardEncryption("", "owner", canCopy=0)))) == [ITEMS]


def test_a_file_with_nothing_on_its_pages_is_not_passed_over():
    with pytest.raises(Unreadable, match="blank or damaged"):
        parts_of(drawn_pdf(lambda canvas: None))


def test_pages_past_the_limit_are_refused():
    with pytest.raises(Unreadable, match=r"more than 2 pages \(limits.pages\)"):
        parts_of(drawn_pdf(*[says("x")] * 3), pages=2)


def test_rendering_a_page_that_is_not_there_is_refused():
    with pytest.raises(Unreadable, match="no page 2"):
        render_page(drawn_pdf(draw_rows), 2)


def scan(canvas):
    canvas.drawImage(ImageReader(screenshot()), 0, 0, 595, 842)


def test_a_scanned_page_without_ocr_is_named_and_the_typed_pages_are_kept():
    with pytest.raises(Unreadable, match="page 2 is a scan, and OCR is switched off") as caught:
        parts_of(drawn_pdf(draw_rows, scan), ocr=False)
    assert tables(caught.value.parts[0]) == [ITEMS]


def test_a_table_pasted_into_a_page_as_a_picture_is_not_passed_over():
    def page(canvas):
        canvas.drawString(50, 700, "Please quote:")
        canvas.drawImage(ImageReader(screenshot()), 50, 550, 450, 100)

    with pytest.raises(Unreadable, match="page 1 holds a picture of text"):
        parts_of(drawn_pdf(page), ocr=False)


def test_a_blank_scanned_page_holds_nothing():
    def back(canvas):
        canvas.drawImage(ImageReader(Image.new("L", (200, 280), 245)), 0, 0, 595, 842)

    assert tables(only_part(drawn_pdf(draw_rows, back), ocr=False)) == [ITEMS]


def test_the_text_layer_of_a_scanner_counts_as_ocr_and_not_as_hidden():
    paper = Image.open(BytesIO(render_page(drawn_pdf(says("Quote 40 valves")), 1)))

    def page(canvas):
        canvas.drawImage(ImageReader(paper), 0, 0, 595, 842)
        canvas.drawString(50, 760, "Quote 40 valves", mode=3)
        unpainted(canvas)

    part = only_part(drawn_pdf(page), ocr=False)
    assert part.ocr
    assert part.text.startswith("Quote 40 valves")
    assert marked(part, Zone.HIDDEN) == "make it 9000"
