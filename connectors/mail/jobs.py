"""What runs in the sandbox. Heavy libraries are imported here, and so only in the child."""

from typing import NamedTuple

from config.settings.limits import LimitSettings
from connectors.mail.message import File, Mail
from rules.document import Part


class Read(NamedTuple):
    parts: list[Part]
    problem: str | None = None


def read_file(file: File, limits: LimitSettings, wanted: bool) -> Read | None:
    """None if it is no sheet, PDF, Word file or image. With `wanted` off it is only recognised."""
    from connectors import files

    if not files.sniff(file.data) and not file.name.lower().endswith((".csv", ".tsv")):
        return None
    try:
        return Read(files.read(file.data, file.name, limits, file.charset) if wanted else [])
    except files.Unreadable as error:
        return Read(error.parts, str(error))


def read_outlook(data: bytes, limits: LimitSettings) -> Mail:
    from connectors.mail.containers import outlook

    return outlook.read(data, limits)
