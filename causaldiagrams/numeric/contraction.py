"""Contraction of a factor graph: the product of some tables, summed over the wires that they share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import reduce
from math import prod
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.numeric.exact_semirings import exact_semiring
from causaldiagrams.numeric.execution import run
from causaldiagrams.numeric.narrowing import narrowed
from causaldiagrams.numeric.peeling import Peeler
from causaldiagrams.numeric.plan import Events, Scope
from causaldiagrams.numeric.planning import obvious_plan
from causaldiagrams.numeric.products import ALL, aligned
from causaldiagrams.numeric.semirings import DEFINED, FLOATS, UNDEFINED, WIDE, Semiring
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import Array, Weights

NO_EVENTS: Events = MappingProxyType({})


class Factor(NamedTuple):
    """A table whose cells run over the outcomes of `wires`, the last fastest."""

    wires: Sequence[Hashable]
    weights: Weights


def contract(
    factors: Sequence[Factor],
    sizes: Mapping[Any, int],
    inputs: Sequence[Hashable],
    outputs: Sequence[Hashable],
    exact: bool,
) -> Weights:
    """The product of the factors, summed over every wire that is neither an input nor an output."""
    graph = FactorGraph()
    labels = dict.fromkeys([*inputs, *outputs, *[wire for factor in factors for wire in factor.wires]])
    number = {label: graph.add_wire(sizes[label]) for label in labels}.__getitem__
    everything = [graph.add_factor(tuple(map(number, wires)), weights) for wires, weights in factors]
    semiring = graph.semiring(exact, WIDE)
    return graph.value(semiring, everything, tuple(map(number, inputs)), tuple(map(number, outputs)))


class FactorGraph:
    """Numbered wires, and numbered factors on them. A wire with one outcome has no axis in any array."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.weights: list[Weights] = []
        self.scopes: list[Scope] = []
        self.parameters: frozenset[str] = frozenset()
        self.partial: set[int] = set()  # the factors with undefined cells
        self._empty: set[int] = set()  # the factors with no cells
        self._axes: list[Scope] = []  # of each factor; unlike a scope, these may repeat a wire
        self._arrays: dict[Semiring, dict[int, Array]] = defaultdict(dict)
        self._peeler = Peeler()

    def add_wire(self, size: int) -> int:
        self.sizes.append(size)
        return len(self.sizes) - 1

    def add_factor(self, wires: Iterable[int], weights: Weights) -> int:
        factor = len(self.weights)
        axes = tuple([wire for wire in wires if self.sizes[wire] != 1])
        self._axes.append(axes)
        self.scopes.append(tuple(dict.fromkeys(axes)))
        self.weights.append(weights)
        if weights.parameters:
            self.parameters |= weights.parameters
        if weights.undefined is not None:
            self.partial.add(factor)
        if 0 in weights.shape:
            self._empty.add(factor)
        return factor

    def semiring(self, exact: bool, otherwise: Semiring) -> Semiring:
        return exact_semiring(self.parameters) if exact or self.parameters else otherwise

    def value(self, semiring: Semiring, factors: Sequence[int], inputs: Scope, outputs: Scope) -> Weights:
        matrix = self.matrix(semiring, factors, inputs, outputs)
        ones = np.broadcast_to(semiring.one(), (len(matrix), 1))
        weights = semiring.quotient(matrix, ones, [self.weights[factor] for factor in factors])
        if self.partial.isdisjoint(factors):
            return weights
        return weights.except_for(self.matrix(DEFINED, factors, inputs, outputs) == UNDEFINED)

    def matrix(
        self,
        semiring: Semiring,
        factors: Sequence[int],
        inputs: Scope,
        outputs: Scope,
        events: Events = NO_EVENTS,
    ) -> Array:
        """The sum of the product of some factors, as a matrix in the numbers of `semiring`."""
        sizes = self.sizes
        rows, columns = prod(map(sizes.__getitem__, inputs)), prod(map(sizes.__getitem__, outputs))
        most = limits.EXACT_CELLS if semiring.dtype.hasobject else limits.TABLE_CELLS
        limits.require(rows * columns or rows + columns, most, "cells in one table")
        if not rows * columns or (self._empty and not self._empty.isdisjoint(factors)):
            return np.zeros((rows, columns), semiring.dtype)
        axes = tuple([wire for wire in inputs + outputs if sizes[wire] != 1])
        scopes, arrays = self.operands(semiring, factors, events, axes)
        if semiring is FLOATS:
            scopes, arrays = self._peeler.peeled(scopes, arrays, axes)
            if scopes == [axes]:
                return arrays[0].reshape(rows, columns)
        if plan := obvious_plan(scopes, sizes, axes, semiring.costs):
            (result,) = run(plan, semiring, arrays)
        else:
            confined, unconfined = SumProduct(scopes, arrays, sizes), self.unconfined(semiring, factors)
            cases = narrowed(confined, unconfined, events, semiring, axes)
            results = (run(case.plan, semiring, case.arrays)[0].reshape(1, -1) for case in cases)
            result = reduce(semiring.add, results)
        if result.size < rows * columns:
            present = tuple(filter(set().union(*scopes).__contains__, dict.fromkeys(axes)))
            result = self._spread(result.reshape([sizes[wire] for wire in present]), present, axes)
        return result.reshape(rows, columns)

    def operands(
        self, semiring: Semiring, factors: Sequence[int], events: Events, kept: Scope
    ) -> tuple[list[Scope], list[Array]]:
        """The arrays of some factors, confined to the events. A wire with one outcome left loses its axis."""
        fixed = {wire: only[0] for wire, only in events.items() if len(only) == 1 and wire not in kept}
        lifted = self._arrays[semiring]
        scopes = [self.scopes[factor] for factor in factors]
        arrays = [lifted[factor] if factor in lifted else self.array(semiring, factor) for factor in factors]
        is_unaffected = fixed.keys().isdisjoint
        for at, scope in enumerate(scopes):
            if not is_unaffected(scope):
                index: list[Any] = []
                left = []
                for wire in scope:
                    if wire in fixed:
                        index.append(fixed[wire])
                    else:
                        index.append(ALL)
                        left.append(wire)
                index.append(...)
                arrays[at], scopes[at] = arrays[at][tuple(index)], tuple(left)
        for wire, allowed in events.items() if len(fixed) < len(events) else ():
            if not allowed or (wire not in fixed and len(allowed) < self.sizes[wire]):
                indicator = semiring.indicator(self.sizes[wire], allowed)
                scopes.append((wire,) if len(indicator) != 1 else ())
                arrays.append(indicator.squeeze())
        return (scopes, arrays) if arrays else ([()], [semiring.one()])

    def unconfined(self, semiring: Semiring, factors: Sequence[int]) -> Callable[[], SumProduct]:
        """Gives the factors as they are before any event, from causes to effects."""
        return lambda: SumProduct(*self.operands(semiring, sorted(factors), NO_EVENTS, ()), self.sizes)

    def array(self, semiring: Semiring, factor: int) -> Array:
        """A factor in the numbers of `semiring`, with an axis for each wire of its scope."""
        lifted = self._arrays[semiring]
        if factor not in lifted:
            axes, scope = self._axes[factor], self.scopes[factor]
            array = semiring.lift(self.weights[factor]).reshape([self.sizes[wire] for wire in axes])
            lifted[factor] = array if axes == scope else array[self._diagonal(scope, axes)]
            self._peeler.rely_on(lifted[factor])
        return lifted[factor]

    def _diagonal(self, scope: Scope, axes: Scope) -> tuple[Array, ...]:
        """Indexes the cells in which the axes of one wire agree."""
        grid = np.ix_(*[np.arange(self.sizes[wire]) for wire in scope])
        return tuple(grid[scope.index(wire)] for wire in axes)

    def _spread(self, array: Array, scope: Scope, axes: Scope) -> Array:
        """`array` over axes that may repeat its wires, as a copy does, or add others, as a discard does."""
        distinct = tuple(dict.fromkeys(axes))
        spread = np.zeros([self.sizes[wire] for wire in axes], array.dtype)
        spread[... if distinct == axes else self._diagonal(distinct, axes)] = aligned(array, scope, distinct)
        return spread
