"""A buyer's quantity in the unit that the ERP sells in."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from config.matching import load_matching
from config.wordlists import languages
from rules.mentions.numbers import plain_decimal
from rules.record import Field
from rules.text import words

_PACKED = re.compile(r"([a-z]{2,20}?)(?:of|a|de|x)?([1-9]\d{0,5})")  # "Pack of 6"
_TON = re.compile(r"(?<![a-z])(?<!metric )tons?\b", re.IGNORECASE)  # Short, long or metric: nobody can tell.
_HOLD_PIECES = ("box", "carton", "case", "pack")  # A roll of 50 may mean metres, and a bag of 25 kilograms.
_DIVISIBLE = ("mass", "length", "area", "volume")
_PRECISION = Decimal("0.001")


class Unit(NamedTuple):
    measure: str
    size: Decimal = Decimal(1)


_PIECE = Unit("count")


def _spelling(name: str) -> str:
    return "".join(words(name.replace("²", "2").replace("³", "3")))


@cache
def _units() -> dict[str, Unit]:
    data = load_matching()
    sized = {
        name: Unit(kind, Decimal(size)) for kind, sizes in data["measures"].items() for name, size in sizes.items()
    }
    tables = [language.tables.get(name, {}) for language in languages().values() for name in ("units", "packs", "bulk")]
    return {
        _spelling(name): sized.get(unit, Unit(unit))
        for table in (*tables, data["unit_names"])
        for unit, names in table.items()
        for name in (*names, unit)
    }


def _unit(name: str) -> Unit:
    """With no name, things are counted. A unit without a size equals only itself."""
    spelling = _spelling(name) or "piece"
    return Unit("ton") if _TON.search(name) else _units().get(spelling, Unit(spelling))


def _asked_unit(quantity: Field) -> str:
    return "ton" if quantity.unit == "t" and _TON.search(f"{quantity.value} {quantity.quote}") else quantity.unit or ""


def described(quantity: Field) -> str:
    unit = _asked_unit(quantity) or "no unit"
    return f"{unit} of {quantity.pack_size}" if quantity.pack_size else unit


def factor(quantity: Field, sold_in: str) -> Decimal | None:
    """How many of the ERP's units make one of the buyer's, if that is certain."""
    theirs, ours = _unit(_asked_unit(quantity)), _unit(sold_in)
    if not quantity.unit:
        return Decimal(1) if ours == _PIECE and not quantity.pack_size else None
    if (packed := _PACKED.fullmatch(ours.measure)) and _unit(packed[1]).measure in _HOLD_PIECES:
        ours = Unit("count", Decimal(packed[2]))
    if quantity.pack_size and theirs.measure not in ("count", *_DIVISIBLE):
        # From here their box never equals ours, which may be of another size.
        if theirs.measure not in _HOLD_PIECES or not quantity.pack_size.isdecimal() or _holds_other(quantity):
            return None
        theirs = Unit("count", Decimal(quantity.pack_size))
    return theirs.size / ours.size if theirs.measure == ours.measure else None


def _holds_other(quantity: Field) -> bool:
    """A box of 25 kg, or a case of 6 packs, does not hold that many pieces."""
    text = re.sub(r"(?<=\d)[.,' ](?=\d{3})", "", f"{quantity.value}; {quantity.quote}")
    after = re.findall(rf"(?<!\d){quantity.pack_size}[\s-]*([^\W\d_]+)", text)
    return any(_units().get(_spelling(word), _PIECE) != _PIECE for word in after)


def converted(amount: Decimal, by: Decimal, sold_in: str) -> Decimal | None:
    """None for a part of something that is sold whole, and for an amount too small to write down."""
    exact, measure = amount * by, _unit(sold_in).measure
    if by == 1 and measure != "count":
        return Decimal(plain_decimal(exact))
    if measure in _DIVISIBLE:
        rounded, slack = round(exact / _PRECISION) * _PRECISION, exact * _PRECISION
    else:
        rounded, slack = Decimal(round(exact)), Decimal("1e-9")
    return Decimal(plain_decimal(rounded)) if abs(rounded - exact) <= slack else None
