"""Screening: what is wrong with a mail as a whole, before any value is read."""

from config.settings.desk import DeskSettings
from rules.document import Document, Span, Zone
from rules.guards.origin import dmarc_flags
from rules.guards.screening import Screening
from rules.record import Flag

__all__ = ["Screening", "screen"]


def _unreadable(document: Document) -> list[Flag]:
    causes = [("This mail could not be read in full", cause) for cause in document.problems]
    causes += [(f"{file.name} could not be read", file.problem) for file in document.attachments if file.problem]
    return [Flag(code="unreadable_attachment", message=f"{what}: {cause.rstrip('.')}.") for what, cause in causes]


def screen(document: Document, desk: DeskSettings) -> Screening:
    hidden = [Span(p.id, m.start, m.end) for p in document.parts for m in p.marks if m.zone is Zone.HIDDEN]
    return Screening([*_unreadable(document), *dmarc_flags(document, desk)], hidden)
