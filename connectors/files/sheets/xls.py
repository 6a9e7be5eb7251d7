"""Excel workbooks up to 2003."""

from io import StringIO
from itertools import pairwise
from typing import Any

import xlrd

from config.settings.limits import LimitSettings
from connectors.files.errors import Unreadable
from connectors.files.sheets.numbers import parse_format, written
from connectors.files.sheets.sheet import Area, Book, Sheet
from connectors.files.sheets.styles import Font, Style, shows_nothing
from connectors.files.sheets.xlsx_styles import ASIAN_DATES


def read(data: bytes, limits: LimitSettings) -> Book:
    try:
        source = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("it is protected by a password") from error
        raise
    fonts = [Font(bool(f.struck_out), source.colour_map.get(f.colour_index), f.height / 20) for f in source.font_list]
    styles = [_style(source, entry, fonts) for entry in source.xf_list]
    book = Book(limits)
    for index in range(source.nsheets):
        page = source.sheet_by_index(index)
        sheet = book.add(page.name, hidden=page.visibility != 0)
        sheet.hidden_rows.update(row + 1 for row, info in page.rowinfo_map.items() if info.hidden or info.height < 40)
        sheet.hidden_columns.update(at + 1 for at, info in page.colinfo_map.items() if info.hidden or info.width < 128)
        sheet.merges += [Area(top + 1, left + 1, bottom, right) for top, bottom, left, right in page.merged_cells]
        sheet.comments += [(row + 1, column + 1, note.text) for (row, column), note in page.cell_note_map.items()]
        _cells(sheet, page, styles, fonts, bool(source.datemode))
        source.unload_sheet(index)
    return book


def _style(source: Any, entry: Any, fonts: list[Font]) -> Style:
    known = source.format_map.get(entry.format_key)
    code = (known and known.format_str) or ASIAN_DATES.get(entry.format_key, "")
    pattern = entry.background.fill_pattern
    fill = source.colour_map.get(entry.background.pattern_colour_index) if pattern == 1 else None
    return Style(fonts[entry.font_index], fill, bool(pattern) and not fill, parse_format(code), shows_nothing(code))


def _cells(sheet: Sheet, page: Any, styles: list[Style], fonts: list[Font], mac_dates: bool) -> None:
    for row in range(page.nrows):
        for column, (kind, value) in enumerate(zip(page.row_types(row), page.row_values(row), strict=True)):
            if value == "":
                continue
            style, typed = styles[page.cell_xf_index(row, column)], False
            if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                value, typed = written(value, style.format, mac_dates)
            elif kind == xlrd.XL_CELL_BOOLEAN:
                value = "TRUE" if value else "FALSE"
            elif kind == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code.get(value, "#N/A")
            changes = [(at, fonts[font]) for at, font in page.rich_text_runlist_map.get((row, column), [])]
            edges = pairwise([(0, style.font), *changes, (len(value), style.font)])
            sheet.put(row + 1, column + 1, [(value[a:b], style.zones(font)) for (a, font), (b, _) in edges], typed)
