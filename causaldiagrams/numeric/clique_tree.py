"""The joint distribution of a small network, held as overlapping tables of its possible cells.

Evidence passes only along the paths from where it enters to what is asked (Jensen, Lauritzen and Olesen,
"Bayesian updating in causal probabilistic networks by local computations"). Tables are flat, with the cell of
each neighbour worked out beforehand, so that a step costs next to nothing but its cells.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heappop, heappush
from math import prod
from typing import NamedTuple

import numpy as np

from causaldiagrams.numeric.plan import Events, Scope
from causaldiagrams.numeric.products import aligned
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import Array

_MERGED_CELLS = 600  # up to which one table is quicker than two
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
        self._sizes = network.sizes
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
            wires = sorted(clique.wires)
            table = np.ones([self._sizes[wire] for wire in wires])
            for factor in clique.factors:
                table *= aligned(network.arrays[factor], network.scopes[factor], wires)
            possible = table.nonzero()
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
        cells = np.zeros(len(next(iter(self._outcomes[number].values()))), np.intp)
        for wire in wires:
            cells = cells * self._sizes[wire] + self._outcomes[number][wire]
        return cells

    def joint(self, wire: int, events: Events) -> Array:
        """The probability of each outcome of a wire together with the events."""
        prior, edges, outcomes, last = self._weights, self._edges, self._outcomes, self._homes[wire]
        changed: dict[int, Array] = {}
        for seen, allowed in events.items():
            at = last if seen in outcomes[last] else self._homes[seen]
            column = outcomes[at][seen]
            fits = column == allowed[0] if len(allowed) == 1 else np.isin(column, allowed)
            changed[at] = changed.get(at, prior[at]) * fits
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
