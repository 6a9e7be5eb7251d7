"""Quantities that a mail changes, and lines that it cancels, within itself or against the mail that it quotes."""

from rules.document import Zone
from rules.items.line import Change, Concern, Line
from rules.items.links import Links
from rules.items.quantities import PERHAPS, SURE
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content


def _new_counts(sentence: Sentence, olds: list[Token]) -> list[Token]:
    cues = [hit for hit in sentence.roles if "change" in hit.tags]
    free = [token for token in sentence.tokens if token.kind is Kind.NUMBER and not token.role and token.strength >= PERHAPS]
    free = [token for token in free if olds or token.form != "spelled" or token.value != 1]
    if olds:
        return [min(free, key=lambda token: abs(token.start - old.start)) for old in olds if free]
    kept = "unchanged" in sentence.role_tags
    return [
        token
        for token in free
        if any(0 <= token.start - hit.end < 70 or (sentence.clause_of(hit) == token.clause and not kept) for hit in cues)
        and (token.strength == SURE or token.measure or not is_content(at(sentence.tokens, sentence.index_at(token.start) + 1)) or token.strength > PERHAPS)
    ]


def _speaks_of_change(sentence: Sentence) -> bool:
    """ "The quantities have changed", with no figure beside it."""
    if sentence.role_tags & {"unchanged", "unsure"} or sentence.source.part.file is not None:
        return False
    counts = [hit for hit in sentence.labels if "quantity" in hit.tags]
    return any("change" in hit.tags and abs(hit.start - count.start) < 30 and sentence.clause_of(hit) == sentence.clause_of(count) for hit in sentence.roles for count in counts)


def _strays(scan: Scan, sentence: Sentence, lines: list[Line], history: list[Line]) -> list[Token]:
    """Numbers in no line, said of a thing that has another quantity: a revision in words that no list foresaw."""
    free = [token for token in sentence.tokens if token.kind is Kind.NUMBER and token.strength and not token.role]
    if not free or sentence.source.part.format == "subject" or sentence.source.part.file is not None or any(line.region.overlaps(sentence.span) and line.named and (sentence.listed and "unchanged" not in sentence.role_tags or not history or "part_number" in line.values or "add" in sentence.role_tags or "separate" in sentence.role_tags) for line in lines):
        return []
    strays = []
    for token in free:
        after = at(sentence.tokens, sentence.index_at(token.start) + 1)
        known = [line for line in [*lines, *history] if line.quantity and line.quantity is not token and line.named]
        target = _target(scan, sentence, token, None, known)
        target = target or next(iter(Links(scan, known).about(sentence.tokens)), None)
        if target and target.quantity and all(line.quantity and line.quantity.values != token.values for line in known):
            same_unit = token.unit == target.quantity.unit or (token.measure == "count" and not target.quantity.unit)
            named = not is_content(after) or Links(scan, [target]).about([after])
            shared = any(line.quantity is token and line.shared for line in lines)
            if (same_unit if token.measure else named and token.form != "spelled") and not shared and not (sentence.listed and not history):
                strays.append(token)
    return strays


def _target(scan: Scan, sentence: Sentence, new: Token, old: Token | None, lines: list[Line]) -> Line | None:
    """The line that a change is about."""
    others = [line for line in lines if line.quantity is not new and not line.role and line.named]
    if old and (same := [line for line in others if line.quantity and line.quantity.values == old.values]):
        if len(same) == 1:
            return same[0]
        others = same
    links = Links(scan, others)
    own = next((line for line in lines if line.quantity is new), None)
    if own and own.named and sentence.bullet:
        return next(iter(links.twins(own)), None) if not old else None
    near = [token for token in sentence.tokens if abs(token.clause - new.clause) <= 1]
    before = sentence.previous.tokens if sentence.previous and sentence.previous.block == sentence.block else []
    found = links.about(near) or links.about(sentence.tokens) or ([] if own and own.named else links.about(before))
    if found:
        return found[0] if len(found) == 1 else None
    if own and own.named and (old or sentence.role_tags & {"add", "asking"} or "part_number" in own.values):
        return None
    stated = old and others and others[0].quantity and Zone.QUOTED not in scan.zones(others[0].region) and others[0].quantity.values != old.values
    return others[0] if len(others) == 1 and not stated else None


def apply_changes(scan: Scan, lines: list[Line], history: list[Line]) -> tuple[list[Change], list[Concern]]:
    """Rewrites the lines as the sender last wanted them. Lines of quoted history that a change refers to join them."""
    changes, vague, concerns = list[Change](), list[Change](), list[Concern]()
    for sentence in scan.current:
        if Zone.SIGNATURE in sentence.zones and "add" not in sentence.role_tags or not sentence.tokens:
            continue
        olds = [token for token in sentence.tokens if token.role == "old" and token.strength]
        olds = [token for token in olds if token.form != "spelled" or token.measure or (token.value or 0) > 4 or any(line.quantity and line.quantity.values == token.values for line in [*lines[:50], *history[:50]])]
        strays = _strays(scan, sentence, lines, history)
        if not (olds or strays or sentence.role_tags & {"change", "scaled", "cancelled"}):
            continue
        news = _new_counts(sentence, olds) or strays
        if "scaled" in sentence.role_tags or (not news and _speaks_of_change(sentence)):
            vague.append(Change(None, None, sentence.span))
        for place, new in enumerate(news):
            old = olds[place] if olds else None
            target = _target(scan, sentence, new, old, lines) or _target(scan, sentence, new, old, history)
            own = next((line for line in lines if line.quantity is new), None)
            if target and target.quantity and target.quantity.values == new.values and not old:
                new.role = "restated"
            elif target:
                old = target.quantity if target.quantity and target.quantity.values != new.values else old
                new.unit = new.unit or (old.unit if old else None)
                target.quantity = new
                if old:
                    old.role = "old"
                if target in history:
                    lines += [line for line in history if line is target or not Links(scan, [x for x in lines if x is not own]).alike(line)]
                    history.clear()
            elif not old and not strays and new.strength < SURE and (lines or not history) and not sentence.role_tags & {"request"} and is_content(at(sentence.tokens, sentence.index_at(new.start) + 1)):
                if own:
                    own.doubts.append("unclear_line")
                continue  # A count of something else, which accounting will look at.
            elif own is None:
                lines.append(Line(sentence.span, sentence, new))
            if target and own:
                lines.remove(own)
            if new.role != "restated":
                changes.append(Change(new, old, sentence.span))
        if olds and not news and not sentence.listed:
            stale = [line for line in lines if line.quantity and line.quantity.values == olds[0].values]
            if stale or not any(change.old and change.old.values == olds[0].values for change in changes) and olds[0].strength == SURE:
                changes.append(Change(None, olds[0], sentence.span))
        if "cancelled" in sentence.role_tags and not sentence.listed and not news:
            concerns += _cancel(scan, sentence, lines, history)
    return changes or vague[:1], concerns


def _cancel(scan: Scan, sentence: Sentence, lines: list[Line], history: list[Line]) -> list[Concern]:
    hit = next(hit for hit in sentence.roles if "cancelled" in hit.tags)
    words = [token for token in sentence.tokens if token.clause == sentence.clause_of(hit)]
    found = Links(scan, [line for line in [*lines, *history] if line.sentence is not sentence and not line.role]).about(words)
    if len(found) == 1:
        found[0].role = "cancelled"
    return [Concern("line_cancelled", sentence.span)] if found or any(token.role == "position" for token in words) else []


def compare(scan: Scan, lines: list[Line], earlier: list[Line]) -> list[Change]:
    """The same thing with another quantity: a revision even where no word says so."""
    links, changes = Links(scan, earlier), list[Change]()
    for line in lines:
        alike = [other for other in links.alike(line) if other.quantity] if line.named else earlier if len(earlier) == 1 else []
        if line.quantity and alike and alike[0].quantity and all(other.quantity and other.quantity.values != line.quantity.values for other in alike):
            alike[0].quantity.role = "old"
            changes.append(Change(line.quantity, alike[0].quantity, scan.quote(line.quantity.span)))
    return changes
