"""Coordinates for ordered rows of nodes. A box widens so that its wires can enter it straight."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt

from causaldiagrams.render.layout.columns import KINK, NODE_GAP, STRAIGHT, WIRE_SPACING, Columns, crossing
from causaldiagrams.render.layout.rows import Rows
from causaldiagrams.render.layout.wiring import Edge, Node, NodeRole

_PORT_MARGIN = 7.0  # from a box's side to its outermost wire
_MOST_WIDENING = 50.0


def place(rows: Rows) -> None:
    """Set every node's `x` and `y`, and every edge's offsets."""
    nodes = [node for row in rows for node in row if node.role is not NodeRole.BEND]
    for row in rows:
        for position, node in enumerate(row):
            node.position = position
    for node in nodes:
        _set_ports(node, _evenly(len(node.ins)), _evenly(len(node.outs)))
    crossed = {edge for row in rows for edge in crossing([edge for node in row for edge in node.outs])}
    columns = Columns(rows, crossed)
    columns.settle()
    elastic = {node: node.breadth for node in nodes if len(node.ins) > 1 or len(node.outs) > 1}
    for _ in range(3):
        if not sum(_widen(node, breadth, crossed) for node, breadth in elastic.items()):
            break
        columns.settle()
    columns.straighten()
    for row in reversed(rows):
        _centre_stray_copies(row)
    for node in nodes:
        if node.role in (NodeRole.BOX, NodeRole.SWAP):
            _slide_ports(node)
    _set_heights(rows, crossed)


def _evenly(count: int) -> list[float]:
    return [(port - (count - 1) / 2) * WIRE_SPACING for port in range(count)]


def _set_ports(node: Node, ins: Sequence[float], outs: Sequence[float]) -> None:
    if node.role is NodeRole.SWAP:
        ins = outs = max(ins, outs, key=lambda offsets: offsets[-1])
    for edge, offset in zip(node.ins, ins, strict=True):
        edge.head_offset = offset
    for edge, offset in zip(node.outs, outs, strict=True):
        edge.tail_offset = offset
    margin = _PORT_MARGIN if node.role is NodeRole.BOX else 0
    node.breadth = max(node.breadth, 2 * (max((0, *ins, *outs)) + margin))


def _widen(node: Node, least_breadth: float, crossed: set[Edge]) -> bool:
    """Space the ports as the wires' other ends are spaced, unless that makes the node ungainly."""
    room = max(least_breadth, WIRE_SPACING * max(len(node.ins), len(node.outs))) + _MOST_WIDENING
    room *= 2 if node.role is NodeRole.COPY else 1

    def matched(offsets: list[float], ends: list[float]) -> list[float]:
        crowded = any(right - left < NODE_GAP for left, right in pairwise(ends))
        if len(ends) < 2 or crowded or ends[-1] - ends[0] > room:
            return offsets
        return [end - (ends[0] + ends[-1]) / 2 for end in ends]

    ins, outs = [edge.head_offset for edge in node.ins], [edge.tail_offset for edge in node.outs]
    new_ins = matched(ins, [edge.tail_x for edge in node.ins]) if crossed.isdisjoint(node.ins) else ins
    new_outs = matched(outs, [edge.head_x for edge in node.outs]) if crossed.isdisjoint(node.outs) else outs
    _set_ports(node, new_ins, new_outs)
    return any(abs(new - old) > STRAIGHT for new, old in zip(new_ins + new_outs, ins + outs, strict=True))


def _centre_stray_copies(row: list[Node]) -> None:
    """A copy whose legs all lean one way leaves its column, to stand under them as far as there is room."""
    for position, node in enumerate(row):
        legs = [edge.head_x for edge in node.outs]
        if node.role is NodeRole.COPY and not min(legs) - STRAIGHT < node.x < max(legs) + STRAIGHT:
            lefts, rights = row[max(position - 1, 0) : position], row[position + 1 : position + 2]
            low = [other.x + other.breadth / 2 + WIRE_SPACING for other in lefts]
            high = [other.x - other.breadth / 2 - WIRE_SPACING for other in rights]
            middle = (min(legs) + max(legs)) / 2
            node.x = (
                max(node.x, min([middle, *high])) if middle > node.x else min(node.x, max([middle, *low]))
            )


def _slide_ports(node: Node) -> None:
    """Move a port to meet its wire, where it stays on the node and clear of the ports beside it."""
    reach = node.breadth / 2 + (2 if node.role is NodeRole.SWAP else 4 - _PORT_MARGIN)

    def slid(offsets: list[float], ends: list[float]) -> list[float]:
        fences = [-reach - NODE_GAP, *offsets, reach + NODE_GAP]
        for port, end in enumerate(ends, 1):
            near = abs(end - node.x - fences[port]) < (KINK if len(ends) > 1 else KINK / 3)
            if near and fences[port - 1] + NODE_GAP <= end - node.x <= fences[port + 1] - NODE_GAP:
                fences[port] = end - node.x
        return fences[1:-1]

    ins = slid([edge.head_offset for edge in node.ins], [edge.tail_x for edge in node.ins])
    for edge, offset in zip(node.ins, ins, strict=True):
        edge.head_offset = offset
    outs = slid([edge.tail_offset for edge in node.outs], [edge.head_x for edge in node.outs])
    for edge, offset in zip(node.outs, outs, strict=True):
        edge.tail_offset = offset


def _set_heights(rows: Rows, crossed: set[Edge]) -> None:
    """Wires bend only between rows, clear of boxes. The further they move, the more room they get."""
    y = 0.0
    for row in rows:
        depth = max((node.depth for node in row), default=0)
        for node in row:
            node.y = y + depth / 2
        y += depth + max(
            (_room_for(edge) + 8 * (edge in crossed) for node in row for edge in node.outs), default=6
        )


def _room_for(edge: Edge) -> float:
    is_leg = edge.tail.role is NodeRole.COPY
    across = abs(edge.head_x - (edge.tail.x if is_leg else edge.tail_x))
    if across < STRAIGHT and not is_leg:
        return 6 if NodeRole.BEND in (edge.tail.role, edge.head.role) else 11
    return (12 if is_leg else 17) + min(0.25 * across, 3 * sqrt(across))
