"""Finds the phrases of word lists in a text, in one pass, whatever the number of phrases."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rules.text import TOKEN, fold

_TAGS = ""  # The key under which a node of the trie keeps the tags of the phrase that ends there.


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
                    node[_TAGS] = node.get(_TAGS, frozenset()) | {tag}

    def scan(self, folded: str) -> list[Hit]:
        """The phrases in a text that has been through `fold`."""
        tokens, trie, hits = TOKEN.findall(folded), self._trie, []
        count, index, offset = len(tokens), 0, 0
        while index < count:
            token = tokens[index]
            start = folded.find(token, offset)
            offset = start + len(token)
            index += 1
            node, ahead, end, tags = trie.get(token), index, offset, None
            while node is not None:
                if _TAGS in node:
                    tags, index, offset = node[_TAGS], ahead, end
                if ahead == count or (node := node.get(tokens[ahead])) is None:
                    break
                following = folded.find(tokens[ahead], end)
                # A phrase may run over a wrapped line, but not into the next cell or paragraph.
                if following > end and folded[end:following] not in (" ", "\n", " \n", "  "):
                    break
                end, ahead = following + len(tokens[ahead]), ahead + 1
            if tags:
                hits.append(Hit(start, offset, tags))
        return hits

    def tags(self, text: str) -> frozenset[str]:
        """The tags of a text that is exactly one phrase."""
        node = self._trie
        for token in TOKEN.findall(fold(text)):
            node = node.get(token, {})
        return frozenset(node.get(_TAGS, ()))

    def longest(self, tokens: list[str], index: int) -> tuple[int, frozenset[str]]:
        """The length and tags of the longest phrase that starts at this token."""
        node, length, found = self._trie.get(tokens[index]), 1, (0, frozenset[str]())
        while node is not None:
            if _TAGS in node:
                found = length, node[_TAGS]
            node = node.get(tokens[index + length]) if index + length < len(tokens) else None
            length += 1
        return found
