"""A district's comb with the branches of many runs in its gaps, at once, and its derivative.

The table of all combinations of branches is exponential in the loci, while the runs are not. So each partial
product here has one last axis, over just those combinations of its own branches that some run realised.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.instruments.experiment import Locus, Mechanisms, group
from causaldiagrams.numeric.row_reduction import integers
from causaldiagrams.numeric.weights import Array


class _Wire(NamedTuple):
    name: Hashable
    size: int


class _Factor(NamedTuple):
    slot: int  # among the values: the mechanisms, then the constants, then the result of each step
    wires: tuple[_Wire, ...]
    cases: Array  # for each run, its place on the last axis
    length: int  # of the last axis


class _Operand:
    """One side of a product: a factor, spread over the cases of the result."""

    def __init__(self, factor: _Factor, members: Array, axes: list[int]) -> None:
        self.slot = factor.slot
        self.axes = axes
        self.cases = factor.cases[members]
        self.order = np.argsort(self.cases, kind="stable")
        self.starts = np.flatnonzero(np.diff(self.cases[self.order], prepend=-1))

    def spread(self, values: Sequence[Array]) -> Array:
        return values[self.slot].take(self.cases, axis=-1)

    def gather(self, spread: Array) -> Array:
        return np.add.reduceat(spread.take(self.order, axis=-1), self.starts, axis=-1)


class Likelihood:
    """For each run, the probability that `loci` realise its branches, given the branches at their parents.

    With a `child`, it is split by the values that leave that child's parents, a column for each setting.
    """

    def __init__(
        self, loci: Sequence[Locus], branches: Mapping[Locus, Array], runs: int, child: Locus | None = None
    ) -> None:
        self.loci = loci
        self.work = 0
        self._branches, self._runs = branches, runs
        self._constants: list[Array] = []
        self._steps: list[tuple[_Operand, _Operand, list[int]]] = []
        self._open = _inputs(child) if child else ()
        factors = [
            _Factor(slot, (*_inputs(locus), _arriving(locus)), np.zeros(runs, np.int64), 1)
            for slot, locus in enumerate(loci)
        ]
        self._shapes = [[*(wire.size for wire in factor.wires), 1] for factor in factors]
        factors += self._instruments([*loci, child] if child else loci)
        self._result = self._eliminate(factors)
        self._floats = [constant.astype(float) for constant in self._constants]

    def exactly(self, mechanisms: Mechanisms) -> tuple[Array, int]:
        """Numerators, and their common denominator."""
        leaves = [integers(leaf) for leaf in self._mechanisms(mechanisms) + self._constants]
        values = self._forward([numerators for numerators, _ in leaves])
        return self._by_run(values), math.prod(denominator for _, denominator in leaves)

    def floats(self, mechanisms: Mechanisms) -> Array:
        return self._by_run(self._forward(self._mechanisms(mechanisms) + self._floats))

    def log(self, mechanisms: Mechanisms, weights: Array) -> tuple[float, Mechanisms]:
        """The weighted sum of the logarithms, and its derivative by each cell of each mechanism."""
        values = self._forward(self._mechanisms(mechanisms) + self._floats)
        totals = np.bincount(self._result.cases, weights)
        slopes: dict[int, Array] = {self._result.slot: totals / values[-1]}
        constants = range(len(self.loci), len(self.loci) + len(self._constants))  # their slots
        for slot, (left, right, axes) in reversed(list(enumerate(self._steps, constants.stop))):
            slope = slopes.pop(slot)
            for side, other in (left, right), (right, left):
                if side.slot not in constants:
                    spread = np.einsum(slope, axes, other.spread(values), other.axes, side.axes)
                    slopes[side.slot] = side.gather(spread)
        by_locus = {locus: slopes[slot].reshape(locus.shape) for slot, locus in enumerate(self.loci)}
        return float(totals @ np.log(values[-1])), by_locus

    def _mechanisms(self, mechanisms: Mechanisms) -> list[Array]:
        return [
            mechanisms[locus].reshape(shape) for locus, shape in zip(self.loci, self._shapes, strict=True)
        ]

    def _forward(self, values: list[Array]) -> list[Array]:
        for left, right, axes in self._steps:
            values.append(np.einsum(left.spread(values), left.axes, right.spread(values), right.axes, axes))
        return values

    def _by_run(self, values: list[Array]) -> Array:
        order = [self._result.wires.index(wire) for wire in self._open]
        return values[-1].transpose(*order, -1).reshape(-1, self._result.length).T[self._result.cases]

    def _instruments(self, readers: Sequence[Locus]) -> list[_Factor]:
        read = {_leaving(parent, locus): parent for locus in readers for parent in locus.parents}
        factors = [
            self._constant(locus, locus.states, wire) for wire, locus in read.items() if locus.separable
        ]
        for locus in self.loci:
            if not locus.separable and _leaving(locus, locus) in read:
                factors.append(
                    self._constant(locus, locus.matrices, _arriving(locus), _leaving(locus, locus))
                )
            else:
                factors.append(self._constant(locus, locus.effects, _arriving(locus)))
        return factors or [self._constant(None, np.ones(1, object))]

    def _constant(self, locus: Locus | None, by_branch: Array, *wires: _Wire) -> _Factor:
        branches = self._branches[locus] if locus else np.zeros(self._runs, np.int64)
        seen, cases = np.unique(branches, return_inverse=True)
        self._constants.append(np.moveaxis(by_branch[seen], 0, -1))
        return _Factor(len(self.loci) + len(self._constants) - 1, wires, cases, len(seen))

    def _eliminate(self, factors: list[_Factor]) -> _Factor:
        """Sum out the cheapest wire each time; at last multiply what is left."""
        uses = Counter([*self._open, *(wire for factor in factors for wire in factor.wires)])
        while len(factors) > 1:
            on: dict[_Wire, list[_Factor]] = {}
            for factor in factors:
                for wire in factor.wires:
                    if wire not in self._open:
                        on.setdefault(wire, []).append(factor)
            product, *others = min(on.values(), key=self._cost, default=factors)
            joined = {product.slot, *(other.slot for other in others)}
            for other in others:
                product = self._multiply(product, other, uses)
            factors = [*(factor for factor in factors if factor.slot not in joined), product]
        return factors[0]

    def _cost(self, factors: Sequence[_Factor]) -> int:
        cases = min(self._runs, math.prod(factor.length for factor in factors))
        return cases * math.prod(wire.size for wire in {wire for factor in factors for wire in factor.wires})

    def _multiply(self, left: _Factor, right: _Factor, uses: Counter[_Wire]) -> _Factor:
        cases, members = group([left.cases, right.cases], self._runs)
        number = {wire: axis for axis, wire in enumerate(dict.fromkeys(left.wires + right.wires), 1)}
        uses.subtract(left.wires + right.wires)
        kept = tuple(wire for wire in number if uses[wire])
        uses.update(kept)
        self.work += len(members) * math.prod(wire.size for wire in number)
        limits.require(self.work, 2 * limits.TABLE_CELLS, "cells for the likelihood of these runs")
        limits.require(len(number), 50, "wires at once for the likelihood of these runs")
        first, second, result = ([*map(number.__getitem__, w), 0] for w in (left.wires, right.wires, kept))
        self._steps.append((_Operand(left, members, first), _Operand(right, members, second), result))
        return _Factor(
            len(self.loci) + len(self._constants) + len(self._steps) - 1, kept, cases, len(members)
        )


def _arriving(locus: Locus) -> _Wire:
    return _Wire(("arrives", locus.name), locus.size)


def _leaving(locus: Locus, reader: Locus) -> _Wire:
    """A value that the branch fixes is handed to each reader on its own, which does not link them."""
    return _Wire(("leaves", locus.name, reader.name if locus.sharp else None), locus.size)


def _inputs(locus: Locus) -> tuple[_Wire, ...]:
    return tuple(_leaving(parent, locus) for parent in locus.parents)
