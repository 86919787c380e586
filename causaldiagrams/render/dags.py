"""Figures of DAGs. Graphviz places the variables. Arrows are straight if they can be; `<->` is an arc."""

from __future__ import annotations

from itertools import chain, zip_longest
from math import inf
from typing import NamedTuple

import graphviz

from causaldiagrams.base import limits
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Kind
from causaldiagrams.render import lettering
from causaldiagrams.render.arrows import Curve, Router, arcs_between, arrow, straight
from causaldiagrams.render.dot import RANK_DIRECTIONS, dag_to_dot, run_dot
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.panel import AXES, require_direction
from causaldiagrams.render.scene import PAGE, Colour, Ellipse, Mark, Scene, Style, doubled, label

Pair = tuple[str, str]

_LEAST_RADIUS = 11.0
_MOST_NUDGE = 2.5
_MOST_ARCS_TO_IGNORE = 20
_LONGEST_SHORT_CUT = 800.0  # a longer edge keeps the route that Graphviz gave it
_MOST_SPANS_TO_POLISH = 1_500
_MOST_VARIABLES_TO_TURN = 100


def draw_dag(dag: Dag, direction: str | None = None) -> Figure:
    """Hidden variables are dashed, and deterministic ones have a double outline.

    Left to itself it runs to the right, or down if that suits a page better.
    """
    require_direction(direction or "right")
    limits.require(len(dag.variables), limits.DRAWN_BOXES, "variables in one picture")
    limits.require(sum(map(len, dag.parents.values())), limits.DRAWN_WIRES, "arrows in one picture")
    return Figure(
        f"The DAG {dag.name}",
        lambda: _scene(dag, direction) if direction else _scene_for_a_page(dag),
        lambda: dag_to_dot(dag, direction or "right"),
    )


class _Placed(NamedTuple):
    nodes: dict[str, Ellipse]
    arrows: list[Curve]
    arcs: list[Curve]
    obstructed: bool  # whether some arc passes behind a variable


def _scene_for_a_page(dag: Dag) -> Scene:
    scenes = [_scene(dag, "right")]
    if scenes[0].size.real > PAGE.real and len(dag.variables) <= _MOST_VARIABLES_TO_TURN:
        scenes.append(_scene(dag, "down"))
    return min(scenes, key=lambda scene: max(scene.size.real / PAGE.real, scene.size.imag / PAGE.imag))


def _scene(dag: Dag, direction: str) -> Scene:
    lines = {v: lettering.wrap(v, 20) for v in dag.variables if v not in dag.confounders}
    radii = {variable: _radii(its_lines) for variable, its_lines in lines.items()}
    arrows = [(parent, v) for v in lines for parent in dag.parents[v] if parent in lines]
    arcs = list(dag.confounders.values())
    # A few arcs spoil a layout least if it ignores them, as long as they then find a way.
    ignored = len(arcs) <= _MOST_ARCS_TO_IGNORE and set(chain(*arcs)) <= set(chain(*arrows))
    placed = _place(radii, arrows, arcs, direction, route_arcs=not ignored)
    if ignored and placed.obstructed:
        placed = _place(radii, arrows, arcs, direction, route_arcs=True)
    marks: list[Mark] = []
    for (parent, _), curve in zip(arrows, placed.arrows, strict=True):
        marks += arrow(curve, Style(dashed=parent in dag.latent), both=False)
    for curve in placed.arcs:
        marks += arrow(curve, Style(dashed=True), both=True)
    for variable, node in placed.nodes.items():
        node = node._replace(style=Style(fill=Colour.PAPER, dashed=variable in dag.latent))
        marks += doubled(node) if dag.mechanism(variable).kind is Kind.DETERMINISTIC else [node]
        marks += label(node.centre, lines[variable])
    return Scene(marks)


def _place(
    radii: dict[str, complex], arrows: list[Pair], arcs: list[Pair], direction: str, route_arcs: bool
) -> _Placed:
    centres, routes = _lay_out(radii, arrows, arcs if route_arcs else [], direction)
    nudges = _nudges(centres, direction)
    nodes = {variable: Ellipse(centres[variable] + nudges[variable], radii[variable]) for variable in radii}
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
    return _Placed(nodes, curves[: len(arrows)], curves[len(arrows) :], router.obstructed)


def _nudges(centres: dict[str, complex], direction: str) -> dict[str, complex]:
    """Small moves that line up variables which are almost in line, since a slight slope looks careless."""
    across = AXES[direction][0]
    nudges, line = {}, -inf
    for at, variable in sorted(((centre / across).real, variable) for variable, centre in centres.items()):
        line = line if at - line <= _MOST_NUDGE else at
        nudges[variable] = (line - at) * across
    return nudges


def _radii(lines: list[str]) -> complex:
    """Of an ellipse that holds the label; a circle if it is short."""
    half = lettering.extent(lines) / 2
    height = max(_LEAST_RADIUS, 1.45 * half.imag + 2)
    return complex(max(height, (half.real + 1.5) / (1 - (half.imag / height) ** 2) ** 0.5), height)


def _lay_out(
    radii: dict[str, complex], arrows: list[Pair], arcs: list[Pair], direction: str
) -> tuple[dict[str, complex], list[Curve]]:
    """The centre of each variable, and a route for each arrow and then each arc."""
    names = {variable: str(index) for index, variable in enumerate(radii)}
    graph = graphviz.Digraph(
        graph_attr={"rankdir": RANK_DIRECTIONS[direction], "nodesep": "0.3", "ranksep": "0.4"},
        node_attr={"fixedsize": "true"},
        edge_attr={"arrowhead": "none"},
    )
    for variable, name in names.items():
        graph.node(name, width=f"{radii[variable].real / 36:.3f}", height=f"{radii[variable].imag / 36:.3f}")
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
