"""Fits the models, and writes them with their index."""

from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import pycrfsuite
import tomli_w

from agent.training.examples import Example
from config.weights import BUSINESS, DOUBT, INDEX, SUFFIX
from config.wordlists import languages

_SHARED = {"max_iterations": 150, "feature.minfreq": 2, "feature.possible_transitions": True}
_TAGGER = {"c1": 0.15, "c2": 1.0}
_CLASSIFIERS = {DOUBT: {"c1": 0.05, "c2": 1.5}, BUSINESS: {"c1": 0.05, "c2": 0.5}}


def fit(examples: Iterable[Example], folder: Path) -> list[Path]:
    trainers: dict[str, pycrfsuite.Trainer] = defaultdict(lambda: pycrfsuite.Trainer(verbose=False))
    for model, sequence, labels in examples:
        # Some features come out of sets. In a fixed order, the same mail gives the same file.
        trainers[model].append(list(map(sorted, sequence)), labels)
    folder.mkdir(parents=True, exist_ok=True)
    paths = {name: folder / f"{name}{SUFFIX}" for name in sorted(trainers)}
    for name, path in paths.items():
        trainers[name].set_params(_SHARED | _CLASSIFIERS.get(name, _TAGGER))
        trainers[name].train(str(path))
    hashes = {name: sha256(path.read_bytes()).hexdigest() for name, path in paths.items()}
    (folder / INDEX).write_text(tomli_w.dumps({"languages": list(languages()), "sha256": hashes}), "utf-8")
    return list(paths.values())
