"""Splits a part into sentences, by its lines, lists, labels and full stops."""

import re
from itertools import pairwise

from rules.document import Zone
from rules.mentions.headings import LONGEST_LABEL
from rules.mentions.lexicon import forms, meaning, means_any
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence, Source
from rules.text import has_digit

Stretch = tuple[int, int]

_BULLET = re.compile(
    r"""[-*•·▪●◦‣➢►✓o][ \t]+|[•·▪●]
    |\(?(?:\d{1,3}|[a-z])\)[ \t]*
    |\d{1,3}[.、](?:[ \t]+|(?=[^\d\s]))
    |[一二三四五六七八九十]{1,2}、""",
    re.VERBOSE,
)
_DOTTED_DAY = re.compile(r"\d{1,2}\. (\w+)")
_DAY_AT_END = re.compile(r"(?<![\d.,/-])\d{1,2}$")
_DAY_BEFORE = re.compile(r"\d(?:st|nd|rd|th|\.)? $")
_YEAR = re.compile(r"\s+20\d\d\b")
_LABELLED = re.compile(r"[^\W\d][^:,\n]{0,28}:(?:\s|[^\x00-\x7f])")
_OPENS_AN_ENTRY = re.compile(r"[a-z]{1,4}-?\d|[a-z]\. ")  # A code, or a letter that is an initial where it is alone.
_RULE = re.compile(r"[-=+|:_ ]+")
_END = re.compile(r"[。!?]+|;(?![a-z\d])|(?<=\w\w\w\w\w)\.(?=\s)|(?<=[\d)%\"'])\.(?=\s)|\b(\w{1,4})\.(?=\s)")
_RULED_CELL = re.compile(r"[^\t|]*(?:[\t|]|$)")
_SPACED_CELL = re.compile(r"\S+(?: \S+)*")
_RUNS_ON = frozenset({"destination", "addressee", "other_place", "container_no"})
_LONGEST = 1200  # A longer run without a full stop is cut at a space, so that the work on each stays bounded.
_LONGEST_INDENT = 80
_LONGEST_VALUE = 120  # Under a label.
_NARROWEST_WRAP = 56
_WIDEST_WRAP = {"text": 100, "pdf": 150}  # Small print fits more in a line.


def _lines(source: Source, taken: list[Stretch]) -> list[Stretch]:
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


def _cells(line: str, start: int) -> list[Stretch]:
    ruled = "\t" in line or "|" in line
    if not ruled and "  " not in line:
        return [(start, start + len(line))]
    cells = []
    for piece in (_RULED_CELL if ruled else _SPACED_CELL).finditer(line):
        if piece[0]:
            body = piece[0].rstrip("\t| ")
            end = start + piece.start() + len(body)
            cells.append((end - len(body.lstrip()), end))
    return cells


def _label(source: Source, start: int, end: int) -> Hit | None:
    """The label that a cell or line consists of."""
    text = source.text[start:end].rstrip(":.# ")
    hits = source.labels.scan(text) if len(text) < LONGEST_LABEL else []
    if len(hits) > 1 and "reference" in hits[0].tags and hits[0].start == 0:
        text, hits = text[hits[1].start :], source.labels.scan(text[hits[1].start :])  # "N° de B/L"
    if not hits or hits[0].start > 0:
        return None
    rest = text[hits[0].end :].partition("(")[0].rstrip()
    bilingual = len(hits) == 2 and hits[1].end == len(text) and "/" in text
    if not rest or bilingual or "link" in source.style.terms.tags(rest.strip(" .()")):
        return Hit(start, end, hits[0].tags)
    return None


def _is_bullet(line: str) -> bool:
    if not _BULLET.match(line):
        return False
    day = _DOTTED_DAY.match(line)
    return not (day and day[1].startswith(tuple(forms("dotted_month"))))


def _is_finished(line: str, after: str) -> bool:
    if line[-1] != ".":
        return line[-1] in ":!?。"
    last = line.rsplit(maxsplit=1)[-1][:-1]
    is_day = last.isdecimal() and len(last) <= 2
    return not (is_day or after[0].isdigit() or last in forms("abbreviation"))


def _wraps(line: str, after: str, widest: int, *, bullet: bool, indented: bool) -> bool:
    """Whether a line was broken by a mail program or a page's margin, not by its author."""
    if not after.strip("-=_") or not line.strip("-=_") or _BULLET.match(after) or _LABELLED.match(after):
        return False
    if "\t" in line + after or "   " in line + after or _is_finished(line, after):
        return False
    if bullet:
        return indented and len(line) > _NARROWEST_WRAP
    if len(line) > widest or len(line) + len(after.split()[0]) < _NARROWEST_WRAP:
        return False
    counts = line[0].isdigit() and after[0].isdigit()
    return not counts and not (_OPENS_AN_ENTRY.match(line) and _OPENS_AN_ENTRY.match(after))


def _follows_day(source: Source, start: int, stop: re.Match[str]) -> bool:
    """The full stop in "5. März"."""
    if not _DAY_AT_END.search(source.text[max(start, stop.start() - 4) : stop.end() - 1]):
        return False
    following = source.text[stop.end() : stop.end() + 12].split()
    if not following:
        return False
    tags = source.style.terms.tags(following[0].strip(".,?!"))
    return "week" in tags or meaning(tags, "months") is not None


def _closes_date(text: str, start: int, stop: re.Match[str]) -> bool:
    """The full stop in "15 May. 7 awnings", but not in "15 Nov. 2027"."""
    has_day = _DAY_BEFORE.search(text, max(start, stop.start() - 4), stop.start())
    return bool(has_day) and not _YEAR.match(text, stop.end())


def _ends_sentence(source: Source, start: int, end: int, stop: re.Match[str]) -> bool:
    if stop[0][-1] != ".":
        return True
    following = source.part.text[stop.end() : min(stop.end() + 3, end)].lstrip()[:1]
    if not following or following.islower() or following in "-(:,":
        return False
    if word := stop[1]:
        tags = source.style.terms.tags(word)
        unit = source.text[stop.start() - 2 : stop.start()].rstrip()[-1:].isdigit() and means_any(tags, "bulk")
        closing = unit or source.text.endswith(tuple(forms("no_initial")), start, stop.end() - 1)
        initial = len(word) == 1 and not word.isdigit() and not closing
        month = following.isdigit() and meaning(tags, "months") and not _closes_date(source.text, start, stop)
        if initial or month or word in forms("abbreviation"):
            return False
    return not _follows_day(source, start, stop)


class _Splitter:
    def __init__(self, source: Source, taken: list[Stretch]) -> None:
        self._source, self._text = source, source.text
        self._unread = _lines(source, taken)[::-1]
        self._sentences: list[Sentence] = []
        self._headings: list[Hit | None] = []  # The labels in the cells of the line above.
        self._block = self._voice = 0
        self._in_header = False

    def split(self) -> list[Sentence]:
        while self._unread:
            start, end = self._unread.pop()
            if start < end:
                self._line(start, end)
                continue
            self._block += 1
            if len(self._headings) > 1 or (self._sentences and self._sentences[-1].heading):
                self._headings = []
        return self._sentences

    def _line(self, start: int, end: int) -> None:
        line, zones = self._text[start:end], self._source.part.zones_at(start)
        if Zone.HEADER in zones and not self._in_header:
            self._voice += 1
        self._in_header = Zone.HEADER in zones
        if _RULE.fullmatch(line):
            return
        cells = _cells(line, start)
        labels = [_label(self._source, *cell) for cell in cells]
        filled = sum(first < last for first, last in cells)
        known = len(labels) - labels.count(None)
        if known == filled or (known > max(filled / 2, 1) and not has_digit(line)):
            self._headings = labels
            if filled > 1:
                return
        elif self._fits_headings(line, labels):
            self._values(cells)
            return
        else:
            self._headings = []
        if len(cells) > 1:
            self._add(start, end, bullet=_is_bullet(line), alone=True)
        else:
            self._prose(start, end, zones, bullet=_is_bullet(line))

    def _fits_headings(self, line: str, labels: list[Hit | None]) -> bool:
        """Whether a line holds the values for the labels above it, and no label of its own."""
        if len(self._headings) != len(labels) or len(line) >= _LONGEST_VALUE * len(labels):
            return False
        return not (labels[0] and len(labels) > 1) and not _LABELLED.match(line)

    def _values(self, cells: list[Stretch]) -> None:
        for (start, end), heading in zip(cells, self._headings, strict=True):
            self._add(start, end, bullet=bool(_BULLET.match(self._text, start, end)), alone=True, heading=heading)
        # Only an address, or a table, runs on for more than one line under its label.
        first = self._headings[0]
        if len(cells) == 1 and not (first and first.tags & _RUNS_ON):
            self._headings = []

    def _prose(self, start: int, line_end: int, zones: frozenset[Zone], *, bullet: bool) -> None:
        end = self._unwrap(start, line_end, zones, bullet=bullet)
        found = () if bullet else _END.finditer(self._text, start, end)
        stops = [stop.end() for stop in found if stop.end() < end and _ends_sentence(self._source, start, end, stop)]
        alone = end == line_end and (not stops or self._text[stops[0] - 1] == ";")
        for first, last in pairwise([start, *stops, end]):
            self._add(first, last, bullet=bullet, alone=alone)

    def _unwrap(self, start: int, end: int, zones: frozenset[Zone], *, bullet: bool) -> int:
        """Takes the lines into which this one was wrapped, and gives the end of the last."""
        part = self._source.part
        if part.format not in _WIDEST_WRAP or Zone.SIGNATURE in zones:
            return end
        while self._unread:
            first, last = self._unread[-1]
            line, after = self._text[start:end], self._text[first:last]
            wraps = _wraps(line, after, _WIDEST_WRAP[part.format], bullet=bullet, indented=first - end > 2)
            if not wraps or part.zones_at(first) != zones:
                break
            start, end = self._unread.pop()
        return end

    def _add(self, start: int, end: int, *, bullet: bool, alone: bool, heading: Hit | None = None) -> None:
        while start < end:
            opening = self._text[start : min(end, start + _LONGEST_INDENT)]
            start += len(opening) - len(opening.lstrip())
            cut = end
            if end - start > _LONGEST:
                cut = max(self._text.rfind(" ", start, start + _LONGEST), start + _LONGEST // 2)
            if start < cut:
                zones = self._source.part.zones_at(start) - {Zone.STRUCK}
                sentence = Sentence(self._source, start, cut, zones, bullet=bullet, alone=alone, heading=heading)
                sentence.block, sentence.voice = self._block, self._voice
                sentence.previous = self._sentences[-1] if self._sentences else None
                self._sentences.append(sentence)
            start = cut


def split(source: Source, taken: list[Stretch]) -> list[Sentence]:
    """The sentences of a part, outside the sorted stretches that its item tables have taken."""
    return _Splitter(source, taken).split()
