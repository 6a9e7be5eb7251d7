"""Joins "Part: X", "Description: Y" and "Quantity: 200" on lines of their own into one item."""

from collections import deque
from collections.abc import Iterator

from rules.document import Span
from rules.facts.fact import announced, rest_of_field
from rules.items.describe import SHORTEST_CODE, describe, is_noun, name_in
from rules.items.line import UNCLEAR, Line
from rules.items.prose.entries import colors_only, gaps_in, is_row, position_of
from rules.items.quantities import PLACED, SURE
from rules.items.spot import first_tag
from rules.mentions.identifiers import is_part_code
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, is_content, spanning

_FIELDS = ("part_number", "product", "quantity", "colors", "target_price")
_MOST_CODE_TOKENS = 3
_MOST_IDLE_LINES = 8

Block = dict[Sentence, dict[str, Span]]  # The lines of a form that give one item, with the fields of each.


def _is_form(sentence: Sentence) -> bool:
    labels = [hit for hit, _, plain in announced(sentence) if plain]
    return any(first_tag(hit, _FIELDS) and "reference" not in hit.tags for hit in labels)


def _opens_line(sentence: Sentence, label: Hit) -> bool:
    before = sentence.within(sentence.start, label.start)
    return label is sentence.heading or all(not is_content(token) or token.role == "position" for token in before)


def _is_mails_reference(sentence: Sentence, label: Hit) -> bool:
    """Outside a list or form, "Ref:" names the mail and not an article."""
    above = sentence.previous
    return "reference" in label.tags and not sentence.bullet and above is not None and not _is_form(above)


def _is_code(value: list[Token]) -> bool:
    long = [token for token in value if len(token.text) >= SHORTEST_CODE]
    if len(value) > _MOST_CODE_TOKENS or any(map(is_noun, long)):
        return False
    return any(token.kind is Kind.CODE or (token.kind is Kind.NUMBER and token in long) for token in value[:2])


def _field(sentence: Sentence, name: str, value: list[Token]) -> tuple[str, list[Token]]:
    """Senders put names under "Part" and codes under "Item": the value tells which it is."""
    if name == "target_price":
        return name, [token for token in value if token.kind in (Kind.AMOUNT, Kind.NUMBER)][:1]
    if name == "product" or (name == "part_number" and not _is_code(value)):
        if len(value) == 1 and is_part_code(value[0], sentence.source.style):
            return "part_number", value
        return "product", [] if all(token.kind is Kind.NUMBER for token in value) else value
    return name, value


def fields_in(sentence: Sentence) -> dict[str, Span]:
    """The fields of an item that this line of a form gives."""
    values: dict[str, Span] = {}
    for hit, index, plain in announced(sentence):
        name = first_tag(hit, _FIELDS) if plain else ""
        if not name or not (values or _opens_line(sentence, hit)) or _is_mails_reference(sentence, hit):
            continue
        name, value = _field(sentence, name, rest_of_field(sentence, index))
        if value:
            values.setdefault(name, spanning(value))
    return values


def is_form_row(sentence: Sentence) -> bool:
    """Under other rows of a form, the words before a count may be its label rather than a thing."""
    if not (sentence.previous and sentence.previous.previous):
        return False
    above = (sentence.previous, sentence.previous.previous)
    if not all(not row.bullet and row.block == sentence.block and gaps_in(row) == 1 for row in (sentence, *above)):
        return False
    return not any(token.strength >= PLACED for row in above for token in row.tokens)


def _starts_another(block: Block, sentence: Sentence, fields: dict[str, Span]) -> bool:
    """Another part or voice, a repeated label or a line number after the quantity."""
    first = next(iter(block))
    if sentence.source is not first.source or sentence.voice != first.voice:
        return True
    given = {name for earlier in block.values() for name in earlier}
    return not given.isdisjoint(fields) or ("quantity" in given and bool(position_of(sentence)))


def _blocks(sentences: list[Sentence]) -> Iterator[Block]:
    block: Block = {}
    idle = 0
    for sentence in sentences:
        fields = fields_in(sentence) if sentence.alone or sentence.bullet else {}
        idle = 0 if fields else idle + 1
        if block and (idle > _MOST_IDLE_LINES or _starts_another(block, sentence, fields)):
            yield block
            block = {}
        if fields:
            block[sentence] = fields
    if block:
        yield block


def _title(first: Sentence, found: dict[Sentence, list[Line]]) -> Sentence | None:
    """The line above a block, where it only names the item."""
    title = first.previous
    if title is None or not title.listed or title.block != first.block:
        return None
    if any(line.quantity for line in found.get(title, [])) or any(token.kind is Kind.GAP for token in title.tokens[2:]):
        return None
    labelled = any(plain for _, _, plain in announced(title))
    return None if labelled and not position_of(title) else title


def _extent(members: list[Sentence]) -> Span:
    return Span(members[0].source.part.id, members[0].start, members[-1].end)


def _fill(counted: list[Line], members: list[Sentence], named: dict[str, Span]) -> None:
    for line in counted:
        line.values = line.values | named if len(members) == 1 else named | colors_only(line.values)
        line.region, line.shared = _extent(members), len(counted) > 1
        line.position = line.position or position_of(members[0])
        if line.shared and any(member is not line.sentence and is_row(member) for member in members):
            line.doubts.append(UNCLEAR)  # A table on its side, with one item in each column.


def join_blocks(sentences: list[Sentence], found: dict[Sentence, list[Line]]) -> list[Line]:
    """Gives counted lines the other fields of their blocks, and returns lines for the blocks with no count."""
    uncounted = []
    for block in _blocks(sentences):
        members = list(block)
        named = {name: span for fields in block.values() for name, span in fields.items() if name != "quantity"}
        counted = [line for each in members for line in found[each] if "quantity" in block[each] or not line.named]
        if counted:
            if "product" not in named and (title := _title(members[0], found)):
                named = describe(title, name_in(title, title.tokens), title.tokens) | named
                members.insert(0, title)
                found[title] = []
            _fill(counted, members, named)
        elif named.keys() & {"product", "part_number"} and not any(found[member] for member in members):
            uncounted.append(Line(_extent(members), members[0], None, named))
    return uncounted


def drop_attributes(found: dict[Sentence, list[Line]]) -> None:
    """Inside a block that labels its own quantity, "Fans per unit: 3" describes the item."""
    ahead = deque(line.region for lines in found.values() for line in lines if line.region.start < line.sentence.start)
    for sentence, lines in found.items():
        while ahead and ahead[0].part == sentence.source.part.id and ahead[0].end < sentence.start:
            ahead.popleft()
        inside = bool(ahead) and ahead[0].overlaps(sentence.span)
        if inside and ":" in sentence.text and "quantity" not in fields_in(sentence):
            for token in sentence.tokens:
                if not token.role and token.strength < SURE:
                    token.role = "dimension"
            lines[:] = [line for line in lines if not (line.quantity and line.quantity.role)]
