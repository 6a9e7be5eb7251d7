import pytest

from tests.support.mail import body, grids

GRID = [["Part", "Colour", "Qty"], ["Hex bolt", "", "1,500"], ["Nut", "black", "20"]]
FORMS = {
    "tabs": "Part\tColour\tQty\nHex bolt\t\t1,500\nNut\tblack\t20",
    "tabs with empty rows": "Part\tColour\tQty\n\nHex bolt\t\t1,500\n\t\t\nNut\tblack\t20",
    "markdown": "| Part | Colour | Qty |\n|---|---|--:|\n| Hex bolt | | 1,500 |\n| Nut | black | 20 |",
    "pipes": "Part | Colour | Qty\nHex bolt | | 1,500\nNut | black | 20",
    "semicolons": "Part;Colour;Qty\nHex bolt;;1,500\n;;\nNut;black;20",
    "commas": 'Part,Colour,Qty\nHex bolt,,"1,500"\nNut,black,20',
    "aligned": "Part       Colour   Qty\n--------   ------   ---\nHex bolt            1,500\nNut        black    20",
    "right aligned": "Part       Colour     Qty\nHex bolt            1,500\nNut        black       20",
    "full column": "Part      Colour   Qty\nHex bolt           1,500\nNut       black    20",
}


@pytest.mark.parametrize("prefix", ["", "> "])
@pytest.mark.parametrize("form", FORMS)
def test_a_pasted_table_points_into_the_unchanged_text(form, prefix):
    text = "".join(f"{prefix}{line}\n" for line in f"Please quote:\n{FORMS[form]}\nSoon, please.".split("\n"))
    part = body(text)
    assert (grids(part), part.text) == ([GRID], text)


def test_an_empty_first_cell_shifts_nothing():
    assert grids(body("Pos;Part;Qty\n;Nut;20")) == [[["Pos", "Part", "Qty"], ["", "Nut", "20"]]]


def test_tabs_that_only_line_things_up_make_no_columns():
    assert grids(body("Part\t\tQty\nHexagon bolt\t500")) == [[["Part", "Qty"], ["Hexagon bolt", "500"]]]


def test_chinese_characters_are_two_columns_wide():
    text = "名称          颜色    数量\n不锈钢保温杯          500\n挂钩          黑色    20"
    assert grids(body(text))[0][1] == ["不锈钢保温杯", "", "500"]


def test_a_value_that_fills_its_column_is_still_apart_from_the_next():
    text = "Part    Name      Qty\nAB-1234 Hex bolt  500\nC-1     Nut       20"
    assert grids(body(text))[0][1] == ["AB-1234", "Hex bolt", "500"]


def test_a_wrapped_description_does_not_end_the_table():
    text = "Pos  Name       Qty\n1    Hex bolt   500\n     zinc\n2    Nut        20"
    assert grids(body(text))[0][2:] == [["", "zinc", ""], ["2", "Nut", "20"]]


@pytest.mark.parametrize(
    "text",
    [
        "We hope that you are well.  We need bolts.\nThey must be here by May.  Call me.",
        "1.\tBolts, 500 pcs\n2.\tNuts, 20 pcs",
        "-   500 bolts\n-   20 nuts",
        "\tindented 1\n\tindented 2",
        "Part: A-1 | Qty: 5\nPart: B-2 | Qty: 6",
        "500 bolts;\n20 nuts;",
        "We need 1,500 bolts\nand 2,000 nuts",
        "Please quote.\n\nRegards\nAna | Buyer\nT 020 7946 | M 0770",
    ],
)
def test_prose_lists_and_signatures_are_no_tables(text):
    assert grids(body(text)) == []
