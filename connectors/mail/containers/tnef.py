"""Reads winmail.dat (MS-OXTNEF)."""

from config.settings.limits import LimitSettings
from connectors.mail.containers import mapi
from connectors.mail.message import Mail, Refused

MAGIC = b"\x78\x9f\x3e\x22"
_NEW_ATTACHMENT, _CODE_PAGE, _RECIPIENTS = 0x9002, 0x9007, 0x9004
_PROPERTY_LISTS = (0x9003, 0x9005)
_AS_PROPERTY = {0x8004: mapi.SUBJECT, 0x800C: mapi.BODY, 0x8010: mapi.FILE_NAME, 0x800F: mapi.DATA}
_OBJECT, _UNICODE, _MULTIPLE = 0x000D, 0x001F, 0x1000
_VARIABLE = (_OBJECT, 0x001E, _UNICODE, 0x0102)
_SIZES = {1: 4, 2: 4, 3: 4, 4: 4, 5: 8, 6: 8, 7: 8, 0x0A: 4, 0x0B: 4, 0x14: 8, 0x40: 8, 0x48: 16}


def read(data: bytes, limits: LimitSettings) -> Mail:
    return mapi.to_mail(_message(data, limits.nesting))


class _Stream:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0

    @property
    def left(self) -> int:
        return len(self._data) - self._at

    def take(self, size: int) -> bytes:
        if size > self.left:
            raise Refused("it is cut off or damaged")
        self._at += size
        return self._data[self._at - size : self._at]

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")

    def padded(self) -> bytes:
        value = self.take(self.number())
        self.take(min(-len(value) % 4, self.left))
        return value


def _message(data: bytes, nesting: int) -> mapi.Item:
    if nesting < 0:
        raise Refused("its mails are nested too deep (limits.nesting)")
    stream, message = _Stream(data), mapi.Item()
    stream.take(6)
    while stream.left > 2:  # Gateways append a line end.
        level, name = stream.number(1), stream.number() & 0xFFFF
        value = stream.take(stream.number())
        stream.take(2)
        if name == _NEW_ATTACHMENT:
            message.attachments.append(mapi.Item())
        item = message.attachments[-1] if level == 2 and message.attachments else message
        if name in _AS_PROPERTY:
            item.properties.setdefault(_AS_PROPERTY[name], value)
        elif name == _CODE_PAGE:
            item.properties[mapi.CODE_PAGE] = _Stream(value).number()
        elif name in _PROPERTY_LISTS:
            _properties(_Stream(value), item, nesting)
        elif name == _RECIPIENTS:
            rows = _Stream(value)
            message.recipients = [_properties(rows, mapi.Item(), nesting) for _ in range(rows.number())]
    return message


def _properties(stream: _Stream, item: mapi.Item, nesting: int) -> mapi.Item:
    for _ in range(stream.number()):
        kind, tag = stream.number(2), stream.number(2)
        if tag >= 0x8000:  # Named by a GUID and a number or a string.
            stream.take(16)
            stream.padded() if stream.number() else stream.take(4)
        single = kind & ~_MULTIPLE
        if single not in _VARIABLE and single not in _SIZES:
            raise Refused("it is damaged")
        for _ in range(stream.number() if kind & _MULTIPLE or single in _VARIABLE else 1):
            if single in _SIZES:
                item.properties[tag] = stream.number(_SIZES[single])
                continue
            value = stream.padded()[16 if single == _OBJECT else 0 :]
            if single == _OBJECT and value.startswith(MAGIC):
                item.embedded = _message(value, nesting - 1)
            else:
                item.properties[tag] = value.decode("utf-16-le", "replace") if single == _UNICODE else value
    return item
