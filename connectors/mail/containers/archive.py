"""The files in a ZIP archive."""

import zipfile
from io import BytesIO

from config.settings.limits import LimitSettings
from connectors.mail.message import File, Refused
from connectors.mail.sandbox import cause


def read(data: bytes, room: int, limits: LimitSettings) -> list[File]:
    """`room` is how many bytes the mail may still unpack."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if not member.is_dir() and not _is_litter(member.filename)]
        if len(members) > limits.files:
            raise Refused(f"it holds more than {limits.files} files (limits.files)")
        if sum(member.file_size for member in members) > room:
            raise Refused(too_big(limits))
        return [_file(archive, member) for member in members]


def too_big(limits: LimitSettings) -> str:
    return f"the mail unpacks to more than {limits.unpacked_mb} MB (limits.unpacked_mb)"


def _file(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    if member.flag_bits & 1:
        return File(member.filename, b"", problem="it is protected by a password")
    try:
        with archive.open(member) as stream:
            # With a size, no more is inflated than the archive declared.
            return File(member.filename, stream.read(member.file_size + 1))
    except NotImplementedError:
        return File(member.filename, b"", problem="it is packed with a method that is not supported")
    except Exception as error:
        return File(member.filename, b"", problem=cause(error))


def _is_litter(name: str) -> bool:
    return name.startswith("__MACOSX/") or name.rpartition("/")[2].lower() in (".ds_store", "thumbs.db", "desktop.ini")
