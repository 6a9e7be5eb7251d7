"""Finds the messages under a path: a file, a folder, an mbox or a Maildir."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from config.errors import QuoteproofError

_SEPARATOR = re.compile(rb"From \S+ .{0,40}\d\d:\d\d")
_ESCAPED = re.compile(rb">+From ")
_NOT_MAIL = {".json", ".jsonl", ".toml", ".md", ".msf", ".ini", ".db"}


def messages(path: Path | str) -> Iterator[tuple[str, bytes]]:
    """Yields (name, raw) one at a time, in a stable order. A message of an mbox is named `path#2`."""
    path = Path(path)
    try:
        for file in _files(path) if path.is_dir() else [path]:
            with file.open("rb") as stream:
                first = stream.readline(1000)
                if _SEPARATOR.match(first) and file.suffix.lower() != ".eml":
                    yield from ((f"{file}#{number}", raw) for number, raw in enumerate(_mbox(stream), 1))
                else:
                    yield str(file), first + stream.read()
    except OSError as error:
        raise QuoteproofError(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def _files(folder: Path) -> Iterator[Path]:
    entries = sorted(folder.iterdir())
    if _is_maildir(folder):
        delivered = [*(folder / "cur").iterdir(), *(folder / "new").iterdir()]
        yield from sorted((f for f in delivered if f.is_file() and f.name[0] != "."), key=lambda file: file.name)
        for entry in filter(_is_maildir, entries):
            yield from _files(entry)
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _files(entry)
        elif entry.is_file() and entry.suffix.lower() not in _NOT_MAIL:
            yield entry


def _is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() and (folder / "new").is_dir()


def _mbox(stream: BinaryIO) -> Iterator[bytes]:
    """Read as a stream: `mailbox.mbox` opens the file for writing, and splits at a sentence that starts "From "."""
    lines: list[bytes] = []
    for line in stream:
        if _SEPARATOR.match(line):
            yield _joined(lines)
            lines = []
        else:
            lines.append(line[1:] if _ESCAPED.match(line) else line)
    yield _joined(lines)


def _joined(lines: list[bytes]) -> bytes:
    return b"".join(lines[:-1] if lines and not lines[-1].strip() else lines)
