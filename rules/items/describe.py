"""Finds the name, code and colour of an item among the words around its quantity."""

from rules.document import Span
from rules.facts.fact import announced, rest_of_field, trim
from rules.mentions.identifiers import is_part_code
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content, spanning
from rules.text import IS_HAN

_LOOSE = frozenset({"filler", "and", "or", "times", "of", "stop", "prose", "position"})
_FIELD_LABELS = frozenset({"colors", "target_price", "unit_price", "quantity", "delivery_date", "destination", "other_number", "respond_by", "payment_terms"})  # fmt: skip
_OPENERS = (",", "(", "-", ":", "/", "、")


def _in_hit(sentence: Sentence, token: Token, *tags: str) -> bool:
    return any(hit.start <= token.start and token.end <= hit.end + 1 and token.start < hit.end and hit.tags.intersection(tags) for hit in (*sentence.roles, *sentence.labels))


def _is_specified(before: Token) -> bool:
    """After "DIN", "CAS" or "grade", a code is no article's own."""
    return bool(before.tags & {"standard", "spec_label"}) and "filler" not in before.tags and len(before.text) > 1


def code_in(sentence: Sentence, tokens: list[Token]) -> Token | None:
    """The labelled code among some tokens, or else the one code that can only be an article's."""
    if not tokens:
        return None
    labelled = {}
    for hit, index, _ in announced(sentence):
        token = at(sentence.tokens, index)
        number = token.kind is Kind.NUMBER and len(token.text) > 3 and token.measure in ("", "spec") and token.text.isdecimal()
        if tokens[0].start <= token.start < tokens[-1].end and (token.kind is Kind.CODE or number):
            labelled.setdefault(token, hit.tags)
    for token, tags in labelled.items():
        if "part_number" in tags:
            return token
    style, foreign = sentence.source.style, {"rfq_number", "other_identifier", "po_number"}
    codes = [
        token
        for token in tokens
        if is_part_code(token, style)
        and not labelled.get(token, frozenset()) & foreign
        and not any(hit.start == token.start and hit.tags & foreign and hit.end - hit.start > 2 for hit in sentence.labels)
        and not _is_specified(at(sentence.tokens, sentence.index_at(token.start) - 1))
    ]
    return codes[0] if len({token.text for token in codes}) == 1 else None


def colors_in(sentence: Sentence, tokens: list[Token]) -> list[Token]:
    """Colours that stand by themselves or after "in". In "black pepper" the colour is part of the name."""
    whole = sentence.tokens
    labelled = {index for hit, index, _ in announced(sentence) if "colors" in hit.tags}
    for index in sorted(labelled):
        named = [token for token in whole[index : index + 5] if token.clause == whole[index].clause]
        counted = at(whole, index - 2).kind is Kind.NUMBER or at(whole, index - 1).kind is Kind.NUMBER or at(whole, index - 2).text == "-"
        if 0 < len(named) < 4 and named[0] in tokens and not counted and all(token.kind is Kind.WORD and is_content(token) for token in named):
            if at(whole, index - 1).text == ":" or at(whole, index - 2).text == ",":
                return named
    for token in tokens:
        if "color" not in token.tags:
            continue
        first = last = sentence.index_at(token.start)
        first -= "shade" in at(whole, first - 1).tags
        while at(whole, last + 1).tags & {"color", "shade"} or (
            (at(whole, last + 1).tags & {"and", "or"} or at(whole, last + 1).text in ("/", ",")) and at(whole, last + 2).tags & {"color", "shade"}
        ):
            last += 1
        before, after = at(whole, first - 1), at(whole, last + 1)
        opened = before.kind is Kind.GAP or before.text in _OPENERS or "in_color" in before.tags
        if (first in labelled or opened) and (not is_content(after) or after.text in ("only", "ral") or first in labelled):
            return whole[first : last + 1]
    return []


def _ends_name(sentence: Sentence, tokens: list[Token], index: int, named: bool) -> bool:
    token, before = tokens[index], at(tokens, index - 1)
    if token.kind in (Kind.AMOUNT, Kind.NOISE) or token.text in ("@", "?", "。", ";") or token.means("incoterms") and sentence.written(token).isupper():
        return True
    if token.kind is Kind.DATE and token.form != "relative":
        return True
    if token.kind is Kind.NUMBER and token.strength and (token.role not in ("", "dimension", "pack") or (not sentence.listed and before.text == "," and not token.role and not token.measure)):
        return True
    if not named:
        return False
    opens = before.kind is Kind.GAP or before.text in _OPENERS or before.text == "."
    if opens and any(hit.start == token.start and hit.tags & _FIELD_LABELS for hit in sentence.labels):
        return True
    if opens and _in_hit(sentence, token, "cancelled", "past", "forecast", "target"):
        return True
    if sentence.listed and not IS_HAN.match(token.text):
        return bool(opens and token.tags & {"prose"}) or token.text in ("please", "pls", "bitte", "svp")
    if "stop" in token.tags:
        return not (token.text in ("an", "nach", "zu", "to") and at(tokens, index + 1).tags & {"standard"})
    if before.text in (",", "-") and IS_HAN.match(token.text):
        return not _in_hit(sentence, token, "part_number")
    return opens and before.text != "(" and bool(token.tags & {"prose", "and"} or any(hit.start == token.start for hit in sentence.cues))


def _balanced(tokens: list[Token]) -> list[Token]:
    """Without what lies beyond a bracket that has no partner."""
    texts = [token.text for token in tokens]
    if texts.count("(") > texts.count(")"):
        return tokens[: len(texts) - 1 - texts[::-1].index("(")]
    if texts.count(")") > texts.count("(") and any(map(is_content, rest := tokens[texts.index(")") :])):
        return trim(rest, _LOOSE)
    return tokens


def name_in(sentence: Sentence, tokens: list[Token]) -> list[Token]:
    """The first stretch of these tokens that names a thing."""
    first = 0
    while first < len(tokens):
        token = tokens[first]
        label = any(hit.start <= token.start < hit.end and hit.tags & {"product", "quantity"} for hit in sentence.labels) and not is_content(at(tokens, first + 1))
        skips = token.role == "position" or token.role == "pack" and at(tokens, first - 1).tags & {"of"} or token.tags & _LOOSE or label
        if (token.kind in (Kind.MARK, Kind.GAP) or skips or (first == 0 and sentence.bullet and len(token.text) == 1 and at(tokens, 1).text == ")")):
            if not sentence.listed and "stop" in token.tags and ("filler" not in token.tags or "deadline" in token.tags or at(tokens, first - 1).text == ","):
                return []
            first += 1
        else:
            break
    last, named = first, False
    while last < len(tokens) and not _ends_name(sentence, tokens, last, named):
        named = named or is_content(tokens[last])
        last += 1
    name = _balanced(tokens[first:last])
    name = trim(name, _LOOSE - {"position", "filler", "of"})
    while name and (name[-1].tags & {"filler"} and not (len(name[-1].text) == 1 and sentence.written(name[-1]).isupper()) or _in_hit(sentence, name[-1], "quantity", "target_price")):
        name = trim(name[:-1])
    return name if any(is_content(token) and not _in_hit(sentence, token, "request", "add", "change", "breaks", "total") or token.kind is Kind.CODE for token in name) else []


def _without_code(sentence: Sentence, name: list[Token], code: Token) -> list[Token]:
    """A name without the code, and its label, at either end."""
    if code not in name:
        return name
    place = name.index(code)
    label = place
    while label and (name[label - 1].kind in (Kind.MARK, Kind.GAP) or name[label - 1].tags & {"link", "article"} or _in_hit(sentence, name[label - 1], "part_number")):
        label -= 1
    head, tail = trim(name[:label], _LOOSE - {"position"}), trim(name[place + 1 :], _LOOSE - {"position"})
    if not any(map(is_content, head)):
        return tail
    return head if not any(map(is_content, tail)) or label < place - 1 or at(name, place + 1).text in (",", ")") else name


def describe(sentence: Sentence, name: list[Token], region: list[Token]) -> dict[str, Span]:
    values: dict[str, Span] = {}
    if code := code_in(sentence, region):
        values["part_number"] = code.span
        name = _without_code(sentence, name, code)
    if colors := colors_in(sentence, region):
        values["colors"] = spanning(colors)
        if colors[-1] is at(name, len(name) - 1) and colors[0] in name[1:]:
            name = trim(name[: name.index(colors[0])], _LOOSE)
    for hit, index, plain in announced(sentence):
        if plain and "product" in hit.tags and (value := rest_of_field(sentence, index)) and value[0] in region and not name:
            name = name_in(sentence, value)
    if any(token.kind is Kind.WORD and is_content(token) and "color" not in token.tags for token in name) or (name and not code):
        values["product"] = spanning(name)
    return values
