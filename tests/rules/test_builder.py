from rules.builder import Builder, Content
from rules.document import Box, Mark, Zone


def test_paragraph_breaks_do_not_pile_up():
    builder = Builder()
    builder.end_paragraph()
    builder.write("a\n")
    builder.end_paragraph()
    builder.start_page()
    builder.write("b")
    part = builder.part("text")
    assert (part.text, part.page_starts) == ("a\n\nb\n", [3])


def test_neighbouring_marks_join():
    builder = Builder()
    builder.write("2", [Zone.STRUCK])
    builder.write("00", [Zone.STRUCK])
    builder.write(" 350")
    assert builder.part("text").marks == [Mark(0, 3, Zone.STRUCK)]


def test_a_table_has_rows_of_one_length_and_cells_of_one_line():
    builder = Builder()
    builder.table([["Hex\n\tbolt", Content("500", "B1", place=(1, 0, 0, 1, 1))], [Content(above=True)]])
    part = builder.part("sheet")
    assert [[part.cell_text(cell) for cell in row] for row in part.tables[0].rows] == [
        ["Hex bolt", "500"],
        ["Hex bolt", ""],
    ]
    assert (part.cell_at(9).ref, part.boxes) == ("B1", [Box(9, 12, 1, 0, 0, 1, 1)])
