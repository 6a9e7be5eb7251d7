"""Lays out HTML as text with its tables, and labels what is hidden or struck through."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from connectors.mail.body import css
from connectors.mail.body.lines import Quote
from connectors.mail.message import Refused
from rules.builder import Builder, Content, Run
from rules.document import Zone

_SILENT = {"head", "script", "style", "title", "template", "xml", "-comment", "-doctype"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol", "dl", "hr"}
_LINES = {
    "div", "li", "tr", "dt", "dd", "caption", "section", "article", "header", "footer", "address", "center", "form",
    "fieldset", "figure", "figcaption", "main", "nav", "aside", "details", "summary", "option",
}  # fmt: skip
_TAG_STYLE = {
    **{tag: {"text-decoration": "line-through"} for tag in ("s", "strike", "del")},
    **{tag: {"display": "none"} for tag in ("noembed", "noframes", "datalist", "iframe")},
    "pre": {"white-space": "pre"},
    "textarea": {"white-space": "pre"},
}
_ATTRIBUTE_STYLE = {"color": "color", "text": "color", "bgcolor": "background"}
_RELEVANT = re.compile(
    "display|visib|opac|font$|font-size|color|backg|decor|white-s|overf|height|width|indent|posit|left|top|right|clip|transform"
)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_STYLE_RULES = 2000
_COLUMNS = 100
_CELL_CHARACTERS = 400  # A row with a longer cell and no neighbours is a page layout.


def write(html: str, builder: Builder, max_rows: int) -> list[Quote]:
    """Appends the page to the builder, and returns where its blockquotes went."""
    tree = LexborHTMLParser(html)
    page = _Page(tree, builder, max_rows)
    if tree.root:
        page.write(tree.root)
    return page.quotes


class _Page:
    def __init__(self, tree: LexborHTMLParser, builder: Builder, max_rows: int) -> None:
        self.builder = builder
        self.max_rows = max_rows
        self.quotes: list[Quote] = []
        self.styles = _sheet_styles(tree)
        self.looks: dict[tuple[object, ...], css.Look] = {}
        self.counters: list[int | None] = []
        self.gap = ""  # A space or bullet that is written only if text follows on this line.
        self.bullet = False

    def write(self, root: LexborNode) -> None:
        starts = []
        for tag, node, look, opening in self._walk(root, css.Look(), tables=True):
            if tag == "-text":
                self._text(_text_of(node), look)
            elif tag == "-table":
                self._table(node, look)
            elif look.gone and not self.builder.at_line_start and (tag == "br" or tag in _LINES):
                continue  # It breaks no line on the screen either.
            elif tag == "br":
                if opening:
                    self.builder.end_paragraph() if self.builder.at_line_start else self.builder.write("\n")
            elif tag in ("td", "th"):
                self.gap = self.gap or " "
            elif tag in _PARAGRAPHS or tag in _LINES:
                self._block(tag, node, opening)
                if tag == "blockquote" and opening:
                    starts.append(self.builder.length)
                elif tag == "blockquote":
                    self.quotes.append(Quote(starts.pop(), self.builder.length, _cites(node)))

    def _walk(self, root: LexborNode, look: css.Look, tables: bool) -> Iterator[tuple[str, LexborNode, css.Look, bool]]:
        """Each element as it opens and closes. Not recursive, because the sender chooses the depth."""
        stack = [(root, look, True)]
        while stack:
            node, look, opening = stack.pop()
            tag = node.tag or "-comment"
            if tag == "-text" or not opening:
                yield tag, node, look, opening
            elif tag not in _SILENT:
                look = self._look(node, look)
                if tables and tag == "table" and _holds_data(node):
                    yield "-table", node, look, True
                    continue
                yield tag, node, look, True
                stack.append((node, look, False))
                stack += [(child, look, True) for child in node.iter(include_text=True)][::-1]

    def _look(self, node: LexborNode, parent: css.Look) -> css.Look:
        attributes = node.attributes
        style = _TAG_STYLE.get(node.tag or "", {})
        if attributes:
            style = style | {to: v.lower() for name, to in _ATTRIBUTE_STYLE.items() if (v := attributes.get(name))}
            if "hidden" in attributes:
                style["display"] = "none"
            if attributes.get("background"):
                style["background"] = "url()"
            if node.tag == "a" and "href" in attributes:
                style["color"] = "blue"
        style = style | self.styles.get(node.mem_id, {})
        inline = attributes.get("style") or ""
        if not style and not inline:
            return parent
        key = (parent, inline, *style.items())
        if key not in self.looks:
            self.looks[key] = css.apply(parent, style | css.declarations(inline))
        return self.looks[key]

    def _block(self, tag: str, node: LexborNode, opening: bool) -> None:
        attributes = node.attributes
        # Outlook makes a paragraph without margins of every line.
        tight = tag == "p" and (
            "mso" in (attributes.get("class") or "").lower()
            or re.search(r"margin(-bottom)?: ?0", attributes.get("style") or "")
        )
        if tag in _LINES or tight or self.counters:
            self.builder.end_line()
        else:
            self.builder.end_paragraph()
        if tag in ("ol", "ul") and opening:
            self.counters.append(_number(attributes.get("start"), 1) if tag == "ol" else None)
        elif tag in ("ol", "ul"):
            self.counters.pop()
        elif tag == "li":
            self.gap, self.bullet = "- " if opening else "", opening
            if opening and self.counters and (number := self.counters[-1]) is not None:
                number = _number(attributes.get("value"), number)
                self.gap, self.counters[-1] = f"{number}. ", number + 1

    def _text(self, text: str, look: css.Look) -> None:
        if not look.preformatted:
            text = _SPACES.sub(" ", text)
            if text.startswith(" "):
                self.gap = self.gap or " "
        words = (text if look.preformatted else text.strip(" ")).replace("\xa0", " ")
        if not words:
            return
        if not look.preformatted and words.isspace() and self.builder.at_line_start:
            if len(words) == 1 and not self.bullet:
                self.builder.end_paragraph()  # An empty line, as Outlook writes it.
                return
        if self.bullet or not self.builder.at_line_start:
            self.builder.write(self.gap)
        self.builder.write(words, () if words.isspace() else _zones(look))
        self.gap, self.bullet = " " if text.endswith(" ") and not look.preformatted else "", False

    def _table(self, table: LexborNode, look: css.Look) -> None:
        for caption in _children(table, "caption"):
            self.builder.end_paragraph()
            self.builder.row([Content(self._runs(caption, look))])
        rows: list[list[Content]] = []
        spans: dict[int, int] = {}  # Column: the last row that a merged cell reaches.
        for section in _children(table, "thead", "tbody", "tfoot"):
            section_look = self._look(section, look)
            for tr in _children(section, "tr"):
                if len(rows) >= self.max_rows:
                    raise Refused(f"a table has more than {self.max_rows:,} rows (limits.rows)")
                rows.append(self._row(tr, self._look(tr, section_look), spans, len(rows)))
        self.builder.table(rows)
        self.gap, self.bullet = "", False

    def _row(self, tr: LexborNode, look: css.Look, spans: dict[int, int], index: int) -> list[Content]:
        row: list[Content] = []

        def fill_from_above() -> None:
            while spans.get(len(row), -1) >= index:
                row.append(Content(above=True))

        for td in _children(tr, "td", "th"):
            fill_from_above()
            attributes = td.attributes
            width = max(1, min(_number(attributes.get("colspan"), 1), _COLUMNS - len(row)))
            last = index + _number(attributes.get("rowspan"), 1) - 1
            spans.update(dict.fromkeys(range(len(row), len(row) + width), last))
            row += [Content(self._runs(td, look)), *[Content()] * (width - 1)]
            if len(row) > 2 * _COLUMNS:
                raise Refused(f"a table has more than {2 * _COLUMNS} columns")
        fill_from_above()
        return row

    def _runs(self, cell: LexborNode, parent: css.Look) -> list[Run]:
        return [
            (_text_of(node), _zones(look)) if tag == "-text" else (" ", ())
            for tag, node, look, _ in self._walk(cell, parent, tables=False)
            if tag in ("-text", "br", "td") or tag in _LINES or tag in _PARAGRAPHS
        ]


def _sheet_styles(tree: LexborHTMLParser) -> dict[int, css.Declarations]:
    rules = [
        (selector, relevant)
        for sheet in tree.css("style")
        if "print" not in (sheet.attributes.get("media") or "")
        for selector, found in css.rules(sheet.text())
        if (relevant := {name: value for name, value in found.items() if _RELEVANT.search(name)})
    ]
    if len(rules) > _STYLE_RULES:
        raise Refused(f"its HTML has more than {_STYLE_RULES:,} style rules")
    styles: dict[int, css.Declarations] = {}
    for selector, found in sorted(rules, key=lambda rule: css.specificity(rule[0])):
        try:
            nodes = tree.css(selector) if selector else []
        except SelectolaxError:
            continue  # A mail program skips a rule that it cannot parse, too.
        for node in nodes:
            styles.setdefault(node.mem_id, {}).update(found)
    return styles


def _holds_data(table: LexborNode) -> bool:
    """Tells a table of values from one that only arranges the page."""
    sections = _children(table, "thead", "tbody", "tfoot")
    rows = [_children(tr, "td", "th") for section in sections for tr in _children(section, "tr")]
    if max(map(len, rows), default=0) < 2 or any(_wraps_table(cell) for cells in rows for cell in cells):
        return False
    texts = [[text for cell in cells if (text := cell.text().strip())] for cells in rows]
    wide = [at for at, row in enumerate(texts) if len(row) > 1]
    if len(wide) != 1:
        return len(wide) > 1
    return all(len(cell.text()) < _CELL_CHARACTERS and len(cell.css("br, p, div, li")) < 3 for cell in rows[wide[0]])


def _wraps_table(cell: LexborNode) -> bool:
    """A table of one cell only pads or colours a value, so it does not count."""
    stack, cells = list(cell.iter()), 0
    while stack and cells < 2:
        node = stack.pop()
        cells += node.tag in ("td", "th")
        stack += node.iter()
    return cells > 1


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]


def _text_of(node: LexborNode) -> str:
    text = node.text_content or ""
    # Or the footnote in 500<sup>1</sup> would make 5001.
    return text.translate(_RAISED) if node.parent and node.parent.tag == "sup" else text


def _zones(look: css.Look) -> tuple[Zone, ...]:
    return (Zone.HIDDEN,) * look.hidden + (Zone.STRUCK,) * look.struck


def _cites(blockquote: LexborNode) -> bool:
    described = " ".join(f"{name}={value}" for name, value in blockquote.attributes.items()).lower()
    return any(word in described for word in ("cite", "quote", "border-left", "reply"))


def _number(value: str | None, default: int) -> int:
    return int(value) if value and value.strip().isdecimal() and len(value) < 10 else default
