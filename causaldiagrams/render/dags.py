"""Figures of DAGs: which way one runs, which variables share a frame, and the marks of its arrows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain

from causaldiagrams.base import limits
from causaldiagrams.causal.dag import Dag
from causaldiagrams.render.arrows import Router, arcs_between, arrow, line, straight
from causaldiagrams.render.dag_layout import DagLayout, Nodes, Pair, lay_out_dag
from causaldiagrams.render.dag_nodes import VariableFrame, VariableNode, modules, rim
from causaldiagrams.render.dag_positions import scaled_positions
from causaldiagrams.render.dot_export import dag_to_dot
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.panel import UNSTYLED, Presentation, require_direction
from causaldiagrams.render.scene import PAGE, Colour, Mark, Scene, styled

_TALLEST = 1.5  # for its width, before a picture is turned
_MOST_ARCS_TO_IGNORE = 20
_MOST_VARIABLES_TO_TURN = 100


def draw_dag(dag: Dag, direction: str | None = None, presentation: Presentation = UNSTYLED) -> Figure:
    """Hidden variables are dashed, and deterministic ones have a double outline.

    Left to itself it keeps the positions that its file gives, or else runs to the right, or down if that
    suits a page better.
    """
    require_direction(direction or "right")
    _require_drawable(dag)

    def draw() -> Scene:
        variables = _variable_nodes(dag, presentation)
        if direction:
            return _scene(dag, _framed(dag, variables), direction)
        return _scene_as_given(dag, variables) or _scene_for_a_page(dag, _framed(dag, variables))

    return Figure(
        f"The DAG {dag.name}", draw, lambda: dag_to_dot(dag, direction or "right", presentation.styles)
    )


def draw_failing_pairs(dag: Dag, failing: Sequence[Pair], presentation: Presentation = UNSTYLED) -> Figure:
    """A dashed red line joins each pair that the DAG separates and the data do not."""
    _require_drawable(dag, len(failing))

    def draw() -> Scene:
        variables = _variable_nodes(dag, presentation)
        return _scene_as_given(dag, variables, failing) or _scene_for_a_page(dag, variables, failing)

    return Figure(f"The DAG {dag.name}, with the pairs that fail their tests", draw)


def _require_drawable(dag: Dag, lines: int = 0) -> None:
    limits.require(len(dag.variables), limits.DRAWN_BOXES, "variables in one picture")
    limits.require(sum(map(len, dag.parents.values())) + lines, limits.DRAWN_WIRES, "arrows in one picture")


def _variable_nodes(dag: Dag, presentation: Presentation) -> dict[str, VariableNode]:
    return {v: VariableNode(v, dag, presentation.styles) for v in dag.variables if v not in dag.confounders}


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
        dag, nodes, DagLayout(rims, curves[: len(arrows)], curves[len(arrows) :], router.obstructed), failing
    )


def _scene(dag: Dag, nodes: Nodes, direction: str, failing: Sequence[Pair] = ()) -> Scene:
    arrows, arcs = _edges(dag, nodes)
    # A few arcs spoil a layout least if it ignores them, as long as they then find a way.
    ignored = len(arcs) <= _MOST_ARCS_TO_IGNORE and set(chain(*arcs)) <= set(chain(*arrows))
    placed = lay_out_dag(nodes, arrows, arcs, direction, route_arcs=not ignored)
    if ignored and placed.obstructed:
        placed = lay_out_dag(nodes, arrows, arcs, direction, route_arcs=True)
    return _painted(dag, nodes, placed, failing)


def _painted(dag: Dag, nodes: Nodes, placed: DagLayout, failing: Sequence[Pair]) -> Scene:
    arrows, arcs = _edges(dag, nodes)
    marks = _failing_lines(arrows + arcs, placed, failing) if failing else []
    for (parent, _), curve in zip(arrows, placed.arrows, strict=True):
        marks += arrow(curve, styled("arrow", "latent" if parent in dag.latent else ""), both=False)
    for curve in placed.arcs:
        marks += arrow(curve, styled("arrow", "latent"), both=True)
    for name, node in nodes.items():
        marks += node.marks(placed.nodes[name].centre)
    return Scene(marks)


def _failing_lines(edges: Sequence[Pair], placed: DagLayout, failing: Sequence[Pair]) -> list[Mark]:
    """They are routed last, so the DAG looks as it does without them."""
    rims, router = placed.nodes, Router(list(placed.nodes.values()))
    for (first, second), curve in zip(edges, placed.arrows + placed.arcs, strict=True):
        router.add([curve], (rims[first], rims[second]), curve)
    style = styled("arrow", "latent")._replace(stroke=Colour.FAILED, thickness=1.3)
    ends = [(rims[first], rims[second]) for first, second in failing]
    return [line(router.add([straight(*each), *arcs_between(*each)], each, []), style) for each in ends]
