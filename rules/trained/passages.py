"""Cuts a mail into the sentences and cells that the tagger reads, each with what surrounds it."""

from collections.abc import Iterator
from itertools import islice
from statistics import mode
from typing import NamedTuple

from rules.document import Cell, Zone
from rules.mentions.columns import Grid
from rules.mentions.lexicon import phrases
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind
from rules.text import words
from rules.trained.looks import classes, shape, word

MOST_ROWS = 30  # Of each table. Its other rows have the same columns.
MOST_TOKENS = 3000  # Of a mail's tables, and as many of its other text.
_OPENING = 8  # Tokens of the line above, and words of a heading.
_LINE_CLASSES = frozenset({"legal_form", "job", "street", "greeting", "sign_off", "units", "packs"})
_COURTESIES = frozenset({"greeting", "sign_off"})
_MAIN_COLUMNS = frozenset({"quantity", "product", "part_number"})


class Passage(NamedTuple):
    sentence: Sentence
    layout: str  # subject, signature, bullet, listed, prose or cell
    place: list[str]  # Features of each token.
    gist: list[str]  # Features of each token that is no mark or filler.


def is_courtesy(sentence: Sentence) -> bool:
    """A bare "Hello," or "Best regards", which no model needs to read."""
    return all(token.kind is Kind.MARK or not token.tags.isdisjoint(_COURTESIES) for token in sentence.tokens)


def _layout(sentence: Sentence) -> str:
    if sentence.source.part.format == "subject":
        return "subject"
    if Zone.SIGNATURE in sentence.zones:
        return "signature"
    return "bullet" if sentence.bullet else "listed" if sentence.listed else "prose"


def _in_text(scan: Scan, sentence: Sentence, above: Sentence | None) -> Passage:
    layout, tokens = _layout(sentence), sentence.tokens
    place = [f"in={layout}|{bool(scan.grids)}"]
    if sentence.source.part.file is not None:
        place.append("file")
    if scan.document.forwarded_from:
        place.append(f"forwarded={Zone.FORWARDED in sentence.zones}")
    if sentence.heading:
        place += [f"under={tag}" for tag in sentence.heading.tags]
    gist = {f"role={tag}" for tag in sentence.role_tags}
    gist.update(f"has={word(token)}" for token in tokens if token.kind not in (Kind.WORD, Kind.MARK))
    if sentence.question:
        gist.add("question")
    if layout != "prose":
        gist.update(f"line={name}" for token in tokens for name in classes(token.tags) if name in _LINE_CLASSES)
    if above is None:
        return Passage(sentence, layout, [*place, "first"], list(gist))
    last = above.tokens[-1]
    place.append(f"above$={'' if last.kind is Kind.WORD else word(last)}|{above.block == sentence.block}")
    gist.update(f"above_role={tag}" for tag in above.role_tags)
    if layout != "prose":
        gist.update(f"above={name}" for token in above.tokens[:_OPENING] for name in classes(token.tags))
        gist.update(f"above_label={tag}" for hit in above.labels[:2] for tag in hit.tags)
    return Passage(sentence, layout, place, list(gist))


def _text(scan: Scan) -> Iterator[Passage]:
    above = None
    for sentence in scan.current:
        if not is_courtesy(sentence):
            yield _in_text(scan, sentence, above if above and above.source is sentence.source else None)
        above = sentence if sentence.tokens else above


def _content(scan: Scan, grid: Grid, cell: Cell) -> str:
    tokens = scan.cell(grid.source, cell).tokens if cell.end > cell.start else []
    if not tokens:
        return "empty"
    first = tokens[0]
    if len(tokens) == 1:
        return shape(first.text)[:4] if first.kind is Kind.NUMBER else first.kind.name
    return first.kind.name + ("+" if len(tokens) < 4 else "++")


def _columns(scan: Scan, grid: Grid, rows: list[list[Cell]]) -> Iterator[list[str]]:
    """The features of each column. They say what its heading and cells look like, not what the scanner made of them."""
    columns = list(zip(*rows, strict=True))
    headings = [grid.text(cell) for cell in grid.heading] if grid.heading else [""] * len(columns)
    named = [{tag for hit in phrases("columns").scan(text) for tag in hit.tags} for text in headings]
    contents = ["", *(mode(_content(scan, grid, cell) for cell in column) for column in columns), ""]
    widths = [sum(cell.end - cell.start for cell in column) for column in columns]
    widest, earlier = max(widths), set[str]()
    first_named = {tag: index for index, tags in reversed(list(enumerate(named))) for tag in tags}
    last_named = {tag: index for index, tags in enumerate(named) for tag in tags}
    for index, (column, heading, tags) in enumerate(zip(columns, headings, named, strict=True)):
        left, content, right = contents[index : index + 3]
        others = {tag for tag in first_named if not first_named[tag] == index == last_named[tag]}
        found = ["in=cell", f"column={min(index, 5)}", f"heading={heading[:30]}", f"cells={content}"]
        found += [f"left={left}|{content}", f"right={right}|{content}"]
        found += [f"headed={each}" for each in words(heading)[:_OPENING]]
        found += [f"named={tag}{detail}" for tag in tags or {""} for detail in ("", f"|{content}")]
        found += [f"rival={tag}|{tag in earlier}" for tag in tags & others]
        found += [f"other={tag}|{content}" for tag in others & _MAIN_COLUMNS]
        if widths[index] == widest:
            found.append("widest")
        if all(grid.text(cell).strip(".0") == str(number) for number, cell in enumerate(column[:2], 1)):
            found.append("numbering")
        earlier |= tags
        yield found


def _cells(scan: Scan) -> Iterator[Passage]:
    for grid in scan.grids:
        rows = list(filter(grid.is_entry, islice(grid.rows, MOST_ROWS)))
        if not rows or Zone.QUOTED in grid.source.part.zones_at(rows[0][0].start):
            continue
        columns = list(_columns(scan, grid, rows))
        places = {cell: place for row in rows for cell, place in zip(row, columns, strict=True)}
        for cell, place in places.items():
            if cell.end > cell.start and (sentence := scan.cell(grid.source, cell)).tokens:
                yield Passage(sentence, "cell", place, [])


def passages(scan: Scan) -> Iterator[Passage]:
    for source in (_text(scan), _cells(scan)):
        room = MOST_TOKENS
        for passage in source:
            room -= len(passage.sentence.tokens)
            if room < 0:
                break
            yield passage
