"""Charts along numeric axes, for variables with too many outcomes to label each. NaN is undefined."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from causaldiagrams.render import lettering, scales
from causaldiagrams.render.lettering import SMALL
from causaldiagrams.render.scene import Colour, Ellipse, Mark, Scene, Style, Text, polyline, rectangle

Cells: TypeAlias = NDArray[np.float64]

RULE = Style(Colour.MUTED, thickness=0.4)
_WHISKER = Style(Colour.MADE, thickness=0.8)
_WIDTH, _HEIGHT, _GRID_HEIGHT = 200.0, 80.0, 160.0
_SHADES = 10  # in the key of a shaded grid


class Scale(NamedTuple):
    """The name and range of one axis."""

    name: str
    low: Fraction
    high: Fraction

    def share(self, number: Fraction | float) -> float:
        return float((Fraction(number) - self.low) / (self.high - self.low))


class Intervals(NamedTuple):
    """The place of each cell along one variable: its start and its end."""

    name: str
    spans: Sequence[tuple[Fraction, Fraction]]

    @property
    def scale(self) -> Scale:
        return Scale(self.name, min(start for start, _ in self.spans), max(end for _, end in self.spans))


def scale_of(cells: Cells, name: str = "") -> Scale:
    """The range of the defined cells, widened to include 0."""
    known = cells[~np.isnan(cells)]
    low, high = Fraction(known.min(initial=0)), Fraction(known.max(initial=0))
    return Scale(name, low, high if high > low else Fraction(1))


def shade(cell: float, largest: float) -> Style:
    return Style(None, Colour.BAR if cell >= 0 else Colour.MATCHED, opacity=abs(cell) / largest)


def histogram(across: Intervals, cells: Cells, up: Scale, caption: str) -> Scene:
    scale, floor = across.scale, -1j * _HEIGHT * up.share(0)
    marks: list[Mark] = []
    for (start, end), cell in zip(across.spans, cells.tolist(), strict=True):
        if abs(cell) > 0:
            corner = _WIDTH * scale.share(start) + floor
            opposite = _WIDTH * scale.share(end) - 1j * _HEIGHT * up.share(cell)
            marks.append(rectangle(corner, opposite - corner, Style(Colour.PAPER, Colour.BAR, 0.3)))
    return Scene(marks + _frame(scale, up, _HEIGHT, caption, cells))


def points(name: str, values: Sequence[Fraction], cells: Cells, up: Scale, caption: str) -> Scene:
    """A scatter plot against an input. Cells for different inputs cannot be added, so there are no bins."""
    scale = Scale(name, min(values), max(values))
    marks: list[Mark] = [
        Ellipse(
            complex(_WIDTH * scale.share(x), -_HEIGHT * up.share(y)), 1.1 + 1.1j, Style(None, Colour.MADE)
        )
        for x, y in zip(values, cells.tolist(), strict=True)
        if not np.isnan(y)
    ]
    return Scene(_frame(scale, up, _HEIGHT, caption, cells) + marks)


def points_with_intervals(name: str, values: Sequence[Fraction], estimates: Cells, caption: str) -> Scene:
    """`estimates` has a row for each value: the estimate, and the ends of its interval."""
    scale, up = Scale(name, min(values), max(values)), scale_of(estimates)
    marks: list[Mark] = []
    for x, (_, *ends) in zip(values, estimates.tolist(), strict=True):
        if not np.isnan(ends).any():
            line = [complex(_WIDTH * scale.share(x), -_HEIGHT * up.share(end)) for end in ends]
            marks.append(polyline(line, Style(Colour.BAR, thickness=0.8)))
    return Scene([*marks, *points(name, values, estimates[:, 0], up, caption).marks])


def shaded_grid(up: Intervals, across: Intervals, cells: Cells, depth: Scale, caption: str) -> Scene:
    """A heat map with a key in place of numbers."""
    largest = float(max(depth.high, -depth.low))
    tall, wide = up.scale, across.scale
    columns = [[_WIDTH * wide.share(edge) for edge in span] for span in across.spans]
    marks: list[Mark] = []
    for span, row in zip(up.spans, cells.tolist(), strict=True):
        bottom, top = (-_GRID_HEIGHT * tall.share(edge) for edge in span)
        for (left, right), cell in zip(columns, row, strict=True):
            if cell:
                style = Style(None, Colour.MUTED, opacity=0.3) if np.isnan(cell) else shade(cell, largest)
                marks.append(rectangle(complex(left, top), complex(right - left, bottom - top), style))
    step = complex(8, -_HEIGHT / _SHADES)
    for count in range(_SHADES):
        cell = float(depth.low + (depth.high - depth.low) * Fraction(2 * count + 1, 2 * _SHADES))
        marks.append(rectangle(complex(_WIDTH + 10, count * step.imag), step, shade(cell, largest)))
    for tick in scales.ticks(depth.low, depth.high, 4):
        marks.append(Text(complex(_WIDTH + 21, -_HEIGHT * depth.share(tick)), scales.shown(tick), SMALL, 0))
    return Scene(marks + _frame(wide, tall, _GRID_HEIGHT, caption, cells))


def horizontal_axis(scale: Scale, start: complex, width: float) -> list[Mark]:
    marks: list[Mark] = [polyline([start, start + width], RULE)]
    for tick in _spaced_ticks(scale, width):
        at = start + width * scale.share(tick)
        marks += [polyline([at, at + 3j], RULE), Text(at + 9j, scales.shown(tick), SMALL)]
    return marks


def whisker(low: complex, high: complex) -> list[Mark]:
    """A line between the ends of an interval, with a stroke across each."""
    across = 2.5j * (high - low) / abs(high - low) if high != low else 2.5j
    return [
        polyline(line, _WHISKER)
        for line in ([low, high], *([end - across, end + across] for end in (low, high)))
    ]


def _frame(across: Scale, up: Scale, height: float, caption: str, cells: Cells) -> list[Mark]:
    """Two axes from the origin, and a caption above them."""
    marks: list[Mark] = [polyline([-1j * height, 0j], RULE), *horizontal_axis(across, 0j, _WIDTH)]
    for tick in scales.ticks(up.low, up.high, 5):
        level = -1j * height * up.share(tick)
        marks += [polyline([level, level - 3], RULE), Text(level - 5, scales.shown(tick), SMALL, 1)]
    undefined = int(np.isnan(cells).sum())
    gaps = "undefined" if undefined == cells.size else f"{undefined:,} undefined" if undefined else ""
    notes = [
        Text(_WIDTH / 2 + 21j, across.name),
        Text(-1j * (height + 9), ", ".join(filter(None, [up.name, gaps])), SMALL, 0, Colour.MUTED),
        Text(_WIDTH / 2 - 1j * (height + 21), caption),
    ]
    return marks + [note for note in notes if note.line]


def _spaced_ticks(scale: Scale, width: float) -> list[Fraction]:
    """As many as have room for their labels."""
    for most in (8, 4, 2):
        ticks = scales.ticks(scale.low, scale.high, most)
        room = max((lettering.width(scales.shown(tick), SMALL) for tick in ticks), default=0) + 6
        if all(width * (scale.share(right) - scale.share(left)) > room for left, right in pairwise(ticks)):
            break
    return ticks
