"""Graphviz places the variables of a DAG. Arrows are straight if they can be, and `<->` is an arc."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import zip_longest
from math import inf
from typing import NamedTuple

import graphviz

from causaldiagrams.base import limits
from causaldiagrams.render.arrows import Curve, Router, arcs_between, straight
from causaldiagrams.render.dag_nodes import VariableFrame, VariableNode, rim
from causaldiagrams.render.dot import RANK_DIRECTIONS, run_dot
from causaldiagrams.render.panel import AXES
from causaldiagrams.render.scene import Ellipse

Pair = tuple[str, str]
Nodes = Mapping[str, VariableNode | VariableFrame]

_MOST_NUDGE = 2.5
_LONGEST_SHORT_CUT = 800.0  # a longer edge keeps the route that Graphviz gave it
_MOST_SPANS_TO_POLISH = 1_500


class DagLayout(NamedTuple):
    nodes: dict[str, Ellipse]
    arrows: list[Curve]
    arcs: list[Curve]
    obstructed: bool  # whether some arc passes behind a variable


def lay_out_dag(
    shapes: Nodes, arrows: list[Pair], arcs: list[Pair], direction: str, route_arcs: bool
) -> DagLayout:
    centres, routes = _by_graphviz(shapes, arrows, arcs if route_arcs else [], direction)
    nudges = _nudges(centres, direction)
    nodes = {name: rim(node, centres[name] + nudges[name]) for name, node in shapes.items()}
    router = Router(list(nodes.values()))
    edges = arrows + arcs
    lengths = [abs(centres[first] - centres[second]) for first, second in edges]
    curves = [
        [route[0] + nudges[first], *route[1:-1], route[-1] + nudges[second]] if route else []
        for (first, second), route in zip_longest(edges, routes)
    ]
    # Arrows choose before arcs, and short edges, which have least choice, before long ones.
    for index in sorted(range(len(edges)), key=lambda index: (index >= len(arrows), lengths[index])):
        if lengths[index] <= _LONGEST_SHORT_CUT or not curves[index]:
            ends = nodes[edges[index][0]], nodes[edges[index][1]]
            choices = [straight(*ends)] if index < len(arrows) else arcs_between(*ends)
            curves[index] = router.add(choices, ends, curves[index])
    return DagLayout(nodes, curves[: len(arrows)], curves[len(arrows) :], router.obstructed)


def _nudges(centres: dict[str, complex], direction: str) -> dict[str, complex]:
    """Small moves that line up variables which are almost in line, since a slight slope looks careless."""
    across = AXES[direction][0]
    nudges, level = {}, -inf
    for at, variable in sorted(((centre / across).real, variable) for variable, centre in centres.items()):
        level = level if at - level <= _MOST_NUDGE else at
        nudges[variable] = (level - at) * across
    return nudges


def _by_graphviz(
    nodes: Nodes, arrows: list[Pair], arcs: list[Pair], direction: str
) -> tuple[dict[str, complex], list[Curve]]:
    """The centre of each variable, and a route for each arrow and then each arc."""
    names = {variable: str(index) for index, variable in enumerate(nodes)}
    graph = graphviz.Digraph(
        graph_attr={"rankdir": RANK_DIRECTIONS[direction], "nodesep": "0.3", "ranksep": "0.4"},
        node_attr={"fixedsize": "true"},
        edge_attr={"arrowhead": "none"},
    )
    for variable, name in names.items():
        inches, shape = nodes[variable].radii / 36, "box" if nodes[variable].is_box else None
        graph.node(name, width=f"{inches.real:.3f}", height=f"{inches.imag:.3f}", shape=shape)
    for index, (a, b) in enumerate(arrows + arcs):
        graph.edge(names[a], names[b], id=str(index), constraint=str(index < len(arrows)))
    if _spans(graph, [(names[a], names[b]) for a, b in arrows + arcs]) > _MOST_SPANS_TO_POLISH:
        graph.attr(mclimit="0.1", nslimit="0.2")
    laid_out = run_dot(graph, "pos")
    routes = [_points(laid_out.edges[str(index)]) for index in range(len(arrows + arcs))]
    return {v: _points(laid_out.nodes[name])[0] for v, name in names.items()}, routes


def _spans(graph: graphviz.Digraph, edges: list[Pair]) -> int:
    """How many rows the edges span in all, which is what a layout costs."""
    ranking = graph.copy()
    ranking.attr(phase="1", nslimit1="1")
    rank = run_dot(ranking, "rank").nodes
    spans = sum(abs(int(rank[head]) - int(rank[tail])) for tail, head in edges)
    limits.require(spans, limits.DRAWN_WIRES, "rows crossed by the arrows of one picture")
    return spans


def _points(position: str) -> Curve:
    pairs = (point.split(",") for point in position.split())
    return [complex(float(x), -float(y)) for x, y in pairs]
