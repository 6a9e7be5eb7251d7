"""A person's changes to a held record. The machine's result stays stored beside them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal, NamedTuple

from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified

from agent.review import breaches, paths
from agent.review.breaches import Breach
from agent.service.desk import Desk
from config.errors import QuoteproofError
from config.schema import FieldSpec
from rules.custom import compute
from rules.record import Field, Flag, Route, Status
from rules.routing import route
from rules.values import typed
from storage import audit, records
from storage.models.base import now
from storage.models.records import Record, State
from storage.models.review import Change, Correction

LONGEST_VALUE = 2_000
Action = Literal["correct", "confirm", "clear", "add_line", "remove_line"]


class Draft:
    """A record that waits for review, locked for one transaction."""

    def __init__(self, session: Session, desk: Desk, record: Record, actor: str) -> None:
        self.session, self.desk, self.record, self.actor = session, desk, record, actor
        self.result = records.result(record)
        self.schema = desk.schemas.get(record.kind)
        self._seen = set(breaches.find(self.result, self.schema))

    def apply(self, action: Action, path: str, text: str, values: Mapping[str, str]) -> None:
        if action == "correct":
            self.correct(path, text)
        elif action == "add_line":
            self.add_line(values)
        else:
            {"confirm": self.confirm, "clear": self.clear, "remove_line": self.remove_line}[action](path)

    def correct(self, path: str, text: str) -> None:
        old, spec = self._find(path)
        new = self._typed(path, text, spec)
        if old.answered:
            # Typing 400 over "350 kg" means 400 kg.
            new.currency = new.currency or old.currency
            new.unit = new.unit or old.unit
            new.pack_size = new.pack_size or (old.pack_size if new.unit == old.unit else None)
        unchanged = old.answered and old.normalized is not None and _meaning(new) == _meaning(old)
        if unchanged and new.value == old.value:
            self.confirm(path)
        else:
            self._put(Change.CORRECTED, path, old, new)

    def confirm(self, path: str) -> None:
        old, spec = self._find(path)
        if not can_confirm(old, spec):
            raise QuoteproofError(f"{paths.title(self.schema, path)} cannot be taken as it is. Type the right value.")
        self._put(Change.CONFIRMED, path, old, old.model_copy(update={"status": Status.VERIFIED, "reasons": []}))

    def clear(self, path: str) -> None:
        old, spec = self._find(path)
        if spec.required:
            raise QuoteproofError(f"{paths.title(self.schema, path)} is required. Type the right value.")
        self._put(Change.CLEARED, path, old, Field())

    def add_line(self, values: Mapping[str, str]) -> None:
        specs = self.schema.items if self.schema else {}
        given = {name: text for name, text in values.items() if text.strip()}
        if unknown := given.keys() - specs.keys():
            raise QuoteproofError(f"A line of this record has no field {min(unknown)!r}.")
        if not given:
            raise QuoteproofError("A new line needs at least one value.")
        line = len(self.result.items)
        item = {name: self._typed(paths.join(line, name), text, specs[name]) for name, text in given.items()}
        self.result.items.append({name: item.get(name, Field()) for name in specs})
        self._log(Change.LINE_ADDED, paths.join(line), None, _line_words(item))

    def remove_line(self, path: str) -> None:
        line, _ = paths.split(path)
        if line is None or line >= len(self.result.items):
            raise QuoteproofError(f"This record has no line {path[:40]!r}.")
        item = self.result.items.pop(line)
        for flag in self.result.flags:
            if flag.field:
                flag.field = paths.after_removal(flag.field, line)
                flag.holds = flag.holds and flag.field is not None
        self._seen = {moved for breach in self._seen if (moved := breach.without_line(line))}
        self._log(Change.LINE_REMOVED, paths.join(line), _line_words(item), None)

    def recompute(self) -> list[Breach]:
        """Bring computed fields, rules and gaps up to date with the corrections. Returns what these newly break."""
        if not self.schema:
            return []
        compute(self.result, self.schema)
        broken = breaches.find(self.result, self.schema)
        self._mark(broken, {*self.schema.computed, *self.schema.item_computed})
        route(self.result, self.schema)
        self.result.route = Route.REVIEW
        return [breach for breach in broken if breach not in self._seen]

    def _mark(self, broken: list[Breach], computed: set[str]) -> None:
        """A doubt that the person has seen and settled is not raised again. A rejection always is."""
        self.result.flags = [flag for flag in self.result.flags if flag.code != breaches.RULE]
        for breach in broken:
            if not breach.path:
                self.result.flags.append(Flag(code=breaches.RULE, message=breach.reason))
                continue
            line, name = paths.split(breach.path)
            field = self._holder(line).setdefault(name, Field())
            if breach.rejects:
                field.reject(breach.reason)
            elif name in computed or breach not in self._seen:
                field.hold(breach.reason)

    def accept(self) -> None:
        """Doubtful values count as confirmed, and those that failed a check are left out."""
        self._accept_each()
        self.recompute()
        self._accept_each()
        for flag in self.result.flags:
            flag.holds = False

    def _accept_each(self) -> None:
        for path, field in list(self.result.walk()):
            if field.status is Status.REJECTED:
                self._put(Change.CLEARED, path, field, Field())
            elif field.reasons or field.status is Status.REVIEW:
                field.status, field.reasons = Status.VERIFIED if field.answered else field.status, []

    def _find(self, path: str) -> tuple[Field, FieldSpec]:
        line, name = paths.split(path)
        spec = self.schema and (self.schema.fields if line is None else self.schema.items).get(name)
        if not spec or (line is not None and line >= len(self.result.items)):
            raise QuoteproofError(f"This record has no field {path[:80]!r}.")
        return self._holder(line).get(name, Field()), spec

    def _holder(self, line: int | None) -> dict[str, Field]:
        return self.result.fields if line is None else self.result.items[line]

    def _typed(self, path: str, text: str, spec: FieldSpec) -> Field:
        try:
            if not 0 < len(text.strip()) <= LONGEST_VALUE:
                raise QuoteproofError(f"Type a value of up to {LONGEST_VALUE:,} characters.")
            return typed(text.strip(), spec, self.desk.today())
        except QuoteproofError as error:
            raise QuoteproofError(f"{paths.title(self.schema, path)}: {error}") from error

    def _put(self, change: Change, path: str, old: Field, new: Field) -> None:
        line, name = paths.split(path)
        self._holder(line)[name] = new
        for flag in self.result.flags:
            flag.holds = flag.holds and flag.field != path
        self._log(change, path, old.value, new.value, old)

    def _log(self, change: Change, path: str, old: str | None, new: str | None, before: Field | None = None) -> None:
        was = before.model_dump(mode="json", exclude_defaults=True) if before else {}
        when = {"record_id": self.record.id, "at": now(), "actor": self.actor}
        self.session.add(Correction(**when, change=change, path=path, before=was, old=old, new=new))
        audit.log(self.session, change, self.record.id, self.actor, path=path)


def can_confirm(field: Field, spec: FieldSpec) -> bool:
    """A rejected value is not what the mail says, and a required one must mean something to a machine."""
    return field.answered and (field.normalized is not None or not spec.required)


def _meaning(field: Field) -> tuple[object, ...]:
    return field.normalized, field.unit, field.pack_size, field.currency


def _line_words(item: Mapping[str, Field]) -> str:
    return ", ".join(field.value for field in item.values() if field.value)


def held(session: Session, record_id: int, version: int | None) -> Record:
    """Lock a record that must still wait for review, and be the version that the person saw."""
    record = records.lock(session, record_id)
    if record.state == State.SUPERSEDED:
        latest = records.versions(session, record)[-1]
        raise records.Conflict(f"Record {record_id} was replaced by a later mail. Look at record {latest.id}.")
    if record.state != State.REVIEW:
        by = f" by {record.decided_by}" if record.decided_by else ""
        raise records.Conflict(f"Record {record_id} does not wait for review: it was {record.state}{by}.")
    return records.lock(session, record_id, version)


@contextmanager
def editing(desk: Desk, record_id: int, version: int | None, actor: str) -> Iterator[Draft]:
    """All changes made inside are saved together, or none is."""
    with desk.database.transaction() as session:
        draft = Draft(session, desk, held(session, record_id, version), actor)
        yield draft
        draft.recompute()
        # Raises the version even if only an ERP match was chosen.
        flag_modified(draft.record, "state")
        records.correct(session, draft.record, draft.result)


class Touched(NamedTuple):
    machine: Field
    last: Correction


def touched(corrections: Iterable[Correction]) -> dict[str, Touched]:
    """By today's paths, the fields and lines that a person changed, each with what the machine had read."""
    found: dict[str, Touched] = {}
    for each in corrections:
        line, _ = paths.split(each.path)
        if each.change == Change.LINE_REMOVED and line is not None:
            found = {moved: was for path, was in found.items() if (moved := paths.after_removal(path, line))}
        elif each.path in found:
            found[each.path] = found[each.path]._replace(last=each)
        else:
            by_hand = paths.join(line) in found
            found[each.path] = Touched(Field() if by_hand else Field.model_validate(each.before), each)
    return found
