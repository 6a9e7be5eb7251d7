"""The words that mail programs and people put around a message. Each language is one file in this folder."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def markers() -> dict[str, list[str]]:
    """The lists of all languages together, in lower case. `en.toml` says what each list is for."""
    merged: dict[str, list[str]] = {}
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            for name, words in tomllib.loads(file.read_text(encoding="utf-8")).items():
                merged.setdefault(name, []).extend(words)
    return merged
