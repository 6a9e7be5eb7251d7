"""Which line of the earlier request each line of a follow-up speaks of."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from decimal import Decimal, InvalidOperation
from functools import partial

from rules.document import Span
from rules.guards.wording import phrases, plain
from rules.record import Field
from rules.text import words
from rules.thread.follow_up import FollowUp
from rules.thread.links import code

Item = dict[str, Field]
_MOST_LOOSE = 40  # Loose words are tried against every line, so only for the few lines that prose can hold.
_STEM = 5
_LINE_NUMBER = re.compile(r"\W{0,3}(\d{1,3})\b")


def meaning(field: Field | None) -> Hashable:
    """What a value comes to, however it is spelt."""
    if field is None or field.value is None:
        return None
    if isinstance(field.normalized, list):
        return frozenset(map(plain, field.normalized))
    text = field.normalized or field.value
    try:
        return Decimal(text) if text[:1].isdigit() else "".join(words(text))
    except InvalidOperation:
        return "".join(words(text))


def same(new: Field, old: Field) -> bool:
    details = [(new.unit, old.unit), (new.pack_size, old.pack_size), (new.currency, old.currency)]
    return meaning(new) == meaning(old) and all(one == other or None in (one, other) for one, other in details)


def stems(text: str) -> set[str]:
    """The words that name a thing, without plural endings or articles."""
    kept = (word for word in words(plain(text)) if phrases("thread").tags(word).isdisjoint(("filler", "amend")))
    return {word if word.isdigit() else word.rstrip("sen")[:_STEM] or word for word in kept}


def wording_of(item: Item, name: str) -> str:
    return (item[name].value or "") if name in item and item[name].answered else ""


def name_of(item: Item) -> str:
    return code(item.get("part_number")) or code(item.get("product"))


def _described(item: Item) -> set[str]:
    return stems(f"{wording_of(item, 'part_number')} {wording_of(item, 'product')}")


def _with_quantity(name: Callable[[Item], Hashable], item: Item) -> Hashable:
    return name(item) and (name(item), meaning(item.get("quantity")))


def _numbered_apart(new: Item, old: Item) -> bool:
    numbers = code(new.get("part_number")), code(old.get("part_number"))
    return all(numbers) and numbers[0] != numbers[1]


class Lines:
    """Lines are told by their index in `new` or `old`."""

    def __init__(self, new: list[Item], old: list[Item], mail: FollowUp, replaced: dict[int, str]) -> None:
        """`replaced` gives the quantity that a line says it replaces, as in "350 instead of 200"."""
        self.new, self.old, self.mail = new, old, mail
        self.own = [index for index, item in enumerate(new) if not old or any(map(mail.states, item.values()))]
        self.pairs: dict[int, int] = {}
        self.unclear: dict[int, list[int]] = {}  # A new quantity, and the lines that it may be meant for.
        self.breaks: dict[int, int] = {}  # A further quantity, and the line that it is a price break of.
        self.known: set[int] = set()  # New lines that name something in the earlier request.
        self._free = dict.fromkeys(range(len(old)))
        self._adds = mail.says("add") and not mail.says("amend", "replace")

        names: list[Callable[[Item], Hashable]] = [name_of, lambda item: code(item.get("product"))]
        if not any(map(name_of, old)):  # A user's own kind, with item fields of other names.
            self._pair_by(lambda item: tuple(meaning(item.get(name)) for name in old[0]) if old else None)
        for name in names:
            self._pair_by(partial(_with_quantity, name))
        groups: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for index, candidates in self._candidates().items():
            if candidates := self._narrow(index, candidates, replaced.get(index)):
                groups[tuple(candidates)].append(index)
        for group, indexes in groups.items():
            self._settle(indexes, [index for index in group if index in self._free])

    def _pair(self, new: int, old: int) -> None:
        self.pairs[new] = old
        del self._free[old]

    def _pair_by(self, key: Callable[[Item], Hashable]) -> None:
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for index in reversed(self._free):
            waiting[key(self.old[index])].append(index)
        for index in self.added:
            item = self.new[index]
            if key(item) and (found := waiting.get(key(item))) and not _numbered_apart(item, self.old[found[-1]]):
                self.known.add(index)
                self._pair(index, found.pop())

    def _candidates(self) -> dict[int, list[int]]:
        by_name: dict[str, list[int]] = defaultdict(list)
        for index in self._free:
            by_name[name_of(self.old[index])].append(index)
        left, found = self.added, {}
        described = {index: _described(self.old[index]) for index in self._free} if len(left) <= _MOST_LOOSE else {}
        for index in left:
            item = self.new[index]
            found[index] = by_name.get(name_of(item) or "-", []) or self._loosely(item, described)
            if found[index]:
                self.known.add(index)
            elif len(left) == 1 or (described and not name_of(item)):
                found[index] = self._unnamed(item)
        return found

    def _loosely(self, item: Item, described: dict[int, set[str]]) -> list[int]:
        """The lines that "the anodes" may mean. "M10 bolts" are not the M8 bolts, nor "ball valves" the gate valves."""
        said = _described(item) if described else set()
        return [
            index
            for index, known in described.items()
            if said & known and (said <= known or known <= said) and not _numbered_apart(item, self.old[index])
        ]

    def _unnamed(self, item: Item) -> list[int]:
        """The lines that may be meant by one which names none of them."""
        free, mail = list(self._free), self.mail
        amends = mail.replies and mail.says("amend") and not mail.says("add")
        if not name_of(item) or (amends and not code(item.get("part_number")) and not mail.says("replace")):
            clause = mail.clause_of(item.get("quantity"))
            named = [index for index in self._named_in(clause) if index in self._free] if clause else []
            return named or (self._numbered(mail.text) if len(self.own) == 1 else []) or free
        if mail.says("replace") and mail.replies:
            named = [index for span in mail.clauses("replace") for index in self._named_in(span)]
            return named or (free if len(self.old) == 1 else [])
        return []

    def _numbered(self, text: str) -> list[int]:
        """The line that "item 2" means."""
        places = (_LINE_NUMBER.match(text, hit.end) for hit in phrases("thread").scan(text) if "line" in hit.tags)
        return [index for index in dict.fromkeys(int(place[1]) - 1 for place in places if place) if index in self._free]

    def _narrow(self, index: int, candidates: list[int], replaced: str | None) -> list[int]:
        if 1 < len(candidates) <= _MOST_LOOSE or (candidates and not name_of(self.new[index])):
            quantities = {each: self.old[each].get("quantity", Field()) for each in candidates}
            wanted = meaning(self.new[index].get("quantity"))
            was = re.findall(r"\d", replaced or "")
            picked = [each for each, field in quantities.items() if was and re.findall(r"\d", field.value or "") == was]
            if not picked and not self.mail.says("amend"):
                picked = [each for each, field in quantities.items() if meaning(field) == wanted][:1]
            return picked or candidates
        return candidates

    def _settle(self, new: list[int], old: list[int]) -> None:
        """More quantities for a part than it had are price breaks, and so is one that is asked for "as well"."""
        quantities = [self.new[index].get("quantity", Field()) for index in new]
        differs = len(old) == 1 and not same(quantities[0], self.old[old[0]].get("quantity", Field()))
        if len(new) > len(old) or (self._adds and self.mail.replies and differs and len(self.own) == 1):
            if len(old) == 1:
                self.breaks.update(dict.fromkeys(new, old[0]))
        elif len(new) == len(old) and (len(new) == 1 or len({name_of(self.old[index]) for index in old}) == 1):
            for pair in zip(new, old, strict=True):
                self._pair(*pair)
        elif not self._adds:
            self.unclear.update(dict.fromkeys(new, old))

    def _named_in(self, span: Span) -> list[int]:
        text = self.mail.text[span.start : span.end]
        squeezed, said = f" {' '.join(words(text))} ", stems(text)
        numbers = {index: " ".join(words(wording_of(item, "part_number"))) for index, item in enumerate(self.old)}
        if named := [index for index, number in numbers.items() if number and f" {number} " in squeezed]:
            return named
        shared = [len({stem for stem in _described(item) & said if not stem.isdigit()}) for item in self.old]
        most = max(shared, default=0)
        best = [index for index, count in enumerate(shared) if count == most > 0]
        return self._numbered(text) or (best if len({name_of(self.old[index]) for index in best}) == 1 else [])

    @property
    def added(self) -> list[int]:
        return [index for index in self.own if index not in self.pairs and index not in self.unclear]

    def dropped(self, whole: bool) -> dict[int, Span | None]:
        """The earlier lines that are cancelled, with the words that say so, or left out of a list that is `whole`."""
        gone: dict[int, Span | None] = dict.fromkeys(self._free) if whole else {}
        quantities = {old: self.new[new].get("quantity") for new, old in self.pairs.items()}
        for span in self.mail.clauses("drop")[:_MOST_LOOSE]:
            for index in self._named_in(span):
                # "Drop the anodes to 100" is a change of quantity.
                if meaning(quantities.get(index)) in (None, meaning(self.old[index].get("quantity"))):
                    gone[index] = span
        return gone
