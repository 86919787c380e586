"""Twins: what a step leaves alone, which should stand in the same place on both of its sides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.diagram import Diagram
from causaldiagrams.render.layout.wiring import Node
from causaldiagrams.render.panel import Panel

T = TypeVar("T", bound=Hashable)


class Twin(NamedTuple):
    """A node of the panel before `step`, and its match in that panel."""

    old: Node
    new: Node
    step: int
    is_rewritten: bool = False  # the step took it out and put it back, so it need only stay level


Twins: TypeAlias = Sequence[Twin]  # the surest first


def kept_boxes(before: Panel, after: Panel) -> list[tuple[int, int]]:
    """Pairs of boxes with one label, which have the same boxes before them or after them, or no rival."""
    numbers: dict[Hashable, int] = {}
    sides = before.diagram, after.diagram
    pasts, futures = [_pasts(side, numbers) for side in sides], [_futures(side, numbers) for side in sides]
    both = [list(zip(past, future, strict=True)) for past, future in zip(pasts, futures, strict=True)]
    marked = before.matched, after.made
    # If nothing says what changed, a label alone is no evidence: `f ; g = g ; f` leaves neither alone.
    by_label = [[side.boxes for side in sides]] if any(marked) or sides[0] == sides[1] else []
    clues: list[Sequence[Sequence[Hashable]]] = [both, pasts, futures, *by_label]
    tries = [(keys, False) for keys in clues] + [(pasts, True), (futures, True)]
    pairs: dict[int, int] = {}
    for (left, right), even_marked in tries:
        taken, waiting = set(pairs.values()), defaultdict[Hashable, list[int]](list)
        for box, key in enumerate(right):
            if box not in taken and (even_marked or box not in after.made):
                waiting[key].append(box)
        for box, key in enumerate(left):
            if box not in pairs and (even_marked or box not in before.matched) and waiting[key]:
                pairs[box] = waiting[key].pop(0)
    return list(pairs.items())


def _pasts(diagram: Diagram, numbers: dict[Hashable, int]) -> list[int]:
    wires: list[Hashable] = list(range(len(diagram.dom)))
    pasts = []
    for label, inputs in zip(diagram.boxes, diagram.box_inputs, strict=True):
        pasts.append(numbers.setdefault((label, tuple(wires[wire] for wire in inputs)), len(numbers)))
        wires += [(pasts[-1], port) for port in range(len(label.cod))]
    return pasts


def _futures(diagram: Diagram, numbers: dict[Hashable, int]) -> list[int]:
    uses: list[set[tuple[int, int]]] = [set() for _ in diagram.wire_types]
    for port, wire in enumerate(diagram.outputs):
        uses[wire].add((-1, port))
    futures = [0] * len(diagram.boxes)
    for box in reversed(range(len(futures))):
        later = tuple(frozenset(uses[wire]) for wire in diagram.box_outputs(box))
        futures[box] = numbers.setdefault((later, diagram.boxes[box]), len(numbers))
        for port, wire in enumerate(diagram.box_inputs[box]):
            uses[wire].add((futures[box], port))
    return futures


class AcyclicMerger(Generic[T]):
    """Merges vertices of an acyclic graph, except where that would make a cycle."""

    def __init__(self, edges: Iterable[tuple[T, T]]) -> None:
        self._classes = UnionFind[T]()
        self.find = self._classes.find
        self._later: dict[T, list[T]] = defaultdict(list)
        for tail, head in edges:
            self._later[tail].append(head)

    def merge(self, first: T, second: T) -> bool:
        first, second = self.find(first), self.find(second)
        if first != second:
            if self._reaches(first, second) or self._reaches(second, first):
                return False
            later = self._later.pop(first, []) + self._later.pop(second, [])
            self._classes.union(first, second)
            self._later[self.find(first)] = later
        return True

    def _reaches(self, start: T, goal: T) -> bool:
        seen, stack = {start}, [start]
        while stack and goal not in seen:
            fresh = set(map(self.find, self._later.get(stack.pop(), ()))) - seen
            seen |= fresh
            stack += fresh
        return goal in seen
