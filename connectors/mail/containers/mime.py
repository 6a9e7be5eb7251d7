"""Takes a MIME message apart."""

import re
from email import errors
from email.feedparser import BytesFeedParser
from email.message import Message
from email.parser import BytesHeaderParser
from email.policy import Compat32
from typing import Any

from config.settings.limits import LimitSettings
from connectors.mail import headers
from connectors.mail.message import Body, File, Mail, Refused, decode, decode_text

_HEAD_BYTES = 512 * 1024
_HEADER_CHARACTERS = 32_000
_PARAMETER_CHARACTERS = 4_000  # The standard library takes quadratic time over a header's parameters.
_OPAQUE = "opaque-"
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_SPACED_NAME = re.compile(rb"^([!-9;-~]+)[ \t]+:", re.M)
_FIELD = re.compile(rb"[!-9;-~]+:|[ \t]|From ")
_PADDED = re.compile(r"=[ \t]+(?=\r?\n)")
_FLOWED = re.compile(r"(>*) ?(.*)")


class _Policy(Compat32):
    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        if name.lower().startswith("content-"):
            return name, value[:_PARAMETER_CHARACTERS].strip()
        return name, value[:_HEADER_CHARACTERS]

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


class _Entity(Message):
    depth = 0

    def get_content_type(self) -> str:
        """Hides message/* from the parser, so that an attached mail keeps its bytes and its transfer encoding."""
        media_type = super().get_content_type()
        return _OPAQUE + media_type if media_type.startswith("message/") else media_type

    @property
    def media_type(self) -> str:
        return self.get_content_type().removeprefix(_OPAQUE)

    def get_param(self, param: str, failobj: Any = None, header: str = "content-type", unquote: bool = True) -> Any:
        """Also asked for the boundary. The standard library raises on some malformed RFC 2231 parameters."""
        try:
            value = super().get_param(param, failobj, header, unquote)
            if isinstance(value, tuple):
                return decode(value[2].encode("latin-1", "surrogateescape"), value[0])
        except (TypeError, ValueError):
            return failobj
        return value

    def drop_padding(self) -> None:
        """Gateways pad lines with spaces. After a soft line break, that would leave "50=" above "0"."""
        if self.get("content-transfer-encoding", "").lower() == "quoted-printable":
            self._payload: str = _PADDED.sub("=", self._payload)

    def parameter(self, name: str, header: str = "content-type") -> str:
        return _eight_bit(self.get_param(name, "", header), None if name == "charset" else self.parameter("charset"))


def head(raw: bytes) -> list[tuple[str, str]]:
    """The headers alone."""
    root = BytesHeaderParser(_Entity, policy=_Policy()).parsebytes(_split(raw)[0])
    assert isinstance(root, _Entity)
    return _headers(root)


def read(raw: bytes, limits: LimitSettings) -> Mail:
    raw = b"".join(_split(raw))
    # The parser keeps an object for every line. Encoded files have long lines, so this many can only be text.
    if (lines := raw.count(b"\n") - len(raw) // 40) > limits.characters:
        raise Refused(f"it has more than {lines:,} lines of text (limits.characters)")
    root = _parse(raw, limits)
    mail = Mail(_headers(root))
    mail.bodies = _walk(root, mail)
    return mail


def unflow(text: str, delete_space: bool) -> str:
    """Joins the lines that format=flowed wrapped (RFC 3676)."""
    pieces: list[str] = []
    open_quote = None
    for line in text.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        match = _FLOWED.match(line)
        assert match
        quote, content = match.groups()
        if quote != open_quote or content == "-- ":
            pieces += ["\n", quote + " " if quote else ""]
        flows = content.endswith(" ") and content != "-- "
        pieces.append(content[:-1] if flows and delete_space else content)
        open_quote = quote if flows else None
    return "".join(pieces[1:]) + "\n"


def _split(raw: bytes) -> tuple[bytes, bytes]:
    if b"\n" not in raw[:_HEAD_BYTES]:
        raw = raw.replace(b"\r", b"\n")
    start = _START.match(raw)
    assert start
    blank = _BLANK_LINE.search(raw, start.end(), _HEAD_BYTES)
    end = blank.start() if blank else _HEAD_BYTES
    lines = _SPACED_NAME.sub(rb"\1:", raw[start.end() : end]).split(b"\n")
    # A stray line would end the headers early, and the type and encoding named below it would be lost.
    last = max(
        (at for at, line in enumerate(lines) if line.lower().startswith((b"content-", b"mime-", b"message-id"))),
        default=0,
    )
    lines[1:last] = [line if _FIELD.match(line) else b"X-Malformed: " + line for line in lines[1:last]]
    return b"\n".join(lines), raw[end:]


def _parse(raw: bytes, limits: LimitSettings) -> _Entity:
    count = 0

    class Counted(_Entity):
        def attach(self, payload: Message | str) -> None:
            nonlocal count
            assert isinstance(payload, _Entity)
            count += 1
            payload.depth = self.depth + 1
            if payload.depth > limits.nesting:
                raise Refused(f"its parts are nested more than {limits.nesting} deep (limits.nesting)")
            if count > limits.files:
                raise Refused(f"it has more than {limits.files} parts (limits.files)")
            super().attach(payload)

    parser = BytesFeedParser(Counted, policy=_Policy())
    for start in range(0, len(raw), 65536):
        parser.feed(raw[start : start + 65536])
    root = parser.close()
    assert isinstance(root, _Entity)
    return root


def _headers(root: _Entity) -> list[tuple[str, str]]:
    charset = root.parameter("charset")
    return [(name, _eight_bit(value, charset)) for name, value in root.raw_items()]


def _eight_bit(value: str, charset: str | None) -> str:
    """Raw bytes in a header are in the charset of the body, as mail programs assume."""
    if value.isascii() and "\x1b" not in value:
        return value
    return decode(value.encode("utf-8", "surrogateescape"), _label(charset))


def _label(charset: str | None) -> str | None:
    """Scripts call their mail ASCII by default, whatever they then put in it."""
    return None if not charset or "ascii" in charset.lower() else charset


def _walk(entity: _Entity, mail: Mail, inert: bool = False) -> list[Body]:
    """Returns the bodies under this entity, and adds its files and problems to the mail."""
    if not entity.is_multipart():
        return _leaf(entity, mail, inert)
    if any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in entity.defects):
        mail.problems.append("it is cut off before the end of its last part")
    children = [child for child in entity.get_payload() if isinstance(child, _Entity)]
    report = entity.media_type == "multipart/report"
    found = [_walk(child, mail, inert or (report and at > 0)) for at, child in enumerate(children)]
    bodies = [body for bodies in found for body in bodies]
    if entity.media_type != "multipart/alternative":
        return bodies
    # Apple Mail cuts one HTML alternative into pieces around its attachments.
    html = "".join(body.html for body in bodies)
    return [Body("\n".join(dict.fromkeys(body.plain for body in bodies if body.plain)), html)]


def _leaf(entity: _Entity, mail: Mail, inert: bool) -> list[Body]:
    entity.drop_padding()
    data = entity.get_payload(decode=True)
    assert isinstance(data, bytes)
    media_type, charset = entity.media_type, _label(entity.parameter("charset"))
    name = headers.text(entity.parameter("filename", "content-disposition") or entity.parameter("name"))
    damaged = any(isinstance(defect, errors.InvalidBase64LengthDefect) for defect in entity.defects)
    if media_type.startswith("multipart/"):
        mail.problems.append("it is damaged, and its parts cannot be told apart")
        media_type = "text/plain"
    attached = entity.get_content_disposition() == "attachment" or (name and entity.depth)
    binary = data.startswith((b"%PDF-", b"PK\3\4", b"\x89PNG", b"\xff\xd8\xff", b"\xd0\xcf\x11\xe0"))
    if inert or attached or binary or media_type not in ("text/plain", "text/html", "text/enriched"):
        problem = "its base64 encoding is damaged" if damaged else None
        mail.files.append(File(name, data, headers.text(_eight_bit(media_type, None)), charset, problem, inert))
        return []
    if damaged:
        mail.problems.append("the base64 encoding of its text is damaged")
    if media_type == "text/html":
        return [Body(html=decode_text(data, charset or meta_charset(data)))]
    text = decode_text(data, charset)
    if entity.parameter("format").lower() == "flowed":
        text = unflow(text, entity.parameter("delsp").lower() == "yes")
    return [Body(text)]


def meta_charset(html: bytes) -> str | None:
    match = re.search(rb"<meta[^<>]{0,200}charset=[\"']?((?!utf-16|unicode)[\w-]+)", html[:4096], re.I)
    return match[1].decode() if match else None
