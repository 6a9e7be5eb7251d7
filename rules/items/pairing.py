"""Brings together quantities that name nothing, called orphans here, and things that have no quantity."""

from dataclasses import replace
from typing import NamedTuple

from rules.document import Span, Zone
from rules.items.budget import Budget
from rules.items.line import UNCLEAR, Change, Line
from rules.items.links import Links
from rules.items.prose import subject_of
from rules.items.spot import says, speaks
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, any_tagged

_STEPS_PER_PAIR = 10  # Each pair is a new line, which all the checks will read.
_LONGEST_ENTRY = 14  # Tokens. A longer line with a full stop is a sentence.
_COUNT_REACH = 3  # Tokens from the start of a line.
_MOST_BETWEEN = 4  # Tokens from a name to its code.
_MOST_SENTENCES_BACK = 6


class _Subject(NamedTuple):
    sentence: Sentence
    values: dict[str, Span]


def _is_orphan(line: Line) -> bool:
    return line.quantity is not None and not line.named


def _is_for_each(orphan: Line) -> bool:
    return speaks(orphan.sentence, "breaks") or any(says(token, "of_each") for token in orphan.sentence.tokens)


def _pair(things: list[Line], orphans: list[Line]) -> list[Line]:
    breaks = len(orphans) > 1 and all(line.shared for line in orphans)
    clear = len(things) == 1 or breaks or any(map(_is_for_each, orphans))
    return [
        replace(thing, quantity=orphan.quantity, doubts=[] if clear else [UNCLEAR], shared=True)
        for thing in things
        for orphan in orphans
    ]


def _reads_as_entry(sentence: Sentence) -> bool:
    """Unlike "- Delivery to our Leeds works", in a list of items."""
    tokens = sentence.tokens
    if any(token.kind is Kind.NUMBER and token.role != "position" for token in tokens[:_COUNT_REACH]):
        return True
    if any("quantity" in hit.tags for hit in sentence.labels) and any_tagged(tokens, "placeholder"):
        return True  # "Quantity to follow"
    opening = [token for token in tokens if token.kind is not Kind.MARK and token.role != "position"][:_COUNT_REACH]
    terms = (*sentence.cues, *sentence.labels)
    return bool(opening) and not any_tagged(opening, "prose") and all(hit.start >= opening[-1].end for hit in terms)


def _uncounted_items(scan: Scan, bare: list[Line], whole: list[Line], history: list[Line]) -> set[Line]:
    """A line with no quantity is an item where it has a code of its own, or stands among items."""
    lists = {(line.region.part, line.sentence.block) for line in whole if line.sentence.bullet}
    table_part = whole[0].region.part if whole and whole[0].row else None
    links = Links(scan, whole)

    def is_item(line: Line) -> bool:
        sentence = line.sentence
        wordy = len(sentence.tokens) > _LONGEST_ENTRY and sentence.text.endswith(".")
        if line.region.part == table_part or (whole and wordy and (line.region.part, sentence.block) not in lists):
            return False
        if line.coded and not history and not links.alike(line):
            return sentence.bullet or not whole or "product" in line.values
        return (line.region.part, sentence.block) in lists and _reads_as_entry(sentence)

    return {line for line in bare if line.row or is_item(line)}


def complete(scan: Scan, lines: list[Line], history: list[Line], budget: Budget) -> list[Line]:
    """Pairs orphans with things, as in breaks stated once for all, or else drops the lines that are no items."""
    bare = [line for line in lines if not line.quantity]
    if not bare:
        return lines
    whole = [line for line in lines if line.quantity and line.named]
    orphans = [
        line
        for line in filter(_is_orphan, lines)
        if not line.row and not speaks(line.sentence, "change", "old", "instead")
    ]
    if orphans and not whole:
        things = [line for line in bare if line.row or line.coded or not line.sentence.bullet] or bare
        if budget.allows(len(things) * len(orphans) * _STEPS_PER_PAIR):
            return _pair(things, orphans)
    items = _uncounted_items(scan, bare, whole, history)
    return [line for line in lines if line.quantity or line in items]


def _forget_stray_names(scan: Scan, lines: list[Line]) -> None:
    """Price breaks in prose are for the coded article that the mail has named, whatever words follow them."""
    sentence = lines[0].sentence
    if not all(line.shared and line.sentence is sentence and not line.row and not line.coded for line in lines):
        return
    earlier = [each for each in scan.current if each.source is sentence.source and each.start < sentence.start]
    recent = [each for each in earlier[-_MOST_SENTENCES_BACK:] if not speaks(each, "past", "rival")]
    if any("part_number" in subject_of(each) for each in recent):
        for line in lines:
            line.values.pop("product", None)


def _forget_names_far_from_codes(scan: Scan, lines: list[Line]) -> None:
    """In "Would you kindly offer the insole SE-15 by 200 and 400", words far from the code name nothing."""
    for line in lines:
        code, name = line.values.get("part_number"), line.values.get("product")
        if line.shared and line.in_prose and code and name and code.part == name.part:
            start, end = min(code.end, name.end), max(code.start, name.start)
            if start < end and len(scan.tokens(Span(code.part, start, end))) > _MOST_BETWEEN:
                del line.values["product"]


def _name_from_above(orphan: Line, named: list[Line]) -> None:
    for line in reversed(named):
        if line.region.part == orphan.region.part and line.region.start < orphan.region.start:
            orphan.values = dict(line.values)
            if not orphan.shared:
                orphan.doubts.append(UNCLEAR)
            return


def _name_from_lines(orphans: list[Line], named: list[Line], changes: list[Change], budget: Budget) -> set[Line]:
    """An orphan may be one more break of the line above. Returns those that only repeat or add up the others."""
    counts = [line.quantity for line in named if line.quantity]
    stated, total = {count.values for count in counts}, sum(count.value or 0 for count in counts)
    changed = {change.new for change in changes}
    echoes = set()
    for line in orphans:
        count = line.quantity
        if count and count not in changed and (count.values in stated or count.value == total):
            count.role = "restated" if count.values in stated else "total"
            echoes.add(line)
        elif (line.shared or (len(named) == 1 and line.sentence.listed)) and budget.allows(len(named)):
            _name_from_above(line, named)
    return echoes


def _with_codes(subjects: list[_Subject]) -> list[_Subject]:
    return [subject for subject in subjects if "part_number" in subject.values]


def _subjects(scan: Scan, history: list[Line]) -> list[_Subject]:
    """The things that the mail speaks of, or else the one thing that the quoted mail asks for."""
    subjects = []
    for sentence in scan.current:
        aside = Zone.SIGNATURE in sentence.zones or any(token.role in ("past", "rival") for token in sentence.tokens)
        if not aside and (values := subject_of(sentence)):
            subjects.append(_Subject(sentence, values))
    if len(history) == 1 and not _with_codes(subjects):
        return [_Subject(history[0].sentence, history[0].values)]
    return subjects


def _name_from_subjects(scan: Scan, orphans: list[Line], subjects: list[_Subject], budget: Budget) -> None:
    for line in orphans:
        region = line.region
        if not (subjects and budget.allows(len(subjects))):
            return
        in_part = [each for each in subjects if each.sentence.source.part.id == region.part]
        before = [each for each in in_part if each.sentence.start <= region.start]
        coded = _with_codes(before) or _with_codes(subjects)
        sentence, values = (coded or before or subjects)[-1]
        line.values = values | line.values
        one_code = len({scan.folded(each.values["part_number"]) for each in coded}) == 1
        near = sentence.source.part.id == orphans[0].region.part and line.sentence.block - sentence.block <= 1
        scattered = len(orphans) > 1 and not line.shared and not line.sentence.listed
        if scattered or not (one_code or near):
            line.doubts.append(UNCLEAR)


def name_orphans(
    scan: Scan, lines: list[Line], history: list[Line], changes: list[Change], budget: Budget
) -> list[Line]:
    """Finds what each orphan is for, and returns the lines without those that say nothing new."""
    if lines:
        _forget_stray_names(scan, lines)
        _forget_names_far_from_codes(scan, lines)
    orphans = list(filter(_is_orphan, lines))
    if not orphans:
        return lines
    if named := [line for line in lines if line.named and line.quantity]:
        echoes = _name_from_lines(orphans, named, changes, budget)
        return [line for line in lines if line not in echoes]
    _name_from_subjects(scan, orphans, _subjects(scan, history), budget)
    return lines
