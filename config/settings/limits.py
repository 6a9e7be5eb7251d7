"""How much input is read before a mail is held instead."""

from pydantic import PositiveFloat, PositiveInt

from config.settings.base import Group

MB = 1024 * 1024


class LimitSettings(Group):
    mail_mb: PositiveInt = 50
    unpacked_mb: PositiveInt = 200
    files: PositiveInt = 500
    rows: PositiveInt = 10_000
    pages: PositiveInt = 300
    nesting: PositiveInt = 10
    characters: PositiveInt = 2_000_000
    parse_seconds: PositiveFloat = 120
    parse_memory_mb: PositiveInt = 3000
    ocr: bool = True
