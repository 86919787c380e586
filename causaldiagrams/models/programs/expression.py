"""The tree of an expression in a model, with its names looked up and its constants worked out.

Nothing here depends on the model's category. `to_tables` gives a tree its meaning in a finite model,
`to_affine` in Gauss, and `number` where a weight or a tolerance is wanted. Each `Flip` and `Normal` is a draw
of its own, independent of every other.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.errors import InputError, Place, did_you_mean, placed
from causaldiagrams.base.names import quote
from causaldiagrams.diagram import Label
from causaldiagrams.numeric import scalars
from causaldiagrams.numeric.scalars import Scalar

ARITHMETIC: dict[str, Callable[[Scalar, Scalar], Scalar]] = {
    "+": partial(scalars.calculate, operator.add),
    "-": partial(scalars.calculate, operator.sub),
    "*": partial(scalars.calculate, operator.mul),
    "/": scalars.divide,
    "^": scalars.power,
}


class Constant(NamedTuple):
    """A number or a formula in the parameters. A lone numeral or name keeps its `text`, as an outcome."""

    value: Scalar
    place: Place
    text: str = ""


class Input(NamedTuple):
    """The value on an input wire, which is named by its type."""

    port: int
    text: str
    place: Place


class OutcomeName(NamedTuple):
    """A name that is no input and no parameter. Its type follows from where it stands."""

    text: str
    place: Place


class Calculation(NamedTuple):
    """One of `ARITHMETIC`, on operands that are not both constant."""

    operator: str
    left: Expression
    right: Expression
    place: Place


class Comparison(NamedTuple):
    """`==` or `!=`."""

    operator: str
    left: Expression
    right: Expression
    place: Place


class Connective(NamedTuple):
    """`and`, `or` or `not`."""

    operator: str
    operands: Sequence[Expression]
    place: Place


class If(NamedTuple):
    condition: Expression
    then: Expression
    otherwise: Expression
    place: Place


class Flip(NamedTuple):
    """True with the probability `chance`."""

    chance: Expression
    place: Place


class Normal(NamedTuple):
    mean: Expression
    deviation: Expression
    place: Place


Expression: TypeAlias = (
    Constant | Input | OutcomeName | Calculation | Comparison | Connective | If | Flip | Normal
)


class Program(NamedTuple):
    """An expression as the value of a generator with one output. Messages call the generator `title`."""

    generator: Label
    title: str
    parameters: Collection[str]
    body: Expression


def arithmetic(sign: str, left: Expression, right: Expression, place: Place) -> Constant | Calculation:
    """The operation, worked out exactly if both operands are constant."""
    if isinstance(left, Constant) and isinstance(right, Constant):
        with placed(place):
            return Constant(ARITHMETIC[sign](left.value, right.value), place)
    return Calculation(sign, left, right, place)


def first_unknown(expression: Expression) -> Expression:
    """The leftmost operand that keeps some arithmetic from being a constant."""
    while isinstance(expression, Calculation):
        expression = expression.right if isinstance(expression.left, Constant) else expression.left
    return expression


def number(expression: Expression, parameters: Collection[str]) -> Scalar:
    """The value of an expression that must be constant."""
    match first_unknown(expression):
        case Constant(value):
            return value
        case Input(_, name, place) | OutcomeName(name, place):
            hint = (
                did_you_mean(name, parameters) or f"a model declares a parameter with `param {quote(name)}`"
            )
            raise InputError(f"expected a number or a parameter, but found `{name}`", place, hint)
        case other:
            raise not_a_number(other.place)


def not_a_number(place: Place) -> InputError:
    return InputError("expected a number here, or arithmetic on numbers and parameters", place)
