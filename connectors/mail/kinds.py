"""Tells what a file is by its content. Names and media types only settle what content cannot."""

import re
from enum import Enum, auto

from connectors.mail.message import File

_OLE = b"\xd0\xcf\x11\xe0"
_HEADER_BLOCK = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From [^\n]*\n)?[!-9;-~]+[ \t]*:.*?(?=\n\r?\n|\r\r|\Z)", re.S)
_FIELD = re.compile(rb"(?:^|[\r\n\xbf])([\w-]+)[ \t]*:")
_TRANSPORT = {b"message-id", b"mime-version", b"content-type", b"return-path", b"delivered-to", b"dkim-signature"}
_HTML = re.compile(rb"<(?:!doctype html|html|body|table|div|p|br|meta)[\s>/]", re.I)
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19]")
# Cards, invitations, keys, and CAD: STEP, DXF, STL, Parasolid, DWG, IGES.
_NOTHING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s{0,9}(?:BEGIN:VCARD|BEGIN:VCALENDAR|-----BEGIN PGP (?:SIGNATURE|PUBLIC)|-----BEGIN CERT"
    rb"|ISO-10303-21|0\s{1,4}SECTION|solid [^\n]{0,200}\s{1,20}facet|\*\*ABCDEFGHIJKLMNOPQRSTUVWXYZ)"
    rb"|AC10\d\d\0|.{72}S[ 0]{6}1\r?\n"
)
_NOTHING_TYPES = (
    "pkcs7-signature", "pgp-signature", "pgp-keys", "pgp-encrypted", "delivery-status", "disposition-notification",
    "rfc822-headers", "applefile", "text/css", "watch-html", "amp-html",
)  # fmt: skip
_NOTHING_SUFFIXES = {
    "dwg", "dxf", "dwf", "step", "stp", "igs", "iges", "stl", "sldprt", "sldasm", "slddrw", "ipt", "iam", "idw", "prt",
    "catpart", "catproduct", "x_t", "x_b", "3mf", "3dm", "jt", "gbr", "gtl", "gbl", "gto", "gbo", "gts", "gbs", "drl",
    "p7s", "mp4", "mov", "ttf", "otf", "woff", "woff2", "ico", "svg", "emz", "wmz", "mso", "thmx",
}  # fmt: skip
_UNSUPPORTED = {
    b"Rar!": "RAR archives are not supported",
    b"7z\xbc\xaf": "7z archives are not supported",
    b"\x1f\x8b": "gzip archives are not supported",
    b"%!PS": "PostScript is not supported",
    b"-----BEGIN PGP MESSAGE": "it is encrypted with PGP",
}


class Kind(Enum):
    MIME = auto()
    OUTLOOK = auto()
    TNEF = auto()
    ZIP = auto()  # Or an Office file.
    RTF = auto()
    HTML = auto()
    TEXT = auto()  # Or CSV.
    NOTHING = auto()
    OTHER = auto()


def of(file: File) -> Kind:
    data = file.data
    if data.startswith(_OLE) and "__substg1.0_".encode("utf-16-le") in data:
        return Kind.OUTLOOK
    for magic, kind in (
        (b"\x78\x9f\x3e\x22", Kind.TNEF),
        (b"PK\3\4", Kind.ZIP),
        (b"PK\5\6", Kind.ZIP),
        (b"{\\rtf", Kind.RTF),
    ):
        if data.startswith(magic):
            return kind
    if _is_mime(file):
        return Kind.MIME
    top = data[:4096]
    if _NOTHING.match(top):
        return Kind.NOTHING
    if top.startswith((b"\xff\xfe", b"\xfe\xff")) or (file.charset or "").lower().startswith("utf-16"):
        top = top.lstrip(b"\xff\xfe").replace(b"\0", b"")
    elif (
        len(_CONTROL.findall(top)) > 1 + len(top) // 100
        or b"%PDF-" in top[:1024]
        or top.startswith(tuple(_UNSUPPORTED))
    ):
        return Kind.OTHER
    markup = top.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") or file.media_type == "text/html"
    return Kind.HTML if markup and _HTML.search(top) and b"<Workbook" not in top else Kind.TEXT


def holds_nothing(file: File) -> bool:
    """For a file that is in none of the formats we read: whether it plainly is no request."""
    return file.media_type.endswith(_NOTHING_TYPES) or file.name.rpartition(".")[2].lower() in _NOTHING_SUFFIXES


def claims_more(file: File) -> bool:
    """Whether the name or type promises a document or a picture, which an empty or a text file then fails to be."""
    suffixes = (".pdf", ".xlsx", ".xls", ".ods", ".docx", ".zip", ".msg", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
    return file.name.lower().endswith(suffixes) or file.media_type.startswith(("image/", "audio/", "application/pdf"))


def why_unsupported(file: File) -> str:
    if "pkcs7-mime" in file.media_type or file.name.lower().endswith(".p7m"):
        return "it is encrypted or sealed with S/MIME"
    known = (cause for magic, cause in _UNSUPPORTED.items() if file.data.startswith(magic))
    return next(known, "its format is not supported, or it is damaged")


def _is_mime(file: File) -> bool:
    block = _HEADER_BLOCK.match(file.data[:200_000])
    if not block:
        return False
    names = {name.lower() for name in _FIELD.findall(block[0])}
    if file.media_type.endswith(_NOTHING_TYPES):
        return False
    if names & _TRANSPORT or file.media_type in ("message/rfc822", "message/global"):
        return True
    # A text file's "Part: ..." line, right below its subject, is not a header.
    return b"from" in names and len(names) > 1 and not file.name.lower().endswith(".txt")
