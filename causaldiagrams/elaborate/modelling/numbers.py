"""Arithmetic in a model's parameters, worked out exactly."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import partial

from causaldiagrams.base.errors import InputError, did_you_mean, placed
from causaldiagrams.base.names import quote
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.wording import counted
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.numeric.scalars import Scalar
from causaldiagrams.syntax import tree as s

ARITHMETIC: dict[str, Callable[[Scalar, Scalar], Scalar]] = {
    "+": partial(scalars.calculate, operator.add),
    "-": partial(scalars.calculate, operator.sub),
    "*": partial(scalars.calculate, operator.mul),
    "/": scalars.divide,
    "^": scalars.power,
}


def scalar(expression: s.Term, parameters: Collection[str] = ()) -> Scalar:
    if isinstance(expression, s.Number):
        return expression.value
    with exact_cost.metered():
        value: Scalar = trampoline(_scalar(expression, parameters))
    return value


def rational(expression: s.Term) -> Fraction:
    """A number with no parameters, such as a tolerance."""
    value = scalar(expression)
    assert isinstance(value, Fraction)
    return value


def matrix(weights: s.Weights, parameters: Collection[str] = ()) -> list[list[Scalar]]:
    """`[[a, b], [c, d]]`, or `[a, b]` as one row."""
    return [[scalar(item, parameters) for item in row.items] for row in rectangle(weights)]


def rectangle(weights: s.Weights) -> Sequence[s.Weights]:
    """The rows, which must be equally long."""
    rows = rows_of(weights)
    for row in rows:
        if len(row.items) != len(rows[0].items):
            raise InputError(
                f"this row has {counted(len(row.items), 'number')}, but the first has {len(rows[0].items)}",
                row.place,
            )
    return rows


def weight(expression: s.Term, parameters: Collection[str] = ()) -> Scalar:
    value = scalar(expression, parameters)
    if isinstance(value, Fraction) and value < 0:
        raise InputError(f"a weight cannot be negative, and this is {scalars.show(value)}", expression.place)
    return value


def is_nested(weights: s.Weights) -> bool:
    return bool(weights.items) and isinstance(weights.items[0], s.Weights)


def rows_of(weights: s.Weights) -> Sequence[s.Weights]:
    if not is_nested(weights):
        return [weights]
    for item in weights.items:
        if not isinstance(item, s.Weights):
            raise InputError("expected a row in square brackets, like the first", item.place)
    return [item for item in weights.items if isinstance(item, s.Weights)]


def _scalar(expression: s.Term, parameters: Collection[str]) -> Recursive[Scalar]:
    if isinstance(expression, s.Number):
        return expression.value
    if isinstance(expression, s.Name):
        if expression.text not in parameters:
            hint = did_you_mean(expression.text, parameters)
            raise InputError(
                f"expected a number or a parameter, but found `{expression.text}`",
                expression.place,
                hint or f"a model declares a parameter with `param {quote(expression.text)}`",
            )
        return scalars.parameter(expression.text)
    if not isinstance(expression, s.Operation) or expression.operator not in ARITHMETIC:
        raise InputError("expected a number here, or arithmetic on numbers and parameters", expression.place)
    operands = [Fraction(0)] if len(expression.operands) == 1 else []
    for operand in expression.operands:
        operands.append((yield _scalar(operand, parameters)))
    value: Scalar = operands[0]
    with placed(expression.place):
        for following in operands[1:]:
            value = ARITHMETIC[expression.operator](value, following)
    return value
