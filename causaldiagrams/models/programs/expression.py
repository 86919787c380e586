"""The tree of an expression in a model, with its names looked up and its constants worked out.

Nothing here depends on the model's category. `to_tables` gives a tree its meaning in a finite model,
`to_affine` in Gauss, and `number` where a weight or a tolerance is wanted. Each `Flip`, `Mixture`,
`UniformRange` and `Normal` is a draw of its own, independent of every other. Only a `Shared` draw is used
twice.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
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
    """One of `ARITHMETIC`, `min` or `max`, on operands that are not both constant."""

    operator: str
    left: Expression
    right: Expression
    place: Place


class Comparison(NamedTuple):
    """`==`, `!=`, `<`, `<=`, `>` or `>=`."""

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


class Mixture(NamedTuple):
    """Each option has the probability that is its weight."""

    options: Sequence[Expression]
    weights: Sequence[Expression]
    place: Place


class UniformRange(NamedTuple):
    """Any whole number from `low` to `high`, all equally likely."""

    low: Expression
    high: Expression
    place: Place


class Shared(NamedTuple):
    """An argument. Wherever this very node stands, it has the same value."""

    value: Expression
    place: Place


Draw: TypeAlias = Flip | Normal | Mixture | UniformRange
Expression: TypeAlias = (
    Constant | Input | OutcomeName | Calculation | Comparison | Connective | If | Shared | Draw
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
        if sign in ARITHMETIC:
            with placed(place):
                return Constant(ARITHMETIC[sign](left.value, right.value), place)
        if isinstance(left.value, Fraction) and isinstance(right.value, Fraction):
            return Constant((min if sign == "min" else max)(left.value, right.value), place)
    return Calculation(sign, left, right, place)


def shared(value: Expression) -> Expression:
    """The same, made safe to use twice."""
    return value if isinstance(value, Constant | Input | OutcomeName | Shared) else Shared(value, value.place)


def spelling(outcome: Constant | OutcomeName) -> str:
    """The text by which an outcome is looked up."""
    return outcome.text if isinstance(outcome, OutcomeName) else outcome.text or scalars.show(outcome.value)


def first_unknown(expression: Expression) -> Expression:
    """The leftmost operand that keeps some arithmetic from being a constant."""
    while isinstance(expression, Calculation):
        expression = expression.right if isinstance(expression.left, Constant) else expression.left
    return expression


def number(expression: Expression, parameters: Collection[str]) -> Scalar:
    """The value of an expression that must be constant."""
    match first_unknown(expression):
        case Constant(value) if isinstance(expression, Constant):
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
