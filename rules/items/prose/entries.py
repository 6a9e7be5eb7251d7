"""The lines of one sentence or list entry."""

from rules.document import Span
from rules.items.describe import describe
from rules.items.line import UNCLEAR, Line
from rules.items.prose.counts import grouped
from rules.items.prose.naming import count_leads, name_after, name_before
from rules.items.spot import speaks, tagged
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, spanning
from rules.text import IS_HAN

_POSITION_REACH = 4  # Tokens from the start of a line.
_SHORTEST_NAME = 4
_EACH_DISTANCE, _AND_DISTANCE = 4, 12  # In characters.


def position_of(sentence: Sentence) -> str:
    return next((str(token.value) for token in sentence.tokens[:_POSITION_REACH] if token.role == "position"), "")


def gaps_in(sentence: Sentence) -> int:
    return sum(token.kind is Kind.GAP for token in sentence.tokens)


def is_row(sentence: Sentence) -> bool:
    return gaps_in(sentence) > 1


def colors_only(values: dict[str, Span]) -> dict[str, Span]:
    return {"colors": values["colors"]} if "colors" in values else {}


def _is_variant(name: list[Token], values: dict[str, Span]) -> bool:
    """As in "100 in black and 50 in white" and "S 20, M 40": more of the thing named before."""
    unknown = [token.text for token in name if not token.tags]
    named = any(len(text) >= _SHORTEST_NAME for text in unknown) or len(IS_HAN.findall("".join(unknown))) > 1
    return "part_number" not in values and not named


def _counts_several(sentence: Sentence, group: list[Token], name: list[Token], following: list[Token]) -> bool:
    """As in "50 each of red and blue", which are two lines."""
    if len(group) > 1 or not name:
        return False
    if not any(hit.start <= group[0].end < hit.end + _EACH_DISTANCE for hit in tagged(sentence.roles, "breaks")):
        return False
    near = [token for token in following if token.start < name[-1].end + _AND_DISTANCE]
    return any("and" in token.tags or token.text == "," for token in near)


def _after_brackets(tokens: list[Token], start: int, stop: int) -> int:
    """In "helmets 500 (red) and goggles 350", the brackets belong to the first line."""
    texts = [token.text for token in tokens[start:stop]]
    return start + texts.index(")") + 1 if texts[:1] == ["("] and ")" in texts else start


def lines_in(sentence: Sentence, counts: list[Token]) -> list[Line]:
    tokens, groups = sentence.tokens, grouped(sentence, counts)
    if not groups:
        return []
    firsts = [sentence.index_at(group[0].start) for group in groups]
    ends = [sentence.index_at(group[-1].start) + 1 for group in groups]
    leads = count_leads(sentence, groups[0], firsts[1] if len(groups) > 1 else len(tokens))
    cuts = firsts[1:] if leads else [_after_brackets(tokens, *pair) for pair in zip(ends, firsts[1:], strict=False)]
    crowded = len(groups) > 1 and not leads and (sentence.bullet or is_row(sentence))
    breaks, position = speaks(sentence, "breaks"), position_of(sentence)
    lines: list[Line] = []
    for group, end, start, stop in zip(groups, ends, [0, *cuts], [*cuts, len(tokens)], strict=True):
        name = name_after(sentence, group[-1], stop) if leads else name_before(sentence, start, group[0])
        region = tokens[start:stop]
        values = describe(sentence, name, [token for token in region if token not in group])
        unclear = crowded
        if lines and _is_variant(name, values):
            unclear = not (breaks or ("colors" in values and not name))
            values = lines[-1].values | colors_only(values)
            if unclear:
                lines[-1].doubts.append(UNCLEAR)
        unclear = unclear or _counts_several(sentence, group, name, tokens[end:stop])
        for count in group:
            line = Line(spanning(region), sentence, count, dict(values), position, shared=breaks or len(group) > 1)
            if unclear:
                line.doubts.append(UNCLEAR)
            lines.append(line)
    return lines
