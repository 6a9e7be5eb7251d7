from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.mentions.lexer import lex_value
from rules.mentions.lexicon import plain
from rules.mentions.style import Style
from rules.mentions.tokens import Kind

MONDAY = date(2027, 1, 11)
FORMS = [
    "{0:%Y-%m-%d}",
    "{0.day} {0:%B %Y}",
    "{0:%b} {0.day}, {0:%Y}",
    "{0:%d.%m.%Y}",
    "{0:%d-%b-%y}",
    "{0.year}年{0.month}月{0.day}日",
]


def days(text, language="en", evidence="", today=MONDAY):
    tokens = lex_value(text, plain(text), Style((language,), today, [plain(f"{text} {evidence}")]))
    return [[day.isoformat() for day in token.days] for token in tokens if token.kind is Kind.DATE]


@given(st.dates(date(2026, 1, 1), date(2028, 12, 31)), st.sampled_from(FORMS))
def test_a_full_date_reads_back_in_every_form(day, form):
    assert days(form.format(day)) == [[day.isoformat()]]


@given(st.dates(date(2026, 1, 1), date(2030, 1, 1)), st.integers(-100, 200))
def test_a_date_without_a_year_is_the_one_near_the_mail(today, ahead):
    day = today + timedelta(ahead)
    assert days(f"{day.day} {day:%B}", today=today) == [[day.isoformat()]]


@pytest.mark.parametrize(
    ("language", "evidence", "expected"),
    [
        ("en", "", ["2027-04-03", "2027-03-04"]),
        ("en", "sent 25/01/2027", ["2027-04-03"]),
        ("en", "sent 01/25/2027", ["2027-03-04"]),
        ("en", "budget £4", ["2027-04-03"]),
        ("fr", "", ["2027-04-03"]),
    ],
)
def test_day_and_month_are_told_apart_only_by_evidence(language, evidence, expected):
    assert days("03/04/2027", language, evidence) == [expected]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("by Friday", "en", ["2027-01-15"]),
        ("Friday next week", "en", ["2027-01-22"]),
        ("next Friday", "en", ["2027-01-15", "2027-01-22"]),
        ("Friday 5th March", "en", ["2027-03-05"]),
        ("tomorrow", "en", ["2027-01-12"]),
        ("within 3 weeks", "en", ["2027-02-01"]),
        ("within 60 days of deposit", "en", []),
        ("end of February", "en", ["2027-02-28"]),
        ("KW 14", "de", []),
        ("1er avril", "fr", ["2027-04-01"]),
        ("9 de marzo de 2027", "es", ["2027-03-09"]),
        ("下周五", "zh", ["2027-01-22"]),
    ],
)
def test_relative_and_worded_dates(text, language, expected):
    assert days(text, language) == [expected]


@pytest.mark.parametrize("text", ["14 days net", "USD 1.75.", "10-20-45", "31.02.2027", "a 3/4 fitting"])
def test_look_alikes_are_no_dates(text):
    assert days(text) == []
