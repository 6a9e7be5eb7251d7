"""Finds the name, code and colour of an item among the words around its quantity."""

import re

from rules.document import Span
from rules.facts.fact import announced, rest_of_field, trim
from rules.items.colors import OPENERS, colors_in
from rules.items.spot import Spot, says, tagged
from rules.mentions.identifiers import is_part_code
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content, spanning
from rules.text import IS_HAN

_LOOSE_ENDS = frozenset({"and", "or", "times", "stop", "prose"})
_LOOSE_BESIDE_CODE = _LOOSE_ENDS | {"filler", "of"}
_LOOSE = _LOOSE_BESIDE_CODE | {"position"}
_ITEM_LABELS = ("colors", "target_price", "unit_price", "quantity", "other_number")
_FIELD_LABELS = (*_ITEM_LABELS, "delivery_date", "destination", "respond_by", "payment_terms")
_DOCUMENT_LABELS = frozenset({"rfq_number", "other_identifier", "po_number"})
_PUNCTUATION = (Kind.MARK, Kind.GAP)
SHORTEST_CODE = 4
_ARTICLE = re.compile(r"\w+-[\w./-]+|\w*\d{5}[\w./]*|[A-Z]{2,}\d{4}\w*|[A-Z0-9]{7,}|\d{4}[A-Z]{2}\w*")
# Fractions, ratios and sizes: 5-1/4, 28-6-6, 700x28-32, 208-l-drum.
_MEASURED = re.compile(r"\d{1,3}(?:[./-]\d{1,3})*(?:[x/].*|-[a-z].*|[A-Z]-\d\d)?")


def _in_hit(sentence: Sentence, token: Token, *tags: str) -> bool:
    """Whether the token is part of a cue or label with one of these tags."""
    for hit in (*sentence.roles, *sentence.labels):
        if hit.start <= token.start < hit.end and token.end <= hit.end + 1 and not hit.tags.isdisjoint(tags):
            return True
    return False


def _could_be_code(token: Token) -> bool:
    digits = token.kind is Kind.NUMBER and token.text.isdecimal() and token.measure in ("", "spec")
    return token.kind is Kind.CODE or (digits and len(token.text) >= SHORTEST_CODE)


def _is_other_code(sentence: Sentence, token: Token) -> bool:
    """A code that starts with a label, as RFQ-4471 does, or that follows "DIN", "CAS" or "grade"."""
    if any(hit.start == token.start and hit.end - hit.start > 2 for hit in tagged(sentence.labels, *_DOCUMENT_LABELS)):
        return True
    before = Spot.of(sentence, token).before
    return bool(before.tags & {"standard", "spec_label"}) and "filler" not in before.tags and len(before.text) > 1


def _goes_on(spot: Spot) -> bool:
    """Whether a labelled number is only the start of a code, as in "type 1300 R 010"."""
    after = spot.after
    shouted = after.kind is Kind.WORD and spot.sentence.written(after).isupper() and len(after.text) < SHORTEST_CODE
    return spot.token.kind is Kind.NUMBER and (shouted or after.kind is Kind.CODE) and spot.near(2).kind is Kind.CODE


def _turns_to_another(token: Token) -> bool:
    """As "for", "with" and "on" do, unlike "of" and "in"."""
    return bool(token.tags & {"filler", "stop", "deadline"}) and not token.tags & {"of", "in_color", "article"}


def _is_own_code(sentence: Sentence, code: Token, name: list[Token]) -> bool:
    """With no label, a grade (42CrMo4), a size (315/70) or the machine that a part is for looks much the same."""
    spot, written = Spot.of(sentence, code), sentence.written(code)
    if any("part_number" in hit.tags and at(sentence.tokens, index) is code for hit, index, _ in announced(sentence)):
        return not _goes_on(spot)
    if name and code.start < name[0].start and any("possessive" in spot.near(step).tags for step in (-1, -2)):
        return False
    between = sentence.within(name[0].start, code.start) if name else []
    if any(map(_turns_to_another, between)) and (spot.before.text not in OPENERS or spot.after.text.isalpha()):
        return False
    if _MEASURED.fullmatch(written) or (len(name) > 1 and written not in (written.upper(), written.lower())):
        return False
    leads = not name or (code is name[0] and (len(name) == 1 or written[0].isalpha()))
    return leads or bool(_ARTICLE.fullmatch(written.upper()))


def code_in(sentence: Sentence, tokens: list[Token]) -> Token | None:
    """The labelled code among some tokens, or else the one code that may be an article's."""
    if not tokens:
        return None
    labelled: dict[Token, frozenset[str]] = {}
    for hit, index, _ in announced(sentence):
        token = at(sentence.tokens, index)
        if tokens[0].start <= token.start < tokens[-1].end and _could_be_code(token):
            labelled.setdefault(token, hit.tags)
    for token, tags in labelled.items():
        if "part_number" in tags:
            return token
    codes = [
        token
        for token in tokens
        if token.kind is Kind.CODE
        and is_part_code(token, sentence.source.style)
        and _DOCUMENT_LABELS.isdisjoint(labelled.get(token, ()))
        and not _is_other_code(sentence, token)
    ]
    return codes[0] if len({token.text for token in codes}) == 1 else None


def _is_outside_names(sentence: Sentence, token: Token, before: Token) -> bool:
    """A price, a date, a trade term or another count."""
    if token.kind in (Kind.AMOUNT, Kind.NOISE) or token.text in ("@", "?", "。", ";"):
        return True
    if token.means("incoterms") and sentence.written(token).isupper():
        return True
    if token.kind is Kind.DATE:
        return token.form != "relative"
    if token.kind is not Kind.NUMBER or not token.strength:
        return False
    if token.role:
        return token.role not in ("dimension", "pack")
    return before.text == "," and not sentence.listed and not token.measure


def _opens_remark(sentence: Sentence, token: Token) -> bool:
    """As in ", colour: red" and "(last ordered in May)"."""
    if any(hit.start == token.start for hit in tagged(sentence.labels, *_FIELD_LABELS)):
        return True
    return _in_hit(sentence, token, "cancelled", "past", "forecast", "target")


def _joins_a_compound(sentence: Sentence, tokens: list[Token], index: int) -> bool:
    """As in "huile pour engrenages". Before an article, a name or a term, "for" goes on to something else."""
    before, after = at(tokens, index - 1), at(tokens, index + 1)
    if "purpose" not in tokens[index].tags or before.kind is not Kind.WORD or after.kind is not Kind.WORD or after.tags:
        return False
    is_term = any(hit.start <= after.start < hit.end for hit in (*sentence.cues, *sentence.labels, *sentence.roles))
    return sentence.written(after).islower() and not is_term


def _ends_name(sentence: Sentence, tokens: list[Token], index: int) -> bool:
    """Whether the words go on to something else, once a name has begun."""
    token, before = tokens[index], at(tokens, index - 1)
    opens = before.kind is Kind.GAP or before.text in OPENERS or before.text == "."
    if opens and _opens_remark(sentence, token):
        return True
    if sentence.listed and not IS_HAN.match(token.text):
        return (opens and "prose" in token.tags) or says(token, "please")
    if _joins_a_compound(sentence, tokens, index):
        return False
    if "stop" in token.tags:
        return not (says(token, "conforming") and "standard" in at(tokens, index + 1).tags)  # "Bolts to DIN 933"
    if before.text in (",", "-") and IS_HAN.match(token.text):
        return not _in_hit(sentence, token, "part_number")
    if not opens or before.text == "(":
        return False
    return bool(token.tags & {"prose", "and"}) or any(hit.start == token.start for hit in sentence.cues)


def _precedes_name(sentence: Sentence, tokens: list[Token], index: int) -> bool:
    """Punctuation, small words, a line number such as "3" or "b)", a pack size, or a label."""
    token, after = tokens[index], at(tokens, index + 1)
    if token.kind in _PUNCTUATION or token.tags & _LOOSE or token.role == "position":
        return True
    if token.role == "pack" and token.measure != "pack" and "of" in at(tokens, index - 1).tags:
        return True
    marked = sentence.bullet and after.text in (")", "、") and token is sentence.tokens[0]
    lettered = marked or (after.text == "." and sentence.written(token).islower())
    if index == 0 and len(token.text) == 1 and lettered:
        return True
    labels = tagged(sentence.labels, "product", "quantity")
    return any(hit.start <= token.start < hit.end for hit in labels) and not is_content(after)


def _turns_away(token: Token, before: Token) -> bool:
    """In "500 delivered to Leeds" no name is coming."""
    return "stop" in token.tags and ("filler" not in token.tags or "deadline" in token.tags or before.text == ",")


def _balanced(tokens: list[Token]) -> list[Token]:
    """Without what lies beyond a bracket that has no partner."""
    texts = [token.text for token in tokens]
    if texts.count("(") > texts.count(")"):
        return tokens[: len(texts) - 1 - texts[::-1].index("(")]
    if texts.count(")") > texts.count("(") and any(map(is_content, rest := tokens[texts.index(")") :])):
        return trim(rest, _LOOSE)
    return tokens


def _trails_name(sentence: Sentence, token: Token) -> bool:
    """A small word or a label. The "A" of "type A" is neither."""
    letter = len(token.text) == 1 and sentence.written(token).isupper()
    return ("filler" in token.tags and not letter) or _in_hit(sentence, token, "quantity", "target_price")


def _names_something(sentence: Sentence, token: Token) -> bool:
    if token.kind is Kind.CODE:
        return True
    if "background" in token.tags and not sentence.bullet:
        return False  # "The parts below", "line items"
    return is_content(token) and not _in_hit(sentence, token, "request", "add", "change", "breaks", "total", "past")


def name_in(sentence: Sentence, tokens: list[Token]) -> list[Token]:
    """The first stretch of these tokens that names a thing."""
    first = 0
    while first < len(tokens) and _precedes_name(sentence, tokens, first):
        if not sentence.listed and _turns_away(tokens[first], at(tokens, first - 1)):
            return []
        first += 1
    last, begun = first, False
    while last < len(tokens):
        if _is_outside_names(sentence, tokens[last], at(tokens, last - 1)):
            break
        if begun and _ends_name(sentence, tokens, last):
            break
        begun = begun or is_content(tokens[last])
        last += 1
    name = trim(_balanced(tokens[first:last]), _LOOSE_ENDS)
    while name and _trails_name(sentence, name[-1]):
        name = trim(name[:-1])
    return name if any(_names_something(sentence, token) for token in name) else []


def _introduces_code(sentence: Sentence, token: Token) -> bool:
    if token.kind in _PUNCTUATION or token.tags & {"link", "article"}:
        return True
    return _in_hit(sentence, token, "part_number")


def _without_code(sentence: Sentence, name: list[Token], code: Token) -> list[Token]:
    """A name without the code, and its label, at either end."""
    if code not in name:
        return name
    label = place = name.index(code)
    while label and _introduces_code(sentence, name[label - 1]):
        label -= 1
    head, tail = trim(name[:label], _LOOSE_BESIDE_CODE), trim(name[place + 1 :], _LOOSE_BESIDE_CODE)
    if not any(map(is_content, head)):
        return tail
    set_apart = label < place - 1 or at(name, place + 1).text in (",", ")")
    return head if set_apart or not any(map(is_content, tail)) else name


def _labelled_name(sentence: Sentence, region: list[Token]) -> list[Token]:
    for hit, index, plain in announced(sentence):
        value = rest_of_field(sentence, index) if plain and "product" in hit.tags else []
        if value and value[0] in region and (name := name_in(sentence, value)):
            return name
    return []


def is_noun(token: Token) -> bool:
    """A word, unlike a code, that could name a thing."""
    return token.kind is Kind.WORD and is_content(token)


def describe(sentence: Sentence, name: list[Token], region: list[Token]) -> dict[str, Span]:
    values: dict[str, Span] = {}
    code = code_in(sentence, region)
    if code and not _is_own_code(sentence, code, name):
        code = None
    if code:
        values["part_number"] = code.span
        name = _without_code(sentence, name, code)
    if colors := colors_in(sentence, region):
        values["colors"] = spanning(colors)
        if colors[0] in name[1:] and colors[-1] is name[-1]:
            name = trim(name[: name.index(colors[0])], _LOOSE)
    name = name or _labelled_name(sentence, region)
    nouns = (token for token in name if is_noun(token) and not _in_hit(sentence, token, "part_number"))
    if (name and not code) or any("color" not in token.tags for token in nouns):
        values["product"] = spanning(name)
    return values
