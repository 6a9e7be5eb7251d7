"""Word documents since 2007."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from config.settings.limits import LimitSettings
from connectors.files.colours import BLACK, Colour, blends, from_hex
from connectors.files.errors import Unreadable, past_limit
from connectors.files.package import Element, Package, attributes, local, switched_on
from connectors.files.word_styles import Styles, value
from rules.builder import Builder, Content
from rules.document import Cell, Part, Zone

Run = tuple[str, tuple[Zone, ...]]
SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
SYMBOLS = {"F0B1": "±", "F0B0": "°", "F0B4": "×", "F06D": "µ", "F057": "Ω", "F0C6": "Ø", "F0A3": "≤", "F0B3": "≥"}
REMOVED = ("del", "moveFrom")
MAX_COLUMNS = 63  # Word's own.


class Setting(NamedTuple):
    """What the elements around a run pass down to it."""

    ground: Colour | None = None
    painted: bool = False  # A table style or a shape gives the ground a colour that is not worked out here.
    removed: bool = False


def read(data: bytes, limits: LimitSettings) -> tuple[list[Part], list[bytes]]:
    """The text, and the pictures pasted into the body."""
    package = Package(data, limits)
    path = next(iter(package.linked("", "officeDocument")), "word/document.xml")
    root = package.tree(path)
    writer = _Writer(Styles(package, path), limits)
    page = Setting(from_hex(attributes(root.find("{*}background")).get("color")))
    writer.margins([package.tree(header) for header in package.linked(path, "header")], page)
    writer.blocks(root, page)
    for kind in ("footnotes", "endnotes", "comments"):
        for notes in package.linked(path, kind):
            writer.builder.end_paragraph()
            writer.blocks(package.tree(notes), Setting())
    writer.margins([package.tree(footer) for footer in package.linked(path, "footer")], page)
    part = writer.builder.part("docx")
    parts = [part] if part.text else []
    if package.linked(path, "aFChunk") or package.linked(path, "package") or package.linked(path, "oleObject"):
        raise Unreadable("another document is embedded in it, which is not read", parts)
    return parts, [package.read(picture) for picture in package.linked(path, "image")]


def _children(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through content controls and other wrappers."""
    for child in element:
        if local(child) in names:
            yield child
        elif local(child) != "Fallback":  # The same content again, for older programs.
            yield from _children(child, *names)


class _Writer:
    def __init__(self, styles: Styles, limits: LimitSettings) -> None:
        self.styles, self.limits = styles, limits
        self.builder = Builder()
        self.counters: Counter[tuple[str, int]] = Counter()

    def margins(self, roots: list[Element], setting: Setting) -> None:
        """First, odd and even pages often carry the same header."""
        for root in {"".join(map(str, root.itertext())): root for root in roots}.values():
            self.builder.end_paragraph()
            self.blocks(root, setting)
            self.builder.end_paragraph()

    def blocks(self, element: Element, setting: Setting) -> None:
        for block in _children(element, "p", "tbl"):
            if local(block) == "tbl":
                self._table(block, setting)
                continue
            runs = self._paragraph(block, setting)
            if any(text.strip() for text, _ in runs):
                for text, zones in runs:
                    self.builder.write(text, zones)
                self.builder.end_line()
            else:
                self.builder.end_paragraph()
            for box in _children(block, "txbxContent"):
                self.blocks(box, setting._replace(painted=True))
            self._check_size()

    def _check_size(self) -> None:
        if self.builder.length > self.limits.characters:
            raise past_limit(self.limits.characters, "characters", "characters")

    def _table(self, table: Element, setting: Setting) -> None:
        lines = list(_children(table, "tr"))
        if len(lines) > self.limits.rows:
            raise past_limit(self.limits.rows, "rows", "rows")
        painted = setting.painted or self.styles.paints(value(table, "tblPr/tblStyle"))
        setting = _shaded(setting._replace(painted=painted), table.find("{*}tblPr"))
        rows: list[list[Cell]] = []
        self.builder.end_paragraph()
        for line in lines:
            around = setting._replace(removed=setting.removed or line.find("{*}trPr/{*}del") is not None)
            cells = [(cell, _shaded(around, cell.find("{*}tcPr"))) for cell in _children(line, "tc")]
            if any(next(_children(cell, "tbl"), None) is not None for cell, _ in cells):
                # A row that holds tables only arranges the page.
                self.builder.add_table(rows)
                rows = []
                for cell, inner in cells:
                    self.blocks(cell, inner)
                continue
            contents = [Content()] * min(int(value(line, "trPr/gridBefore") or 0), MAX_COLUMNS)
            for cell, inner in cells:
                contents += self._cell(cell, inner)
            if any(content.text for content in contents):
                rows.append(self.builder.row(contents, rows[-1] if rows else ()))
            self._check_size()
        self.builder.add_table(rows)
        self.builder.end_paragraph()

    def _cell(self, cell: Element, setting: Setting) -> list[Content]:
        runs: list[Run] = []
        for paragraph in _children(cell, "p"):
            runs += [*self._paragraph(paragraph, setting), (" ", ())]
            for box in _children(paragraph, "txbxContent"):
                for inner in _children(box, "p"):
                    runs += [*self._paragraph(inner, setting._replace(painted=True)), (" ", ())]
        filled = any(text.strip() for text, _ in runs)
        above = cell.find("{*}tcPr/{*}vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"
        span = min(int(value(cell, "tcPr/gridSpan") or 1), MAX_COLUMNS)
        return [Content(runs if filled else "", above=above and not filled), *[Content()] * (span - 1)]

    def _paragraph(self, paragraph: Element, setting: Setting) -> list[Run]:
        style = value(paragraph, "pPr/pStyle")
        runs = list(self._runs(paragraph, style, _shaded(setting, paragraph.find("{*}pPr"))))
        label = self.styles.list_label(paragraph, style, self.counters)
        return [(f"{label} ", runs[0][1] if runs else ()), *runs] if label else runs

    def _runs(self, element: Element, style: str | None, setting: Setting) -> Iterator[Run]:
        for child in element:
            name = local(child)
            if name == "r":
                if text := "".join(map(_characters, child)):
                    yield text, self._zones(child, style, setting)
            elif name not in ("pPr", "Fallback"):
                yield from self._runs(child, style, setting._replace(removed=True) if name in REMOVED else setting)

    def _zones(self, run: Element, style: str | None, setting: Setting) -> tuple[Zone, ...]:
        look = self.styles.look(run, style)
        ground = from_hex(attributes(look.get("shd")).get("fill"))
        highlight = attributes(look.get("highlight")).get("val", "none")
        ink = from_hex(attributes(look.get("color")).get("val"))
        if highlight not in ("none", "white"):
            faint = highlight == "black" and blends(ink, BLACK)
        else:
            faint = (ground is not None or not setting.painted) and blends(ink, ground or setting.ground)
        half_points = attributes(look.get("sz")).get("val", "")
        hidden = faint or switched_on(look.get("vanish")) or (half_points.isdigit() and int(half_points) < 6)
        struck = setting.removed or switched_on(look.get("strike")) or switched_on(look.get("dstrike"))
        return (Zone.HIDDEN,) * hidden + (Zone.STRUCK,) * struck


def _characters(element: Element) -> str:
    name = local(element)
    if name == "sym":
        return SYMBOLS.get(attributes(element).get("char", "").upper(), " ")
    return element.text or "" if name in ("t", "delText") else SIGNS.get(name, "")


def _shaded(setting: Setting, properties: Element | None) -> Setting:
    shade = {} if properties is None else attributes(properties.find("{*}shd"))
    ground = from_hex(shade.get("color")) or BLACK if shade.get("val") == "solid" else from_hex(shade.get("fill"))
    return setting._replace(ground=ground, painted=False) if ground else setting
