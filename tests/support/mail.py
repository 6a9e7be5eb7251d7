"""Builds mail in each of the containers that we read."""

import struct
import zipfile
from email.message import EmailMessage
from io import BytesIO

from config.settings.limits import LimitSettings
from connectors.mail import parse

HEAD = b"From: Ana Ruiz <ana@buyer.example>\nTo: sales@desk.example\nMIME-Version: 1.0\n"
_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def read(raw, name="mail.eml", **limits):
    return parse(raw, name, LimitSettings(ocr=False, **limits))


def eml(plain=None, html=None, subject="RFQ", sender="Ana Ruiz <ana@buyer.example>", to="sales@desk.example", files=()):
    """`files` are (name, bytes)."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, to, subject
    message["Date"] = "Mon, 01 Mar 2027 23:30:00 -0800"
    message["MIME-Version"] = "1.0"
    if plain is not None:
        message.set_content(plain)
    if html is not None:
        (message.set_content if plain is None else message.add_alternative)(html, subtype="html")
    for name, data in files:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def multipart(*parts, subtype=b"mixed"):
    """Each part is its own headers and content, written out."""
    body = b"".join(b"--b\n" + part + b"\n" for part in parts)
    return HEAD + b"Content-Type: multipart/" + subtype + b"; boundary=b\n\n" + body + b"--b--\n"


def body(plain=None, html=None, **headers):
    return read(eml(plain, html, **headers)).part("body")


def zoned(part, zone):
    return [part.text[mark.start : mark.end].strip() for mark in part.marks if mark.zone is zone]


def grids(part):
    return [[[part.cell_text(cell) for cell in row] for row in table.rows] for table in part.tables]


def zipped(*files):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def compressed_rtf(source):
    """Refers to the preloaded window for the opening, and writes the rest as literals."""
    opening = rb"{\rtf1\ansi"
    assert source.startswith(opening)
    end = (207 + len(source)) % 4096 << 4
    tokens = [(len(opening) - 2).to_bytes(2), *(bytes([byte]) for byte in source[len(opening) :]), end.to_bytes(2)]
    groups = (tokens[at : at + 8] for at in range(0, len(tokens), 8))
    data = b"".join(
        bytes([sum((len(token) - 1) << bit for bit, token in enumerate(group))]) + b"".join(group) for group in groups
    )
    return struct.pack("<II4sI", len(data) + 12, len(source), b"LZFu", 0) + data


def tnef(properties, files=()):
    """`properties` map a MAPI id to str or bytes. A file whose bytes are TNEF becomes an embedded mail."""

    def attribute(level, name, value):
        return struct.pack("<BII", level, name, len(value)) + value + struct.pack("<H", sum(value) & 0xFFFF)

    def listed(values):
        out = struct.pack("<I", len(values))
        for tag, value in values.items():
            kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
            if data.startswith(b"\x78\x9f\x3e\x22"):
                kind, data = 0x0D, bytes(16) + data
            out += struct.pack("<HHII", kind, tag, 1, len(data)) + data + bytes(-len(data) % 4)
        return out

    out = b"\x78\x9f\x3e\x22\1\0" + attribute(1, 0x69003, listed(properties))
    for name, data in files:
        out += attribute(2, 0x69002, bytes(14)) + attribute(2, 0x69005, listed({0x3707: name, 0x3701: data}))
    return out


def storage(properties, files=(), header=32):
    """An Outlook message as a tree of streams. A file's content is bytes, or another such tree with header=24."""
    tree = {"__properties_version1.0": bytes(header)}
    for tag, value in properties.items():
        if isinstance(value, int):
            tree["__properties_version1.0"] += struct.pack("<HH4xQ", 0x40 if value >> 32 else 3, tag, value)
        elif isinstance(value, str):
            tree[f"__substg1.0_{tag:04X}001F"] = value.encode("utf-16-le")
        else:
            tree[f"__substg1.0_{tag:04X}{'000D' if isinstance(value, dict) else '0102'}"] = value
    for at, (name, data) in enumerate(files):
        tree[f"__attach_version1.0_#{at:08X}"] = storage({0x3707: name, 0x3701: data}, header=8)
    return tree


def msg(properties, files=()):
    """A compound file (MS-CFB) of up to 64 KB, in which every stream is small enough for the mini stream."""
    entries, small, small_table = [], bytearray(), []

    def add(name, node):
        entry = {"name": name, "kind": 1, "right": _FREE, "child": _FREE, "start": _END, "size": 0}
        entries.append(entry)
        if isinstance(node, dict):
            holder, link = entry, "child"
            for child_name, child in node.items():
                holder[link] = len(entries)
                holder, link = add(child_name, child), "right"
        else:
            assert 0 < len(node) < 4096
            entry.update(kind=2, start=_chain(small_table, len(node), 64), size=len(node))
            small.extend(node + bytes(-len(node) % 64))
        return entry

    root = add("Root Entry", storage(properties, files))
    table = [0xFFFFFFFD]
    root.update(kind=5, start=_chain(table, len(small), 512), size=len(small))
    small_start = _chain(table, 4 * len(small_table), 512)
    directory_start = _chain(table, 128 * len(entries), 512)
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            *(entry["name"].encode("utf-16-le"), 2 * len(entry["name"]) + 2, entry["kind"], 1, _FREE),
            *(entry[key] for key in ("right", "child", "start", "size")),
        )
        for entry in entries
    )
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, 1, directory_start, 0, 4096, small_start,
        directory_start - small_start, _END, 0, 0,
    )  # fmt: skip
    table_bytes, small_bytes = (struct.pack(f"<{len(each)}I", *each) for each in (table, small_table))
    blocks = [(header, b"\xff"), (table_bytes, b"\xff"), (small, b"\0"), (small_bytes, b"\xff"), (directory, b"\0")]
    return b"".join(block + filler * (-len(block) % 512) for block, filler in blocks)


def _chain(table, size, sector):
    start = len(table)
    table += [*range(start + 1, start + -(-size // sector)), _END]
    return start
