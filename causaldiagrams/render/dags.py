"""Figures of DAGs. Graphviz places the variables. Arrows are straight if they can be; `<->` is an arc."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from math import inf
from typing import NamedTuple

import graphviz

from causaldiagrams.base import limits
from causaldiagrams.causal.dag import Dag
from causaldiagrams.render.arrows import Curve, Router, arcs_between, arrow, line, straight
from causaldiagrams.render.dag_nodes import VariableFrame, VariableNode, modules, rim
from causaldiagrams.render.dag_positions import scaled_positions
from causaldiagrams.render.dot import RANK_DIRECTIONS, dag_to_dot, run_dot
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.panel import AXES, UNSTYLED, Presentation, require_direction
from causaldiagrams.render.scene import PAGE, Colour, Ellipse, Mark, Scene, styled

Pair = tuple[str, str]
Nodes = Mapping[str, VariableNode | VariableFrame]

_TALLEST = 1.5  # for its width, before a picture is turned
_MOST_NUDGE = 2.5
_MOST_ARCS_TO_IGNORE = 20
_LONGEST_SHORT_CUT = 800.0  # a longer edge keeps the route that Graphviz gave it
_MOST_SPANS_TO_POLISH = 1_500
_MOST_VARIABLES_TO_TURN = 100


def draw_dag(dag: Dag, direction: str | None = None, presentation: Presentation = UNSTYLED) -> Figure:
    """Hidden variables are dashed, and deterministic ones have a double outline.

    Left to itself it keeps the positions that its file gives, or else runs to the right, or down if that
    suits a page better.
    """
    require_direction(direction or "right")
    _require_drawable(dag)

    def draw() -> Scene:
        variables = {
            v: VariableNode(v, dag, presentation.styles) for v in dag.variables if v not in dag.confounders
        }
        if direction:
            return _scene(dag, _framed(dag, variables), direction)
        return _scene_as_given(dag, variables) or _scene_for_a_page(dag, _framed(dag, variables))

    return Figure(
        f"The DAG {dag.name}", draw, lambda: dag_to_dot(dag, direction or "right", presentation.styles)
    )


def draw_failing_pairs(dag: Dag, failing: Sequence[Pair]) -> Figure:
    """A dashed red line joins each pair that the DAG separates and the data do not."""
    _require_drawable(dag, len(failing))

    def draw() -> Scene:
        variables = {
            v: VariableNode(v, dag, UNSTYLED.styles) for v in dag.variables if v not in dag.confounders
        }
        return _scene_as_given(dag, variables, failing) or _scene_for_a_page(dag, variables, failing)

    return Figure(f"The DAG {dag.name}, with the pairs that fail their tests", draw)


def _require_drawable(dag: Dag, lines: int = 0) -> None:
    limits.require(len(dag.variables), limits.DRAWN_BOXES, "variables in one picture")
    limits.require(sum(map(len, dag.parents.values())) + lines, limits.DRAWN_WIRES, "arrows in one picture")


class _Placed(NamedTuple):
    nodes: dict[str, Ellipse]
    arrows: list[Curve]
    arcs: list[Curve]
    obstructed: bool  # whether some arc passes behind a variable


def _framed(dag: Dag, variables: Mapping[str, VariableNode]) -> Nodes:
    """The nodes, each under the name of its first variable."""
    nodes: dict[str, VariableNode | VariableFrame] = dict(variables)
    for members in modules(dag):
        inside = set(members)
        linked = {
            v: variables[v] for v in members if inside.intersection([*dag.parents[v], *dag.children[v]])
        }
        loose = [variables[v] for v in members if v not in linked]
        nodes[members[0]] = VariableFrame(_scene(dag, linked, "right") if linked else None, loose)
        for member in members[1:]:
            del nodes[member]
    return nodes


def _scene_for_a_page(dag: Dag, nodes: Nodes, failing: Sequence[Pair] = ()) -> Scene:
    scenes = [_scene(dag, nodes, "right", failing)]
    size, has_frame = scenes[0].size, any(isinstance(node, VariableFrame) for node in nodes.values())
    is_tall = size.imag > max(_TALLEST * size.real, PAGE.imag / 3)
    if (size.real > PAGE.real or is_tall or has_frame) and len(nodes) <= _MOST_VARIABLES_TO_TURN:
        scenes.append(_scene(dag, nodes, "down", failing))
        if is_tall and scenes[1].size.real <= PAGE.real:
            return scenes[1]
    return min(scenes, key=lambda scene: max(scene.size.real / PAGE.real, scene.size.imag / PAGE.imag))


def _edges(dag: Dag, nodes: Nodes) -> tuple[list[Pair], list[Pair]]:
    arrows = [(parent, v) for v in nodes for parent in dag.parents[v] if parent in nodes]
    return arrows, [pair for pair in dag.confounders.values() if pair[0] in nodes]


def _scene_as_given(dag: Dag, nodes: Nodes, failing: Sequence[Pair] = ()) -> Scene | None:
    arrows, arcs = _edges(dag, nodes)
    centres = scaled_positions(
        dag.positions, {name: node.radii for name, node in nodes.items()}, arrows + arcs
    )
    if centres is None:
        return None
    rims = {name: rim(node, centres[name]) for name, node in nodes.items()}
    router, curves = Router(list(rims.values())), []
    for index, (first, second) in enumerate(arrows + arcs):
        ends = rims[first], rims[second]
        is_straight = index < len(arrows) and not router.is_blocked(straight(*ends), ends)
        choices = [straight(*ends)] if is_straight else arcs_between(*ends, shallow=index < len(arrows))
        curves.append(router.add(choices, ends, []))
    return _painted(
        dag, nodes, _Placed(rims, curves[: len(arrows)], curves[len(arrows) :], router.obstructed), failing
    )


def _scene(dag: Dag, nodes: Nodes, direction: str, failing: Sequence[Pair] = ()) -> Scene:
    arrows, arcs = _edges(dag, nodes)
    # A few arcs spoil a layout least if it ignores them, as long as they then find a way.
    ignored = len(arcs) <= _MOST_ARCS_TO_IGNORE and set(chain(*arcs)) <= set(chain(*arrows))
    placed = _place(nodes, arrows, arcs, direction, route_arcs=not ignored)
    if ignored and placed.obstructed:
        placed = _place(nodes, arrows, arcs, direction, route_arcs=True)
    return _painted(dag, nodes, placed, failing)


def _painted(dag: Dag, nodes: Nodes, placed: _Placed, failing: Sequence[Pair]) -> Scene:
    marks = _failing_lines(list(chain(*_edges(dag, nodes))), placed, failing) if failing else []
    for (parent, _), curve in zip(_edges(dag, nodes)[0], placed.arrows, strict=True):
        marks += arrow(curve, styled("arrow", "latent" * (parent in dag.latent)), both=False)
    for curve in placed.arcs:
        marks += arrow(curve, styled("arrow", "latent"), both=True)
    for name, node in nodes.items():
        marks += node.marks(placed.nodes[name].centre)
    return Scene(marks)


def _failing_lines(edges: Sequence[Pair], placed: _Placed, failing: Sequence[Pair]) -> list[Mark]:
    """They are routed last, so the DAG looks as it does without them."""
    rims, router = placed.nodes, Router(list(placed.nodes.values()))
    for (first, second), curve in zip(edges, placed.arrows + placed.arcs, strict=True):
        router.add([curve], (rims[first], rims[second]), curve)
    style = styled("arrow", "latent")._replace(stroke=Colour.FAILED, thickness=1.3)
    ends = [(rims[first], rims[second]) for first, second in failing]
    return [line(router.add([straight(*each), *arcs_between(*each)], each, []), style) for each in ends]


def _place(shapes: Nodes, arrows: list[Pair], arcs: list[Pair], direction: str, route_arcs: bool) -> _Placed:
    centres, routes = _lay_out(shapes, arrows, arcs if route_arcs else [], direction)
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
    return _Placed(nodes, curves[: len(arrows)], curves[len(arrows) :], router.obstructed)


def _nudges(centres: dict[str, complex], direction: str) -> dict[str, complex]:
    """Small moves that line up variables which are almost in line, since a slight slope looks careless."""
    across = AXES[direction][0]
    nudges, line = {}, -inf
    for at, variable in sorted(((centre / across).real, variable) for variable, centre in centres.items()):
        line = line if at - line <= _MOST_NUDGE else at
        nudges[variable] = (line - at) * across
    return nudges


def _lay_out(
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
