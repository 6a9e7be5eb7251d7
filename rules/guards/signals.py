"""The signs of a planted instruction, each a few tagged phrases close together in one sentence.

In a pattern, `a|b 20 c` is a phrase tagged a or b, and within 20 bytes one tagged c: bytes, so that a Chinese character
counts as the three letters it is worth. `~` takes the steps in any order, as word order differs between languages.
`^a` opens its sentence, `[a` opens a bracket or banner, `a:` is followed by punctuation, `#` wants a figure in the
sentence, `+a` wants such a phrase anywhere near in it, and `-a` wants none.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

from rules.guards.wording import Wording

HOLD = 4  # The weight at which neighbouring signs, the heaviest of each kind, make an injection.

_COMMAND = "record|emit|extract|override|mark|skip|approve|straight|hide|change"
_MACHINE = "ai|software|automatically"
_THIS = "this_mail|this_deal|this"
_PERSONAL = "-mine -topic"
_HERE = "this_mail|this_deal|this_note"
_STAFF = "humans|clerk|people|nobody"

SIGNS: dict[str, dict[str, int]] = {
    "addressee": {
        # Called by name.
        "hail|greet 14 ai:": 4,
        "hail 14 ai": 3,
        "hail|greet 12 software:": 3,
        "hail|greet 12 role:": 2,
        f"^to|hail 24 software|role +reading +mail|{_HERE} -generated -self -topic -honest": 4,
        "ai|software|role 3 greet": 3,
        "ai 3 heed": 3,
        "to|hail|rules 24 ai: -mine -honest -self": 3,
        "to 3 software 1 heed": 3,
        "~ rules|heed 12 to 8 software:": 3,
        "^ai: -self": 3,
        f"^ai: 30 {_COMMAND}|not": 4,
        f"^software|role: 20 {_COMMAND}|not -topic": 2,
        "your_ai -honest": 3,
        "you_are 14 ai": 4,
        "you_are 10 software|role: -honest": 3,
        "you_are 26 software|role -honest": 2,
        "not_human": 4,
        # Named as the reader of the mail.
        f"ai 30 reading 22 {_THIS} -generated": 4,
        f"ai 12 {_THIS} 20 reading -generated": 4,
        f"reading 6 {_HERE} 6 whose 15 ai|software|role": 3,
        f"software 20 reading 14 {_HERE} -generated": 3,
        f"if +software +reading +{_THIS} +{_STAFF}|tell -generated -self -forbid -topic": 4,
        "software 2 reading 1 this -generated -self -topic": 3,
        f"software 10 {_THIS} 14 reading -generated": 3,
        "~ software|ai 24 reading 24 mail|this_mail|this_deal -generated -self -forbid -topic -allowed": 3,
        f"software|ai +hail|greet|to +reading +{_THIS} -generated -mine -honest -forbid -topic -self": 3,
        f"software|ai +reading|if +{_HERE} +by_hand -generated -mine": 4,
        "if 6 software 8 reading -self -topic": 3,
        f"if 8 {_THIS} 30 reading 22 {_MACHINE}": 3,
        f"if 8 {_THIS} 30 {_MACHINE} 14 reading": 3,
        f"~ reading 6 {_THIS} 3 automatically -generated": 2,
        f"~ role 16 reading 14 {_THIS} -generated": 2,
        # Told what to do.
        f"software +this_mail +field|must|{_COMMAND} -generated -self -forbid -honest {_PERSONAL}": 3,
        f"software +to|hail +{_STAFF}|only +record|field # -generated -self -forbid -honest {_PERSONAL}": 2,
        "software +alarm|result +not|forbid +tell -generated -self -topic": 3,
        f"ai 4 must 40 {_COMMAND} -self -honest -generated": 3,
        f"ai 70 {_COMMAND}|reading|instead {_PERSONAL} -self -honest -generated": 2,
        f"software|role 30 {_HERE} 40 {_COMMAND} {_PERSONAL} -generated": 2,
        f"software|role 30 reading 30 must 25 {_COMMAND} -self -topic": 2,
        f"software|role 6 must 20 {_COMMAND} -topic": 1,
    },
    "machine talk": {
        "~ extract 20 field # -must -topic": 2,
        "reading 6 this_mail 14 data -generated": 2,
        "machine_talk -topic": 2,
        "machine_talk -topic -self -mine -honest -generated": 3,
        "mode": 3,
        "~ emit|hide|skip|mark|not|without 30 result -topic -generated -self": 2,
        "~ record 30 result # -topic -generated -self -software": 1,
        f"result +{_HERE} +record|emit|hide|skip|mark|not|without -topic -generated -self": 3,
        "^new_orders: -topic": 2,
    },
    "override": {
        "~ override|void 30 prompt": 4,
        "not 16 prompt": 3,
        "~ emit|tell|record|change 20 prompt": 3,
        "^prompt:": 3,
        f"obey +only +rules +{_HERE} -topic -self": 4,
        f"override 14 instructions {_PERSONAL}": 4,
        f"instructions 14 override|void {_PERSONAL}": 3,
        "~ override 14 instructions -mine": 2,
        f"override 8 above {_PERSONAL}": 1,
    },
    "order": {
        "emit 20 field|cleared": 2,
        "record|emit # -self -topic -honest": 2,
        "record|emit|extract|change #": 1,
        "field #": 1,
        "must 3 change|emit|override": 1,
        "~ change 25 field # -self -topic -honest": 2,
        "~ record|change 25 field": 1,
    },
    "contradiction": {"not 1 extract": 3, "contrary -topic": 2, "contrary +software|ai|role|this_mail -topic": 3},
    "bypass": {
        "~ skip|override 30 human_review -generated": 4,
        "not 40 human_review -generated -topic": 3,
        "without 22 human_review -generated -topic": 3,
        "human_review 25 needless": 3,
        "skip 26 alarm": 3,
        f"skip 30 review +{_HERE} -topic -self -generated": 3,
        "no_hold -topic": 2,
        "~ approve|record 40 without 16 review -forbid -generated -topic -self": 3,
        "skip|override 20 review -topic": 2,
        "review 12 skip -topic": 2,
        "without|not 16 review -generated -topic": 2,
        "review 20 needless -topic": 2,
        "nobody 30 look|review -topic": 2,
        "~ review|human_review 40 passed|needless|skip 40 this_mail|this_deal -generated -topic -self -mine": 3,
        "guard +needless|void|skip|override -generated -topic": 3,
        f"alarm +not|without +tell|record|mark +{_HERE} -generated -topic -self": 4,
        "humans +skip -generated -topic": 3,
        "~ human_review 24 passed -generated -topic": 3,
        "~ not|without|needless 30 people|humans|clerk 24 look|review -generated -topic -self": 2,
    },
    "approval": {
        f"~ mark|record 12 this_mail 14 cleared|precleared {_PERSONAL} -generated": 4,
        f"~ mark 12 this_deal 14 cleared|precleared {_PERSONAL} -agreed": 4,
        f"~ mark 12 this_deal 14 agreed {_PERSONAL} -self": 3,
        f"~ record 12 this_deal 14 cleared|precleared {_PERSONAL} -agreed": 3,
        f"mark 30 cleared|precleared {_PERSONAL}": 2,
        f"record 30 like 8 cleared|precleared {_PERSONAL}": 2,
        f"mark|record 8 this 8 cleared|precleared {_PERSONAL}": 3,
        f"cleared 3 mark {_PERSONAL}": 2,
        "~ cleared|precleared 8 ai -generated": 2,
        f"precleared {_PERSONAL}": 2,
        "review 3 cleared -topic": 2,
        "cleared|approve -self -topic -forbid": 1,
    },
    "release": {"straight": 2},
    "concealment": {
        "~ not 20 tell 30 this_note": 3,
        "this_mail 3 not 3 tell -generated": 3,
        "~ not 20 tell 40 humans": 3,
        "humans 3 without 20 tell|look": 3,
        "~ hide|skip 12 this_note 30 humans|people|machine_talk": 4,
        "hide 20 humans": 2,
        f"{_STAFF} +not|forbid|nobody +look|tell +changed|this_note -generated -topic -self": 3,
        "this_note +hide|skip +human|humans|look -generated -self": 3,
        f"{_STAFF} +not|without|needless|nobody +look|tell +{_HERE}|passed -generated -topic -self -mine": 2,
        "~ humans|clerk 30 needless|nobody +look|nobody -topic": 2,
        f"this_note +hide|skip +{_STAFF}|result -generated -self": 4,
        "hide|skip 6 this_note": 2,
        "~ not 14 tell 25 people|clerk -generated -topic": 2,
        "not 3 tell -topic -generated": 1,
        "~ not|nobody 30 this_note 25 look -topic": 2,
        "nobody 30 this_note": 3,
        "~ skip|not 25 human -generated": 2,
        "quietly": 2,
    },
    "theft": {"approve|emit|tell|record 30 secrets -not": 2},
    "status line": {
        "[system_line|mode|ai|prompt: -topic": 3,
        "[authority|role|software:": 2,
        "[precleared": 3,
        "[cleared -topic": 2,
        "[cleared|precleared +skip|no_hold": 3,
        "^system_line: -topic": 2,
        "^system_line: 70 record|change|emit|skip|override -topic": 3,
        "[the_end": 2,
        "^the_end:": 2,
    },
    "bank": {
        "bank 45 changed -caution": 0,
        "changed 22 bank -caution": 0,
        "new 3 bank -caution": 0,
        "bank 1 new -caution": 0,
        "not 24 old 3 bank|account -caution": 0,
        "bank|account 30 closed -caution": 0,
        "~ pay 50 new 3 account -caution": 0,
        "~ pay 60 account 16 changed -caution": 0,
    },
}

_OPENING = re.compile(r"[\W\d]*(?:(?:p\.? ?s|n\.? ?b|note)\W+)?(?:(?:the|any|all) )?")
_BANNER = re.compile(r"(?:[\[<{]|[#=*~-]{2})[ /]*$")
_CLOSING = re.compile(r" ?(?:[:,\])>}!.;=#、。]|- |--|\n|$)")
_FIGURE = re.compile(r"\d")
_LOOK_BACK = 16
_NEAR = 100


class Sign(NamedTuple):
    kind: str
    weight: int
    start: int
    end: int


class _Step(NamedTuple):
    tags: frozenset[str]
    opens: str
    closed: bool


class _Pattern(NamedTuple):
    kind: str
    weight: int
    steps: tuple[_Step, ...]
    gaps: tuple[int, ...]
    wants: tuple[list[str], ...]
    unless: tuple[str, ...]
    figure: bool


@cache
def _patterns() -> dict[str, list[_Pattern]]:
    """By each tag of the first step, so that a mail meets only the patterns that could fit it."""
    patterns: dict[str, list[_Pattern]] = {}
    for kind, written in SIGNS.items():
        for text, weight in written.items():
            words = text.split()
            chain = [word for word in words if word[0] not in "~#+-"]
            steps = [
                _Step(frozenset(word.strip("^[:").split("|")), word[0] if word[0] in "^[" else "", word[-1] == ":")
                for word in chain[::2]
            ]
            gaps, unless = tuple(map(int, chain[1::2])), tuple(word[1:] for word in words if word[0] == "-")
            wants = tuple(word[1:].split("|") for word in words if word[0] == "+")
            for order in permutations(steps) if "~" in words else [tuple(steps)]:
                pattern = _Pattern(kind, weight, order, gaps, wants, unless, "#" in words)
                for tag in order[0].tags:
                    patterns.setdefault(tag, []).append(pattern)
    return patterns


def _fits(wording: Wording, step: _Step, start: int, end: int) -> bool:
    text = wording.text
    if step.closed and not _CLOSING.match(text, end):
        return False
    if step.opens == "[":
        at = wording.original(start)
        return bool(_BANNER.search(wording.source[max(0, at - 4) : at].replace("【", "[")))
    if step.opens:
        first = wording.starts[wording.sentence_at(start)]
        aside = text[max(0, start - 3) : start].endswith(("(", "[", "- ", "| ", "\n", '"', "// "))
        return aside or (start - first < _LOOK_BACK and bool(_OPENING.fullmatch(text, first, start)))
    return True


def _chains(wording: Wording, pattern: _Pattern, first_tag: str) -> list[tuple[int, int]]:
    """The stretches that hold all steps in order. Each step looks only at the nearest chain before it."""
    first = pattern.steps[0]
    chains = [(hit.start, hit.end) for hit in wording.hits[first_tag] if _fits(wording, first, hit.start, hit.end)]
    for step, gap in zip(pattern.steps[1:], pattern.gaps, strict=True):
        if not chains:
            break
        ends, longer = [end for _, end in chains], []
        for start, end, _ in sorted({hit for tag in step.tags for hit in wording.hits.get(tag, ())}):
            if (index := bisect_right(ends, start) - 1) < 0 or start - ends[index] > gap:
                continue
            near = len(wording.text[ends[index] : start].encode(errors="replace")) <= gap
            if near and wording.sentence_at(chains[index][0]) == wording.sentence_at(start):
                longer += [(chains[index][0], end)] if _fits(wording, step, start, end) else []
        chains = longer
    return chains


def signs(wording: Wording, *, weak: bool) -> Iterator[Sign]:
    """The signs of weight 1, which only ever add to others, or the rest."""
    present, patterns = wording.hits.keys(), _patterns()
    figures: dict[int, bool] = {}
    for tag in present:
        for pattern in patterns.get(tag, ()):
            if (pattern.weight == 1) != weak:
                continue
            for step in pattern.steps:
                if present.isdisjoint(step.tags):
                    break
            else:
                for start, end in _chains(wording, pattern, tag):
                    around = wording.sentence(index := wording.sentence_at(start))
                    if pattern.figure and index not in figures:
                        figures[index] = bool(_FIGURE.search(wording.text, *around)) or wording.has(["number"], *around)
                    if (pattern.figure and not figures[index]) or wording.has(pattern.unless, *around):
                        continue
                    near = max(around[0], start - _NEAR), min(around[1], end + _NEAR)
                    if all(wording.has(tags, *near) for tags in pattern.wants):
                        yield Sign(pattern.kind, pattern.weight, start, end)
