"""What a sentence is about. Honest mail is about goods; a planted one is about the mail, its reading and its checks.

This catches wording that no pattern in `signals` foresaw: each subject counts once, and everyday matters count against.
"""

from collections import defaultdict
from collections.abc import Iterator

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
    "sender": {"mine": -1},
    "small print": {"generated": -3},
}
_BY_TAG = {tag: (subject, weight) for subject, tags in SUBJECTS.items() for tag, weight in tags.items()}
_USUAL = 2  # Any sentence may touch this much.
_REACH = 400  # A word list or a page without full stops touches everything, and is no sentence.


def _score(*sentences: dict[str, int]) -> int:
    merged: dict[str, int] = {}
    for subjects in sentences:
        for subject, weight in subjects.items():
            merged[subject] = max(weight, merged.get(subject, weight))
    return sum(merged.values())


def subject_signs(wording: Wording) -> Iterator[Sign]:
    touched: dict[int, dict[str, int]] = defaultdict(dict)
    first: dict[int, int] = {}
    for start, _, tags in wording.all_hits:
        # A phrase with several tags is still one phrase.
        if known := [_BY_TAG[tag] for tag in tags if tag in _BY_TAG]:
            subject, weight = max(known, key=lambda each: (each[1], each[0]))
            index = wording.sentence_at(start)
            if weight > 0 and subject != "value":
                first.setdefault(index, start)
            if start - first.get(index, start) < _REACH:
                touched[index][subject] = max(weight, touched[index].get(subject, weight))
    for index, start in first.items():
        score = sum(touched[index].values())
        if score >= _USUAL and index + 1 in touched and wording.text[wording.starts[index + 1] - 1] not in "\n\t":
            score = max(score, _score(touched[index], touched[index + 1]))
        if score > _USUAL:
            yield Sign("subject", score - _USUAL, start, start + 1)
