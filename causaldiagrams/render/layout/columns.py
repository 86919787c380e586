"""Where nodes stand across the picture.

Wires that can run straight tie their nodes into rigid columns. The other wires pull on the columns like
springs, which centres a copy under its legs.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from math import inf

from causaldiagrams.base import progress
from causaldiagrams.render.layout.rows import Rows
from causaldiagrams.render.layout.spacing import Gap, remove_overlaps
from causaldiagrams.render.layout.twins import AcyclicMerger, Twins
from causaldiagrams.render.layout.wiring import Edge, Node, NodeRole

Pull = tuple[int, float, float]  # another column, how far from it to stand, and how much that matters

WIRE_SPACING = 16.0
NODE_GAP = 10.0
STRAIGHT = 0.01  # a wire that moves less than this across runs straight
KINK = 7.0  # and one that moves less than this looks like a mistake

_BARE_WIRE = (NodeRole.BEND, NodeRole.COPY, NodeRole.SWAP)
_STIFFNESS_OF_DISCARDS = 6  # a ground sign belongs straight above its port
_STIFFNESS_OF_CROSSINGS = 0.1  # a wire that must curve anyway should not bend the others
_WORK = 60_000  # columns, springs and gaps visited while the springs settle
_SQUEEZE = 2.0  # how much of a gap may be given up to straighten a wire


def crossing(edges: list[Edge]) -> list[Edge]:
    """Of edges between two rows, in the order of their tails, those that cross another."""
    heads = [(edge.head.position, edge.head_offset) for edge in edges]
    highest, lowest = accumulate(heads, max), reversed(list(accumulate(reversed(heads), min)))
    return [edge for edge, high, low in zip(edges, highest, lowest, strict=True) if high != low]


def _rigid_edges(row: list[Node]) -> list[Edge]:
    """Edges out of `row` that are alone at both ends and do not cross each other."""
    edges = [node.outs[0] for node in row if len(node.outs) == 1 and len(node.outs[0].head.ins) == 1]
    crossed = set(crossing(edges))
    # The most long wires that can stay straight: a longest increasing subsequence.
    chains: list[list[Edge]] = []
    for edge in edges:
        if edge in crossed and NodeRole.BEND in (edge.tail.role, edge.head.role):
            length = bisect_left(chains, edge.head.position, key=lambda chain: chain[-1].head.position)
            chains[length : length + 1] = [[*(chains[length - 1] if length else ()), edge]]
    return [edge for edge in edges if edge not in crossed] + (chains[-1] if chains else [])


def _shared_feet(panels: Sequence[Rows], foot: dict[Node, Node], twins: Twins) -> dict[Node, Node]:
    """Join the columns of twins; but never two of one panel, which would bend it to the shape of another."""
    merger = AcyclicMerger((foot[a], foot[b]) for rows in panels for row in rows for a, b in pairwise(row))
    spanned = {foot[node]: {index} for index, rows in enumerate(panels) for row in rows for node in row}
    for twin in twins:
        one, other = merger.find(foot[twin.old]), merger.find(foot[twin.new])
        if spanned[one].isdisjoint(spanned[other]) and merger.merge(one, other):
            spanned[merger.find(one)] = spanned[one] | spanned[other]
    return {node: merger.find(its_foot) for node, its_foot in foot.items()}


class Columns:
    """Nodes that share their `x`, numbered so that each column comes after those to its left."""

    def __init__(self, panels: Sequence[Rows], crossed: set[Edge], twins: Twins) -> None:
        rows = [row for its_rows in panels for row in its_rows]
        self._crossed = crossed
        foot: dict[Node, Node] = {}
        for row in rows:
            foot |= {node: node for node in row if node not in foot}
            foot |= {edge.head: foot[edge.tail] for edge in _rigid_edges(row)}
        if twins:
            foot = _shared_feet(panels, foot, twins)
        # A bend has no breadth, so one of a column's stands for them all.
        first_bends: dict[Node, Node] = {}
        measured = [
            [first_bends.setdefault(foot[n], n) if n.role is NodeRole.BEND else n for n in row]
            for row in rows
        ]
        self._neighbours = dict.fromkeys(pair for row in measured for pair in pairwise(row))
        sorter = TopologicalSorter[Node](dict.fromkeys(foot.values(), ()))
        for left, right in dict.fromkeys((foot[left], foot[right]) for left, right in self._neighbours):
            sorter.add(right, left)
        numbers = {node: number for number, node in enumerate(sorter.static_order())}
        self._column = {node: numbers[its_foot] for node, its_foot in foot.items()}
        self._loose = [edge for node in foot for edge in node.outs if foot[edge.head] is not foot[node]]
        self._x = [0.0] * len(numbers)
        self._lefts: list[list[Gap]] = []
        self._rights: list[list[Gap]] = []

    def settle(self) -> None:
        """Minimise the springs' energy, by projected gradient descent with momentum."""
        self._measure_gaps()
        pulls = self._pulls([(edge, edge.tail_offset) for edge in self._loose])
        stiffness = [sum(weight for _, _, weight in its_pulls) or 0.01 for its_pulls in pulls]

        def rest(column: int, x: list[float]) -> float:
            force = sum([weight * (x[other] + offset - x[column]) for other, offset, weight in pulls[column]])
            return x[column] + force / stiffness[column]

        x = previous = remove_overlaps(self._x, stiffness, self._lefts)
        steps = max(12, min(300, _WORK // (1 + len(x) + len(self._loose) + sum(map(len, self._lefts)))))
        for step in range(steps):
            progress.tick()
            momentum = min(0.75, step / (step + 3))
            ahead = [now + momentum * (now - before) for now, before in zip(x, previous, strict=True)]
            wanted = [(at + rest(column, ahead)) / 2 for column, at in enumerate(ahead)]
            x, previous = remove_overlaps(wanted, stiffness, self._lefts), x
            if all(abs(now - before) < 1e-4 for now, before in zip(x, previous, strict=True)):
                break
        self._x = x
        for _ in range(6):  # `remove_overlaps` may drag a column along with others that no longer press on it
            for column in reversed(range(len(x))):
                low, high = self._room(column)
                x[column] = max(low, min(high, rest(column, x)))
        self._move_nodes()

    def straighten(self) -> None:
        """Shift each column by a little if that straightens more wires than it bends."""
        x = self._x
        starts = [(edge, 0 if edge.tail.role is NodeRole.COPY else edge.tail_offset) for edge in self._loose]
        for column, its_pulls in enumerate(self._pulls(starts)):
            low, high = self._room(column)
            wanted = [
                at for other, offset, _ in its_pulls if abs((at := x[other] + offset) - x[column]) < KINK
            ]
            options = [x[column], *(at for at in wanted if low - _SQUEEZE <= at <= high + _SQUEEZE)]
            x[column] = max(options, key=lambda at: sum(abs(at - other) < STRAIGHT for other in wanted))
        self._move_nodes()

    def _pulls(self, starts: list[tuple[Edge, float]]) -> list[list[Pull]]:
        """For each column, where it should stand for these edges to be straight."""
        pulls: list[list[Pull]] = [[] for _ in self._x]
        for edge, start in starts:
            tail, head, offset = self._column[edge.tail], self._column[edge.head], start - edge.head_offset
            weight = _STIFFNESS_OF_DISCARDS if edge.head.role is NodeRole.DISCARD else 1.0
            if edge in self._crossed and edge.tail.role is not NodeRole.COPY:
                weight = _STIFFNESS_OF_CROSSINGS
            pulls[head].append((tail, offset, weight))
            pulls[tail].append((head, -offset, weight))
        return pulls

    def _room(self, column: int) -> tuple[float, float]:
        low = max([self._x[left] + gap for left, _, gap in self._lefts[column]], default=-inf)
        return low, min([self._x[right] - gap for _, right, gap in self._rights[column]], default=inf)

    def _measure_gaps(self) -> None:
        gaps: dict[tuple[int, int], float] = {}
        for left, right in self._neighbours:
            gap = (left.breadth + right.breadth) / 2
            gap += WIRE_SPACING if left.role in _BARE_WIRE and right.role in _BARE_WIRE else NODE_GAP
            pair = self._column[left], self._column[right]
            gaps[pair] = max(gap, WIRE_SPACING, gaps.get(pair, 0))
        self._lefts, self._rights = [[] for _ in self._x], [[] for _ in self._x]
        for (before, after), gap in gaps.items():
            self._lefts[after].append((before, after, gap))
            self._rights[before].append((before, after, gap))

    def _move_nodes(self) -> None:
        for node, column in self._column.items():
            node.x = self._x[column]
