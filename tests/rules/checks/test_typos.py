import pytest

from tests.support.flow import holding
from tests.support.reading import extract

NOTICE = "Vessel: EASTERN STAR\nB/L no: BSF2701884\nETA: 2027-03-04\n"


@pytest.mark.parametrize("day", ["30 February 2027", "April 31", "31.06.2027", "2027-02-29", "2月30日", "31-Sep-27"])
def test_a_day_that_does_not_exist_holds_the_mail(day):
    result = extract(f"Please quote 200 brackets AB-100. We open on {day}.")
    assert [day in flag.quote for flag in result.flags if flag.code == "typo"] == [True]
    assert result.route == "review"


@pytest.mark.parametrize("day", ["29 February 2028", "29 February", "31.07.2027", "end of February", "45.60.2027"])
def test_a_real_day_or_a_code_is_no_typo(day):
    assert "typo" not in holding(extract(f"Please quote 200 brackets AB-100. We open on {day}."))


@pytest.mark.parametrize(
    ("line", "mistyped"),
    [
        ("Container: CSQU30543", True),
        ("Container: CSQU30543831", True),
        ("Container: CSQU3054383", False),
        ("Container CSQU3054383, booking no: CSQU99120", False),
    ],
)
def test_a_container_number_of_the_wrong_length_holds_the_mail(line, mistyped):
    assert ("typo" in holding(extract(NOTICE + line, "Shipping advice"))) is mistyped


@pytest.mark.parametrize(
    ("words", "passes"),
    [
        ("Quote by: 15 January 2027", False),
        ("We must have them in Leeds by 15 January 2027.", False),
        ("We must have them in Leeds by 15 April 2027.", True),
        ("We met at the fair on 15 January 2027.", True),
    ],
)
def test_a_deadline_that_had_passed_when_the_mail_was_sent_holds_it(words, passes):
    assert (extract(f"Please quote 200 brackets AB-100.\n{words}").route == "verified") is passes
