"""Loads what `make train` wrote into `trained/`."""

import tomllib
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "trained"
INDEX = "index.toml"
SUFFIX = ".crfsuite"
DOUBT, BUSINESS = "doubt", "business"  # The two classifiers. Each tagger is named after its kind.


@cache
def _index() -> dict[str, list[str]]:
    return tomllib.loads((FOLDER / INDEX).read_text("utf-8"))


def known_languages() -> list[str]:
    return _index()["languages"]


def weights(name: str) -> bytes | None:
    return (FOLDER / f"{name}{SUFFIX}").read_bytes() if name in _index()["sha256"] else None
