"""Charts that print the numbers that they show: bars, heat maps, whiskers and normal curves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, product
from math import exp, isnan
from typing import TypeAlias

from causaldiagrams.models.value import Axis
from causaldiagrams.render import lettering, plots
from causaldiagrams.render.coarsening import outcome_count
from causaldiagrams.render.lettering import SMALL
from causaldiagrams.render.plots import RULE
from causaldiagrams.render.scene import (
    Colour,
    Ellipse,
    Mark,
    Scene,
    Style,
    Text,
    polyline,
    rectangle,
)

Cell: TypeAlias = float | None  # None is undefined

BAR_LENGTH = 150.0
_BAR_PITCH = 12.0
_CELL_HEIGHT = 16.0
_CURVE_SIZE = 150 + 55j


def bars(axes: Sequence[Axis], cells: Sequence[Cell], length: float) -> Scene:
    """Numbers from 0 to 1 are drawn on that whole scale, so that charts can be compared."""
    known = [cell for cell in cells if cell is not None]
    low, high = min([0, *known]), max([1, *known])
    scale = length / (high - low)
    zero = -low * scale
    marks = _row_headings(axes, _BAR_PITCH)
    if len(axes) == 1:
        marks[0] = Text(-7j, _on_axis(axes[0].name, axes[0]), anchor=0)
    for row, cell in enumerate(cells):
        top, height = 1j * (row * _BAR_PITCH + 1.5), 1j * (_BAR_PITCH - 3)
        if cell is not None:
            marks.append(rectangle(top, length + height, Style(None, Colour.MUTED, opacity=0.12)))
            marks.append(rectangle(top + zero, cell * scale + height, Style(None, Colour.BAR)))
        at, colour = (4, Colour.MUTED) if cell is None else (length + 4, Colour.INK)
        marks.append(Text(at + top + height / 2, _shown(cell), SMALL, 0, colour))
    marks.append(polyline([zero, complex(zero, len(cells) * _BAR_PITCH)], RULE))
    axis = plots.Scale("", Fraction(low), Fraction(high))
    return Scene(marks + plots.horizontal_axis(axis, 1j * (len(cells) * _BAR_PITCH + 1), length))


def whiskers(axes: Sequence[Axis], estimates: plots.Cells, caption: str) -> Scene:
    """A dot and a whisker for each cell, on a scale that shows 0."""
    scale, bottom = plots.scale_of(estimates), 1j * (len(estimates) * _BAR_PITCH + 1)
    margin = (scale.high - scale.low) / 20
    scale = plots.Scale("", scale.low - margin if scale.low < 0 else scale.low, scale.high + margin)
    zero = BAR_LENGTH * scale.share(0)
    marks = [*_row_headings(axes, _BAR_PITCH), *plots.horizontal_axis(scale, bottom, BAR_LENGTH)]
    marks += [
        polyline([zero, zero + bottom], RULE),
        Text(BAR_LENGTH / 2 - 6j, caption, SMALL, 0.5, Colour.MUTED),
    ]
    for row, numbers in enumerate(estimates.tolist()):
        level = 1j * (row + 0.5) * _BAR_PITCH
        cell, low, high = (None if isnan(number) else number for number in numbers)
        text = _shown(cell)
        if low is not None and high is not None:
            marks += plots.whisker(*(level + BAR_LENGTH * scale.share(end) for end in (low, high)))
            text += f"  ({_shown(low)} to {_shown(high)})"
        if cell is not None:
            marks.append(Ellipse(level + BAR_LENGTH * scale.share(cell), 2 + 2j, Style(None, Colour.MADE)))
        marks.append(
            Text(level + BAR_LENGTH + 4, text, SMALL, 0, Colour.MUTED if cell is None else Colour.INK)
        )
    return Scene(marks)


def heat_map(down: Sequence[Axis], across: Sequence[Axis], cells: Sequence[Cell]) -> Scene:
    columns = outcome_count(across)
    headings = [list(_runs(across, level)) for level in range(len(across))]
    widths = [lettering.width(_shown(cell), SMALL) for cell in cells]
    widths += [lettering.width(outcome, SMALL) / span for runs in headings for outcome, _, span in runs]
    size = complex(max(*widths, 20) + 8, _CELL_HEIGHT)
    marks = _row_headings(down, size.imag)
    for level, runs in enumerate(headings):
        y = -6j - 12j * (len(across) - 1 - level)
        at, anchor = (columns * size.real + 5, 0) if len(across) > 1 else (columns * size.real / 2 - 11j, 0.5)
        marks.append(Text(at + y, _on_axis(across[level].name, across[level]), SMALL, anchor, Colour.MUTED))
        for outcome, start, span in runs:
            left, right = start * size.real + y, (start + span) * size.real + y
            marks.append(Text((left + right) / 2, outcome, SMALL))
            if span > 1:
                marks.append(polyline([left + 3 + 5.5j, right - 3 + 5.5j], RULE))
    largest = max([abs(cell) for cell in cells if cell], default=1)
    for index, cell in enumerate(cells):
        corner = complex(index % columns * size.real, index // columns * size.imag)
        fill = None if cell is None else Colour.BAR if cell >= 0 else Colour.MATCHED
        marks.append(rectangle(corner, size, RULE._replace(fill=fill, opacity=abs(cell or 0) / largest)))
        colour = Colour.MUTED if cell is None else Colour.INK
        marks.append(Text(corner + size / 2, _shown(cell), SMALL, colour=colour))
    return Scene(marks)


def normal_curve(name: str, mean: float, deviation: float) -> Scene:
    """A bell over 3.5 standard deviations each way, or a spike where there is no spread."""
    unit, height = _CURVE_SIZE.real / 7, -1j * _CURVE_SIZE.imag
    caption = f"{short_line(name)}: mean {_shown(mean)}, sd {_shown(deviation)}"
    marks: list[Mark] = [Text(height - 10j, caption)]
    if deviation:
        bell = [z * unit + height * exp(-z * z / 2) for z in (step / 14 for step in range(-49, 50))]
        marks.append(polyline([-3.5 * unit, *bell, 3.5 * unit], Style(None, Colour.BAR, opacity=0.4), True))
        marks.append(polyline(bell, Style(Colour.MADE, thickness=1)))
    else:
        marks.append(polyline([0j, height], Style(Colour.MADE, thickness=1.5)))
    marks.append(polyline([-3.5 * unit, 3.5 * unit], RULE))
    for z in (-2, 0, 2) if deviation else (0,):
        marks.append(polyline([z * unit, z * unit + 3j], RULE))
        marks.append(Text(z * unit + 9j, _shown(mean + z * deviation), SMALL))
    return Scene(marks)


def _shown(cell: Cell) -> str:
    """Three digits; more where they would pass a number off as 1."""
    if cell is None:
        return "undefined"
    text = f"{cell + 0.0:.{3 if abs(cell) < 999 else 6}g}"
    return (f"{cell:.10g}" if text == "1" else text).replace("-", "−")


def short_line(text: str) -> str:
    return lettering.one_line(text, 40)


def _on_axis(text: str, axis: Axis) -> str:
    """An axis that stands for several wires has room for each."""
    return lettering.one_line(text, 40 * len(axis.name.split(", ")))


def _runs(axes: Sequence[Axis], level: int) -> Iterator[tuple[str, int, int]]:
    """The headings of one of several nested axes: an outcome, its first row, and the rows that it spans."""
    start = 0
    for key, run in groupby(product(*(outcomes for _, outcomes in axes)), key=lambda row: row[: level + 1]):
        span = len(list(run))
        yield _on_axis(key[level], axes[level]), start, span
        start += span


def _row_headings(axes: Sequence[Axis], pitch: float) -> list[Mark]:
    """A column of outcomes for each axis, under its name, to the left of the origin."""
    marks: list[Mark] = []
    right = -5.0
    for level in reversed(range(len(axes))):
        texts = [Text(complex(right, -6), _on_axis(axes[level].name, axes[level]), SMALL, 1, Colour.MUTED)]
        for outcome, start, _ in _runs(axes, level):
            texts.append(Text(complex(right, (start + 0.5) * pitch), outcome, SMALL, 1))
        marks += texts
        right -= max(lettering.width(text.line, SMALL) for text in texts) + 8
    return marks
