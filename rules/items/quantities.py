"""Gives each number its role, and says how much the rest look like requested quantities."""

from itertools import takewhile

from rules.document import Zone
from rules.facts.fact import announced, is_old
from rules.mentions.identifiers import is_part_code
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content

PERHAPS, PLACED, SURE = 1, 2, 3
CONTEXT_ROLES = ("cancelled", "past", "forecast", "minimum", "stock", "sample", "rival", "background")
_COUNTED = ("count", "pack")
_NOT_COUNTS = frozenset({"part_number", "other_identifier", "other_number", "payment_terms", "rfq_number", "po_number", "target_price", "unit_price", "invoice_no"})  # fmt: skip
_EDGES = (Kind.EDGE, Kind.GAP)


def is_pack(token: Token) -> bool:
    return bool(token.means("packs") or token.means("units") in ("set", "pair"))


def _word_before(tokens: list[Token], index: int) -> Token:
    """The token before this one, past the punctuation of a label."""
    index -= 1
    while at(tokens, index).text in (".", ":", "#", "°"):
        if tokens[index].text == "#":
            break
        index -= 1
    return at(tokens, index)


def _is_pack_size(tokens: list[Token], index: int) -> bool:
    token, before, after = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
    holder = at(tokens, index - 2 - (at(tokens, index - 2).text in ("(", ".")))
    inner = is_pack(holder) or holder.measure == "pack" or holder.unit == "set"
    if inner and "times" in before.tags and holder.kind is Kind.WORD and not token.measure:
        return False  # "Seal kit x 6"
    if inner and (before.tags & {"of", "times"} or before.text in ("/", "@", "=")):
        # "20 boxes of 5 ml syringes" and "12 cajas de 100 guantes" both leave the outer count as the quantity.
        return True
    if (is_pack(before) and "each" in at(tokens, index - 2).tags) or (is_pack(before) and at(tokens, index - 2).text == "per"):
        return True
    if after.text == "装" or before.text == "装" or (before.measure == "pack" and before.value == 1 and before.end == token.start) or ("per" in after.tags and is_pack(at(tokens, index + 2))) or (after.measure == "pack" and after.form == "spelled" and after.value == 1):
        return True
    if token.measure == "bulk" and (is_pack(after) or (after.text == "-" and is_pack(at(tokens, index + 2)))):
        return True
    return bool(token.measure) and after.text == "each" and any(each.measure == "pack" for each in tokens[:index])


def _opens_item(sentence: Sentence, index: int) -> bool:
    """Whether a number stands where an item's count would: first in a line, or after "quote", "and" and the like."""
    tokens = sentence.tokens
    spoken = verbs = False
    for back in range(index - 1, max(index - 8, -2), -1):
        before = at(tokens, back)
        if any(hit.start < before.end and before.start < hit.end and hit.tags & {"request", "add", "change"} for hit in sentence.roles):
            return True
        if before.kind in _EDGES or before.role == "position" or before.text in (":", "-", "*", "•", "·", ")", "、", ";", "]") or before.tags & {"and", "position"}:
            return not spoken or (sentence.question and not verbs)
        if before.text == "." and (at(tokens, back - 1).role == "position" or back <= 1):
            return True
        if "filler" not in before.tags:
            # "Dazu kämen 300 Schirme": one verb may stand between the cue and the count.
            if verbs or before.kind is not Kind.WORD or before.tags or sentence.written(before)[0].isupper() or back < index - 2 or not before.text.isascii():
                return False
            verbs = spoken = True
        spoken = spoken or "prose" in before.tags
    return False


def _is_dimension(sentence: Sentence, index: int) -> bool:
    tokens = sentence.tokens
    token, before, after = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
    if token.measure in _COUNTED:
        return False
    if "times" in before.tags:
        left = at(tokens, index - 2)
        if left.kind is Kind.NUMBER:
            # "Gasket 40 mm x 200" ends in a count only when nothing else in the line is one; that stays a doubt.
            return True
        if left.kind is Kind.CODE and not is_part_code(left, sentence.source.style):
            return True
    if "times" in after.tags and (right := at(tokens, index + 2)).kind is Kind.NUMBER and right.measure not in _COUNTED:
        counted = any(each.measure in _COUNTED and not _is_pack_size(tokens, i) for i, each in enumerate(tokens))
        packed = _is_pack_size(tokens, index + 2) and not token.measure
        spaced = after.start > token.end or right.start > after.end or right.measure == "bulk"
        leads = _opens_item(sentence, index) and not token.measure and spaced and token.text.isdecimal()
        named = any(is_content(each) for each in tokens[:index]) and sentence.listed and right.measure != "bulk"
        return not (packed or (leads and (not counted or not sentence.listed) and not named))
    return False


def _is_position(sentence: Sentence, index: int) -> bool:
    tokens = sentence.tokens
    token, after = tokens[index], at(tokens, index + 1)
    if token.measure or not token.text.isdecimal() and token.form != "spelled":
        return False
    before = _word_before(tokens, index)
    negation = before.text == "no" and at(tokens, index - 1) is before and at(tokens, index - 2).text in (",", "y")
    if "position" in before.tags and not negation and (at(tokens, index - 1).text != ":" or after.kind in _EDGES):
        return True
    if at(tokens, index - 2).role == "position" and at(tokens, index - 1).text in ("and", "und", "y", "et", "&", "to", "bis") and not is_content(after):
        return True
    if index > (tokens[0].text == "(") or len(token.text) > 3:
        return False
    if after.text in (".", ")", "、", ":"):
        # "(18) fire dampers" is a count, unless the lines run (1), (2), (3).
        earlier = sentence.previous.tokens[:2] if sentence.previous else []
        return index == 0 or token.value == 1 or any(each.value and each.value + 1 == token.value for each in earlier) or any(each.measure in _COUNTED for each in tokens)
    others = [each for each in tokens[index + 1 :] if each.kind is Kind.NUMBER and each.measure not in ("spec", "period")]
    return after.kind is Kind.GAP and any(each.measure in _COUNTED or at(tokens, tokens.index(each) - 1).kind is Kind.GAP for each in others)


def _is_address(sentence: Sentence, index: int) -> bool:
    tokens = sentence.tokens
    token = tokens[index]
    if token.measure:
        return False
    for step in (1, 2, 3):
        word = at(tokens, index + step)
        if "street" in word.tags and sentence.written(word)[0].isupper() and (step > 1 or word.text in ("rue", "avenue")) or (step == 1 and "street" in word.tags and sentence.source.style.language == "fr"):
            return True
        if word.kind is not Kind.WORD or not sentence.written(word)[0].isupper():
            break
    before, after = _word_before(tokens, index), at(tokens, index + 1)
    if len(token.text) == 5 and token.text.isdecimal() and token.text[-2:] != "00" and after.kind is Kind.WORD and sentence.written(after).istitle() and not sentence.bullet:
        return True  # A postcode and its town.
    return before.text.endswith(("straße", "strasse", "str", "weg", "platz", "allee")) or ("street" in tokens[0].tags and index > 0)


def _plain_role(sentence: Sentence, index: int, labels: dict[int, Hit]) -> str:
    """The roles that the words right next to a number give it."""
    tokens = sentence.tokens
    token, before, after = tokens[index], _word_before(tokens, index), at(tokens, index + 1)
    label = labels.get(index)
    if token.measure in ("spec", "period") or before.text == "%" and before.end == token.start:
        return "dimension"
    if _is_position(sentence, index):
        return "position"
    if _is_pack_size(tokens, index):
        return "pack"
    if label and "quantity" in label.tags:
        return ""
    if "paperwork" in at(tokens, index + 1 + ("of" in after.tags)).tags and (token.value or 0) < 6 and "sample" not in sentence.role_tags:
        return "background"
    if after.text == "/" and after.start == token.end and at(tokens, index + 2).means("periods"):
        return "forecast"
    if _is_dimension(sentence, index):
        return "dimension"
    if token.measure in _COUNTED:
        return "pack" if label and "other_number" in label.tags else ""
    if "spec_label" in before.tags and not (before.tags & {"filler"} and before.text != "en") and not (before.text == "en" and not sentence.written(before).isupper()):
        return "dimension"
    if "times" not in after.tags and label and label.tags & _NOT_COUNTS and not (label.tags & {"rfq_number", "po_number", "other_identifier"} and (token.measure or is_content(after))):
        return "reference"
    if token.measure:
        return "dimension" if after.text == "的" else ""
    if len(token.text) > 4 and token.text.isdecimal() and token.text[-2:] != "00" and not is_content(after) and (not sentence.listed or "link" in at(tokens, index - 2).tags) or (label and "addressee" in label.tags):
        return "reference"
    if after.kind is Kind.WORD and after.start == token.end and after.text.isascii() and "times" not in after.tags or "deadline" in before.tags and not is_content(after) and "change" not in sentence.role_tags:
        return "dimension"
    if after.text in ("/", "-", ":") and after.start == token.end and at(tokens, index + 2).kind is Kind.WORD and at(tokens, index + 2).start == after.end:
        return "dimension"
    if "background" in after.tags or ("possessive" in before.tags and is_content(after) and "change" not in sentence.role_tags) or (after.kind is Kind.WORD and "background" in at(tokens, index + 2).tags and not sentence.listed and ("filler" in after.tags or not _opens_item(sentence, index))):
        return "background"
    if token.text.isdecimal() and len(token.text) == 4 and (2022 <= int(token.text) <= 2032 or (1850 < int(token.text) < 2022 and "since" in before.tags and not is_content(after))):
        return "year"
    return "reference" if _is_address(sentence, index) else ""


def _context_role(sentence: Sentence, index: int) -> str:
    """The role that a number's clause gives it, or else the last clause before it that says anything."""
    tokens = sentence.tokens
    token = tokens[index]
    if Zone.STRUCK in sentence.source.part.zones_at(token.start):
        return "old"
    hits = [hit for hit in sentence.roles if hit.tags.intersection(("request", "add", "change", *CONTEXT_ROLES))]
    own = [hit for hit in hits if sentence.clause_of(hit) == token.clause]
    numbers = [each.start for each in tokens if each.kind is Kind.NUMBER and each is not token and each.measure in ("", *_COUNTED) and each.role in ("", *CONTEXT_ROLES)]
    ceiling = min((start for start in numbers if start > token.start), default=sentence.end)
    # "We have" and "has" say what the very next number is, and no more.
    last = max((each for each in tokens[:index] if each.role in ("stock", "background")), key=lambda each: each.start, default=None)
    runs_on = last is not None and ("and" in at(tokens, index - 1).tags or "and" in at(tokens, index - 2).tags or at(tokens, index - 1).text == ",")
    earlier = [hit for hit in hits if hit.start < token.start and (runs_on or not hit.tags & {"stock", "background"} or index - sentence.index_from(hit.end) < 5)]

    def role(hit: Hit) -> str:
        return next((name for name in CONTEXT_ROLES if name in hit.tags), "")

    asked = bool(earlier) and earlier[-1] in own and not role(earlier[-1])
    for hit in own:
        if token.end <= hit.start < ceiling and role(hit):
            distance = sentence.index_at(hit.start) - index
            adjacent = distance <= 2 + (role(hit) == "forecast") * 3 and role(hit) not in ("background", "rival") and not (role(hit) == "past" and asked)
            if adjacent or (not asked and not sentence.listed and role(hit) != "background"):
                return role(hit)
    if sentence.listed:
        near = [hit for hit in earlier if role(hit) and (index - sentence.index_from(hit.end) <= 3 or sentence.index_at(hit.start) <= 1)]
        return role(near[-1]) if near and (near[-1] is earlier[-1] or not sentence.bullet) and not asked else ""
    # "Last year we needed 500": a word of need does not undo what the start of its clause says.
    for hit in reversed(earlier):
        if role(hit):
            opens = any(each.kind is Kind.NUMBER for each in tokens[sentence.index_at(hit.start) : index]) or sentence.clause_of(hit) != token.clause
            if hit is earlier[-1] or (role(hit) in ("past", "forecast", "rival") and not opens and not any("add" in each.tags or "now" in each.tags for each in earlier if each.start > hit.start) and sentence.index_at(hit.start) <= 2):
                return role(hit)
            break
    return ""


def _strength(sentence: Sentence, index: int, labels: dict[int, Hit]) -> int:
    tokens = sentence.tokens
    token, before, after = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
    label = labels.get(index)
    if token.form == "spelled" and token.value == 1 and not token.text.isascii():
        return PLACED if sentence.listed and not is_content(after) else 0
    if token.measure in _COUNTED or (label and "quantity" in label.tags):
        return SURE
    if not token.measure and token.value is not None and token.value % 1:
        return 0
    if index == 1 and before.text == "(" and after.text == ")":
        return SURE
    if not token.measure and ("times" in after.tags or "times" in before.tags):
        return SURE if "times" in after.tags or not is_content(after) else PERHAPS
    follows = is_content(after) or "of" in after.tags or "filler" in after.tags and is_content(at(tokens, index + 2)) or after.role in ("dimension", "pack")
    if follows and _opens_item(sentence, index):
        return PLACED if token.form != "spelled" or token.value != 1 or sentence.role_tags & {"request"} and "of" not in after.tags else 0
    if follows and not sentence.listed and token.form != "spelled" and not any(each.strength >= PLACED for each in tokens[:index] if each.clause == token.clause):
        # A number, a name and an article's code: "1,080 modules of type GG-455".
        name = list(takewhile(lambda each: each.clause == token.clause and not each.tags & {"stop"} and each.measure not in _COUNTED, tokens[index + 1 : index + 10]))
        coded = any(is_part_code(each, sentence.source.style) for each in name)
        if coded and not any(is_part_code(each, sentence.source.style) or each.strength >= PLACED for each in tokens[max(index - 4, 0) : index]) and "filler" in before.tags | ({"filler"} if not is_content(before) or sentence.written(before).islower() else set()):
            return PLACED
    closes = after.kind in _EDGES or after.text in (",", ";", "(", ".", "-", "@", "。") or after.kind is Kind.AMOUNT
    if closes and not token.measure and token.form != "spelled" and any(0 <= token.start - hit.end < 2 and "request" in hit.tags for hit in sentence.roles):
        return PLACED
    large = token.unit in ("t", "m2", "m3") or (token.unit in ("kg", "l", "m", "lb") and (token.value or 0) >= 250) or (not token.measure and token.end - token.start > len(token.text) and token.form != "spelled")
    if closes and large and "asking" in sentence.role_tags and before.text in (",", ":", "-", "("):
        return PLACED
    if sentence.listed and closes and (before.kind in _EDGES or before.text in ("-", ":", "=", ",", "(")) and token.form != "spelled":
        return PLACED if before.text not in (",", "(") or token.measure else PERHAPS
    if token.measure and (closes or not token.text.isascii() or not sentence.written(token).isascii()) and (sentence.listed or "request" in sentence.role_tags) and token.unit not in ("g", "ft"):
        return PERHAPS if sentence.written(token).isascii() else PLACED
    return 0 if token.form == "spelled" and ((token.value or 0) < 11) and not token.measure and "change" not in sentence.role_tags else PERHAPS


def _join_ranges(sentence: Sentence) -> None:
    """"300-400 pcs" is one quantity that nobody can price; "100/500/1000 pcs" are three."""
    tokens = sentence.tokens
    for index in range(len(tokens) - 3, -1, -1):
        low, link, high = tokens[index], at(tokens, index + 1), at(tokens, index + 2)
        if low.kind is Kind.NUMBER and high.kind is Kind.NUMBER and "range" in link.tags and not low.measure and low.value and high.value:
            lone = at(tokens, index - 1).kind is not Kind.NUMBER and not _word_before(tokens, index).tags & {"position", "spec_label", "times"}
            tight = link.start == low.end or link.text != "-" or _opens_item(sentence, index)
            if low.value < high.value <= low.value * 5 and lone and tight and not sentence.role_tags & {"change"}:
                low.values, low.end, low.form = (low.value, high.value), high.end, "range"
                low.unit, low.measure, low.unit_start = high.unit, high.measure, high.unit_start
                tokens[index + 1 : index + 3] = []
    sentence.__dict__.pop("_starts", None)


def _series(sentence: Sentence) -> list[list[Token]]:
    """Runs of numbers with only commas, slashes, "and" or "or" between them."""
    tokens, runs = sentence.tokens, list[list[Token]]()
    for index, token in enumerate(tokens):
        if token.kind is not Kind.NUMBER or token.role == "position" or (token.role == "pack" and token.measure != "count"):
            continue
        back = index - 1
        while index - back < 4 and (at(tokens, back).text in (",", "/", "、", "for", "at", "fur", "para", "pour") or at(tokens, back).tags & {"and", "or"}):
            back -= 1
        if runs and back < index - 1 and at(tokens, back) is runs[-1][-1]:
            runs[-1].append(token)
        else:
            runs.append([token])
    return [run for run in runs if len(run) > 1]


def weigh(sentence: Sentence) -> list[Token]:
    """Sets the role and strength of each number, and gives those that could be quantities."""
    if not any(token.kind is Kind.NUMBER for token in sentence.tokens):
        return []
    _join_ranges(sentence)
    tokens = sentence.tokens
    # In "a price for 150 belts" the label does not announce the number, though in "a quantity of 150" it does.
    labels = {
        index: hit
        for hit, index, plain in reversed(list(announced(sentence)))
        if plain or "quantity" in hit.tags or ((sentence.listed or len(at(tokens, index).text) > 3) and not hit.tags & {"unit_price", "other_number"} and not any("filler" in each.tags and each.text != "no" for each in sentence.within(hit.end, at(tokens, index).start)))
    }
    numbers = [(index, token) for index, token in enumerate(tokens) if token.kind is Kind.NUMBER]
    for index, token in numbers:
        token.role = token.role or _plain_role(sentence, index, labels)
    for index, token in numbers:
        if token.role == "pack" and (outer := next((each for each in reversed(tokens[max(index - 3, 0) : index]) if each.kind is Kind.NUMBER), None)):
            outer.pack_size = token.value
        if not token.role:
            token.strength = _strength(sentence, index, labels)
            token.role = "old" if is_old(sentence, index) else _context_role(sentence, index)
    for run in _series(sentence):
        first, last = run[0], run[-1]
        if first.role == "pack" and all(token.unit == first.unit and not token.role for token in run[1:]):
            first.role = ""
        if first.role in ("dimension", "reference") and not first.measure or last.role == "dimension" and last.measure:
            for token in run:
                if not token.measure and (first.role or all(not each.measure for each in run[:-1])):
                    token.role = "dimension"
        elif all(token.role == last.role and token.unit in (None, last.unit) for token in run):
            rising = all((a.value or 0) < (b.value or 0) for a, b in zip(run, run[1:], strict=False))
            if rising and (max(token.strength for token in run) >= PLACED or "breaks" in sentence.role_tags or _opens_item(sentence, tokens.index(first)) and "request" in sentence.role_tags):
                for each in tokens[: tokens.index(first)]:
                    each.role = "total" if each.value == len(run) and not each.measure else each.role  # "At 3 levels: ..."
                for token in run:
                    token.strength, token.unit, token.form = SURE, last.unit, token.form or "break"
    return [token for _, token in numbers if token.strength]
