"""Exact numbers: fractions, and rational functions of named parameters. Only the latter import sympy.

>>> p = parameter("p")
>>> show(divide(p - p * p, 2 * p))
'(1 - p)/2'
>>> p + (1 - p)
Fraction(1, 1)
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import cache
from math import comb, lcm, prod
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.numeric import exact_cost, polynomials
from causaldiagrams.numeric.polynomials import Field, FieldElement, Polynomial, digits, times

if TYPE_CHECKING:
    import sympy


class RationalFunction:
    """A ratio of polynomials in lowest terms. It is never constant: arithmetic gives a Fraction for those."""

    __slots__ = ("element",)

    def __init__(self, element: FieldElement) -> None:
        self.element = element

    @property
    def names(self) -> tuple[str, ...]:
        return _names_of(self.element.field)

    def _apply(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Scalar:
        if not isinstance(left, Exact) or not isinstance(right, Exact):
            return NotImplemented  # type: ignore[no-any-return]
        with exact_cost.metered():
            field, first, second = _in_one_field(left, right)
            above, below = second.numer, second.denom
            if operation is operator.truediv:
                if not above:
                    raise ZeroDivisionError
                above, below = below, above
            if operation in (operator.mul, operator.truediv):
                return ratio(field, times(first.numer, above), times(first.denom, below))
            if first.denom == below:
                return ratio(field, operation(first.numer, above), below)
            joined = operation(times(first.numer, below), times(above, first.denom))
            return ratio(field, joined, times(first.denom, below))

    def __add__(self, other: Exact) -> Scalar:
        return self._apply(operator.add, self, other)

    def __sub__(self, other: Exact) -> Scalar:
        return self._apply(operator.sub, self, other)

    def __rsub__(self, other: Exact) -> Scalar:
        return self._apply(operator.sub, other, self)

    def __mul__(self, other: Exact) -> Scalar:
        return self._apply(operator.mul, self, other)

    def __truediv__(self, other: Exact) -> Scalar:
        return self._apply(operator.truediv, self, other)

    def __rtruediv__(self, other: Exact) -> Scalar:
        return self._apply(operator.truediv, other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Scalar:
        return RationalFunction(-self.element)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Exact):
            return NotImplemented
        if not isinstance(other, RationalFunction):
            return False
        _, first, second = _in_one_field(self, other)  # lowest terms are unique
        return bool(first.numer == second.numer and first.denom == second.denom)

    def __hash__(self) -> int:
        return hash((parameters_of(self), len(self.element.numer), len(self.element.denom)))

    def __repr__(self) -> str:
        return show(self)


Scalar: TypeAlias = Fraction | RationalFunction
Exact: TypeAlias = int | Fraction | RationalFunction


def parameter(name: str) -> Scalar:
    return RationalFunction(field_of([name]).gens[0])


def parameters_of(value: Exact) -> frozenset[str]:
    """The parameters on which `value` depends."""
    if not isinstance(value, RationalFunction):
        return frozenset()
    degrees = zip(value.names, value.element.numer.degrees(), value.element.denom.degrees(), strict=True)
    return frozenset(name for name, above, below in degrees if above or below)


def calculate(operation: Callable[[Any, Any], Any], left: Scalar, right: Scalar) -> Scalar:
    """A sum, difference, product or quotient, within the limits on digits and work."""
    if isinstance(left, RationalFunction) or isinstance(right, RationalFunction):
        return operation(left, right)  # type: ignore[no-any-return]
    exact_cost.spend(2 * exact_cost.division_work(exact_cost.bits(left), exact_cost.bits(right)))
    result: Fraction = operation(left, right)
    exact_cost.require_bits(exact_cost.bits(result))
    return result


def total(cells: Collection[Scalar]) -> Scalar:
    """The sum of the cells, which is metered if their denominators could make it long."""
    denominators = {cell.denominator if isinstance(cell, Fraction) else 0 for cell in cells}
    if 0 not in denominators and sum(map(int.bit_length, denominators)) <= exact_cost.SHORT_BITS:
        numerators = dict.fromkeys(denominators, 0)  # integers add far faster than fractions
        for fraction in cast(Collection[Fraction], cells):
            numerators[fraction.denominator] += fraction.numerator
        common = lcm(*denominators)
        return Fraction(sum(above * (common // below) for below, above in numerators.items()), common)
    result: Scalar = Fraction(0)
    with exact_cost.metered():
        for cell in cells:
            result = calculate(operator.add, result, cell)
    return result


def divide(dividend: Scalar, divisor: Scalar) -> Scalar:
    if not divisor:
        raise InputError("this divides by zero")
    return calculate(operator.truediv, dividend, divisor)


@exact_cost.metered()
def power(base: Scalar, exponent: Exact) -> Scalar:
    if isinstance(exponent, RationalFunction) or exponent.denominator != 1:
        raise InputError(f"a power must be a whole number, not {show(exponent)}")
    count = abs(int(exponent))
    limits.require(count, limits.EXPONENT, "factors in one power")
    if exponent < 0:
        base = divide(Fraction(1), base)
    if isinstance(base, Fraction):
        _require_digits([base.numerator, base.denominator], count)
        exact_cost.spend(exact_cost.product_work(length := exact_cost.bits(base) * count, length))
        return base**count
    parts = base.element.numer, base.element.denom
    for polynomial in parts:
        _require_digits([sum(abs(int(coefficient)) for coefficient in polynomial.values())], count)
        dense = prod(degree * count + 1 for degree in polynomial.degrees())
        terms = min(dense, comb(count + len(polynomial) - 1, count))
        limits.require(terms, limits.POLYNOMIAL_TERMS, "terms in one polynomial")
    return _in_lowest_terms(base.element.field, *[polynomials.power(part, count) for part in parts])


def _require_digits(integers: Iterable[int], count: int) -> None:
    bits = max(integer.bit_length() for integer in integers)
    limits.require((bits - 1) * count * 3 // 10, limits.POWER_DIGITS, "digits in one power")


def to_float(value: Exact) -> float:
    if isinstance(value, RationalFunction):
        raise InputError(f"`{show(value)}` has parameters, so it has no value in floating point")
    try:
        return float(value)
    except OverflowError:
        raise too_large_for_floats() from None


def too_large_for_floats() -> LimitError:
    return LimitError("a number here is too large for floating point", hint="ask for exact values")


def to_sympy(value: Exact) -> sympy.Expr:
    import sympy

    if not isinstance(value, RationalFunction):
        return sympy.Rational(value.numerator, value.denominator)
    from causaldiagrams.numeric.factoring import factored

    return factored(value.element)


def show(value: Exact) -> str:
    """`value`, factored, as text that a `.ctheory` file reads."""
    if not isinstance(value, RationalFunction):
        return _fraction(value, "{}{}/{}")
    from causaldiagrams.numeric.factoring import as_ctheory

    return as_ctheory(value.element)


def sympy_text(value: Exact) -> str:
    """`value`, factored, as text that `sympy.sympify` reads."""
    if not isinstance(value, RationalFunction):
        return show(value)
    from causaldiagrams.numeric.factoring import as_python

    return as_python(value.element)


def latex(value: Exact) -> str:
    if not isinstance(value, RationalFunction):
        return _fraction(value, r"{}\frac{{{}}}{{{}}}")
    from causaldiagrams.numeric.factoring import as_latex

    return as_latex(value.element)


def _fraction(value: int | Fraction, template: str) -> str:
    if value.denominator == 1:
        return digits(value.numerator)
    return template.format("-" * (value < 0), digits(abs(value.numerator)), digits(value.denominator))


def field_of(names: Iterable[str]) -> Field:
    """Sympy's field of the rational functions of these parameters."""
    return _field(tuple(sorted(set(names))))


@cache
def _field(names: tuple[str, ...]) -> Field:
    from sympy import ZZ, Symbol
    from sympy.polys.fields import FracField

    return FracField([Symbol(name) for name in names], ZZ)


@cache
def _names_of(field: Field) -> tuple[str, ...]:
    return tuple(symbol.name for symbol in field.symbols)


def in_field(value: Exact, field: Field) -> FieldElement:
    """`value` as an element of `field`, which has every parameter on which it depends."""
    if not isinstance(value, RationalFunction):
        return field.raw_new(field.ring(value.numerator), field.ring(value.denominator))
    element = value.element
    if element.field is field:
        return element
    exact_cost.spend(field.ngens * (field.ngens + len(element.numer) + len(element.denom)) / 4)
    # Sympy's `set_ring` does this in time quadratic in the parameters. Place -1 holds a power of 0.
    place_of = {name: place for place, name in enumerate(value.names)}
    places = [place_of.get(name, -1) for name in _names_of(field)]
    numerator, denominator = (
        {tuple(map((*powers, 0).__getitem__, places)): number for powers, number in polynomial.items()}
        for polynomial in (element.numer, element.denom)
    )
    return field.raw_new(field.ring.zero.new(numerator), field.ring.zero.new(denominator))


def _in_one_field(left: Exact, right: Exact) -> tuple[Field, FieldElement, FieldElement]:
    field = field_of(name for x in (left, right) if isinstance(x, RationalFunction) for name in x.names)
    return field, in_field(left, field), in_field(right, field)


def ratio(field: Field, numerator: Polynomial, denominator: Polynomial) -> Scalar:
    """The ratio of two polynomials in the ring of `field`, in lowest terms."""
    return _in_lowest_terms(field, *polynomials.cancelled(numerator, denominator))


def _in_lowest_terms(field: Field, numerator: Polynomial, denominator: Polynomial) -> Scalar:
    if numerator.is_ground and denominator.is_ground:
        return Fraction(int(numerator.LC), int(denominator.LC))
    limits.require(max(len(numerator), len(denominator)), limits.POLYNOMIAL_TERMS, "terms in one polynomial")
    limits.require(max(map(max, [*numerator, *denominator])), limits.EXPONENT, "factors in one power")
    return RationalFunction(field.raw_new(numerator, denominator))
