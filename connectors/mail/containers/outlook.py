"""Reads an Outlook .msg file (MS-OXMSG)."""

import re
import struct
from io import BytesIO

from olefile import OleFileIO
from oxmsg.storage import Storage

from config.settings.limits import LimitSettings
from connectors.mail.containers import mapi
from connectors.mail.message import Mail, Refused

_STREAM = re.compile(r"__substg1\.0_([0-9A-F]{4})(001E|001F|0102)")
_EMBEDDED = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"
_INTEGER, _TIME = 0x0003, 0x0040


def read(data: bytes, limits: LimitSettings) -> Mail:
    with OleFileIO(BytesIO(data)) as ole:
        root = Storage.from_ole(ole)
    if not any(stream.name == _PROPERTIES for stream in root.streams):
        raise Refused("it is not a complete Outlook message")
    return mapi.to_mail(_item(root, 32, limits.nesting))


def _item(storage: Storage, header_bytes: int, nesting: int) -> mapi.Item:
    if nesting < 0:
        raise Refused("its mails are nested too deep (limits.nesting)")
    item = mapi.Item()
    for stream in storage.streams:
        if match := _STREAM.fullmatch(stream.name):
            value = stream.bytes_.decode("utf-16-le", "replace") if match[2] == "001F" else stream.bytes_
            item.properties[int(match[1], 16)] = value
        elif stream.name == _PROPERTIES:
            for offset in range(header_bytes, len(stream.bytes_) - 15, 16):
                kind, tag, number = struct.unpack_from("<HH4xQ", stream.bytes_, offset)
                if kind in (_INTEGER, _TIME):
                    item.properties[tag] = number if kind == _TIME else number & 0xFFFFFFFF
    item.recipients = [_item(each, 8, nesting) for each in storage.iter_recipient_storages()]
    item.attachments = [_item(each, 8, nesting) for each in storage.iter_attachment_storages()]
    for inner in (each for each in storage.storages if each.name == _EMBEDDED):
        streams = {stream.name: stream.bytes_ for stream in inner.streams}
        if _PROPERTIES in streams:
            item.embedded = _item(inner, 24, nesting - 1)
        else:  # A sheet, a PDF or a picture that was pasted in as an object.
            item.properties[mapi.DATA] = streams.get("Package") or streams.get("CONTENTS", b"")
    return item
