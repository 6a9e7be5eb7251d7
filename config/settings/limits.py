"""How much input is read before a mail is held instead."""

from pydantic import PositiveFloat, PositiveInt

from config.settings.base import Group


class LimitSettings(Group):
    mail_mb: PositiveInt = 50
    unpacked_mb: PositiveInt = 200
    rows: PositiveInt = 10_000
    pages: PositiveInt = 300
    nesting: PositiveInt = 10
    characters: PositiveInt = 2_000_000
    parse_seconds: PositiveFloat = 120
    ocr: bool = True
