"""Runs a trained conditional random field. With a sequence of one, that is a plain logistic classifier."""

from collections.abc import Iterator
from functools import cache
from threading import Lock

import pycrfsuite

from config.weights import known_languages, weights
from rules.mentions.scan import Scan

NOTHING = "-"  # The label of a token that is no value, or of a text that is not of the class.
_NEGLIGIBLE = 0.1

Odds = dict[str, float]


class Model:
    def __init__(self, data: bytes) -> None:
        self._data = data  # The library reads it in place.
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(data)
        self._lock = Lock()
        self.labels: list[str] = [label for label in self._tagger.labels() if label != NOTHING]

    def odds(self, sequence: list[list[str]]) -> list[Odds]:
        """For each member, the probability of each label, where that is not negligible."""
        with self._lock:
            self._tagger.set(sequence)
            return [dict(self._likely(at)) for at in range(len(sequence))]

    def _likely(self, at: int) -> Iterator[tuple[str, float]]:
        left = 1 - self._tagger.marginal(NOTHING, at)
        for label in self.labels:
            if left < _NEGLIGIBLE:
                return
            left -= (chance := self._tagger.marginal(label, at))
            if chance >= _NEGLIGIBLE:
                yield label, chance

    def chance(self, features: list[str]) -> float:
        return sum(self.odds([features])[0].values())


@cache
def _load(name: str) -> Model | None:
    data = weights(name)
    return Model(data) if data else None


def model_for(scan: Scan, name: str) -> Model | None:
    """None for a user's own kind, and for a language that was added since the training."""
    return _load(name) if scan.style.language in known_languages() else None
