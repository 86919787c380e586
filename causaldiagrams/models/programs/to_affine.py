"""The meaning of an expression in Gauss: an affine function of the inputs, plus normal noise."""

from __future__ import annotations

from fractions import Fraction

from causaldiagrams.base.errors import InputError, did_you_mean, placed
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.models.gauss.affine import CONSTANT, Affine, combination
from causaldiagrams.models.programs import expression as e
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.scalars import Scalar, divide, power, show

HOW_TO_WRITE = "write an affine mean and a standard deviation, as in `normal(2 * X + 1, 0.5)`"
_ZERO, _ONE = Fraction(0), Fraction(1)


@exact_cost.metered()
def to_affine(program: e.Program) -> tuple[Affine, list[Scalar]]:
    """The output in terms of the input ports, and each standard deviation that is written."""
    interpreter = _Interpreter(program)
    return interpreter.with_own_noise(trampoline(interpreter.affine(program.body))), interpreter.deviations


class _Interpreter:
    def __init__(self, program: e.Program) -> None:
        self.program = program
        self.deviations: list[Scalar] = []
        self._shared: dict[int, Affine] = {}
        self._noises: dict[int, Scalar] = {}  # the variance of each shared draw, which is keyed as a port

    def with_own_noise(self, output: Affine) -> Affine:
        """With the shared draws, which no longer need telling apart, as part of the noise."""
        terms = {key: slope for key, slope in output.terms.items() if key not in self._noises}
        noises = [(output.terms.get(key, _ZERO), Affine({}, each)) for key, each in self._noises.items()]
        return combination([(_ONE, Affine(terms, output.variance)), *noises]) if noises else output

    def affine(self, expression: e.Expression) -> Recursive[Affine]:
        match expression:
            case e.Constant(value):
                return _constant(value)
            case e.Input(port):
                return Affine({port: _ONE}, _ZERO)
            case e.Calculation("+" | "-"):
                return combination((yield self._summands(expression)))
            case e.Shared(value):
                if id(expression) not in self._shared:
                    self._shared[id(expression)] = self._with_named_noise((yield self.affine(value)))
                return self._shared[id(expression)]
            case e.Calculation(sign, left, right, place):
                operands = (yield self.affine(left)), (yield self.affine(right))
                with placed(place):
                    return _product(sign, *operands)
            case e.Normal(mean, deviation):
                return self._normal(expression, (yield self.affine(mean)), (yield self.affine(deviation)))
            case e.OutcomeName(name, place):
                hint = did_you_mean(name, [*self.program.generator.dom, *self.program.parameters])
                message = f"`{name}` is neither an input of `{self.program.title}` nor a parameter"
                raise InputError(message, place, hint)
        message = "this is not a real number, as every value in Gauss is"
        raise InputError(message, expression.place, HOW_TO_WRITE)

    def _with_named_noise(self, value: Affine) -> Affine:
        if not value.variance:
            return value
        key = len(self.program.generator.dom) + len(self._noises)
        self._noises[key] = value.variance
        return Affine({**value.terms, key: _ONE}, _ZERO)

    def _summands(self, total: e.Expression) -> Recursive[list[tuple[int, Affine]]]:
        """A whole run of `+` and `-` at once, so that a long one takes linear time."""
        summands = []
        stack = [(1, total)]
        while stack:
            sign, term = stack.pop()
            if isinstance(term, e.Calculation) and term.operator in ("+", "-"):
                stack += [(-sign if term.operator == "-" else sign, term.right), (sign, term.left)]
            else:
                summands.append((sign, (yield self.affine(term))))
        return summands

    def _normal(self, draw: e.Normal, mean: Affine, spread: Affine) -> Affine:
        deviation = _as_constant(spread)
        if deviation is None:
            raise InputError("a standard deviation must be a constant", draw.deviation.place)
        if isinstance(deviation, Fraction) and deviation < 0:
            message = f"a standard deviation cannot be negative, and this is {show(deviation)}"
            raise InputError(message, draw.deviation.place)
        self.deviations.append(deviation)
        with placed(draw.place):
            return Affine(mean.terms, mean.variance + deviation * deviation)


def _constant(value: Scalar) -> Affine:
    return Affine({CONSTANT: value} if value else {}, _ZERO)


def _as_constant(affine: Affine) -> Scalar | None:
    is_constant = not affine.variance and affine.terms.keys() <= {CONSTANT}
    return affine.terms.get(CONSTANT, _ZERO) if is_constant else None


def _product(sign: str, left: Affine, right: Affine) -> Affine:
    first, second = _as_constant(left), _as_constant(right)
    if sign == "*" and first is not None:
        return combination([(first, right)])
    if sign in ("*", "/") and second is not None:
        return combination([(second if sign == "*" else divide(_ONE, second), left)])
    if first is None or second is None or sign != "^":
        raise InputError("this is not affine", hint="a variable may only be added, or scaled by a constant")
    return _constant(power(first, second))
