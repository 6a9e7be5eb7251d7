"""Tells tables of values from those that only arrange the page, and reads their cells."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from connectors.mail.body.html.css import Look
from connectors.mail.body.html.styles import BLOCKS, TEXT, Styles, number
from connectors.mail.message import Refused
from rules.builder import Content, Run

_COLUMNS = 200
_LONG = 400  # Characters. A longer cell is running text.

Lines = list[list[Run]]


def holds_data(table: LexborNode) -> bool:
    rows = [_children(tr, "td", "th") for section in _sections(table) for tr in _children(section, "tr")]
    if max(map(len, rows), default=0) < 2 or any(_wraps_table(cell) for row in rows for cell in row):
        return False
    filled = ([cell for cell in row if cell.text().strip()] for row in rows)
    wide = [row for row in filled if len(row) > 1]
    if len(wide) == 1:
        return not any(map(_is_running_text, wide[0]))
    return any(len(row) > 2 or all(len(cell.text().strip()) < _LONG for cell in row) for row in wide)


def rows(table: LexborNode, look: Look, styles: Styles) -> Iterator[list[Content] | tuple[LexborNode, Look]]:
    """Rows of cells, and between them the elements that are running text, each with the look of its parent."""
    yield from ((caption, look) for caption in _children(table, "caption"))
    for section in _sections(table):
        section_look = styles.look(section, look)
        reach: dict[int, int] = {}  # Column: the last row that its merged cell covers.
        for index, tr in enumerate(_children(section, "tr")):
            cells = _children(tr, "td", "th")
            if len(cells) == 1 and max(reach.values(), default=-1) < index and _is_running_text(cells[0]):
                yield tr, section_look
            else:
                yield from _unstack(_row(cells, styles.look(tr, section_look), styles, reach, index))


def _row(cells: list[LexborNode], look: Look, styles: Styles, reach: dict[int, int], index: int) -> list[Lines | None]:
    """None stands for the cell above."""
    row: list[Lines | None] = []
    for cell in [*cells, None]:
        while reach.get(len(row), -1) >= index:
            row.append(None)
        if cell is not None:
            width = max(1, min(number(cell, "colspan", 1), _COLUMNS // 4 - len(row)))
            reach.update(dict.fromkeys(range(len(row), len(row) + width), index + number(cell, "rowspan", 1) - 1))
            row += [_lines(cell, look, styles), *([] for _ in range(width - 1))]
        if len(row) > _COLUMNS:
            raise Refused(f"a table has more than {_COLUMNS} columns")
    return row


def _lines(cell: LexborNode, look: Look, styles: Styles) -> Lines:
    lines: Lines = [[]]
    for step in styles.walk(cell, look):
        if step.tag == TEXT:
            lines[-1].append((step.text, step.zones))
        elif step.tag == "br" or step.tag in BLOCKS:
            lines.append([])
        elif step.stands_apart:
            lines[-1].append((" ", ()))
    return [line for line in lines if _text(line)]


def _unstack(row: list[Lines | None]) -> Iterator[list[Content]]:
    """Items typed one under another in a single row, the same number in every cell, are rows of their own."""
    filled = [lines for lines in row if lines]
    heights = {len(lines) for lines in filled}
    if len(filled) > 1 and len(heights) == 1 and any(all(_text(line)[0].isdigit() for line in each) for each in filled):
        for at in range(heights.pop()):
            yield [Content(lines[at]) if lines else Content(above=lines is None) for lines in row]
    else:
        yield [Content(_joined(lines or []), above=lines is None) for lines in row]


def _joined(lines: Lines) -> list[Run]:
    runs: list[Run] = []
    for at, line in enumerate(lines):
        # With a space between them, 100 above 200 would read as 100 200.
        digits = at and _text(lines[at - 1])[-1].isdigit() and _text(line)[0].isdigit()
        runs += [(" / " if digits else " ", ()), *line]
    return runs


def _text(line: list[Run]) -> str:
    return "".join(text for text, _ in line).strip()


def _is_running_text(cell: LexborNode) -> bool:
    return len(cell.text().strip()) > _LONG or len(cell.css("br, p, div, li")) > 2


def _wraps_table(cell: LexborNode) -> bool:
    """A table of one cell only pads or colours a value, so it does not count."""
    stack, cells = list(cell.iter()), 0
    while stack and cells < 2:
        node = stack.pop()
        cells += node.tag in ("td", "th")
        stack += node.iter()
    return cells > 1


def _sections(table: LexborNode) -> list[LexborNode]:
    return _children(table, "thead", "tbody", "tfoot")


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]
