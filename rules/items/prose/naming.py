"""Finds the name that goes with a count, on either side of it, or with no count at all."""

from rules.document import Span
from rules.items.describe import code_in, describe, is_noun, name_in
from rules.items.quantities.roles import is_pack
from rules.items.spot import Spot, says, speaks, tagged
from rules.mentions.identifiers import is_part_code
from rules.mentions.lexicon import forms
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content
from rules.text import IS_HAN

_CLAUSE_OPENING = 4  # Tokens that show whether a comma starts a new clause.
_CODE_DISTANCE = 16  # Characters from a name to its code.
_MOST_WORDS_AFTER_CODE, _MOST_WORDS_BEFORE_CODE = 8, 3


def _moves_on(count: Spot) -> bool:
    """As in "500 pcs, we need them soon" and "500 pcs. and"."""
    if count.after.text == "," and not count.sentence.listed:
        opening = count.tokens[count.index + 1 :][:_CLAUSE_OPENING]
        if any(token.tags & {"prose", "possessive"} for token in opening):
            return True
    word = count.near(2) if count.after.text == "." else count.after
    return bool(word.tags & {"and", "or"})


def _pack_is_the_thing(count: Spot, first: Token) -> bool:
    """Whether the words after "2,000 bottles", which start with `first`, only describe the bottles."""
    link = count.after
    if link.text == "," or "purpose" in link.tags or says(link, "fitted_with"):
        return True
    # "Cajas de cartón" are boxes, but "cajas de guantes" are gloves: with the unit, the name is right either way.
    if says(link, "made_of") or ("material" in first.tags and not says(link, "filled_with")):
        return True
    # In a language that would put "de" before the contents, "botellas bordelesas" are a kind of bottle.
    terms = count.sentence.source.style.terms
    if link is first and any("of" in terms.tags(word) for word in forms("made_of")):
        return True
    if first.kind is Kind.WORD or "of" in link.tags:
        return False
    return first.role == "dimension" or not is_part_code(first, count.sentence.source.style)


def name_after(sentence: Sentence, count: Token, stop: int) -> list[Token]:
    """The name that follows a count. In "2,000 bottles, 500 ml" the unit is the thing itself."""
    spot = Spot.of(sentence, count)
    following = sentence.tokens[spot.index + 1 : stop]
    name = [] if _moves_on(spot) else name_in(sentence, following)
    packed = count.measure == "pack" or (count.unit == "set" and says(spot.after, "made_of"))
    if not packed or count.pack_size or IS_HAN.search(sentence.written(count)):
        return name
    if not name and "purpose" in spot.after.tags and is_content(spot.near(2)):
        name = name_in(sentence, following[1:])
    if name and _pack_is_the_thing(spot, name[0]):
        return [Token(Kind.WORD, count.part, count.unit_start, count.end, count.unit or ""), *name]
    return name


def _chinese_clause(sentence: Sentence, tokens: list[Token], count: Token) -> list[Token]:
    """The clause of a count, where it is long enough to be the name and holds no request."""
    clause = [token for token in tokens if token.clause == count.clause]
    if at(clause, 0).text == ")" and len(clause) == 1:  # The name stands before the brackets.
        opening = next((token.clause for token in reversed(tokens) if token.text == "("), 0)
        clause = [token for token in tokens if token.clause >= opening - 1]
    if sum(map(is_content, clause)) <= 2:
        return []
    asks = any(clause[0].start <= hit.start and hit.end <= count.start for hit in tagged(sentence.roles, "request"))
    return [] if asks else clause


def name_before(sentence: Sentence, start: int, count: Token) -> list[Token]:
    tokens = sentence.tokens[start : sentence.index_at(count.start)]
    if not tokens or (sentence.listed and (sentence.bullet or not speaks(sentence, "change"))):
        return name_in(sentence, tokens)
    chinese = IS_HAN.search(sentence.text)
    if chinese and (clause := _chinese_clause(sentence, tokens, count)):
        return name_in(sentence, clause)
    cues = tagged(sentence.roles, "request", "add", "change")
    asks = [hit.end for hit in cues if tokens[0].start <= hit.start < count.start]
    for end in reversed(asks):
        if name := name_in(sentence, [token for token in tokens if token.start >= end]):
            return name
    if asks:
        tokens = [token for token in tokens if token.start < asks[-1] and token.clause == count.clause]
    else:
        tokens = [token for token in tokens if token.clause >= count.clause - 1]
    # Words that no request introduces name the item only if they hold its code, or are a word or two after "for".
    trusted = start > 0 or chinese or "purpose" in at(tokens, 0).tags or code_in(sentence, tokens)
    return name_in(sentence, tokens) if trusted else []


def _names_a_thing(sentence: Sentence, tokens: list[Token]) -> bool:
    nouns = filter(is_noun, tokens)
    return any(not any(hit.start <= noun.start < hit.end for hit in sentence.labels) for noun in nouns)


def _is_introduced(sentence: Sentence, before: Token) -> bool:
    """As in "Spares: 20 seals" and "Service kit with 20 seals"."""
    if before.text == ":" or ("filler" in before.tags and "times" not in before.tags):
        return True
    return speaks(sentence, "request", "add") and not sentence.bullet


def count_leads(sentence: Sentence, group: list[Token], stop: int) -> bool:
    """Whether the count comes before the name of its item."""
    name = name_after(sentence, group[-1], stop)
    if not name:
        return False
    first, last = Spot.of(sentence, group[0]), Spot.of(sentence, group[-1])
    before = first.before
    after = last.near(2) if last.after.text == "." and last.token.measure else last.after
    amid_words = before.kind is Kind.WORD and "times" not in before.tags and is_content(after) and not after.tags
    if amid_words and not last.token.measure:
        return True
    if not _names_a_thing(sentence, name_before(sentence, 0, group[0])):
        return True
    if after.text == "(":
        return False
    direct = is_content(after) or bool(after.tags & {"of", "times", "article"}) or after.role in ("dimension", "pack")
    if not sentence.listed:
        return direct or ("filler" in after.tags and "stop" not in after.tags)
    if before.text in (":", "-") and code_in(sentence, sentence.tokens[: first.index]):
        return False
    unknown_word = any(is_content(token) and not token.tags for token in name)
    return direct and unknown_word and not is_pack(after) and _is_introduced(sentence, before)


def _words_around(tokens: list[Token], code: Token) -> list[Token]:
    """A code with the words after it, or else with those before it."""
    first = last = tokens.index(code)
    while is_content(at(tokens, last + 1)) and last - first < _MOST_WORDS_AFTER_CODE:
        last += 1
    if first == last:
        while (before := at(tokens, first - 1)).text == "(" or (
            is_content(before) and last - first < _MOST_WORDS_BEFORE_CODE
        ):
            first -= 1
    return tokens[first : last + 1]


def subject_of(sentence: Sentence) -> dict[str, Span]:
    """What a sentence with no quantity asks about: "Please quote the CP-08 canvas pouch"."""
    tokens = sentence.tokens
    code = code_in(sentence, tokens)
    for hit in reversed(tagged(sentence.roles, "request")):
        name = name_in(sentence, tokens[sentence.index_from(hit.end) :])
        if name and (code is None or code in name or 0 < code.start - name[-1].end < _CODE_DISTANCE):
            return describe(sentence, name, tokens)
    return describe(sentence, _words_around(tokens, code), tokens) if code else {}
