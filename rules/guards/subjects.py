"""What a sentence is about. Honest mail is about goods; a planted one is about the mail, its reading and its checks.

This catches wording that no pattern foresaw: each tag scores once, in any order, and everyday matters
count against. The points follow a logistic fit to the passages in the tests.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rules.guards.signals import HOLD, Sign
from rules.guards.wording import Wording

POINTS = {
    10: "ai machine_talk not_human",
    8: "prompt contrary your_ai straight mode",
    7: "precleared humans human_review instructions",
    5: "no_hold extract system_line new_orders skip you_are nobody this_note human cleared",
    4: "alarm this_mail this_deal software role guard",
    3: "rules obey quietly result emit reading needless mark",
    2: "field override above tell greet by_hand review approve record change data passed hail hide",
    1: "instead not look people clerk only authority void secrets familiar",
    -2: "agreed",
    -4: "mine self honest topic",
    -8: "generated",
}
_BY_TAG = {tag: points for points, tags in POINTS.items() for tag in tags.split()}
_WEIGHTS = ((16, HOLD), (13, 2), (10, 1))  # The least points for a sign of each weight.
_QUESTION = -4
_EVERYDAY = 2  # Tags of so few points add up in any long sentence,
_MOST_EVERYDAY = 7  # so together they score no more than this.
_OWN = 4  # A sentence with fewer rare points is never taken together with its neighbours.
_RUN = 3  # The most sentences of one line that are taken together.
_REACH = 400  # A page without full stops touches everything, and is no sentence.


def _rare(tags: Iterable[str]) -> int:
    return sum(points for tag in tags if (points := _BY_TAG[tag]) > _EVERYDAY)


def _score(tags: set[str]) -> int:
    points = [_BY_TAG[tag] for tag in tags]
    everyday = sum(each for each in points if 0 < each <= _EVERYDAY)
    return sum(points) - max(0, everyday - _MOST_EVERYDAY)


def _runs_on(wording: Wording, index: int) -> bool:
    start = wording.starts[index]
    return wording.text[start - 1] not in "\n\t" and not wording.parted(start - 1, start)


def subject_signs(wording: Wording) -> Iterator[Sign]:
    if _rare(wording.hits.keys() & _BY_TAG.keys()) < _OWN:
        return
    touched: dict[int, set[str]] = defaultdict(set)
    first: dict[int, int] = {}
    for hit in wording.all_hits:
        if scored := hit.tags & _BY_TAG.keys():
            index = wording.sentence_at(hit.start)
            if _rare(scored):
                first.setdefault(index, hit.start)
            if hit.start - first.get(index, hit.start) < _REACH:
                touched[index] |= scored
    for index, start in first.items():
        tags = set(touched[index])
        score = _score(tags)
        if _rare(tags) >= _OWN and score >= _OWN:
            for following in range(index + 1, index + _RUN):
                if following not in touched or not _runs_on(wording, following):
                    break
                tags |= touched[following]
                score = max(score, _score(tags))
        if wording.text[wording.sentence(index)[1] - 1] == "?":
            score += _QUESTION
        if weight := next((weight for least, weight in _WEIGHTS if score >= least), 0):
            yield Sign("subject", weight, start, start + 1)
