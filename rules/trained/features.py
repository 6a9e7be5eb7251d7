"""Describes each token to the tagger. A change here needs `make train`.

The features are words, shapes and word lists. They leave out what the scanner decided about a token (its role,
strength, field or column), or the tagger would learn to repeat the scanner's mistakes.
"""

from collections.abc import Iterator

from rules.document import Document
from rules.mentions.identifiers import is_part_code
from rules.mentions.phrases import Hit
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token
from rules.text import words
from rules.trained.looks import classes, shape, word
from rules.trained.passages import Passage, passages

Features = list[str]

_FIGURES = (Kind.NUMBER, Kind.CODE, Kind.AMOUNT, Kind.DATE)
_EMPTY = frozenset({"filler", "prose", "stop"})
_TURNS = frozenset({"stop", "prose", "purpose", "and", "to", "at"})
_SORTS = ("times", "and", "of", "article", "to", "at", "purpose", "prose", "stop", "filler", "color")
_CLAUSE_MARKS = frozenset(",;(、。")
_LOOK_BACK, _LOOK_AHEAD = 7, 4  # Tokens.
_MOST_PHRASES = 12


class _Envelope:
    """The words of the addresses and the subject."""

    def __init__(self, document: Document) -> None:
        author = document.author
        self._words = {"sender": set(words(author.name)), "subject": set(words(document.subject))}
        self._addresses = {
            "domain": "".join(words(author.domain.rpartition(".")[0])),
            "mailbox": author.email.partition("@")[0].lower(),
            "recipient": "".join(each for to in document.recipients[:3] for each in words(to.email)),
        }

    def holding(self, text: str) -> Features:
        found = [name for name, known in self._words.items() if text in known]
        return found + [name for name, known in self._addresses.items() if text in known] if len(text) > 2 else found


def _phrases(sentence: Sentence) -> list[Hit]:
    lists = {"L": sentence.labels, "C": sentence.cues, "R": sentence.roles}
    hits = [Hit(hit.start, hit.end, frozenset(name + tag for tag in hit.tags)) for name in lists for hit in lists[name]]
    return sorted(hits, key=lambda hit: hit[:2])


def _near_phrases(sentence: Sentence) -> Iterator[Features]:
    """For each token, the label or cue that it is in, the last one before it, and the next."""
    hits, index = _phrases(sentence), 0
    everywhere = [f"with={tag}" for hit in hits[:_MOST_PHRASES] for tag in hit.tags]
    last: frozenset[str] = frozenset()
    distance = marks = 0
    for token in sentence.tokens:
        while index < len(hits) and hits[index].end <= token.start:
            last = hits[index].tags if distance else last | hits[index].tags
            index, distance, marks = index + 1, 0, 0
        found = []
        for tag in last:
            found += [f"<{tag}|{(distance > 1) + (distance > 4)}{min(marks, 2)}", f"<{tag}|{token.kind.name}"]
        for hit in hits[index : index + 2]:
            if hit.start < token.end:
                found += [f"={tag}" for tag in hit.tags]
            elif hit is hits[index]:
                found += [f">{tag}|{token.kind.name}" for tag in hit.tags]
        yield found + everywhere if token.kind is Kind.DATE else found
        distance += 1
        marks += token.text in _CLAUSE_MARKS


def _since_figures(tokens: list[Token], layout: str) -> Iterator[Features]:
    """For each token, the last figure before it and what has come between. Names hang on their counts."""
    figure, turn, distance, bracketed = "^", "", 0, False
    for token in tokens:
        found = [f"after={figure}|{min(distance, 6)}", f"after={figure}|{layout}|{turn}"]
        yield [*found, "bracketed"] if bracketed else found
        distance += 1
        if token.kind in _FIGURES and token.measure != "spec":
            figure, turn, distance = word(token), "", 0
        elif token.kind is Kind.MARK or token.kind is Kind.GAP:
            turn, bracketed = word(token), token.text == "(" or (bracketed and token.text != ")")
        elif not token.tags.isdisjoint(_TURNS):
            turn = "+".join(classes(token.tags))


def _until_figures(tokens: list[Token], layout: str) -> list[Features]:
    """For each token, the next figure and whether anything but words comes first. A name can stand before its count."""
    found = []
    figure, turn, distance = "$", "", 0
    for token in reversed(tokens):
        found.append([f"before={figure}|{min(distance, 4)}", f"before={figure}|{layout}|{turn}"])
        distance += 1
        if token.kind in _FIGURES and token.measure != "spec":
            figure, turn, distance = word(token), "", 0
        elif token.kind is Kind.MARK or token.kind is Kind.GAP:
            turn = word(token)
        elif not token.tags.isdisjoint(_TURNS):
            turn = "turn"
    return found[::-1]


def _sort(token: Token) -> str:
    """A rough part of speech."""
    if token.kind is not Kind.WORD:
        return word(token)
    return next((name for name in _SORTS if name in token.tags), "word")


def _describe(passage: Passage, envelope: _Envelope) -> Iterator[Features]:
    sentence, layout, place, gist = passage
    tokens = sentence.tokens
    texts = ["^", "^", *map(word, tokens), "$", "$"]
    shapes = ["^", *(shape(sentence.written(t)) if t.kind in (Kind.WORD, Kind.CODE) else word(t) for t in tokens), "$"]
    lists = [(), *(classes(token.tags) for token in tokens), ()]
    roles = [each for each in gist if each.startswith("role=")]
    sorts = ["^", "^", *map(_sort, tokens), "$", "$"]
    counted = min(sum(token.measure in ("count", "pack") for token in tokens), 2)
    around = _near_phrases(sentence), _since_figures(tokens, layout), _until_figures(tokens, layout)
    for index, (token, phrases, since, until) in enumerate(zip(tokens, *around, strict=True)):
        far_left, left, text, right, far_right = texts[index : index + 5]
        left_shape, own, right_shape = shapes[index : index + 3]
        found = [f"w={text}", f"w-={left}", f"w+={right}", f"w--={far_left}", f"w++={far_right}", f"ww={left}|{text}"]
        found += [f"s={own}", f"s-={left_shape}|{own}", f"s+={own}|{right_shape}", f"{layout}|{own}"]
        found += [side + name for side, at in (("c-=", 0), ("c=", 1), ("c+=", 2)) for name in lists[index + at]]
        first, second, third, fourth, fifth = sorts[index : index + 5]
        found += [f"p={third}|{layout}", f"p-={first}|{second}|{third}", f"p={second}|{third}|{fourth}"]
        found += [f"p+={third}|{fourth}|{fifth}", f"{since[1]}|{third}", *place, *phrases, *since, *until]
        if token.kind is Kind.WORD:
            found += envelope.holding(text)
            if len(text) > 4:
                found += [f"start={text[:4]}", f"end={text[-3:]}"]
        elif token.kind is Kind.NUMBER:
            found += [f"digits={shape(token.text)}{len(token.text)}", f"unit={token.unit}"]
            found += [f"counted={counted}|{text}|{layout}", f"round={token.text.endswith('0')}|{text}"]
        elif token.kind is Kind.CODE:
            found.append(f"article={is_part_code(token, sentence.source.style)}")
        if token.kind is not Kind.MARK and token.tags.isdisjoint(_EMPTY):
            found += gist
        if token.kind in _FIGURES or (index and own[0] == "X" and own != left_shape):
            # What a figure or a proper name is for is said by the words around it.
            kind = token.kind.name
            found += [f"{kind}<{each}" for each in texts[max(2, index + 2 - _LOOK_BACK) : index + 2]]
            found += [f"{kind}>{each}" for each in texts[index + 3 : index + 3 + _LOOK_AHEAD]]
            found += [f"{kind}|{role}" for role in roles]
        yield found


def describe(scan: Scan) -> Iterator[tuple[Passage, list[Features]]]:
    envelope = _Envelope(scan.document)
    for passage in passages(scan):
        yield passage, list(_describe(passage, envelope))
