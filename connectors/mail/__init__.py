"""Reads a mail, whatever it comes in and whatever it holds, into one Document."""

from config.errors import QuoteproofError
from config.settings.limits import LimitSettings
from connectors.mail import headers, kinds
from connectors.mail.assembly import Assembly
from connectors.mail.containers import mime, text
from connectors.mail.kinds import Kind
from connectors.mail.message import File
from rules.document import Document


def parse(raw: bytes, name: str, limits: LimitSettings) -> Document:
    """Reads .eml, .msg, .txt or a bare attachment. Bad input gives `problems`, never an exception."""
    assembly = Assembly(limits)
    assembly.add(File(name, raw))
    return assembly.document


def envelope(raw: bytes) -> Document:
    """What the headers say, with no parts."""
    kind = kinds.of(File("", raw))
    if kind is Kind.OUTLOOK:
        assembly = Assembly(LimitSettings(), reading=False)
        assembly.add(File("", raw))
        return headers.describe((name, value) for name, values in assembly.document.headers.items() for value in values)
    if kind is Kind.MIME:
        return headers.describe(mime.head(raw))
    return headers.describe(text.read(raw[:20_000]).headers if kind is Kind.TEXT else [])


def attachment(raw: bytes, name: str, index: int, limits: LimitSettings) -> bytes:
    """The content of `parse(...).attachments[index]`."""
    assembly = Assembly(limits, reading=False)
    assembly.add(File(name, raw))
    if not 0 <= index < len(assembly.contents):
        raise QuoteproofError(f"The mail has no attachment {index + 1}.")
    return assembly.contents[index]
