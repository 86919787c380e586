"""Proposes small matrices and relations. Each entry of an equation is a polynomial in the cells of the
tables; backtracking over a few values for each cell stops as soon as the bounds of two sides part.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import prod
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Kind, Label
from causaldiagrams.prover.countermodels.evaluator import (
    Evaluator,
    Outcomes,
    Sides,
    Sizes,
    Tables,
    all_outcomes,
    as_relations,
    count_outcomes,
)
from causaldiagrams.prover.countermodels.problem import Subproblem

# Floats multiply these without rounding, and faster than fractions do.
_VALUES = {Kind.FREE: (1.0, 0.0, 2.0), Kind.STOCHASTIC: (1.0, 0.0, 0.5), Kind.DETERMINISTIC: (1.0, 0.0)}


class _Polynomial:
    """A sum of products of cells."""

    __slots__ = ("terms",)

    def __init__(self, terms: list[tuple[int, ...]]) -> None:
        self.terms = terms

    def __add__(self, other: _Polynomial) -> _Polynomial:
        return _Polynomial(self.terms + other.terms)

    def __mul__(self, other: _Polynomial) -> _Polynomial:
        return _Polynomial([mine + theirs for mine in self.terms for theirs in other.terms])


_ONE = _Polynomial([()])


class _Constraint(NamedTuple):
    left: tuple[tuple[int, ...], ...]
    right: tuple[tuple[int, ...], ...]
    equal: bool
    saturates: bool  # as in relations, where a sum is at most 1

    @staticmethod
    def of(left: _Polynomial, right: _Polynomial, equal: bool, saturates: bool) -> _Constraint:
        def tidied(side: _Polynomial) -> tuple[tuple[int, ...], ...]:
            if saturates:
                return tuple(sorted(set(map(tuple, map(sorted, map(set, side.terms))))))
            return tuple(sorted(map(tuple, map(sorted, side.terms))))

        first, second = sorted([tidied(left), tidied(right)])
        return _Constraint(first, second, equal, saturates)

    @property
    def cells(self) -> set[int]:
        return set[int]().union(*self.left, *self.right)


class _Watcher(NamedTuple):
    """Backtracking gives a constraint's few cells the same values many times, so its answers are kept."""

    constraint: _Constraint
    cost: int
    bits: int  # of its cells
    answers: dict[int, bool]


def small_matrices(part: Subproblem, sizes: Sizes, budget: Budget) -> Iterator[Tables]:
    """Matrices that satisfy the axioms and, if there is a goal, break it."""
    return _proposals(part, sizes, budget, in_rel=False)


def small_relations(part: Subproblem, sizes: Sizes, budget: Budget) -> Iterator[Tables]:
    return map(as_relations, _proposals(part, sizes, budget, in_rel=True))


def _proposals(part: Subproblem, sizes: Sizes, budget: Budget, in_rel: bool) -> Iterator[Tables]:
    search = _Search(part, sizes, budget, in_rel)
    if part.goal is None:
        yield from search.solutions(search.required, budget)
        return
    share = budget.left // 3
    for entry in search.entries(part.goal, equal=False):
        with budget.portion(share) as portion:
            yield from search.solutions([entry, *search.required], portion)
        budget.spend(1)


class _Search:
    def __init__(self, part: Subproblem, sizes: Sizes, budget: Budget, in_rel: bool) -> None:
        self.sizes, self.budget, self.in_rel = sizes, budget, in_rel
        self.choices: list[tuple[float, ...]] = []
        self.required: list[_Constraint] = []
        self.unknowns = {generator: self._unknown_table(generator) for generator in part.generators}
        for axiom in part.axioms:
            self.required += self.entries(axiom, equal=True)

    def _unknown_table(self, generator: Label) -> dict[Outcomes, dict[Outcomes, _Polynomial]]:
        self.budget.spend(
            count_outcomes(generator.dom, self.sizes) * (2 + count_outcomes(generator.cod, self.sizes))
        )
        table = {}
        for inputs in all_outcomes(generator.dom, self.sizes):
            cells = list(enumerate(all_outcomes(generator.cod, self.sizes), len(self.choices)))
            self.choices += [(1.0, 0.0) if self.in_rel else _VALUES[generator.kind]] * len(cells)
            table[inputs] = {outputs: _Polynomial([(cell,)]) for cell, outputs in cells}
            if generator.kind is not Kind.FREE:
                total = _Polynomial([(cell,) for cell, _ in cells])
                saturates = self.in_rel and generator.kind is Kind.STOCHASTIC
                self.required.append(_Constraint.of(total, _ONE, True, saturates))
        return table

    def entries(self, equation: Sides, equal: bool) -> list[_Constraint]:
        """A constraint for each entry in which the sides are not the same polynomial."""
        for side in equation:
            self.budget.spend(count_outcomes(side.wire_types, self.sizes) * (1 + len(side.boxes) // 4))
        lhs, rhs = Evaluator(equation.lhs, self.budget), Evaluator(equation.rhs, self.budget)
        zero, constraints = _Polynomial([]), []
        for inputs in all_outcomes(equation.lhs.dom, self.sizes):
            left, right = [side.row(inputs, self.unknowns, self.budget, _ONE) for side in (lhs, rhs)]
            self.budget.spend(4 * len(left))
            constraints += [
                _Constraint.of(left.get(at, zero), right.get(at, zero), equal, self.in_rel)
                for at in left | right
            ]
        return [
            constraint for constraint in dict.fromkeys(constraints) if constraint.left != constraint.right
        ]

    def solutions(self, constraints: list[_Constraint], budget: Budget) -> Iterator[Tables]:
        low, high = [0.0] * len(self.choices), [max(values) for values in self.choices]
        watching: list[list[_Watcher]] = [[] for _ in low]
        cells, watchers = [constraint.cells for constraint in constraints], []
        for constraint, its_cells in zip(constraints, cells, strict=True):
            budget.spend(2 + len(its_cells) // 2)
            cost = 2 + len(constraint.left) + len(constraint.right)
            watchers.append(_Watcher(constraint, cost, sum([3 << 2 * cell for cell in its_cells]), {}))
            for cell in its_cells:
                watching[cell].append(watchers[-1])

        def can_hold(watchers: list[_Watcher], chosen: int) -> bool:
            work, answer = 0, True
            for constraint, cost, bits, answers in watchers:
                work += cost
                if (key := chosen & bits) not in answers:
                    answers[key] = _can_hold(constraint, low, high)
                if not (answer := answers[key]):
                    break
            budget.spend(work)
            return answer

        def assignments(cell: int, chosen: int) -> Iterator[int]:
            """`chosen` has two bits for each cell: 0 if it is open, or else which value it has."""
            for value in self.choices[cell]:
                low[cell] = high[cell] = value
                chosen += 1 << 2 * cell
                if can_hold(watching[cell], chosen):
                    yield chosen
            low[cell], high[cell] = 0.0, max(self.choices[cell])

        order = _tightest_first(cells, len(low), budget)
        stack = [iter([0])]
        while stack:
            budget.spend(2)
            if (chosen := next(stack[-1], None)) is None:
                stack.pop()
            elif len(stack) <= len(order):
                stack.append(assignments(order[len(stack) - 1], chosen))
            elif can_hold(watchers, chosen):
                yield self._tables(low)

    def _tables(self, values: list[float]) -> Tables:
        self.budget.spend(2 * len(values))
        exact = [int(value) if value.is_integer() else Fraction(value) for value in values]
        return {
            generator: {
                inputs: {at: weight for at, cell in row.items() if (weight := exact[cell.terms[0][0]])}
                for inputs, row in table.items()
            }
            for generator, table in self.unknowns.items()
        }


def _can_hold(constraint: _Constraint, low: list[float], high: list[float]) -> bool:
    left, right, equal, saturates = constraint
    least, most = low.__getitem__, high.__getitem__
    left_low = left_high = right_low = right_high = 0.0
    for term in left:
        if product := prod(map(most, term)):
            left_low, left_high = left_low + prod(map(least, term)), left_high + product
    for term in right:
        if product := prod(map(most, term)):
            right_low, right_high = right_low + prod(map(least, term)), right_high + product
    if saturates:
        left_low, left_high = min(left_low, 1), min(left_high, 1)
        right_low, right_high = min(right_low, 1), min(right_high, 1)
    if equal:
        return left_low <= right_high and right_low <= left_high
    return not left_low == left_high == right_low == right_high


def _tightest_first(constraints: list[set[int]], count: int, budget: Budget) -> list[int]:
    """All `count` cells: those of the first constraint, then always those of one that has fewest left."""
    order: list[int] = []
    while constraints:
        budget.spend(1 + len(constraints) // 4)
        chosen = min(constraints, key=len) if order else constraints[0]
        order += sorted(chosen)
        constraints = [rest for cells in constraints if (rest := cells - chosen)]
    return order + sorted(set(range(count)).difference(order))
