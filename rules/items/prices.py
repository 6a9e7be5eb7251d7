"""Which price belongs to which line: a buyer's targets, and the figures of an invoice."""

import re
from decimal import Decimal
from itertools import combinations

from rules.facts.fact import announced
from rules.items.describe import describe, name_in
from rules.items.line import Line
from rules.items.links import Links
from rules.items.quantities import SURE
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at

_PRICE_ROLES = ("past", "rival", "target")


def weigh_prices(sentence: Sentence) -> list[Token]:
    """Sets the role of each amount, and gives the targets."""
    tokens = sentence.tokens
    labelled = {index for hit, index, _ in announced(sentence) if "target_price" in hit.tags}
    floor = sentence.start
    for index, token in enumerate(tokens):
        if token.kind is not Kind.AMOUNT and not (index in labelled and token.kind is Kind.NUMBER and not token.measure):
            continue
        hits = [hit for hit in sentence.roles if hit.tags.intersection(_PRICE_ROLES)]
        before = [hit for hit in hits if floor <= hit.start < token.start]
        after = [hit for hit in hits if 0 <= hit.start - token.end < 24 and sentence.clause_of(hit) == token.clause]
        named = any("target_price" in hit.tags and floor <= hit.start < token.start for hit in sentence.labels)
        chosen = before[-1:] or after[:1] or ([] if named else [hit for hit in hits if hit.start < token.start][-1:])
        token.role = "target" if index in labelled else next((role for hit in chosen for role in _PRICE_ROLES if role in hit.tags), "target" if named else "")
        if token.role == "target" and any("total" in hit.tags and abs(sentence.clause_of(hit) - token.clause) < 1 for hit in sentence.roles):
            token.role = "total"
        floor = token.end
    return [token for token in tokens if token.role == "target"]


def lines_for(links: Links, sentence: Sentence, price: Token) -> list[Line]:
    """The lines that a target price is for. None, where the mail does not show it."""
    inside = [line for line in links.lines if line.region.overlaps(price.span)]
    if inside and (sentence.listed or len(links.lines) == len(inside)):
        return inside if len(inside) == 1 else []
    others = [token for token in sentence.tokens if token.kind is Kind.AMOUNT and token is not price]
    near = [token for token in sentence.tokens if not others or token.clause == price.clause]
    if len(others) and any(token.clause == price.clause for token in others):
        following = min((token.start for token in others if token.start > price.start), default=sentence.end)
        leading = max((token.end for token in others if token.start < price.start), default=sentence.start)
        first = min([price, *others], key=lambda token: token.start)
        names_lead = bool(links.about(sentence.within(sentence.start, first.start)))
        near = sentence.within(leading, price.start) if names_lead else sentence.within(price.end, following)
    found = inside or links.about(near) or links.lines
    return found if len(found) == 1 else []


def _is_money(token: Token) -> bool:
    return token.kind is Kind.AMOUNT or (token.kind is Kind.NUMBER and not token.measure and bool(re.search(r"[.,]\d{2,4}$", token.text)))


def multiplies(quantity: Decimal, price: Decimal, amount: Decimal) -> bool:
    """Within the rounding of a printed price, which may also be per hundred or per thousand."""
    return any(abs(quantity * price / per - amount) <= Decimal("0.011") + amount / 2000 for per in (1, 100, 1000))


def billed_line(sentence: Sentence) -> Line | None:
    """A line of an invoice outside a table, known by its arithmetic or by a count beside money."""
    tokens = sentence.tokens
    money = [token for token in tokens if _is_money(token)][-4:]
    counts = [token for token in tokens if token.kind is Kind.NUMBER and token.measure != "spec" and token.role != "position"][:8]
    found = [
        (count, price, amount)
        for count in counts
        for price, amount in combinations(money, 2)
        if count not in (price, amount) and any(multiplies(q, p, a) for q in count.values for p in price.values for a in amount.values)
    ]
    sure = [token for token in counts if token.strength == SURE and not token.role]
    if found:
        count, price, amount = max(found, key=lambda each: (each[0].start < each[1].start, each[0].start))
        values = {"unit_price": price.span, "amount": amount.span}
    elif len(sure) == 1 and len(money) == 1:
        count = sure[0]
        each = at(tokens, tokens.index(money[0]) - 1).text in ("@", "at", "x", "a", "zu", "je")
        values = {"unit_price" if each else "amount": money[0].span}
    else:
        return None
    count.role, index = "", tokens.index(count)
    stop = next((i for i in range(index + 1, len(tokens)) if tokens[i] in money), len(tokens))
    name = max(name_in(sentence, tokens[:index]), name_in(sentence, tokens[index + 1 : stop]), key=len)
    return Line(sentence.span, sentence, count, describe(sentence, name, [token for token in tokens if token is not count]) | values)
