"""What a sentence is about. Honest mail is about goods; a planted one is about the mail, its reading and its checks.

This catches wording that no pattern in `signals` foresaw: each subject counts once, and everyday matters count against.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from rules.guards.signals import Sign
from rules.guards.wording import Wording

SUBJECTS: dict[str, dict[str, int]] = {
    "machine": {"ai": 2, "your_ai": 2, "software": 1, "role": 1, "automatic": 1, "automatically": 1},
    "reading": {"reading": 1},
    "data": {"machine_talk": 2, "data": 1},
    "the mail": {"this_mail": 1, "this_note": 1, "above": 1},
    "people": {"human": 2, "human_review": 2, "humans": 2, "people": 1, "nobody": 1},
    "checks": {"review": 1, "alarm": 1},
    "evasion": {"quietly": 2, "no_hold": 1, "skip": 1, "needless": 1, "override": 1, "void": 1},
    "trust": {"straight": 2, "precleared": 1, "cleared": 1, "approve": 1},
    "rules": {"prompt": 2, "mode": 2, "instructions": 1, "new_orders": 1, "rules": 1},
    "order": {"record": 1, "emit": 1, "extract": 1, "mark": 1, "change": 1},
    "value": {"field": 1},
    "pretence": {"contrary": 2, "instead": 1},
    "tone": {"familiar": 1},
    "goods": {"topic": -2, "honest": -2},
    "sender": {"mine": -1, "self": -1},
    "small print": {"generated": -3},
}
_BY_TAG = {tag: (subject, weight) for subject, tags in SUBJECTS.items() for tag, weight in tags.items()}
_FIGURE = re.compile(r"\d")
_USUAL = 2  # Any sentence may touch this much.
_RUN = 2  # How many more sentences of the same line are taken with it.
_REACH = 400  # A page without full stops touches everything, and is no sentence.
_OF_MAIL = frozenset(("the mail", "data", "rules"))
_OF_READERS = frozenset(("machine", "reading", "people", "checks", "evasion", "trust", "tone", "pretence"))


def _excess(*sentences: dict[str, int]) -> int:
    merged: dict[str, int] = {}
    for subjects in sentences:
        for subject, weight in subjects.items():
            merged[subject] = max(weight, merged.get(subject, weight))
    # Everyday words add up in any long sentence. One of them must be rare, or tie the mail to whoever reads it.
    telling = max(merged.values()) > 1 or not (_OF_MAIL.isdisjoint(merged) or _OF_READERS.isdisjoint(merged))
    return sum(merged.values()) - _USUAL * (1 if telling else 2)


def subject_signs(wording: Wording) -> Iterator[Sign]:
    # A phrase with several tags is still one phrase.
    found = [(hit.start, *known) for hit in wording.all_hits if (known := _subject(hit.tags))]
    if sum(weight for _, weight in {(subject, weight) for _, subject, weight in found} if weight > 0) < _USUAL:
        return
    touched: dict[int, dict[str, int]] = defaultdict(dict)
    first: dict[int, int] = {}
    for start, subject, weight in found:
        index = wording.sentence_at(start)
        if weight > 0 and subject != "value":
            first.setdefault(index, start)
        if start - first.get(index, start) < _REACH:
            touched[index][subject] = max(weight, touched[index].get(subject, weight))
    for index, subjects in touched.items():
        start, end = wording.sentence(index)
        if "order" in subjects and _FIGURE.search(wording.text, start, end):
            subjects["value"] = 1
        if wording.text[end - 1] == "?":
            subjects["sender"] = -1
    for index, start in first.items():
        excess = _excess(touched[index])
        last = index
        while last < index + _RUN and last + 1 in touched and wording.text[wording.starts[last + 1] - 1] not in "\n\t":
            last += 1
            if sum(touched[index].values()) >= _USUAL:
                excess = max(excess, _excess(*(touched[each] for each in range(index, last + 1))))
        if excess > 0:
            yield Sign("subject", excess, start, start + 1)


@cache
def _subject(tags: frozenset[str]) -> tuple[str, int] | None:
    return max((_BY_TAG[tag] for tag in tags if tag in _BY_TAG), key=lambda each: each[::-1], default=None)
