"""The role that a number's clause gives it, or else the last clause before it that says anything."""

from rules.items.quantities.placing import COUNTED
from rules.items.spot import Spot, first_tag, says, tagged
from rules.mentions.phrases import Hit
from rules.mentions.tokens import Kind, Token, any_tagged

CONTEXT_ROLES = ("cancelled", "past", "forecast", "minimum", "stock", "sample", "rival", "background")
_HOLDINGS = ("stock", "background")
# How many tokens away a cue still speaks of a number.
_HOLDING_REACH = 4
_LIST_REACH = 3
_TRAILING_REACH = 2
_TRAILING_FORECAST_REACH = 5


def _role(hit: Hit) -> str:
    return first_tag(hit, CONTEXT_ROLES)


def _tokens_since(spot: Spot, hit: Hit) -> int:
    return spot.index - spot.sentence.index_from(hit.end)


def _in_clause(spot: Spot, hit: Hit) -> bool:
    return spot.sentence.clause_of(hit) == spot.token.clause


def _could_count(token: Token) -> bool:
    return token.kind is Kind.NUMBER and token.measure in ("", *COUNTED) and token.role in ("", *CONTEXT_ROLES)


def _earlier_cues(spot: Spot, cues: list[Hit]) -> list[Hit]:
    """Words such as "we have" say what the very next number is, and no more unless a list runs on."""
    # What was said before "but" or "so" does not carry over.
    turn = max((each.start for each in spot.tokens[: spot.index] if says(each, "clause_start")), default=-1)
    earlier = [hit for hit in cues if hit.start < spot.token.start and (hit.start > turn or not _role(hit))]
    joined = spot.follows_and or spot.before.text == ","
    if joined and any(each.role in _HOLDINGS for each in spot.tokens[: spot.index]):
        return earlier
    return [hit for hit in earlier if hit.tags.isdisjoint(_HOLDINGS) or _tokens_since(spot, hit) <= _HOLDING_REACH]


def _trailing_role(spot: Spot, cues: list[Hit], asked: bool) -> str:
    """From a cue after the number and before the next one: "500 per year", "200 in stock"."""
    sentence = spot.sentence
    ceiling = next((each.start for each in spot.tokens[spot.index + 1 :] if _could_count(each)), sentence.end)
    for hit in cues:
        role = _role(hit) if spot.token.end <= hit.start < ceiling and _in_clause(spot, hit) else ""
        if role in ("", "background"):
            continue
        if not (asked or sentence.listed):
            return role
        reach = _TRAILING_FORECAST_REACH if role == "forecast" else _TRAILING_REACH
        adjacent = sentence.index_at(hit.start) - spot.index <= reach
        if adjacent and role != "rival" and not (role == "past" and asked):
            return role
    return ""


def _leading_role_in_list(spot: Spot, earlier: list[Hit]) -> str:
    """From a cue just before the number, or at the start of its line."""
    sentence = spot.sentence
    for hit in reversed(earlier):
        if _role(hit) and (_tokens_since(spot, hit) <= _LIST_REACH or sentence.index_at(hit.start) <= 1):
            return _role(hit) if hit is earlier[-1] or not sentence.bullet else ""
    return ""


def _starts_anew(spot: Spot, hit: Hit) -> bool:
    """As in "Scrap the 12, it is 20": a later clause with a subject of its own is not covered by the cue."""
    opening = [each for each in spot.tokens[: spot.index] if each.clause == spot.token.clause]
    return not _in_clause(spot, hit) and any_tagged(opening, "prose")


def _leading_role_in_prose(spot: Spot, earlier: list[Hit]) -> str:
    hit = next((hit for hit in reversed(earlier) if _role(hit)), None)
    if hit is None:
        return ""
    first = spot.sentence.index_at(hit.start)
    spent = any(each.kind is Kind.NUMBER for each in spot.tokens[first : spot.index])
    if hit is earlier[-1]:
        return "" if spent and _starts_anew(spot, hit) else _role(hit)
    # "Last year we needed 500": a word of need does not undo what the start of its clause says.
    if _role(hit) not in ("past", "forecast", "rival") or first > 2 or not _in_clause(spot, hit):
        return ""
    renewed = any(each.start > hit.start for each in tagged(earlier, "add", "now"))
    return "" if spent or renewed else _role(hit)


def context_role(spot: Spot) -> str:
    sentence = spot.sentence
    if sentence.role_tags.isdisjoint(CONTEXT_ROLES):
        return ""
    cues = tagged(sentence.roles, "request", "add", "change", *CONTEXT_ROLES)
    earlier = _earlier_cues(spot, cues)
    asked = bool(earlier) and _in_clause(spot, earlier[-1]) and not _role(earlier[-1])
    if role := _trailing_role(spot, cues, asked):
        return role
    if sentence.listed:
        return "" if asked else _leading_role_in_list(spot, earlier)
    return _leading_role_in_prose(spot, earlier)
