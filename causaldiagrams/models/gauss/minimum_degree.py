"""An approximate minimum-degree order for sparse elimination, whose cost is known before any arithmetic."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from heapq import heapify, heappop, heappush

from causaldiagrams.models.gauss.affine import Affine

_FEW = 8  # unknowns that are wanted go last, where they need no substitution, unless there are more


def elimination_order(
    equations: Sequence[Affine], wanted: Collection[int], most_work: int
) -> list[int] | None:
    """Greedily by the total size of the groups that an unknown is in. None if that takes too much work."""
    groups = _Groups({key for key in terms if key >= 0} for terms, _ in equations)
    last = wanted if len(wanted) <= _FEW else ()
    heap = [(unknown in last, cost, unknown) for unknown, cost in groups.cost.items()]
    heapify(heap)
    order = []
    while heap:
        _, cost, unknown = heappop(heap)
        if groups.cost.get(unknown) == cost:
            order.append(unknown)
            for neighbour in groups.eliminate(unknown):
                heappush(heap, (neighbour in last, groups.cost[neighbour], neighbour))
        if groups.work > most_work:
            return None
    return order


class _Groups:
    """Groups of equations, as their unknowns and their number. Eliminating an unknown merges its groups."""

    def __init__(self, equations: Iterable[set[int]]) -> None:
        self._groups = {index: (unknowns, 1) for index, unknowns in enumerate(equations)}
        self._holders: dict[int, set[int]] = {}
        self.work = 0
        self.cost: dict[int, int] = {}
        for index, (unknowns, _) in self._groups.items():
            self._hold(index, unknowns)

    def eliminate(self, unknown: int) -> set[int]:
        """Gives the unknowns of the merged group."""
        merged: set[int] = set()
        equations = 0
        indices = self._holders.pop(unknown)
        del self.cost[unknown]
        for index in indices:
            neighbours, count = self._groups.pop(index)
            neighbours.remove(unknown)
            merged |= neighbours
            equations += count
            for neighbour in neighbours:
                self._holders[neighbour].remove(index)
                self.cost[neighbour] -= len(neighbours)
        self.work += 3 * equations * len(merged)
        self._groups[min(indices)] = merged, min(max(equations - 1, 1), len(merged))
        self._hold(min(indices), merged)
        return merged

    def _hold(self, index: int, unknowns: set[int]) -> None:
        for unknown in unknowns:
            self._holders.setdefault(unknown, set()).add(index)
            self.cost[unknown] = self.cost.get(unknown, 0) + len(unknowns) - 1
