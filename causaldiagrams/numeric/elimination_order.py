"""Greedy orders in which to sum out wires (Kjaerulff, "Triangulation of graphs")."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from heapq import heapify, heappop, heappush
from math import prod
from random import Random
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.numeric.plan import Scope

_HOPELESS = 10**18  # cells
_CROWDED = 64  # neighbours, past which counting the links between them is not worth while
_CELLS_PER_WIRE = 60_000  # that can be multiplied in the time that one more attempt spends on a wire
_MOST_ATTEMPTS = 32
_PATIENCE = 6  # attempts in a row that gain nothing
_BEST_GAIN = 10**5  # that further attempts can be hoped to make


class Order(NamedTuple):
    cells: int  # in all its steps, or _HOPELESS if it was abandoned
    wires: list[int]


def quick_order(scopes: Sequence[Scope], sizes: Sequence[int], kept: Collection[int] = ()) -> Order:
    """Always the wire whose step is smallest."""
    return _smallest_first(_neighbours(scopes), sizes, kept)


def best_order(scopes: Sequence[Scope], sizes: Sequence[int], kept: Collection[int], slowness: int) -> Order:
    """Try further orders for as long as that costs little beside following the best so far."""
    best = quick_order(scopes, sizes, kept)
    attempt_cost = len(scopes) * _CELLS_PER_WIRE
    if best.cells * slowness > attempt_cost:
        # Wires are numbered from causes to effects. A sweep in that order suits grids and models of time.
        wires = sorted(set().union(*scopes).difference(kept))
        best = min(
            best, *[_sweep(_neighbours(scopes), sizes, order, best.cells) for order in (wires, wires[::-1])]
        )
    failures = 0
    for attempt in range(_MOST_ATTEMPTS):
        work = best.cells * slowness
        patience = _PATIENCE if work <= limits.CONTRACTION_WORK else 1
        if (
            not attempt_cost * (1 + 2 * attempt) <= work <= limits.CONTRACTION_WORK * _BEST_GAIN
            or failures == patience
        ):
            break
        other = _fewest_links_first(_neighbours(scopes), sizes, kept, attempt, best.cells)
        best, failures = (other, 0) if other < best else (best, failures + 1)
    return best


def _neighbours(scopes: Iterable[Scope]) -> dict[int, set[int]]:
    """The wires that share an array with each wire, itself included."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for scope in scopes:
        for wire in scope:
            neighbours[wire].update(scope)
    return neighbours


def _smallest_first(neighbours: dict[int, set[int]], sizes: Sequence[int], kept: Collection[int]) -> Order:
    size_of = sizes.__getitem__
    cells = {wire: prod(map(size_of, near)) for wire, near in neighbours.items() if wire not in kept}
    heap = [(count, wire) for wire, count in cells.items() if count <= _HOPELESS]
    heapify(heap)
    total, wires = 0, []
    while heap:
        count, wire = heappop(heap)
        if cells.get(wire) != count:
            continue
        total += count
        if total >= _HOPELESS:
            break
        wires.append(wire)
        del cells[wire]
        clique, size = neighbours[wire], sizes[wire]
        clique.remove(wire)
        for other in clique:
            if other in cells:
                near = neighbours[other]
                near.remove(wire)
                count = cells[other] // size
                if not near >= clique:
                    count *= prod(map(size_of, clique - near))
                    near |= clique
                if count != cells[other]:
                    cells[other] = count
                    if count <= _HOPELESS:
                        heappush(heap, (count, other))
    return Order(_HOPELESS if cells else total, wires)


def _sweep(neighbours: dict[int, set[int]], sizes: Sequence[int], wires: list[int], bound: int) -> Order:
    total = 0
    for wire in wires:
        clique = neighbours[wire]
        total += prod(map(sizes.__getitem__, clique))
        if total >= bound:
            return Order(_HOPELESS, [])
        clique.remove(wire)
        for other in clique:
            neighbours[other] |= clique
            neighbours[other].remove(wire)
    return Order(total, wires)


def _fewest_links_first(
    neighbours: dict[int, set[int]], sizes: Sequence[int], kept: Collection[int], seed: int, bound: int
) -> Order:
    """Prefer the wire that newly links the least. Attempts vary in what a link weighs, and then by chance."""
    size_of, random = sizes.__getitem__, Random(seed).random
    weighted, noise = seed % 2 == 0, 0.5 * (seed > 1)

    def score(wire: int) -> float:
        near = neighbours[wire]
        if len(near) > _CROWDED:
            return 1e30 * len(near)
        if weighted:
            links = sum([sizes[other] * sum(map(size_of, near - neighbours[other])) for other in near])
        else:
            links = sum([len(near - neighbours[other]) for other in near])
        return links * (1 + noise * random()) + len(near) / _CROWDED

    scores = {wire: score(wire) for wire in neighbours if wire not in kept}
    heap = [(value, wire) for wire, value in scores.items()]
    heapify(heap)
    total, wires = 0, []
    while scores:
        value, wire = heappop(heap)
        if scores.get(wire) != value:
            continue
        clique = neighbours[wire]
        total += prod(map(size_of, clique))
        if total >= bound:
            return Order(_HOPELESS, [])
        wires.append(wire)
        del scores[wire]
        for other in _sum_out(neighbours, wire):
            if other in scores:
                scores[other] = value = score(other)
                heappush(heap, (value, other))
    return Order(total, wires)


def _sum_out(neighbours: dict[int, set[int]], wire: int) -> set[int]:
    """Link the neighbours of `wire` and remove it. Gives the wires whose scores may have changed."""
    clique = neighbours[wire]
    clique.remove(wire)
    changed = set(clique)
    for other in clique:
        near = neighbours[other]
        near.remove(wire)
        for linked in clique - near:
            changed |= near & neighbours[linked]
        near |= clique
    return changed
