"""The columns of a table, and which of them each word is in."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from connectors.files.layout.lines import Line, Phrase, Word, has_digit, is_number

Extent = tuple[float, float]


@dataclass
class Grid:
    lines: list[Line]
    columns: list[Extent]
    ruled: bool = False

    @property
    def headed(self) -> bool:
        return is_header(next((line for line in self.lines if len(line.phrases) > 1), self.lines[0]))

    def cells(self, line: Line) -> list[list[Word]]:
        """The line's words by column. A phrase that runs across columns stays whole, in the first of them."""
        cells: list[list[Word]] = [[] for _ in self.columns]
        for phrase in line.phrases:
            pieces = [phrase] if self.ruled or len(line.phrases) == 1 else _cut(phrase, self.columns)
            for piece in pieces:
                cells[self._column(piece, line)] += piece.words
        return cells

    def _column(self, phrase: Phrase, line: Line) -> int:
        if self.ruled:
            inside = phrase.left + line.size / 3
            start = max((wall.at for wall in line.walls if wall.at < inside), default=self.columns[0][0])
            return max(bisect_right(self.columns, start + 1, key=lambda column: column[0]) - 1, 0)
        hits = touched(phrase, self.columns)
        return hits[0] if hits else min(range(len(self.columns)), key=lambda at: _gap(phrase, self.columns[at]))


def touched(phrase: Phrase, columns: Sequence[Extent]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if phrase.left < right and left < phrase.right]


def is_header(line: Line) -> bool:
    named = sum(not has_digit(phrase.text) for phrase in line.phrases)
    return named > 0.6 * len(line.phrases) and not any(is_number(phrase.text) for phrase in line.phrases)


def _gap(phrase: Phrase, column: Extent) -> float:
    return max(column[0] - phrase.right, phrase.left - column[1])


def widened(columns: Sequence[Extent], phrases: Iterable[Phrase]) -> list[Extent]:
    merged: list[Extent] = []
    for left, right in sorted([*columns, *((phrase.left, phrase.right) for phrase in phrases)]):
        if merged and left < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def columns_of(rows: list[Line]) -> list[Extent]:
    """The fullest rows speak first, and a phrase that would bridge two known columns does not count."""
    header = rows[0].phrases if is_header(rows[0]) else []
    body = rows[bool(header) :]
    columns: list[Extent] = []
    for line in sorted(body, key=lambda line: -len(line.phrases)):
        # A cell under two headings is a note across them, or two cells that touch.
        alone = [phrase for phrase in line.phrases if sum(_gap(phrase, (h.left, h.right)) < 0 for h in header) < 2]
        columns = widened(columns, [phrase for phrase in alone if len(touched(phrase, columns)) < 2])

    def numeric(at: int) -> bool:
        return all(is_number(p.text) for line in body for p in line.phrases if touched(p, columns) == [at])

    # Two columns of numbers need two names, however close their headings stand.
    headings = [piece for h in header for piece in _cut(h, columns, surely=all(map(numeric, touched(h, columns))))]
    header[:] = headings  # Grid.cells must find the same pieces.
    # One heading over "40" and "pcs" makes them one column; over two numbers it must not.
    columns = widened(
        columns, [h for h in headings if sum(map(numeric, touched(h, columns))) < 2 and _sole(h, headings, columns)]
    )
    named = {at for phrase in headings for at in touched(phrase, columns)}
    used = {at for line in body for phrase in line.phrases for at in touched(phrase, columns)[:1]}
    # A heading set to the left of right-aligned numbers, or centred over short text, does not touch its cells.
    for at in sorted(used - named):
        if free := [near for near in (at - 1, at + 1) if near in named - used]:
            near = free[0] if numeric(at) else free[-1]
            columns[at] = columns[near] = (columns[min(at, near)][0], columns[max(at, near)][1])
            used.add(near)
    return sorted(set(columns))


def _sole(heading: Phrase, headings: list[Phrase], columns: Sequence[Extent]) -> bool:
    hits = set(touched(heading, columns))
    return len(hits) < 2 or not any(hits & set(touched(other, columns)) for other in headings if other is not heading)


def _cut(phrase: Phrase, columns: Sequence[Extent], *, surely: bool = False) -> list[Phrase]:
    """Cells set so close that they read as one phrase part at more than a space, or flush with a column."""
    hits = touched(phrase, columns)
    cuts = {0, len(phrase.words)}
    for (_, end), (left, right) in pairwise(columns[hits[0] : hits[-1] + 1] if hits else ()):
        choices = []
        for at, (before, word) in enumerate(pairwise(phrase.words), 1):
            between = end - word.size / 5 <= word.left and before.right <= left + word.size / 5
            wide = word.left - before.right > 0.38 * word.size
            flush = min(abs(word.left - left), abs(phrase.right - right)) < word.size / 10
            if not word.glued and (surely or (between and (wide or flush))):
                choices.append((not (between and wide), min(abs(before.right - end), abs(word.left - left)), at))
        if choices:
            cuts.add(min(choices)[-1])
    return [Phrase(phrase.words[start:end]) for start, end in pairwise(sorted(cuts))]
