"""A whole document as sentences and item tables."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from config.schema import Schemas
from rules.document import Cell, Document, Mark, Part, Span, Zone
from rules.mentions.columns import Grid, grids
from rules.mentions.layout import split
from rules.mentions.lexicon import languages_of, phrases, plain
from rules.mentions.sentences import Sentence, Source
from rules.mentions.style import Style
from rules.mentions.tokens import Token

_QUOTE_LENGTH = 160  # Of a longer sentence, a quote takes only the words near its value.
_QUOTE_BEFORE, _QUOTE_AFTER = 60, 40


def _visible(part: Part, tainted: list[Span]) -> str:
    """Folded, with hidden and planted text blanked out."""
    planted = [Mark(span.start, span.end, Zone.HIDDEN) for span in tainted if span.part == part.id]
    return plain(replace(part, marks=part.marks + planted).masked(Zone.HIDDEN))


class Scan:
    def __init__(self, document: Document, tainted: list[Span], schemas: Schemas, date_order: str | None) -> None:
        self.document = document
        texts = {part.id: _visible(part, tainted) for part in document.parts}
        sent = document.forwarded_date or document.date
        typed_in = [texts[part.id] for part in document.parts if part.format != "sheet"]
        self.style = Style(languages_of(texts.values()), sent.date() if sent else None, typed_in, date_order)
        own = [(name, spec) for schema in schemas.values() for name, spec in {**schema.items, **schema.fields}.items()]
        labels = phrases("labels", tuple((name, tuple(spec.labels)) for name, spec in own if spec.labels))
        self.sources = {part.id: Source(part, texts[part.id], self.style, labels) for part in document.parts}
        self._cells: dict[tuple[str, int], Sentence] = {}

    @cached_property
    def grids(self) -> list[Grid]:
        return [
            grid for source in self.sources.values() for table in source.part.tables for grid in grids(source, table)
        ]

    @cached_property
    def _by_part(self) -> dict[str, list[Sentence]]:
        taken: dict[str, list[tuple[int, int]]] = {name: [] for name in self.sources}
        for grid in self.grids:
            rows = [row for row in grid.rows if grid.is_entry(row)]
            taken[grid.source.part.id] += [grid.extent(row) for row in [grid.heading or [], *rows] if row]
        return {name: split(source, sorted(taken[name])) for name, source in self.sources.items()}

    @cached_property
    def sentences(self) -> list[Sentence]:
        """All text outside item tables, without the header blocks of quoted and forwarded mail."""
        return [each for sentences in self._by_part.values() for each in sentences if Zone.HEADER not in each.zones]

    @cached_property
    def current(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if Zone.QUOTED not in sentence.zones]

    def header_of(self, sentence: Sentence) -> str:
        """The folded "From:" block of the quoted or forwarded mail that a sentence is in."""
        return self._headers.get((sentence.source.part.id, sentence.voice), "")

    @cached_property
    def _headers(self) -> dict[tuple[str, int], str]:
        lines: dict[tuple[str, int], list[str]] = defaultdict(list)
        for part, sentences in self._by_part.items():
            for sentence in sentences:
                if Zone.HEADER in sentence.zones:
                    lines[part, sentence.voice].append(f"{sentence.text}\n")
        return {mail: "".join(header) for mail, header in lines.items()}

    def before(self, span: Span) -> Sentence | None:
        """The last sentence that starts at or before a span."""
        sentences = self._by_part[span.part]
        index = bisect_right(sentences, span.start, key=lambda sentence: sentence.start)
        return sentences[index - 1] if index else None

    def cell(self, source: Source, cell: Cell) -> Sentence:
        key = source.part.id, cell.start
        if key not in self._cells:
            zones = source.part.zones_at(cell.start)
            self._cells[key] = Sentence(source, cell.start, cell.end, zones, alone=True, typed=cell.typed)
        return self._cells[key]

    def sentence_at(self, span: Span) -> Sentence:
        """The sentence, or the cell of an item table, in which a span starts."""
        source, sentence = self.sources[span.part], self.before(span)
        if sentence and span.start < sentence.end:
            return sentence
        return self.cell(source, source.part.cell_at(span.start) or Cell(span.start, span.end))

    def tokens(self, span: Span) -> list[Token]:
        """The tokens that overlap a span, over as many sentences and cells as it covers."""
        tokens: list[Token] = []
        text, start = self.sources[span.part].text, span.start
        while start < span.end:
            if text[start] in " \t\n|>":
                start += 1
                continue
            line_end = text.find("\n", start, span.end)
            sentence = self.sentence_at(Span(span.part, start, span.end if line_end < 0 else line_end))
            tokens += sentence.within(start, span.end)
            start = max(sentence.end, start + 1)
        return tokens

    def quote(self, span: Span) -> Span:
        """The words around a value that show what it is."""
        sentence = self.sentence_at(span)
        start, end = min(sentence.start, span.start), max(sentence.end, span.end)
        if end - start > _QUOTE_LENGTH and (
            near := sentence.within(span.start - _QUOTE_BEFORE, span.end + _QUOTE_AFTER)
        ):
            start, end = min(near[0].start, span.start), max(near[-1].end, span.end)
        return Span(span.part, start, end)

    def folded(self, span: Span) -> str:
        return self.sources[span.part].text[span.start : span.end]

    def zones(self, span: Span) -> frozenset[Zone]:
        return self.sources[span.part].part.zones_at(span.start)
