"""Finds the phrases of word lists in a text, in one pass, whatever the number of phrases."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rules.text import TOKEN, fold

_TAGS = ""  # The key under which a node of the trie keeps the tags of the phrase that ends there.
# A phrase may run over a wrapped line, but not into the next cell or paragraph.
_WITHIN_PHRASE = frozenset({"", " ", "  ", "\n", " \n"})
_NO_TAGS = frozenset[str]()


class Hit(NamedTuple):
    start: int
    end: int
    tags: frozenset[str]


class Phrases:
    """Matches whole tokens, ignoring case, accents and spacing. The longest phrase wins, and hits never overlap."""

    def __init__(self, lists: Iterable[Mapping[str, Iterable[str]]]) -> None:
        self._trie: dict[str, Any] = {}
        for tagged in lists:
            for tag, phrases in tagged.items():
                for phrase in phrases:
                    node = self._trie
                    for token in TOKEN.findall(fold(phrase)):
                        node = node.setdefault(token, {})
                    node[_TAGS] = node.get(_TAGS, _NO_TAGS) | {tag}

    def scan(self, folded: str, tokens: list[str] | None = None) -> list[Hit]:
        """The phrases in a text that has been through `fold`. Several scans of one text can share its tokens."""
        tokens = TOKEN.findall(folded) if tokens is None else tokens
        hits: list[Hit] = []
        if self._trie.keys().isdisjoint(tokens):
            return hits
        offset = free = 0
        for index, token in enumerate(tokens):
            start = folded.find(token, offset)
            offset = start + len(token)
            if token in self._trie and start >= free and (hit := self._hit_at(folded, tokens, index, start)):
                hits.append(hit)
                free = hit.end
        return hits

    def _hit_at(self, folded: str, tokens: list[str], index: int, start: int) -> Hit | None:
        node, end, hit = self._trie, start, None
        while index < len(tokens) and (token := tokens[index]) in node:
            following = folded.find(token, end)
            if folded[end:following] not in _WITHIN_PHRASE:
                break
            node, end, index = node[token], following + len(token), index + 1
            if _TAGS in node:
                hit = Hit(start, end, node[_TAGS])
        return hit

    def tags(self, text: str) -> frozenset[str]:
        """The tags of a text that is exactly one phrase."""
        node = self._trie
        for token in TOKEN.findall(fold(text)):
            if token not in node:
                return _NO_TAGS
            node = node[token]
        return frozenset(node.get(_TAGS, _NO_TAGS))

    def longest(self, tokens: list[str], index: int) -> tuple[int, frozenset[str]]:
        """The length and tags of the longest phrase that starts at this token."""
        node, end, found = self._trie, index, (0, _NO_TAGS)
        while end < len(tokens) and tokens[end] in node:
            node = node[tokens[end]]
            end += 1
            if _TAGS in node:
                found = end - index, node[_TAGS]
        return found
