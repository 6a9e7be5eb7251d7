"""Reads RTF: Outlook's compressed bodies (MS-OXRTFCP), the HTML wrapped in them (MS-OXRTFEX), and plain RTF."""

import re
import struct
from dataclasses import dataclass, replace
from html import escape

from connectors.mail.message import Body, Refused, decode

# The format fixes this first content of the compression window.
_PRELOADED = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor MS Sans Serif"
    rb"SymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0" b"\r\n" rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)  # fmt: skip
_WINDOW = 4096
_TOKEN = re.compile(rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S)
_SKIPPED = {
    "fonttbl", "colortbl", "stylesheet", "info", "pict", "object", "fldinst", "listtable", "listoverridetable",
    "revtbl", "nonshppict", "header", "footer",
}  # fmt: skip
_CHARACTERS = {
    "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“",
    "rdblquote": "”", "~": "\xa0", "_": "-", "\\": "\\", "{": "{", "}": "}", "par": "\n", "line": "\n", "\n": "\n",
    "\r": "\n", "page": "\n", "sect": "\n", "nestcell": " ", "emspace": " ", "enspace": " ",
}  # fmt: skip
_FONT_PAGES = {
    128: 932,
    129: 949,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}
_LABELS = {
    932: "shift_jis",
    936: "gbk",
    949: "euc-kr",
    950: "big5",
    1200: "utf-16le",
    20866: "koi8-r",
    50220: "iso-2022-jp",
    50221: "iso-2022-jp",
    50222: "iso-2022-jp",
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    65001: "utf-8",
    20127: "windows-1252",
}


def charset(code_page: int) -> str:
    """The label of a Windows code page."""
    if 28590 < code_page < 28606:
        return f"iso-8859-{code_page - 28590}"
    return _LABELS.get(code_page, f"windows-{code_page}")


def decompress(data: bytes) -> bytes:
    _, size, method = struct.unpack_from("<II4s", data)
    if method == b"MELA":
        return data[16 : 16 + size]
    if method != b"LZFu":
        raise Refused("its RTF body is damaged")
    out = bytearray(_WINDOW) + _PRELOADED
    start, at = len(out), 16
    while at < len(data):
        flags, at = data[at], at + 1
        for bit in range(8):
            if not flags >> bit & 1:
                out += data[at : at + 1]
                at += 1
                continue
            reference, at = int.from_bytes(data[at : at + 2]), at + 2
            distance = (len(out) - (reference >> 4)) % _WINDOW
            if not distance or at > len(data):
                return bytes(out[start : start + size])
            for _ in range((reference & 15) + 2):
                out.append(out[-distance])
    return bytes(out[start : start + size])


def read(data: bytes) -> Body:
    """Plain RTF becomes HTML too, so that its tables and its struck and hidden text take the same path."""
    reader = _Reader(wrapped=b"\\fromhtml" in data[:1024])
    at = 0
    while match := _TOKEN.search(data, at):
        at = match.end()
        word, number, code, symbol, brace, text = match.groups()
        if code or text:
            reader.octets(bytes([int(code, 16)]) if code else text)
        elif word == b"bin":
            at += max(0, int(number or 0))
        elif brace:
            reader.group(opening=brace == b"{")
        else:
            reader.control((word or symbol).decode("latin-1"), int(number) if number else 1)
    return Body(html=reader.finish())


@dataclass
class _State:
    skipped: bool = False
    markup: bool = False  # Inside an HTML tag that the RTF wraps.
    rtf_only: bool = False
    font: int = 0
    fallback: int = 1  # How many characters follow \u for older readers.
    struck: bool = False
    hidden: bool = False
    in_table: bool = False


class _Reader:
    def __init__(self, wrapped: bool) -> None:
        self.wrapped = wrapped
        self.stack = [_State()]
        self.code_page = 1252
        self.fonts: dict[int, int] = {}
        self.pending = bytearray()
        self.to_skip = 0
        self.out: list[str] = []
        self.line: list[str] = []
        self.cells: list[str] = []
        self.table_open = False

    def octets(self, data: bytes) -> None:
        self.pending += data[self.to_skip :]
        self.to_skip = max(0, self.to_skip - len(data))

    def group(self, opening: bool) -> None:
        self._flush()
        self.to_skip = 0
        if opening:
            self.stack.append(replace(self.stack[-1]))
        elif len(self.stack) > 1:
            self.stack.pop()

    def control(self, word: str, number: int) -> None:
        state = self.stack[-1]
        if word in "\\{}":  # May be the second byte of a Japanese or Chinese character.
            return self.octets(word.encode())
        self._flush()
        match word:
            case "u":
                self._write(chr(number % 65536))
                self.to_skip = state.fallback
            case "uc":
                state.fallback = max(0, number)
            case "ansicpg":
                self.code_page = number
            case "f":
                state.font = number
            case "fcharset" if number in _FONT_PAGES or number == 0:
                self.fonts[state.font] = _FONT_PAGES.get(number, 1252)
            case "htmltag" | "shptxt":
                state.skipped, state.markup, state.rtf_only = False, word == "htmltag", False
            case "htmlrtf":
                state.rtf_only = bool(number)
            case "strike" | "striked" | "deleted":
                state.struck = bool(number)
            case "v":
                state.hidden = bool(number)
            case "plain":
                state.struck = state.hidden = False
            case "intbl" | "pard":
                state.in_table = word == "intbl"
            case "cell" if not self.wrapped:
                self.cells.append(f"<td>{''.join(self.line)}</td>")
                self.line = []
            case "row" if not self.wrapped:
                self.out += ["" if self.table_open else "<table>", "<tr>", *self.cells, "</tr>"]
                self.cells, self.table_open = [], True
            case _ if word == "*" or word in _SKIPPED:
                state.skipped = True
            case _ if word in _CHARACTERS:
                self._write(_CHARACTERS[word])
        return None

    def finish(self) -> str:
        self._flush()
        if not self.wrapped:
            self.line[:0] = self.cells
            self._end_line()
        # \u writes a character outside the basic plane as two halves.
        return "".join(self.out).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _flush(self) -> None:
        if self.pending:
            state = self.stack[-1]
            page = self.code_page if state.markup else self.fonts.get(state.font, self.code_page)
            self._write(decode(bytes(self.pending), charset(page)))
            self.pending.clear()

    def _write(self, text: str) -> None:
        state = self.stack[-1]
        if state.skipped or state.rtf_only:
            return
        if self.wrapped:
            self.out.append(text if state.markup else escape(text))
        elif text == "\n" and not state.in_table:
            self._end_line()
        else:
            text = f"<s>{escape(text)}</s>" if state.struck else escape(text)
            self.line.append(f"<span hidden>{text}</span>" if state.hidden else text)

    def _end_line(self) -> None:
        self.out += ["</table>" if self.table_open else "", '<span style="white-space:pre">', *self.line, "</span><br>"]
        self.line, self.table_open = [], False
