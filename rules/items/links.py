"""Tells which line some other words of the mail are about."""

from collections import defaultdict

from rules.items.line import Line
from rules.mentions.identifiers import bare
from rules.mentions.scan import Scan
from rules.mentions.tokens import Kind, Token, is_content
from rules.text import IS_HAN, TOKEN


def stems(folded: str) -> set[str]:
    """The starts of the longer words, and pairs of Chinese characters: enough to match "anodes" to "hull anode"."""
    tokens = TOKEN.findall(folded)
    pairs = {a + b for a, b in zip(tokens, tokens[1:], strict=False) if IS_HAN.match(a) and IS_HAN.match(b)}
    return pairs | {token.removesuffix("s")[:6] for token in tokens if len(token) > 2 and token.isalpha()}


class Links:
    def __init__(self, scan: Scan, lines: list[Line]) -> None:
        self.scan, self.lines = scan, lines
        self._by_code: dict[str, list[Line]] = defaultdict(list)
        self._by_name: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            self._by_code[self.code(line)].append(line)
            self._by_name[self.name(line)].append(line)
        self._by_stem: dict[str, list[Line]] | None = None

    def code(self, line: Line) -> str:
        return bare(self.scan.folded(line.values["part_number"])) if "part_number" in line.values else ""

    def name(self, line: Line) -> str:
        return bare(self.scan.folded(line.values["product"])) if "product" in line.values else ""

    def twins(self, line: Line) -> list[Line]:
        """The lines that are plainly for the same thing."""
        code, name = self.code(line), self.name(line)
        if code and code in self._by_code:
            return self._by_code[code]
        return [other for other in self._by_name.get(name, []) if not (code and self.code(other))] if name else []

    def alike(self, line: Line) -> list[Line]:
        """Twins, or else the lines whose names share most with this one's."""
        if twins := self.twins(line):
            return twins
        found = self._worded(stems(self.scan.folded(line.values["product"]))) if "product" in line.values else []
        return [other for other in found if not (self.code(line) and self.code(other))]

    def about(self, tokens: list[Token]) -> list[Line]:
        """The lines that some words name by code, by line number or by part of their name."""
        for token in tokens:
            if token.kind in (Kind.CODE, Kind.NUMBER) and len(token.text) > 3 and bare(token.text) in self._by_code:
                return self._by_code[bare(token.text)]
        for token in tokens:
            if token.role == "position" and token.value:
                numbered = [line for line in self.lines if line.position == str(token.value)]
                return numbered if any(line.position for line in self.lines) else self.lines[int(token.value) - 1 : int(token.value)]
        gap = "" if tokens and IS_HAN.search("".join(token.text for token in tokens)) else " "
        return self._worded(stems(gap.join(token.text if is_content(token) else " , " for token in tokens)))

    def _worded(self, wanted: set[str]) -> list[Line]:
        if self._by_stem is None:
            self._by_stem = defaultdict(list)
            for line in self.lines:
                for stem in stems(" , ".join(self.scan.folded(line.values[name]) for name in ("product", "colors") if name in line.values)):
                    self._by_stem[stem].append(line)
        scores: dict[Line, int] = defaultdict(int)
        for stem in wanted:
            # A compound such as "Baumwolltaschen" holds "Tasche" too.
            within = [line for line in self.lines[:50] if len(stem) > 4 and stem.upper() in self.name(line)]
            for line in dict.fromkeys([*self._by_stem.get(stem, [])[:200], *within]):
                scores[line] += 1
        best = max(scores.values(), default=0)
        return [line for line, score in scores.items() if score == best]
