"""A result's fields as the values that expressions see."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any, Self

from config.expression import DETAILS, Expression, Sort
from config.schema import ITEM, Schema
from rules.record import Field, Result

# A stated value with no machine form ("before Easter"), a division by zero, a date past the calendar.
UNWORKABLE = (ArithmeticError, ValueError)


class Values:
    """The fields of a mail, or of one of its items. It notes which fields an expression reads."""

    def __init__(self, result: Result, schema: Schema, item: dict[str, Field] | None = None, mail: Self | None = None):
        self.result, self.schema, self.item = result, schema, item
        self._totals: dict[Expression, tuple[Any, Values]] = {} if mail is None else mail._totals
        self.doubtful = False
        self.currencies: set[str] = set()

    def holders(self, per_item: bool) -> list[Self]:
        items = self.result.items if per_item else [None]
        return [type(self)(self.result, self.schema, item, self) for item in items]

    @property
    def own(self) -> dict[str, Field]:
        return self.result.fields if self.item is None else self.item

    def _find(self, name: str) -> tuple[str, Field]:
        if self.item is not None and (name in self.schema.items or name in self.schema.item_computed):
            return ITEM + name, self.item.get(name) or Field()
        return name, self.result.fields.get(name) or Field()

    def stated(self, name: str) -> bool:
        field = self._find(name)[1]
        self.doubtful |= bool(field.reasons)
        return field.answered

    def value(self, name: str, detail: str | None) -> Any:
        if not self.stated(name):
            return None
        path, field = self._find(name)
        if detail:
            stated = getattr(field, detail)
            return Decimal(str(stated)) if stated is not None and DETAILS[detail] is Sort.NUMBER else stated
        if field.currency:
            self.currencies.add(field.currency)
        match self.schema.sort(path):
            case Sort.NUMBER:
                return Decimal(str(field.normalized))
            case Sort.DATE:
                return date.fromisoformat(str(field.normalized))
            case Sort.LIST if not isinstance(field.normalized, list):
                return [field.normalized or field.value]
        return field.normalized or field.value

    def total(self, each: Expression, combine: Callable[[list[Any]], Any]) -> Any:
        if each not in self._totals:
            seen = Values(self.result, self.schema, None, self)
            values = []
            try:
                for seen.item in self.result.items:
                    values.append(each.run(seen))
                self._totals[each] = combine(values), seen
            except UNWORKABLE as error:
                self._totals[each] = error, seen
        total, seen = self._totals[each]
        if isinstance(total, Exception):
            raise total.with_traceback(None)
        self.doubtful |= seen.doubtful
        self.currencies |= seen.currencies
        return total
