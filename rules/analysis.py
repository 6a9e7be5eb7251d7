"""Everything that plain code can tell about one mail. The built-in reader and the checks both work from it."""

from functools import cached_property

from config.schema import Schema, Schemas
from config.settings.desk import DeskSettings
from rules.checks.claim import coded_as
from rules.document import Document
from rules.facts import Facts
from rules.facts.fact import HINT
from rules.guards import Screening
from rules.items import Items
from rules.mentions.identifiers import bare
from rules.mentions.lexicon import meaning
from rules.mentions.scan import Scan
from rules.mentions.tokens import Token
from rules.text import Haystack


class View:
    """The mail, read as one kind. Roles are kept on tokens, so each kind has a scan of its own."""

    def __init__(self, scan: Scan, schema: Schema, desk: DeskSettings) -> None:
        self.scan, self.schema = scan, schema
        self.facts = Facts(scan, schema, desk.own_domains)
        self.items = Items(scan, schema, self.facts) if schema.items else None
        if self.items and "rfq_number" in schema.fields:
            # In "RFQ 6204-2RS bearings" or "RFQ 2000 mugs", what follows the label is the item.
            spans = [line.values.get("part_number") for line in self.items.lines]
            spans += [line.quantity.span for line in self.items.lines if line.quantity]
            self.facts.discard("rfq_number", {bare(scan.folded(span)) for span in spans if span})

    @cached_property
    def stated(self) -> set[str]:
        """The header fields that the mail gives a value for."""
        return {name for name in self.schema.fields if any(fact.strength > HINT for fact in self.facts.best(name))}

    def currency(self, figure: Token) -> str | None:
        """Of a figure with no sign: the one in its column's heading, or else the only one that the mail names."""
        for grid in self.scan.grids:
            if grid.heading and grid.source.part.id == figure.part and grid.heading[0].start < figure.start:
                hits = [hit for cell in grid.heading for hit in self.scan.style.terms.scan(grid.text(cell))]
                if len(codes := {meaning(hit.tags, "currencies") for hit in hits} - {None}) == 1:
                    return self.scan.style.currency(codes.pop() or "")
        return self._only_currency

    @cached_property
    def _only_currency(self) -> str | None:
        tokens = [token for sentence in self.scan.current for token in sentence.tokens]
        named = {self.scan.style.currency(code) for token in tokens if (code := coded_as(token, "currencies"))}
        return named.pop() if len(named) == 1 else None


class Analysis:
    def __init__(self, document: Document, schemas: Schemas, desk: DeskSettings, screening: Screening) -> None:
        self.document, self.schemas, self.desk, self.screening = document, schemas, desk, screening
        self._views: dict[str, View] = {}

    @cached_property
    def scan(self) -> Scan:
        return self._scan()

    @cached_property
    def haystacks(self) -> dict[str, Haystack]:
        return {part.id: Haystack(part.text) for part in self.document.parts}

    def view(self, schema: Schema) -> View:
        if schema.kind not in self._views:
            self._views[schema.kind] = View(self._scan() if self._views else self.scan, schema, self.desk)
        return self._views[schema.kind]

    def _scan(self) -> Scan:
        return Scan(self.document, self.screening.tainted, self.schemas, self.desk.date_order)
