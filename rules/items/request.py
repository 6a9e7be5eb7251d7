"""From all the lines found in a mail to those that its sender wants now."""

from functools import cache

from rules.document import Zone
from rules.items import merging, pairing, revisions
from rules.items.budget import Budget
from rules.items.line import TOO_LONG, UNCLEAR, Change, Concern, Line
from rules.items.links import Links
from rules.items.quantities import SURE
from rules.items.spot import speaks
from rules.mentions.lexicon import plain
from rules.mentions.scan import Scan


def _senders_own(scan: Scan, quoted: list[Line]) -> list[Line]:
    """The lines of the latest quoted mail that lists any, unless that mail is plainly not the sender's."""
    if not quoted:
        return []
    author = scan.document.author
    names = [name for name in (author.domain, *plain(author.name).replace(",", " ").split()) if len(name) > 1]

    @cache
    def is_senders(header: str) -> bool:
        first = next((each for each in header.split("\n") if each.strip("-_ ") and "--" not in each), "")
        return not first or not names or any(name in first for name in names)

    placed = [(line, scan.before(line.region) or line.sentence) for line in quoted if line.named]
    own = [(line, sentence.voice) for line, sentence in placed if is_senders(scan.header_of(sentence))]
    return [line for line, voice in own if voice == own[0][1]]


def _without_subject(scan: Scan, lines: list[Line]) -> list[Line]:
    """The subject line counts only where nothing else gives a quantity."""
    others = [line for line in lines if scan.sources[line.region.part].part.format != "subject"]
    return others if any(line.quantity for line in others) else lines


def _without_asides(lines: list[Line], changes: list[Change]) -> list[Line]:
    """Beside a list or a plain request, a count in other prose is an item only if its sentence adds one."""
    listed = sum(line.row or (line.sentence.listed and not speaks(line.sentence, "add", "asking")) for line in lines)
    changed = {change.new for change in changes}
    first = next((line.sentence for line in lines if line.named), None)
    kept = []
    for line in lines:
        count, sentence = line.quantity, line.sentence
        if count and line.in_prose and not (line.shared or line.coded or count in changed):
            if listed and count.value == listed and not speaks(sentence, "add"):
                count.role = "total"  # "Please quote these three parts:"
                continue
            if (listed or sentence is not first) and not line.doubts and not speaks(sentence, "add"):
                if not speaks(sentence, "asking"):
                    continue
                if listed or (count.strength < SURE and count.form == "spelled"):
                    line.doubts.append(UNCLEAR)
        kept.append(line)
    return kept


class Request:
    """`changes` starts with those that tables show, and grows."""

    def __init__(self, scan: Scan, found: list[Line], changes: list[Change]) -> None:
        self.changes = changes
        self.concerns: list[Concern] = []
        self._scan, self._budget = scan, Budget()
        quoted: list[Line] = []
        current: list[Line] = []
        for line in found:
            if Zone.QUOTED not in scan.zones(line.region):
                current.append(line)
            elif line.quantity and not line.role:
                quoted.append(line)
        self.lines = self._wanted(_without_subject(scan, current), quoted)
        if self._budget.exceeded:
            for line in self.lines:
                line.doubts.append(TOO_LONG)

    def _wanted(self, lines: list[Line], quoted: list[Line]) -> list[Line]:
        scan = self._scan
        self.concerns += [Concern("line_cancelled", line.region) for line in lines if line.role == "cancelled"]
        history = _senders_own(scan, quoted)
        lines = pairing.complete(scan, [line for line in lines if not line.role], history, self._budget)
        pending = list(history)  # Emptied, if a change takes the history into the lines.
        if history or any(line.named for line in lines):
            self._revise(lines, pending)
        else:
            self._revise(lines, [line for line in quoted if line.named])
        lines = merging.merge(scan, [line for line in lines if not line.role], self.changes)
        self._compare(lines, history, quoted)
        lines = pairing.name_orphans(scan, lines, history, self.changes, self._budget)
        return self._follow_up(_without_asides(lines, self.changes), pending)

    def _revise(self, lines: list[Line], history: list[Line]) -> None:
        reviser = revisions.Reviser(self._scan, lines, history, self._budget)
        reviser.revise()
        self.changes += reviser.changes
        self.concerns += reviser.concerns

    def _compare(self, lines: list[Line], history: list[Line], quoted: list[Line]) -> None:
        """Finds the revisions that only the quoted mail shows."""
        if not quoted:
            return
        changed, old, present = {change.new for change in self.changes}, set(history), set(lines)
        fresh = [line for line in lines if line not in old and line.quantity not in changed]
        if history or any(line.named for line in fresh):
            earlier = [line for line in history if line not in present] or quoted
            self.changes += revisions.compare(self._scan, fresh, earlier)

    def _follow_up(self, lines: list[Line], history: list[Line]) -> list[Line]:
        """Quoted lines that the mail does not repeat may still be wanted."""
        links, current = Links(self._scan, lines), self._scan.current
        left = [line for line in history if not line.role and not links.alike(line)]
        nameless = bool(lines) and not any(line.named for line in lines)
        if not left or nameless or any(speaks(sentence, "separate") for sentence in current):
            return lines
        self.concerns.append(Concern("follow_up", left[0].region))
        if not lines or self.changes or any(speaks(sentence, "add", "unchanged") for sentence in current):
            return left + lines
        return lines
