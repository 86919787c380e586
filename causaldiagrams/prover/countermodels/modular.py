"""Proposes models in which each generator is an affine function of the integers modulo the size.

These are few, so they reach sizes that a search of all tables cannot, and they separate many laws of algebra.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from operator import mul
from typing import TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Label
from causaldiagrams.prover.countermodels.evaluator import Sides, Sizes, Tables, all_outcomes, count_outcomes
from causaldiagrams.prover.countermodels.problem import Subproblem

_Form: TypeAlias = tuple[int, ...]  # a constant, and then a coefficient for each input
_Forms: TypeAlias = Mapping[Label, Sequence[_Form]]  # a form for each output

_MOST_CANDIDATES = 100_000


def affine_tables(part: Subproblem, sizes: Sizes, budget: Budget) -> Iterator[Tables]:
    """Affine functions that satisfy the axioms and break the goal. All types must have the same size."""
    modulus, generators = max(sizes.values(), default=1), part.generators
    unknowns = sum((len(label.dom) + 1) * len(label.cod) for label in generators)
    if modulus ** min(unknowns, 64) > _MOST_CANDIDATES:
        return
    for numbers in map(iter, product(range(modulus), repeat=unknowns)):
        forms = {
            label: [tuple([next(numbers) for _ in range(len(label.dom) + 1)]) for _ in label.cod]
            for label in generators
        }
        if all(_holds(axiom, forms, modulus, budget) for axiom in part.axioms) and not (
            part.goal and _holds(part.goal, forms, modulus, budget)
        ):
            budget.spend(3 * sum(count_outcomes(label.dom, sizes) for label in generators))
            yield {
                label: {
                    inputs: {tuple([_at(form, (1, *inputs), modulus) for form in forms[label]]): 1}
                    for inputs in all_outcomes(label.dom, sizes)
                }
                for label in generators
            }


def _holds(equation: Sides, forms: _Forms, modulus: int, budget: Budget) -> bool:
    """Affine maps are equal if they agree at zero and at each unit vector."""
    width = len(equation.lhs.dom)

    def apply(label: Label, inputs: Sequence[int]) -> list[int]:
        return [_at(form, (1, *inputs), modulus) for form in forms[label]]

    for unit in range(-1, width):
        budget.spend(4 + width + 2 * (len(equation.lhs.boxes) + len(equation.rhs.boxes)))
        point = [int(index == unit) % modulus for index in range(width)]
        if equation.lhs.fold(point, apply) != equation.rhs.fold(point, apply):
            return False
    return True


def _at(form: _Form, point: Sequence[int], modulus: int) -> int:
    total: int = sum(map(mul, form, point))
    return total % modulus
