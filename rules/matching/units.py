"""A buyer's quantity in the unit that the ERP sells in."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from config.matching import load_matching
from rules.matching.types import plain
from rules.record import Field
from rules.text import words

_PACKED = re.compile(r"([a-z]+?)(?:of|a|de|x)?(\d+)")  # "Pack of 6"
_PRECISION = Decimal("0.001")
_DIVISIBLE = ("mass", "length", "area", "volume")


class Unit(NamedTuple):
    measure: str
    size: Decimal


def _spelling(name: str) -> str:
    return "".join(words(name.replace("²", "2").replace("³", "3")))


@cache
def _units() -> dict[str, Unit]:
    return {
        _spelling(name): Unit(measure, Decimal(size))
        for measure, sizes in load_matching()["units"].items()
        for size, names in sizes.items()
        for name in names
    }


def _unit(name: str) -> Unit:
    """With no name, things are counted. A name that is not known equals only itself."""
    spelling = _spelling(name) or "piece"
    singular = spelling.removesuffix("s")
    return _units().get(spelling) or _units().get(singular) or Unit(singular, Decimal(1))


def described(quantity: Field) -> str:
    unit = quantity.unit or "no unit"
    return f"{unit} of {quantity.pack_size}" if quantity.pack_size else unit


def factor(quantity: Field, sold_in: str) -> Decimal | None:
    """How many of the ERP's units make one of the buyer's, if that is certain."""
    theirs, ours = _unit(quantity.unit or ""), _unit(sold_in)
    packed = _PACKED.fullmatch(ours.measure)
    ours_pack = Decimal(packed[2]) if packed and _unit(packed[1]).measure in ("box", "carton", "pack") else None
    if ours_pack:
        ours = Unit("count", ours_pack)
    if quantity.pack_size and theirs.measure not in ("count", *_DIVISIBLE):
        # Only a box, carton or pack surely holds pieces: a roll of 50 may mean metres. And our box may not be theirs.
        if theirs.measure not in ("box", "carton", "pack") or not quantity.pack_size.isdecimal():
            return None
        theirs = Unit("count", Decimal(quantity.pack_size))
    if not quantity.unit and ours != Unit("count", Decimal(1)):
        return None
    return theirs.size / ours.size if theirs.measure == ours.measure else None


def converted(amount: Decimal, by: Decimal, sold_in: str) -> Decimal | None:
    """None for a part of something that is sold whole, and for an amount too small to write down."""
    exact = amount * by
    if by == 1 and _unit(sold_in).measure != "count":
        return Decimal(plain(exact))
    rounded = round(exact / _PRECISION) * _PRECISION
    whole = rounded == rounded.to_integral_value() or _unit(sold_in).measure in _DIVISIBLE
    return Decimal(plain(rounded)) if whole and abs(rounded - exact) <= exact * _PRECISION else None
