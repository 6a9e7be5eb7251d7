"""The rules and computed fields of users' own schemas."""

import re
from decimal import Decimal

from config.expression import Expression
from config.schema import ITEM, Rule, Schema
from rules.custom.scope import UNWORKABLE, Values
from rules.record import Field, Flag, Result, Status


def apply(result: Result, schema: Schema) -> None:
    """Add the schema's computed fields to a result, and hold or reject what breaks its rules."""
    compute(result, schema)
    mail = Values(result, schema)
    # Every rule sees the same values, so that one rule's rejection does not switch off the next.
    broken = [(rule, *found) for rule in schema.rules for found in _breaches(rule, mail)]
    for rule, holder, proven in broken:
        if rule.field is None:
            if not any(flag.code == "rule" and flag.message == rule.reason for flag in result.flags):
                result.flags.append(Flag(code="rule", message=rule.reason))
            continue
        field = holder.setdefault(rule.field.removeprefix(ITEM), Field())
        if proven and rule.action == "reject" and field.answered:
            field.reject(rule.reason)
        else:
            field.hold(rule.reason)


def compute(result: Result, schema: Schema) -> None:
    """Work out the computed fields afresh, as is needed again after a person's correction."""
    if not schema.computed and not schema.item_computed:
        return
    for path, formula in schema.formulas():
        money = schema.spec(path).type == "amount"
        for values in Values(result, schema).holders(path.startswith(ITEM)):
            values.own[path.removeprefix(ITEM)] = _computed(formula, values, money)


def _computed(formula: Expression, values: Values, money: bool) -> Field:
    try:
        value = formula.run(values)
    except UNWORKABLE:
        return Field(reasons=["It could not be worked out from the values in the mail."])
    if value is None:
        return Field()
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    field = Field(status=Status.VERIFIED, value=text, normalized=text)
    if values.doubtful:
        field.hold("It is worked out from a value that is in doubt.")
    if len(values.currencies) > 1:
        field.hold("It is worked out from amounts in different currencies.")
    elif money:
        field.currency = next(iter(values.currencies), None)
    return field


def _breaches(rule: Rule, mail: Values) -> list[tuple[dict[str, Field], bool]]:
    """The mail or items that break a rule (True), or on which it cannot be worked out (False)."""
    when, check = (mail.schema.condition(text, rule.per_item) if text else None for text in (rule.when, rule.check))
    found = []
    for values in mail.holders(rule.per_item):
        try:
            if when and not when.run(values):
                continue
            untested = not check and not rule.tests_field
            if untested or (check and check.run(values) is False) or (rule.tests_field and _off_limits(rule, values)):
                found.append((values.own, True))
        except UNWORKABLE:
            found.append((values.own, False))
    return found


def _off_limits(rule: Rule, values: Values) -> bool:
    name = (rule.field or "").removeprefix(ITEM)
    if not values.stated(name):
        return rule.required
    field = values.own[name]
    if rule.confidence_lt is not None and field.confidence is not None and field.confidence < rule.confidence_lt:
        return True
    if rule.min is not None and values.value(name, None) < rule.min:
        return True
    if rule.max is not None and values.value(name, None) > rule.max:
        return True
    return any(
        len(text) < (rule.min_length or 0)
        or (rule.max_length is not None and len(text) > rule.max_length)
        or (rule.pattern is not None and not re.fullmatch(rule.pattern, text))
        for text in (field.normalized if isinstance(field.normalized, list) else [field.normalized or str(field.value)])
    )
