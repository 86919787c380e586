"""Affine functions with Gaussian noise, over exact scalars or rounded decimals.

Doubles would not do: conditioning on a sharp observation cancels many digits, and a long chain leaves their
range. Decimals of `DIGITS` digits cost little more in Python, and do not grow as fractions do.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.row_reduction import Echelon

Number: TypeAlias = Any  # all exact, or else all decimals in a calculation and all floats in its result
Terms: TypeAlias = Mapping[int, Number]  # the coefficients that are not 0

DIGITS = 76
_ROUNDING = Decimal("1e-70")  # a sum this small beside its summands is taken for 0
COLLINEAR = 1e-11  # a share of a sample's variance that is nothing but rounding
CONSTANT = -(2**29)  # the key of the constant term, below that of any variable


class Affine(NamedTuple):
    """A sum of numbered variables and a constant, plus noise of its own with mean 0."""

    terms: Terms
    variance: Number


def plus(first: Number, second: Number) -> Number:
    """Their sum, which is 0 if it is nothing but rounding."""
    total = first + second
    return Decimal(0) if type(total) is Decimal and abs(total) < _ROUNDING * abs(second) else total


def combination(summands: Iterable[tuple[Number, Affine]]) -> Affine:
    """A weighted sum, in which no two summands share their noise."""
    terms: dict[int, Number] = {}
    variance = 0
    for factor, summand in summands:
        variance += factor * factor * summand.variance
        for key, coefficient in summand.terms.items():
            terms[key] = plus(terms[key], factor * coefficient) if key in terms else factor * coefficient
        if type(factor) is not Decimal:
            exact_cost.pay_for_results([variance, *map(terms.get, summand.terms)])
    return Affine({key: coefficient for key, coefficient in terms.items() if coefficient}, variance)


def row_reduced(conditions: Iterable[Terms]) -> Echelon:
    """The equations that set each of `conditions` to 0, solved for the latest variables."""
    echelon = Echelon(sys.maxsize, choose_pivot=max)
    for condition in conditions:
        echelon.add(condition)
    return echelon


def is_contradictory(conditions: Iterable[Terms]) -> bool:
    """Whether row-reduced conditions are nowhere all 0, because one of them is a constant."""
    return any(max(terms) == CONSTANT for terms in conditions)
