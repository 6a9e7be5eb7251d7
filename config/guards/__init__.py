"""The words that the guards and the thread comparison look for, one file for each language.

A list is a string of phrases between commas. `note{|s} {to|for}` stands for all four spellings, and
`scan*` for the stem with each of the file's `endings`.
"""

import re
import tomllib
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

_CHOICE = re.compile(r"\{([^{}]*)\}")


@cache
def _files() -> list[dict[str, Any]]:
    return [tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))]


def _phrases(listed: str, file: dict[str, Any]) -> set[str]:
    spellings = str.maketrans(file.get("spellings", {}))
    listed = listed.replace("*", file.get("endings", "*"))
    choices = ([piece.split("|") for piece in _CHOICE.split(phrase)] for phrase in listed.split(","))
    phrases = {"".join(pieces).strip() for choice in choices for pieces in product(*choice)} - {""}
    return phrases | {phrase.translate(spellings) for phrase in phrases}


def word_lists(section: str) -> list[dict[str, set[str]]]:
    """For each language, the phrases of a section by tag."""
    return [{tag: _phrases(listed, file) for tag, listed in file[section].items()} for file in _files()]


def same_characters() -> dict[int, int]:
    """Characters that are read as others, such as traditional Chinese ones as simplified."""
    return {ord(pair[0]): ord(pair[1]) for file in _files() for pair in file.get("characters", "").split()}
