"""What the user's own mail server says about the sender."""

import re
from collections.abc import Iterator

from config.settings.desk import DeskSettings
from rules.document import Document
from rules.record import Flag

_ASIDE = re.compile(r'\([^()]*\)|"[^"]*"')
_DMARC = re.compile(r"(?:^|;)\s*dmarc\s*=\s*(\w+)")


def _reports(document: Document, desk: DeskSettings) -> Iterator[str]:
    """Anyone can write Authentication-Results, so only the topmost or those of named servers count."""
    reports = [_ASIDE.sub(" ", report.lower()) for report in document.headers.get("authentication-results", [])]
    if not desk.mail_servers:
        yield from reports[:1]
        return
    for index, report in enumerate(reports):
        server = next(iter(report.partition(";")[0].split()), "")
        # Microsoft 365 leaves out its name and starts with the first result.
        nameless = index == 0 and "=" in server
        if nameless or any(f".{server}".endswith(f".{name.lower()}") for name in desk.mail_servers):
            yield report


def dmarc_flags(document: Document, desk: DeskSettings) -> list[Flag]:
    verdicts = (match[1] for report in _reports(document, desk) for match in _DMARC.finditer(report))
    if next(verdicts, None) != "fail":
        return []
    domain = document.sender.domain or "the sender it names"
    return [Flag(code="dmarc_failed", message=f"Your mail server could not confirm that this came from {domain}.")]
