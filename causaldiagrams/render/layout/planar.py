"""Hidden edges that keep a diagram free of crossings, whichever rows its nodes are then given.

A state between the legs of a copy must start above the copy, though no wire says so. The order of the ports
fixes the faces of the picture, and in each face every state is tied to a corner below it and every effect to
one above (Bertolazzi, Di Battista, Liotta and Mannino, "Upward drawings of triconnected digraphs").
"""

from __future__ import annotations

from collections import deque
from random import Random
from typing import NamedTuple

from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.render.layout.wiring import Edge, Node, Wiring, join

_WORK = 8_000  # nodes visited in trying other orders for the legs of copies
_MOST_FACES_TO_MEND = 8


class _Turn(NamedTuple):
    """Where a walk round a face turns back: round the tip of a state or effect, or else in a corner."""

    node: Node
    leaving: Edge
    tip: bool

    @property
    def upwards(self) -> bool:
        return self.leaving.tail is self.node


def embed_upward(wiring: Wiring) -> bool:
    """Tie every node to `wiring.bottom` and `wiring.top` by hidden edges. True if no wires need cross."""
    bottom, top = wiring.bottom, wiring.top
    join(bottom, top, hidden=True)
    for node in wiring.inputs:
        join(bottom, node, hidden=True)
    for node in wiring.outputs:
        join(node, top, hidden=True)
    right_side = join(bottom, top, hidden=True)
    nodes = [bottom, *wiring.nodes, top]
    parts = UnionFind[Node]()
    for node in nodes:
        for edge in node.outs:
            parts.union(node, edge.head)
    cycles = sum(len(node.outs) - 1 + (parts.find(node) is node) for node in nodes)
    planar = _reorder_legs(nodes, cycles)
    if planar:
        closed = [node for node in nodes if parts.find(node) is not parts.find(bottom)]
        for node in _lowest_nodes(closed):
            join(bottom, node, hidden=True)
        bottom.outs.sort(key=lambda edge: edge is right_side)
        for face in _faces(nodes):
            if _excess(face) == 2:
                _tie_tips(face)
    for node in wiring.inner:
        if not node.ins:
            join(bottom, node, hidden=True)
        if not node.outs:
            join(node, top, hidden=True)
    return planar


def _reorder_legs(nodes: list[Node], cycles: int) -> bool:
    """Move legs that have no order about until each cycle bounds a face, as it does when no wires cross."""

    def enclosed() -> int:
        return sum(_excess(face) == 2 for face in _faces(nodes))

    most = enclosed()
    fans = [node.outs for node in nodes if node.any_output_order and node.outs]
    fans += [node.ins for node in nodes if node.any_input_order]
    chance = Random(0)
    for _ in range(min(_WORK // len(nodes), 12 * sum(len(legs) - 1 for legs in fans))):
        if most == cycles or cycles - most > _MOST_FACES_TO_MEND:
            break
        legs = chance.choice(fans)
        before = list(legs)
        first, second = chance.sample(range(len(before)), 2)
        legs.insert(second, legs.pop(first))
        if (count := enclosed()) >= most:
            most = count
        else:
            legs[:] = before
    return most == cycles


def _lowest_nodes(closed: list[Node]) -> list[Node]:
    """For each part that touches no boundary, a state on its outside, or the scalar that it is."""
    outsides = [face for face in _faces(closed) if _excess(face) == -2]
    states = {next(turn.node for turn in face if turn.tip and turn.upwards) for face in outsides}
    return [node for node in closed if node in states or not (node.ins or node.outs)]


def _excess(face: list[_Turn]) -> int:
    """Corners less tips: 2 inside a picture that can be drawn upwards, and -2 outside it."""
    return sum(-1 if turn.tip else 1 for turn in face)


def _faces(nodes: list[Node]) -> list[list[_Turn]]:
    """The turns of a clockwise walk round each face."""
    onwards: dict[tuple[Edge, Node], tuple[Edge, _Turn | None]] = {}  # from an edge that arrives at a node
    for node in nodes:
        ring = [*node.ins, *reversed(node.outs)]
        for index, edge in enumerate(ring):
            leaving = ring[(index + 1) % len(ring)]
            turns = (edge.head is node) == (leaving.head is node)
            onwards[edge, node] = leaving, _Turn(node, leaving, index + 1 == len(ring)) if turns else None
    faces = []
    for edge, node in list(onwards):
        face = []
        while (edge, node) in onwards:
            edge, turn = onwards.pop((edge, node))
            node = edge.head if edge.tail is node else edge.tail
            if turn:
                face.append(turn)
        if face:
            faces.append(face)
    return faces


def _tie_tips(face: list[_Turn]) -> None:
    """Cut off each tip that two corners follow, by an edge between it and the second corner."""
    waiting = deque(face)
    tips = sum(turn.tip for turn in face)
    passed: deque[_Turn] = deque()
    while tips:
        turn = waiting.popleft() if waiting else passed.popleft()
        while not turn.tip and len(passed) > 1 and passed[-2].tip and not passed[-1].tip:
            passed.pop()
            tip = passed.pop().node
            tips -= 1
            if turn.upwards:
                tip.ins.append(Edge(turn.node, tip, hidden=True))
                turn.node.outs.insert(turn.node.outs.index(turn.leaving) + 1, tip.ins[0])
            else:
                join(tip, turn.node, hidden=True)
        passed.append(turn)
