"""Tells which line some other words of the mail are about."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from rules.items.line import Line
from rules.mentions.identifiers import bare
from rules.mentions.lexicon import forms
from rules.mentions.scan import Scan
from rules.mentions.tokens import Kind, Token, is_content
from rules.text import IS_HAN, TOKEN

_STEM_LENGTH = 6
_SHORTEST_CODE = 4
_MOST_ALIKE = 200  # Lines kept for one code, name or stem. A quantity that matches none of them counts as a revision.
_MOST_COMPOUNDS = 50  # Names that are searched for a stem in their middle.
_SHORTEST_INNER_STEM = 5


def _singular(word: str) -> str:
    return min((word.removesuffix(ending) for ending in forms("plural_ending")), key=len, default=word)


def stems(folded: str) -> set[str]:
    """The starts of the longer words, and pairs of Chinese characters: enough to match "anodes" to "hull anode"."""
    tokens = TOKEN.findall(folded)
    found = {_singular(token)[:_STEM_LENGTH] for token in tokens if len(token) > 2 and token.isalpha()}
    if not folded.isascii():
        found |= {a + b for a, b in pairwise(tokens) if IS_HAN.match(a) and IS_HAN.match(b)}
    return found


class _Index(defaultdict[str, list[Line]]):
    def __init__(self) -> None:
        super().__init__(list)

    def file(self, key: str, line: Line) -> None:
        if key and len(self[key]) < _MOST_ALIKE:
            self[key].append(line)


class Links:
    """Lines are indexed when first asked for, since most mail never asks."""

    def __init__(self, scan: Scan, lines: Iterable[Line]) -> None:
        self.scan, self.lines = scan, list(lines)
        self._by_code, self._by_name, self._uncoded_by_name = _Index(), _Index(), _Index()
        self._by_position, self._by_stem = _Index(), _Index()
        self._codes: dict[Line, str] = {}
        self._first_names: list[tuple[Line, str]] = []
        self._indexed = self._stemmed = 0
        self._has_uncoded = False

    def extend(self, lines: Iterable[Line]) -> None:
        self.lines += lines

    def code(self, line: Line) -> str:
        return bare(self.scan.folded(line.values["part_number"])) if line.coded else ""

    def name(self, line: Line) -> str:
        return bare(self.scan.folded(line.values["product"])) if "product" in line.values else ""

    def twins(self, line: Line) -> list[Line]:
        """The lines that are plainly for the same thing."""
        self._index()
        if code := self.code(line):
            return self._by_code.get(code) or self._uncoded_by_name.get(self.name(line), [])
        return self._by_name.get(self.name(line), [])

    def alike(self, line: Line) -> list[Line]:
        """Twins, or else the lines whose names share most with this one's."""
        if twins := self.twins(line):
            return twins
        coded = bool(self.code(line))
        if "product" not in line.values or (coded and not self._has_uncoded):
            return []
        found = self._worded(stems(self.scan.folded(line.values["product"])))
        return [other for other in found if not (coded and self._codes[other])]

    def about(self, tokens: list[Token]) -> list[Line]:
        """The lines that some words name by code, by line number or by part of their name."""
        if not self.lines:
            return []
        self._index()
        for token in tokens:
            could_be_code = token.kind in (Kind.CODE, Kind.NUMBER) and len(token.text) >= _SHORTEST_CODE
            if could_be_code and (lines := self._by_code.get(bare(token.text))):
                return lines
        for token in tokens:
            if token.role == "position" and token.value:
                if self._by_position:
                    return self._by_position.get(str(token.value), [])
                return self.lines[int(token.value) - 1 : int(token.value)]
        gap = "" if any(IS_HAN.search(token.text) for token in tokens) else " "
        return self._worded(stems(gap.join(token.text if is_content(token) else " , " for token in tokens)))

    def _index(self) -> None:
        for line in self.lines[self._indexed :]:
            code, name = self.code(line), self.name(line)
            self._codes[line] = code
            self._by_code.file(code, line)
            self._by_name.file(name, line)
            self._by_position.file(line.position, line)
            if not code:
                self._uncoded_by_name.file(name, line)
                self._has_uncoded = True
            if len(self._first_names) < _MOST_COMPOUNDS:
                self._first_names.append((line, name))
        self._indexed = len(self.lines)

    def _index_stems(self) -> None:
        for line in self.lines[self._stemmed :]:
            texts = [self.scan.folded(line.values[name]) for name in ("product", "colors") if name in line.values]
            for stem in stems(" , ".join(texts)):
                self._by_stem.file(stem, line)
        self._stemmed = len(self.lines)

    def _worded(self, wanted: set[str]) -> list[Line]:
        self._index_stems()
        scores = Counter[Line]()
        for stem in sorted(wanted):
            scores.update(dict.fromkeys([*self._by_stem.get(stem, []), *self._compounds(stem)]).keys())
        best = max(scores.values(), default=0)
        return [line for line, score in scores.items() if score == best]

    def _compounds(self, stem: str) -> list[Line]:
        """A compound such as "Baumwolltaschen" holds "Tasche" too."""
        if len(stem) < _SHORTEST_INNER_STEM:
            return []
        inner = stem.upper()
        return [line for line, name in self._first_names if inner in name]
