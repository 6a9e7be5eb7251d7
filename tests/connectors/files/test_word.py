from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor

from connectors.files import Unreadable
from rules.document import Zone
from tests.support.files import ITEMS, encoded, marked, only_part, parts_of, saved, screenshot, tables

W = nsdecls("w")
WHITE = RGBColor(255, 255, 255)


def add_table(container, rows):
    table = container.add_table(len(rows), len(rows[0]))
    for line, row in zip(table.rows, rows, strict=True):
        for cell, text in zip(line.cells, row, strict=True):
            cell.text = text
    return table


def lines(document):
    return [line for line in only_part(saved(document)).text.splitlines() if line]


def test_header_paragraphs_table_comments_and_footer_come_in_order():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Mill Works Ltd"
    document.sections[0].footer.paragraphs[0].text = "Enquiry 7"
    document.add_paragraph("Please quote:")
    add_table(document, [["Part", "Qty"], ["A-1", "5"]])
    document.add_comment(document.add_paragraph("Reply by:\tFriday").runs, "Or Monday")
    expected = ["Mill Works Ltd", "Please quote:", "Part\tQty", "A-1\t5", "Reply by:\tFriday", "Or Monday", "Enquiry 7"]
    assert lines(document) == expected


def test_merged_cells_follow_the_table_convention():
    document = docx.Document()
    table = add_table(document, [["Title", "", ""], ["A-1", "100", "pcs"], ["", "500", "pcs"]])
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(1, 0).merge(table.cell(2, 0))
    assert tables(only_part(saved(document))) == [[["Title", "", ""], ["A-1", "100", "pcs"], ["A-1", "500", "pcs"]]]


def test_a_table_inside_a_table_is_a_table_of_its_own():
    document = docx.Document()
    add_table(add_table(document, [["Goods:"]]).cell(0, 0), ITEMS)
    part = only_part(saved(document))
    assert part.text.startswith("Goods:")
    assert tables(part) == [ITEMS]


def test_list_numbers_and_bullets_are_written_out():
    document = docx.Document()
    for text, style in [("40 bolts", "List Number"), ("8 nuts", "List Number"), ("zinc", "List Bullet")]:
        document.add_paragraph(text, style)
    assert lines(document) == ["1. 40 bolts", "2. 8 nuts", "• zinc"]


def test_vanished_white_and_tiny_text_is_hidden_also_through_a_style():
    document = docx.Document()
    paragraph = document.add_paragraph("seen ")
    paragraph.add_run("one ").font.hidden = True
    paragraph.add_run("two ").font.color.rgb = WHITE
    paragraph.add_run("three ").font.size = Pt(1)
    document.styles["Strong"].font.hidden = True
    paragraph.add_run("four ", "Strong")
    paragraph.add_run("seen", "Strong").font.hidden = False
    assert marked(only_part(saved(document)), Zone.HIDDEN) == "one two three four"


def test_white_text_on_a_dark_cell_is_seen():
    document = docx.Document()
    dark, plain = add_table(document, [["Qty", "9000"]]).rows[0].cells
    dark._tc.get_or_add_tcPr().append(parse_xml(f'<w:shd {W} w:val="clear" w:fill="000080"/>'))
    for cell in (dark, plain):
        cell.paragraphs[0].runs[0].font.color.rgb = WHITE
    assert marked(only_part(saved(document)), Zone.HIDDEN) == "9000"


def test_struck_and_deleted_text_is_struck_and_inserted_text_is_read():
    document = docx.Document()
    paragraph = document.add_paragraph("Qty ")
    paragraph._p.append(parse_xml(f"<w:del {W}><w:r><w:delText>500</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {W}><w:r><w:t>750</w:t></w:r></w:ins>"))
    document.add_paragraph().add_run("8 nuts").font.strike = True
    part = only_part(saved(document))
    assert marked(part, Zone.STRUCK) == "500 8 nuts"
    assert part.masked(Zone.STRUCK).split() == ["Qty", "750"]


def test_a_text_box_is_read_once_and_a_content_control_is_read():
    box = "<w:txbxContent><w:p><w:r><w:t>In the box</w:t></w:r></w:p></w:txbxContent>"
    both = f"<AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent>"
    document = docx.Document()
    paragraph = document.add_paragraph("Qty: ")
    paragraph._p.append(parse_xml(f"<w:r {W}>{both}</w:r>"))
    paragraph._p.append(parse_xml(f"<w:sdt {W}><w:sdtContent><w:r><w:t>40</w:t></w:r></w:sdtContent></w:sdt>"))
    assert lines(document) == ["Qty: 40", "In the box"]


def test_a_pasted_screenshot_without_ocr_is_named_and_the_text_is_kept():
    document = docx.Document()
    document.add_paragraph("Please quote:")
    document.add_picture(BytesIO(encoded(screenshot())))
    with pytest.raises(Unreadable, match="a picture in it may hold text") as caught:
        parts_of(saved(document), ocr=False)
    assert caught.value.parts[0].text.strip() == "Please quote:"


def test_rows_past_the_limit_are_refused():
    document = docx.Document()
    add_table(document, ITEMS)
    with pytest.raises(Unreadable, match=r"limits\.rows"):
        parts_of(saved(document), rows=3)
