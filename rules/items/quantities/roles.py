"""The roles that the words right next to a number give it."""

from rules.items.quantities.placing import COUNTED, EDGES, opens_item
from rules.items.spot import Spot, says, speaks, tagged
from rules.mentions.identifiers import is_part_code
from rules.mentions.lexicon import forms
from rules.mentions.tokens import Kind, Token, is_content

_DOCUMENT_LABELS = frozenset({"rfq_number", "po_number", "other_identifier"})
_OTHER_LABELS = frozenset(
    {"part_number", "other_number", "payment_terms", "target_price", "unit_price", "invoice_no", "deduction"}
)
_MOST_POSITION_DIGITS = 3
_TOO_MANY_PAPERS = 6
_MOST_STREET_WORDS = 3
_POSTCODE_DIGITS = 5
_NEAR_YEARS = range(2022, 2033)
_FOUNDING_YEARS = range(1851, 2022)


def is_pack(token: Token) -> bool:
    return bool(token.means("packs")) or token.means("units") in ("set", "pair")


def _is_one_pack(token: Token) -> bool:
    return token.measure == "pack" and token.value == 1


def _follows_pack(spot: Spot) -> bool:
    """As in "每箱 24" and "一箱24"."""
    before, earlier = spot.before, spot.near(-2)
    if is_pack(before) and ("each" in earlier.tags or says(earlier, "per")):
        return True
    if says(before, "packed") and (earlier.means("packs") or earlier.kind is not Kind.WORD or "filler" in earlier.tags):
        return True  # "每箱装24个", but not the suits of "西装200套".
    return _is_one_pack(before) and before.end == spot.token.start


def _precedes_pack(spot: Spot) -> bool:
    """As in "24 per box" and "25 kg bags"."""
    after, later = spot.after, spot.near(2)
    if says(after, "packed") or (_is_one_pack(after) and after.form == "spelled"):
        return True
    if "per" in after.tags and is_pack(later):
        return True
    if is_content(after) and "per" in later.tags and is_pack(spot.near(3)) and not opens_item(spot):
        return True
    return spot.token.measure == "bulk" and (is_pack(after) or (after.text == "-" and is_pack(later)))


def pack_count_before(spot: Spot) -> Token | None:
    """The 35 of "35 boxes nails of 1,000 pcs", seen from the 1,000."""
    names_another = is_content(spot.after) or "of" in spot.after.tags
    if spot.token.measure != "count" or "of" not in spot.before.tags or names_another:
        return None
    numbers = (each for each in reversed(spot.tokens[: spot.index]) if each.measure in COUNTED)
    outer = next(numbers, None)
    return outer if outer and outer.measure == "pack" and outer.clause == spot.token.clause else None


def _is_pack_size(spot: Spot) -> bool:
    token, before = spot.token, spot.before
    holder = spot.near(-3) if spot.near(-2).text in ("(", ".") else spot.near(-2)
    if is_pack(holder) or holder.measure == "pack" or holder.unit == "set":
        if "times" in before.tags and holder.kind is Kind.WORD and not token.measure:
            return False  # "Seal kit x 6"
        if before.text == "/" and token.unit and token.unit == holder.unit:
            return False  # "12 boxes / 60 boxes"
        if before.tags & {"of", "times"} or before.text in ("/", "@", "="):
            # "20 boxes of 5 ml syringes" and "12 cajas de 100 guantes" both leave the outer count as the quantity.
            return True
    if _follows_pack(spot) or _precedes_pack(spot) or pack_count_before(spot):
        return True
    apiece = bool(token.measure) and says(spot.after, "apiece")  # "8 drums, 200 l each"
    return apiece and any(each.measure == "pack" for each in spot.tokens[: spot.index])


def _counts_sized_things(spot: Spot) -> bool:
    """Whether the first number of "10 x 25 kg" is a count, unlike that of "Plate 10 x 25"."""
    sentence, token, times, size = spot.sentence, spot.token, spot.after, spot.near(2)
    if token.measure:
        return False
    if _is_pack_size(Spot(sentence, spot.index + 2)):
        return True
    spaced = times.start > token.end or size.start > times.end or size.measure == "bulk"
    if not (spaced and token.text.isdecimal() and opens_item(spot)):
        return False
    if not sentence.listed:
        return True
    if size.measure != "bulk" and any(map(is_content, spot.tokens[: spot.index])):
        return False
    counts = (Spot(sentence, index) for index, each in enumerate(spot.tokens) if each.measure in COUNTED)
    return all(map(_is_pack_size, counts))


def _is_factor(spot: Spot) -> bool:
    """One side of a size such as 40 x 200."""
    if spot.token.measure in COUNTED:
        return False
    left, right = spot.near(-2), spot.near(2)
    if "times" in spot.before.tags:
        # "Gasket 40 mm x 200" ends in a count only when nothing else in the line is one; that stays a doubt.
        size_code = left.kind is Kind.CODE and not is_part_code(left, spot.sentence.source.style)
        if left.kind is Kind.NUMBER or size_code:
            return True
    multiplied = "times" in spot.after.tags and right.kind is Kind.NUMBER and right.measure not in COUNTED
    return multiplied and not _counts_sized_things(spot)


def _is_named_position(spot: Spot) -> bool:
    """As in "item 3" and "lines 3 and 4", but not in ", no 3"."""
    word, before, earlier = spot.word_before, spot.before, spot.near(-2)
    negated = says(before, "negation") and (earlier.text == "," or says(earlier, "before_negation"))
    if "position" in word.tags and not negated and (before.text != ":" or spot.after.kind in EDGES):
        return True
    return earlier.role == "position" and says(before, "position_link") and not is_content(spot.after)


def _numbers_its_line(spot: Spot) -> bool:
    """As in "3. Hex bolts", or in the first cell of a row with a count in another."""
    sentence, tokens, token = spot.sentence, spot.tokens, spot.token
    first = 1 if tokens[0].text == "(" else 0
    if spot.index > first or len(token.text) > _MOST_POSITION_DIGITS:
        return False
    if spot.after.text in (".", ")", "、", ":"):
        # "(18) fire dampers" is a count, unless the lines run (1), (2), (3).
        earlier = sentence.previous.tokens[:2] if sentence.previous else []
        runs_on = token.value == 1 or any(each.value and each.value + 1 == token.value for each in earlier)
        return spot.index == 0 or runs_on or any(each.measure in COUNTED for each in tokens)
    return spot.after.kind is Kind.GAP and any(
        each.measure in COUNTED or tokens[index - 1].kind is Kind.GAP
        for index, each in enumerate(tokens)
        if index > spot.index and each.kind is Kind.NUMBER and each.measure not in ("spec", "period")
    )


def _is_position(spot: Spot) -> bool:
    token = spot.token
    whole = token.text.isdecimal() or token.form == "spelled"
    return whole and not token.measure and (_is_named_position(spot) or _numbers_its_line(spot))


def _is_unrounded(token: Token) -> bool:
    return token.text.isdecimal() and not token.text.endswith("00")


def _precedes_street(spot: Spot) -> bool:
    """As in "14 Mill Road" and "14 rue Pasteur"."""
    sentence = spot.sentence
    if "street" in spot.after.tags and sentence.source.style.language in forms("street_after_number_in"):
        return True
    for step in range(1, _MOST_STREET_WORDS + 1):
        word = spot.near(step)
        if not sentence.written(word)[:1].isupper():
            return False
        if "street" in word.tags and (step > 1 or says(word, "leading_street")):
            return True
        if word.kind is not Kind.WORD:
            return False
    return False


def _is_address(spot: Spot) -> bool:
    sentence, token, after = spot.sentence, spot.token, spot.after
    postcode = len(token.text) == _POSTCODE_DIGITS and _is_unrounded(token) and not sentence.bullet
    if postcode and after.kind is Kind.WORD and sentence.written(after).istitle():
        return True
    if _precedes_street(spot) or spot.word_before.text.endswith(tuple(forms("street_ending"))):
        return True
    return spot.index > 0 and "street" in spot.tokens[0].tags


def _counts_papers(spot: Spot) -> bool:
    """As in "2 copies of the data sheet"."""
    noun = spot.near(2) if "of" in spot.after.tags else spot.after
    few = (spot.token.value or 0) < _TOO_MANY_PAPERS
    return "paperwork" in noun.tags and few and not speaks(spot.sentence, "sample")


def _is_rate(spot: Spot) -> bool:
    """As in "500/month"."""
    return spot.after.text == "/" and spot.after.start == spot.token.end and bool(spot.near(2).means("periods"))


def _is_specified(spot: Spot) -> bool:
    """As in "size 10" and "EN 388", but not the Spanish "en 3 colores"."""
    word = spot.word_before
    if "spec_label" not in word.tags:
        return False
    if says(word, "standard_in_capitals"):
        return spot.sentence.written(word).isupper()
    return "filler" not in word.tags


def _is_labelled_otherwise(spot: Spot, label: frozenset[str]) -> bool:
    """As in "Part no. 4471". In "RFQ 2000 mugs" the label is not the number's."""
    if "times" in spot.after.tags:
        return False
    if label & _DOCUMENT_LABELS:
        return not (spot.token.measure or is_content(spot.after))
    return bool(label & _OTHER_LABELS)


def _is_serial(spot: Spot) -> bool:
    """A long, unrounded number that counts no noun, or that numbers a party, as in "vendor 204417"."""
    long = len(spot.token.text) >= _POSTCODE_DIGITS and _is_unrounded(spot.token)
    if long and any(hit.end == spot.before.end for hit in tagged(spot.sentence.labels, "addressee")):
        return not spot.before.tags & {"to", "stop"}
    return long and not is_content(spot.after) and (not spot.sentence.listed or "link" in spot.near(-2).tags)


def _is_part_of_word(spot: Spot) -> bool:
    """As in "3D" and "5-ply"."""
    after, later = spot.after, spot.near(2)
    if after.start != spot.token.end:
        return False
    if after.kind is Kind.WORD:
        return after.text.isascii() and "times" not in after.tags
    return after.text in ("/", "-", ":") and later.kind is Kind.WORD and later.start == after.end


def _is_deadline(spot: Spot) -> bool:
    """As in "by 5", but not in "increase it by 5"."""
    return "deadline" in spot.word_before.tags and not is_content(spot.after) and not speaks(spot.sentence, "change")


def _is_background(spot: Spot) -> bool:
    """As in "40 staff", "our 12 vans" and "40 new staff"."""
    sentence, after = spot.sentence, spot.after
    if "background" in after.tags:
        # "We have 48 beds", but not "Please quote 48 beds".
        asked = any(hit.end == spot.before.end for hit in tagged(sentence.roles, "asking"))
        return not asked or "purpose" in spot.before.tags
    if "possessive" in spot.word_before.tags and is_content(after) and not speaks(sentence, "change"):
        return True
    described = after.kind is Kind.WORD and "background" in spot.near(2).tags and not sentence.listed
    return described and ("filler" in after.tags or not opens_item(spot))


def _is_year(spot: Spot) -> bool:
    text = spot.token.text
    if not (text.isdecimal() and len(text) == 4):
        return False
    since = "since" in spot.word_before.tags and not is_content(spot.after)
    return int(text) in _NEAR_YEARS or (since and int(text) in _FOUNDING_YEARS)


def _role_without_unit(spot: Spot, label: frozenset[str]) -> str:
    if _is_serial(spot) or ("addressee" in label and spot.before.text == ":"):
        return "reference"
    if _is_part_of_word(spot) or _is_deadline(spot):
        return "dimension"
    if _is_background(spot):
        return "background"
    if _is_year(spot):
        return "year"
    return "reference" if _is_address(spot) else ""


def plain_role(spot: Spot, label: frozenset[str]) -> str:
    """`label` holds the tags of the label that announces the number, if one does."""
    token, word = spot.token, spot.word_before
    if token.measure in ("spec", "period") or (word.end == token.start and (word.text == "%" or word.unit == "ft")):
        return "dimension"
    if _is_position(spot):
        return "position"
    if _is_pack_size(spot):
        return "pack"
    if "quantity" in label:
        return ""
    if _counts_papers(spot):
        return "background"
    if _is_rate(spot):
        return "forecast"
    if _is_factor(spot):
        return "dimension"
    if token.measure in COUNTED:
        return "pack" if "other_number" in label else ""
    if _is_specified(spot):
        return "dimension"
    if _is_labelled_otherwise(spot, label):
        return "reference"
    if token.measure:
        return "dimension" if says(spot.after, "attributive") else ""
    return _role_without_unit(spot, label)
