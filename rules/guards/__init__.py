"""Screening: what is wrong with a mail as a whole, before any value is read."""

from config.settings.desk import DeskSettings
from rules.document import Document, Span
from rules.guards.hidden import hidden_stretches, hidden_text
from rules.guards.injection import planted
from rules.guards.origin import dmarc_flags
from rules.guards.screening import Screening
from rules.guards.signals import signs
from rules.guards.wording import Wording
from rules.record import Flag

__all__ = ["Screening", "screen"]

MOST_FLAGS = 20  # Of one code. Every span is tainted all the same.
_INJECTION = "This text speaks to the software, or poses as a system or approval line."
_BANK = "The sender says that their bank details have changed. Confirm it by phone, on a number you already have."


def _unreadable(document: Document) -> list[Flag]:
    causes = [("This mail could not be read in full", cause) for cause in document.problems]
    causes += [(f"{file.name} could not be read", file.problem) for file in document.attachments if file.problem]
    return [Flag(code="unreadable_attachment", message=f"{what}: {cause.rstrip('.')}.") for what, cause in causes]


def screen(document: Document, desk: DeskSettings) -> Screening:
    stretches = {part.id: hidden_stretches(part) for part in document.parts}
    injections: list[Span] = []
    bank: list[Span] = []
    for part in document.parts:
        wording = Wording(part.text, [edge for stretch in stretches[part.id] for edge in stretch])
        found = list(signs(wording, weak=False))
        injections += [Span(part.id, *place) for place in planted(wording, found)]
        if changes := [sign.start for sign in found if sign.kind == "bank"]:
            bank.append(Span(part.id, *wording.place(*wording.sentence(wording.sentence_at(min(changes))))))
    hidden = sorted(hidden_text(document, stretches), key=lambda text: not text.holds)

    flags = [Flag.at(document, span, "injection", _INJECTION) for span in injections[:MOST_FLAGS]]
    for span, message, holds in hidden[:MOST_FLAGS]:
        flags.append(Flag.at(document, span, "hidden_text", message))
        flags[-1].holds = holds
    flags += [Flag.at(document, span, "bank_details_changed", _BANK) for span in bank[:1]]
    flags += [*_unreadable(document), *dmarc_flags(document, desk)]
    return Screening(flags, sorted({*injections, *(text.span for text in hidden)}))
