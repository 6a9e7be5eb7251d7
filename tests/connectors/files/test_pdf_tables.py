import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, Spacer, Table

from tests.support.files import ITEMS, draw_rows, drawn_pdf, flowed_pdf, only_part, tables

BODY = getSampleStyleSheet()["BodyText"]
WIDTHS = [35, 80, 170, 70, 50]
LOOKS = {
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "grey")],
    "columns": [
        ("BOX", (0, 0), (-1, -1), 0.5, "black"),
        ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black"),
    ],
    "header": [("BACKGROUND", (0, 0), (-1, 0), "navy"), ("TEXTCOLOR", (0, 0), (-1, 0), "white")],
    "bare": [],
}
ALIGNMENTS = {
    "left": [],
    "right": [("ALIGN", (3, 0), (3, -1), "RIGHT")],
    "right under a left heading": [("ALIGN", (3, 1), (3, -1), "RIGHT")],
    "centred headings": [("ALIGN", (0, 0), (-1, 0), "CENTER"), ("ALIGN", (3, 1), (3, -1), "RIGHT")],
}
WRAPPED = [
    ITEMS[0],
    [
        "1",
        "HB-1040",
        "Hex bolt M10 x 40 to DIN 933 in grade 8.8, zinc plated and packed in 100 piece boxes",
        "2500",
        "pcs",
    ],
    ["2", "", "Spring washer", "75", ""],
    ["3", "TR-12", "Threaded rod in stainless steel, cut to length and deburred", "8", "m"],
    ["4", "NT-10", "Lock nut with a nylon insert, for use with the bolts above", "", "pcs"],
    ["5", "CP-3", "Cotter pin in mild steel with a bright finish, any brand", "1,200", "pcs"],
]


def flowing(rows, style, **options):
    cells = [rows[0], *([*row[:2], Paragraph(row[2], BODY), *row[3:]] for row in rows[1:])]
    return Table(cells, WIDTHS, style=style, **options)


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("alignment", ALIGNMENTS)
@pytest.mark.parametrize("height", ["TOP", "MIDDLE", "BOTTOM"])
def test_wrapped_rows_and_empty_cells_come_out_the_same_in_any_table_style(look, alignment, height):
    table = flowing(WRAPPED, [*LOOKS[look], *ALIGNMENTS[alignment], ("VALIGN", (0, 0), (-1, -1), height)])
    before = Paragraph("Please quote for the goods below, delivered to our works by the end of May.", BODY)
    after = Paragraph("Prices must stay open for 60 days, and include packing and carriage.", BODY)
    part = only_part(flowed_pdf(before, Spacer(1, 6), table, after))
    assert tables(part) == [WRAPPED]
    assert part.marks == []


@pytest.mark.parametrize("look", ["grid", "bare"])
@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("count", [38, 100])
def test_a_table_across_pages_is_one_table_with_one_header(look, repeat, count):
    rows = [ITEMS[0], *([str(n), f"P-{n}", "Bracket", str(n * 5), "pcs" * (n < 30)] for n in range(1, count + 1))]
    part = only_part(flowed_pdf(Table(rows, WIDTHS, style=LOOKS[look], repeatRows=repeat), footer="Page"))
    assert tables(part) == [rows]
    assert part.page_at(part.tables[0].rows[-1][0].start) == len(part.page_starts) > 1


@pytest.mark.parametrize("look", ["columns", "bare"])
def test_a_wrapped_row_at_the_top_of_a_page_keeps_its_first_lines(look):
    rows = [ITEMS[0], *([str(n), *WRAPPED[1][1:]] for n in range(1, 25))]
    assert tables(only_part(flowed_pdf(flowing(rows, [*LOOKS[look], ("VALIGN", (0, 0), (-1, -1), "BOTTOM")])))) == [
        rows
    ]


def test_two_tables_on_a_page_stay_apart():
    boxes = [["Container", "Seal", "Gross kg"], ["CDRU9183464", "S771", "21,380"]]

    def page(canvas):
        draw_rows(canvas)
        draw_rows(canvas, boxes, (50, 180, -420), top=620)

    assert tables(only_part(drawn_pdf(page))) == [ITEMS, boxes]


def test_a_block_of_references_above_the_header_does_not_shape_the_columns():
    def page(canvas):
        draw_rows(canvas, [["Enquiry no.", "E-7731"], ["Reply by", "3 May 2027"]], (50, 180), top=735)
        draw_rows(canvas)

    assert tables(only_part(drawn_pdf(page))) == [ITEMS]


def test_a_header_on_two_lines_is_one_row():
    def page(canvas):
        draw_rows(
            canvas, [["Pos", "Part", "Description", "Order", "Unit"], ["", "no", "", "qty", ""]], top=712, step=12
        )
        draw_rows(canvas, ITEMS[1:], top=684)

    assert tables(only_part(drawn_pdf(page))) == [[["Pos", "Part no", "Description", "Order qty", "Unit"], *ITEMS[1:]]]


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        pytest.param(
            [["1", "HB-1040", "Hex bolt", "", ""], ["", "", "M10 x 40", "2500", "pcs"]],
            [ITEMS[1]],
            id="quantity on the second line",
        ),
        pytest.param(
            [["1", "HB-", "Hex bolt", "2500", "pcs"], ["", "1040", "M10 x 40", "", ""]], [ITEMS[1]], id="code broken"
        ),
        pytest.param([ITEMS[1], ["", "", "", "5000", "pcs"]], None, id="price break"),
        pytest.param([ITEMS[1], ["Washers", "", "", "", ""]], None, id="group heading"),
        pytest.param([ITEMS[1], ["", "GK-7", "Gasket", "TBD", "pcs"]], None, id="quantity not given"),
    ],
)
def test_evenly_spaced_lines_are_joined_only_where_they_are_one_item(drawn, expected):
    part = only_part(drawn_pdf(lambda canvas: draw_rows(canvas, [ITEMS[0], *drawn, *ITEMS[2:]], step=12)))
    assert tables(part) == [[ITEMS[0], *(expected or drawn), *ITEMS[2:]]]


def test_quantities_stacked_in_one_ruled_cell_never_fuse_into_one_number():
    rows = [ITEMS[0], ["1", "HB-1040", "Hex bolt", "100\n250", "pcs"], ITEMS[2]]
    part = only_part(flowed_pdf(Table(rows, WIDTHS, style=[*LOOKS["grid"], ("VALIGN", (0, 0), (-1, -1), "TOP")])))
    assert [row[3] for row in tables(part)[0]] == ["Qty", "100", "250", "75"]


@pytest.mark.parametrize("height", ["TOP", "MIDDLE"])
def test_a_ruled_cell_merged_downwards_is_in_each_of_its_rows(height):
    rows = [ITEMS[0], ["1", "HB-1040", "Hex bolt", "100", "pcs"], ["2", "", "Hex bolt", "500", "pcs"], ITEMS[3]]
    style = [*LOOKS["grid"], ("SPAN", (1, 1), (1, 2)), ("VALIGN", (0, 0), (-1, -1), height)]
    part = only_part(flowed_pdf(Table(rows, WIDTHS, style=style)))
    assert [row[1] for row in tables(part)[0]] == ["Part no", "HB-1040", "HB-1040", "TR-12"]


def test_totals_under_a_table_are_not_its_rows():
    def page(canvas):
        draw_rows(canvas)
        draw_rows(canvas, [["Total", "2,583"]], (50, 180), top=625)

    assert tables(only_part(drawn_pdf(page))) == [ITEMS]


def test_numbers_in_close_columns_stay_apart():
    rows = [["Part", "Qty", "Pack"], ["HB-1040", "10", "500"], ["WS-10", "200", "100"]]
    assert tables(only_part(drawn_pdf(lambda canvas: draw_rows(canvas, rows, (50, -200, 204))))) == [rows]


def test_headings_a_space_apart_each_stay_over_their_own_numbers():
    rows = [["Part", "Description", "Pack", "Order qty"], ["HB-1040", "Bolt", "100", "5"], ["WS-10", "Nut", "50", "8"]]

    def page(canvas):
        draw_rows(canvas, rows[:1], (50, 120, -300, 303))
        draw_rows(canvas, rows[1:], (50, 120, -300, -340), top=684)

    assert tables(only_part(drawn_pdf(page))) == [rows]


def test_a_table_typed_with_spaces_in_a_fixed_font_is_a_table():
    def page(canvas):
        canvas.setFont("Courier", 10)
        for index, row in enumerate(ITEMS):
            canvas.drawString(50, 700 - 12 * index, "{:5}{:9}{:19}{:>5}  {}".format(*row))

    assert tables(only_part(drawn_pdf(page))) == [ITEMS]


def test_two_columns_are_a_table_under_a_header():
    rows = [["Part", "Quantity"], ["HB-1040", "2500"], ["WS-10", "75 pcs"]]
    assert tables(only_part(drawn_pdf(lambda canvas: draw_rows(canvas, rows, (50, 200))))) == [rows]


def test_a_frame_around_the_page_is_not_a_table():
    def page(canvas):
        canvas.rect(30, 30, 530, 780)
        canvas.drawString(50, 760, "Request for quotation")
        draw_rows(canvas)

    assert tables(only_part(drawn_pdf(page))) == [ITEMS]
