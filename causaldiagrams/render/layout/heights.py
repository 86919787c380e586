"""Where rows stand along the picture: first in each panel alone, then level across a line of panels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from math import sqrt

from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.render.layout.columns import STRAIGHT
from causaldiagrams.render.layout.rows import Rows
from causaldiagrams.render.layout.twins import Twins
from causaldiagrams.render.layout.wiring import Edge, Node, NodeRole

_SHORTEST_BARE_WIRE = 30.0


def set_heights(rows: Rows, crossed: set[Edge]) -> None:
    """Wires bend only between rows, clear of boxes. The further they move, the more room they get."""
    y, least_room = 0.0, _SHORTEST_BARE_WIRE if len(rows) == 2 else 6
    for row in rows:
        depth = max((node.depth for node in row), default=0)
        for node in row:
            node.y = y + depth / 2
        rooms = [_room_for(edge) + (8 if edge in crossed else 0) for node in row for edge in node.outs]
        if row:
            y += depth + max([*rooms, least_room])


def _room_for(edge: Edge) -> float:
    is_leg = edge.tail.role is NodeRole.COPY
    across = abs(edge.head_x - (edge.tail.x if is_leg else edge.tail_x))
    if across < STRAIGHT and not is_leg:
        return 6 if {NodeRole.BEND, NodeRole.NAME} & {edge.tail.role, edge.head.role} else 11
    return (12 if is_leg else 17) + min(0.25 * across, 3 * sqrt(across))


def level_heights(panels: Sequence[Rows], twins: Twins) -> None:
    """Stretch the panels until their boundaries are level, and so are twins.

    A row with room to spare is centred between its lowest and highest places, as in a critical path schedule.
    But states stand on the baseline where there are no inputs.
    """
    filled = [[row for row in rows if row] for rows in panels if any(rows)]
    first_of = {node: row[0] for rows in filled for row in rows for node in row}
    levels = UnionFind[Node]()
    for one, other, *_ in twins:
        if one in first_of and other in first_of:
            levels.union(first_of[one], first_of[other])
    for role in NodeRole.INPUT, NodeRole.OUTPUT:
        for one, other in pairwise(row[0] for rows in filled for row in rows if row[0].role is role):
            levels.union(one, other)
    below: dict[Node, list[tuple[Node, float]]] = defaultdict(list)
    lowest: dict[Node, float] = defaultdict(float)
    for rows in filled:
        start = levels.find(rows[0][0])
        lowest[start] = max(lowest[start], rows[0][0].y)
        below.setdefault(start, [])
        for lower, upper in pairwise(row[0] for row in rows):
            below[levels.find(upper)].append((levels.find(lower), upper.y - lower.y))
    graph = {level: [lower for lower, _ in steps] for level, steps in below.items()}
    order = list(TopologicalSorter(graph).static_order())
    for level in order:
        lowest[level] = max([lowest[level], *(lowest[lower] + rise for lower, rise in below[level])])
    highest: dict[Node, float] = {}
    for level in reversed(order):
        at = highest.setdefault(level, lowest[level])
        for lower, rise in below[level]:
            highest[lower] = min(highest.get(lower, at), at - rise)
    has_inputs = any(rows[0] for rows in panels)
    for node, first in first_of.items():
        level = levels.find(first)
        node.y = (lowest[level] + highest[level]) / 2 if has_inputs else lowest[level]
