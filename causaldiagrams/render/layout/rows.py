"""Puts ranked nodes in rows, and bends in long edges so that each joins adjacent rows."""

from __future__ import annotations

from itertools import groupby

from causaldiagrams.base import limits
from causaldiagrams.render.layout.wiring import Edge, Node, NodeRole, Wiring

Rows = list[list[Node]]


def fill_rows(wiring: Wiring, planar: bool, trunks: bool) -> Rows:
    """The rows of ranked nodes, inputs first and outputs last. If the wiring is `planar`, no wires cross.

    Neighbouring legs of a copy share a stem as far as they can. With `trunks`, all of them do.
    """
    for node in list(wiring.inner):
        if node.role is NodeRole.COPY and node.any_output_order:
            if trunks and not planar:
                node.outs.sort(key=lambda edge: edge.head.row)
            _share_stems(node, wiring)
    used = sorted({wiring.bottom.row, wiring.top.row, *(node.row for node in wiring.inner)})
    renumbered = {row: index for index, row in enumerate(used)}
    for node in wiring.nodes:
        node.row = renumbered[node.row]
    _add_bends(wiring)
    return _left_to_right(wiring, len(used))


def _share_stems(copy: Node, wiring: Wiring) -> None:
    """Give each run of legs that pass the next row of boxes a copy of their own, as high as it can go."""
    pending = [copy]
    while pending:
        node = pending.pop()
        legs, node.outs = node.outs, []
        for passing, group in groupby(legs, key=lambda leg: not leg.hidden and leg.head.row > node.row + 2):
            run = list(group)
            if not passing or len(run) in (1, len(legs)):
                node.outs += run
                continue
            fork = Node(NodeRole.COPY)
            fork.any_output_order, fork.outs, fork.ins = (
                True,
                run,
                [Edge(node, fork, wire_type=run[0].wire_type)],
            )
            fork.row = min(leg.head.row for leg in run) // 2 * 2 - 1
            for leg in run:
                leg.tail = fork
            node.outs += fork.ins
            wiring.inner.append(fork)
            pending.append(fork)


def _add_bends(wiring: Wiring) -> None:
    edges = [edge for node in wiring.nodes for edge in node.outs if not edge.hidden]
    bends = sum(edge.head.row - edge.tail.row - 1 for edge in edges)
    limits.require(bends, limits.DRAWN_BENDS, "places where a wire passes a row of the picture")
    for edge in edges:
        head, last = edge.head, edge
        for row in range(edge.tail.row + 1, head.row):
            bend = last.head = Node(NodeRole.BEND)
            bend.row, bend.ins, bend.outs = row, [last], [Edge(bend, head, wire_type=edge.wire_type)]
            last = bend.outs[0]
        if last is not edge:
            head.ins[head.ins.index(edge)] = last


def _left_to_right(wiring: Wiring, count: int) -> Rows:
    """Fill the rows depth first from the left, and drop the hidden edges, whose work is then done."""
    rows: Rows = [[] for _ in range(count)]
    seen = {wiring.top}
    stack = [edge.head for edge in reversed(wiring.bottom.outs)]
    while stack:
        node = stack.pop()
        if node not in seen:
            node.position = len(seen)
            seen.add(node)
            rows[node.row].append(node)
            stack += [edge.head for edge in reversed(node.outs)]
            node.ins = [edge for edge in node.ins if not edge.hidden]
            node.outs = [edge for edge in node.outs if not edge.hidden]
    rows[0], rows[-1] = wiring.inputs, wiring.outputs
    return rows
