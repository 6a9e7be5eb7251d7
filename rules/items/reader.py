"""Reads all the lines of a mail, and answers the checks' questions about them."""

import re
from collections import defaultdict
from functools import cached_property

from config.schema import Schema
from rules.document import Span, Zone
from rules.facts import Fact, Facts
from rules.facts.fact import CUE, LABEL, OTHER
from rules.items import prose
from rules.items.colors import labelled_color
from rules.items.describe import SHORTEST_CODE
from rules.items.line import UNCLEAR, Change, Concern, Line
from rules.items.links import Links
from rules.items.plainness import doubt_unplain
from rules.items.prices import billed_line
from rules.items.quantities import weigh
from rules.items.regions import Regions
from rules.items.request import Request
from rules.items.rows import read_rows
from rules.items.spot import Spot, speaks, tagged
from rules.items.targets import lines_for, weigh_prices
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, is_content

_GROUPED = re.compile(r"\d{1,3}(?:[,.']\d{3})+")  # No address or reference is written with thousands.
_OF_THE_INVOICE = ("invoice_no", "invoice_date", "po_number")


def _claims(fact: Fact, sentence: Sentence, number: Token) -> bool:
    """Whether a number is part of a header value, such as an address or an order number."""
    if fact.family in ("place", "terms", "company"):
        return fact.strength >= (LABEL if fact.name == OTHER else CUE)
    if fact.name == "rfq_number" and len(number.text) >= SHORTEST_CODE and not number.text.endswith(("00", "50")):
        return True  # "RFQ 4417 valves" has a number, where "RFQ 2000 mugs" may have a count.
    if fact.family != "identifier" or fact.strength != LABEL or is_content(Spot.of(sentence, number).after):
        return False
    return sentence.listed or len(number.text) >= SHORTEST_CODE


def _weigh(sentence: Sentence, facts: Facts) -> list[Token]:
    for token in sentence.tokens:
        bare = token.kind is Kind.NUMBER and token.measure in ("", "spec") and not _GROUPED.fullmatch(token.text)
        if bare and any(_claims(fact, sentence, token) for fact in facts.at(token.span)):
            token.role = "reference"
    return weigh(sentence)


def _is_hedged(scan: Scan, count: Token) -> bool:
    """As in "500, or maybe more"."""
    sentence = scan.sentence_at(count.span)
    hedges, before = tagged(sentence.roles, "unsure"), Spot.of(sentence, count).before
    if "vague" in before.tags and count.form == "spelled":
        return True  # "A few dozen"
    if "or" in before.tags:
        return bool(hedges)
    return count.form != "break" and any(abs(sentence.clause_of(hit) - count.clause) <= 1 for hit in hedges)


class Items:
    """`lines` are what the sender wants now. `counts` are all numbers outside tables that could be quantities."""

    def __init__(self, scan: Scan, schema: Schema, facts: Facts) -> None:
        self.scan = scan
        self.lines: list[Line] = []
        self.changes: list[Change] = []
        self.concerns: list[Concern] = []
        self.targets: dict[Token, list[Line]] = {}
        self.counts = [(sentence, token) for sentence in scan.sentences for token in _weigh(sentence, facts)]
        rows = self._read_tables(schema)
        found = self._read_invoice(rows, facts) if "amount" in schema.items else self._read_request(rows)
        self.found = list(dict.fromkeys(found + self.lines))
        self._wanted = set(self.lines)
        self._regions = Regions(self.found)
        self._by_count: dict[Token, list[Line]] = defaultdict(list)
        for line in self.found:
            if line.quantity:
                self._by_count[line.quantity].append(line)

    def at(self, span: Span) -> list[Line]:
        """The lines whose words hold a span."""
        return self._regions.holding(span)

    def is_wanted(self, line: Line) -> bool:
        return line in self._wanted

    def names_kept(self, line: Line) -> bool:
        """Whether a line that was set aside speaks of the same thing as one that was kept."""
        return bool(self._links.alike(line))

    def speaks_of(self, tokens: list[Token]) -> bool:
        return bool(self._links.about(tokens))

    def counted_by(self, token: Token) -> list[Line]:
        return self._by_count.get(token, [])

    @cached_property
    def _links(self) -> Links:
        return Links(self.scan, self.lines)

    def _is_current(self, span: Span) -> bool:
        return Zone.QUOTED not in self.scan.zones(span)

    def _read_tables(self, schema: Schema) -> list[Line]:
        found: list[Line] = []
        for grid in self.scan.grids:
            rows, changes = read_rows(self.scan, grid, set(schema.items))
            found += rows
            self.changes += [change for change in changes if self._is_current(change.span)]
        return found

    def _read_invoice(self, rows: list[Line], facts: Facts) -> list[Line]:
        found = rows or [line for sentence in self.scan.current if (line := billed_line(sentence))]
        for line in found:
            stated = (fact.name for span in line.values.values() for fact in facts.at(span))
            if not line.row and any(name in _OF_THE_INVOICE for name in stated):
                line.doubts.append(UNCLEAR)
        self.lines = [line for line in found if not line.role and self._is_current(line.region)]
        return found

    def _read_request(self, rows: list[Line]) -> list[Line]:
        scan = self.scan
        found = rows + prose.read_lines(scan.sentences)
        if not any(line.quantity for line in found) and any(speaks(each, "request") for each in scan.current):
            found += prose.guess_lines(scan.current)
        order = {name: index for index, name in enumerate(scan.sources)}
        found.sort(key=lambda line: (order[line.region.part], line.region.start))
        request = Request(scan, found, self.changes)
        self.lines, self.changes, self.concerns = request.lines, request.changes, request.concerns
        links = Links(scan, self.lines)
        self._add_targets(links)
        self._add_color(links)
        for line in self.lines:
            if line.quantity and not line.row and _is_hedged(scan, line.quantity):
                line.doubts.append("unsure")
        doubt_unplain(scan, self.lines)
        return found

    def _add_targets(self, links: Links) -> None:
        prices = [(sentence, price) for sentence in self.scan.sentences for price in weigh_prices(sentence)]
        regions = Regions(self.lines if prices else [])
        for sentence, price in prices:
            if Zone.QUOTED not in sentence.zones:
                self.targets[price] = lines_for(links, sentence, price, regions.overlapping(price.span))
                for line in self.targets[price]:
                    line.values.setdefault("target_price", price.span)

    def _add_color(self, links: Links) -> None:
        """Where all lines are for one thing, a colour in a sentence of its own is theirs."""
        color = next(filter(None, map(labelled_color, self.scan.current)), None)
        if color and len({(links.code(line), links.name(line)) for line in self.lines}) == 1:
            for line in self.lines:
                line.values.setdefault("colors", color)
