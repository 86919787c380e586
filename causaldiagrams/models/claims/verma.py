"""Verma constraints: an effect that the data identify may depend only on its variables and their parents.

See Tian and Pearl, "On the testable implications of causal models with hidden variables".
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.wording import listed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.districts import districts, visible_parents
from causaldiagrams.models.claims.examination import ROUNDING, show_number
from causaldiagrams.models.claims.independence import Tester
from causaldiagrams.numeric.weights import Array

_MOST_AXES = 32  # of a numpy array


def verma_violation(tester: Tester, dag: Dag, hidden: Collection[str]) -> str | None:
    """A constraint that is broken, in words, if one is found."""
    names = [name for name in dag.order if name not in hidden]
    if tester.is_gauss or tester.model.parameters or len(names) > _MOST_AXES:
        return None
    if tester.cells(names) > limits.CLAIM_CELLS:
        return None
    weights = tester.table(names, (), exact=False).weights
    if weights.undefined is not None:
        return None
    parents = {name: visible_parents(dag, [name], hidden) for name in names}
    # Each effect is the distribution of some variables when all others are set. NaN is an unknown cell.
    effects = [(names, weights.floats.reshape([tester.cells([name]) for name in names]))]
    seen: set[tuple[str, ...]] = set()
    while effects:
        members, joint = effects.pop()
        for district in districts(dag, members, hidden):
            if tuple(district) in seen:
                continue
            seen.add(tuple(district))
            tester.budget.spend(len(names) * (100 + joint.size // 10))
            effect = _district_factor(joint, names, members, district)
            inputs = set().union(*map(parents.__getitem__, district))
            for axis, other in enumerate(names):
                if other not in district and other not in inputs:
                    gaps = np.fmax.reduce(effect, axis) - np.fmin.reduce(effect, axis)
                    if (gap := float(np.nan_to_num(gaps).max())) > float(
                        min(tester.tolerance, Fraction(1))
                    ) + ROUNDING:
                        intervened = dag.in_order(inputs.difference(district))
                        query = listed(district) + (f" | do({listed(intervened)})" if intervened else "")
                        return (
                            f"the formula for P({query}) does not depend on {other}, "
                            f"but it varies by {show_number(gap)}"
                        )
            for last in district if len(district) > 1 else ():
                if last not in inputs:
                    rest = [name for name in district if name != last]
                    effects.append((rest, effect.sum(names.index(last), keepdims=True)))
    return None


def _district_factor(
    joint: Array, names: Sequence[str], members: Sequence[str], district: Sequence[str]
) -> Array:
    """The product of the conditional of each variable of the district on the members before it."""
    product = np.ones([1] * len(names))
    for name in reversed(members):
        before = joint.sum(names.index(name), keepdims=True)
        if name in district:
            product = product * np.divide(joint, before, out=np.full(joint.shape, np.nan), where=before > 0)
        joint = before
    return product
