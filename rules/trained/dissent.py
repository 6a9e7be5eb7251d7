"""Holds what the scanner read and the tagger does not confirm, and what the tagger sees and the scanner left out."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rules.analysis import View
from rules.document import Span
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, is_content
from rules.record import Flag, Proposal, Result
from rules.text import squeeze
from rules.trained.features import describe
from rules.trained.model import Model, Odds
from rules.trained.passages import Passage
from rules.trained.spare import UNCONFIRMED, is_spare


class _Limit(NamedTuple):
    """The tagger's probability from which on it objects. Lists and tables mislead the scanner less than prose does."""

    in_prose: float
    elsewhere: float

    def at(self, passage: Passage) -> float:
        return self.in_prose if passage.layout == "prose" else self.elsewhere


# Set on mail that the tagger was not trained on, where holding more stopped finding more faults.
_NO_VALUE = {"product": _Limit(0.45, 0.65), "quantity": _Limit(0.5, 0.9)}
_OTHER_WORDS = {"product": _Limit(0.6, 0.5), "quantity": _Limit(0.4, 0.8)}
_KEY, _SPARE = _Limit(0.65, 0.9), _Limit(0.12, 0.3)
_LEAST = min(min(limit) for limit in (*_OTHER_WORDS.values(), _KEY, _SPARE))

_NAMES = ("product", "part_number")
_FIGURES = (Kind.NUMBER, Kind.AMOUNT, Kind.DATE)
_MOST_SHOWN = 5
_UNREAD = "This may be a line, or part of one, but no item uses it."


class _Value(NamedTuple):
    path: str
    name: str
    span: Span
    tokens: list[Token]


def _meaning(token: Token) -> object:
    return token.days or token.values or token.text


def _places(proposal: Proposal) -> Iterator[tuple[str, str, Span]]:
    holders = [("", proposal.fields), *((f"items[{index}].", item) for index, item in enumerate(proposal.items))]
    for prefix, holder in holders:
        yield from ((prefix + name, name, given.at) for name, given in holder.items() if given.at)


class _Comparison:
    def __init__(self, view: View, model: Model, proposal: Proposal, result: Result) -> None:
        self.schema, self.result = view.schema, result
        self.odds: dict[Token, Odds] = {}
        self.passages: dict[Token, Passage] = {}
        self.values: dict[str, list[_Value]] = defaultdict(list)
        self._used: dict[Token, set[str]] = defaultdict(set)
        self._written: dict[str, set[str]] = defaultdict(set)
        for passage, features in describe(view.scan):
            self.odds.update(zip(passage.sentence.tokens, model.odds(features), strict=True))
            self.passages.update(dict.fromkeys(passage.sentence.tokens, passage))
        read = {passage.sentence for passage in self.passages.values()}
        for path, name, span in _places(proposal):
            if name in model.labels and view.scan.sentence_at(span) in read:
                tokens = [token for token in view.scan.tokens(span) if token in self.odds]
                self.values[name].append(_Value(path, name, span, tokens))
                self._written[name].add(squeeze(view.scan.folded(span)))
                for token in tokens:
                    self._used[token].add(name)

    def _limit(self, value: _Value, limits: dict[str, _Limit], token: Token) -> float:
        limit = _SPARE if is_spare(self.result, self.schema, value.path) else limits.get(value.name, _KEY)
        return limit.at(self.passages[token])

    def unconfirmed(self) -> Iterator[str]:
        """A header value or a code may be confirmed at any place where it stands."""
        best: dict[tuple[str, object], float] = defaultdict(float)
        for token, odds in self.odds.items():
            for name, chance in odds.items():
                best[name, _meaning(token)] = max(best[name, _meaning(token)], chance)
        for name, values in self.values.items():
            anywhere = name in self.schema.fields or name == "part_number"
            for value in values:
                tokens = [token for token in value.tokens if token.kind is not Kind.MARK]
                chances = (best[name, _meaning(each)] if anywhere else self.odds[each].get(name, 0) for each in tokens)
                if tokens and 1 - max(chances) >= self._limit(value, _NO_VALUE, tokens[0]):
                    yield value.path

    def _is_known(self, token: Token, name: str) -> bool:
        """Whether a value has this word, here or elsewhere. A count or colour inside a name is not yet read as one."""
        if name in self._used.get(token, ()) if name in ("quantity", "colors") else token in self._used:
            return True
        if name == "quantity":
            return token.kind is not Kind.NUMBER
        names = _NAMES if name in _NAMES else (name,)
        if token.kind in _FIGURES:
            stated = (each for name in names for value in self.values[name] for each in value.tokens)
            return _meaning(token) in map(_meaning, stated)
        word = squeeze(token.text)
        return any(word in written for name in names for written in self._written[name])

    def _contested(self, token: Token, name: str) -> _Value | None:
        """The header's value, or the nearest one of an item in the same sentence or cell."""
        values, sentence = self.values[name], self.passages[token].sentence.span
        if name not in self.schema.fields:
            values = [value for value in values if name != "quantity" and value.span.overlaps(sentence)]
        return min(values, key=lambda value: abs(value.span.start + value.span.end - 2 * token.start), default=None)

    def _may_be_a_line(self, name: str) -> bool:
        """A name is of no other line if an item has only its code."""
        if name not in _OTHER_WORDS or name not in self.schema.items:
            return False
        return name == "quantity" or all(item[name].answered for item in self.result.items)

    def rivals(self) -> Iterator[tuple[Token, _Value | None]]:
        """Words that the tagger gives to a field and the scanner does not, each with the value that it contests."""
        for token, odds in self.odds.items():
            telling = bool(odds) and (token.kind in _FIGURES or is_content(token))
            for name, chance in odds.items() if telling else ():
                if chance < _LEAST or self._is_known(token, name):
                    continue
                if value := self._contested(token, name):
                    if chance >= self._limit(value, _OTHER_WORDS, token):
                        yield token, value
                elif self._may_be_a_line(name) and chance >= _OTHER_WORDS[name].at(self.passages[token]):
                    yield token, None


def compare(view: View, model: Model, proposal: Proposal, result: Result) -> None:
    comparison = _Comparison(view, model, proposal, result)
    paths, unread = set(comparison.unconfirmed()), dict[Sentence, Span]()
    for token, value in comparison.rivals():
        if value:
            paths.update(each.path for each in comparison.values[value.name] if each.span == value.span)
        else:
            unread.setdefault(comparison.passages[token].sentence, token.span)
    for path in paths:
        if not (field := result.get(path)).reasons:
            field.hold(UNCONFIRMED)
    shown = [flag.location.span for flag in result.flags if flag.holds and flag.location]
    spans = [span for span in unread.values() if not any(map(span.overlaps, shown))][:_MOST_SHOWN]
    result.flags += [Flag.at(view.scan.document, view.scan.quote(span), "unaccounted", _UNREAD) for span in spans]
