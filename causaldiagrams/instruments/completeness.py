"""Marginal informational completeness (Definitions 8 and 9).

A set of branches is complete if their effects span, and if for every arriving state of full support the
states that leave span. The first is a rank. The second quantifies over a simplex: `holds` is said only with a
certificate that covers all of it, and `fails` only with a state that is certain to exist.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from causaldiagrams.base.errors import InputError
from causaldiagrams.instruments import simplex
from causaldiagrams.instruments.instrument import Instrument
from causaldiagrams.models.finding import Finding
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.row_reduction import Echelon, rank, span, sparse
from causaldiagrams.numeric.weights import Array

_SPANS = Finding(True, "the effects span, and so do the states that leave from any state of full support")


@exact_cost.metered()
def complete(*instruments: Instrument) -> Finding:
    """Whether the instruments together are marginally informationally complete."""
    _require_one_type(instruments)
    arriving = instruments[0].arriving
    effects = span((effect for instrument in instruments for effect in instrument.effects), arriving)
    if not effects.full:
        first, second = _confusable_states(effects)
        return Finding(False, f"no branch tells the arriving states {_show(first)} and {_show(second)} apart")
    onward = [instrument.matrices for instrument in instruments if instrument.leaving > 1]
    return _states_span(onward) if onward else Finding(True, "the effects span")


def _require_one_type(instruments: tuple[Instrument, ...]) -> None:
    if not instruments or not all(isinstance(instrument, Instrument) for instrument in instruments):
        raise InputError("`complete` takes one or more instruments")
    widest = max(instruments, key=lambda instrument: instrument.leaving)
    for other in instruments:
        if other.arriving != widest.arriving or other.leaving not in (1, widest.leaving):
            raise InputError(
                f"`{widest.name}` goes from {widest.arriving} values to {widest.leaving} and `{other.name}` "
                f"from {other.arriving} to {other.leaving}, so they cannot be used at one locus"
            )


def _confusable_states(effects: Echelon) -> tuple[Array, Array]:
    """The effects sum to discarding, so a vector that they all send to 0 is a difference of states."""
    unseen = effects.kernel()[:, 0]
    total = Fraction(unseen[unseen > 0].sum())
    return np.maximum(unseen, 0) / total, np.maximum(-unseen, 0) / total


def _states_span(instruments: list[Array]) -> Finding:
    branches = np.concatenate(instruments)
    _, arriving, leaving = branches.shape
    if (dimensions := rank(branches.sum(axis=1))) < leaving:
        return Finding(
            False,
            f"from the arriving state {_show([Fraction(1, arriving)] * arriving)}, the states that leave "
            f"span only {dimensions} of {leaving} dimensions",
        )
    diagonal = branches[[_is_diagonal(branch) for branch in branches]]
    if any(map(_spans_by_scaling, [branches, diagonal, *instruments])):
        return _SPANS
    rest = _beyond_separable(branches)
    outcome = simplex.decide(_independent(rest)) if rest.size else True
    if isinstance(outcome, simplex.Witness):
        rounded = (f"{float(weight):.6g}" for weight in outcome.state)
        state = _show(outcome.state) if outcome.exact else f"about {_show(rounded)}"
        return Finding(False, f"the states that leave do not span when the arriving state is {state}")
    forms = [rest, branches] if rest.shape != branches.shape else [branches]
    if outcome or any(map(simplex.has_minor_of_one_sign, forms)):
        return _SPANS
    return Finding(None, "the effects span, but neither proof nor counterexample was found for the states")


def _is_diagonal(branch: Array) -> bool:
    return bool(np.count_nonzero(branch) == np.count_nonzero(branch.diagonal()))


def _spans_by_scaling(branches: Array) -> bool:
    """Whether the states span at one arriving state, and a change of it only rescales each leaving value."""
    by_leaving_value = branches.transpose(2, 0, 1)
    return rank(branches.sum(axis=1)) == len(by_leaving_value) and set(map(rank, by_leaving_value)) == {1}


def _beyond_separable(branches: Array) -> Array:
    """The branches modulo the states that are certain to leave (Proposition 6).

    A separable branch gives a multiple of one state, whatever arrives. Modulo such states, more branches may
    be separable.
    """
    while certain := [branch.sum(axis=0) for branch in branches if _is_separable(branch)]:
        branches = branches @ span(certain, branches.shape[2]).kernel()
    return branches


def _is_separable(branch: Array) -> bool:
    """Whether it is an effect, then a vector; the effect, unlike the vector, must be of one sign."""
    return rank(branch) == 1 and all((column >= 0).all() or (column <= 0).all() for column in branch.T)


def _independent(branches: Array) -> Array:
    echelon = Echelon(branches[0].size)
    kept: Array = branches[[echelon.add(sparse(branch.ravel())) for branch in branches]]
    return kept


def _show(state: Iterable[object]) -> str:
    return f"[{', '.join(map(str, state))}]"
