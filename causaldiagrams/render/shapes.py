"""The shape of one box: how much room it needs, and its marks once it has a place."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import hypot

from causaldiagrams.diagram import Conditional, Kind
from causaldiagrams.elaborate.styles import Look
from causaldiagrams.render import lettering
from causaldiagrams.render.layout.wiring import Edge, Node
from causaldiagrams.render.scene import Colour, Ellipse, Mark, Path, Style, doubled, label, polyline, styled

_LARGEST_LABEL_IN_TRIANGLE = 32, 17  # across and along; a larger one gets a blunt triangle
_DOT_RADIUS = 3.4
_LEG_RISE = 14.0  # the room in which several wires gather into a dot


class Axes:
    """Turns `x` across the wires and `y` along them into points of the page."""

    def __init__(self, across: complex, along: complex) -> None:
        self.across, self.along = across, along

    def at(self, x: float, y: float) -> complex:
        return x * self.across + y * self.along

    def curve(self, x0: float, y0: float, x1: float, y1: float) -> tuple[complex, ...]:
        ease = 0.55 * (y1 - y0)
        return self.at(x0, y0 + ease), self.at(x1, y1 - ease), self.at(x1, y1)

    def size_of(self, lines: Sequence[lettering.Line], size: float = lettering.NORMAL) -> tuple[float, float]:
        """Of a label: across the wires, and along them."""
        extent = lettering.extent(lines, size)
        return (extent.real, extent.imag) if self.across == 1 else (extent.imag, extent.real)


def wire_style(look: Look, name: str = "wire") -> Style:
    """A named style for a wire or for what belongs to one, in the colour of its type."""
    style = styled(name)
    if look.colour is None:
        return style
    colour = Colour.named(look.colour)
    return style._replace(stroke=colour) if style.stroke else style._replace(fill=colour)


class BoxShape:
    """With no style, a side that has no wires comes to a point."""

    def __init__(self, node: Node, line: lettering.Line, look: Look, axes: Axes) -> None:
        self._node, self._look, self._axes = node, look, axes
        self._lines = lettering.wrap("" if look.shape == "dot" and look.label is None else line)
        self._across, self._along = axes.size_of(self._lines)
        self._tips = 0 if look.shape == "box" else (not node.ins) + (not node.outs)
        self._shape = "box" if look.shape == "triangle" and self._tips else look.shape or "box"
        fits = self._across <= _LARGEST_LABEL_IN_TRIANGLE[0] and self._along <= _LARGEST_LABEL_IN_TRIANGLE[1]
        self._is_sharp = self._tips > 0 and (fits or look.shape == "triangle")
        self._radius = (
            _DOT_RADIUS if look.shape == "dot" else max(8, hypot(self._across, self._along) / 2 + 1)
        )

    def least_size(self) -> tuple[float, float]:
        across, along, node = self._across, self._along, self._node
        rise = _LEG_RISE if max(len(node.ins), len(node.outs)) > 1 else 0
        if self._shape == "dot" and str(self._lines[0]):
            return 2 * (across + self._radius + 2), 2 * max(rise, along + 2)
        if self._shape in ("dot", "circle"):
            return 2 * self._radius, 2 * max(self._radius, rise + self._radius / 3)
        if self._is_sharp or self._shape == "triangle":
            return max(2 * across + 10, 26), 2 * max(along, 10) + 3 * max(self._tips, 1) + across / 6
        across = max(across + 10, 19)
        return across, max(along + 8, 18) + self._tips * _blunt_tip(across)

    def marks(self, highlights: Sequence[str], style_of: Callable[[Edge], Style]) -> Iterator[Mark]:
        node, is_dot = self._node, self._shape == "dot"
        assert node.label
        sort = "conditional" if isinstance(node.label, Conditional) else ""
        ends = "" if node.ins else "state", "" if node.outs else "effect"
        style = styled("dot" if is_dot else "box", sort, *ends)
        if colour := self._look.colour:
            style = style._replace(fill=Colour.named(colour, pale=not is_dot or colour == "white"))
        style = styled(*highlights, base=style)
        outline: Path | Ellipse
        if self._shape in ("dot", "circle"):
            x = next((ports[0] for ports in self._ports() if len(ports) == 1), node.x)
            yield from self._legs(x, style_of)
            outline = Ellipse(self._axes.at(x, node.y), self._radius * (1 + 1j), style)
            side = 1 if len(node.ins) > len(node.outs) else -1  # the one with fewer wires
            beside = self._radius + 1 + self._across / 2, side * (self._along / 2 + 2)
            at = outline.centre + self._axes.at(*beside) if is_dot else outline.centre
        else:
            corners, label_y = self._corners()
            outline = polyline(
                [self._axes.at(node.x + x, node.y + y) for x, y in corners], style, closed=True
            )
            at = self._axes.at(node.x, node.y + label_y)
            if self._shape == "triangle":
                yield from self._legs(None, style_of)
        yield from doubled(outline) if node.label.kind is Kind.DETERMINISTIC and not is_dot else [outline]
        is_on_black = style.fill is Colour.INK and not is_dot
        yield from label(at, self._lines, colour=Colour.PAPER if is_on_black else Colour.INK)

    def _ports(self) -> tuple[list[float], list[float]]:
        return [edge.head_x for edge in self._node.ins], [edge.tail_x for edge in self._node.outs]

    def _legs(self, middle: float | None, style_of: Callable[[Edge], Style]) -> Iterator[Path]:
        """The wires go on from the ports, behind the shape: to its middle, or else to its base."""
        node, at = self._node, self._axes.at
        for edges, ports, side in zip((node.ins, node.outs), self._ports(), (-1, 1), strict=True):
            y = node.y + side * node.depth / 2
            for edge, x in zip(edges, ports, strict=True):
                leg: tuple[complex, ...] = (at(x, 2 * node.y - y),)
                if middle is not None:
                    leg = at(x, y + 0.55 * (node.y - y)), at(middle + 0.55 * (x - middle), node.y)
                    leg += (at(middle, node.y),)
                elif side != self._apex_side():
                    continue
                yield Path([(at(x, y),), leg], style_of(edge))

    def _apex_side(self) -> int:
        return -1 if len(self._node.ins) < len(self._node.outs) else 1

    def _corners(self) -> tuple[list[tuple[float, float]], float]:
        """The corners of a box or a triangle, and the height of its label."""
        node = self._node
        x, y = node.breadth / 2, node.depth / 2
        near_base = y - self._along / 2 - 2.5
        if self._shape == "triangle":
            up = self._apex_side()
            return [(-x, -up * y), (x, -up * y), (0, up * y)], -up * near_base
        if not self._tips:
            return [(-x, -y), (x, -y), (x, y), (-x, y)], 0
        tip = node.depth / self._tips if self._is_sharp else _blunt_tip(max(self._across + 10, 19))
        low = [(-x, -y), (x, -y)] if node.ins else [(-x, tip - y), (0, -y), (x, tip - y)]
        high = [(x, y), (-x, y)] if node.outs else [(x, y - tip), (0, y), (-x, y - tip)]
        towards_base = bool(node.outs) - bool(node.ins)
        return list(dict.fromkeys(low + high)), towards_base * (near_base if self._is_sharp else tip / 2)


def _blunt_tip(breadth: float) -> float:
    return min(12.0, max(8.0, breadth / 5))
