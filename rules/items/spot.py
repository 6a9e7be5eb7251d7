"""A token among its neighbours, and the phrases around it."""

from collections.abc import Iterable

from rules.mentions.lexicon import forms
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Token, at

_LABEL_MARKS = (".", ":", "°")


class Spot:
    __slots__ = ("after", "before", "index", "sentence", "token", "tokens")

    def __init__(self, sentence: Sentence, index: int) -> None:
        self.sentence, self.index, self.tokens = sentence, index, sentence.tokens
        self.token = at(self.tokens, index)
        self.before, self.after = at(self.tokens, index - 1), at(self.tokens, index + 1)

    @classmethod
    def of(cls, sentence: Sentence, token: Token) -> "Spot":
        return cls(sentence, sentence.index_at(token.start))

    def near(self, step: int) -> Token:
        return at(self.tokens, self.index + step)

    @property
    def word_before(self) -> Token:
        """The token before this one, past the punctuation of a label."""
        step = -1
        while self.near(step).text in _LABEL_MARKS:
            step -= 1
        return self.near(step)

    @property
    def follows_and(self) -> bool:
        """As in "and 50" and "and also 50"."""
        return "and" in self.before.tags or "and" in self.near(-2).tags


def says(token: Token, form: str) -> bool:
    """Whether the token is one of the words that the word lists give under [forms]."""
    return token.text in forms(form)


def tagged(hits: Iterable[Hit], *tags: str) -> list[Hit]:
    """The hits that have any of these tags."""
    return [hit for hit in hits if not hit.tags.isdisjoint(tags)]


def first_tag(hit: Hit, tags: Iterable[str]) -> str:
    return next((tag for tag in tags if tag in hit.tags), "")


def speaks(sentence: Sentence, *roles: str) -> bool:
    """Whether the sentence has a cue for any of these roles."""
    return not sentence.role_tags.isdisjoint(roles)
