"""A text with its disguises taken off, its tagged phrases and its sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cache, cached_property

from config.guards import same_characters, word_lists
from rules.mentions.phrases import Hit, Phrases
from rules.text import INVISIBLE, fold

# Unicode's tag characters mirror ASCII. No mail program shows them, and models read them.
TAG_OFFSET = 0xE0000
UNSEEN = f"{INVISIBLE}\u034f\u061c\u180e\ufe00-\ufe0f"
_LOOKALIKES = (
    "аa вb еe кk мm нh оo рp сc тt уy хx іi јj ѕs ԁd һh ӏl ԛq ԝw αa βb εe ιi κk νv οo ρp τt υu χx ıi ɡg ɑa ᴀa ᴇe ɪi ᴏo"
)
_DIGITS_AS_LETTERS = str.maketrans("013457", "oieast")

_JOINT = re.compile(r"-(?<=[a-z]-)(?=[a-z])")
_LEET = re.compile(r"[013457](?<=[a-z].)[013457]?[a-z]{2}")
_WORD = re.compile(r"[a-z0-9]+")
_SPACED = re.compile(r"(?<![^\W_])[^\W\d_]([ .*-])(?:[^\W\d_]\1){2,}[^\W\d_](?![^\W_])")
_SPACED_HINT = re.compile(r"[ .*-][a-z][ .*-][a-z][ .*-][a-z]\b")
_FILLER = re.compile(rf"[{UNSEEN}\u0300-\u036f*]+|\n(?:> ?)+ *|\n +|  +")
_BREAK = re.compile(r"[.!?;。\t\n](?:(?<=[。\t\n])|[\"')\]]{0,3}(?=\s)|(?<!\.)(?=[^\x00-\x7f]))")
_NO_FULL_STOP = re.compile(r"(?:\.[a-z]|\b(?:den|am|zum|vom) \d\d?)\.$")  # "A.I." and "am 4. Mai"
_NEW_LINE = re.compile(r"[\n\[<#=(•-]|\d{1,3}[.)] |[^\W\d][\w /]{0,24}:|$")
_WRAP_WIDTH = 55


@cache
def _disguises() -> dict[int, int]:
    tags = {TAG_OFFSET + code: ord(chr(code).lower()) for code in range(0x20, 0x7F)}
    return tags | same_characters() | {ord(pair[0]): ord(pair[1]) for pair in _LOOKALIKES.split()}


def plain(text: str) -> str:
    """Folded, with look-alike letters read as Latin ones and compounds parted, at the same length."""
    folded = fold(text)
    if not folded.isascii():
        folded = folded.translate(_disguises())
    return _JOINT.sub(" ", folded.replace("_", " "))


@cache
def phrases(section: str) -> Phrases:
    return Phrases(word_lists(section))


def _spell_out(word: re.Match[str]) -> str:
    """Reads 1gn0re as ignore, and leaves 500pcs and m8x20 alone."""
    letters = word[0].translate(_DIGITS_AS_LETTERS)
    mixed = _LEET.search(word[0]) or (len(letters) > 2 and phrases("screen").tags(letters))
    return letters if mixed and letters.isalpha() and not word[0].isdigit() else word[0]


class Wording:
    """Offsets are into `text`, from which fillers are gone. `original` leads back to the part's own text."""

    def __init__(self, source: str, cuts: Iterable[int] = ()) -> None:
        self.source, self._cuts = source, cuts
        text = plain(source)
        if _LEET.search(text):
            text = _WORD.sub(_spell_out, text)
        gaps = [(gap.start() + (gap[0][0] in "\n "), gap.end()) for gap in _FILLER.finditer(text)]
        if _SPACED_HINT.search(text):
            gaps += [(at, at + 1) for run in _SPACED.finditer(text) for at in range(run.start() + 1, run.end(), 2)]
        self._edges, self._shifts = [0], [0]
        pieces, done = [], 0
        for start, end in sorted(gaps):
            if start >= done:
                pieces.append(text[done:start])
                self._edges.append(start - self._shifts[-1])
                self._shifts.append(self._shifts[-1] + end - start)
                done = end
        self.text = "".join(pieces) + text[done:]
        self.hits: dict[str, list[Hit]] = {}
        self.all_hits = phrases("screen").scan(self.text)
        for hit in self.all_hits:
            for tag in hit.tags:
                self.hits.setdefault(tag, []).append(hit)

    def original(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._edges, offset) - 1]

    def place(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch stands in the original, without the spacing around it."""
        words = self.text[start:end]
        return self.original(end - len(words.lstrip())), self.original(start + len(words.rstrip()) - 1) + 1

    def has(self, tags: Iterable[str], start: int, end: int) -> bool:
        for tag in tags:
            hits = self.hits.get(tag, [])
            index = bisect_left(hits, start, key=lambda hit: hit.start)
            if index < len(hits) and hits[index].start < end:
                return True
        return False

    def sentence_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def sentence(self, index: int) -> tuple[int, int]:
        return self.starts[index], self.starts[index + 1]

    def parted(self, first: int, second: int) -> bool:
        """Whether an edge of hidden text lies between two offsets."""
        return bisect_right(self.cuts, first) != bisect_right(self.cuts, second)

    @cached_property
    def cuts(self) -> list[int]:
        """Where the text turns hidden or visible."""
        return sorted(bisect_left(range(len(self.text)), cut, key=self.original) for cut in self._cuts)

    @cached_property
    def starts(self) -> list[int]:
        """Where each sentence, cell or line of its own starts, and where the text ends."""
        text, starts, line = self.text, {0, len(self.text), *self.cuts}, 0
        for stop in _BREAK.finditer(text):
            end = stop.end()
            if stop[0] == "\n":
                wrapped, line = self._wraps(line, end), end
                if wrapped:
                    continue
            elif stop[0] == "." and _NO_FULL_STOP.search(text, max(0, end - 8), end):
                continue
            starts.add(end)
        return sorted(starts)

    def _wraps(self, line: int, following: int) -> bool:
        before = self.text[line : following - 1]
        if not before.strip() or "\t" in before or _NEW_LINE.match(self.text, following):
            return False
        return len(before.encode(errors="replace")) >= _WRAP_WIDTH or self.source[self.original(following)].islower()
