"""The words in `matching.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_matching() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
