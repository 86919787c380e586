"""Numbers and matrices as they are typed: exact, and perhaps formulas in a model's parameters."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.wording import counted
from causaldiagrams.elaborate.modelling.expression_reader import read
from causaldiagrams.models.programs.expression import number
from causaldiagrams.numeric import scalars
from causaldiagrams.numeric.scalars import Scalar
from causaldiagrams.syntax import tree as s


def scalar(expression: s.Term, parameters: Collection[str] = ()) -> Scalar:
    if isinstance(expression, s.Number):
        return expression.value
    return number(read(expression, parameters), parameters)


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
