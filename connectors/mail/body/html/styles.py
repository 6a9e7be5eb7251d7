"""Walks an HTML tree and works out how each element looks, from its tag, its attributes and the style sheets."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from connectors.mail.body.html import css
from connectors.mail.message import Refused
from rules.document import Zone

TEXT, WHOLE = "-text", "-whole"
PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol", "dl", "hr"}
BLOCKS = PARAGRAPHS | {
    "div", "li", "tr", "dt", "dd", "caption", "section", "article", "header", "footer", "address", "center", "form",
    "fieldset", "figure", "figcaption", "main", "nav", "aside", "details", "summary", "option",
}  # fmt: skip
_SILENT = {"head", "script", "style", "title", "template", "xml", "-comment", "-doctype"}
_TAG_STYLE = {
    **{tag: {"text-decoration": "line-through"} for tag in ("s", "strike", "del")},
    **{tag: {"display": "none"} for tag in ("noembed", "noframes", "datalist", "iframe")},
    **{tag: {"white-space": "pre"} for tag in ("pre", "textarea")},
    "bdo": {"unicode-bidi": "bidi-override"},
}
_ATTRIBUTE_STYLE = {"color": "color", "text": "color", "bgcolor": "background", "dir": "direction"}
_BOXED = re.compile(r"display: ?(?:block|inline-block|table-cell|flex)|float: ?(?:left|right)")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Every rule is tried on every element, so their product is what must be bounded.
_TRIES, _MATCHES = 50_000_000, 2_000_000


class Step(NamedTuple):
    tag: str
    node: LexborNode
    look: css.Look
    opening: bool = True

    @property
    def text(self) -> str:
        text = self.node.text_content or ""
        # Or the footnote in 500<sup>1</sup> would make 5001.
        return text.translate(_RAISED) if self.node.parent and self.node.parent.tag == "sup" else text

    @property
    def zones(self) -> tuple[Zone, ...]:
        return (Zone.HIDDEN,) * self.look.hidden + (Zone.STRUCK,) * self.look.struck

    @property
    def stands_apart(self) -> bool:
        """Whether it is drawn as a box beside its neighbours, so that their words must not fuse."""
        return self.tag in ("td", "th", "img") or bool(_BOXED.search(self.node.attributes.get("style") or ""))


class Styles:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._from_sheets = _from_sheets(tree)
        self._looks: dict[tuple[object, ...], css.Look] = {}

    def walk(
        self, root: LexborNode, look: css.Look, whole: Callable[[LexborNode], bool] | None = None
    ) -> Iterator[Step]:
        """Each element as it opens and closes, but a table that `whole` picks as one step.

        Not recursive, because the sender chooses the depth.
        """
        stack = [(root, look, True)]
        while stack:
            node, look, opening = stack.pop()
            tag = node.tag or "-comment"
            if tag == TEXT or not opening:
                yield Step(tag, node, look, opening)
            elif tag not in _SILENT:
                look = self.look(node, look)
                if whole and tag == "table" and whole(node):
                    yield Step(WHOLE, node, look)
                    continue
                yield Step(tag, node, look)
                stack.append((node, look, False))
                stack += [(child, look, True) for child in node.iter(include_text=True)][::-1]

    def look(self, node: LexborNode, parent: css.Look) -> css.Look:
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
        style = style | self._from_sheets.get(node.mem_id, {})
        inline = attributes.get("style") or ""
        if not style and not inline:
            return parent
        key = (parent, inline, *style.items())
        if key not in self._looks:
            self._looks[key] = css.apply(parent, style | css.declarations(inline))
        return self._looks[key]


def number(node: LexborNode, attribute: str, default: int) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _from_sheets(tree: LexborHTMLParser) -> dict[int, css.Declarations]:
    rules = [
        rule
        for sheet in tree.css("style")
        if not css.is_conditional(f"@media {sheet.attributes.get('media') or ''}")
        for rule in css.rules(sheet.text())
        if all(rule)
    ]
    too_many = Refused("its HTML has too many style rules for its size")
    if rules and len(rules) * len(tree.css("*")) > _TRIES:
        raise too_many
    matches = 0
    styles: dict[int, css.Declarations] = {}
    for selector, found in sorted(rules, key=lambda rule: css.specificity(rule[0])):
        try:
            nodes = tree.css(selector)
        except SelectolaxError:
            continue  # A mail program skips a rule that it cannot parse, too.
        if (matches := matches + len(nodes)) > _MATCHES:
            raise too_many
        for node in nodes:
            styles.setdefault(node.mem_id, {}).update(found)
    return styles
