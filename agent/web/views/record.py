"""A record as its page shows it: what needs a look first, then the values, each tied to its words in the mail."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from agent.review import paths
from agent.review.corrections import Touched, can_confirm
from agent.web.views.words import ALARMS
from config.schema import FieldSpec, Schema
from rules.reasons import explain
from rules.record import Field, Flag, Location, Result, Status

# However long the record, a page holds this much. Settled doubts make room for the next ones.
LINES = 100
DOUBTS = 20
_NAMING = ("part_number", "product")
# Where the page asks the ERP's questions, with suggestions, it does not list them as doubts too.
_QUESTIONS = {"unknown_customer", "unknown_item", "unit_mismatch"}


@dataclass
class Value:
    path: str
    title: str
    field: Field
    spec: FieldSpec | None  # None for a computed field, which nobody types.
    touched: Touched | None
    shows: str  # The key of its words in the source.

    @property
    def on_line(self) -> bool:
        return paths.split(self.path)[0] is not None

    @property
    def stated(self) -> bool:
        return bool(self.field.value or self.field.reasons or self.touched)

    @property
    def can_confirm(self) -> bool:
        return bool(self.spec and self.field.status is Status.REVIEW and can_confirm(self.field, self.spec))

    @property
    def can_clear(self) -> bool:
        return bool(self.spec and not self.spec.required and (self.field.value or self.field.reasons))


@dataclass
class Doubt:
    """One card: a value with its reasons, or a flag on the mail as a whole."""

    tone: str
    reasons: list[str]
    value: Value | None = None
    flag: Flag | None = None
    shows: str = ""
    shows_old: str = ""
    item: str = ""  # What the line is for, so that "line 37" needs no looking up.


class Sheet:
    def __init__(
        self, result: Result, schema: Schema | None, touched: dict[str, Touched], page: int, matching: bool
    ) -> None:
        self.result, self.schema, self._touched = result, schema, touched
        self._answered = _QUESTIONS if matching else set()
        self.cited: dict[tuple[int | None, str, int, int], str] = {}
        self.doubts, self.more_doubts = self._doubts()
        self.details = [
            self._value(name) for name in dict.fromkeys([*(schema.fields if schema else ()), *result.fields])
        ]

        total = len(result.items)
        self.stretches = [(first + 1, min(first + LINES, total)) for first in range(0, total, LINES)]
        self.pages = len(self.stretches)
        self.page = max(min(page, self.pages), 1)
        numbers = range(total)[(self.page - 1) * LINES : self.page * LINES]
        names = dict.fromkeys([*(schema.items if schema else ()), *(result.items[0] if result.items else ())])
        self.columns = [paths.title(schema, paths.join(0, name)).rpartition(",")[0] for name in names]
        self.lines = {line + 1: [self._value(paths.join(line, name)) for name in names] for line in numbers}

    def _cite(self, location: Location | None) -> str:
        if location is None:
            return ""
        return self.cited.setdefault((location.message, *location.span), f"c{len(self.cited)}")

    def _value(self, path: str) -> Value:
        line, name = paths.split(path)
        field = (self.result.fields if line is None else self.result.items[line]).get(name, Field())
        spec = (self.schema.fields if line is None else self.schema.items).get(name) if self.schema else None
        touched = self._touched.get(path)
        shows = self._cite(field.location or (touched.machine.location if touched else None))
        return Value(path, paths.title(self.schema, path), field, spec, touched, shows)

    def _doubts(self) -> tuple[list[Doubt], int]:
        fields = dict(self.result.walk())
        planted = {flag.quote for flag in self.result.flags if flag.code == "injection"}
        flags: defaultdict[str, list[Flag]] = defaultdict(list)
        loose: list[Flag] = []
        for flag in self.result.flags:
            if flag.code in self._answered or (flag.code == "hidden_text" and flag.quote in planted):
                continue
            (flags[flag.field] if flag.field in fields and flag.code not in ALARMS else loose).append(flag)
        holding = [path for path, field in fields.items() if field.reasons or any(f.holds for f in flags.get(path, ()))]
        order: list[str | Flag] = [
            *(flag for flag in loose if flag.code in ALARMS),
            *holding,
            *(flag for flag in loose if flag.holds and flag.code not in ALARMS),
        ]
        left_out = max(len(order) - DOUBTS, 0)
        order += sorted(flags.keys() - holding)
        order += [flag for flag in loose if not flag.holds and flag.code not in ALARMS]
        shown = islice(order, DOUBTS)
        return [self._on_mail(d) if isinstance(d, Flag) else self._on_value(d, flags[d]) for d in shown], left_out

    def _on_mail(self, flag: Flag) -> Doubt:
        tone = "bad" if flag.code in ALARMS else "warn" if flag.holds else "note"
        old = self._cite(flag.old.location if flag.old else None)
        return Doubt(tone, [flag.message], None, flag, self._cite(flag.location), old)

    def _on_value(self, path: str, flags: list[Flag]) -> Doubt:
        value, codes = self._value(path), {flag.code for flag in flags}
        # A value's own reason says more than that it is unusable.
        reasons = [flag.message for flag in flags if flag.code != "incomplete" or not value.field.reasons]
        reasons += [explain(reason) for reason in value.field.reasons if reason not in codes]
        flag = next((flag for flag in flags if flag.old), flags[0] if flags else None)
        holds = value.field.reasons or any(flag.holds for flag in flags)
        tone = "bad" if value.field.status is Status.REJECTED else "warn" if holds else "note"
        shows = " ".join(dict.fromkeys(filter(None, (self._cite(flag.location if flag else None), value.shows))))
        old = self._cite(flag.old.location if flag and flag.old else None)
        line, name = paths.split(path)
        row = {} if line is None else self.result.items[line]
        naming = [row[each].value for each in _NAMING if each in row and each != name and row[each].answered]
        return Doubt(tone, list(dict.fromkeys(reasons)), value, flag, shows, old, " ".join(filter(None, naming)))
