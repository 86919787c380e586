"""Instruments: the ways in which an experimenter can interact with a variable at its locus.

>>> fuzzy = Instrument("Fuzzy", {"low": Then([0.8, 0.1], [1, 0]), "high": [[0, 0.2], [0, 0.9]]})
>>> fuzzy.branches, fuzzy.arriving, fuzzy.leaving
(('low', 'high'), 2, 2)
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.models.kinds import TOLERANCE
from causaldiagrams.models.outcomes import find_outcome, spell
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.numeric.weights import Array

ArrayOfWeights: TypeAlias = Array | Sequence[float | Fraction] | Sequence[Sequence[float | Fraction]]


class Then(NamedTuple):
    """A separable branch: an effect on the value that arrives, then a state for the value that leaves."""

    effect: ArrayOfWeights
    state: ArrayOfWeights


class Instrument:
    """Named branches, of which each use realises and reports one. They sum to a stochastic matrix.

    A branch is a matrix with a row per arriving value and a column per leaving value, a `Then`, or one row:
    an effect alone. `matrices[branch, arriving, leaving]` holds them exactly, an effect as one column.
    """

    def __init__(self, name: str, branches: Mapping[str, ArrayOfWeights | Then]) -> None:
        if not isinstance(branches, Mapping) or not branches:
            raise InputError(
                f"the instrument `{name}` has no branches", hint="give each a name and its weights"
            )
        self.name = name
        self.branches = tuple(map(str, branches))
        matrices = [_matrix(f"the branch `{label}` of `{name}`", given) for label, given in branches.items()]
        self._require_one_shape(matrices)
        self.matrices = self._normalised(np.stack(matrices))
        self.arriving: int = self.matrices.shape[1]
        self.leaving: int = self.matrices.shape[2]
        self.effects: Array = self.matrices.sum(axis=2)  # each branch's probability, by arriving value

    def at(self, dag: Dag, locus: str, outcomes: Sequence[str]) -> Instrument:
        """This instrument, once it is seen to fit the locus."""
        has = f"`{locus}` has {len(outcomes)} outcomes"
        if self.arriving != len(outcomes):
            raise InputError(f"`{self.name}` takes {self.arriving} arriving values, but {has}")
        if self.leaving not in (1, self.arriving):
            raise InputError(f"`{self.name}` gives {self.leaving} leaving values, but {has}")
        if self.leaving < self.arriving and dag.children[locus]:
            raise InputError(
                f"`{self.name}` is a measurement, so it leaves no value for `{dag.children[locus][0]}`, "
                f"a child of `{locus}`",
                hint="follow each effect with `then` and the state that leaves",
            )
        return self

    def __repr__(self) -> str:
        return f"<Instrument {self.name}: {', '.join(self.branches)}>"

    def _require_one_shape(self, matrices: Sequence[Array]) -> None:
        for label, matrix in zip(self.branches, matrices, strict=True):
            if matrix.shape != matrices[0].shape:
                raise InputError(
                    f"in `{self.name}`, the branch `{self.branches[0]}` is {_show_shape(matrices[0])}, "
                    f"but `{label}` is {_show_shape(matrix)}"
                )

    @exact_cost.metered()
    def _normalised(self, matrices: Array) -> Array:
        totals = np.array([scalars.total(row.ravel()) for row in matrices.transpose(1, 0, 2)], object)
        for position, total in enumerate(totals, 1):
            if abs(total - 1) > TOLERANCE:
                shown = f"{float(total):g}" if total < 10**100 else "far more than 1"
                raise InputError(
                    f"the branches of `{self.name}` sum to {shown}, not 1, "
                    f"for arriving value number {position}",
                    hint="a matrix has a row per arriving value and a column per leaving value",
                )
        normalised: Array = np.frompyfunc(scalars.divide, 2, 1)(matrices, totals[:, None])
        return normalised


class Observe:
    """Perfect passive observation: reports the value that arrives, and lets it leave."""

    name = "observe"

    def at(self, dag: Dag, locus: str, outcomes: Sequence[str]) -> Instrument:
        size = len(outcomes)
        limits.require(size**3, limits.EXACT_CELLS, f"cells to observe `{locus}`")
        points = np.eye(size, dtype=object)
        return Instrument(self.name, dict(zip(outcomes, map(Then, points, points), strict=True)))


@dataclass(frozen=True)
class Do:
    """Discards the value that arrives, and makes `outcome` leave."""

    outcome: object
    name: ClassVar[str] = "do"

    def position(self, locus: str, outcomes: Sequence[str]) -> int:
        return find_outcome(locus, outcomes, spell(self.outcome, outcomes))

    def at(self, dag: Dag, locus: str, outcomes: Sequence[str]) -> Instrument:
        position = self.position(locus, outcomes)
        state = [int(value == position) for value in range(len(outcomes))]
        return Instrument(self.name, {outcomes[position]: Then([1] * len(outcomes), state)})


OBSERVE = Observe()
Choice: TypeAlias = Instrument | Observe | Do


def show_choice(choice: Choice) -> str:
    return f"do({choice.outcome})" if isinstance(choice, Do) else choice.name


def _matrix(branch: str, given: object) -> Array:
    if not isinstance(given, Then):
        weights = _weights(branch, given)
        return weights.reshape(len(weights), -1)
    effect, state = _weights(branch, given.effect), _weights(branch, given.state)
    if effect.size not in effect.shape or state.size not in state.shape:
        raise InputError(f"in {branch}, `then` needs one list of weights on each side: an effect and a state")
    limits.require(effect.size * state.size, limits.EXACT_CELLS, f"cells for {branch}")
    return np.outer(effect, state)


def _weights(branch: str, given: object) -> Array:
    weights = np.array(given, object)
    if weights.ndim not in (1, 2) or not weights.size or any(map(np.ndim, weights.flat)):
        raise InputError(f"{branch} must be a list of weights, or a matrix whose rows are equally long")
    return np.array([exact_weight(branch, weight) for weight in weights.flat], object).reshape(weights.shape)


def exact_weight(where: str, weight: object) -> Fraction:
    """A float means the decimal that it prints as."""
    try:
        if isinstance(weight, Rational):
            exact = Fraction(int(weight.numerator), int(weight.denominator))
        else:
            exact = Fraction(repr(float(weight)))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(f"in {where}, the weight `{weight}` is not a number") from None
    if exact < 0:
        raise InputError(f"in {where}, the weight `{weight}` is negative")
    return exact


def _show_shape(matrix: Array) -> str:
    arriving, leaving = matrix.shape
    return f"an effect on {arriving} values" if leaving == 1 else f"a {arriving} by {leaving} matrix"
