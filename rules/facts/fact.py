"""A statement about a field, and the ways in which a label binds a value."""

from collections.abc import Iterator
from dataclasses import dataclass

from config.schema import Schema
from rules.document import Span, Zone
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at
from rules.text import words

OTHER = "other"
HINT, CUE, LOOSE_LABEL, LABEL = 1, 2, 3, 4  # A hint can support a reader's value, but is too weak to be read as one.
FAMILIES = {"awb": "identifier", "containers": "identifier"}


@dataclass(eq=False)
class Fact:
    name: str  # A field, or OTHER for something that is no field of the schema.
    family: str
    span: Span
    sentence: Sentence
    strength: int
    key: str = ""  # Equal for equal values.
    old: bool = False  # The mail itself replaces it.

    def __post_init__(self) -> None:
        self.key = self.key or " ".join(words(self.sentence.source.text[self.span.start : self.span.end]))

    @property
    def rank(self) -> tuple[bool, int, int]:
        quoted = Zone.QUOTED in self.sentence.zones
        return self.strength > HINT, -self.sentence.voice - 1 if quoted else 0, self.strength


def family_of(field_type: str) -> str:
    return FAMILIES.get(field_type, field_type)


def concept(tags: frozenset[str], schema: Schema, family: str) -> str | None:
    """The field of this family that a label or cue stands for, or OTHER if it stands for something else."""
    for name, spec in schema.fields.items():
        if name in tags and family_of(spec.type) == family:
            return name
    return OTHER if f"other_{family}" in tags else None


def bound(sentence: Sentence, hit: Hit) -> tuple[int, bool]:
    """The index of the token that a label announces, and whether a colon or cell edge makes that plain."""
    tokens, plain = sentence.tokens, False
    index = sentence.index_from(hit.end)
    for _ in range(8):
        token = at(tokens, index)
        if token.text == "(" and (close := next((i for i in range(index, index + 6) if at(tokens, i).text == ")"), 0)):
            if at(tokens, close + 1).text == ":" or at(tokens, close + 1).kind is Kind.GAP:
                index = close
        elif token.kind is Kind.GAP or token.text in (":", "=", "]", ">"):
            plain = True
        elif not (token.text in (".", "-", "(", "[", '"', "°", "#") or ("link" in token.tags and not plain)):
            break
        index += 1
    return index, plain


def announced(sentence: Sentence) -> Iterator[tuple[Hit, int, bool]]:
    """Each label of a sentence, or the one above it, with the token that it announces."""
    if sentence.heading:
        yield sentence.heading, 0, True
    taken = 0
    for hit in sentence.labels:
        index, plain = bound(sentence, hit)
        between = sentence.tokens[sentence.index_from(hit.end) : index]
        across = any(token.kind is Kind.GAP for token in between)
        # In "Carrier | Acme Line | Vessel", the word "Line" is part of a value, and labels nothing.
        if hit.start < taken and across and not any(token.text == ":" for token in between):
            continue
        if plain and hit.start >= taken:
            taken = next((token.start for token in sentence.tokens[index:] if token.kind is Kind.GAP), 0)
        yield hit, index, plain


def rest_of_field(sentence: Sentence, index: int) -> list[Token]:
    """The tokens from here to the end of the cell or sentence, or to the next label with a colon."""
    tokens = sentence.tokens
    stop = next((i for i in range(index, len(tokens)) if tokens[i].kind is Kind.GAP), len(tokens))
    for hit in sentence.labels:
        first = sentence.index_at(hit.start)
        if index < first < stop and any(at(tokens, i).text == ":" for i in range(first, bound(sentence, hit)[0])):
            stop = first
    return trim(tokens[index:stop])


def trim(tokens: list[Token], loose: frozenset[str] = frozenset()) -> list[Token]:
    """Without the punctuation, and words with these tags, at either end. Brackets stay balanced."""

    def is_loose(token: Token) -> bool:
        return token.kind is Kind.GAP or bool(token.tags & loose) or (token.kind is Kind.MARK and token.text not in "%\"'°#")

    first, last = 0, len(tokens)
    while first < last and is_loose(tokens[first]):
        first += 1
    while first < last and is_loose(tokens[last - 1]):
        inside = [token.text for token in tokens[first:last]]
        if inside[-1] == ")" and inside.count("(") >= inside.count(")"):
            break
        last -= 1
    return tokens[first:last]


def is_old(sentence: Sentence, index: int) -> bool:
    """Whether the sentence gives the token as a value that no longer holds."""
    tokens = sentence.tokens
    token = tokens[index]
    if Zone.STRUCK in sentence.source.part.zones_at(token.start):
        return True
    for hit in sentence.roles:
        first = sentence.index_from(hit.end)
        between = tokens[first:index]
        if hit.end <= token.start and hit.tags & {"old", "instead"}:
            linked = all(each.tags & {"link", "article"} or each.text == ":" or ("instead" in hit.tags and each.kind is Kind.WORD and not each.tags & {"to", "prose"}) for each in between)
            if tokens[first - 1].end == hit.end and len(between) < 4 and linked:
                return True
        elif "earlier" in hit.tags and sentence.clause_of(hit) == token.clause:
            near = between if hit.end <= token.start else tokens[index + 1 : first]
            renewed = any(hit.end <= later.start < token.start and later.tags & {"change", "delay"} for later in sentence.roles)
            if not renewed and not any(each.kind is token.kind for each in near) and (hit.end <= token.start or len(near) < 3):
                return True
    if "from" in at(tokens, index - 1).tags and token.measure and any(each.unit == token.unit and "to" in at(tokens, index + step).tags for step, each in enumerate(tokens[index + 1 : index + 5])):
        return True
    following = index + 1 + (at(tokens, index + 1).text in ("-", "="))
    arrow = "to" in at(tokens, following).tags and not at(tokens, following).text[0].isalpha()
    moves = "to" in at(tokens, following).tags and sentence.role_tags & {"change", "delay"}
    changes = any("change" in hit.tags and hit.start == at(tokens, following).start for hit in sentence.roles)
    ahead = [each.kind for each in tokens[following : following + 5] if each.kind is not Kind.WORD]
    return bool(arrow or moves or (changes and not token.text.isascii()) or (changes and "from" in at(tokens, index - 1).tags)) and ahead[arrow : arrow + 1] == [token.kind]
