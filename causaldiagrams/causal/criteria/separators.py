"""Minimal d-separators, and the independencies that a DAG implies.

They are the minimal vertex cuts of the ancestors' moral graph (van der Zander, Liśkiewicz and Textor,
"Separators and adjustment sets in causal graphs"), listed with polynomial delay (Takata, "Space-optimal,
backtracking algorithms to list the minimal vertex separators of a graph").
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import combinations, count
from typing import NamedTuple

from causaldiagrams.base.names import quote
from causaldiagrams.causal.dag import Dag, show_variables
from causaldiagrams.diagram import Kind

_WORK_PER_PAIR = 500  # enough to find the smallest separator in a DAG drawn by hand


class Separators(NamedTuple):
    """Minimal separators, smallest first, and whether they are all that there are."""

    sets: list[tuple[str, ...]]
    complete: bool


class Independence(NamedTuple):
    left: str
    right: str
    given: tuple[str, ...]

    def __str__(self) -> str:
        given = f" | {show_variables(self.given)}" if self.given else ""
        return f"separated({quote(self.left)} ; {quote(self.right)}{given})"


def independencies(dag: Dag) -> Iterator[Independence]:
    """For each pair of observed variables that others can separate, a minimal set that does.

    The selected variables are always given, since a sample shows no other independence.
    """
    if dag.kind is Kind.FREE:  # a mechanism that need not sum to one can link its parents
        return
    selected = tuple(dag.in_order(dag.selected))
    for left, right in combinations([name for name in dag.observed if name not in dag.selected], 2):
        if left not in dag.parents[right] and right not in dag.parents[left]:
            found = minimal_separators(dag, [left], [right], selected, dag.latent, _WORK_PER_PAIR)
            if found.sets:
                yield Independence(left, right, found.sets[0] + selected)


def minimal_separators(
    dag: Dag,
    left: Sequence[str],
    right: Sequence[str],
    given: Sequence[str],
    barred: Collection[str],
    work: int,
) -> Separators:
    """The minimal sets with nothing `barred` that, with `given`, separate `left` from `right`.

    One is always found if there is one; the search for others ends after `work` steps along edges.
    """
    graph = _MoralGraph(dag, left, right, given, barred)
    found: list[list[int]] = []
    # Each entry stands for the cuts beyond `near` that hold all of `kept`; the one nearest to it is `cut`.
    pending: list[tuple[int, int, list[int], set[int], set[int]]] = []
    ticket = count()

    def explore(near: set[int], kept: set[int]) -> None:
        nearest = graph.nearest_cut(near)
        if nearest and kept <= nearest.cut:
            found.append(sorted(nearest.cut))
            heappush(pending, (len(nearest.cut), next(ticket), found[-1], nearest.near, kept))

    explore(graph.left, set())
    complete = True
    while pending and complete:
        _, _, cut, near, kept = heappop(pending)
        for node in cut:
            if node not in kept:
                complete = graph.searches * graph.size <= work
                if not complete:
                    break
                explore(near | {node}, kept)
                kept = kept | {node}
    found.sort(key=lambda cut: (len(cut), cut))
    return Separators([tuple(graph.names[node] for node in cut) for cut in found], complete)


class _Cut(NamedTuple):
    cut: set[int]
    near: set[int]  # what the left side reaches without crossing it


class _MoralGraph:
    """Variables, then a node for each family, which joins its members without a clique's many edges."""

    def __init__(
        self,
        dag: Dag,
        left: Sequence[str],
        right: Sequence[str],
        given: Sequence[str],
        barred: Collection[str],
    ) -> None:
        ancestors, fixed, ends = dag.ancestors([*left, *right, *given]), set(given), {*left, *right}
        self.names = dag.in_order(ancestors)
        number = {name: node for node, name in enumerate(self.names)}
        self.neighbours: list[list[int]] = [[] for _ in self.names]
        for name in self.names:
            family = [number[member] for member in (name, *dag.parents[name]) if member not in fixed]
            for member in family:
                self.neighbours[member].append(len(self.neighbours))
            self.neighbours.append(family)
        self.cuttable = {node for name, node in number.items() if name not in barred and name not in ends}
        self.left = {number[name] for name in left}
        self.right = {number[name] for name in right}
        self.size = sum(map(len, self.neighbours))
        self.searches = 0

    def nearest_cut(self, near: set[int]) -> _Cut | None:
        """The minimal cut nearest to `near` that has it on the left side, if there is one."""
        self.searches += 1
        reached, border = self._spread(near, self.cuttable)
        if not reached.isdisjoint(self.right):
            return None
        _, cut = self._spread(self.right, border)
        return _Cut(cut, self._spread(near, cut)[0])

    def _spread(self, start: Iterable[int], walls: set[int]) -> tuple[set[int], set[int]]:
        """What `start` reaches without entering `walls`, and the walls that it touches."""
        reached, touched = set(start), set()
        stack = list(reached)
        while stack:
            for node in self.neighbours[stack.pop()]:
                if node in reached:
                    continue
                if node in walls:
                    touched.add(node)
                else:
                    reached.add(node)
                    stack.append(node)
        return reached, touched
