"""A mail taken out of its container (MIME, Outlook or TNEF) but not yet read."""

from dataclasses import dataclass, field

import webencodings

from config.errors import QuoteproofError


class Refused(QuoteproofError):
    """The input is damaged or past a limit. The message is the cause, worded to follow a file's name."""


@dataclass
class File:
    name: str
    data: bytes
    media_type: str = "application/octet-stream"
    charset: str | None = None
    problem: str | None = None
    inert: bool = False  # Its place in the mail shows that it is no content, as in a delivery report.
    mail: "Mail | None" = None  # Outlook embeds a mail as properties, not as a file.


@dataclass
class Body:
    """One stretch of the body, in the forms that the sender gave as alternatives."""

    plain: str = ""
    html: str = ""


@dataclass
class Mail:
    headers: list[tuple[str, str]] = field(default_factory=list)  # Encoded words are still encoded.
    bodies: list[Body] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # Causes, worded as for Refused.


def decode_text(data: bytes, charset: str | None = None) -> str:
    """A body or a text file. One that names no charset is read like a CSV file."""
    if data.isascii() or webencodings.lookup(charset or ""):
        return decode(data, charset)
    from connectors.files import decoding  # Slow to import, and most mail names its charset.

    return decoding.decode(data) or decode(data)


def decode(data: bytes, charset: str | None = None) -> str:
    """Decodes as browsers do, since senders mean the wider code page: gb2312 is GBK, iso-8859-1 is cp1252."""
    text: str = webencodings.decode(data, webencodings.lookup(charset or "") or webencodings.UTF8)[0]
    return text
