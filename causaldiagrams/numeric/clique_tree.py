"""The joint distribution of a small network, held as overlapping tables of its possible cells.

Evidence passes only along the paths from where it enters to what is asked (Jensen, Lauritzen and Olesen,
"Bayesian updating in causal probabilistic networks by local computations"). Tables are flat, with the cell of
each neighbour worked out beforehand, so that a step costs next to nothing but its cells.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from math import prod
from typing import NamedTuple

import numpy as np

from causaldiagrams.numeric.plan import Events, Scope
from causaldiagrams.numeric.products import aligned
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import Array

_MERGED_CELLS = 600  # up to which one table is quicker than two
_KEPT_MASKS = 1_000
_LEAST_DIVISOR, _MOST_CUT = 1e-20, 5  # so that dividing by them all leaves what is negligible so
_NEGLIGIBLE = 1e-290  # a probability too small to divide by


class _Clique(NamedTuple):
    wires: set[int]
    shared: Scope  # with its parent
    factors: list[int]
    children: list[_Clique]


class _Edge(NamedTuple):
    """From a clique to its parent. Each cell of either has a cell in the table of what they share."""

    parent: int
    own_cells: Array
    parent_cells: Array
    reciprocals: Array  # of that table


class CliqueTree:
    """A calibrated tree for arrays whose product sums to 1. A clique's number is less than its parent's."""

    def __init__(self, network: SumProduct, order: Sequence[int]) -> None:
        self._network, self._sizes = network, network.sizes
        self._mask = lru_cache(_KEPT_MASKS)(self._find_mask)
        self._setting = lru_cache(_KEPT_MASKS)(self._find_setting)
        self._holders: dict[int, int] = {}  # the clique of each factor
        cliques = [_root(network, order)]
        for clique in cliques:
            cliques += clique.children
        cliques.reverse()
        numbers = {id(clique): number for number, clique in enumerate(cliques)}
        self._weights: list[Array] = []
        self._outcomes: list[dict[int, Array]] = []  # of each wire, in each cell of a clique
        self._edges: dict[int, _Edge] = {}
        below: dict[int, tuple[Array, Array]] = {}
        for number, clique in enumerate(cliques):
            wires = sorted(clique.wires, key=self._sizes.__getitem__)  # numpy is quickest along the last
            table = np.ones([self._sizes[wire] for wire in wires])
            for factor in clique.factors:
                self._holders[factor] = number
                table *= aligned(network.arrays[factor], network.scopes[factor], wires)
            possible = (table > 0).nonzero()
            self._outcomes.append(dict(zip(wires, possible, strict=True)))
            weights = table[possible]
            for child in clique.children:
                own_cells, sums = below[numbers[id(child)]]
                edge = _Edge(number, own_cells, self._cells(number, child.shared), _reciprocals(sums))
                self._edges[numbers[id(child)]] = edge
                weights *= sums[edge.parent_cells]
            self._weights.append(weights)
            cells = self._cells(number, clique.shared)
            below[number] = cells, np.bincount(cells, weights, _cell_count(clique.shared, self._sizes))
        for number in sorted(self._edges, reverse=True):
            edge = self._edges[number]
            sums = np.bincount(edge.parent_cells, self._weights[edge.parent], len(edge.reciprocals))
            self._weights[number] *= (sums * edge.reciprocals)[edge.own_cells]
            self._edges[number] = edge._replace(reciprocals=_reciprocals(sums))
        # The highest clique that has a wire is the nearest to most others.
        self._homes = {wire: number for number, clique in enumerate(cliques) for wire in clique.wires}

    def _cells(self, number: int, wires: Scope) -> Array:
        outcomes = self._outcomes[number]
        if len(wires) == 1:
            return outcomes[wires[0]]
        if not wires:
            return np.zeros_like(next(iter(outcomes.values())))
        return np.ravel_multi_index([outcomes[wire] for wire in wires], [self._sizes[wire] for wire in wires])

    def _find_mask(self, number: int, wire: int, *allowed: int) -> Array:
        mask = np.zeros(self._sizes[wire])
        mask[allowed[0] if len(allowed) == 1 else [*allowed]] = 1
        return mask.take(self._outcomes[number][wire])

    def _find_setting(self, factor: int, outcome: int) -> Array | None:
        """What turns a clique's weights into those with an outcome set in place of one of its factors."""
        number, (*parents, wire) = self._holders[factor], self._network.scopes[factor]
        column = self._network.arrays[factor][..., outcome]
        if column.item(column.argmin()) < _LEAST_DIVISOR:
            return None
        chances = column[tuple(map(self._outcomes[number].__getitem__, parents))]
        return np.asarray((self._outcomes[number][wire] == outcome) / chances)

    def joint(self, wire: int, events: Events, cut: Mapping[int, int]) -> Array | None:
        """The probability of each outcome of a wire together with the events.

        Some events are interventions: `cut` has the factor that each replaces, whose last wire it is.
        That factor is divided out, so there is no answer if it has a 0 for the outcome that is set.
        """
        prior, edges, outcomes, last = self._weights, self._edges, self._outcomes, self._homes[wire]
        changed: dict[int, Array] = {}
        for seen, allowed in events.items():
            if seen in cut:
                at, mask = self._holders[cut[seen]], self._setting(cut[seen], allowed[0])
                if mask is None or len(cut) > _MOST_CUT:
                    return None
            else:
                at = last if seen in outcomes[last] else self._homes[seen]
                mask = self._mask(at, seen, *allowed)
            changed[at] = changed.get(at, prior[at]) * mask
        # The lowest clique in play passes its evidence up, unless it is on the way down to the wire.
        pending, way_down, top = sorted({*changed, last}), [], last
        while len(pending) > 1:
            parent, own_cells, parent_cells, reciprocals = edges[at := heappop(pending)]
            if at == top:
                way_down.append(at)
                top = parent
            else:
                ratios = np.bincount(own_cells, changed[at], len(reciprocals)) * reciprocals
                changed[parent] = changed.get(parent, prior[parent]) * ratios[parent_cells]
            if parent not in pending:
                heappush(pending, parent)
        for at in reversed(way_down):
            parent, own_cells, parent_cells, reciprocals = edges[at]
            ratios = np.bincount(parent_cells, changed[parent], len(reciprocals)) * reciprocals
            changed[at] = changed.get(at, prior[at]) * ratios[own_cells]
        return np.bincount(outcomes[last][wire], changed.get(last, prior[last]), self._sizes[wire])


def _root(network: SumProduct, order: Sequence[int]) -> _Clique:
    """The buckets of an order of elimination, where each takes in those before it that leave it small."""
    scopes, _, sizes = network
    position = {wire: at for at, wire in enumerate(order)}.__getitem__
    factors, waiting = defaultdict[int, list[int]](list), defaultdict[int, list[_Clique]](list)
    for factor, scope in enumerate(scopes):
        factors[min(scope, key=position)].append(factor)
    for wire in order:
        span = set[int]().union(
            *[scopes[at] for at in factors[wire]], *[each.shared for each in waiting[wire]]
        )
        clique = _Clique(span, tuple(span - {wire}), factors[wire], [])
        for child in sorted(waiting[wire], key=lambda child: _cell_count(child.wires, sizes)):
            if span <= child.wires or _cell_count(span | child.wires, sizes) <= _MERGED_CELLS:
                span |= child.wires
                clique.factors.extend(child.factors)
                clique.children.extend(child.children)
            else:
                clique.children.append(child)
        waiting[min(clique.shared, key=position, default=order[-1])].append(clique)
    return clique


def _cell_count(wires: Collection[int], sizes: Sequence[int]) -> int:
    return prod(map(sizes.__getitem__, wires))


def _reciprocals(sums: Array) -> Array:
    return (sums > _NEGLIGIBLE) / np.maximum(sums, _NEGLIGIBLE)
