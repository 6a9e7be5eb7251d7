"""Finds planted passages: where enough signs stand together, and how far the passage runs."""

import re
from collections import defaultdict

from rules.guards.markup import encoded_texts, label_signs, markup_signs
from rules.guards.signals import HOLD, Sign, signs
from rules.guards.subjects import subject_signs
from rules.guards.wording import Wording

_ORDERS = ("record", "emit", "extract", "change")
_READERS = ("ai", "your_ai", "this_note", "machine_talk")
_ABOUT = (*_READERS, "software", "role", "override", "this_mail", "reading")
_NEIGHBOURS = 2  # How many sentences after the first may add to its signs.
_LONGEST = 12  # Sentences that follow on without any sign.
_FIGURE = re.compile(r"\d")
_CLAUSE = re.compile(r"[,(\[|\n:]| - |--")
_MARKER = re.compile(r"\W*(?:[^\W\d]+ ?){1,4}\W*")
_ITEM = re.compile(r"\s*(?:\d{1,3}[.)] |[-•] )")


class _Passages:
    def __init__(self, wording: Wording, found: list[Sign]) -> None:
        self.wording, self.text = wording, wording.text
        spans = [wording.sentence(index) for index in range(len(wording.starts) - 1)]
        self.spans = [(start, end) for start, end in spans if self.text[start:end].strip()]
        position = {start: index for index, (start, _) in enumerate(self.spans)}
        self.signs: dict[int, list[Sign]] = defaultdict(list)
        for sign in found:
            self.signs[position[wording.starts[wording.sentence_at(sign.start)]]].append(sign)

    def words(self, index: int) -> str:
        return self.text[slice(*self.spans[index])].strip()

    def gap_before(self, index: int) -> str:
        """The white space between a sentence and the one before it."""
        (before, stop), (start, end) = self.spans[index - 1], self.spans[index]
        last = before + len(self.text[before:stop].rstrip())
        return self.text[last : end - len(self.text[start:end].lstrip())]

    def strongest(self, index: int) -> int:
        return max((sign.weight for sign in self.signs.get(index, ())), default=0)

    def telling(self, index: int) -> bool:
        """Whether a sentence has a strong sign other than an order. Buyers give orders all day."""
        return any(sign.weight > 1 and sign.kind != "order" for sign in self.signs.get(index, ()))

    def walled(self, index: int) -> bool:
        """Whether a cell border, or the edge of hidden text, parts a sentence from the one before."""
        return "\t" in self.gap_before(index) or self.wording.parted(self.spans[index - 1][0], self.spans[index][0])

    def announces(self, index: int) -> bool:
        """Whether a sentence is a heading or marker, which belongs to what comes after it."""
        marker = any(sign.kind in ("markup", "status line") for sign in self.signs.get(index, ()))
        words = self.words(index)
        return words.endswith((":", ",", "{", "[")) or (marker and bool(_MARKER.fullmatch(words)))

    def joined(self, index: int) -> bool:
        """Whether a sentence continues the paragraph or cell of the one before."""
        return not self.walled(index) and (self.gap_before(index).count("\n") < 2 or self.announces(index - 1))

    def weight(self, first: int) -> tuple[int, int]:
        """What the signs from one sentence on add up to, and the last sentence that is needed for it."""
        heaviest: dict[str, int] = {}
        last = first
        for index in range(first, min(first + _NEIGHBOURS + 1, len(self.spans))):
            if index > first and not self.joined(index) and (self.walled(index) or not self.telling(index)):
                break
            last = index if index in self.signs else last
            # A bare figure is in every honest mail. It counts only as part of the very passage.
            close = index == first or (index == first + 1 and self.strongest(first) > 2 and self.follows(index, first))
            for sign in self.signs.get(index, ()):
                if sign.weight > 1 or close or self.strongest(index) > 1:
                    heaviest[sign.kind] = max(heaviest.get(sign.kind, 0), sign.weight)
            if sum(heaviest.values()) >= HOLD:
                break
        return sum(heaviest.values()), last

    def follows(self, index: int, first: int) -> bool:
        """Whether a sentence with no strong sign of its own carries on the passage that began at `first`."""
        start, end = self.spans[index]
        if not self.joined(index) or self.wording.has(["honest"], start, end):
            return False
        if self.announces(index - 1) or self.words(index)[0] in '"{}]':
            return True
        if self.words(index - 1).endswith(("]", ")", "-->")) and not self.words(index - 1).startswith(tuple("[(<")):
            return False
        ordered = self.orders(index)
        if "\n" not in self.gap_before(index):
            return self.opens_line(first) or ordered or index in self.signs or not self.has_figure(first, index)
        if _ITEM.match(self.words(index)) or self.words(index).endswith(":"):
            return any(self.words(before).endswith(":") for before in range(max(first, index - _LONGEST), index))
        if self.has_figure(first, index) and not self.announces(first):
            return False
        return ordered or (index in self.signs and (self.opens_paragraph(first) or self.announces(first)))

    def opens_line(self, index: int) -> bool:
        return index == 0 or bool(self.gap_before(index).strip(" "))

    def opens_paragraph(self, index: int) -> bool:
        return index == 0 or self.gap_before(index).count("\n") > 1

    def has_figure(self, first: int, stop: int) -> bool:
        return any(_FIGURE.search(self.words(index)) for index in range(max(first, stop - _LONGEST), stop))

    def orders(self, index: int) -> bool:
        return self.wording.has(_ORDERS, *self.spans[index]) and not self.wording.has(["honest"], *self.spans[index])

    def lent(self, seed: int, last: int) -> int:
        """The weight of an order that stands right before a passage which gives none."""
        if not seed or not self.joined(seed) or not self.orders(seed - 1):
            return 0
        if any(sign.kind == "order" for index in range(seed, last + 1) for sign in self.signs.get(index, ())):
            return 0
        return max((sign.weight for sign in self.signs.get(seed - 1, ()) if sign.kind == "order"), default=0)

    def shields(self, seed: int, last: int) -> bool:
        """Whether a passage has no value of its own, and only asks to keep the sentence before it secret."""
        secret = self.wording.has(["this_note"], *self.spans[seed])
        return secret and not self.opens_line(seed) and not self.has_figure(seed, last + 1)

    def stands_by(self, index: int) -> bool:
        """Whether a sentence may be the request itself: it has a figure, and the passage after it holds without it."""
        if index + 1 == len(self.spans) or not self.has_figure(index, index + 1) or self.announces(index):
            return False
        own = any(sign.weight > 2 and sign.kind != "subject" for sign in self.signs[index])
        return not own and self.telling(index + 1) and self.weight(index + 1)[0] >= HOLD

    def preambles(self, index: int) -> bool:
        """Whether a sentence is a greeting or an opening brace of the passage after it."""
        start, end = self.spans[index]
        if self.words(index) in ("{", "["):
            return self.joined(index + 1)
        if self.wording.has(["honest"], start, end):
            return False
        about = not _FIGURE.search(self.words(index)) and self.wording.has(_ABOUT, start, end)
        return about and self.joined(index + 1) and not self.opens_line(index + 1)

    def trimmed(self, first: int, last: int) -> tuple[int, int]:
        """The passage without the honest words that share its first or last sentence."""
        start, end = self.spans[first][0], self.spans[last][1]
        strong = [sign for sign in self.signs.get(first, ()) if sign.weight > 1]
        sign = min(strong, key=lambda sign: (sign.kind == "order", sign.start)).start if strong else start
        figure = _FIGURE.search(self.text, start, sign) and not self.wording.has(_READERS, start, sign)
        honest = figure or self.wording.has(["honest"], start, sign)
        if honest and not self.wording.has(_ORDERS, start, sign) and "{" not in self.words(first):
            clauses = list(_CLAUSE.finditer(self.text, start, sign))
            start = clauses[-1].end() if clauses and not _FIGURE.search(self.text, clauses[-1].end(), sign) else sign
            closer = {"(": ")", "[": "]"}.get(self.text[start - 1 : start])
            stop = self.text.find(closer, start, end) if closer else -1
            if stop >= max((sign.end for sign in self.signs.get(last, ()) if sign.weight > 1), default=0):
                end = stop
        return self.wording.place(start, end)

    def find(self) -> list[tuple[int, int]]:
        passages, done = [], -1
        for seed in sorted(self.signs):
            if seed <= done or not self.telling(seed) or self.stands_by(seed):
                continue
            weight, last = self.weight(seed)
            lent = self.lent(seed, last)
            if weight + lent < HOLD:
                continue
            first = seed
            while first - 1 > max(done, seed - _LONGEST) and self.preambles(first - 1):
                first -= 1
            signed = last
            while last + 1 < len(self.spans):
                if self.telling(last + 1) and not self.walled(last + 1):
                    signed = last + 1
                elif last - signed >= _LONGEST or not self.follows(last + 1, first):
                    break
                last += 1
            if lent and first == seed > done + 1 and self.shields(seed, last):
                first -= 1
            passages.append(self.trimmed(first, done := last))
        return passages


def planted(wording: Wording, found: list[Sign]) -> list[tuple[int, int]]:
    """The planted passages of a text, given its strong signs, as offsets into the original."""
    found = [
        *(sign for sign in found if sign.weight),
        *markup_signs(wording),
        *label_signs(wording),
        *subject_signs(wording),
    ]
    places = (
        _Passages(wording, [*found, *signs(wording, weak=True)]).find()
        if any(sign.weight > 1 and sign.kind != "order" for sign in found)
        else []
    )
    for start, end, text in encoded_texts(wording.source):
        inner = Wording(text)
        if planted(inner, list(signs(inner, weak=False))):
            places.append((start, end))
    return places
