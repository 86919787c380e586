"""Reads the values of a model in Gauss."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction

from causaldiagrams.base.errors import InputError, did_you_mean, placed
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.wording import counted
from causaldiagrams.diagram import Mechanism
from causaldiagrams.elaborate.modelling.entries import Defined
from causaldiagrams.elaborate.modelling.numbers import ARITHMETIC, matrix
from causaldiagrams.elaborate.modelling.program_reader import input_ports, port_named
from causaldiagrams.models.gauss.affine import CONSTANT, Affine, combination
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.scalars import Scalar, divide, parameter, power, show
from causaldiagrams.syntax import tree as s

_ZERO, _ONE = Fraction(0), Fraction(1)
_EXAMPLE = "write an affine mean and a standard deviation, as in `normal(2 * X + 1, 0.5)`"


@exact_cost.metered()
def affine_value(defined: Defined, parameters: Collection[str], deviations: list[Scalar]) -> list[Affine]:
    """Each output, in terms of the inputs. `deviations` gains each standard deviation that is written."""
    value, generator = defined.value, defined.generator
    if isinstance(value, s.Rows) or (isinstance(value, s.Weights) and isinstance(generator, Mechanism)):
        raise InputError("a real variable has no table of outcomes", value.place, _EXAMPLE)
    if not isinstance(value, s.Weights):
        return [trampoline(_Reader(defined, parameters, deviations).affine(value))]
    rows = matrix(value, parameters) if value.items else []
    if len(rows) != len(generator.dom) or any(len(row) != len(generator.cod) for row in rows):
        shape = f"{counted(len(generator.dom), 'row')} of {counted(len(generator.cod), 'number')}"
        message = (
            f"in Gauss a matrix is a linear map, with a row per input wire: `{defined.title}` needs {shape}"
        )
        raise InputError(message, value.place, _EXAMPLE)
    columns = range(len(generator.cod))
    return [Affine({port: row[at] for port, row in enumerate(rows) if row[at]}, _ZERO) for at in columns]


class _Reader:
    def __init__(self, defined: Defined, parameters: Collection[str], deviations: list[Scalar]) -> None:
        self.defined, self.parameters, self.deviations = defined, parameters, deviations
        self.ports = input_ports(defined)

    def affine(self, expression: s.Term) -> Recursive[Affine]:
        if isinstance(expression, s.Number):
            return _constant(expression.value)
        if isinstance(expression, s.Name):
            return self._named(expression)
        if not isinstance(expression, s.Operation) or expression.operator not in (*ARITHMETIC, "normal"):
            raise InputError(
                "this is not a real number, as every value in Gauss is", expression.place, _EXAMPLE
            )
        if expression.operator in ("+", "-"):
            total: Affine = yield self._sum(expression)
            return total
        operands = []
        for operand in expression.operands:
            operands.append((yield self.affine(operand)))
        with placed(expression.place):
            return (
                _normal(expression, operands, self.deviations)
                if expression.operator == "normal"
                else _product(expression, *operands)
            )

    def _sum(self, operation: s.Operation) -> Recursive[Affine]:
        """A whole run of `+` and `-` at once, so that a long one takes linear time."""
        summands = []
        stack: list[tuple[int, s.Term]] = [(1, operation)]
        while stack:
            sign, term = stack.pop()
            if isinstance(term, s.Operation) and term.operator in ("+", "-"):
                stack.append((-sign if term.operator == "-" else sign, term.operands[-1]))
                stack += [(sign, left) for left in term.operands[:-1]]
            else:
                summands.append((sign, (yield self.affine(term))))
        return combination(summands)

    def _named(self, name: s.Name) -> Affine:
        if name.text in self.ports and name.text in self.parameters:
            raise InputError(f"`{name.text}` is both an input and a parameter", name.place)
        if name.text in self.ports:
            return Affine({port_named(name, self.defined, self.ports): _ONE}, _ZERO)
        if name.text in self.parameters:
            return _constant(parameter(name.text))
        hint = did_you_mean(name.text, [*self.ports, *self.parameters])
        message = f"`{name.text}` is neither an input of `{self.defined.title}` nor a parameter"
        raise InputError(message, name.place, hint)


def _constant(value: Scalar) -> Affine:
    return Affine({CONSTANT: value} if value else {}, _ZERO)


def _as_constant(affine: Affine) -> Scalar | None:
    is_constant = not affine.variance and affine.terms.keys() <= {CONSTANT}
    return affine.terms.get(CONSTANT, _ZERO) if is_constant else None


def _normal(call: s.Operation, operands: list[Affine], deviations: list[Scalar]) -> Affine:
    if len(operands) != 2:
        raise InputError("`normal` takes a mean and a standard deviation", hint="for example `normal(0, 1)`")
    mean, deviation = operands[0], _as_constant(operands[1])
    if deviation is None:
        raise InputError("a standard deviation must be a constant", call.operands[1].place)
    if isinstance(deviation, Fraction) and deviation < 0:
        message = f"a standard deviation cannot be negative, and this is {show(deviation)}"
        raise InputError(message, call.operands[1].place)
    deviations.append(deviation)
    return Affine(mean.terms, mean.variance + deviation * deviation)


def _product(operation: s.Operation, left: Affine, right: Affine) -> Affine:
    first, second = _as_constant(left), _as_constant(right)
    if operation.operator == "*" and first is not None:
        return combination([(first, right)])
    if operation.operator != "^" and second is not None:
        return combination([(second if operation.operator == "*" else divide(_ONE, second), left)])
    if first is None or second is None:
        raise InputError("this is not affine", hint="a variable may only be added, or scaled by a constant")
    return _constant(power(first, second))
