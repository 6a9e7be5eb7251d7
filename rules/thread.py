"""A follow-up is a new version of the same request, never a second one."""

from hashlib import sha256
from typing import NamedTuple

from rules.document import Document
from rules.record import Result


class Earlier(NamedTuple):
    message: int
    result: Result
    domains: frozenset[str]


def keys(document: Document, result: Result | None = None) -> list[str]:
    names = [document.message_id, *reversed(document.references)]
    return [sha256(name.encode()).hexdigest() for name in names if name]


def compare(result: Result, document: Document, earlier: Earlier) -> bool:
    return result.kind == earlier.result.kind
