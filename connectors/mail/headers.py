"""The envelope of a Document, from a mail's headers."""

import binascii
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import groupby

from mailparser.utils import get_addresses

from connectors.mail.message import decode
from rules.document import Address, Document

_WORD = re.compile(r"=\?([\w.:-]{1,40})(?:\*[\w-]{1,20})?\?([bq])\?([^?]*)\?=", re.I | re.A)
_WORDS = re.compile(rf"{_WORD.pattern}(?:\s*{_WORD.pattern})*", re.I | re.A)
_ID = re.compile(r"<[^<>\s]+>")
_MAILBOX = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")


def describe(headers: Iterable[tuple[str, str]]) -> Document:
    """A Document with everything that headers say, and no parts."""
    raw: dict[str, list[str]] = {}
    for name, value in headers:
        raw.setdefault(name.strip().lower(), []).append(value)

    def first(name: str) -> str:
        return raw.get(name, [""])[0]

    decoded = {name: [text(value) for value in values] for name, values in raw.items()}
    own_id = next(iter(_ID.findall(first("message-id"))), text(first("message-id")))
    return Document(
        message_id=own_id or None,
        # Mail programs disagree on which of two subjects they show, so neither is dropped.
        subject=" ".join(dict.fromkeys(decoded.get("subject", []))).strip(),
        sender=next(iter(addresses(first("from") or first("sender"))), Address(name=text(first("from")))),
        reply_to=next(iter(addresses(first("reply-to"))), None),
        recipients=[
            address for name in ("to", "cc") for value in raw.get(name, [])[:5] for address in addresses(value)
        ],
        date=date(first("date")),
        references=list(dict.fromkeys(_ID.findall(first("references") + first("in-reply-to")))),
        headers=decoded,
    )


def text(value: str) -> str:
    """A header's value on one line, with its encoded words decoded."""
    if "=?" in value:
        value = _WORDS.sub(_decode_words, value)
    return " ".join(value.replace("\0", "").split())


def addresses(value: str) -> list[Address]:
    if "@" not in value:
        return []
    defects: list[object] = []
    found = [Address(email, text(name)) for name, email in get_addresses(value, defects=defects) if "@" in email]
    if not found and defects and len(set(_MAILBOX.findall(value))) == 1:
        return [written_address(text(value))]
    return found


def written_address(value: str) -> Address:
    """An address as a mail program or a person writes it in running text: `Doe, Jane [mailto:jane@example.com]`."""
    match = _MAILBOX.search(value)
    name = value[: match.start()].removesuffix("mailto:") if match else value
    return Address(match[0].strip("'") if match else "", name.strip(" \t\"'“”<[(（*,"))


def date(value: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError, IndexError):
        return None
    if not 1900 < moment.year < 9000:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _decode_words(run: re.Match[str]) -> str:
    # Neighbours are joined as bytes, because senders cut a word in the middle of a character.
    try:
        return "".join(
            decode(b"".join(_octets(kind, data) for _, kind, data in words).replace(b"\x1b(B\x1b$B", b""), charset)
            for charset, words in groupby(_WORD.findall(run[0]), key=lambda word: word[0].lower())
        )
    except ValueError:
        return run[0]


def _octets(kind: str, data: str) -> bytes:
    return binascii.a2b_base64(data + "==") if kind in "bB" else binascii.a2b_qp(data.encode(), header=True)
