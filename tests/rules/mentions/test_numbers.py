from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.mentions.lexer import lex_value
from rules.mentions.lexicon import plain
from rules.mentions.style import Style
from rules.mentions.tokens import Kind


def figures(text, language="en", evidence=""):
    tokens = lex_value(text, plain(text), Style((language,), texts=[evidence]))
    return [token for token in tokens if token.kind in (Kind.NUMBER, Kind.AMOUNT)]


@given(
    st.integers(1, 10**9), st.sampled_from([",", ".", "'", "\u00a0", "\u202f", ""]), st.sampled_from(["en", "de", "fr"])
)
def test_a_count_of_pieces_reads_the_same_however_it_is_grouped(number, separator, language):
    [token] = figures(f"{number:,} pcs".replace(",", separator), language)
    assert (token.value, token.unit) == (number, "piece")


@given(st.decimals("0.01", "9999999", places=2), st.booleans(), st.sampled_from(["en", "de"]))
def test_a_price_with_two_decimals_is_exact_in_either_style(price, comma, language):
    written = f"{price:,}".translate(str.maketrans(",.", ".,")) if comma else f"{price:,}"
    [token] = figures(f"EUR {written}", language)
    assert (token.kind, token.value, token.unit) == (Kind.AMOUNT, price, "EUR")


@given(st.text(alphabet="0123456789.,' xk/-万千十$m", max_size=30))
def test_tokens_of_any_text_are_in_order_and_never_overlap(text):
    tokens = lex_value(text, plain(text), Style(("en", "zh")))
    edges = [edge for token in tokens for edge in (token.start, token.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


@pytest.mark.parametrize(
    ("text", "language", "value"),
    [
        ("1,20,000 nos", "en", 120000),
        ("8 400 pièces", "fr", 8400),
        ("5k pcs", "en", 5000),
        ("two dozen", "en", 24),
        ("half a dozen", "en", 6),
        ("two thousand five hundred", "en", 2500),
        ("one hundred and fifty", "en", 150),
        ("deux cents", "fr", 200),
        ("dos mil quinientos", "es", 2500),
        ("2万只", "zh", 20000),
        ("1.2万个", "zh", 12000),
        ("一千二百套", "zh", 1200),
        ("兩萬五個", "zh", 25000),
        ("一百零五个", "zh", 105),
        ("３５０ｐｃｓ", "en", 350),
    ],
)
def test_local_forms(text, language, value):
    assert [token.value for token in figures(text, language)] == [value]


@pytest.mark.parametrize(
    ("language", "evidence", "values"),
    [
        ("en", "", ("1.25", "1250")),
        ("de", "", ("1250",)),
        ("en", "at 2,35 each", ("1250",)),
        ("en", "at 2.35 each", ("1.25",)),
    ],
)
def test_three_decimals_or_a_thousand_is_settled_only_by_evidence(language, evidence, values):
    assert figures("1.250 kg", language, evidence)[0].values == tuple(map(Decimal, values))


def test_a_chinese_comma_divides_two_numbers():
    assert [token.value for token in figures("100，200个", "zh")] == [100, 200]


@pytest.mark.parametrize("code", ["UCP208", "6204-2RS", "M8x20", "0884412"])
def test_digits_in_a_code_are_no_number(code):
    assert figures(code) == []
