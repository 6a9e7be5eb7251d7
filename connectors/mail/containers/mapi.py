"""Makes a Mail of MAPI properties, which is how both Outlook files and winmail.dat hold one."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, quote

from connectors.mail.containers import mime, rtf
from connectors.mail.message import Body, File, Mail, decode

SUBJECT, BODY, FILE_NAME, DATA, CODE_PAGE = 0x0037, 0x1000, 0x3704, 0x3701, 0x3FFD
_HEADERS, _RTF, _HTML, _INTERNET_CODE_PAGE = 0x007D, 0x1009, 0x1013, 0x3FDE
_LONG_NAME, _DISPLAY_NAME, _MEDIA_TYPE, _METHOD = 0x3707, 0x3001, 0x370E, 0x3705
_SENT, _DELIVERED, _RECIPIENT_TYPE = 0x0039, 0x0E06, 0x0C15
_SENDER_NAMES, _SENDER_ADDRESSES, _ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F), (0x39FE, 0x3003)
_IDS = {"Message-ID": 0x1035, "In-Reply-To": 0x1042, "References": 0x1039}
# Strings that are not Unicode are in the Windows code page of the language, not in that of the mail on the wire.
_WINDOWS_PAGES = {50220: 932, 50221: 932, 50222: 932, 51932: 932, 51949: 949, 20866: 1251, 28592: 1250, 65001: 1252}


@dataclass
class Item:
    """A message, a recipient or an attachment. A value of bytes is binary, or a string in the message's code page."""

    properties: dict[int, str | bytes | int] = field(default_factory=dict)
    recipients: list["Item"] = field(default_factory=list)
    attachments: list["Item"] = field(default_factory=list)
    embedded: "Item | None" = None

    def number(self, tag: int) -> int:
        value = self.properties.get(tag)
        return value if isinstance(value, int) else 0

    def binary(self, tag: int) -> bytes:
        value = self.properties.get(tag)
        return value if isinstance(value, bytes) else b""

    def strings(self, charset: str, *tags: int) -> list[str]:
        values = (self.properties.get(tag) for tag in tags)
        texts = (
            value if isinstance(value, str) else decode(value, charset)
            for value in values
            if value and not isinstance(value, int)
        )
        return [text.rstrip("\0") for text in texts if text.rstrip("\0")]

    def string(self, charset: str, *tags: int) -> str:
        return next(iter(self.strings(charset, *tags)), "")


def to_mail(item: Item) -> Mail:
    wire = item.number(_INTERNET_CODE_PAGE)
    charset = rtf.charset(item.number(CODE_PAGE) or _WINDOWS_PAGES.get(wire, wire) or 1252)
    body = Body(item.string(charset, BODY), item.string(rtf.charset(wire) if wire else charset, _HTML))
    if not body.html and item.binary(_RTF):
        source = rtf.decompress(item.binary(_RTF))
        if not (body.plain and b"\\fromtext" in source[:1024]):
            body.html = rtf.read(source).html
    return Mail(_headers(item, charset), [body], [_file(each, charset) for each in item.attachments])


def _headers(item: Item, charset: str) -> list[tuple[str, str]]:
    """The headers that the mail arrived with. Sent mail and drafts have none, so properties fill the gaps."""
    received = mime.head(
        item.string(charset, _HEADERS)
        .removeprefix("Microsoft Mail Internet Headers Version 2.0")
        .encode(errors="replace")
    )
    made = {name: item.string(charset, tag) for name, tag in _IDS.items()}
    made["From"] = _mailbox(item.string(charset, *_SENDER_NAMES), item.strings(charset, *_SENDER_ADDRESSES))
    for name, kind in (("To", 1), ("Cc", 2)):
        made[name] = ", ".join(
            _mailbox(each.string(charset, _DISPLAY_NAME), each.strings(charset, *_ADDRESSES))
            for each in item.recipients
            if each.number(_RECIPIENT_TYPE) & 3 == kind
        )
    ticks = item.number(_SENT) or item.number(_DELIVERED)
    if 0 < ticks < 2**60:
        made["Date"] = format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10))
    if subject := item.string(charset, SUBJECT):
        received = [(name, value) for name, value in received if name.lower() != "subject"] + [("Subject", subject)]
    known = {name.lower() for name, _ in received}
    return received + [(name, value) for name, value in made.items() if value and name.lower() not in known]


def _mailbox(name: str, addresses: list[str]) -> str:
    """Inside Exchange an address is a directory path, which is of no use here."""
    address = next((address for address in addresses if "@" in address), None)
    return f'"{quote(name)}" <{address}>' if address else name


def _printed(mail: Mail) -> bytes:
    """What a reviewer downloads for an embedded mail, which has no file of its own."""
    shown = [f"{name}: {value}" for name, value in mail.headers if name.lower() in ("from", "to", "date", "subject")]
    files = [f"Attachment: {file.name} ({len(file.data)} bytes)" for file in mail.files]
    return "\n".join([*shown, *files, "", mail.bodies[0].plain or mail.bodies[0].html]).encode(errors="replace")


def _file(item: Item, charset: str) -> File:
    name = item.string(charset, _LONG_NAME, FILE_NAME, _DISPLAY_NAME)
    if item.embedded:
        mail = to_mail(item.embedded)
        return File(f"{name or 'mail'}.txt", _printed(mail), "text/plain", mail=mail)
    file = File(name, item.binary(DATA), item.string(charset, _MEDIA_TYPE).lower() or "application/octet-stream")
    if not file.data and item.number(_METHOD) > 1:
        file.problem = "it is an embedded object" if item.number(_METHOD) == 6 else "it is only a link to a file"
    return file
