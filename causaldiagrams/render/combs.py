"""Combs: the diagram inside one, and the outline round it, with a hole for each observed variable."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import add_mechanisms
from causaldiagrams.diagram import Builder, Kind, Local
from causaldiagrams.render import lettering
from causaldiagrams.render.panel import Panel
from causaldiagrams.render.scene import Mark, Scene, Style, label, polyline, styled
from causaldiagrams.render.shapes import Axes

MARGIN = 8.0  # between the outline and what is inside it
_STUB = 7.0  # how far a wire reaches into a hole
_TOOTH = 13.0  # the thickness of an empty one


class Hole(NamedTuple):
    """It is open to the right. A wire leaves the tooth below it at `x`, and enters the one above."""

    left: float
    x: float
    y: float
    lines: Sequence[lettering.Line]
    wire: Style


def comb_panel(dag: Dag) -> Panel:
    """Each hole is a box that every live wire passes, with its own variable last, so nothing is beside it."""
    observed = [variable for variable in dag.order if variable not in dag.latent]
    builder, holes = Builder(), set()
    wires: dict[str, int] = {}
    for variable in observed:
        add_mechanisms(builder, dag, wires, [variable])
        live = [v for v in wires if v != variable and any(child not in wires for child in dag.children[v])]
        passing = (*live, variable)
        holes.add(len(builder.boxes))
        hole = Local(variable, passing, passing, Kind.FREE, ("comb",))
        wires |= zip(passing, builder.add(hole, [wires[v] for v in passing]), strict=True)
        limits.require(len(builder.wire_types), limits.DRAWN_WIRES, "ends of wires in one picture")
    add_mechanisms(builder, dag, wires, dag.order)
    return Panel(builder.finish(()), holes=holes)


def hole_depth(lines: Sequence[lettering.Line], axes: Axes) -> float:
    return axes.size_of(lines)[1] + 2 * _STUB + 6


def comb_marks(holes: Sequence[Hole], low: complex, high: complex, axes: Axes) -> list[Mark]:
    """The outline from the corner `low` to `high`, each `x + yj`, and then what is in its holes."""
    inside: list[Mark] = []
    notches, right = [], high.real
    for hole in holes:
        half, reach = hole_depth(hole.lines, axes) / 2, axes.size_of(hole.lines)[0] / 2
        notches.append((hole.left, hole.y - half, hole.y + half))
        for y, stub in (hole.y - half, _STUB), (hole.y + half, -_STUB):
            inside.append(polyline([axes.at(hole.x, y), axes.at(hole.x, y + stub)], hole.wire))
        middle = max(hole.x, hole.left + 4 + reach)
        inside += label(axes.at(middle, hole.y), hole.lines)
        right = max(right, middle + reach)
    corners = [(low.real, low.imag), (right, low.imag)]
    for left, floor, ceiling in notches:
        corners += [(right, floor), (left, floor), (left, ceiling), (right, ceiling)]
    corners += [(right, high.imag), (low.real, high.imag)]
    return [polyline([axes.at(*corner) for corner in corners], styled("comb"), closed=True), *inside]


def empty_comb(
    name: lettering.Line, variables: Sequence[tuple[lettering.Line, Style]], axes: Axes, style: Style
) -> Scene:
    """The outline alone, with the name on its spine."""
    title, captions = lettering.wrap(name), [lettering.wrap(line, 20) for line, _ in variables]
    spine, least = (size + 10 for size in axes.size_of(title))
    middle = max([14, *(axes.size_of(lines)[0] / 2 + 6 for lines in captions)])
    holes, y = [], _TOOTH
    for lines, (_, wire) in zip(captions, variables, strict=True):
        holes.append(Hole(0, middle, y + hole_depth(lines, axes) / 2, lines, wire))
        y += hole_depth(lines, axes) + _TOOTH
    spare = max(0, least - y) / 2
    outline, *inside = comb_marks(holes, complex(-spine, -spare), complex(2 * middle, y + spare), axes)
    filled = polyline(outline.corners(), style, closed=True)
    return Scene([filled, *inside, *label(axes.at(-spine / 2, y / 2), title)])
