"""The sentence that introduces a list, and what it says of the whole list."""

from rules.items.quantities import CONTEXT_ROLES
from rules.items.spot import first_tag, speaks, tagged
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind

_MOST_LINES_UP = 200


def _is_title(sentence: Sentence) -> bool:
    """As "Previous order" is."""
    if not speaks(sentence, *CONTEXT_ROLES):
        return False
    return not any(token.kind in (Kind.NUMBER, Kind.GAP) for token in sentence.tokens)


def lead_in(sentence: Sentence, known: dict[Sentence, Sentence | None]) -> Sentence | None:
    """`known` holds the lead-ins of earlier entries."""
    above = sentence.previous
    if above and above in known and above.listed and not above.text.endswith(":"):
        return known[above]
    for _ in range(_MOST_LINES_UP):
        if above is None or above.voice != sentence.voice:
            return None
        if not above.listed or above.text.endswith(":") or _is_title(above):
            return above
        if above.previous and above.previous.block != above.block and not above.previous.listed:
            return above.previous
        above = above.previous
    return None


def role_of_lead_in(above: Sentence | None) -> str:
    """Words such as "Last year's order, for reference:" speak for the whole list below them."""
    if above is None or not (above.text.endswith(":") or (above.listed and not above.bullet)):
        return ""
    hits = tagged(above.roles, "request", "add", "cancelled", "past", "forecast", "stock")
    if not hits or ("request" in hits[0].tags and not above.listed):
        return ""
    return first_tag(hits[-1], CONTEXT_ROLES)
