"""Document schemas. The built-in kinds are files of the same form that users write."""

import logging
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    StringConstraints,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from config.errors import SettingsError
from config.expression import Expression, Sort, compile_expression
from config.settings import first_fault
from config.settings.base import Group

log = logging.getLogger(__name__)

BUILT_IN = Path(__file__).parent / "schemas"
ITEM = "items."

FieldType = Literal[
    "text", "company", "person", "place", "name", "product", "colors", "terms",
    "identifier", "awb", "containers", "incoterm", "currency",
    "quantity", "number", "amount", "date",
]  # fmt: skip

_SORTS = {
    "quantity": Sort.NUMBER, "number": Sort.NUMBER, "amount": Sort.NUMBER,
    "date": Sort.DATE, "colors": Sort.LIST, "containers": Sort.LIST,
}  # fmt: skip


def _name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError("a name has letters, digits and underscores, and starts with a letter")
    return name


def _limit(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError as error:
        raise ValueError("must be a number or a date") from error


Limit = Annotated[Decimal | date, WrapValidator(_limit)]
Name = Annotated[str, AfterValidator(_name)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class FieldSpec(Group):
    type: FieldType = "text"
    title: str = ""
    description: str = ""
    labels: list[Words] = []
    key: bool = False
    required: bool = False
    copy_only: bool = False


class Computed(Group):
    """A field that code works out from others. Readers are never asked for it."""

    expression: str
    type: Literal["number", "amount", "date", "text"] = "number"
    title: str = ""


class Rule(Group):
    """Tests that a value must pass wherever `when` is true. With no tests, `when` itself breaks the rule."""

    reason: Words
    action: Literal["review", "reject"] = "review"
    field: str | None = None  # "eta", or "items.quantity" for each item. None: the mail as a whole.
    when: str | None = None
    check: str | None = None
    required: bool = False
    min: Limit | None = None
    max: Limit | None = None
    min_length: NonNegativeInt | None = None
    max_length: NonNegativeInt | None = None
    pattern: str | None = None
    confidence_lt: Annotated[float, Field(ge=0, le=1)] | None = None

    @property
    def per_item(self) -> bool:
        return (self.field or "").startswith(ITEM)

    @property
    def tests_field(self) -> bool:
        limits = (self.min, self.max, self.min_length, self.max_length, self.pattern, self.confidence_lt)
        return self.required or any(limit is not None for limit in limits)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, re.error) as error:
        raise ValueError(f"{place}: {error}") from error


def _need(met: object, place: str, cause: str) -> None:
    if not met:
        raise ValueError(f"{place}: {cause}")


class Schema(Group):
    kind: Name
    title: str = ""
    description: str = ""
    instructions: str = ""
    cues: list[Words] = []
    fields: dict[Name, FieldSpec] = {}
    items: dict[Name, FieldSpec] = {}
    requires_items: bool = False
    requires_one_of: list[str] = []
    item_requires_one_of: list[str] = []
    computed: dict[Name, Computed] = {}
    item_computed: dict[Name, Computed] = {}
    rules: list[Rule] = []

    def spec(self, path: str) -> FieldSpec:
        """The field, read or computed, that a path such as `eta` or `items[2].quantity` names."""
        holder, _, name = path.rpartition(".")
        read, computed = (self.items, self.item_computed) if holder else (self.fields, self.computed)
        return read[name] if name in read else FieldSpec(type=computed[name].type, title=computed[name].title)

    def sort(self, path: str) -> Sort:
        return _SORTS.get(self.spec(path).type, Sort.TEXT)

    def formulas(self) -> Iterator[tuple[str, Expression]]:
        """The computed fields in working order: those of items first. Each may use the ones before it."""
        fields = {name: self.sort(name) for name in self.fields}
        items = {name: self.sort(ITEM + name) for name in self.items}
        for table, prefix, known in (("item_computed", ITEM, items), ("computed", "", fields)):
            for name, computed in getattr(self, table).items():
                _need(name not in known, f"{table}.{name}", "a field has that name already")
                with _at(f"{table}.{name}.expression"):
                    formula = compile_expression(computed.expression, fields, items, per_item=bool(prefix))
                known[name] = self.sort(prefix + name)
                _need(formula.sort is known[name], f"{table}.{name}.type", f"the expression gives {formula.sort}")
                yield prefix + name, formula

    def condition(self, text: str, per_item: bool) -> Expression:
        fields = {name: self.sort(name) for name in (*self.fields, *self.computed)}
        items = {name: self.sort(ITEM + name) for name in (*self.items, *self.item_computed)}
        condition = compile_expression(text, fields, items, per_item)
        if condition.sort is not Sort.TRUTH:
            raise ValueError(f"gives {condition.sort}, not true or false")
        return condition

    @model_validator(mode="after")
    def _check(self) -> Self:
        _need(self.kind != "other", "kind", "other is the name for mail of no kind")
        _need(self.fields or self.items, "fields", f"the new kind {self.kind} needs at least one field")
        _need(self.items or not self.requires_items, "requires_items", "there are no items fields")
        _need(self.items or not self.item_computed, "item_computed", "there are no items fields")
        for place, known in (("requires_one_of", self.fields), ("item_requires_one_of", self.items)):
            for name in getattr(self, place):
                _need(name in known, place, f"no field {name}")
        list(self.formulas())
        for index, rule in enumerate(self.rules):
            self._check_rule(rule, f"rules[{index}]")
        return self

    def _check_rule(self, rule: Rule, place: str) -> None:
        _need(rule.tests_field or rule.when or rule.check, place, "it tests nothing")
        if rule.field is None:
            _need(not rule.tests_field and rule.action == "review", f"{place}.field", "this rule must name a field")
        else:
            self._check_limits(rule, rule.field, place)
        for key in ("when", "check"):
            if (text := getattr(rule, key)) is not None:
                with _at(f"{place}.{key}"):
                    self.condition(text, rule.per_item)

    def _check_limits(self, rule: Rule, path: str, place: str) -> None:
        paths = [*self.fields, *self.computed, *(ITEM + name for name in (*self.items, *self.item_computed))]
        _need(path in paths, f"{place}.field", f"no field {path}; there are {', '.join(paths)}")
        sort = self.sort(path)
        for key, limit in (("min", rule.min), ("max", rule.max)):
            fits = limit is None or sort is (Sort.DATE if isinstance(limit, date) else Sort.NUMBER)
            _need(fits, f"{place}.{key}", f"does not fit {path}, which is {sort}")
        for low, high in (("min", "max"), ("min_length", "max_length")):
            limits = getattr(rule, low), getattr(rule, high)
            _need(None in limits or limits[0] <= limits[1], f"{place}.{low}", f"is above {high}")
        with _at(f"{place}.pattern"):
            re.compile(rule.pattern or "")


Schemas = dict[str, Schema]


def _merge(base: Any, extra: Any, place: str = "") -> Any:
    """A user's file adds to a built-in kind: tables merge, labels and instructions grow, the rest is replaced."""
    key = place.rpartition(".")[2]
    if isinstance(base, dict) and isinstance(extra, dict):
        return base | {
            name: _merge(base.get(name), value, f"{place}.{name}".lstrip(".")) for name, value in extra.items()
        }
    if isinstance(base, str) and key == "type":
        _need(extra == base, place, f"a built-in field keeps its type, {base}")
    if isinstance(base, str) and isinstance(extra, str) and key == "instructions":
        return f"{base}\n{extra}"
    if isinstance(base, list) and isinstance(extra, list) and key in ("labels", "cues"):
        return base + extra
    return extra


def _read(path: Path, built_in: Schemas) -> Schema:
    try:
        data = tomllib.loads(path.read_text("utf-8-sig"), parse_float=Decimal)
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise SettingsError(f"Cannot read schema {path}: {error}.") from error
    try:
        if base := built_in.get(str(data.get("kind")).lower()):
            data = _merge(base.model_dump(), data) | {"kind": base.kind}
        return Schema.model_validate(data)
    except ValueError as error:
        cause = first_fault(error) if isinstance(error, ValidationError) else error
        raise SettingsError(f"Bad schema {path}: {cause}.") from error


def _read_folder(folder: Path, built_in: Schemas) -> Schemas:
    try:
        paths = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".toml" and path.name[0] != ".")
    except OSError as error:
        raise SettingsError(f"Cannot read the schema folder {folder}: {error.strerror}.") from error
    if not paths:
        log.warning("The schema folder %s has no .toml files.", folder)
    schemas: Schemas = {}
    sources: dict[str, Path] = {}
    for path in paths:
        schema = _read(path, built_in)
        if (first := sources.setdefault(schema.kind, path)) != path:
            raise SettingsError(f"Bad schema {path}: kind: {first.name} defines {schema.kind} already.")
        schemas[schema.kind] = schema
    return schemas


@cache
def load_schemas(folder: Path | None = None) -> Schemas:
    """The built-in kinds, and those that the user's folder adds or extends."""
    built_in = _read_folder(BUILT_IN, {})
    return built_in | (_read_folder(folder.expanduser(), built_in) if folder else {})
