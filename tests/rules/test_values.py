from datetime import date

import pytest

from config.errors import QuoteproofError
from config.schema import FieldSpec
from rules.values import typed


def correct(kind, text):
    return typed(text, FieldSpec(type=kind), date(2027, 1, 11))


@pytest.mark.parametrize(
    ("kind", "text", "normalized"),
    [
        ("quantity", "1,500 pcs", "1500"),
        ("quantity", "12,5 kg", "12.5"),
        ("amount", "EUR 2.80", "2.80"),
        ("date", "9 March", "2027-03-09"),
        ("date", "before Easter", None),
        ("incoterm", "dap", "DAP"),
        ("containers", "csqu 305438-3", ["CSQU3054383"]),
    ],
)
def test_a_correction_is_normalized(kind, text, normalized):
    assert correct(kind, text).normalized == normalized


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("quantity", "many", "a number"),
        ("quantity", "-5", "a number"),
        ("quantity", "0", "a number"),
        ("quantity", "1.250 kg", "1.25 or 1250"),
        ("date", "03/04/2027", "2027-04-03 or 2027-03-04"),
        ("date", "2027-02-30", "a date"),
        ("containers", "CSQU3054384", "check digit"),
        ("identifier", "TBA", "a real value"),
    ],
)
def test_a_bad_correction_says_what_to_type(kind, text, cause):
    with pytest.raises(QuoteproofError, match=cause):
        correct(kind, text)
