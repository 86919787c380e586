"""Finds a point at which linked bounds are all positive, or some of them that cannot be.

Plain guesses serve most models, and Newton's method or one parameter at a time most others, however many
parameters they have. What is left is decided exactly, on only those bounds that have been found in the way.
Each point is checked exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget
from causaldiagrams.models.parameters.bounds import Point, SparseRatio, names_in

_Search: TypeAlias = Callable[[Sequence[SparseRatio], Point, Budget], Point | None]

_NEWTON_STEPS = 40
_MARGINS = [Fraction(1, 10**digits) for digits in (2, 4, 8, 16, 32)]


class Conflict(NamedTuple):
    """These bounds are nowhere all positive. Unless `is_certain`, the search only gave up on them."""

    bounds: Sequence[SparseRatio]
    is_certain: bool


def inner_point(bounds: Sequence[SparseRatio]) -> Point | Conflict:
    names, budget = names_in(bounds), Budget(limits.RANGE_WORK)
    for guess in _guesses(names):
        if all(bound.is_positive(guess) for bound in bounds):
            return guess
    random = Random(0)
    start = {name: Fraction(random.randint(200, 800), 1000) for name in names}
    widest, *narrower = (partial(_by_newton, margin=margin) for margin in _MARGINS)
    searches: list[_Search] = [widest, _one_at_a_time, *narrower]
    for search in searches if len(names) > 1 else ():  # one parameter is decided exactly at once
        with budget.portion(budget.left // 5) as portion, suppress(OverflowError, np.linalg.LinAlgError):
            if found := search(bounds, start, portion):
                return found
    return _by_cells(bounds, start, budget)


def _guesses(names: Sequence[str]) -> Iterator[Point]:
    for share in 2, 2 * len(names) + 1, 1000 * len(names):
        yield dict.fromkeys(names, Fraction(1, share))


def _broken(bounds: Sequence[SparseRatio], point: Point, budget: Budget) -> list[SparseRatio]:
    budget.spend(sum(bound.size for bound in bounds))
    return [bound for bound in bounds if not bound.is_positive(point)]


def _by_newton(bounds: Sequence[SparseRatio], point: Point, budget: Budget, margin: Fraction) -> Point | None:
    """Each step is the least that would lift the low bounds to `margin`, if they were linear.

    Only the step is rounded, so a range may be narrower than floating point can tell.
    """
    columns = {name: column for column, name in enumerate(point)}
    for _ in range(_NEWTON_STEPS):
        budget.spend(sum(bound.size for bound in bounds))
        values = [bound.at(point) for bound in bounds]
        defined = [value for value in values if value is not None]
        if len(defined) < len(values):
            return None
        if min(defined) > 0:
            return point
        low = [(bound, value) for bound, value in zip(bounds, defined, strict=True) if value < 1.5 * margin]
        budget.spend(len(low) * len(point) * (1 + min(len(low), len(point)) // 100) // 10)
        slopes, lifts = np.zeros((len(low), len(point))), np.zeros(len(low))
        for row, (bound, value) in enumerate(low):
            budget.spend(4 * bound.size)
            gradient = bound.gradient(point)
            steepest = max(map(abs, gradient.values())) or 1
            slopes[row, [columns[name] for name in gradient]] = [x / steepest for x in gradient.values()]
            lifts[row] = (margin - value) / steepest
        step = np.linalg.lstsq(slopes, lifts)[0]
        if not np.isfinite(step).all():
            return None
        # No parameter may be 0, where `gradient` is not defined.
        point = {name: (point[name] + Fraction(step[at])) or margin for name, at in columns.items()}
    return None


def _one_at_a_time(bounds: Sequence[SparseRatio], start: Point, budget: Budget) -> Point | None:
    """Each parameter is chosen to suit the bounds in which it is the last one left, and is never revised."""
    from causaldiagrams.models.parameters.cylindrical import positive_point  # loads sympy

    point: dict[str, Fraction] = {}
    left = {bound: set(bound.names) for bound in bounds}
    while left:
        budget.spend(len(left))
        fewest = min(left.values(), key=len)
        name = min(fewest)
        due = [bound for bound, names in left.items() if names == {name}]
        budget.spend(sum(bound.size for bound in due))
        if _broken(due, {**point, name: start[name]}, budget):
            in_one_name = [bound.fixed(point) for bound in due]
            varying = [bound for bound in in_one_name if bound.names and bound.above and bound.below]
            if varying:
                point |= positive_point(varying, budget) or {}
        point.setdefault(name, start[name])
        if _broken(due, point, budget):
            return None
        for bound in due:
            del left[bound]
        for names in left.values():
            names.discard(name)
    return point


def _by_cells(bounds: Sequence[SparseRatio], point: Point, budget: Budget) -> Point | Conflict:
    from causaldiagrams.models.parameters.cylindrical import positive_point  # loads sympy

    in_the_way: list[SparseRatio] = []
    with budget.portion(budget.left) as portion:
        while broken := _broken(bounds, point, portion):
            in_the_way.append(min(broken, key=lambda bound: (len(bound.names), bound.size)))
            found = positive_point(in_the_way, portion)
            if found is None:
                return Conflict(in_the_way, is_certain=True)
            point = {**point, **found}
        return point
    return Conflict(in_the_way or bounds, is_certain=False)
