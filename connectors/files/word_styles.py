"""What a Word document's styles and list definitions add to its text."""

import re
from collections import Counter
from collections.abc import Iterator

from connectors.files.package import Element, Package, attributes, local

LEVELS = 9


def value(element: Element, path: str) -> str | None:
    return attributes(element.find("{*}" + path.replace("/", "/{*}"))).get("val")


class Styles:
    def __init__(self, package: Package, document: str) -> None:
        self._styles: dict[str | None, Element] = {}
        self._levels: dict[str, dict[int, Element]] = {}
        self._looks: dict[str | None, dict[str, Element]] = {}
        for root in map(package.tree, package.linked(document, "styles")):
            self._styles = {attributes(style).get("styleId", ""): style for style in root.iterfind("{*}style")}
        for root in map(package.tree, package.linked(document, "numbering")):
            lists = {
                attributes(entry).get("abstractNumId"): dict(enumerate(entry.iterfind("{*}lvl")))
                for entry in root.iterfind("{*}abstractNum")
            }
            for entry in root.iterfind("{*}num"):
                self._levels[attributes(entry).get("numId", "")] = lists.get(value(entry, "abstractNumId"), {})

    def look(self, run: Element, paragraph_style: str | None) -> dict[str, Element]:
        """The properties in force for a run, by name."""
        own = _properties(run)
        return self._look(paragraph_style) | self._look(attributes(own.get("rStyle")).get("val")) | own

    def paints(self, table_style: str | None) -> bool:
        return any(style.find(".//{*}shd") is not None for style in self._lineage(table_style))

    def list_label(self, paragraph: Element, style: str | None, counters: Counter[tuple[str, int]]) -> str:
        """The bullet or number that Word draws before a paragraph. The file stores only which list it is in."""
        owner = next((e for e in (paragraph, *self._lineage(style)) if e.find("{*}pPr/{*}numPr") is not None), None)
        if owner is None:
            return ""
        key, depth = value(owner, "pPr/numPr/numId") or "", int(value(owner, "pPr/numPr/ilvl") or 0)
        levels = self._levels.get(key, {})
        if depth not in levels:
            return ""
        if value(levels[depth], "numFmt") == "bullet":
            return "•"
        counters[key, depth] += 1
        for deeper in range(depth + 1, LEVELS):
            counters[key, deeper] = 0

        def number(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            level = levels.get(at, levels[depth])
            count = int(value(level, "start") or 1) + max(counters[key, at] - 1, 0)
            return chr(ord("a") + (count - 1) % 26) if "Letter" in (value(level, "numFmt") or "") else str(count)

        return re.sub(r"%([1-9])", number, (value(levels[depth], "lvlText") or "")[:40])

    def _look(self, name: str | None) -> dict[str, Element]:
        if name not in self._looks:
            lineage = reversed(list(self._lineage(name)))
            self._looks[name] = {key: found for style in lineage for key, found in _properties(style).items()}
            if name in self._styles and (shade := self._styles[name].find("{*}pPr/{*}shd")) is not None:
                self._looks[name].setdefault("shd", shade)
        return self._looks[name]

    def _lineage(self, name: str | None) -> Iterator[Element]:
        for _ in range(10):  # Styles may be based on each other in a circle.
            if name not in self._styles:
                return
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")


def _properties(element: Element) -> dict[str, Element]:
    return {local(found): found for found in element.iterfind("{*}rPr/*")}
