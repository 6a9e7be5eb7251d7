"""A reader's doubt, and a second reader's dissent. Either can hold a value; neither can approve one."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from config.errors import SettingsError
from config.schema import Schema, Schemas
from config.settings.desk import DeskSettings
from rules.record import Field, Flag, Result, Status
from rules.text import fold

LOW_CONFIDENCE = "low_confidence"
VOTES_DISAGREE = "votes_disagree"
READERS_DISAGREE = "readers_disagree"

Item = dict[str, Field]


def check_thresholds(desk: DeskSettings, schemas: Schemas) -> None:
    """A misspelt field would otherwise keep the general threshold, unnoticed."""
    fields = [(kind, name) for kind, schema in schemas.items() for name in (*schema.fields, *schema.items)]
    known = {spelling for kind, name in fields for spelling in (name, f"{kind}.{name}")}
    if unknown := sorted(desk.field_thresholds.keys() - known):
        advice = "Name one as quantity or rfq.quantity"
        raise SettingsError(f"Bad setting desk.field_thresholds: no field {unknown[0]}. {advice}.")


def apply(result: Result, desk: DeskSettings) -> None:
    """Hold each value that is less certain than its threshold, or that the wordings did not agree on."""
    for path, field in result.walk():
        if field.confidence is not None:
            name = path.rpartition(".")[2]
            limits = desk.field_thresholds
            if field.confidence < limits.get(f"{result.kind}.{name}", limits.get(name, desk.review_threshold)):
                field.hold(LOW_CONFIDENCE)
        if field.votes and len(field.votes) > 1:
            field.hold(VOTES_DISAGREE)


def cross_check(result: Result, second: Result, schema: Schema) -> None:
    """Hold each key value that a verified value of the second reading contradicts."""
    for name, spec in schema.fields.items():
        if spec.key and second.fields[name].status is Status.VERIFIED:
            _contest(result, name, {_meaning(second.fields[name]): second.fields[name]}, schema)

    keys = [name for name, spec in schema.items.items() if spec.key]
    alone = len(result.items) == len(second.items) == 1
    # Price breaks and equal lines share a name, so a line is compared with all of its namesakes.
    rivals: dict[Hashable, dict[Hashable, Field]] = defaultdict(dict)
    unsure: set[Hashable] = set()
    for item in second.items:
        for name in keys:
            for tie in _ties(item, name, schema, alone):
                if item[name].status is Status.VERIFIED:
                    rivals[tie].setdefault(_meaning(item[name]), item[name])
                else:
                    unsure.add(tie)
    for index, item in enumerate(result.items):
        for name in keys:
            tie = next((tie for tie in _ties(item, name, schema, alone) if tie in rivals or tie in unsure), None)
            if tie is not None and tie not in unsure:
                _contest(result, f"items[{index}].{name}", rivals[tie], schema)


def _ties(item: Item, name: str, schema: Schema, alone: bool) -> Iterator[Hashable]:
    """What shows that two readings mean the same line, strongest first, leaving out the field under dispute."""
    for other, spec in schema.items.items():
        if other != name and item[other].answered and spec.type in ("identifier", "product"):
            yield name, other, _meaning(item[other])
    for other, spec in schema.items.items():
        if other != name and spec.type == "quantity" and (location := item[other].location):
            yield name, location.span
    if alone:
        yield name


def _meaning(field: Field) -> Hashable:
    stated = field.normalized or field.value or ""
    words = stated if isinstance(stated, list) else [stated]
    return frozenset("".join(fold(word).split()) for word in words)


def _contest(result: Result, path: str, rivals: dict[Hashable, Field], schema: Schema) -> None:
    field = result.get(path)
    if not field.answered or _meaning(field) in rivals:
        return
    rival = next(iter(rivals.values()))
    field.hold(READERS_DISAGREE)
    title = schema.spec(path).title or path
    message = f"{title}: the model read {field.value}, but the built-in reader read {rival.value}."
    result.flags.append(
        Flag(code=READERS_DISAGREE, message=message, field=path, quote=rival.quote, location=rival.location)
    )
