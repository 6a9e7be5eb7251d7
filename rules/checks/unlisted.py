"""Lines that counting the numbers would miss: those with no number, and those whose number has a doubtful role."""

from collections.abc import Iterator
from itertools import pairwise

from rules.analysis import View
from rules.document import Span, Zone
from rules.facts import OTHER
from rules.facts.fact import announced
from rules.items import Items
from rules.items.describe import code_in, name_in
from rules.items.prose import subject_of
from rules.items.quantities import PLACED
from rules.items.spot import Spot, says, speaks, tagged
from rules.mentions.identifiers import bare, is_part_code
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, any_tagged, at, final, is_content, spanning

_ASIDES = frozenset({"past", "rival", "cancelled", "stock", "sample"})
_EXPLAINED = ("old", "past", "forecast", "minimum", "stock", "sample", "rival")
_MISTAKEN = ("dimension", "pack", "reference", "background", "year")  # Roles that one nearby word gives.
_MOST_NAMES = 400  # Beyond this many, a code that repeats one of them is held needlessly, never passed wrongly.


def _labelled_codes(sentence: Sentence) -> list[Token]:
    """Those that running text calls an article's, whatever they look like."""
    inside = ((hit, index) for hit, index, _ in announced(sentence) if hit.start > sentence.start)
    tokens = (at(sentence.tokens, index) for hit, index in inside if "part_number" in hit.tags)
    return [token for token in tokens if token.kind is Kind.CODE]


def _may_list_items(items: Items, sentence: Sentence) -> bool:
    part = sentence.source.part
    tabled = part.file is not None and any(line.row for line in items.lines[:1])
    if tabled or part.format == "subject" or Zone.SIGNATURE in sentence.zones or sentence.role_tags & _ASIDES:
        return False
    # Where no line has a code, one anywhere may be what the lines are really for.
    uncoded = not any(line.coded for line in items.lines[:_MOST_NAMES])
    return uncoded or bool(_labelled_codes(sentence)) or sentence.bullet or speaks(sentence, "request", "add")


def _is_explained(view: View, items: Items, sentence: Sentence, code: Token) -> bool:
    if any(line.quantity or line.role for line in items.at(code.span)) or not code_in(sentence, [code]):
        return True
    labelled_otherwise = view.facts.at(code.span) and not any("part_number" in hit.tags for hit in sentence.labels)
    return bool(labelled_otherwise) or view.facts.states(bare(code.text))


def stray_codes(view: View, items: Items, named: list[Span]) -> Iterator[Span]:
    """An article's code that no item has points at a line that was missed, whatever became of its quantity."""
    scan = view.scan
    known = bare(" ".join(map(scan.folded, named[:_MOST_NAMES])))
    for sentence in scan.current:
        codes = [token for token in sentence.tokens if is_part_code(token, scan.style)] or _labelled_codes(sentence)
        codes = [token for token in codes if bare(token.text) not in known]
        if codes and _may_list_items(items, sentence):
            yield from (scan.quote(code.span) for code in codes if not _is_explained(view, items, sentence, code))


def _opens_thing(spot: Spot) -> bool:
    """As "and a", ", a" and "and also" do, where no count follows."""
    if "and_one" in spot.token.tags or (spot.before.text == "," and says(spot.token, "indefinite")):
        return True
    if not any(hit.end == spot.token.end for hit in tagged(spot.sentence.roles, "add")):
        return False
    rest = (token for token in spot.tokens[spot.index + 1 :] if token.clause == spot.token.clause)
    counted = any(token.strength for token in spot.tokens[: spot.index])
    return counted and not any(token.strength for token in rest)


def _things_in(items: Items, sentence: Sentence) -> list[list[Token]]:
    tokens = sentence.tokens
    if not speaks(sentence, "request", "add"):
        return []
    if any(token.strength and not token.role for token in tokens) or items.at(sentence.span):
        if not speaks(sentence, "request"):
            return []
        starts = [index + 1 for index in range(len(tokens)) if _opens_thing(Spot(sentence, index))]
        return [name_in(sentence, tokens[start:]) for start in starts]
    if not speaks(sentence, "add"):
        return []
    if vague := next((index for index, token in enumerate(tokens, 1) if "vague" in token.tags), 0):
        return [name_in(sentence, tokens[vague:])]  # "We shall be wanting some aprons as well"
    if product := subject_of(sentence).get("product"):
        return [sentence.within(product.start, product.end)] if speaks(sentence, "asking") else []
    # "Add some aprons", or with the thing first: "Socks we need as well".
    cue = tagged(sentence.roles, "add")[0]
    added = name_in(sentence, tokens[sentence.index_from(cue.end) :])
    if speaks(sentence, "request"):
        return [added or name_in(sentence, tokens)]
    return [added] if cue.start == sentence.start and not sentence.listed else []


def uncounted(view: View, items: Items, named: list[Span]) -> Iterator[Span]:
    """Such as "and a spare pump", or "also a price for the seals", but not "and a data sheet"."""
    scan = view.scan
    for sentence in scan.current:
        if sentence.source.part.id != "body" or Zone.SIGNATURE in sentence.zones:
            continue
        if speaks(sentence, "no_count"):
            yield sentence.span
        for words in filter(None, _things_in(items, sentence)):
            thing = spanning(words)
            terms = [Span(thing.part, hit.start, hit.end) for hit in (*sentence.cues, *sentence.labels)]
            if any(map(thing.overlaps, terms)) or any_tagged(words, "paperwork"):
                continue
            inside = any(span.start < thing.start < span.end for span in named[:_MOST_NAMES] if span.part == "body")
            if inside or not (any(map(thing.overlaps, named[:_MOST_NAMES])) or items.speaks_of(words)):
                yield scan.quote(thing)


def _looks_like_a_line(sentence: Sentence, count: Token) -> bool:
    after = at(sentence.tokens, sentence.index_at(count.start) + 1)
    coded = any(is_part_code(token, sentence.source.style) for token in sentence.tokens)
    return count.strength >= PLACED and (coded or "times" in after.tags or (is_content(after) and not after.tags))


def explained_away(view: View, items: Items) -> Iterator[Span]:
    """One word must not remove a line from among its fellows: "The Old Mill: 90 x wreath" may be no old quantity."""
    replaced = {change.old for change in items.changes}
    blocks = {(line.region.part, line.sentence.block) for line in items.lines if line.sentence.listed and not line.row}
    for sentence, count in items.counts:
        if count.role not in _EXPLAINED or count in replaced or Zone.QUOTED in sentence.zones:
            continue
        among_lines = sentence.listed and (count.part, sentence.block) in blocks
        if among_lines and not items.at(count.span) and _looks_like_a_line(sentence, count):
            yield sentence.span
    for line in items.found:
        explained = line.quantity and line.quantity.role in _EXPLAINED and line.quantity not in replaced
        if explained and line.row and Zone.QUOTED not in view.scan.zones(line.region):
            yield line.region


def _place_in_line(sentence: Sentence, number: Token) -> str:
    """Whether a number opens its line or closes it."""
    figures = [token for token in sentence.tokens if token.kind is not Kind.MARK and token.role != "position"]
    return "first" if number is at(figures, 0) else "last" if number is final(figures) else ""


def _gaps(sentence: Sentence) -> int:
    return sum(token.kind is Kind.GAP for token in sentence.tokens)


def _is_like_its_neighbour(items: Items, sentence: Sentence, neighbour: Sentence) -> bool:
    if neighbour.block != sentence.block or not neighbour.listed or neighbour.bullet != sentence.bullet:
        return False
    counts = (token for token in neighbour.tokens if any(map(items.is_wanted, items.counted_by(token))))
    places = {_place_in_line(neighbour, count) for count in counts} - {""}
    if places and 1 < _gaps(sentence) == _gaps(neighbour) and any(each.kind is Kind.CODE for each in sentence.tokens):
        return True  # A row of a pasted table, with "#REF!" for its count.
    roles = _MISTAKEN + _EXPLAINED if sentence.bullet else _MISTAKEN
    numbers = (token for token in sentence.tokens if token.kind is Kind.NUMBER and token.role in roles)
    return bool(places) and any(_place_in_line(sentence, number) in places for number in numbers)


def skipped_entries(view: View, items: Items) -> Iterator[Span]:
    """A list entry with a number where the entry beside it has its count, whatever the number was taken for."""
    sentences = view.scan.current
    for pair in pairwise(sentences):
        for sentence, neighbour in (pair, pair[::-1]):
            if not sentence.listed or sentence.source is not neighbour.source or Zone.SIGNATURE in sentence.zones:
                continue
            if ":" in sentence.text and not sentence.bullet:
                continue  # "Capacity: 24 kW" describes the item above.
            read = any(map(items.counted_by, sentence.tokens)) or any(line.row for line in items.at(sentence.span))
            stated = any(fact.name != OTHER for fact in view.facts.at(sentence.span))
            if not (read or stated) and _is_like_its_neighbour(items, sentence, neighbour):
                yield sentence.span
