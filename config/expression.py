"""The expressions of users' rules: Python's syntax, a short list of operations, exact numbers.

Nothing is passed to `eval`. A tree is type-checked once and becomes nested functions. It has no loops and no powers,
and a total over the items is worked out once, so the work grows with the number of items and no faster.
"""

import ast
import operator
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from enum import StrEnum
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

MAX_LENGTH = 500
MAX_DEPTH = 30


class Sort(StrEnum):
    NUMBER = "a number"
    DATE = "a date"
    TEXT = "text"
    TRUTH = "true or false"
    LIST = "a list"


NUMBER, DATE, TEXT, TRUTH, LIST = Sort
DETAILS = {"unit": TEXT, "currency": TEXT, "pack_size": NUMBER, "confidence": NUMBER}


class Scope(Protocol):
    """The values of one mail, or of one item in it. None stands for a value that is not stated."""

    def value(self, name: str, detail: str | None) -> Any: ...

    def stated(self, name: str) -> bool: ...

    def total(self, each: "Expression", combine: Callable[[list[Any]], Any]) -> Any: ...


class Expression(NamedTuple):
    sort: Sort
    run: Callable[[Scope], Any]


def _days(number: Decimal) -> timedelta:
    return timedelta(days=int(number))


def _round(number: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def _settled_by(decisive: bool) -> Callable[[Any], bool | None]:
    """`or` and `any` (True), `and` and `all` (False). One decisive value settles it, whatever is not stated."""

    def combine(values: Any) -> bool | None:
        answer: bool | None = not decisive
        for value in values:
            if isinstance(value, bool) and value == decisive:
                return decisive
            if value is None:
                answer = None
        return answer

    return combine


def _if_complete(combine: Callable[[list[Any]], Any]) -> Callable[[list[Any]], Any]:
    return lambda values: combine(values) if values and None not in values else None


_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%", ast.USub: "-", ast.Not: "not",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
_OPERATIONS: dict[tuple[Any, ...], tuple[Sort, Callable[..., Any]]] = {
    ("+", NUMBER, NUMBER): (NUMBER, operator.add),
    ("-", NUMBER, NUMBER): (NUMBER, operator.sub),
    ("*", NUMBER, NUMBER): (NUMBER, operator.mul),
    ("/", NUMBER, NUMBER): (NUMBER, operator.truediv),
    ("%", NUMBER, NUMBER): (NUMBER, operator.mod),
    ("-", NUMBER): (NUMBER, operator.neg),
    ("+", DATE, NUMBER): (DATE, lambda day, days: day + _days(days)),
    ("-", DATE, NUMBER): (DATE, lambda day, days: day - _days(days)),
    ("-", DATE, DATE): (NUMBER, lambda late, early: Decimal((late - early).days)),
    ("+", TEXT, TEXT): (TEXT, operator.add),
    ("not", TRUTH): (TRUTH, operator.not_),
    ("==", TEXT, TEXT): (TRUTH, lambda one, other: one.casefold() == other.casefold()),
    ("!=", TEXT, TEXT): (TRUTH, lambda one, other: one.casefold() != other.casefold()),
    ("in", TEXT, TEXT): (TRUTH, lambda piece, text: piece.casefold() in text.casefold()),
    ("in", TEXT, LIST): (TRUTH, lambda word, words: word.casefold() in map(str.casefold, words)),
    ("abs", NUMBER): (NUMBER, abs),
    ("round", NUMBER): (NUMBER, _round),
    ("round", NUMBER, NUMBER): (NUMBER, _round),
    **{("len", sort): (NUMBER, lambda value: Decimal(len(value))) for sort in (TEXT, LIST)},
    **{
        (sign, sort, sort): (TRUTH, test)
        for sign, test in {**_ORDER, "==": operator.eq, "!=": operator.ne}.items()
        for sort in (NUMBER, DATE)
    },
    **{(pick.__name__, sort, sort): (sort, pick) for pick in (min, max) for sort in (NUMBER, DATE)},
}
_TOTALS: dict[tuple[str, Sort], tuple[Sort, Callable[[list[Any]], Any]]] = {
    ("sum", NUMBER): (NUMBER, _if_complete(sum)),
    ("count", TRUTH): (NUMBER, lambda values: Decimal(values.count(True))),
    ("any", TRUTH): (TRUTH, _settled_by(True)),
    ("all", TRUTH): (TRUTH, _settled_by(False)),
    **{(pick.__name__, sort): (sort, _if_complete(pick)) for pick in (min, max) for sort in (NUMBER, DATE)},
}


def _constant(sort: Sort, value: object) -> Expression:
    return Expression(sort, lambda _: value)


def _operate(name: str, *operands: Expression) -> Expression:
    if name == "not in":
        return _operate("not", _operate("in", *operands))
    sorts = [operand.sort for operand in operands]
    if (name, *sorts) not in _OPERATIONS:
        known = any(key[0] == name for key in (*_OPERATIONS, *_TOTALS))
        raise ValueError(f"{name} cannot take {' and '.join(sorts) or 'nothing'}" if known else f"no function {name}")
    sort, function = _OPERATIONS[name, *sorts]

    def run(scope: Scope) -> Any:
        values = [operand.run(scope) for operand in operands]
        return None if None in values else function(*values)

    return Expression(sort, run)


def _join(decisive: bool, *operands: Expression) -> Expression:
    if any(operand.sort is not TRUTH for operand in operands):
        raise ValueError("and and or join conditions; to ask whether a field is there, write stated(name)")
    combine = _settled_by(decisive)
    return Expression(TRUTH, lambda scope: combine(operand.run(scope) for operand in operands))


def _choose(test: Expression, yes: Expression, no: Expression) -> Expression:
    if test.sort is not TRUTH or yes.sort is not no.sort:
        raise ValueError("if needs a condition, and two values of one type")
    return Expression(
        yes.sort, lambda scope: None if (met := test.run(scope)) is None else (yes if met else no).run(scope)
    )


class _Compiler(NamedTuple):
    source: str
    fields: Mapping[str, Sort]
    items: Mapping[str, Sort]
    per_item: bool

    def sort_of(self, name: str) -> Sort:
        if self.per_item and name in self.items:
            return self.items[name]
        if name in self.fields:
            return self.fields[name]
        if name in self.items:
            raise ValueError(f"{name} belongs to each item: name an items field, or use sum, min, max, any or all")
        raise ValueError(f"no field {name}")

    def total(self, name: str, node: ast.expr, depth: int) -> Expression:
        each = self._replace(per_item=True).build(node, depth)
        if (name, each.sort) not in _TOTALS:
            raise ValueError(f"{name} cannot take {each.sort}")
        sort, combine = _TOTALS[name, each.sort]
        return Expression(sort, lambda scope: scope.total(each, combine))

    def compare(self, sign: str, left: ast.expr, right: ast.expr, depth: int) -> Expression:
        value = self.build(left, depth)
        if sign in ("in", "not in") and isinstance(right, ast.List | ast.Tuple):
            found = _join(True, *(_operate("==", value, self.build(choice, depth)) for choice in right.elts))
            return found if sign == "in" else _operate("not", found)
        return _operate(sign, value, self.build(right, depth))

    def build(self, node: ast.expr, depth: int = 0) -> Expression:
        if (depth := depth + 1) > MAX_DEPTH:
            raise ValueError(f"nested more than {MAX_DEPTH} deep")
        written = ast.get_source_segment(self.source, node) or ""
        match node:
            case ast.Constant(bool(truth)):
                return _constant(TRUTH, truth)
            case ast.Constant(int(number)):
                return _constant(NUMBER, Decimal(number))
            case ast.Constant(float()):
                return _constant(NUMBER, Decimal(written))
            case ast.Constant(str(text)):
                return _constant(TEXT, text)
            case ast.Name(name):
                return Expression(self.sort_of(name), lambda scope: scope.value(name, None))
            case ast.Attribute(ast.Name(name), detail) if detail in DETAILS:
                self.sort_of(name)
                return Expression(DETAILS[detail], lambda scope: scope.value(name, detail))
            case ast.UnaryOp(op, operand) if type(op) in _SIGNS:
                return _operate(_SIGNS[type(op)], self.build(operand, depth))
            case ast.BinOp(left, op, right) if type(op) in _SIGNS:
                return _operate(_SIGNS[type(op)], self.build(left, depth), self.build(right, depth))
            case ast.BoolOp(op, values):
                return _join(isinstance(op, ast.Or), *(self.build(value, depth) for value in values))
            case ast.Compare(left, ops, rest) if all(type(op) in _SIGNS for op in ops):
                # A shared middle operand is built twice, so it may not hold a comparison of its own.
                if not any(isinstance(inner, ast.Compare) for middle in rest[:-1] for inner in ast.walk(middle)):
                    steps = zip(ops, pairwise([left, *rest]), strict=True)
                    return _join(False, *(self.compare(_SIGNS[type(op)], *pair, depth) for op, pair in steps))
            case ast.IfExp(test, yes, no):
                return _choose(*(self.build(branch, depth) for branch in (test, yes, no)))
            case ast.Call(ast.Name("date"), [ast.Constant(str(text))], []):
                return _constant(DATE, date.fromisoformat(text))
            case ast.Call(ast.Name("stated"), [ast.Name(name)], []):
                self.sort_of(name)
                return Expression(TRUTH, lambda scope: scope.stated(name))
            case ast.Call(ast.Name("count"), [], []):
                return self.total("count", ast.Constant(True), depth)
            case ast.Call(ast.Name("sum" | "count" | "any" | "all" | "min" | "max" as name), [each], []):
                return self.total(name, each, depth)
            case ast.Call(ast.Name("min" | "max" as name), [_, *_] as values, []):
                return reduce(lambda a, b: _operate(name, a, b), (self.build(value, depth) for value in values))
            case ast.Call(ast.Name(name), values, []):
                return _operate(name, *(self.build(value, depth) for value in values))
        raise ValueError(f"{written} is not allowed in an expression")


def compile_expression(text: str, fields: Mapping[str, Sort], items: Mapping[str, Sort], per_item: bool) -> Expression:
    """Raises ValueError with the cause."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"longer than {MAX_LENGTH} characters")
    source = " ".join(text.strip().splitlines())
    try:
        tree = ast.parse(source, mode="eval")
    except (SyntaxError, MemoryError) as error:  # Python's parser reports deep nesting as a lack of memory.
        raise ValueError(f"cannot be read: {getattr(error, 'msg', 'nested too deeply')}") from error
    return _Compiler(source, fields, items, per_item).build(tree.body)
