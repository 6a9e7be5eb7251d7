"""Turns bytes into text."""

import webencodings
from charset_normalizer import from_bytes

# What Windows saves for the supported languages. A short list is too little evidence to choose among all code pages.
CANDIDATES = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030"]


def decode(data: bytes, charset: str | None = None) -> str | None:
    """The text, or None if the bytes are not text."""
    if declared := webencodings.lookup(charset or ""):
        return str(webencodings.decode(data, declared)[0])
    found = from_bytes(data, cp_isolation=CANDIDATES, threshold=0.5, preemptive_behaviour=False).best()
    return None if found is None else str(found)
