"""Proposes standard models that are too large to find blindly: the algebras of groups and of matrices.

Each is a groupoid whose arrows are the outcomes of every type. A generator is offered the maps of its shape,
which are enough to make a group, a Hopf algebra or a (special) Frobenius algebra.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Label
from causaldiagrams.prover.countermodels.evaluator import (
    Outcomes,
    Sizes,
    Table,
    Tables,
    all_outcomes,
    count_outcomes,
    holds,
    respects_kind,
)
from causaldiagrams.prover.countermodels.problem import Subproblem


class _Groupoid(NamedTuple):
    products: dict[tuple[int, int], int]  # of the pairs that compose
    units: list[int]

    def multiply(self, arrows: Outcomes) -> list[int]:
        """The product, as a sum of arrows."""
        total = self.units
        for arrow in arrows:
            total = [self.products[before, arrow] for before in total if (before, arrow) in self.products]
        return total


def _groupoids(size: int) -> Iterator[_Groupoid]:
    pairs = [(a, b) for a in range(size) for b in range(size)]
    if size == 4:  # the 2 by 2 matrix units
        yield _Groupoid({(a, b): a // 2 * 2 + b % 2 for a, b in pairs if a % 2 == b // 2}, [0, 3])
    if size == 6:  # the permutations of three things
        arrows = list(permutations(range(3)))
        yield _Groupoid({(a, b): arrows.index(tuple(arrows[b][i] for i in arrows[a])) for a, b in pairs}, [0])
    elif size > 1:
        yield _Groupoid({(a, b): (a + b) % size for a, b in pairs}, [0])


def standard_algebras(part: Subproblem, sizes: Sizes, budget: Budget) -> Iterator[Tables]:
    """Models of the axioms, where their types all have one size. The goal plays no part."""
    axioms = Subproblem(part.axioms)
    generators, dimensions = axioms.generators, {sizes[wire] for wire in axioms.types}
    if len(dimensions) != 1:
        return
    position = {generator: index for index, generator in enumerate(generators)}
    due: list[list[int]] = [[] for _ in range(len(generators) + 1)]
    for index, axiom in enumerate(part.axioms):
        due[max((position[generator] + 1 for generator in axiom.generators), default=0)].append(index)
    for groupoid in _groupoids(*dimensions):
        offers = [_offers(generator, groupoid, sizes, budget) for generator in generators]
        stack: list[Tables] = [{}]
        while stack:
            tables = stack.pop()
            budget.spend(2 + len(tables) // 8)
            if not all(holds(part.axioms[index], sizes, tables, budget) for index in due[len(tables)]):
                continue
            if len(tables) == len(generators):
                yield tables
            else:
                stack += [
                    tables | {generators[len(tables)]: table} for table in reversed(offers[len(tables)])
                ]


def _offers(generator: Label, groupoid: _Groupoid, sizes: Sizes, budget: Budget) -> list[Table]:
    budget.spend(2 * count_outcomes(generator.dom + generator.cod, sizes))
    rows = list(all_outcomes(generator.dom, sizes))
    columns = {column: set(groupoid.multiply(column)) for column in all_outcomes(generator.cod, sizes)}
    products = {row: set(groupoid.multiply(row)) for row in rows}
    multiplying: Table = {
        row: {column: shared for column, arrows in columns.items() if (shared := len(arrows & products[row]))}
        for row in rows
    }
    copying: Table = {row: {column: 1 for column in columns if len({*row, *column}) <= 1} for row in rows}
    # Each arrow splits in this many ways; dividing by it makes splitting and then multiplying the identity.
    splits = sum(arrow == 0 for arrow in groupoid.products.values())
    scale = Fraction(splits) ** (1 - len(generator.cod))
    special: Table = {
        row: {column: scale * w for column, w in weights.items()} for row, weights in multiplying.items()
    }
    offers: list[Table] = [multiplying, copying, special]
    if len(generator.dom) == len(generator.cod) == 1:
        inverses: Table = {
            (a,): {(b,): 1} for (a, b), arrow in groupoid.products.items() if arrow in groupoid.units
        }
        offers.insert(0, {row: dict(inverses[row]) for row in rows})
    distinct = [table for index, table in enumerate(offers) if table not in offers[:index]]
    return [table for table in distinct if respects_kind(generator, table)]
