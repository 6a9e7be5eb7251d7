"""Decisions as labelled mail, for `quoteproof eval`."""

import json
from pathlib import Path, PurePath
from typing import Any

from agent.review import paths
from agent.review.corrections import Touched, touched
from agent.service.desk import Desk
from config.errors import QuoteproofError
from rules.record import OTHER, Field, Result
from storage import mail, records, review
from storage.models.records import Record, State
from storage.models.review import Change

_OTHER_FORMS = {".msg", ".txt", ".pdf", ".xlsx", ".xls", ".ods", ".csv", ".tsv", ".docx", ".zip", ".png", ".jpg"}
# Approving such a mail does not mean that it could have passed unseen.
_ALWAYS_HELD = {"quantity_revised", "injection", "hidden_text", "unreadable_attachment"}


def suffix(source: str) -> str:
    """What is stored is a mail, unless a file of another form was ingested."""
    found = PurePath(source).suffix.lower()
    return found if found in _OTHER_FORMS else ".eml"


def export(desk: Desk, folder: Path) -> int:
    """Write each judged mail beside its label. Returns how many."""
    with desk.database.reading() as session:
        ids = review.judged(session)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for each in ids:
                record, changes = records.get(session, each), review.corrections(session, each)
                mended = any(change.change != Change.CONFIRMED for change in changes)
                made = _label(record, records.machine_result(record), records.result(record), touched(changes), mended)
                name = folder / f"mail-{each:06}"
                name.with_suffix(suffix(records.message(session, each).source)).write_bytes(
                    mail.raw(session, each) or b""
                )
                name.with_suffix(".json").write_text(json.dumps(made, indent=2, ensure_ascii=False) + "\n", "utf-8")
        except OSError as error:
            raise QuoteproofError(f"Cannot write to {folder}: {error.strerror}.") from error
    return len(ids)


def _label(record: Record, machine: Result, final: Result, changed: dict[str, Touched], mended: bool) -> dict[str, Any]:
    state = record.superseded_from or record.state
    if not record.decided_by:
        return {"about": "a reviewer gave it its kind", "kind": record.kind, "route": "either"}
    alone = [flag for flag in machine.flags if not (flag.old and flag.old.location and flag.old.location.message)]
    flags = sorted({flag.code for flag in alone if flag.holds} & _ALWAYS_HELD)
    label: dict[str, Any] = {"about": f"{state} by {record.decided_by}", "kind": record.kind, "flags": flags}
    if state == State.REJECTED:
        return label | {"route": "ignored" if record.kind == OTHER and not flags else "review"}

    # `eval` reads each mail alone, so it cannot be asked for what only an earlier mail of the thread says.
    def own(path: str, field: Field) -> bool:
        location = changed[path].machine.location if path in changed else field.location
        return not (location and location.message)

    def values(holder: dict[str, Field], line: int | None) -> dict[str, Any]:
        return {name: _answer(field) for name, field in holder.items() if own(paths.join(line, name), field)}

    label |= {"route": "review" if mended or flags else "either", "fields": values(final.fields, None)}
    if all(own(path, field) for path, field in final.walk() if paths.split(path)[0] is not None):
        label["items"] = [values(item, line) for line, item in enumerate(final.items)]
    label["traps"] = [
        {"field": path, "value": was.value, "quote": was.quote}
        for path, (was, _) in changed.items()
        if was.value and was.quote and own(path, was) and _differs(was, final.get(path))
        if "items" in label or paths.split(path)[0] is None
    ]
    return label


def _differs(was: Field, now: Field) -> bool:
    return was.normalized is not None and was.normalized != now.normalized


def _answer(field: Field) -> dict[str, Any] | None:
    """A typed value has no quote. Numbers, dates and lists are judged by meaning, words by their tokens."""
    if not (field.answered and field.value):
        return None
    answer: dict[str, Any] = {"value": field.value} | ({"quote": field.quote} if field.quote else {})
    meaning = field.normalized
    if isinstance(meaning, list) or (meaning and not any(map(str.isalpha, meaning))):
        return answer | {"normalized": meaning}
    return answer | {"match": field.value.lower().replace("|", " ").split()}
