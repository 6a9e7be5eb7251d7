"""Turns bytes into text."""

import chardet
import webencodings

# What Windows saves for the supported languages. A short list is too little evidence to choose among all code pages.
CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]


def decode(data: bytes, charset: str | None = None) -> str | None:
    """The text, or None if the bytes are not text."""
    if declared := webencodings.lookup(charset or ""):
        return str(webencodings.decode(data, declared)[0])
    found = chardet.detect(data, include_encodings=CANDIDATES, max_bytes=len(data) + 1)["encoding"]
    return None if found is None else data.decode(found, "replace")
