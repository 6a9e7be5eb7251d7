"""Hands a file to the reader of its format, and turns every failure into Unreadable."""

from importlib import import_module

from config.settings.limits import LimitSettings
from connectors.files.decoding import decode
from connectors.files.errors import Unreadable, past_limit
from connectors.files.formats import REFUSALS, sniff
from connectors.files.sheets import delimited
from connectors.files.sheets.sheet import Book
from rules.document import Part

NAMES = {"pdf": "PDF", "csv": "CSV file", "image": "picture"}


def read(data: bytes, name: str, limits: LimitSettings, charset: str | None = None) -> list[Part]:
    """The file's parts, none if it holds nothing. The name counts only for a CSV file too irregular to be sniffed."""
    kind = sniff(data) or ("csv" if name.lower().endswith((".csv", ".tsv")) else None)
    if kind is None:
        raise Unreadable("its format is not supported" if data else "it is empty")
    if kind in REFUSALS:
        raise Unreadable(REFUSALS[kind])
    try:
        parts = _read(kind, data, limits, charset)
    except Unreadable:
        raise
    except Exception as error:  # Parsers answer damage with any error at all, and may quote the content in it.
        raise Unreadable(f"it is a damaged {NAMES.get(kind, f'{kind} file')}") from error
    if sum(len(part.text) for part in parts) > limits.characters:
        raise past_limit(limits.characters, "characters", "characters")
    return parts


def _read(kind: str, data: bytes, limits: LimitSettings, charset: str | None) -> list[Part]:
    # Each reader is imported on use, as a mail seldom needs more than one of their libraries.
    if kind == "pdf":
        from connectors.files import pdf

        return pdf.read(data, limits)
    if kind == "image":
        from connectors.files import images

        return images.read(data, limits)
    if kind == "docx":
        from connectors.files import word

        return _with_pictures(*word.read(data, limits), limits)
    if kind == "csv":
        text = decode(data, charset)
        if text is None or "\0" in text:
            raise Unreadable("it holds binary data or text in an unknown encoding; ask for CSV in UTF-8")
        return delimited.read(text, limits).parts("csv")
    book: Book = import_module(f"connectors.files.sheets.{kind}").read(data, limits)
    return _with_pictures(book.parts(), list(book.pictures.values()), limits)


def _with_pictures(parts: list[Part], pictures: list[bytes], limits: LimitSettings) -> list[Part]:
    if not pictures:
        return parts
    from connectors.files import images

    try:
        return parts + images.read_pasted(pictures, limits)
    except Unreadable as error:
        raise Unreadable(str(error), parts + error.parts) from error
