"""A statement about a field, and the ways in which a label binds a value."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, pairwise

from config.schema import Schema
from rules.document import Span, Zone
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Announcement, Sentence
from rules.mentions.tokens import Kind, Token, at
from rules.text import words

OTHER = "other"
HINT, CUE, LOOSE_LABEL, LABEL = 1, 2, 3, 4  # A hint can support a reader's value, but is too weak to be read as one.
FAMILIES = {"awb": "identifier", "containers": "identifier"}
_VALUE_MARKS = frozenset("%\"'°#")  # Punctuation that belongs to a value.
_NEAR = 3  # Tokens between a value and the words that call it old.
_CHANGE_LENGTH = 5  # Tokens from an old value to the new one.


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


def announced(sentence: Sentence) -> Iterator[Announcement]:
    return iter(sentence.announcements)


def rest_of_field(sentence: Sentence, index: int) -> list[Token]:
    """The tokens from here to the end of the cell or sentence, or to the next label with a colon."""
    tokens, stop = sentence.tokens, sentence.cell_end(index)
    for hit in sentence.labels:
        first = sentence.index_at(hit.start)
        if index < first < stop and any(token.text == ":" for token in tokens[first : sentence.bind(hit).place]):
            return trim(tokens[index:first])
    return trim(tokens[index:stop])


def trim(tokens: list[Token], loose: frozenset[str] = frozenset()) -> list[Token]:
    """Without the punctuation, and words with these tags, at either end. Brackets stay balanced."""

    def is_loose(token: Token) -> bool:
        if token.kind is Kind.MARK and token.text not in _VALUE_MARKS:
            return True
        return token.kind is Kind.GAP or not loose.isdisjoint(token.tags)

    kept = list(dropwhile(is_loose, tokens))
    while kept and is_loose(kept[-1]) and not _closes_bracket(kept):
        kept.pop()
    return kept


def _closes_bracket(tokens: list[Token]) -> bool:
    if tokens[-1].text != ")":
        return False
    texts = [token.text for token in tokens]
    return texts.count("(") >= texts.count(")")


def _is_denied(sentence: Sentence, hit: Hit, index: int) -> bool:
    """Such as "not 200" or "instead of the usual 200"."""

    def links(token: Token) -> bool:
        if token.tags & {"link", "article"} or token.text == ":":
            return True
        return "instead" in hit.tags and token.kind is Kind.WORD and not token.tags & {"to", "prose"}

    first = sentence.index_from(hit.end)
    if "position" in sentence.holder(hit).tags and any(0 < hit.start - label.end < _NEAR for label in sentence.labels):
        return False  # The "no" of "Booking no" is not the Spanish one.
    whole_words = sentence.tokens[first - 1].end == hit.end
    return whole_words and index - first <= _NEAR and all(map(links, sentence.tokens[first:index]))


def _was_said_earlier(sentence: Sentence, hit: Hit, index: int) -> bool:
    """Such as "I said 200" or "200 originally", but not "the original order goes up to 200"."""
    token = sentence.tokens[index]
    if sentence.clause_of(hit) != token.clause:
        return False
    if hit.end > token.start:
        between = sentence.tokens[index + 1 : sentence.index_from(hit.end)]
        return len(between) < _NEAR and all(each.kind is not token.kind for each in between)
    if any(each.kind is token.kind for each in sentence.between(hit, index)):
        return False
    return not any(
        hit.end <= later.start < token.start and later.tags & {"change", "delay"} for later in sentence.roles
    )


def _calls_old(sentence: Sentence, hit: Hit, index: int) -> bool:
    if hit.tags & {"old", "instead"} and hit.end <= sentence.tokens[index].start:
        return _is_denied(sentence, hit, index)
    return "earlier" in hit.tags and _was_said_earlier(sentence, hit, index)


def _runs_from(tokens: list[Token], index: int) -> bool:
    """The first figure of "from 200 kg to 300 kg"."""
    token = tokens[index]
    if not token.measure or "from" not in at(tokens, index - 1).tags:
        return False
    pairs = pairwise(tokens[index : index + _CHANGE_LENGTH])
    return any("to" in link.tags and figure.unit == token.unit for link, figure in pairs)


def _gives_way(sentence: Sentence, index: int) -> bool:
    """The first value of "200 -> 300", "moved from 5 May to 9 May" or "200个改为300个"."""
    tokens, token = sentence.tokens, sentence.tokens[index]
    following = index + 2 if at(tokens, index + 1).text in ("-", "=") else index + 1
    link = at(tokens, following)
    values = [each.kind for each in tokens[following : following + _CHANGE_LENGTH] if each.kind is not Kind.WORD]
    if "to" in link.tags and not link.text[0].isalpha():
        return values[1:2] == [token.kind]  # The first is the arrow.
    if values[:1] != [token.kind]:
        return False
    if "to" in link.tags and sentence.role_tags & {"change", "delay"}:
        return True
    changes = any("change" in hit.tags and hit.start == link.start for hit in sentence.roles)
    return changes and (not token.text.isascii() or "from" in at(tokens, index - 1).tags)


def is_old(sentence: Sentence, index: int) -> bool:
    """Whether the sentence gives the token as a value that no longer holds."""
    if Zone.STRUCK in sentence.source.part.zones_at(sentence.tokens[index].start):
        return True
    if any(_calls_old(sentence, hit, index) for hit in sentence.roles):
        return True
    return _runs_from(sentence.tokens, index) or _gives_way(sentence, index)
