"""Decides whether a few bounds can all be positive, by trying one point in each open cell of a cylindrical
decomposition (McCallum, "Solving polynomial strict inequalities using cylindrical algebraic decomposition").
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from math import ceil, comb, floor, prod

from sympy import QQ, Poly, Rational, Symbol

from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.models.parameters.bounds import Point, Polynomial, SparseRatio, names_in

_MOST_PARAMETERS = 12


def positive_point(bounds: Sequence[SparseRatio], budget: Budget) -> Point | None:
    """A point at which every bound is positive, or None if there is certainly none."""
    names = names_in(bounds)
    if len(names) > _MOST_PARAMETERS:
        raise Exhausted
    levels = [_coprime((_as_poly(side, names) for bound in bounds for side in bound), budget)]
    for _ in names[1:]:
        levels.append(_coprime(_projection(levels[-1], budget), budget))
    due = [[bound for bound in bounds if bound.names[0] == name] for name in names]
    pending: list[dict[str, Fraction]] = [{}]
    while pending:
        point = pending.pop()
        if len(point) == len(names):
            return point
        level = len(names) - len(point) - 1
        for value in _between_roots(levels[level], point, budget):
            budget.spend(sum(bound.size for bound in due[level]))
            extended = {**point, names[level]: value}
            if all(bound.is_positive(extended) for bound in due[level]):
                pending.append(extended)
    return None


def _as_poly(polynomial: Polynomial, names: Sequence[str]) -> Poly:
    terms = {tuple(dict(monomial).get(name, 0) for name in names): number for monomial, number in polynomial}
    return Poly.from_dict(terms, *map(Symbol, names))


def _size(polynomial: Poly) -> int:
    """Its terms if it were dense, weighted by the length of its coefficients."""
    degrees = polynomial.degree_list()
    used = sum(map(bool, degrees))
    terms = min(prod(degree + 1 for degree in degrees), comb(polynomial.total_degree() + used, used))
    return int(terms * (1 + int(polynomial.max_norm()).bit_length() // 256))


def _coprime(polynomials: Iterable[Poly], budget: Budget) -> list[Poly]:
    """Polynomials with the same zeros, and with no repeated or shared factor."""
    basis: list[Poly] = []
    for polynomial in polynomials:
        if polynomial.is_ground:
            continue
        budget.spend(200 + _size(polynomial) ** 2)
        rest, split = polynomial.sqf_part(), []
        for known in basis:
            budget.spend(200 + _size(rest) * _size(known))
            shared, rest, own = rest.cofactors(known)
            split += [shared, own]
        basis = [factor for factor in [*split, rest] if not factor.is_ground]
    return basis


def _projection(basis: Sequence[Poly], budget: Budget) -> Iterator[Poly]:
    """Polynomials in the later parameters, off whose zeros no roots in the first meet or go to infinity."""
    moving = [polynomial for polynomial in basis if polynomial.degree()]
    yield from (polynomial.eval(0) for polynomial in basis if not polynomial.degree())
    for first, second in [*((each, each.diff()) for each in moving), *combinations(moving, 2)]:
        budget.spend(200 + _size(first) * _size(second) * (first.degree() + second.degree()) ** 3)
        yield first.resultant(second)


def _between_roots(basis: Sequence[Poly], point: Point, budget: Budget) -> list[Fraction]:
    """A value of the first parameter in each gap between the roots, where the others are at `point`."""
    values = {Symbol(name): Rational(value.numerator, value.denominator) for name, value in point.items()}
    budget.spend(sum(200 * (1 + len(point)) + _size(polynomial) for polynomial in basis))
    lines = [each.set_domain(QQ).eval(values) for each in basis if each.degree()]
    if not lines:
        return [Fraction(1, 2)]
    product = prod(lines[1:], start=lines[0]).clear_denoms(convert=True)[1].sqf_part()
    precision = 1
    while True:
        budget.spend(10 * product.degree() * _size(product) * precision)
        isolated = product.intervals(eps=Rational(1, 2**precision), fast=True, sqf=True)
        roots = sorted([Fraction(int(end.p), int(end.q)) for end in ends] for ends in isolated)
        gaps = [(lower[1], upper[0]) for lower, upper in pairwise(roots)]
        if not roots:
            return [Fraction(1, 2)]
        if all(low < high for low, high in gaps):
            outside = Fraction(floor(roots[0][0]) - 1), Fraction(ceil(roots[-1][1]) + 1)
            return [*outside, *((low + high) / 2 for low, high in gaps)]
        precision *= 2
