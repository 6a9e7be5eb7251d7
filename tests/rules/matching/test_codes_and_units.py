from decimal import Decimal

import pytest

from rules.matching import codes, units
from rules.matching.types import Item
from rules.record import Field


def found(asked, *catalogue):
    same = [Item(code, code) for code in catalogue if codes.normal(code) == codes.normal(asked)]
    return [item.code for item in codes.by_code(asked, same)]


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        ("hx 4410", "HX-4410"),
        ("HX4410", "HX-4410"),
        ("ＨＸ–4410", "HX.4410"),
        ("62052RS", "6205-2RS"),
        ("M8x1,25", "M8X1.25"),
    ],
)
def test_spellings_of_one_code_match(asked, code):
    assert found(asked, code) == [code]


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        ("R1.5", "R15"),
        ("1/2-NPT", "12-NPT"),
        ("A1-10", "A11-0"),
        ("HX-441O", "HX-4410"),
        ("0815", "815"),
        ("K7+", "K7"),
    ],
)
def test_codes_that_only_look_alike_do_not_match(asked, code):
    assert found(asked, code) == []


def test_an_exact_code_wins_and_otherwise_both_are_given():
    assert found("AB-1", "AB-1", "AB1") == ["AB-1"]
    assert found("ab 1", "AB-1", "AB1") == ["AB-1", "AB1"]


def convert(amount, unit, sold_in, pack_size=None, quote=""):
    by = units.factor(Field(value=amount, unit=unit, pack_size=pack_size, quote=quote), sold_in)
    return by and units.converted(Decimal(amount), by, sold_in)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (("200", None, "Units"), "200"),
        (("200", "piece", "Nos"), "200"),
        (("200", "piece", "Stück"), "200"),
        (("200", "piece", ""), "200"),
        (("10", "box", "PCS", "100"), "1000"),
        (("10", "box", "Box"), "10"),
        (("10", "box", "Box of 50", "100"), "20"),
        (("500", "piece", "Unit", "100"), "500"),
        (("5", "dozen", "Unit"), "60"),
        (("24", "piece", "Dozens"), "2"),
        (("2.5", "t", "Kilogram", None, "2.5 metric tons"), "2500"),
        (("2", "t", "Ton", None, "2 tons"), "2"),
        (("100", "ft", "Meter"), "30.48"),
        (("12.5", "m2", "m²"), "12.5"),
    ],
)
def test_a_quantity_converts_into_the_unit_that_is_sold(asked, expected):
    assert convert(*asked) == Decimal(expected)


@pytest.mark.parametrize(
    "asked",
    [
        ("10", "box", "Unit"),
        ("10", "box", "Box", "100"),
        ("10", "box", "Unit", "25", "10 boxes of 25 kg"),
        ("10", "box", "Unit", "1000", "10 boxes of 1,000 g"),
        ("4", "case", "Unit", "6", "4 cases of 6 packs"),
        ("10", "roll", "Unit", "50"),
        ("10", None, "Unit", "100"),
        ("500", None, "kg"),
        ("500", "kg", "Unit"),
        ("10", "pair", "Unit"),
        ("25", "piece", "Dozen"),
        ("2.5", "piece", "Unit"),
        ("2", "t", "kg", None, "2 tons"),
        ("0.2", "g", "t"),
    ],
)
def test_a_conversion_that_is_not_certain_is_refused(asked):
    assert not convert(*asked)
