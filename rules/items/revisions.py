"""Quantities that a mail changes, and lines that it cancels, within itself or against the mail that it quotes."""

from rules.document import Zone
from rules.items.budget import Budget
from rules.items.line import UNCLEAR, Change, Concern, Line, all_differ
from rules.items.links import Links
from rules.items.quantities import PERHAPS, SURE, free_numbers
from rules.items.regions import Regions
from rules.items.spot import Spot, speaks, tagged
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Token, is_content

_COUNT_DISTANCE, _LABEL_DISTANCE = 70, 30  # Characters from a word of change to what it changes.
_FEW = 4  # "Not one" and "instead of two" are figures of speech, unless a line has that quantity.
_MOST_LINES_FOR_FEW = 50


def _precedes_noun(sentence: Sentence, token: Token) -> bool:
    return is_content(Spot.of(sentence, token).after)


def _is_changed_to(sentence: Sentence, token: Token) -> bool:
    if token.form == "spelled" and token.value == 1:
        return False
    if token.strength == PERHAPS and not token.measure and _precedes_noun(sentence, token):
        return False
    cues = tagged(sentence.roles, "change")
    if any(0 <= token.start - hit.end < _COUNT_DISTANCE for hit in cues):
        return True
    return not speaks(sentence, "unchanged") and any(sentence.clause_of(hit) == token.clause for hit in cues)


def _new_counts(sentence: Sentence, olds: list[Token]) -> list[Token]:
    """The nearest count to each old one, or else those that a word of change governs."""
    free = free_numbers(sentence)
    if olds and free:
        return [min(free, key=lambda token: abs(token.start - old.start)) for old in olds]
    return [token for token in free if _is_changed_to(sentence, token)]


def _speaks_of_change(sentence: Sentence) -> bool:
    """As "The quantities have changed" does, with no figure beside it."""
    if speaks(sentence, "unchanged", "unsure") or sentence.source.part.file is not None:
        return False
    return any(
        abs(cue.start - label.start) < _LABEL_DISTANCE and sentence.clause_of(cue) == sentence.clause_of(label)
        for cue in tagged(sentence.roles, "change")
        for label in tagged(sentence.labels, "quantity")
    )


def _line_of(count: Token, lines: list[Line]) -> Line | None:
    return next((line for line in lines if line.quantity is count), None)


def _spoken_of(links: Links, sentence: Sentence, count: Token, *, look_back: bool) -> list[Line]:
    """The lines named near a count, in its sentence, or in the sentence before."""
    near = [token for token in sentence.tokens if abs(token.clause - count.clause) <= 1]
    found = links.about(near) or links.about(sentence.tokens)
    above = sentence.previous
    if not found and look_back and above and above.block == sentence.block:
        return links.about(above.tokens)
    return found


def _target(scan: Scan, sentence: Sentence, new: Token, old: Token | None, lines: list[Line]) -> Line | None:
    """The line that a change is about."""
    others = [line for line in lines if line.quantity is not new and not line.role and line.named]
    if old and (same := [line for line in others if line.asks_for(old)]):
        if len(same) == 1:
            return same[0]
        others = same
    links = Links(scan, others)
    own = _line_of(new, lines)
    if own and not own.named:
        own = None
    if own and sentence.bullet:
        return None if old else next(iter(links.twins(own)), None)
    if found := _spoken_of(links, sentence, new, look_back=own is None):
        return found[0] if len(found) == 1 else None
    if len(others) != 1 or (own and (old or own.coded or speaks(sentence, "add", "asking"))):
        return None
    only = others[0]
    contradicted = old is not None and all_differ([only], old) and Zone.QUOTED not in scan.zones(only.region)
    return None if contradicted else only


class Reviser:
    """Rewrites `lines` as the sender last wanted them. When a change refers to `history`, that moves into them."""

    def __init__(self, scan: Scan, lines: list[Line], history: list[Line], budget: Budget) -> None:
        self.changes: list[Change] = []
        self.concerns: list[Concern] = []
        self._scan, self._lines, self._history, self._budget = scan, lines, history, budget
        self._named = Regions(line for line in lines if line.named)
        self._absorbed: set[Line] = set()  # Lines that turned out to be changes to others.
        self._vague: list[Change] = []

    def revise(self) -> None:
        for sentence in self._scan.current:
            if sentence.tokens and (Zone.SIGNATURE not in sentence.zones or speaks(sentence, "add")):
                self._read(sentence)
        self.changes = self.changes or self._vague[:1]

    def _may_search(self) -> bool:
        return self._budget.allows(len(self._lines) + len(self._history) + len(self.changes))

    def _read(self, sentence: Sentence) -> None:
        olds = [token for token in sentence.tokens if token.role == "old" and self._was_quantity(token)]
        strays = self._strays(sentence)
        if not (olds or strays or speaks(sentence, "change", "scaled", "cancelled")):
            return
        news = _new_counts(sentence, olds) or strays
        if speaks(sentence, "scaled") or (not news and _speaks_of_change(sentence)):
            self._vague.append(Change(None, None, sentence.span))
        for place, new in enumerate(news):
            if self._may_search():
                self._apply(sentence, new, olds[place] if olds else None, stray=bool(strays))
        if news or sentence.listed:
            return
        if olds and self._may_search():
            self._withdraw(sentence, olds[0])
        if speaks(sentence, "cancelled") and self._may_search():
            self._cancel(sentence)

    def _was_quantity(self, old: Token) -> bool:
        if not old.strength:
            return False
        if old.form != "spelled" or old.measure or (old.value or 0) > _FEW:
            return True
        first = self._lines[:_MOST_LINES_FOR_FEW] + self._history[:_MOST_LINES_FOR_FEW]
        return any(line.asks_for(old) for line in first)

    def _lists_its_own(self, sentence: Sentence) -> bool:
        """Whether a sentence is plainly about a line of its own, and so revises no other."""
        own = [line for line in self._named.overlapping(sentence.span) if line not in self._absorbed]
        if not own:
            return False
        if not self._history or speaks(sentence, "add", "separate") or any(line.coded for line in own):
            return True
        return sentence.listed and not speaks(sentence, "unchanged")

    def _strays(self, sentence: Sentence) -> list[Token]:
        """Numbers in no line, said of a thing that has another quantity: a revision in words that no list foresaw."""
        part, free = sentence.source.part, free_numbers(sentence)
        if self._history and not self._lines:
            # In a reply that asks for nothing else, "we are down to 28 poles" is no count of stock.
            free = free or [token for token in sentence.tokens if token.role == "stock"]
        if not free or part.format == "subject" or part.file is not None:
            return []
        if (sentence.listed and not self._history) or self._lists_its_own(sentence):
            return []
        return [token for token in free if self._may_search() and self._is_stray(sentence, token)]

    def _is_stray(self, sentence: Sentence, token: Token) -> bool:
        scan, lines = self._scan, self._lines
        known = [line for line in lines + self._history if line.quantity and line.quantity is not token and line.named]
        if not all_differ(known, token) or any(line.quantity is token and line.shared for line in lines):
            return False
        target = _target(scan, sentence, token, None, known)
        target = target or next(iter(Links(scan, known).about(sentence.tokens)), None)
        if not (target and target.quantity):
            return False
        before = Spot.of(sentence, token).before
        in_a_name = is_content(before) and before.start > sentence.start and sentence.written(before)[0].isupper()
        if in_a_name or (target.quantity.part == token.part and target in lines and token.start < target.region.start):
            return False  # "Engine 2" revises nothing, and nor does what was said before the line.
        if token.measure:
            return token.unit == target.quantity.unit or (token.measure == "count" and not target.quantity.unit)
        after = Spot.of(sentence, token).after
        return token.form != "spelled" and (not is_content(after) or bool(Links(scan, [target]).about([after])))

    def _counts_something_else(self, sentence: Sentence, new: Token) -> bool:
        """As in "we now have 3 shifts". Accounting will look at it."""
        only_history = bool(self._history) and not self._lines
        if only_history or new.strength == SURE or speaks(sentence, "request"):
            return False
        return _precedes_noun(sentence, new)

    def _apply(self, sentence: Sentence, new: Token, old: Token | None, *, stray: bool) -> None:
        scan, lines = self._scan, self._lines
        target = _target(scan, sentence, new, old, lines) or _target(scan, sentence, new, old, self._history)
        own = _line_of(new, lines)
        if target and not old and target.asks_for(new):
            new.role = "restated"
        elif target:
            old = self._replace(target, new, old)
            if target in self._history:
                self._take_history(target, own)
        elif not (old or stray) and self._counts_something_else(sentence, new):
            if own:
                own.doubts.append(UNCLEAR)
            return
        elif own is None:
            lines.append(Line(sentence.span, sentence, new))
        if target and own:
            lines.remove(own)
            self._absorbed.add(own)
        if new.role != "restated":
            self.changes.append(Change(new, old, sentence.span))

    @staticmethod
    def _replace(target: Line, new: Token, old: Token | None) -> Token | None:
        """Gives a line its new quantity, and returns the one that no longer holds."""
        if all_differ([target], new):
            old = target.quantity
        target.quantity, new.role = new, ""
        if old:
            old.role = "old"
            new.unit = new.unit or old.unit
        return old

    def _take_history(self, target: Line, own: Line | None) -> None:
        present = Links(self._scan, [line for line in self._lines if line is not own])
        self._lines += [line for line in self._history if line is target or not present.alike(line)]
        self._history.clear()

    def _withdraw(self, sentence: Sentence, old: Token) -> None:
        """As in "not 500", with no new quantity."""
        stale = any(line.asks_for(old) for line in self._lines)
        known = any(change.old and change.old.values == old.values for change in self.changes)
        if stale or (old.strength == SURE and not known):
            self.changes.append(Change(None, old, sentence.span))

    def _cancel(self, sentence: Sentence) -> None:
        clause = sentence.clause_of(tagged(sentence.roles, "cancelled")[0])
        words = [token for token in sentence.tokens if token.clause == clause]
        others = [line for line in self._lines + self._history if line.sentence is not sentence and not line.role]
        found = Links(self._scan, others).about(words)
        if len(found) == 1:
            found[0].role = "cancelled"
        if found or any(token.role == "position" for token in words):
            self.concerns.append(Concern("line_cancelled", sentence.span))


def compare(scan: Scan, lines: list[Line], earlier: list[Line]) -> list[Change]:
    """The same thing with another quantity: a revision even where no word says so."""
    if not earlier:
        return []
    links, changes = Links(scan, earlier), []
    only = earlier if len(earlier) == 1 else []
    for line in lines:
        alike = [other for other in (links.alike(line) if line.named else only) if other.quantity]
        old = alike[0].quantity if alike else None
        if line.quantity and old and all_differ(alike, line.quantity):
            old.role = "old"
            changes.append(Change(line.quantity, old, scan.quote(line.quantity.span)))
    return changes
