"""Invented mail for `quoteproof demo`."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

FILES = sorted(Path(__file__).parent.glob("*.eml"))


def recent() -> Iterator[tuple[str, bytes]]:
    """Dated in the last hours, so that "by Thursday" is still to come."""
    for index, file in enumerate(FILES):
        sent = datetime.now(UTC) - timedelta(minutes=25 * (len(FILES) - index))
        header = f"Date: {format_datetime(sent)}".encode()
        yield file.name, re.sub(rb"(?m)^Date: [^\r\n]*", header, file.read_bytes(), count=1)
