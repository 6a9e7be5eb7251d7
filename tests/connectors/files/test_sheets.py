"""Each behaviour is checked in xlsx, xls and ods, written by three other libraries."""

from dataclasses import dataclass
from datetime import date, datetime
from io import BytesIO

import openpyxl
import pytest
import xlwt
from odf import number, office, style, table, text
from odf.opendocument import OpenDocumentSpreadsheet
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.table import Table, TableStyleInfo

from connectors.files import Unreadable, sniff
from rules.document import Zone
from tests.support.files import (
    ITEMS,
    encoded,
    marked,
    only_part,
    parts_of,
    rezipped,
    saved,
    screenshot,
    tables,
    workbook,
)

SHEET = "xl/worksheets/sheet1.xml"


@dataclass
class Styled:
    value: object
    struck: bool = False
    white: bool = False
    dark: bool = False
    format: str = ""
    down: int = 1
    across: int = 1
    old: str = ""  # Struck text before the value.


def styled(rows):
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            if cell is not None:
                yield r, c, cell if isinstance(cell, Styled) else Styled(cell)


def xlsx(sheets, hidden_row=None, hidden_column=None, hidden_sheet=None):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == hidden_sheet else "visible"
        for r, c, cell in styled(rows):
            value = CellRichText(TextBlock(InlineFont(strike=True), cell.old), cell.value) if cell.old else cell.value
            target = sheet.cell(r + 1, c + 1, value)
            target.font = Font(strike=cell.struck, color=Color(theme=0 if cell.white else 1))
            target.fill = PatternFill("solid", "000080") if cell.dark else PatternFill()
            target.number_format = cell.format or target.number_format
            if cell.down * cell.across > 1:
                sheet.merge_cells(None, r + 1, c + 1, r + cell.down, c + cell.across)
        if hidden_row is not None:
            sheet.row_dimensions[hidden_row + 1].hidden = True
            sheet.column_dimensions[get_column_letter(hidden_column + 1)].hidden = True
    return saved(book)


def xls(sheets, hidden_row=None, hidden_column=None, hidden_sheet=None):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name == hidden_sheet)
        for r, c, cell in styled(rows):
            look = f"font: struck_out {cell.struck}, colour {'white' if cell.white else 'black'};"
            look += "pattern: pattern solid, fore_colour dark_blue" * cell.dark
            look = xlwt.easyxf(look, cell.format or ("dd.mm.yy" if isinstance(cell.value, date) else None))
            if cell.old:
                sheet.write_rich_text(r, c, [(cell.old, xlwt.easyfont("struck_out on")), (cell.value, xlwt.Font())])
            elif cell.down * cell.across > 1:
                sheet.write_merge(r, r + cell.down - 1, c, c + cell.across - 1, cell.value, look)
            else:
                sheet.write(r, c, cell.value, look)
        if hidden_row is not None:
            sheet.row(hidden_row).hidden = sheet.col(hidden_column).hidden = True
    return saved(book)


def ods(sheets, hidden_row=None, hidden_column=None, hidden_sheet=None):
    book = OpenDocumentSpreadsheet()

    def look(family, *properties, **options):
        found = style.Style(name=f"s{len(book.automaticstyles.childNodes)}", family=family, **options)
        for entry in properties:
            found.addElement(entry)
        book.automaticstyles.addElement(found)
        return found

    def filled(cell):
        options = {}
        if set(cell.format) == {"0"}:
            padded = number.NumberStyle(name="padded")
            padded.addElement(number.Number(minintegerdigits=len(cell.format)))
            book.styles.addElement(padded)
            options = {"datastylename": "padded"}
        line, colour = "solid" if cell.struck else "none", "#ffffff" if cell.white else "#000000"
        ground = style.TableCellProperties(backgroundcolor="#000080" if cell.dark else "transparent")
        own = look("table-cell", ground, style.TextProperties(textlinethroughstyle=line, color=colour), **options)
        options = {"valuetype": "percentage" if "%" in cell.format else "float", "value": cell.value}
        if isinstance(cell.value, date):
            options = {"valuetype": "date", "datevalue": cell.value.isoformat()}
        elif isinstance(cell.value, str):
            options = {"valuetype": "string"}
        target = table.TableCell(
            stylename=own, numberrowsspanned=cell.down, numbercolumnsspanned=cell.across, **options
        )
        paragraph = text.P()
        if cell.old:
            struck = look("text", style.TextProperties(textlinethroughstyle="solid"))
            paragraph.addElement(text.Span(stylename=struck, text=cell.old))
        paragraph.addText(str(cell.value))
        target.addElement(paragraph)
        return target

    for name, rows in sheets.items():
        shown = style.TableProperties(display=str(name != hidden_sheet).lower())
        sheet = table.Table(name=name, stylename=look("table", shown))
        for c in range(8):
            sheet.addElement(table.TableColumn(visibility="collapse" if c == hidden_column else "visible"))
        for r, row in enumerate(rows):
            line = table.TableRow(visibility="collapse" if r == hidden_row else "visible")
            cells = {c: filled(cell) for _, c, cell in styled([row])}
            for c in range(len(row)):
                line.addElement(cells.get(c) or table.TableCell())
            sheet.addElement(line)
        # As LibreOffice ends a formatted sheet.
        rest = table.TableRow(numberrowsrepeated=1_048_000)
        rest.addElement(table.TableCell(numbercolumnsrepeated=16_384))
        sheet.addElement(rest)
        book.spreadsheet.addElement(sheet)
    return saved(book)


@pytest.fixture(params=[xlsx, xls, ods])
def write(request):
    return request.param


def test_each_filled_sheet_is_a_part_whatever_the_file_is_called(write):
    data = write({"Bolts": ITEMS, "Empty": [], "备注": [["Deliver to", "Köln"]]})
    assert sniff(data) == write.__name__
    assert [(part.sheet, tables(part)) for part in parts_of(data, "list.pdf")] == [
        ("Bolts", [ITEMS]),
        ("备注", [[["Deliver to", "Köln"]]]),
    ]


def test_empty_rows_and_columns_are_dropped_and_cells_keep_their_references(write):
    part = only_part(write({"S": [[], [None, "Enquiry 7"], [], [None, "Part", None, "Qty"], [None, "A\nB", None, 5]]}))
    assert part.text == "Enquiry 7\t\nPart\tQty\nA B\t5\n\n"
    assert part.cell_at(part.text.index("5")).ref == "D5"


def test_numbers_and_dates_are_typed_and_free_of_noise(write):
    row = [1200.0, 1250.5, 0.1 + 0.2, 0.00001, 4006381333931, date(2027, 3, 1), datetime(2027, 3, 1, 14, 30)]  # noqa: DTZ001
    part = only_part(write({"S": [[*row, Styled(42, format="000000"), Styled(0.07, format="0%"), "1.200"]]}))
    assert [(part.cell_text(cell), cell.typed) for cell in part.tables[0].rows[0]] == [
        *((n, True) for n in ["1200", "1250.5", "0.3", "0.00001", "4006381333931", "2027-03-01", "2027-03-01 14:30"]),
        *((n, False) for n in ["000042", "7%", "1.200"]),
    ]


def test_a_cell_merged_downwards_is_in_each_row_and_one_merged_across_in_the_first_column(write):
    part = only_part(write({"S": [[Styled("Title", across=2)], [Styled("HB-1", down=2), 100], [None, 500]]}))
    assert tables(part) == [[["Title", ""], ["HB-1", "100"], ["HB-1", "500"]]]


def test_struck_cells_and_struck_runs_are_marked(write):
    part = only_part(write({"S": [[Styled("HB-1", struck=True), "Bolt"], ["WS-2", Styled(" 750", old="500")]]}))
    assert marked(part, Zone.STRUCK) == "HB-1 500"
    assert tables(part)[0][1] == ["WS-2", "500 750"]


def test_hidden_rows_columns_and_sheets_are_marked(write):
    rows = [["a", "b", "c"], ["d", "e", "f"], ["g", "h", "i"]]
    shown, secret = parts_of(write({"S": rows, "T": rows}, hidden_row=1, hidden_column=2, hidden_sheet="T"))
    assert marked(shown, Zone.HIDDEN) == "c d e f i"
    assert secret.masked(Zone.HIDDEN).strip() == ""


def test_white_text_is_hidden_unless_its_cell_is_dark(write):
    part = only_part(write({"S": [[Styled("Qty", white=True, dark=True), Styled(9000, white=True)]]}))
    assert marked(part, Zone.HIDDEN) == "9000"


def test_rows_past_the_limit_are_refused(write):
    assert tables(only_part(write({"S": ITEMS}), rows=4)) == [ITEMS]
    with pytest.raises(Unreadable, match=r"more than 3 rows \(limits.rows\)"):
        parts_of(write({"S": ITEMS}), rows=3)


def test_a_white_header_that_a_table_style_fills_is_not_hidden():
    book = workbook()
    book.active.add_table(Table(displayName="T", ref="A1:E4", tableStyleInfo=TableStyleInfo("TableStyleMedium2")))
    for ref in ("D1", "D2"):
        book.active[ref].font = Font(color="FFFFFF")
    assert marked(only_part(saved(book)), Zone.HIDDEN) == "2500"


@pytest.mark.parametrize(
    ("format", "expected"),
    [('#,##0.00 "kg"', "1250 kg"), ("#,##0.00", "1250"), ("000\\-000", "001-250"), ("0.00E+00", "1250")],
)
def test_a_format_keeps_what_it_adds_to_the_meaning(format, expected):
    assert only_part(xlsx({"S": [[Styled(1250, format=format)]]})).text.strip() == expected


def test_a_format_that_shows_nothing_hides_the_cell():
    assert marked(only_part(xlsx({"S": [["Qty", Styled(9, format=";;;")]]})), Zone.HIDDEN) == "9"


def test_comments_follow_the_table():
    book = workbook()
    book.active["D2"].comment = Comment("Now 3000,\nnot 2500", "Ann")
    assert only_part(saved(book)).text.endswith("\n\nComment on D2: Now 3000, not 2500\n")


def test_an_ods_comment_is_not_part_of_its_cell():
    note = office.Annotation()
    note.addElement(text.P(text="Now 3000"))
    book, sheet, row, cell = OpenDocumentSpreadsheet(), table.Table(name="S"), table.TableRow(), table.TableCell()
    for parent, child in [(book.spreadsheet, sheet), (sheet, row), (row, cell), (cell, note), (cell, text.P(text="5"))]:
        parent.addElement(child)
    assert only_part(saved(book)).text == "5\n\nComment on A1: Now 3000\n"


def test_a_formula_gives_its_saved_result_and_does_not_look_empty_without_one():
    data = saved(workbook([["Qty"], ["=5*8"]]))
    assert tables(only_part(data)) == [[["Qty"], ["#UNCALCULATED"]]]
    calculated = rezipped(data, SHEET, lambda xml: xml.replace(b"</f><v></v>", b"</f><v>40</v>"))
    assert tables(only_part(calculated)) == [[["Qty"], ["40"]]]


def test_a_stray_cell_in_the_far_corner_and_a_merge_over_the_whole_sheet_cost_nothing():
    book = workbook([["Qty"]])
    book.active["XFD1048576"] = "x"
    merge = b'</sheetData><mergeCells><mergeCell ref="A2:XFC1048576"/></mergeCells>'
    part = only_part(rezipped(saved(book), SHEET, lambda xml: xml.replace(b"</sheetData>", merge)))
    assert tables(part) == [[["Qty", ""], ["", "x"]]]


def test_cells_along_a_diagonal_cannot_fill_memory():
    book = workbook([])
    for at in range(1, 2001):
        book.active.cell(at, at, 1)
    with pytest.raises(Unreadable, match=r"limits\.characters"):
        parts_of(saved(book))


def test_a_zip_bomb_is_refused_before_it_is_unpacked():
    with pytest.raises(Unreadable, match=r"limits\.unpacked_mb"):
        parts_of(rezipped(saved(workbook()), SHEET, lambda xml: xml + b" " * 2_000_000), unpacked_mb=1)


def test_an_entity_cannot_pull_in_a_local_file(tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'.encode()
    cell = b'<row r="9"><c t="inlineStr"><is><t>see &e;</t></is></c></row></sheetData>'
    data = rezipped(saved(workbook([])), SHEET, lambda xml: doctype + xml.replace(b"</sheetData>", cell))
    assert only_part(data).text.strip() == "see"


def test_a_screenshot_pasted_into_a_sheet_is_not_passed_over():
    book = workbook([["See below"]])
    book.active.add_image(Image(BytesIO(encoded(screenshot()))), "A3")
    with pytest.raises(Unreadable, match="a picture in it may hold text") as caught:
        parts_of(saved(book), ocr=False)
    assert caught.value.parts[0].text.strip() == "See below"
