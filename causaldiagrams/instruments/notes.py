"""What a user must be told about a recovered model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.dag import Dag
from causaldiagrams.instruments.instrument import Instrument
from causaldiagrams.instruments.maximum_likelihood import Fit
from causaldiagrams.numeric.row_reduction import rank, spans
from causaldiagrams.numeric.weights import Weights


def on_fits(fits: Sequence[Fit]) -> list[str]:
    def names(some: Sequence[Fit]) -> str:
        return listed_names([locus.name for fitted in some for locus in fitted.recovered.mechanisms])

    if not fits:
        return []
    if all(fitted.is_perfect for fitted in fits):
        why = "it gives the frequencies in the data up to rounding"
    else:
        why = "the frequencies in the data invert to no stochastic matrices"
    notes = [f"this is the maximum-likelihood fit at {names(fits)}: {why}"]
    if unfinished := [fitted for fitted in fits if not fitted.converged]:
        notes.append(f"the fit at {names(unfinished)} is approximate: its likelihood was still rising")
    return notes


def on_undefined(
    dag: Dag, probed: Mapping[str, Sequence[Instrument]], values: Mapping[str, Weights]
) -> list[str]:
    return [
        f"{'' if mask.all() else 'part of '}the mechanism of `{variable}` is undefined: "
        + _cause(dag, variable, probed, values)
        for variable in dag.order
        if (mask := values[variable].undefined) is not None
    ]


def _cause(
    dag: Dag, variable: str, probed: Mapping[str, Sequence[Instrument]], values: Mapping[str, Weights]
) -> str:
    """The likeliest reason why a mechanism is not fixed, by the locus at fault."""
    parents = dag.parents[variable]
    for locus in (variable, *parents):
        if locus not in probed:
            return f"`{locus}` is not probed"
    if not spans(np.concatenate([instrument.effects for instrument in probed[variable]])):
        return f"the instruments at `{variable}` do not tell all its values apart"
    for parent in parents:
        if not spans(np.concatenate([instrument.matrices.sum(axis=1) for instrument in probed[parent]])):
            return f"the states that leave the instruments at `{parent}` do not span its values"
    for parent in parents:
        hides = any(rank(matrix) > 1 for instrument in probed[parent] for matrix in instrument.matrices)
        if hides and values[parent].undefined is not None:
            return f"what leaves `{parent}` depends on what arrives there, which is not fixed"
    if not parents:
        return f"not every instrument at `{variable}` was run"
    return f"the runs do not vary what leaves {listed_names(parents)} enough"
