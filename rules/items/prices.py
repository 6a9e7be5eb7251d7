"""The figures of an invoice's lines."""

import re
from decimal import Decimal
from itertools import combinations, product

from rules.items.describe import describe, name_in
from rules.items.line import Line
from rules.items.quantities import SURE
from rules.items.spot import Spot, says
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token

_DECIMALS = re.compile(r"[.,]\d{2,4}$")
_ROUNDING = Decimal("0.011")
_RELATIVE_ROUNDING = Decimal("0.0005")
_PRICED_PER = (1, 100, 1000)
_MOST_FIGURES, _MOST_COUNTS = 4, 8


def _is_money(token: Token) -> bool:
    bare = token.kind is Kind.NUMBER and not token.measure
    return token.kind is Kind.AMOUNT or (bare and bool(_DECIMALS.search(token.text)))


def _could_count(token: Token) -> bool:
    return token.kind is Kind.NUMBER and token.measure != "spec" and token.role != "position"


def multiplies(quantity: Decimal, price: Decimal, amount: Decimal) -> bool:
    """Within the rounding of a printed price, which may also be per hundred or per thousand."""
    tolerance = _ROUNDING + amount * _RELATIVE_ROUNDING
    return any(abs(quantity * price / per - amount) <= tolerance for per in _PRICED_PER)


def _arithmetic(counts: list[Token], money: list[Token]) -> tuple[Token, Token, Token] | None:
    """A count, a price and their product. The last count that stands before its price is the likeliest."""
    found = [
        (count, price, amount)
        for count in counts
        for price, amount in combinations(money, 2)
        if count not in (price, amount)
        and any(multiplies(*values) for values in product(count.values, price.values, amount.values))
    ]
    return max(found, key=lambda each: (each[0].start < each[1].start, each[0].start), default=None)


def billed_line(sentence: Sentence) -> Line | None:
    """A line of an invoice outside a table, known by its arithmetic or by a count beside money."""
    tokens = sentence.tokens
    money = list(filter(_is_money, tokens))[-_MOST_FIGURES:]
    if not money:
        return None
    counts = list(filter(_could_count, tokens))[:_MOST_COUNTS]
    sure = [token for token in counts if token.strength == SURE and not token.role]
    if found := _arithmetic(counts, money):
        count, price, amount = found
        figures = {"unit_price": price.span, "amount": amount.span}
    elif len(sure) == len(money) == 1:
        count = sure[0]
        field = "unit_price" if says(Spot.of(sentence, money[0]).before, "priced_at") else "amount"
        figures = {field: money[0].span}
    else:
        return None
    count.role = ""
    index = tokens.index(count)
    stop = next((tokens.index(token) for token in money if token.start > count.start), len(tokens))
    name = max(name_in(sentence, tokens[:index]), name_in(sentence, tokens[index + 1 : stop]), key=len)
    values = describe(sentence, name, [token for token in tokens if token is not count])
    return Line(sentence.span, sentence, count, values | figures)
