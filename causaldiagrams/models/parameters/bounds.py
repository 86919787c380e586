"""Rational functions in a form that is quick to evaluate at a point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import lcm, prod
from typing import NamedTuple, TypeAlias

from causaldiagrams.numeric.scalars import RationalFunction, Scalar

Point: TypeAlias = Mapping[str, Fraction]
Monomial: TypeAlias = tuple[tuple[str, int], ...]  # each parameter in it, with its power
Polynomial: TypeAlias = tuple[tuple[Monomial, int], ...]  # each monomial, with its coefficient


class SparseRatio(NamedTuple):
    """A ratio of two polynomials. As a bound on the parameters, it must be positive."""

    above: Polynomial
    below: Polynomial

    @staticmethod
    def of(value: Scalar) -> SparseRatio:
        if not isinstance(value, RationalFunction):
            return SparseRatio((((), value.numerator),), (((), value.denominator),))
        names = value.names
        above, below = (
            tuple(
                (tuple([pair for pair in zip(names, powers, strict=True) if pair[1]]), int(coefficient))
                for powers, coefficient in polynomial.terms()
            )
            for polynomial in (value.element.numer, value.element.denom)
        )
        return SparseRatio(above, below)

    @property
    def names(self) -> list[str]:
        return sorted({name for monomial, _ in self.above + self.below for name, _ in monomial})

    @property
    def size(self) -> int:
        """The work of one evaluation."""
        return sum(4 + 4 * len(monomial) for monomial, _ in self.above + self.below)

    def at(self, point: Point) -> Fraction | None:
        below = _value(self.below, point)
        return _value(self.above, point) / below if below else None

    def is_positive(self, point: Point) -> bool:
        return (self.at(point) or 0) > 0

    def fixed(self, point: Point) -> SparseRatio:
        """The ratio with the values of `point` put for some of its parameters."""
        above, below = _fixed(self.above, point), _fixed(self.below, point)
        scale = lcm(*(number.denominator for side in (above, below) for number in side.values()))
        first, second = (
            tuple((monomial, int(number * scale)) for monomial, number in side.items() if number)
            for side in (above, below)
        )
        return SparseRatio(first, second)

    def gradient(self, point: Point) -> dict[str, Fraction]:
        """The partial derivatives, at a point where it is defined and no parameter is 0."""
        above, below = _value(self.above, point), _value(self.below, point)
        slopes = dict.fromkeys(self.names, Fraction(0))
        for polynomial, factor in (self.above, 1 / below), (self.below, -above / below**2):
            for term in polynomial:
                share = factor * _value((term,), point)
                for name, power in term[0]:
                    slopes[name] += share * power / point[name]
        return slopes


def names_in(ratios: Iterable[SparseRatio]) -> list[str]:
    return sorted({name for ratio in ratios for name in ratio.names})


def _fixed(polynomial: Polynomial, point: Point) -> dict[Monomial, Fraction]:
    terms: dict[Monomial, Fraction] = defaultdict(Fraction)
    for monomial, coefficient in polynomial:
        known = tuple(pair for pair in monomial if pair[0] in point)
        unknown = tuple(pair for pair in monomial if pair[0] not in point)
        terms[unknown] += _value(((known, coefficient),), point)
    return terms


def _value(polynomial: Polynomial, point: Point) -> Fraction:
    terms = (
        prod([point[name] ** power for name, power in monomial], start=Fraction(coefficient))
        for monomial, coefficient in polynomial
    )
    return sum(terms, Fraction(0))
