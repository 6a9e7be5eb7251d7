from hypothesis import given
from hypothesis import strategies as st

from rules.mentions.lexicon import plain
from rules.text import Haystack, fold, squeeze

TEXT = st.text(alphabet="ab É1,\n\t\u00a0\u200b’“数量，ßİ", max_size=40)


@given(st.text(max_size=60))
def test_folding_keeps_every_offset(text):
    assert len(fold(text)) == len(plain(text)) == len(text)


@given(TEXT, st.data())
def test_any_stretch_of_a_text_is_found_at_offsets_that_hold_it(text, data):
    start = data.draw(st.integers(0, len(text)))
    quote = text[start : data.draw(st.integers(start, len(text)))]
    found = Haystack(text).find(quote)
    assert bool(found) == bool(squeeze(quote))
    assert all(squeeze(text[first:last]) == squeeze(quote) for first, last in found)


def test_a_quote_matches_across_wrapping_quote_marks_and_typography():
    text = "He wrote:\n> we need the “long”\n> bolts – 200\u00a0pcs"
    [(start, end)] = Haystack(text).find('the "long" bolts - 200 pcs')
    assert text[start:end] == "the “long”\n> bolts – 200\u00a0pcs"


def test_a_partial_match_is_no_match():
    assert Haystack("quote 200 bolts").find("quote 200 nuts") == []
