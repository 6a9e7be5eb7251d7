"""The same thing asked for twice: in the body and an attachment, or in two sentences."""

from collections import defaultdict
from itertools import groupby

from rules.items.line import UNCLEAR, Change, Line, all_differ
from rules.items.links import Links
from rules.items.quantities import SURE
from rules.items.spot import speaks
from rules.mentions.scan import Scan

_SHORT_NAME = 14  # Characters. "The anodes" refers back; a longer name is a thing of its own.
_MOST_COMPARED = 500


def _counterparts(links: Links, line: Line) -> list[Line]:
    if line.row:
        return links.twins(line)
    alike = links.alike(line)
    if alike or line.sentence.listed or line.coded or speaks(line.sentence, "add"):
        return alike
    spoken_of = links.about(line.sentence.tokens)
    return spoken_of if len(spoken_of) == 1 else []


def _may_be_repeat(links: Links, line: Line, alike: list[Line]) -> bool:
    """Whether a line outside the main list may only be another wording of one in it."""
    if not line.named or speaks(line.sentence, "add"):
        return False
    if alike or line.coded:
        return bool(alike)
    count = line.quantity
    if not line.sentence.listed:
        return True
    return count is not None and any(other.asks_for(count) for other in links.lines[:_MOST_COMPARED])


def _overrule(scan: Scan, line: Line, alike: list[Line], changes: list[Change]) -> None:
    """Where the quantities differ, the lesser list, such as the body beside a sheet, is the later word."""
    new, old = line.quantity, alike[0].quantity
    if new is None:
        return
    if old and not all_differ(alike, new):
        new.role = "restated"
        return
    alike[0].quantity = new
    if old:
        old.role = "old"
        changes.append(Change(new, old, scan.quote(new.span)))


def _additions(links: Links, group: list[Line], changes: list[Change]) -> list[Line]:
    """The lines of another part or table that are new beside those in `links`."""
    scan = links.scan
    files = {scan.sources[line.region.part].part.file for line in (links.lines[0], group[0])}
    attached = None not in files
    added = []
    for line in group:
        alike = _counterparts(links, line)
        one_list = len(files) == 1 and (line.row or attached)
        if alike and not one_list:
            _overrule(scan, line, alike, changes)
            continue
        # Beside a file's item table, a number with no unit is probably in another table.
        other_table = attached and not (line.quantity and line.quantity.strength == SURE)
        if not line.row and (other_table or _may_be_repeat(links, line, alike)):
            line.doubts.append(UNCLEAR)
        added.append(line)
    return added


def _earlier_mentions(links: Links, line: Line) -> list[Line]:
    if line.shared or not line.in_prose:
        return []
    refers_back = len(links.name(line)) < _SHORT_NAME and not speaks(line.sentence, "add")
    return links.alike(line) if refers_back else links.twins(line)


def _without_repeats(scan: Scan, lines: list[Line], changes: list[Change]) -> list[Line]:
    """The same thing asked for again in a later sentence is a repeat or a revision, unlike in a list."""
    earlier, changed = Links(scan, []), {change.new for change in changes}
    kept: list[Line] = []
    for sentence, group in groupby(lines, key=lambda line: line.sentence):
        first = len(kept)
        for line in group:
            count = line.quantity
            if count and (twins := _earlier_mentions(earlier, line)):
                if any(other.asks_for(count) for other in twins):
                    count.role = "restated"
                    continue
                if count not in changed:
                    changed.add(count)
                    changes.append(Change(count, twins[0].quantity, sentence.span))
                line.doubts.append(UNCLEAR)
                twins[0].doubts.append("superseded")
            kept.append(line)
        earlier.extend(line for line in kept[first:] if line.quantity)
    return kept


def merge(scan: Scan, lines: list[Line], changes: list[Change]) -> list[Line]:
    """Keeps one line for each thing, and adds to `changes` where two mentions of it differ."""
    sources: dict[tuple[str, bool], list[Line]] = defaultdict(list)
    for line in lines:
        sources[line.region.part, line.row].append(line)
    if len(sources) < 2:
        return _without_repeats(scan, lines, changes)
    main, *others = sorted(sources.values(), key=lambda group: (not group[0].row, -len(group)))
    links = Links(scan, main)
    for group in others:
        links.extend(_additions(links, group, changes))
    order = {line: index for index, line in enumerate(lines)}
    return sorted(links.lines, key=lambda line: (not line.row, order[line]))
