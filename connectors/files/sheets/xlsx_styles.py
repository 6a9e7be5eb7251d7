"""Fonts, fills and number formats of an xlsx workbook."""

from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.styles.numbers import BUILTIN_FORMATS

from connectors.files.colours import BLACK, WHITE, Colour, from_hex
from connectors.files.package import Element, Package, attributes, switched_on
from connectors.files.sheets.numbers import parse_format
from connectors.files.sheets.styles import Font, Style, shows_nothing

THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)))
# Chinese and Japanese Excel use these built-in formats for dates without spelling them out in the file.
ASIAN_DATES = dict.fromkeys([*range(27, 32), 36, *range(50, 55), 57, 58], "yyyy-mm-dd")


class Styles:
    def __init__(self, package: Package, workbook: str) -> None:
        self._theme: dict[int, Colour | None] = {0: WHITE, 1: BLACK}
        self._palette: list[str] = list(COLOR_INDEX[:64])
        self._cells: list[Style] = []
        for path in package.linked(workbook, "theme"):
            self._read_theme(package.tree(path))
        for path in package.linked(workbook, "styles"):
            self._read_styles(package.tree(path))

    def cell(self, index: int) -> Style:
        return self._cells[index] if index < len(self._cells) else Style()

    def font(self, element: Element) -> Font:
        size = float(attributes(element.find("{*}sz")).get("val", 11))
        return Font(switched_on(element.find("{*}strike")), self._colour(element.find("{*}color")), size)

    def _read_theme(self, root: Element) -> None:
        for index, name in enumerate(THEME_ORDER):
            found = attributes(root.find(f".//{{*}}clrScheme/{{*}}{name}/*"))
            self._theme[index] = from_hex(found.get("lastClr") or found.get("val")) or self._theme.get(index)

    def _read_styles(self, root: Element) -> None:
        self._palette = [entry.get("rgb", "") for entry in root.iterfind(".//{*}rgbColor")] or self._palette
        own = {int(f.get("numFmtId", 0)): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")}
        codes = {**BUILTIN_FORMATS, **ASIAN_DATES, **own}
        fonts = dict(enumerate(map(self.font, root.iterfind("{*}fonts/{*}font"))))
        fills = dict(enumerate(map(self._fill, root.iterfind("{*}fills/{*}fill"))))
        for entry in root.iterfind("{*}cellXfs/{*}xf"):
            code = codes.get(int(entry.get("numFmtId", 0)), "")
            font = fonts.get(int(entry.get("fontId", 0)), Font())
            fill, patterned = fills.get(int(entry.get("fillId", 0)), (None, False))
            self._cells.append(Style(font, fill, patterned, parse_format(code), shows_nothing(code)))

    def _fill(self, element: Element) -> tuple[Colour | None, bool]:
        pattern = element.find("{*}patternFill")
        if pattern is None:
            return None, len(element) > 0
        kind = pattern.get("patternType", "none")
        colour = self._colour(pattern.find("{*}fgColor")) if kind == "solid" else None
        return colour, kind != "none" and colour is None

    def _colour(self, element: Element | None) -> Colour | None:
        found = attributes(element)
        if "theme" in found:
            colour = self._theme.get(int(found["theme"]))
        elif "indexed" in found:
            index = int(found["indexed"])
            colour = from_hex(self._palette[index]) if index < len(self._palette) else None
        else:
            colour = from_hex(found.get("rgb"))
        if colour is None:
            return None
        tint = float(found.get("tint", 0))
        red, green, blue = (round(part + tint * (255 - part if tint > 0 else part)) for part in colour)
        return red, green, blue
