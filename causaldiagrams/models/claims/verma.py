"""Verma constraints: an effect that the data identify may depend only on its variables and their parents.

See Tian and Pearl, "On the testable implications of causal models with hidden variables".
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget
from causaldiagrams.base.wording import listed
from causaldiagrams.causal.criteria.districts import districts, visible_parents
from causaldiagrams.causal.dag import Dag
from causaldiagrams.models.claims.examination import ROUNDING, show_number
from causaldiagrams.models.claims.independence import Tester
from causaldiagrams.numeric.weights import Array

MOST_AXES = 32  # of a numpy array


class Constraint(NamedTuple):
    """`effect` must not vary along `axis`. NaN is an unknown cell."""

    text: str
    effect: Array
    axis: int
    is_nested: bool  # if not, it follows from independencies


def verma_violation(tester: Tester, dag: Dag, hidden: Collection[str]) -> str | None:
    """A constraint that is broken, in words, if one is found."""
    names = [name for name in dag.order if name not in hidden]
    if tester.is_gauss or tester.model.parameters or len(names) > MOST_AXES:
        return None
    if tester.cells(names) > limits.CLAIM_CELLS:
        return None
    weights = tester.table(names, (), exact=False).weights
    if weights.undefined is not None:
        return None
    joint = weights.floats.reshape([tester.cells([name]) for name in names])
    for text, effect, axis, _ in verma_constraints(joint, names, dag, hidden, tester.budget):
        gap = float(np.nan_to_num(np.fmax.reduce(effect, axis) - np.fmin.reduce(effect, axis)).max())
        if gap > float(min(tester.tolerance, Fraction(1))) + ROUNDING:
            return f"{text}, but it varies by {show_number(gap)}"
    return None


def verma_constraints(
    whole: Array, names: Sequence[str], dag: Dag, hidden: Collection[str], budget: Budget, least: float = 0
) -> Iterator[Constraint]:
    """`whole` has an axis for each name, and may have others after those.

    A conditional of it is unknown unless its conditions weigh more than `least`.
    """
    parents = {name: visible_parents(dag, [name], hidden) for name in names}
    # Each effect is the distribution of some variables when all others are set.
    effects = [(names, whole)]
    seen: set[tuple[str, ...]] = set()
    while effects:
        members, joint = effects.pop()
        for district in districts(dag, members, hidden):
            if tuple(district) in seen:
                continue
            seen.add(tuple(district))
            budget.spend(len(names) * (100 + joint.size // 10))
            effect = _district_factor(joint, names, members, district, least if joint is whole else 0)
            inputs = set().union(*map(parents.__getitem__, district))
            intervened = dag.in_order(inputs.difference(district))
            query = listed(district) + (f" | do({listed(intervened)})" if intervened else "")
            for axis, other in enumerate(names):
                if other not in district and other not in inputs:
                    text = f"the formula for P({query}) does not depend on {other}"
                    yield Constraint(text, effect, axis, joint is not whole)
            for last in district:
                if len(district) > 1 and last not in inputs:
                    rest = [name for name in district if name != last]
                    effects.append((rest, effect.sum(names.index(last), keepdims=True)))


def _district_factor(
    joint: Array, names: Sequence[str], members: Sequence[str], district: Sequence[str], least: float
) -> Array:
    """The product of the conditional of each variable of the district on the members before it."""
    product = np.ones([1] * joint.ndim)
    for name in reversed(members):
        before = joint.sum(names.index(name), keepdims=True)
        if name in district:
            unknown = np.full(joint.shape, np.nan)
            product = product * np.divide(joint, before, out=unknown, where=before > least)
        joint = before
    return product
