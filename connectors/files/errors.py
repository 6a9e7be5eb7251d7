"""Why a file could not be read."""

from collections.abc import Sequence

from config.errors import QuoteproofError
from rules.document import Part


class Unreadable(QuoteproofError):
    """A file that might hold content is damaged, encrypted, unsupported or past a limit.

    `parts` holds what could be read all the same, such as the typed pages around a scanned one.
    """

    def __init__(self, cause: str, parts: Sequence[Part] = ()) -> None:
        super().__init__(cause)
        self.parts = list(parts)


def past_limit(limit: int, what: str, setting: str) -> Unreadable:
    return Unreadable(f"it has more than {limit:,} {what} (limits.{setting})")
