"""Hashes as provenance states them: the algorithm as a prefix, and data in one canonical spelling."""

import hashlib
import json


def of_bytes(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def of_data(data: object) -> str:
    """The hash of canonical JSON: sorted keys, no spaces, ASCII escapes. Dates and the like count as their text."""
    return of_bytes(json.dumps(data, sort_keys=True, separators=(",", ":"), default=str).encode())
