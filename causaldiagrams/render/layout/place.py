"""Coordinates for ordered rows of nodes. A box widens so that its wires can enter it straight."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from causaldiagrams.render.layout.columns import KINK, NODE_GAP, STRAIGHT, WIRE_SPACING, Columns, crossing
from causaldiagrams.render.layout.heights import set_heights
from causaldiagrams.render.layout.rows import Rows
from causaldiagrams.render.layout.twins import Twins
from causaldiagrams.render.layout.wiring import Edge, Node, NodeRole

_PORT_MARGIN = 7.0  # from a box's side to its outermost wire
_MOST_WIDENING = 50.0
_ATTEMPTS = 5


def place(panels: Sequence[Rows], twins: Twins = ()) -> None:
    """Set every node's `x` and `y`, and every edge's offsets.

    Twins share their `x`. If that bends a panel's wires, its boundary is let go, and if need be its boxes.
    """
    least = {node: node.breadth for rows in panels for row in rows for node in row}
    for rows in panels:
        _place_together([rows], ())
    alone = list(map(_flaws, panels))
    twins = [twin for twin in twins if not twin.is_rewritten]
    if not twins:
        return
    for _ in range(_ATTEMPTS):
        for node, breadth in least.items():
            node.breadth = breadth
        _place_together(panels, twins)
        added = [_flaws(rows) - before for rows, before in zip(panels, alone, strict=True)]
        held_by_ends = {twin.step for twin in twins if twin.old.role is not NodeRole.BOX}
        kept = []
        for twin in twins:
            harm = max(added[twin.step - 1], added[twin.step])
            if harm <= 0 or (twin.old.role is NodeRole.BOX and (harm <= 1 or twin.step in held_by_ends)):
                kept.append(twin)
        if len(kept) == len(twins):
            break
        twins = kept


def _flaws(rows: Rows) -> int:
    """The wires that bend, and the copies that lean."""
    count = 0
    for node in (node for row in rows for node in row):
        heads = [edge.head_x for edge in node.outs]
        if node.role is NodeRole.COPY:
            count += abs(min(heads) + max(heads) - 2 * node.x) > (max(heads) - min(heads)) / 4
        else:
            count += sum(abs(edge.head_x - edge.tail_x) >= STRAIGHT for edge in node.outs)
    return count


def _place_together(panels: Sequence[Rows], twins: Twins) -> None:
    rows = [row for its_rows in panels for row in its_rows]
    nodes = [node for row in rows for node in row if node.role is not NodeRole.BEND]
    for row in rows:
        for position, node in enumerate(row):
            node.position = position
    for node in nodes:
        _set_ports(node, _evenly(len(node.ins)), _evenly(len(node.outs)))
    crossed = {edge for row in rows for edge in crossing([edge for node in row for edge in node.outs])}
    columns = Columns(panels, crossed, twins)
    columns.settle()
    elastic = {node: node.breadth for node in nodes if len(node.ins) > 1 or len(node.outs) > 1}
    for _ in range(3):
        if not sum(_widen(node, breadth, crossed) for node, breadth in elastic.items()):
            break
        for one, other, *_ in (*twins, *reversed(twins)):
            one.breadth = other.breadth = max(one.breadth, other.breadth)
        columns.settle()
    if twins and sum(_reach_out(node, breadth) for node, breadth in elastic.items()):
        columns.settle()
    columns.straighten()
    for row in reversed(rows):
        _centre_stray_copies(row)
    for node in nodes:
        if not node.is_hole and node.role in (NodeRole.BOX, NodeRole.SWAP):
            takes_a_leg = any(edge.tail.role is NodeRole.COPY for edge in node.ins)  # which curves anyway
            _slide_ports(node, node.breadth if twins and not takes_a_leg else KINK)
    for its_rows in panels:
        set_heights(its_rows, crossed)


def _evenly(count: int) -> list[float]:
    return [(port - (count - 1) / 2) * WIRE_SPACING for port in range(count)]


def _set_ports(node: Node, ins: Sequence[float], outs: Sequence[float]) -> None:
    if node.role is NodeRole.SWAP or node.is_hole:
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
    if node.role is NodeRole.COPY:
        room *= 2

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


def _reach_out(node: Node, least_breadth: float) -> bool:
    """Widen a box that its twin holds off centre, so that its ports can slide to their wires."""
    ends = [edge.tail_x for edge in node.ins if len(node.ins) > 1 and edge.tail.role is not NodeRole.COPY]
    ends += [edge.head_x for edge in node.outs if len(node.outs) > 1]
    reach = max((abs(end - node.x) for end in ends), default=0) + _PORT_MARGIN
    grows = node.role is NodeRole.BOX and node.breadth + 1 < 2 * reach <= least_breadth + 2 * _MOST_WIDENING
    if grows:
        node.breadth = 2 * reach
    return grows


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


def _slide_ports(node: Node, furthest: float) -> None:
    """Move a port to meet its wire, where it stays on the node and clear of the ports beside it."""
    reach = node.breadth / 2 + (2 if node.role is NodeRole.SWAP else 4 - _PORT_MARGIN)

    def slid(offsets: list[float], ends: list[float]) -> list[float]:
        fences = [-reach - NODE_GAP, *offsets, reach + NODE_GAP]
        for port, end in enumerate(ends, 1):
            near = abs(end - node.x - fences[port]) < (furthest if len(ends) > 1 else KINK / 3)
            if near and fences[port - 1] + NODE_GAP <= end - node.x <= fences[port + 1] - NODE_GAP:
                fences[port] = end - node.x
        return fences[1:-1]

    ins = slid([edge.head_offset for edge in node.ins], [edge.tail_x for edge in node.ins])
    for edge, offset in zip(node.ins, ins, strict=True):
        edge.head_offset = offset
    outs = slid([edge.tail_offset for edge in node.outs], [edge.head_x for edge in node.outs])
    for edge, offset in zip(node.outs, outs, strict=True):
        edge.tail_offset = offset
