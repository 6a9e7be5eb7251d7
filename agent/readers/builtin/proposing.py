"""Turns places in a document into proposals."""

from config.schema import Schema
from rules.document import Span
from rules.items import Line
from rules.mentions.scan import Scan
from rules.record import Proposed


def proposed(scan: Scan, span: Span) -> Proposed:
    text, quote = scan.sources[span.part].part.text, scan.quote(span)
    value = " ".join(text[span.start : span.end].replace("\n>", " ").split())
    return Proposed(value=value, quote=text[quote.start : quote.end], at=span)


def item(scan: Scan, schema: Schema, line: Line) -> dict[str, Proposed]:
    spans = line.values | ({"quantity": line.quantity.span} if line.quantity else {})
    return {name: proposed(scan, span) for name, span in spans.items() if name in schema.items}
