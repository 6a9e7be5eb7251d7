"""Sentences, list lines and cells: the stretches of text within which words bear on a value."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rules.document import Part, Span, Zone
from rules.mentions.lexer import lex
from rules.mentions.lexicon import forms
from rules.mentions.phrases import Hit, Phrases
from rules.mentions.style import Style
from rules.mentions.tokens import EDGE, Kind, Token, any_tagged, at
from rules.text import TOKEN

_CLAUSE_MARKS = frozenset(",;()[]、。")
_PLAIN_MARKS = frozenset(":=]>")
_LOOSE_MARKS = frozenset('.-(["°#')
_LONGEST_LINK = 8  # Tokens between a label and its value.
_LONGEST_ASIDE = 6  # Tokens of the brackets in "Quantity (pieces): 500".
_MOST_FILLERS = 3  # In a list entry that ends like a sentence.


class Announcement(NamedTuple):
    label: Hit
    place: int  # The index of the token that the label announces.
    plain: bool  # A colon or the edge of a cell stands between them.


@dataclass(eq=False)
class Source:
    """A part as the scanner sees it: folded, with hidden and planted text blanked out."""

    part: Part
    text: str
    style: Style
    labels: Phrases

    @cached_property
    def struck_edges(self) -> list[int]:
        return sorted({edge for mark in self.part.marks if mark.zone is Zone.STRUCK for edge in (mark.start, mark.end)})


def _number_clauses(tokens: list[Token]) -> None:
    clause, before, openers = 0, EDGE, forms("clause_start")
    for token in tokens:
        dash = token.text == "-" and before.end < token.start
        if dash or token.text in _CLAUSE_MARKS or token.text in openers or token.kind is Kind.GAP:
            clause += 1
        token.clause, before = clause, token


@dataclass(eq=False)
class Sentence:
    source: Source
    start: int
    end: int
    zones: frozenset[Zone]
    bullet: bool = False
    alone: bool = False  # It fills its line.
    typed: bool = False
    heading: Hit | None = None  # The label above it.
    block: int = 0  # Sentences of one paragraph share it.
    voice: int = 0  # 0 for the mail itself, then one more for each quoted or forwarded mail in its part.
    previous: "Sentence | None" = field(default=None, repr=False)

    @property
    def span(self) -> Span:
        return Span(self.source.part.id, self.start, self.end)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def written(self, token: Token) -> str:
        return self.source.part.text[token.start : token.end]

    @cached_property
    def tokens(self) -> list[Token]:
        source, edges = self.source, self.source.struck_edges
        # A struck-out 200 and the 275 after it must not join into one number.
        cuts = edges[bisect_right(edges, self.start) : bisect_left(edges, self.end)]
        tokens: list[Token] = []
        for start, end in pairwise([self.start, *cuts, self.end]):
            tokens += lex(source.part.id, source.part.text, source.text, start, end, source.style, typed=self.typed)
        _number_clauses(tokens)
        return tokens

    @cached_property
    def listed(self) -> bool:
        """Written as an entry of a list or form, not as prose."""
        if self.bullet or not self.alone or not self.tokens:
            return self.bullet
        if any_tagged(self.tokens, "prose"):
            return False
        if self.source.text[self.end - 1] not in ".!?":
            return True
        fillers = sum("filler" in token.tags for token in self.tokens)
        return fillers <= _MOST_FILLERS and "article" not in self.tokens[0].tags

    @property
    def question(self) -> bool:
        return self.source.text[self.end - 1] == "?"

    @cached_property
    def labels(self) -> list[Hit]:
        return self._scan(self.source.labels, within_codes=True)

    @cached_property
    def cues(self) -> list[Hit]:
        return self._scan(self.source.style.cues)

    @cached_property
    def roles(self) -> list[Hit]:
        return self._scan(self.source.style.roles)

    @cached_property
    def role_tags(self) -> frozenset[str]:
        return frozenset(tag for hit in self.roles for tag in hit.tags)

    def has_role(self, clause: int, *tags: str) -> bool:
        return any(not hit.tags.isdisjoint(tags) and self.clause_of(hit) == clause for hit in self.roles)

    @cached_property
    def announcements(self) -> list[Announcement]:
        """Each label of the sentence, or the one above it, with the token that it announces."""
        found = [Announcement(self.heading, 0, True)] if self.heading else []
        value_end = 0
        for hit in self.labels:
            announcement = self.bind(hit)
            if hit.start < value_end:
                # In "Carrier | Acme Line | Vessel", the word "Line" is part of a value, and labels nothing.
                between = self.between(hit, announcement.place)
                if any(each.kind is Kind.GAP for each in between) and all(each.text != ":" for each in between):
                    continue
            elif announcement.plain:
                value_end = at(self.tokens, self.cell_end(announcement.place)).start
            found.append(announcement)
        return found

    def bind(self, label: Hit) -> Announcement:
        """Steps from a label over the punctuation and link words after it."""
        index, plain = self.index_from(label.end), False
        for _ in range(_LONGEST_LINK):
            token = at(self.tokens, index)
            if token.text == "(":
                index = self._after_aside(index)
            elif token.kind is Kind.GAP or token.text in _PLAIN_MARKS:
                plain = True
            elif token.text not in _LOOSE_MARKS and (plain or "link" not in token.tags):
                break
            index += 1
        return Announcement(label, index, plain)

    def _after_aside(self, opening: int) -> int:
        """The closing bracket, if the brackets belong to the label before them. Otherwise the opening one."""
        for index in range(opening, opening + _LONGEST_ASIDE):
            if at(self.tokens, index).text == ")":
                after = at(self.tokens, index + 1)
                return index if after.text == ":" or after.kind is Kind.GAP else opening
        return opening

    def cell_end(self, index: int) -> int:
        """The index of the next edge of a cell, or else the number of tokens."""
        following = bisect_left(self._gaps, index)
        return self._gaps[following] if following < len(self._gaps) else len(self.tokens)

    @cached_property
    def _gaps(self) -> list[int]:
        return [index for index, token in enumerate(self.tokens) if token.kind is Kind.GAP]

    @cached_property
    def _starts(self) -> list[int]:
        return [token.start for token in self.tokens]

    def reindex(self) -> None:
        """Forgets the places of the tokens, after some were joined."""
        for cached in ("_starts", "_gaps", "announcements"):
            self.__dict__.pop(cached, None)

    def index_at(self, offset: int) -> int:
        """Of the token that holds the offset, or else the last one before it."""
        return bisect_right(self._starts, offset) - 1

    def index_from(self, offset: int) -> int:
        """Of the first token that starts at or after the offset."""
        return bisect_left(self._starts, offset)

    def holder(self, hit: Hit) -> Token:
        """The token in which a phrase starts."""
        return at(self.tokens, self.index_at(hit.start))

    def after(self, hit: Hit) -> Token:
        return at(self.tokens, self.index_from(hit.end))

    def between(self, hit: Hit, index: int) -> list[Token]:
        """The tokens after a phrase and before an index."""
        return self.tokens[self.index_from(hit.end) : index]

    def clause_of(self, hit: Hit) -> int:
        return self.holder(hit).clause

    def within(self, start: int, end: int) -> list[Token]:
        """The tokens that overlap a stretch."""
        return [
            token for token in self.tokens[max(self.index_at(start), 0) : self.index_from(end)] if token.end > start
        ]

    @cached_property
    def _words(self) -> list[str]:
        return TOKEN.findall(self.text)

    def _scan(self, known: Phrases, *, within_codes: bool = False) -> list[Hit]:
        hits = []
        for start, end, tags in known.scan(self.text, self._words):
            hit = Hit(start + self.start, end + self.start, tags)
            token = self.holder(hit)
            opens_code = within_codes and token.start == hit.start
            inside = token.kind is Kind.NOISE or (token.kind is Kind.CODE and not opens_code)
            if not inside and "none" not in tags:
                hits.append(hit)
        return hits
