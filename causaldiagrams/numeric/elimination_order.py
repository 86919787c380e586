"""Orders in which to sum out wires: a greedy one (Kjaerulff, "Triangulation of graphs"), and better ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from heapq import heapify, heappop, heappush
from math import prod
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.numeric.annealing import ProductTree
from causaldiagrams.numeric.plan import Scope

_HOPELESS = 10**18  # cells
_CELLS_PER_WIRE = 60_000  # that can be multiplied in the time that one more attempt spends on a wire
_CELLS_PER_MOVE = 1_000  # likewise, for one move of annealing
_FIRST_SWEEPS, _MOST_MOVES = 30, 3_000_000  # in one round of it
_MOST_ANNEALED = 10_000  # arrays; its memory is quadratic in them
_BEST_GAIN = 10**6  # that annealing can be hoped to make


class Order(NamedTuple):
    cells: int  # in all its steps, or _HOPELESS if it was abandoned
    wires: list[int]


def quick_order(
    scopes: Sequence[Scope], sizes: Sequence[int], kept: Collection[int] = (), bound: int = _HOPELESS
) -> Order:
    """Always the wire whose step is smallest. It is abandoned once it has spanned `bound` cells."""
    neighbours, size_of = _neighbours(scopes), sizes.__getitem__
    cells = {wire: prod(map(size_of, near)) for wire, near in neighbours.items() if wire not in kept}
    heap = [(count, wire) for wire, count in cells.items() if count <= _HOPELESS]
    heapify(heap)
    total, wires = 0, []
    while heap:
        count, wire = heappop(heap)
        if cells.get(wire) != count:
            continue
        total += count
        if total >= bound:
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


def order_ending(
    scopes: Sequence[Scope], sizes: Sequence[int], kept: Collection[int], last: Sequence[int]
) -> Order:
    """A quick order of the other wires, and then those of `last` that are to be summed."""
    present = set[int]().union(*scopes)
    first = quick_order(scopes, sizes, {*kept, *last})
    wires = first.wires + [wire for wire in dict.fromkeys(last) if wire in present and wire not in kept]
    return first if first.cells == _HOPELESS else _costed(scopes, sizes, wires, _HOPELESS)


def best_order(
    scopes: Sequence[Scope], sizes: Sequence[int], kept: Collection[int], slowness: int, best: Order
) -> Order:
    """Try further orders for as long as that costs little beside following the best so far."""
    if best.cells * slowness <= len(scopes) * _CELLS_PER_WIRE:
        return best
    # Wires are numbered from causes to effects. A sweep in that order suits grids and models of time.
    wires = sorted(set().union(*scopes).difference(kept))
    for order in wires, wires[::-1]:
        best = min(best, _costed(scopes, sizes, order, best.cells))
    return _annealed(scopes, sizes, kept, slowness, best) if len(scopes) <= _MOST_ANNEALED else best


def _annealed(
    scopes: Sequence[Scope], sizes: Sequence[int], kept: Collection[int], slowness: int, best: Order
) -> Order:
    """Each round is longer than the last, and can be hoped to gain less."""
    sweeps, gain = _FIRST_SWEEPS, _BEST_GAIN
    while (moves := sweeps * len(scopes)) <= _MOST_MOVES and best.cells < _HOPELESS:
        if not 2 * moves * _CELLS_PER_MOVE <= best.cells * slowness <= limits.CONTRACTION_WORK * gain:
            break
        tree = ProductTree(scopes, sizes, kept, best.wires)
        tree.anneal(sweeps, seed=sweeps)
        best = min(best, _costed(scopes, sizes, tree.order(), best.cells))
        sweeps, gain = sweeps * 3, max(gain // 30, 3)
    return best


def _neighbours(scopes: Iterable[Scope]) -> dict[int, set[int]]:
    """The wires that share an array with each wire, itself included."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for scope in scopes:
        for wire in scope:
            neighbours[wire].update(scope)
    return neighbours


def _costed(scopes: Sequence[Scope], sizes: Sequence[int], wires: list[int], bound: int) -> Order:
    neighbours, total = _neighbours(scopes), 0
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
