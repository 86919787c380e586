"""Layer assignment, by Graphviz: the ranks that make the wires shortest, with twins at the same rank."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import graphviz

from causaldiagrams.render.dot import run_dot
from causaldiagrams.render.layout.twins import AcyclicMerger, Twins
from causaldiagrams.render.layout.wiring import Node, NodeRole, Wiring

# These take the odd rows, so that boxes line up in the even ones.
_BETWEEN_ROWS = (NodeRole.COPY, NodeRole.DISCARD, NodeRole.NAME)


class _Above(NamedTuple):
    low: Node
    high: Node
    least: int  # ranks between them
    weight: int


def assign_ranks(wirings: Sequence[Wiring], twins: Twins = ()) -> Twins:
    """Set each node's `row`. Returns the twins that could be kept level."""
    frame: dict[Node, Node] = {}
    for wiring in wirings:
        frame |= dict.fromkeys(wiring.inputs, wiring.bottom) | dict.fromkeys(wiring.outputs, wiring.top)
    constraints = [
        each._replace(low=frame.get(each.low, each.low), high=frame.get(each.high, each.high))
        for wiring in wirings
        for each in _constraints(wiring)
    ]
    merger = AcyclicMerger((low, high) for low, high, _, _ in constraints if low is not high)
    level = [twin for twin in twins if merger.merge(twin.old, twin.new)]
    names: dict[Node, str] = {}

    def name(node: Node) -> str:
        return names.setdefault(merger.find(frame.get(node, node)), str(len(names)))

    graph = graphviz.Digraph(graph_attr={"phase": "1", "nslimit1": "4"})
    for low, high, least, weight in constraints:
        if low is not high:
            graph.edge(name(low), name(high), minlen=str(least), weight=str(weight))
    ranked = run_dot(graph, "rank").nodes
    for wiring in wirings:
        ranks = {node: int(ranked[name(node)]) for node in (wiring.bottom, wiring.top, *wiring.nodes)}
        used = {rank: index for index, rank in enumerate(sorted(set(ranks.values())))}
        for node, rank in ranks.items():
            node.row = 2 * used[rank] + (node.role in _BETWEEN_ROWS)
    return level


def _constraints(wiring: Wiring) -> Iterator[_Above]:
    strata = wiring.strata or _separate_halves(wiring)
    stratum = {node: index for index, nodes in enumerate(strata) for node in nodes}
    yield _Above(wiring.bottom, wiring.top, 1, 1)
    for node in (*wiring.inner, wiring.bottom, *wiring.inputs, *wiring.outputs):
        for edge in node.outs:
            if stratum.get(node, -1) <= stratum.get(edge.head, len(strata)):  # only a hidden edge can go back
                same_rank = edge.head.role in _BETWEEN_ROWS and node.role not in _BETWEEN_ROWS
                yield _Above(node, edge.head, least=0 if same_rank else 1, weight=0 if edge.hidden else 1)
            else:
                yield from (_Above(node, wiring.top, 1, 0), _Above(wiring.bottom, edge.head, 1, 0))
    for lower, upper in pairwise(strata):
        between = Node(NodeRole.FRAME)
        yield from (_Above(node, between, 0, 0) for node in lower)
        yield from (_Above(between, node, 1, 0) for node in upper)


def _separate_halves(wiring: Wiring) -> list[list[Node]]:
    """If nothing joins the inputs to the outputs, all that hangs on the inputs goes below the rest."""
    lower, stack = set(wiring.inputs), list(wiring.inputs)
    while stack:
        node = stack.pop()
        near = {end for edge in node.ins + node.outs if not edge.hidden for end in (edge.tail, edge.head)}
        stack += near - lower
        lower |= near
    if not (wiring.inputs and wiring.outputs and lower.isdisjoint(wiring.outputs)):
        return []
    return [[node for node in wiring.inner if (node in lower) == is_lower] for is_lower in (True, False)]
