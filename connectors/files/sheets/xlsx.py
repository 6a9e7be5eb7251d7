"""Excel workbooks since 2007.

The sheets are streamed here because openpyxl's streaming mode drops hidden rows and merged cells, and its full mode
makes an object for every cell that a merge covers.
"""

from collections.abc import Iterator
from datetime import datetime

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from config.settings.limits import LimitSettings
from connectors.files.errors import Unreadable
from connectors.files.package import Element, Package, attributes, local
from connectors.files.sheets.numbers import moment, written
from connectors.files.sheets.sheet import NO_RESULT, Area, Book, Sheet
from connectors.files.sheets.styles import Font, Style
from connectors.files.sheets.xlsx_styles import Styles

Rich = list[tuple[str, Font | None]]  # Runs of text; None stands for the cell's own font.
ON = ("1", "true")
COLUMNS = 16_384


def read(data: bytes, limits: LimitSettings) -> Book:
    return _Workbook(Package(data, limits), Book(limits)).read()


class _Workbook:
    def __init__(self, package: Package, book: Book) -> None:
        self.package, self.book = package, book
        self.path = next(iter(package.linked("", "officeDocument")), "xl/workbook.xml")
        self.root = package.tree(self.path)
        self.mac_dates = attributes(self.root.find("{*}workbookPr")).get("date1904") in ON
        self.styles = Styles(package, self.path)
        self.strings = list(self._shared_strings(Book(book.limits)))

    def _shared_strings(self, budget: Book) -> Iterator[Rich]:
        for path in self.package.linked(self.path, "sharedStrings"):
            for runs in map(self._rich, self.package.stream(path, "si")):
                budget.spend(1 + sum(len(text) for text, _ in runs))
                yield runs

    def read(self) -> Book:
        links = self.package.links(self.path)
        for entry in map(attributes, self.root.iterfind("{*}sheets/{*}sheet")):
            kind, path = links[entry["id"]]
            if kind == "worksheet":
                sheet = self.book.add(entry["name"], hidden=entry.get("state", "visible") != "visible")
                self._cells(sheet, path)
                self._extras(sheet, path)
        if not self.book.sheets:
            raise Unreadable("the workbook has no worksheet")
        return self.book

    def _cells(self, sheet: Sheet, path: str) -> None:
        painted = set(self._table_headers(path))
        row = 0
        for element in self.package.stream(path, "row", "col", "mergeCell"):
            name = local(element)
            if name == "mergeCell":
                sheet.merges.append(_area(element.get("ref", "")))
            elif name == "col":
                if _folded(element, "width", 0.5):
                    first, last = int(element.get("min", 1)), min(int(element.get("max", 1)), COLUMNS)
                    sheet.hidden_columns.update(range(first, last + 1))
            else:
                row = int(float(element.get("r", row + 1)))
                if len(element):
                    if _folded(element, "ht", 2):
                        sheet.hidden_rows.add(row)
                    self._row(sheet, row, element, row in painted)

    def _row(self, sheet: Sheet, row: int, element: Element, painted: bool) -> None:
        column = 0
        for cell in element:
            ref = cell.get("r")
            column = coordinate_to_tuple(ref)[1] if ref else column + 1
            if len(cell):
                style = self.styles.cell(int(cell.get("s") or 0))
                runs, typed = self._value(cell, style)
                style = style._replace(patterned=True) if painted else style
                sheet.put(row, column, [(text, style.zones(font)) for text, font in runs], typed)

    def _value(self, cell: Element, style: Style) -> tuple[Rich, bool]:
        kind, stored, formula = cell.get("t", "n"), None, False
        for child in cell:
            name = local(child)
            if name == "is":
                return self._rich(child), False
            if name == "v":
                stored = child.text or ""
            formula = formula or name == "f"
        if not stored:
            # A formula that gave "" is marked as a string; any other was never calculated.
            return [(NO_RESULT, None)] if formula and (kind != "str" or stored is None) else [], False
        if kind == "s":
            return self.strings[int(stored)], False
        if kind == "n":
            text, typed = written(float(stored), style.format, self.mac_dates)
            return [(text, None)], typed
        if kind == "d" and "-" in stored:
            return [(moment(datetime.fromisoformat(stored).replace(tzinfo=None)), None)], True
        return [(("TRUE" if stored in ON else "FALSE") if kind == "b" else stored, None)], False

    def _rich(self, item: Element) -> Rich:
        runs: Rich = []
        for child in item:
            if local(child) == "t":
                runs.append((_unescaped(child.text), None))
            elif local(child) == "r":
                font = child.find("{*}rPr")
                runs.append((_unescaped(child.findtext("{*}t")), None if font is None else self.styles.font(font)))
        return runs

    def _table_headers(self, path: str) -> Iterator[int]:
        """Rows that a table style fills, so that white letters show there although the cell has no fill."""
        for table in map(self.package.tree, self.package.linked(path, "table")):
            if attributes(table.find("{*}tableStyleInfo")).get("name") and table.get("headerRowCount") != "0":
                yield _area(table.get("ref", "")).top

    def _extras(self, sheet: Sheet, path: str) -> None:
        threads = self.package.linked(path, "threadedComment")
        threaded = [note for thread in threads for note in self.package.tree(thread).iter("{*}threadedComment")]
        notes = [(note.get("ref", ""), note.findtext("{*}text") or "") for note in threaded]
        # Excel repeats each thread as an old-style comment, wrapped in a notice about versions.
        repeated = {ref for ref, _ in notes}
        for comments in self.package.linked(path, "comments"):
            for note in self.package.tree(comments).iter("{*}comment"):
                if note.get("ref") not in repeated:
                    notes.append((note.get("ref", ""), "".join(run.text or "" for run in note.iter("{*}t"))))
        for ref, text in notes:
            area = _area(ref)
            sheet.comments.append((area.top, area.left, text))
        for drawing in self.package.linked(path, "drawing"):
            for paragraph in self.package.tree(drawing).iterfind(".//{*}txBody/{*}p"):
                sheet.captions.append("".join(run.text or "" for run in paragraph.iter("{*}t")))
            for picture in self.package.linked(drawing, "image"):
                self.book.pictures[picture] = self.package.read(picture)


def _area(ref: str) -> Area:
    left, top, right, bottom = range_boundaries(ref)
    return Area(top or 1, left or 1, bottom or 1 << 20, right or COLUMNS)


def _folded(element: Element, size: str, least: float) -> bool:
    return element.get("hidden") in ON or float(element.get(size) or least) < least


def _unescaped(text: str | None) -> str:
    return (text or "").replace("_x000D_", "").replace("_x000A_", "\n").replace("_x0009_", " ")
