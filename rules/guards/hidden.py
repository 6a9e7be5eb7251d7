"""Text that a person does not see as a program does: hidden stretches, and invisible characters inside words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rules.document import Document, Part, Span, Zone
from rules.guards.signals import signs
from rules.guards.wording import TAG_OFFSET, UNSEEN, Wording, plain
from rules.text import HAN

_TAGS = "\U000e0020-\U000e007e"
_LATIN = "0-9A-Za-z\u00c0-\u024f"
_ANY_TRICK = re.compile(f"[{UNSEEN}{_TAGS}]")
# The flags of England, Scotland and Wales are a black flag with a few tag characters.
_SMUGGLED = re.compile(f"\U0001f3f4[{_TAGS}]{{1,6}}\U000e007f|([{_TAGS}]+)")
_REVERSED = re.compile("\u202e[^\u202c\n\t]+\u202c?")
_WORD = re.compile(f"[{_LATIN}{UNSEEN}.,]+")
# Soft hyphens belong between letters, and Windows puts direction marks around the pieces of a date.
_ORDINARY = "\u00ad\u200e\u200f\u061c\u202a\u202c\u202d\u2066\u2068\u2069"
_SPLIT_WORD = re.compile(f"[{_LATIN}][{_ORDINARY}]*(?![{_ORDINARY}])[{UNSEEN}]++[{_LATIN}]")
_SPLIT_NUMBER = re.compile(
    f"\\d[{UNSEEN}]++\\d|\\d(?:[.,](?!\u200e)[{UNSEEN}]++|(?!\u200e)[{UNSEEN}]++[.,][{UNSEEN}]*+)\\d"
)
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[^\W\d_{HAN}]+|[{HAN}]")
_FIGURE = re.compile(r"\d")
_SHOWN = 200


class Hidden(NamedTuple):
    span: Span
    message: str
    holds: bool


def hidden_stretches(part: Part) -> list[tuple[int, int]]:
    """The hidden zones, joined where only spacing parts them, and runs of tag characters."""
    stretches: list[tuple[int, int]] = []
    for start, end, _ in sorted(mark for mark in part.marks if mark.zone is Zone.HIDDEN):
        if stretches and not part.text[stretches[-1][1] : start].strip():
            stretches[-1] = stretches[-1][0], max(end, stretches[-1][1])
        else:
            stretches.append((start, end))
    if not part.text.isascii():
        stretches += [run.span(1) for run in _SMUGGLED.finditer(part.text) if run[1]]
    return stretches


def _visible_tokens(document: Document) -> set[str]:
    texts = (_SMUGGLED.sub(" ", part.masked(Zone.HIDDEN)) for part in document.parts)
    return {token for text in texts for token in _TOKEN.findall(plain(text))}


def _matters(part: Part, start: int, end: int, visible: set[str]) -> bool:
    """Whether a hidden stretch gives an order, or a value that the mail does not show."""
    text = part.text
    edges = text[max(0, start - 1) : start + 1], text[end - 1 : end + 1]
    if any(len(pair) == 2 and pair.isdigit() for pair in edges):
        return True
    wording = Wording(text[start:end])
    unseen = set(_TOKEN.findall(wording.text)) - visible
    if any(token[0].isdigit() for token in unseen):
        return True
    if unseen and not wording.hits.keys().isdisjoint(("field", "number")):
        return True
    return any(signs(wording, weak=False))


def _tricks(part: Part) -> Iterator[Hidden]:
    for run in _REVERSED.finditer(part.text):
        if any(map(str.isalnum, run[0])):
            yield Hidden(Span(part.id, *run.span()), "A direction mark shows this text backwards.", True)
    for word in _WORD.finditer(part.text):
        if not word[0].isascii() and (_SPLIT_NUMBER.search(word[0]) or _SPLIT_WORD.search(word[0])):
            # Signature tools split phone numbers and addresses so that they do not become links.
            holds = bool(_FIGURE.search(word[0])) and Zone.SIGNATURE not in part.zones_at(word.start())
            span = Span(part.id, word.start(), word.start() + len(word[0].rstrip(".,")))
            yield Hidden(span, f"Invisible characters stand inside this {'number' if holds else 'word'}.", holds)


def hidden_text(document: Document, stretches: dict[str, list[tuple[int, int]]]) -> Iterator[Hidden]:
    visible: set[str] | None = None
    for part in document.parts:
        for start, end in stretches[part.id]:
            words = part.text[start:end]
            message = "The mail has text that is hidden from its reader."
            if _SMUGGLED.fullmatch(words):
                words = "".join(chr(ord(char) - TAG_OFFSET) for char in words if ord(char) > TAG_OFFSET)
                message = f'Invisible characters spell out "{words[:_SHOWN]}".'
            if any(map(str.isalnum, words)):
                visible = _visible_tokens(document) if visible is None else visible
                yield Hidden(Span(part.id, start, end), message, _matters(part, start, end, visible))
        if not part.text.isascii() and _ANY_TRICK.search(part.text):
            yield from _tricks(part)
