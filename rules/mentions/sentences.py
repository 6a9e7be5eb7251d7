"""Sentences, list lines and cells: the stretches of text within which words bear on a value."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from rules.document import Part, Span, Zone
from rules.mentions.lexer import lex
from rules.mentions.lexicon import meaning
from rules.mentions.phrases import Hit, Phrases
from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token, at

_CLAUSE_MARKS = frozenset(",;()[]、。")
_CLAUSE_WORDS = frozenset({"but", "so", "aber", "pero", "mais", "although", "whereas", "because"})


@dataclass(eq=False)
class Source:
    """A part as the scanner sees it: folded, with hidden and planted text blanked out."""

    part: Part
    text: str
    style: Style
    labels: Phrases

    @cached_property
    def struck_edges(self) -> list[int]:
        return sorted({edge for mark in self.part.marks if mark.zone is Zone.STRUCK for edge in (mark.start, mark.end)})


@dataclass(eq=False)
class Sentence:
    source: Source
    start: int
    end: int
    zones: frozenset[Zone]
    bullet: bool = False
    alone: bool = False  # It fills its line.
    typed: bool = False
    heading: Hit | None = None  # The label above it.
    block: int = 0  # Sentences of one paragraph share it.
    voice: int = 0  # 0 for the mail itself, then one more for each quoted or forwarded mail in its part.
    previous: "Sentence | None" = field(default=None, repr=False)

    @property
    def span(self) -> Span:
        return Span(self.source.part.id, self.start, self.end)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def written(self, token: Token) -> str:
        return self.source.part.text[token.start : token.end]

    @cached_property
    def tokens(self) -> list[Token]:
        source = self.source
        # A struck-out 200 and the 275 after it must not join into one number.
        edges = source.struck_edges[bisect_right(source.struck_edges, self.start) : bisect_left(source.struck_edges, self.end)]
        tokens = [
            token
            for start, end in pairwise([self.start, *edges, self.end])
            for token in lex(source.part.id, source.part.text, source.text, start, end, source.style, typed=self.typed)
        ]
        clause = 0
        for index, token in enumerate(tokens):
            dash = token.text == "-" and at(tokens, index - 1).end < token.start
            clause += dash or token.kind is Kind.GAP or token.text in _CLAUSE_MARKS or token.text in _CLAUSE_WORDS
            token.clause = clause
        return tokens

    @cached_property
    def listed(self) -> bool:
        """Written as an entry of a list or form, not as prose."""
        if self.bullet or not self.alone or not self.tokens:
            return self.bullet
        wordy = self.source.text[self.end - 1] in ".!?" and (sum("filler" in token.tags for token in self.tokens) > 3 or "article" in self.tokens[0].tags)
        return not wordy and not any("prose" in token.tags for token in self.tokens)

    @property
    def question(self) -> bool:
        return self.source.text[self.end - 1] == "?"

    @cached_property
    def labels(self) -> list[Hit]:
        return self._scan(self.source.labels, within_codes=True)

    @cached_property
    def cues(self) -> list[Hit]:
        return self._scan(self.source.style.cues)

    @cached_property
    def roles(self) -> list[Hit]:
        return self._scan(self.source.style.roles)

    @cached_property
    def role_tags(self) -> frozenset[str]:
        return frozenset(tag for hit in self.roles for tag in hit.tags)

    @cached_property
    def _starts(self) -> list[int]:
        return [token.start for token in self.tokens]

    def index_at(self, offset: int) -> int:
        """Of the token that holds the offset, or else the last one before it."""
        return bisect_right(self._starts, offset) - 1

    def index_from(self, offset: int) -> int:
        """Of the first token that starts at or after the offset."""
        return bisect_left(self._starts, offset)

    def clause_of(self, hit: Hit) -> int:
        return at(self.tokens, self.index_at(hit.start)).clause

    def within(self, start: int, end: int) -> list[Token]:
        """The tokens that overlap a stretch."""
        return [token for token in self.tokens[max(self.index_at(start), 0) : self.index_from(end)] if token.end > start]

    def _scan(self, known: Phrases, *, within_codes: bool = False) -> list[Hit]:
        hits = []
        for start, end, tags in known.scan(self.text):
            start, end = start + self.start, end + self.start
            token = at(self.tokens, self.index_at(start))
            inside = token.kind is Kind.NOISE or (token.kind is Kind.CODE and not (within_codes and token.start == start))
            if not inside and "none" not in tags:
                hits.append(Hit(start, end, tags))
        return hits


_BULLET = re.compile(r"(?:[-*•·▪●◦‣➢►✓o][ \t]+|[•·▪●]|\(?(?:\d{1,3}|[a-z])\)[ \t]*|\d{1,3}[.、](?:[ \t]+|(?=[^\d\s]))|[一二三四五六七八九十]{1,2}、)")
_MARGIN = re.compile(r"[ \t>]*")
_LABELLED = re.compile(r"[^\W\d][^:,\n]{0,28}:(?:\s|[^\x00-\x7f])")
_END = re.compile(r"[。!?]+|;(?![a-z\d])|(?<=\w\w\w\w\w)\.(?=\s)|(?<=[\d)%\"'])\.(?=\s)|\b(\w{1,4})\.(?=\s)")
_SHORTENED = frozenset("no nr nos ref art pos stk st ca mr mrs ms dr ing sr sra co inc incl inkl excl zzgl approx aprox qty cant cod ud uds tel max min cat kat v voy bzw evtl env dia gr ggf num vs ste av avda ctra pol pl str rev ust mwst abs bzgl usw pty pte pvt sp lfd unit unid mio tsd hr fr".split())  # fmt: skip # noqa: SIM905
_RUNS_ON = frozenset({"destination", "addressee", "other_place", "container_no"})
_LONGEST = 1200  # A longer run without a full stop is cut at a space, so that the work on each stays bounded.
_WRAPPED_AT = 56


def _wraps(text: str, start: int, end: int, following: int, following_end: int, bullet: bool) -> bool:
    """Whether a line was broken by a mail program, not by its author."""
    line, after = text[start:end], text[following:following_end]
    if not after.strip("-=_") or not line.strip("-=_") or _BULLET.match(after) or _LABELLED.match(after) or "\t" in line + after or "   " in line + after:
        return False
    last = line.rsplit(maxsplit=1)[-1][:-1]
    if line[-1] in ":!?。" or (line[-1] == "." and not (after[0].isdigit() or last in _SHORTENED or (last.isdecimal() and len(last) < 3))):
        return False
    if bullet:
        return following - end > 2 and len(line) > _WRAPPED_AT
    listed = (line[0].isdigit() and after[0].isdigit()) or all(re.match(r"[a-z]{1,4}-?\d", each) for each in (line, after))
    return _WRAPPED_AT <= len(line) + len(after.split()[0]) and len(line) <= 100 and not listed


def _lines(source: Source, taken: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Each line without its margin. Lines of item tables, which are read as cells, come back empty."""
    lines, start, skip = [], 0, 0
    for line in source.text.split("\n"):
        while skip < len(taken) and taken[skip][1] <= start:
            skip += 1
        in_table = skip < len(taken) and taken[skip][0] < start + len(line)
        first = start + len(line) - len(line.lstrip(" \t>"))
        lines.append((start, start) if in_table else (first, max(first, start + len(line.rstrip()))))
        start += len(line) + 1
    return lines


def _ends(source: Source, start: int, end: int) -> list[int]:
    found = []
    for stop in _END.finditer(source.text, start, end):
        following = source.part.text[stop.end() : min(stop.end() + 3, end)].lstrip()[:1]
        if stop[0][-1] == ".":
            day = re.search(r"(?<![\d.,/-])\d{1,2}$", source.text[max(start, stop.start() - 4) : stop.end() - 1])
            name = source.text[stop.end() : stop.end() + 12].split()[:1]
            is_day = day and name and any(tag.startswith("months:") or tag == "week" for tag in source.style.terms.tags(name[0].strip(".,?!")))
            short = stop[1] and (stop[1] in _SHORTENED or len(stop[1]) == 1) and not stop[1].isdigit()
            month = stop[1] and following.isdigit() and meaning(source.style.terms.tags(stop[1]), "months")
            if is_day or short or month or following.islower() or following in "-(:,":
                continue
        found.append(stop.end())
    return found


def _cells(source: Source, start: int, end: int) -> list[tuple[int, int]]:
    cells = []
    for piece in re.finditer(r"[^\t|]*(?:[\t|]|$)" if re.search(r"[\t|]", source.text[start:end]) else r"\S+(?: \S+)*", source.text[start:end]):
        body = piece[0].rstrip("\t| ")
        if piece[0]:
            cells.append((start + piece.start() + len(body) - len(body.lstrip()), start + piece.start() + len(body)))
    return cells


def _label(source: Source, start: int, end: int) -> Hit | None:
    """The label that a cell or line consists of."""
    text = source.text[start:end].rstrip(":.# ")
    hits = source.labels.scan(text) if 0 < len(text) < 40 else []
    if hits and hits[0].start == 0:
        rest = source.style.terms.tags(text[hits[0].end :].strip(" .()"))
        if hits[0].end == len(text) or "link" in rest or (len(hits) == 2 and hits[1].end == len(text) and "/" in text):
            return Hit(start, end, hits[0].tags)
    return None


def split(source: Source, taken: list[tuple[int, int]]) -> list[Sentence]:
    part, text, lines = source.part, source.text, _lines(source, taken)
    sentences: list[Sentence] = []
    headings: list[Hit | None] = []
    block = voice = index = 0
    in_header = False

    def add(start: int, end: int, **shape: object) -> None:
        while start < end:
            start += len(text[start : min(end, start + 80)]) - len(text[start : min(end, start + 80)].lstrip())
            cut = end if end - start <= _LONGEST else max(text.rfind(" ", start, start + _LONGEST), start + _LONGEST // 2)
            if start < cut:
                previous = sentences[-1] if sentences else None
                zones = part.zones_at(start) - {Zone.STRUCK}
                sentences.append(Sentence(source, start, cut, zones, block=block, voice=voice, previous=previous, **shape))  # type: ignore[arg-type]
            start = cut

    while index < len(lines):
        start, end = lines[index]
        index += 1
        if start == end:
            block += 1
            if len(headings) > 1 or (sentences and sentences[-1].heading):
                headings = []
            continue
        zones = part.zones_at(start)
        voice += Zone.HEADER in zones and not in_header
        in_header = Zone.HEADER in zones
        if re.fullmatch(r"[-=+|:_ ]+", text[start:end]):
            continue
        cells = _cells(source, start, end) if re.search(r"[\t|]|  ", text[start:end]) else [(start, end)]
        labels = [_label(source, *cell) for cell in cells]
        filled = sum(first < last for first, last in cells)
        known = sum(label is not None for label in labels)
        values = any(char.isdigit() for char in text[start:end])
        if known == filled or (known > max(filled / 2, 1) and not values):
            headings = labels
            if filled > 1:
                continue
        elif len(headings) == len(cells) and end - start < 120 * len(cells) and not (labels[0] and len(cells) > 1) and not _LABELLED.match(text, start, end):
            for (first, last), heading in zip(cells, headings, strict=True):
                add(first, last, heading=heading, alone=True, bullet=bool(_BULLET.match(text, first, last)))
            # Only an address, or a table, runs on for more than one line under its label.
            if len(headings) == 1 and not (headings[0] and headings[0].tags & _RUNS_ON):
                headings = []
            continue
        else:
            headings = []
        bullet = bool(_BULLET.match(text, start, end)) and not re.match(r"\d{1,2}\. (?:jan|feb|mar|apr|mai|ju|aug|sep|okt|nov|dez)", text[start:end])
        first_line, line_start = index, start
        while index < len(lines) and len(cells) == 1 and part.format in ("text", "pdf") and Zone.SIGNATURE not in zones:
            if not _wraps(text, line_start, end, *lines[index], bullet) or part.zones_at(lines[index][0]) != zones:
                break
            line_start, end = lines[index]
            index += 1
        stops = [] if bullet or len(cells) > 1 else [stop for stop in _ends(source, start, end) if stop < end]
        for first, last in zip([start, *stops], [*stops, end], strict=True):
            add(first, last, bullet=bullet, alone=index == first_line and (not stops or text[stops[0] - 1] == ";"))
    return sentences
