"""The part of a cell's look that changes what it says."""

from typing import NamedTuple

from connectors.files.colours import Colour, blends
from connectors.files.sheets.numbers import Format
from rules.document import Zone


class Font(NamedTuple):
    struck: bool = False
    colour: Colour | None = None
    size: float = 11


class Style(NamedTuple):
    font: Font = Font()
    fill: Colour | None = None
    patterned: bool = False  # The ground is not one known colour.
    format: Format = Format()
    blank: bool = False  # The format ";;;" shows nothing.

    def zones(self, run: Font | None = None) -> tuple[Zone, ...]:
        font = run or self.font
        hidden = self.blank or font.size < 3 or (not self.patterned and blends(font.colour, self.fill))
        return (Zone.HIDDEN,) * hidden + (Zone.STRUCK,) * font.struck


def shows_nothing(code: str) -> bool:
    return ";" in code and not code.strip('; "')
