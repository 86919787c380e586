"""Draws one string diagram: sizes the nodes in its rows, and once they are placed makes its marks."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from causaldiagrams.render import combs, lettering
from causaldiagrams.render.captions import Captions
from causaldiagrams.render.layout.columns import STRAIGHT, WIRE_SPACING
from causaldiagrams.render.layout.rows import Rows
from causaldiagrams.render.layout.wiring import Edge, Node, NodeRole
from causaldiagrams.render.panel import AXES, Panel
from causaldiagrams.render.scene import (
    Colour,
    Ellipse,
    Mark,
    Path,
    Scene,
    Style,
    label,
    polyline,
    rectangle,
    styled,
)
from causaldiagrams.render.shapes import Axes, BoxShape, wire_style

_DOT_RADIUS = 2.3
_GROUND = ((0, 6), (2.3, 4), (4.6, 1.8))  # how far along each bar is, and half its length
_NAME_GAP = 2.5  # between a wire and its type


class Drawing:
    """A panel and its rows. A `plain` one has no highlights."""

    def __init__(self, panel: Panel, rows: Rows, direction: str, captions: Captions, plain: bool) -> None:
        self.rows, self._captions = rows, captions
        self._panel = panel._replace(matched=(), made=()) if plain else panel
        self._axes = Axes(*AXES[direction])
        self._at, self._curve = self._axes.at, self._axes.curve
        self._nodes = [node for row in rows for node in row if node.role is not NodeRole.BEND]
        self._shapes = {
            node: BoxShape(node, captions.line(node.label), captions.look(node.label), self._axes)
            for node in self._nodes
            if node.label and node.role is NodeRole.BOX and not node.is_hole
        }
        for node in self._nodes:
            node.breadth, node.depth = self._least_size(node)
        self._half_depths = [max((node.depth for node in row), default=0) / 2 for row in rows]

    def bounds(self) -> list[complex]:
        """Two corners of each node, as `x + yj`."""
        return [
            complex(node.x + side * node.breadth / 2, node.y + side * self._half_depths[node.row])
            for row in self.rows
            for node in row
            for side in (-1, 1)
        ]

    def scene(self, frame: Sequence[complex]) -> Scene:
        """The picture. It reaches as far as the points of `frame`, up and down the page."""
        if not self._nodes:
            return Scene([rectangle(0j, 22 + 22j, styled("frame"))])
        marks: list[Mark] = [self._wire(edge) for node in self._nodes for edge in node.outs]
        for node in self._nodes:
            marks += self._marks(node)
        if self._panel.holes:
            outline, *in_holes = self._comb()
            marks = [outline, *marks, *in_holes]
        inside = self._at(self._nodes[0].x, self._nodes[0].y).real
        return Scene(marks, [complex(inside, self._at(point.real, point.imag).imag) for point in frame])

    def _floor(self, node: Node) -> float:
        return node.y - self._half_depths[node.row]

    def _ceiling(self, node: Node) -> float:
        return node.y + self._half_depths[node.row]

    def _style(self, edge: Edge, name: str = "wire") -> Style:
        return wire_style(self._captions.styles[edge.wire_type], name)

    def _lines(self, node: Node) -> Sequence[lettering.Line]:
        return lettering.wrap(self._captions.wire((node.ins or node.outs)[-1].wire_type), 20)

    def _least_size(self, node: Node) -> tuple[float, float]:
        match node.role:
            case NodeRole.COPY:
                return 0, 0
            case NodeRole.DISCARD:
                return 2 * _GROUND[0][1], _GROUND[-1][0]
            case NodeRole.SWAP:
                return WIRE_SPACING, 22
            case NodeRole.BOX if node in self._shapes:
                return self._shapes[node].least_size()
            case NodeRole.BOX:
                return 0, combs.hole_depth(self._lines(node), self._axes)
        across, along = self._axes.size_of(self._lines(node), lettering.SMALL)
        if node.role is NodeRole.NAME:
            return 2 * (across + _NAME_GAP) - 8, along - 2
        return across if across > 12 else 0, along + 3

    def _marks(self, node: Node) -> Sequence[Mark]:
        low, high = node.y - node.depth / 2, node.y + node.depth / 2
        match node.role:
            case NodeRole.BOX if node in self._shapes:
                marked = {"matched": self._panel.matched, "made": self._panel.made}
                highlights = [name for name, boxes in marked.items() if node.index in boxes]
                return list(self._shapes[node].marks(highlights, self._style))
            case NodeRole.COPY:
                centre = self._at(node.x, node.y)
                return [Ellipse(centre, _DOT_RADIUS * (1 + 1j), self._style(node.ins[0], "copy"))]
            case NodeRole.DISCARD:
                style = self._style(node.ins[0], "discard")
                bars = [(self._floor(node) + y, half) for y, half in _GROUND]
                return [polyline([self._at(node.x + x, y) for x in (-half, half)], style) for y, half in bars]
            case NodeRole.SWAP:
                return self._through(node.ins, node.outs[::-1], low, high)
            case NodeRole.BOX:
                return self._through(node.ins[:-1], node.outs[:-1], low, high)
        lines, colour = self._lines(node), self._style((node.ins or node.outs)[0]).stroke or Colour.INK
        if node.role is NodeRole.NAME:
            x = node.x + _NAME_GAP + self._axes.size_of(lines, lettering.SMALL)[0] / 2
            name = label(self._at(x, node.y), lines, lettering.SMALL, 0.5, colour, "wire label")
            return [*self._through(node.ins, node.outs, low, high), *name]
        outwards = -1 if node.role is NodeRole.INPUT else 1
        end = self._ceiling(node) if node.role is NodeRole.INPUT else self._floor(node)
        anchor = (1 - outwards * self._axes.along.real) / 2
        at = self._at(node.x, end + outwards * (3 if anchor != 0.5 else (node.depth + 3) / 2))
        return label(at, lines, lettering.SMALL, anchor, colour, "wire label")

    def _through(self, ins: list[Edge], outs: list[Edge], low: float, high: float) -> list[Path]:
        return [
            Path([(self._at(a.head_x, low),), self._curve(a.head_x, low, b.tail_x, high)], self._style(a))
            for a, b in zip(ins, outs, strict=True)
        ]

    def _comb(self) -> list[Mark]:
        holes = []
        for node in self._nodes:
            if node.is_hole:
                x = node.ins[-1].head_x
                holes.append(combs.Hole(x - 9, x, node.y, self._lines(node), self._style(node.ins[-1])))
        xs, ys = zip(*((point.real, point.imag) for point in self.bounds()), strict=True)
        margin = combs.MARGIN * (1 + 1j)
        low, high = complex(min(xs), min(ys)) - margin, complex(max(xs), max(ys)) + margin
        return combs.comb_marks(holes, low, high, self._axes)

    def _wire(self, edge: Edge) -> Path:
        """From the tail of `edge`, through any bends. It is straight within rows, and curves between them."""
        tail = edge.tail
        if tail.role is NodeRole.COPY:
            x, y = edge.head_x, self._floor(edge.head)
            steps = [(self._at(tail.x, tail.y),), self._leg(edge)]
            edge = edge.head.outs[0] if edge.head.role is NodeRole.BEND else edge
        else:
            x = edge.tail_x
            y = self._ceiling(tail) if tail.role is NodeRole.INPUT else tail.y + tail.depth / 2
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
        end = self._entry(edge.head)
        return Path([*steps, (self._at(x, end),)] if end > y else steps, self._style(edge))

    def _entry(self, node: Node) -> float:
        if node.role in (NodeRole.OUTPUT, NodeRole.DISCARD):
            return self._floor(node)
        return node.y - node.depth / 2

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
