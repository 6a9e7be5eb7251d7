from hypothesis import given
from hypothesis import strategies as st

from agent.web.views import source, words
from agent.web.views.source import Highlight
from rules.document import Box, Cell, Mark, Part, Table, Zone


def runs_of(blocks):
    return [run for block in blocks for cell in [block.runs, *(c for r in block.rows for c in r.cells)] for run in cell]


def sheet(rows, title="Title\n\n", note="\nNote"):
    text, cells = title, []
    for number, row in enumerate(rows, 1):
        cells.append([])
        for letter, content in zip("AB", row, strict=True):
            cells[-1].append(Cell(len(text), len(text) + len(content), f"{letter}{number}"))
            text += content + "\t\n"["AB".index(letter)]
    return Part("attachment-1", text + note, "sheet", tables=[Table(cells)])


@given(st.lists(st.tuples(*[st.text("ab1 ", max_size=4)] * 2), min_size=1, max_size=5), st.data())
def test_all_text_is_shown_once_and_each_highlight_covers_exactly_its_words(rows, data):
    part = sheet(rows)
    spans = st.lists(st.integers(0, len(part.text)), min_size=2, max_size=2).map(sorted)
    highlights = [Highlight(*data.draw(spans), f"c{number}") for number in range(3)]
    part.marks.append(Mark(*data.draw(spans), Zone.HIDDEN))
    runs = runs_of(source.blocks(part, highlights))

    assert "".join("".join(run.text for run in runs).split()) == "".join(part.text.split())
    for start, end, key in highlights:
        lit = "".join(run.text for run in runs if key in run.keys.split())
        assert "".join(lit.split()) == "".join(part.text[start:end].split())


def test_a_long_sheet_shows_its_opening_and_the_rows_that_are_cited():
    part = sheet([(f"P-{number}", str(number)) for number in range(1, 5001)])
    cell = part.tables[0].rows[3999][1]
    blocks = source.blocks(part, [Highlight(cell.start, cell.end, "c0")])
    rows = [row for block in blocks for row in block.rows]

    assert [block.kind for block in blocks] == ["text", "table", "gap", "table", "gap"]
    assert len(rows) < 400
    assert [(row.number, row.cells[1][0].text) for row in rows if row.cells[1][0].keys] == [("4000", "4000")]
    assert sum(len(block.rows) for block in source.blocks(part, [], whole=True)) == 5000


def test_a_table_pasted_with_tabs_is_drawn_and_one_typed_with_bars_keeps_its_characters():
    def kinds(between):
        part = Part("body", f"VX-40{between}20", tables=[Table([[Cell(0, 5), Cell(6, 8)]])])
        return [(block.kind, block.aligned) for block in source.blocks(part, [])]

    assert (kinds("\t"), kinds("|")) == ([("table", False)], [("text", True)])


def test_the_words_of_a_pdf_line_share_one_box_on_their_own_page():
    boxes = [Box(0, 3, 9, 0.1, 0.2, 0.2, 0.22), Box(4, 7, 9, 0.25, 0.2, 0.3, 0.22), Box(8, 11, 9, 0.1, 0.3, 0.2, 0.32)]
    part = Part("attachment-1", "350 pcs now", "pdf", page_starts=[0] * 9, boxes=boxes)
    pages = source.pages(part, [Highlight(0, 7, "c0")])
    assert [page.number for page in pages] == [1, 2, 3, 9]
    assert [(box.left, box.right, key) for box, key in pages[-1].boxes] == [(0.1, 0.3, "c0")]


def test_characters_that_hide_or_reorder_text_are_spelt_out():
    assert words.visible("\u202e053 pcs\U000e0068\U000e0069") == "⟨U+202E⟩053 pcs⟨hi⟩"
