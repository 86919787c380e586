"""Arrows and arcs between ellipses, chosen to keep clear of what is already on the page."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from causaldiagrams.render.scene import Ellipse, Mark, Path, Style, cubic_at, polyline, styled

Curve = list[complex]  # a start, then three points for each cubic

_CLEARANCE = 4.0  # between an arrow and a variable that it passes
_HEAD_LENGTH, _HEAD_WIDTH = 5.5, 4.4
# The shapes of an arc, most pleasing first: where its first control is, if it runs from 0 to 1.
_ARCS = (0.29 + 0.3j, 0.15 + 0.4j, 0.3 + 0.2j, 0.02 + 0.45j, 0.33 + 0.1j, 0.1 + 0.7j)
_CELL, _INK_CELL = 48.0, 6.0  # of the grids that find the variables, and the ink, near a point


class Oblong(Ellipse):
    """The rim of a node that is a rectangle."""

    __slots__ = ()


def _scaled(offset: complex, node: Ellipse, margin: float = 0) -> float:
    """For an offset from the centre: below 1 within `margin` of the node, and above 1 further out."""
    x, y = abs(offset.real) / (node.radii.real + margin), abs(offset.imag) / (node.radii.imag + margin)
    return max(x, y) if isinstance(node, Oblong) else abs(complex(x, y))


def straight(tail: Ellipse, head: Ellipse) -> Curve:
    return _curve(tail, head, 1 / 3)


def arcs_between(first: Ellipse, second: Ellipse, shallow: bool = False) -> list[Curve]:
    """The ways to join two variables, best first. An arc goes over rather than under."""
    over = -1 if first.centre.real < second.centre.real else 1
    arcs = sorted(_ARCS, key=lambda arc: arc.imag) if shallow else _ARCS
    return [
        _curve(first, second, complex(arc.real, side * arc.imag)) for arc in arcs for side in (over, -over)
    ]


def _curve(tail: Ellipse, head: Ellipse, control: complex) -> Curve:
    """A symmetrical cubic from rim to rim."""
    span = head.centre - tail.centre
    leaving, arriving = span * control, -span * control.conjugate()
    start = tail.centre + leaving / _scaled(leaving, tail)
    end = head.centre + arriving / _scaled(arriving, head)
    return [start, start + (end - start) * control, end - (end - start) * control.conjugate(), end]


def _samples(curve: Curve) -> Iterator[complex]:
    for start in range(0, len(curve) - 1, 3):
        cubic = curve[start : start + 4]
        count = 2 + int(sum(abs(b - a) for a, b in pairwise(cubic)) / 5)
        yield from (cubic_at(cubic, step / count) for step in range(count + 1))


def _cell(point: complex, size: float = _CELL) -> tuple[int, int]:
    return int(point.real // size), int(point.imag // size)


class Router:
    """Chooses a route for each arrow in turn, clear of the variables and of the arrows so far."""

    def __init__(self, nodes: Sequence[Ellipse]) -> None:
        self.obstructed = False  # whether some curve had to pass behind a variable
        self._near: dict[tuple[int, int], list[Ellipse]] = defaultdict(list)
        self._inked: set[tuple[int, int]] = set()
        self._on_rim: dict[Ellipse, list[complex]] = defaultdict(list)
        self._unread: list[Curve] = []
        for node in nodes:
            reach = node.radii + _CLEARANCE * (1 + 1j)
            (left, top), (right, bottom) = _cell(node.centre - reach), _cell(node.centre + reach)
            for cell in product(range(left, right + 1), range(top, bottom + 1)):
                self._near[cell].append(node)

    def add(self, choices: list[Curve], ends: tuple[Ellipse, Ellipse], detour: Curve) -> Curve:
        """Draw the choice that meets no variable and least ink, or else the detour, if there is one."""
        clear = [choice for choice in choices if not self.is_blocked(choice, ends)]
        if detour and len(clear) == 1 and self._crowding(clear[0], ends) > self._crowding(detour, ends) + 1:
            clear = []
        if len(clear) > 1:
            while self._unread:
                self._inked.update(_cell(point, _INK_CELL) for point in _samples(self._unread.pop()))
            clear = [min(clear, key=lambda curve: self._clutter(curve, ends) + 0.6 * choices.index(curve))]
        self.obstructed |= not (clear or detour)
        chosen = clear[0] if clear else detour or choices[0]
        self._unread.append(chosen)
        self._on_rim[ends[0]].append(chosen[0])
        self._on_rim[ends[1]].append(chosen[-1])
        return chosen

    def is_blocked(self, curve: Curve, ends: tuple[Ellipse, Ellipse]) -> bool:
        return any(
            node not in ends and _scaled(point - node.centre, node, _CLEARANCE) < 1
            for point in _samples(curve)
            for node in self._near.get(_cell(point), ())
        )

    def _crowding(self, curve: Curve, ends: tuple[Ellipse, Ellipse]) -> float:
        """How far the curve's ends lie on those of others, where a head would seem to belong to either."""
        tips = zip(ends, (curve[0], curve[-1]), strict=True)
        return sum(
            max(0, _HEAD_WIDTH - abs(tip - other)) for node, tip in tips for other in self._on_rim[node]
        )

    def _clutter(self, curve: Curve, ends: tuple[Ellipse, Ellipse]) -> float:
        inked = sum(_cell(point, _INK_CELL) in self._inked for point in _samples(curve))
        return inked + 4 * self._crowding(curve, ends)


def arrow(curve: Curve, style: Style, both: bool) -> list[Mark]:
    """The curve, cut short under a head at its end or at `both` ends."""
    heads: list[Mark] = []
    for _ in range(2 if both else 1):
        tip = curve[-1]
        behind = next((p for p in reversed(list(_samples(curve[-4:]))) if abs(p - tip) > 3), curve[0])
        back = (behind - tip) / abs(behind - tip) * _HEAD_LENGTH
        tip += back * 0.1
        barb = back * 0.5j * _HEAD_WIDTH / _HEAD_LENGTH
        corners = [tip, tip + back + barb, tip + back * 0.75, tip + back - barb]
        heads.append(polyline(corners, styled("arrowhead"), closed=True))
        curve = [tip + back * 0.7, curve[-2] + back * 0.4, *curve[-3::-1]]  # reversed, for the other end
    return [line(curve, style), *heads]


def line(curve: Curve, style: Style) -> Mark:
    steps = [(curve[0],), *(tuple(curve[start : start + 3]) for start in range(1, len(curve), 3))]
    return Path(steps, style)
