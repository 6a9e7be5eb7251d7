"""Writes the text of an HTML page in the lines and paragraphs that a reader sees."""

import re
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from connectors.mail.body.html import tables
from connectors.mail.body.html.css import Look
from connectors.mail.body.html.styles import BLOCKS, PARAGRAPHS, TEXT, WHOLE, Step, Styles, number
from connectors.mail.body.lines import Quote
from connectors.mail.message import Refused
from rules.builder import Builder, Content

_SPACES = re.compile(r"[ \t\r\n\f]+")
_NO_MARGIN = re.compile(r"margin(?:-bottom)?: ?0|^mso", re.I)
_NESTING = re.compile(r"<(/?)(?:div|blockquote|ol|ul|dl|section|center|table)[\s>]", re.I)
_DEPTH = 5000  # HTML's own parsing rules take quadratic time in the depth.


def write(html: str, builder: Builder) -> list[Quote]:
    """Appends the page to the builder, and returns where its blockquotes went."""
    if any(depth > _DEPTH for depth in accumulate(-1 if closing else 1 for closing in _NESTING.findall(html))):
        raise Refused(f"its HTML is nested more than {_DEPTH:,} deep")
    try:
        tree = LexborHTMLParser(html)
    except SelectolaxError as error:  # Any text is valid HTML, so only an allocation can fail.
        raise MemoryError from error
    page = _Page(Styles(tree), builder)
    if tree.root:
        page.write(tree.root, Look())
    return page.quotes


class _Page:
    def __init__(self, styles: Styles, builder: Builder) -> None:
        self.quotes: list[Quote] = []
        self._styles = styles
        self._builder = builder
        self._quote_starts: list[int] = []
        self._counters: list[int | None] = []  # One for each open list; None for bullets.
        self._bullet = ""  # Both are written only once text follows.
        self._space = False

    def write(self, root: LexborNode, look: Look) -> None:
        for step in self._styles.walk(root, look, whole=tables.holds_data):
            if step.tag == TEXT:
                self._text(step)
            elif step.tag == WHOLE:
                self._table(step)
            elif step.tag in BLOCKS:
                self._block(step)
            elif step.tag == "br" and step.opening and not step.look.gone:
                self._break()
            elif step.stands_apart:
                self._space = True

    def _break(self) -> None:
        if self._builder.at_line_start:
            self._builder.end_paragraph()
        else:
            self._builder.end_line()

    def _block(self, step: Step) -> None:
        tag, node = step.tag, step.node
        # Outlook makes a paragraph without margins of every line.
        tight = tag == "p" and any(_NO_MARGIN.search(node.attributes.get(name) or "") for name in ("class", "style"))
        if tag in PARAGRAPHS and not tight and not self._counters:
            self._builder.end_paragraph()
        else:
            self._builder.end_line()
        if not step.opening:
            self._close(step)
        elif tag == "blockquote":
            self._quote_starts.append(self._builder.length)
        elif tag in ("ol", "ul"):
            self._counters.append(number(node, "start", 1) if tag == "ol" else None)
        elif tag == "li" and self._counters and (count := self._counters[-1]) is not None:
            count = number(node, "value", count)
            self._bullet, self._counters[-1] = f"{count}. ", count + 1
        elif tag == "li":
            self._bullet = "- "

    def _close(self, step: Step) -> None:
        if step.tag == "blockquote":
            described = " ".join(f"{name}={value}" for name, value in step.node.attributes.items()).lower()
            cited = any(word in described for word in ("cite", "quote", "border-left", "reply"))
            self.quotes.append(Quote(self._quote_starts.pop(), self._builder.length, cited))
        elif step.tag in ("ol", "ul"):
            self._counters.pop()
        elif step.tag == "li":
            self._bullet = ""

    def _text(self, step: Step) -> None:
        builder, as_typed = self._builder, step.look.preformatted
        text = step.text if as_typed else _SPACES.sub(" ", step.text)
        words = (text if as_typed else text.strip(" ")).replace("\xa0", " ")
        self._space |= not as_typed and text.startswith(" ")
        if not words:
            return
        if text.strip(" ") == "\xa0" and builder.at_line_start and not self._bullet:
            builder.end_paragraph()  # An empty line, as Outlook writes it.
            return
        if self._bullet:
            builder.write(self._bullet, step.zones)
        elif self._space and not builder.at_line_start:
            builder.write(" ")
        builder.write(words, () if words.isspace() else step.zones)
        self._bullet, self._space = "", not as_typed and text.endswith(" ")

    def _table(self, step: Step) -> None:
        self._bullet = ""
        rows: list[list[Content]] = []
        for row in tables.rows(step.node, step.look, self._styles):
            if isinstance(row, list):
                rows.append(row)
            else:
                self._builder.table(rows)
                rows = []
                self.write(*row)
        self._builder.table(rows)
