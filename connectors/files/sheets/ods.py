"""OpenDocument spreadsheets."""

import re
from collections.abc import Iterator
from datetime import datetime

from config.settings.limits import LimitSettings
from connectors.files.colours import from_hex
from connectors.files.errors import Unreadable
from connectors.files.package import Element, Package, attributes, local
from connectors.files.sheets.numbers import Format, moment, parse_format, written
from connectors.files.sheets.sheet import NO_RESULT, Area, Book, Run, Sheet
from connectors.files.sheets.styles import Font, Style

COLUMNS = 16_384
Properties = dict[str, str]


def read(data: bytes, limits: LimitSettings) -> Book:
    package = Package(data, limits)
    if "META-INF/manifest.xml" in package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise Unreadable("it is protected by a password")
    content = package.tree("content.xml")
    styles = _Styles([package.tree("styles.xml"), content] if "styles.xml" in package else [content])
    book = Book(limits)
    for table in content.iterfind("{*}body/{*}spreadsheet/{*}table"):
        found = attributes(table)
        hidden = styles.properties(found.get("style-name")).get("display") == "false"
        _Table(book.add(found.get("name", ""), hidden=hidden), styles).read(table)
    for picture in content.iterfind("{*}body//{*}frame/{*}image"):
        if (path := attributes(picture).get("href", "")) in package and path not in book.pictures:
            book.pictures[path] = package.read(path)
    return book


class _Styles:
    def __init__(self, roots: list[Element]) -> None:
        self._own: dict[str | None, Properties] = {}
        self._formats: dict[str | None, Format] = {}
        self._cells: dict[str | None, Style] = {}
        for root in roots:
            for style in root.iterfind("*/{*}style"):
                found = {key: value for element in (style, *style) for key, value in attributes(element).items()}
                self._own[found.get("name")] = found
            for style in root.iterfind("*/{*}number-style"):
                self._formats[attributes(style).get("name")] = parse_format("".join(map(_code, style)))

    def properties(self, name: str | None) -> Properties:
        found: Properties = {}
        for _ in range(10):  # Parents may form a circle.
            own = self._own.get(name, {})
            found, name = own | found, own.get("parent-style-name")
        return found

    def cell(self, name: str | None) -> Style:
        if name not in self._cells:
            found = self.properties(name)
            form = self._formats.get(found.get("data-style-name"), Format())
            self._cells[name] = Style(self.font(name, Font()), from_hex(found.get("background-color")), format=form)
        return self._cells[name]

    def font(self, name: str | None, outer: Font) -> Font:
        found = self.properties(name)
        line = found.get("text-line-through-style")
        size = re.fullmatch(r"([\d.]+)pt", found.get("font-size", ""))
        colour = None if found.get("use-window-font-color") == "true" else from_hex(found.get("color")) or outer.colour
        return Font(outer.struck if line is None else line != "none", colour, float(size[1]) if size else outer.size)


def _code(piece: Element) -> str:
    """One piece of a number style, in Excel's notation."""
    if local(piece) == "number":
        return "0" * min(max(int(attributes(piece).get("min-integer-digits", 1)), 1), 30)
    return f'"{piece.text or ""}"' if local(piece) == "text" else ""


class _Table:
    def __init__(self, sheet: Sheet, styles: _Styles) -> None:
        self.sheet, self.styles = sheet, styles
        self.column_styles: list[str | None] = []

    def read(self, table: Element) -> None:
        for found in map(attributes, table.iter("{*}table-column")):
            first = len(self.column_styles)
            count = min(int(found.get("number-columns-repeated", 1)), COLUMNS - first)
            self.column_styles += [found.get("default-cell-style-name")] * count
            if found.get("visibility", "visible") != "visible":
                self.sheet.hidden_columns.update(range(first + 1, first + count + 1))
        row = 1
        for element in table.iter("{*}table-row"):
            found = attributes(element)
            count = int(found.get("number-rows-repeated", 1))
            cells = list(self._cells(element, row, found.get("default-cell-style-name")))
            # A million repeats of an empty row end most sheets; repeats of a filled one run into the row limit.
            for at in range(row, row + count if cells else row):
                if found.get("visibility", "visible") != "visible":
                    self.sheet.hidden_rows.add(at)
                for column, runs, typed in cells:
                    self.sheet.put(at, column, runs, typed)
            row += count
        for box in table.iter("{*}text-box", "{*}custom-shape"):
            self.sheet.captions += ["".join(map(str, line.itertext())) for line in box.iterfind("{*}p")]

    def _cells(self, element: Element, row: int, row_style: str | None) -> Iterator[tuple[int, list[Run], bool]]:
        column = 1
        for cell in element:
            found = attributes(cell)
            count = int(found.get("number-columns-repeated", 1))
            down, across = int(found.get("number-rows-spanned", 1)), int(found.get("number-columns-spanned", 1))
            if down * across > 1:
                self.sheet.merges.append(Area(row, column, row + down - 1, column + across - 1))
            if len(cell) or "value-type" in found or "formula" in found:
                for note in cell.iterfind("{*}annotation"):
                    text = " ".join("".join(map(str, line.itertext())) for line in note.iterfind("{*}p"))
                    self.sheet.comments.append((row, column, text))
                for at in range(column, min(column + count, COLUMNS + 1)):
                    inherited = self.column_styles[at - 1] if at <= len(self.column_styles) else None
                    runs, typed = self._value(
                        cell, found, self.styles.cell(found.get("style-name", row_style or inherited))
                    )
                    if not any(text.strip() for text, _ in runs):
                        break
                    yield at, runs, typed
            column += count

    def _value(self, cell: Element, found: Properties, style: Style) -> tuple[list[Run], bool]:
        kind = found.get("value-type")
        if kind in ("float", "currency", "percentage") and "value" in found:
            text, typed = written(float(found["value"]), style.format._replace(percent=kind == "percentage"))
            return [(text, style.zones())], typed
        if kind == "date":
            return [(moment(datetime.fromisoformat(found["date-value"]).replace(tzinfo=None)), style.zones())], True
        runs: list[Run] = []
        for paragraph in cell.iterfind("{*}p"):
            runs += [(" ", ())] * bool(runs) + list(self._runs(paragraph, style, style.font))
        if not runs and kind is None and "formula" in found and not len(cell):
            return [(NO_RESULT, style.zones())], False
        return runs or [(found.get("string-value") or found.get("boolean-value", "").upper(), style.zones())], False

    def _runs(self, element: Element, style: Style, font: Font) -> Iterator[Run]:
        yield " " if local(element) in ("s", "tab", "line-break") else element.text or "", style.zones(font)
        for child in element:
            yield from self._runs(child, style, self.styles.font(attributes(child).get("style-name"), font))
            yield child.tail or "", style.zones(font)
