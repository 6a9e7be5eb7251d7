"""A record's audit trail as sentences."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from agent.review import paths
from config.schema import Schema
from storage.audit import MACHINE
from storage.models.operation import Event
from storage.models.review import Change, Correction

_DEEDS = {
    "read": "read the mail",
    "approved": "approved the record",
    "rejected": "rejected the record",
    "reopened": "reopened the record",
    "superseded": "replaced it with a later mail",
    "reinstated": "brought it back, as the later mail was rejected",
    "rescued": "had the mail read again",
    "retried": "had the mail read again",
    "matched": "chose a match in the ERP",
    "held": "held it back from the ERP",
    "pushed": "sent it to the ERP",
    "push_failed": "could not send it to the ERP",
    "failed": "could not read the mail",
    "purged": "deleted the content of the mail",
    "push_retried": "had it sent to the ERP again",
    "push_dismissed": "dealt with it in the ERP",
    Change.CORRECTED: "corrected",
    Change.CONFIRMED: "confirmed",
    Change.CLEARED: "cleared",
    Change.LINE_ADDED: "added",
    Change.LINE_REMOVED: "removed",
}


def sentences(
    trail: Sequence[Event], corrections: Sequence[Correction], schema: Schema | None
) -> Iterator[tuple[datetime, str]]:
    """Each correction has its audit row, in the same order. Once retention has run, only the audit rows are left."""
    values = iter(corrections)
    for event in trail:
        who = "Quoteproof" if event.actor == MACHINE else event.actor
        deed = _DEEDS.get(event.action)
        sentence = f"{who} {deed}" if deed else f"{paths.plain(event.action)}, by {who}"
        if event.action in tuple(Change):
            sentence += f" {paths.title(schema, event.detail['path'])}"
            if correction := next(values, None):
                words = " → ".join(dict.fromkeys(filter(None, (correction.old, correction.new))))
                sentence += f": {words}" if words else ""
        yield event.at, sentence
