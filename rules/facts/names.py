"""How far the name of a place, ship or carrier runs."""

import re

from rules.facts.fact import trim
from rules.facts.parties import is_capitalised
from rules.mentions.lexicon import forms, means_any
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at
from rules.text import IS_HAN

HEADED_VOYAGE = re.compile(r"(?:v\.?)?(?=\w*\d)\w{2,6}[nsew]")  # 042E is eastbound.
_LEADS = frozenset({"article", "site", "at", "of", "to"})
_NEVER = frozenset({"deadline", "placeholder", "prose", "job", "honorific"})
# Labels and cues that are also parts of names, such as "Line" and "Terminal".
_HARMLESS = frozenset({"carrier", "other_place", "buyer_company", "container_no", "other_name", "payment_terms"})
_LONGEST_LEAD, _LONGEST_NAME = 6, 24  # Tokens.


def is_name(sentence: Sentence, token: Token) -> bool:
    if not is_capitalised(sentence, token):
        return False
    if not token.tags:
        return True
    if token.tags & _NEVER or means_any(token.tags, "incoterms", "currencies") or token.means("periods") == "0":
        return False
    return "stop" not in token.tags if IS_HAN.match(token.text) else not means_any(token.tags, "months", "weekdays")


def starts_other(sentence: Sentence, token: Token) -> bool:
    """Whether a label or cue for something else begins at this word."""
    initial = len(token.text) == 1 and not IS_HAN.match(token.text) and token.text not in forms("voyage_prefix")
    if initial or token.tags & {"site", "name_link", "at"}:
        return False
    hits = (*sentence.labels, *sentence.cues)
    return any(hit.start <= token.start < hit.end and hit.tags - _HARMLESS for hit in hits)


def _after_lead(sentence: Sentence, first: int) -> int:
    """Steps over words such as "our northern yard at"."""
    tokens = sentence.tokens
    for index in range(first, first + _LONGEST_LEAD):
        token = at(tokens, index)
        describes = token.kind is Kind.WORD and not token.tags and at(tokens, index + 1).tags & {"site", "at"}
        leads = token.tags & _LEADS or (index > first and (describes or token.text == ","))
        if not leads or is_name(sentence, token):
            return index
    return first + _LONGEST_LEAD


def _is_address_number(sentence: Sentence, index: int, run: list[Token]) -> bool:
    """A house number or postcode, but not the count in "Leeds, 20 bolts"."""
    token, after = sentence.tokens[index], at(sentence.tokens, index + 1)
    if token.kind not in (Kind.NUMBER, Kind.CODE) or token.measure not in ("", "spec") or token.form == "spelled":
        return False
    if is_name(sentence, after):
        return True
    return bool(run) and not (run[-1].text == "," and after.kind is Kind.WORD)


def _is_ship_number(sentence: Sentence, index: int, run: list[Token]) -> bool:
    """The 18 of "HAI XING 18 / 2703S". With no voyage after it, it may be the voyage."""
    token, link, voyage = (at(sentence.tokens, index + step) for step in range(3))
    numbered = bool(run) and token.kind is Kind.NUMBER and token.text.isdecimal() and not token.measure
    if not numbered or run[-1].kind is not Kind.WORD:
        return False
    if link.text in forms("voyage_prefix") or link.text == "/":
        link = at(sentence.tokens, index + 3) if voyage.text == "." else voyage
    return HEADED_VOYAGE.fullmatch(sentence.source.text, max(link.start, 0), max(link.end, 0)) is not None


def _joins(token: Token, *, address: bool) -> bool:
    if address and "and" in token.tags:
        return False
    if token.text in ("-", "'") or "name_link" in token.tags:
        return True
    return address and (token.text in (",", "(", ")", ".") or bool(token.tags & {"site", "at"}))


def _is_word_of_name(sentence: Sentence, index: int) -> bool:
    """In "NORDIC SWIFT" and "ESTRELLA DEL MAR", a label with no value or a month with no day is part of the name."""
    token, after = sentence.tokens[index], at(sentence.tokens, index + 1)
    if not is_capitalised(sentence, token) or IS_HAN.match(token.text) or token.tags & _NEVER:
        return False
    if "carrier" in token.tags:
        return after.text != ":"
    labels = {tag for hit in (*sentence.labels, *sentence.cues) if hit.start == token.start for tag in hit.tags}
    if not (labels == {"other_identifier"} or (not labels and means_any(token.tags, "months", "weekdays"))):
        return False
    closes = after.kind in (Kind.EDGE, Kind.GAP) or after.text in (",", "/", "(", *forms("voyage_prefix"))
    closes |= sentence.written(token).isupper() and sentence.written(after).islower()
    return closes or HEADED_VOYAGE.fullmatch(sentence.source.text, after.start, after.end) is not None


def _is_month_in_a_name(sentence: Sentence, index: int) -> bool:
    """As in "MAR DE LUZ" and "SUN TRADER". With a day beside it, it would have been read as a date."""
    token, after = sentence.tokens[index], at(sentence.tokens, index + 1)
    if token.kind is not Kind.WORD or not means_any(token.tags, "months", "weekdays"):
        return False
    in_capitals = sentence.written(token).isupper() and sentence.written(after).isupper()
    return in_capitals and (is_name(sentence, after) or "name_link" in after.tags) and not starts_other(sentence, after)


def _continues(sentence: Sentence, index: int, run: list[Token], *, address: bool) -> bool:
    token = sentence.tokens[index]
    if is_name(sentence, token) and not (run and starts_other(sentence, token)):
        return True
    if run and run[-1].text == "'" and run[-1].end == token.start and token.kind is Kind.WORD:
        return True  # Nuku'alofa
    if not address and (_is_month_in_a_name(sentence, index) or (run and _is_word_of_name(sentence, index))):
        return True
    if _is_address_number(sentence, index, run) if address else _is_ship_number(sentence, index, run):
        return True
    paired = is_name(sentence, at(sentence.tokens, index + 1)) and at(sentence.tokens, index + 2).text == ","
    return bool(run) and (_joins(token, address=address) or ("and" in token.tags and paired and len(run) == 1))


def _is_proper_article(sentence: Sentence, token: Token) -> bool:
    """As in "La Spezia" and "El Paso"."""
    return token.text in forms("name_article") and token.start > sentence.start and sentence.written(token).istitle()


def _tidy(sentence: Sentence, whole: list[Token]) -> list[Token]:
    run = trim(whole, frozenset({"name_link", "at"}))
    if run and run[0] is not whole[0] and _is_proper_article(sentence, whole[0]):
        run = whole[: whole.index(run[-1]) + 1]
    texts = [token.text for token in run]
    if "," in texts and IS_HAN.search("".join(texts)):
        return run[: texts.index(",")]
    if texts.count("(") > texts.count(")"):
        return trim(run[: texts.index("(")])
    return run


def proper_name(sentence: Sentence, first: int, *, address: bool = False) -> list[Token]:
    """The run of capitalised words from here. An address may have numbers, commas and words like "our yard at"."""
    if address:
        first = _after_lead(sentence, first)
    run: list[Token] = []
    for index in range(first, min(first + _LONGEST_NAME, len(sentence.tokens))):
        if not _continues(sentence, index, run, address=address):
            break
        run.append(sentence.tokens[index])
    run = _tidy(sentence, run) if run else run
    telling = any(is_name(sentence, token) and not token.tags & {"site", "article", "filler"} for token in run)
    return run if telling and (len(run) > 1 or len(run[0].text) > 1) else []
