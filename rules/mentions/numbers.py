"""Digits and number words as exact decimals."""

import re
from decimal import Decimal

from rules.mentions.style import Style

MOST_DIGITS = 24
_FORMS = {
    mark: re.compile(rf"(\d+|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}](\d+))?")
    for mark, group in ((".", ","), (",", "."))
}
_CENTS = re.compile(r"[.,]\d\d$")


def has_cents(digits: str) -> bool:
    return _CENTS.search(digits) is not None


def read_with(digits: str, mark: str) -> Decimal | None:
    """The number that the digits are where `mark` is the decimal mark."""
    found = _FORMS[mark].fullmatch(digits) if len(digits) <= MOST_DIGITS else None
    if not found:
        return None
    whole = re.sub(r"\D", "", found[1])
    return Decimal(f"{whole}.{found[2]}" if found[2] else whole)


def readings(digits: str) -> set[Decimal]:
    return {value for mark in _FORMS if (value := read_with(digits, mark)) is not None}


def settle(digits: str, style: Style, *, whole: bool) -> tuple[Decimal, ...]:
    """One value, or both where 1.250 stays ambiguous. Things that come whole cannot be counted as 1.25."""
    if digits.isdecimal():
        return (Decimal(digits),) if len(digits) <= MOST_DIGITS else ()
    values = sorted(readings(digits))
    if len(values) < 2:
        return tuple(values)
    fraction, thousands = values
    separator = digits[-4]
    if separator != (style.shown_mark or style.usual_mark):
        return (thousands,)
    if whole:
        # ERP print-outs write eight pieces as 8.000.
        printed = digits.endswith("000") and separator == style.shown_mark == style.usual_mark
        return (fraction, thousands) if printed else (thousands,)
    return (fraction,) if separator == style.shown_mark == style.usual_mark else (fraction, thousands)


def spelled(numerals: list[str], *, han: bool) -> Decimal:
    """Adds up numerals, where "x100" multiplies what comes before it."""
    total = current = last_scale = Decimal(0)
    for index, numeral in enumerate(numerals):
        if numeral[0] != "x":
            # 两万五 is 25,000: a last digit straight after a scale counts at the next scale down.
            clipped = han and index == len(numerals) - 1 and index > 0 and numerals[index - 1][0] == "x"
            current += Decimal(numeral) * (last_scale / 10 if clipped else 1)
            continue
        scale = Decimal(numeral[1:])
        if scale > last_scale:
            total, current = ((total + current) or 1) * scale, Decimal(0)
        elif not han and scale == 100 and last_scale > scale:
            current = (current or 1) * scale
            continue
        else:
            total, current = total + (current or 1) * scale, Decimal(0)
        last_scale = scale
    return total + current


def plain_decimal(value: Decimal, *, trim: bool = True) -> str:
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if trim and "." in text else text
