"""Draws one string diagram: lays it out, then makes the shapes of its nodes and the curves of its wires."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf

from causaldiagrams.diagram import Diagram, Kind
from causaldiagrams.render import lettering
from causaldiagrams.render.layout.columns import STRAIGHT, WIRE_SPACING
from causaldiagrams.render.layout.order import reduce_crossings
from causaldiagrams.render.layout.place import place
from causaldiagrams.render.layout.planar import embed_upward
from causaldiagrams.render.layout.rows import Rows, assign_rows
from causaldiagrams.render.layout.wiring import Edge, Node, NodeRole, Wiring
from causaldiagrams.render.panel import AXES, Captions, Panel
from causaldiagrams.render.scene import (
    Colour,
    Ellipse,
    Mark,
    Path,
    Scene,
    Style,
    doubled,
    label,
    polyline,
    rectangle,
)

_DOT_RADIUS = 2.3
_GROUND = ((0, 6), (2.3, 4), (4.6, 1.8))  # how far along each bar is, and half its length
_LARGEST_LABEL_IN_TRIANGLE = 32, 17  # across and along; a larger one gets a blunt triangle
_SHORTEST_BARE_WIRE = 52  # with its labels
_MOST_NODES_TO_RETRY = 150


class Drawing:
    """A panel, laid out. `length` is measured along the wires."""

    def __init__(self, panel: Panel, direction: str, captions: Captions) -> None:
        self._panel, self._captions = panel, captions
        self._across, self._along = AXES[direction]
        self.rows = _ordered_rows(panel.diagram, any_parent_order=not captions.list_parents)
        for row in self.rows:
            for node in row:
                node.breadth, node.depth = self._least_size(node)
        place(self.rows)
        self._half_depths = [max((node.depth for node in row), default=0) / 2 for row in self.rows]
        filled = [row[0] for row in self.rows if row]
        self._ends = (self._floor(filled[0]), self._ceiling(filled[-1])) if filled else (0.0, 0.0)
        self.length = self._ends[1] - self._ends[0]

    def scene(self, length: float = 0) -> Scene:
        """The picture, with its boundary wires drawn out to make it `length` long."""
        if not any(self.rows):
            return Scene([rectangle(0j, 22 + 22j, Style(Colour.MUTED, thickness=0.5, dashed=True))])
        length = max(length, _SHORTEST_BARE_WIRE * (len(self.rows) == 2))
        extra = max(0.0, length - self.length) / 2
        nodes = [node for row in self.rows for node in row if node.role is not NodeRole.BEND]
        marks: list[Mark] = [self._wire(edge, extra) for node in nodes for edge in node.outs]
        for node in nodes:
            marks += self._marks(node, extra)
        ends = self._ends[0] - extra, self._ends[1] + extra
        return Scene(marks, [self._at(nodes[0].x, y) for y in ends])

    def _at(self, x: float, y: float) -> complex:
        return x * self._across + y * self._along

    def _floor(self, node: Node) -> float:
        return node.y - self._half_depths[node.row]

    def _ceiling(self, node: Node) -> float:
        return node.y + self._half_depths[node.row]

    def _lines(self, node: Node) -> list[str]:
        if node.label:
            return lettering.wrap(self._captions.of(node.label))
        diagram = self._panel.diagram
        return lettering.wrap((diagram.dom if node.role is NodeRole.INPUT else diagram.cod)[node.index], 20)

    def _label_size(self, node: Node) -> tuple[float, float]:
        """Across the wires, and along them."""
        size = lettering.extent(self._lines(node), lettering.NORMAL if node.label else lettering.SMALL)
        return (size.real, size.imag) if self._across == 1 else (size.imag, size.real)

    def _least_size(self, node: Node) -> tuple[float, float]:
        match node.role:
            case NodeRole.BEND | NodeRole.COPY:
                return 0, 0
            case NodeRole.DISCARD:
                return 2 * _GROUND[0][1], _GROUND[-1][0]
            case NodeRole.SWAP:
                return WIRE_SPACING, 22
        across, along = self._label_size(node)
        if node.role is not NodeRole.BOX:
            return across if across > 12 else 0, along + 3
        tips = (not node.ins) + (not node.outs)
        if tips and self._is_sharp(node):
            return max(2 * across + 10, 26), 2 * max(along, 10) + 3 * tips + across / 6
        across = max(across + 10, 19)
        return across, max(along + 8, 18) + tips * _blunt_tip(across)

    def _is_sharp(self, node: Node) -> bool:
        across, along = self._label_size(node)
        return across <= _LARGEST_LABEL_IN_TRIANGLE[0] and along <= _LARGEST_LABEL_IN_TRIANGLE[1]

    def _marks(self, node: Node, extra: float) -> Sequence[Mark]:
        match node.role:
            case NodeRole.BOX:
                return list(self._box(node))
            case NodeRole.COPY:
                return [Ellipse(self._at(node.x, node.y), _DOT_RADIUS * (1 + 1j), Style(None, Colour.INK))]
            case NodeRole.DISCARD:
                bars = [(self._at(node.x, self._floor(node) + y), half * self._across) for y, half in _GROUND]
                return [polyline([middle - half, middle + half], Style()) for middle, half in bars]
            case NodeRole.SWAP:
                low, high = node.y - node.depth / 2, node.y + node.depth / 2
                ends = [(a.head_x, b.tail_x) for a, b in zip(node.ins, reversed(node.outs), strict=True)]
                return [Path([(self._at(a, low),), self._curve(a, low, b, high)]) for a, b in ends]
        outwards = -1 if node.role is NodeRole.INPUT else 1
        end = self._ceiling(node) if node.role is NodeRole.INPUT else self._floor(node)
        anchor = (1 - outwards * self._along.real) / 2
        beyond = extra + (3 if anchor != 0.5 else (node.depth + 3) / 2)
        return label(self._at(node.x, end + outwards * beyond), self._lines(node), lettering.SMALL, anchor)

    def _box(self, node: Node) -> Iterator[Mark]:
        assert node.label
        corners, label_y = self._outline(node)
        fill = Colour.MATCHED if node.index in self._panel.matched else Colour.PAPER
        style = Style(Colour.MADE, fill, 1.3) if node.index in self._panel.made else Style(Colour.INK, fill)
        is_gap = node.index in self._panel.gaps
        if is_gap:
            style = Style(Colour.MUTED, thickness=0.5, dashed=True)
        outline = polyline([self._at(node.x + x, node.y + y) for x, y in corners], style, closed=True)
        yield from doubled(outline) if node.label.kind is Kind.DETERMINISTIC else [outline]
        colour = Colour.MUTED if is_gap else Colour.INK
        yield from label(self._at(node.x, node.y + label_y), self._lines(node), colour=colour)

    def _outline(self, node: Node) -> tuple[list[tuple[float, float]], float]:
        """The corners of a box, and the height of its label. A side that has no wires comes to a point."""
        x, y = node.breadth / 2, node.depth / 2
        across, along = self._label_size(node)
        tips = (not node.ins) + (not node.outs)
        sharp = tips > 0 and self._is_sharp(node)
        tip = node.depth / tips if sharp else _blunt_tip(max(across + 10, 19))
        low = [(-x, -y), (x, -y)] if node.ins else [(-x, tip - y), (0, -y), (x, tip - y)]
        high = [(x, y), (-x, y)] if node.outs else [(x, y - tip), (0, y), (-x, y - tip)]
        towards_base = bool(node.outs) - bool(node.ins)
        return list(dict.fromkeys(low + high)), towards_base * (y - along / 2 - 2.5 if sharp else tip / 2)

    def _wire(self, edge: Edge, extra: float) -> Path:
        """From the tail of `edge`, through any bends. It is straight within rows, and curves between them."""
        tail = edge.tail
        if tail.role is NodeRole.COPY:
            x, y = edge.head_x, self._floor(edge.head)
            steps = [(self._at(tail.x, tail.y),), self._leg(edge)]
            edge = edge.head.outs[0] if edge.head.role is NodeRole.BEND else edge
        else:
            x, y = (
                edge.tail_x,
                self._ceiling(tail) - extra if tail.role is NodeRole.INPUT else tail.y + tail.depth / 2,
            )
            steps = [(self._at(x, y),)]
        while True:
            if abs(edge.head_x - x) >= STRAIGHT:
                low, high = self._ceiling(edge.tail), self._floor(edge.head)
                if low > y:
                    steps.append((self._at(x, low),))
                steps.append(self._curve(x, low, edge.head_x, high))
                x, y = edge.head_x, high
            if edge.head.role is not NodeRole.BEND:
                break
            edge = edge.head.outs[0]
        end = self._entry(edge.head, extra)
        return Path([*steps, (self._at(x, end),)] if end > y else steps)

    def _entry(self, node: Node, extra: float) -> float:
        if node.role in (NodeRole.OUTPUT, NodeRole.DISCARD):
            return self._floor(node) + (extra if node.role is NodeRole.OUTPUT else 0)
        return node.y - node.depth / 2

    def _curve(self, x0: float, y0: float, x1: float, y1: float) -> tuple[complex, ...]:
        ease = 0.55 * (y1 - y0)
        return self._at(x0, y0 + ease), self._at(x1, y1 - ease), self._at(x1, y1)

    def _leg(self, edge: Edge) -> tuple[complex, ...]:
        """A quarter of an ellipse; but a leg that must clear a node or a wire sets off steeply."""
        dot, x, y = edge.tail, edge.head_x, self._floor(edge.head)
        across, rise = x - dot.x, y - dot.y
        row = self.rows[dot.row]
        onwards = range(dot.position + 1, len(row)) if across > 0 else range(dot.position - 1, -1, -1)
        outermost = dot.outs[-1 if across > 0 else 0].head_x  # one shape for a side, so that no legs cross

        def is_crossed(node: Node) -> bool:
            return node.role is NodeRole.BEND and (outermost - node.outs[0].head_x) * across > 0

        obstacle = next((row[position] for position in onwards if not is_crossed(row[position])), None)
        room = abs(obstacle.x - dot.x) - obstacle.breadth / 2 if obstacle else inf
        reach = abs(outermost - dot.x)
        if reach + 6 > room:
            first = self._at(dot.x + across * min(0.3, room / max(reach, 1) / 3), dot.y + 0.55 * rise)
        else:
            first = self._at(dot.x + 0.55 * across, dot.y)
        return first, self._at(x, y - 0.55 * rise), self._at(x, y)


def _blunt_tip(breadth: float) -> float:
    return min(12.0, max(8.0, breadth / 5))


def _ordered_rows(diagram: Diagram, any_parent_order: bool) -> Rows:
    attempts = []
    for trunks in (True, False):
        wiring = Wiring(diagram, any_parent_order)
        planar = embed_upward(wiring)
        rows = assign_rows(wiring, planar, trunks)
        attempts.append((0 if planar else reduce_crossings(rows), rows))
        if not attempts[0][0] or len(wiring.inner) > _MOST_NODES_TO_RETRY:
            break
    return min(attempts, key=lambda attempt: attempt[0])[1]
