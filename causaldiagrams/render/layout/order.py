"""The order within each row, for a diagram whose wires may have to cross.

Graphviz proposes an order, but knows neither that the boundary is fixed nor that a copy's legs are not. That
order and a few others are improved by moving whole strands, each to where it crosses least (Bachmaier,
Brandenburg, Brunner and Hübner, "Global k-level crossing reduction").
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from random import Random

import graphviz

from causaldiagrams.base import progress
from causaldiagrams.render.dot import run_dot
from causaldiagrams.render.layout.rows import Rows
from causaldiagrams.render.layout.wiring import Node

_WORK = 300_000  # pairs of strands compared
_MOST_SHUFFLES = 12
_MOST_NODES_FOR_GRAPHVIZ = 2_500


class _Strand:
    """Nodes joined end to end by single wires. They keep one place in an order that all the rows share."""

    def __init__(self, first: Node) -> None:
        self.nodes = [first]
        self.place = first.index  # on the boundary, that is for good
        self.low = self.high = first.row
        # The strands at the far ends of its wires, and where on them the ports are.
        self.below: list[tuple[_Strand, float]] = []
        self.above: list[tuple[_Strand, float]] = []
        self.rivals: list[_Strand] | None = None  # those that share a row with it


def reduce_crossings(rows: Rows) -> int:
    """Reorder the inner rows, and the ports that allow it. Returns the crossings that are left."""
    sifter = _Sifter(rows)
    results = []
    for start in sifter.starting_orders():
        order = sifter.improve(start)
        results.append((sifter.adopt(order), _slant(rows), order))
        if not results[-1][0] or sifter.work > _WORK:
            break
    return sifter.adopt(min(results, key=lambda result: result[:2])[2])


class _Sifter:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.work = 0
        self.strand: dict[Node, _Strand] = {}
        for row in rows:
            for node in row:
                self._add(node)
        self.inner = list(dict.fromkeys(self.strand[node] for row in rows[1:-1] for node in row))
        self.in_row = [[self.strand[node] for node in row] for row in rows]
        for strand in self.inner:
            strand.below = [(self.strand[edge.tail], edge.tail_offset) for edge in strand.nodes[0].ins]
            strand.above = [(self.strand[edge.head], edge.head_offset) for edge in strand.nodes[-1].outs]

    def _add(self, node: Node) -> None:
        """Until coordinates are chosen, an edge's offsets are fractions of one place."""
        for port, edge in enumerate(node.ins):
            edge.head_offset = 0 if node.any_input_order else port / len(node.ins)
        for port, edge in enumerate(node.outs):
            edge.tail_offset = 0 if node.any_output_order else port / len(node.outs)
        if 1 < node.row < len(self.rows) - 1 and len(node.ins) == 1 and len(node.ins[0].tail.outs) == 1:
            strand = self.strand[node] = self.strand[node.ins[0].tail]
            strand.nodes.append(node)
            strand.high = node.row
        else:
            self.strand[node] = _Strand(node)

    def starting_orders(self) -> Iterator[list[_Strand]]:
        yield sorted(self.inner, key=lambda strand: strand.nodes[0].position)
        if len(self.strand) <= _MOST_NODES_FOR_GRAPHVIZ:
            across = _graphviz_order(self.rows)
            proposed = sorted(self.inner, key=lambda s: sum(across[node] for node in s.nodes) / len(s.nodes))
            yield proposed
            yield proposed[::-1]
        chance = Random(0)
        for _ in range(min(_MOST_SHUFFLES, len(self.inner))):
            yield sorted(self.inner, key=lambda _: chance.random())

    def improve(self, start: list[_Strand]) -> list[_Strand]:
        order = list(start)
        _renumber(order, 0, len(order))
        idle = 0
        while idle < 2 and self.work <= _WORK:
            gain = sum(self._sift(strand, order, rightmost=idle == 0) for strand in list(order))
            idle = 0 if gain else idle + 1
        return order

    def _sift(self, strand: _Strand, order: list[_Strand], rightmost: bool) -> int:
        """Move `strand` to where it crosses least; ties move it too, which frees others. Returns the gain."""
        if self.work > _WORK:
            return 0
        progress.tick()
        if strand.rivals is None:
            strand.rivals = list(set().union(*self.in_row[strand.low : strand.high + 1]) - {strand})
        strand.rivals.sort(key=attrgetter("place"))
        self.work += len(strand.rivals) + 1
        below = [other.place + offset for other, offset in strand.below]
        above = [other.place + offset for other, offset in strand.above]
        costs = [0]  # of standing after each number of rivals
        for rival in strand.rivals:
            here, cost = [float(rival.place)], costs[-1]
            for ours, theirs, overhang in (
                (below, rival.below, rival.low - strand.low),
                (above, rival.above, strand.high - rival.high),
            ):
                for their in here if overhang < 0 else [other.place + offset for other, offset in theirs]:
                    for our in here if overhang > 0 else ours:
                        cost += (our < their) - (our > their)
            costs.append(cost)
        now, least = bisect_right(strand.rivals, strand.place, key=attrgetter("place")), min(costs)
        best = len(costs) - 1 - costs[::-1].index(least) if rightmost else costs.index(least)
        if best != now:
            old, new = strand.place, strand.rivals[best - (best > now)].place
            order.insert(new, order.pop(old))
            _renumber(order, min(old, new), max(old, new) + 1)
            self.work += abs(new - old) // 20
        return costs[now] - least

    def adopt(self, order: list[_Strand]) -> int:
        """Put the rows and the free legs in this order, and count the crossings."""
        _renumber(order, 0, len(order))
        count = 0
        for row in self.rows:
            row.sort(key=lambda node: self.strand[node].place)
            passed: list[float] = []
            for node in row:
                if node.any_input_order:
                    node.ins.sort(key=lambda edge: self.strand[edge.tail].place + edge.tail_offset)
                ends = {edge: self.strand[edge.head].place + edge.head_offset for edge in node.outs}
                if node.any_output_order:
                    node.outs.sort(key=ends.__getitem__)
                for edge in node.outs:
                    index = bisect_right(passed, ends[edge])
                    count += len(passed) - index
                    passed.insert(index, ends[edge])
        return count


def _slant(rows: Rows) -> float:
    """Roughly how far the wires move across, which decides between orders that cross equally."""
    across = {node: position - len(row) / 2 for row in rows for position, node in enumerate(row)}
    return sum((across[edge.head] - at) ** 2 for node, at in across.items() for edge in node.outs)


def _renumber(order: list[_Strand], start: int, end: int) -> None:
    for place in range(start, end):
        order[place].place = place


def _graphviz_order(rows: Rows) -> dict[Node, float]:
    """How far across its row Graphviz puts each node."""
    names = {node: f"{node.row}_{position}" for row in rows for position, node in enumerate(row)}
    graph = graphviz.Digraph(graph_attr={"phase": "2", "mclimit": "0.5"})
    for name in names.values():
        graph.node(name)
    graph.edges((name, names[edge.head]) for node, name in names.items() for edge in node.outs)
    ordered = run_dot(graph, "order").nodes
    return {n: (int(ordered[name]) + 0.5) / len(rows[n.row]) for n, name in names.items()}
