"""Figures of results: bar charts, heat maps and normal curves, and the choice of a chart that can be read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby, pairwise, product
from math import ceil, exp, isnan, nan, sqrt
from typing import Protocol, TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.base.names import without_backticks
from causaldiagrams.models.value import Axis, outcomes_at
from causaldiagrams.render import coarsening, lettering, plots, scales
from causaldiagrams.render.coarsening import Matrix, outcome_count
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.lettering import SMALL
from causaldiagrams.render.plots import RULE
from causaldiagrams.render.scene import (
    Colour,
    Ellipse,
    Mark,
    Scene,
    Style,
    Text,
    label,
    polyline,
    rectangle,
    stacked,
)

Cell: TypeAlias = float | None  # None is undefined

_MOST_BARS = 32  # a longer joint distribution is a heat map, and a longer numeric variable gets an axis
_MOST_ROWS, _MOST_COLUMNS, _MOST_WIDTH = 100, 32, 1000.0  # of a chart that has a label for each cell
_MOST_PANELS = 24
_MOST_BINS, _MOST_LABELLED_BINS, _MOST_KEPT = 40, 12, 20
_LARGEST = 2000  # points along either side of a figure
_BAR_LENGTH, _SHORT_BAR_LENGTH, _BAR_PITCH = 150.0, 70.0, 12.0
_CELL_HEIGHT = 16.0
_CURVE_SIZE = 150 + 55j


class Chartable(Protocol):
    """What a chart needs of a result: a row for each choice of inputs, and a column for each of outputs."""

    @property
    def inputs(self) -> Sequence[Axis]: ...
    @property
    def outputs(self) -> Sequence[Axis]: ...
    @property
    def rows(self) -> Sequence[Sequence[object]]: ...


def draw_table(table: Chartable, title: str = "") -> Figure:
    """Bars for one row or one column of numbers, and otherwise a heat map; a summary if that is too large."""
    _require_small([table])
    return Figure(title or "A chart", lambda: _finished(title, _chart(table, _BAR_LENGTH)))


def draw_marginals(tables: Mapping[str, Chartable], title: str = "") -> Figure:
    """A small chart for each variable."""
    _require_small(list(tables.values()))

    def draw() -> Scene:
        return _finished(title, _grid([_chart(table, _SHORT_BAR_LENGTH) for table in tables.values()]))

    return Figure(title or "A chart for each variable", draw)


def draw_intervals(
    panels: Sequence[tuple[Sequence[Axis], plots.Cells]], caption: str, title: str = ""
) -> Figure:
    """Each panel has a scale of its own, and a row for each cell: the estimate and its interval's ends."""
    limits.require(len(panels), limits.CHARTED_VARIABLES, "variables in one chart")

    def draw() -> Scene:
        return _finished(title, _grid([_estimates(*panel, caption) for panel in panels]))

    return Figure(title or "Estimates with intervals", draw)


def draw_normals(normals: Mapping[str, tuple[float, float]], title: str = "") -> Figure:
    """The density of each variable, given its mean and standard deviation."""
    limits.require(len(normals), limits.CHARTED_VARIABLES, "variables in one chart")

    def draw() -> Scene:
        return _finished(title, _grid([_curve(name, *normal) for name, normal in normals.items()]))

    return Figure(title or "A normal density for each variable", draw)


def _require_small(tables: Sequence[Chartable]) -> None:
    cells = sum(outcome_count([*table.inputs, *table.outputs]) for table in tables)
    limits.require(cells, limits.CHARTED_CELLS, "cells in the tables of one chart")
    limits.require(len(tables), limits.CHARTED_VARIABLES, "variables in one chart")


def _cell(value: object) -> float:
    if value is None:
        return nan
    if not isinstance(value, int | float | Fraction):
        raise InputError("a value with parameters in it cannot be plotted", hint="print it instead")
    if not -1e300 < value < 1e300:
        raise InputError("a number here is too large to plot", hint="print it instead")
    return float(value)


def _shown(cell: Cell) -> str:
    """Three digits; more where they would pass a number off as 1."""
    if cell is None:
        return "undefined"
    text = f"{cell + 0.0:.{3 if abs(cell) < 999 else 6}g}"
    return (f"{cell:.10g}" if text == "1" else text).replace("-", "−")


def _one_line(text: str) -> str:
    return lettering.one_line(text, 40)


def _on_axis(text: str, axis: Axis) -> str:
    """An axis that stands for several wires has room for each."""
    return lettering.one_line(text, 40 * len(axis[0].split(", ")))


def _finished(title: str, scene: Scene) -> Scene:
    if max(scene.size.real, scene.size.imag) > _LARGEST:
        raise _unreadable("this chart would be too large to read", "draw fewer variables")
    heading = lettering.wrap(without_backticks(title), 70)
    return stacked([Scene(label(0j, heading)), scene], 9, 0.5) if title else scene


def _unreadable(message: str, remedy: str) -> LimitError:
    return LimitError(message, hint=f"{remedy}, or print the numbers instead")


def _chart(table: Chartable, bar_length: float) -> Scene:
    """The first that fits of: numeric axes, every cell, bins as outcomes, and the largest outcomes."""
    cells = np.array([[_cell(value) for value in row] for row in table.rows])
    if not cells.size:
        return Scene([Text(0j, "no outcomes", SMALL, colour=Colour.MUTED)])
    matrix = Matrix(list(map(Axis._make, table.inputs)), list(map(Axis._make, table.outputs)), cells)
    long = {
        position: values
        for position, axis in enumerate(matrix.axes)
        if len(axis[1]) > _MOST_BARS and (values := coarsening.numbers(axis))
    }
    others = [axis for position, axis in enumerate(matrix.axes) if position not in long]
    if len(long) in (1, 2) and outcome_count(others) <= _MOST_PANELS:
        return _grid(_panels(matrix, long, others))
    if len(cells) > _MOST_ROWS:
        names = _one_line(", ".join(name for name, _ in matrix.inputs))
        message = f"a chart with a row for each of the {len(cells):,} outcomes of `{names}` could not be read"
        raise _unreadable(message, f"fix or group outcomes to leave at most {_MOST_ROWS} rows")
    for position, values in long.items():
        if position >= len(matrix.inputs):
            matrix = coarsening.binned(matrix, position, scales.bins(values, _MOST_LABELLED_BINS))
    scene = _labelled(matrix, bar_length)
    for count in range(min(_MOST_KEPT, matrix.cells.shape[1] - 1), 1, -1):
        scene = scene or _labelled(coarsening.largest_columns(matrix, count), bar_length)
    if not scene:
        raise _unreadable("this chart would be too wide to read", "draw fewer variables")
    return scene


def _panels(matrix: Matrix, long: Mapping[int, list[Fraction]], others: Sequence[Axis]) -> list[Scene]:
    """A plot along the long axes for each choice of the others, all on one scale."""
    intervals, is_binned = [], False
    for position, values in long.items():
        name = _one_line(matrix.axes[position][0])
        if is_binned := position >= len(matrix.inputs):
            bins = scales.bins(values, _MOST_BINS)
            matrix = coarsening.binned(matrix, position, bins)
            intervals.append(plots.Intervals(name, list(pairwise(bins.edges))))
        else:
            intervals.append(plots.Intervals(name, scales.intervals_around(values)))
    limits.require(matrix.cells.size, limits.DRAWN_CELLS, "points or shaded cells in one chart")
    sizes = {position: len(outcomes) for position, (_, outcomes) in enumerate(matrix.axes)}
    positions = [position for position, size in sizes.items() if size > 1 or position in long]
    cells = matrix.cells.reshape([sizes[position] for position in positions])
    cells = np.moveaxis(cells, [positions.index(position) for position in long], range(-len(long), 0))
    scale = plots.scale_of(cells, "total in each bin" if is_binned else "")
    scenes = []
    for number, panel in enumerate(cells.reshape(-1, *cells.shape[-len(long) :])):
        outcomes = zip(others, outcomes_at(others, number), strict=True)
        caption = lettering.one_line(", ".join(f"{name} = {outcome}" for (name, _), outcome in outcomes), 70)
        if len(intervals) == 2:
            scenes.append(plots.shaded_grid(intervals[0], intervals[1], panel, scale, caption))
        elif is_binned:
            scenes.append(plots.histogram(intervals[0], panel, scale, caption))
        else:
            scenes.append(plots.points(name, values, panel, scale, caption))
    return scenes


def _labelled(matrix: Matrix, bar_length: float) -> Scene | None:
    """Bars or a heat map that print the number in each cell, or None if there is no room."""
    down, across, size = matrix.inputs, matrix.outputs, matrix.cells.size
    if not down and len(across) > 1 and size > _MOST_BARS:
        down, across = across[: (len(across) + 1) // 2], across[(len(across) + 1) // 2 :]
    if size > (_MOST_ROWS * _MOST_COLUMNS if down else 2 * _MOST_BARS):
        return None
    cells = [None if isnan(cell) else cell for cell in matrix.cells.ravel().tolist()]
    if not (down and across):
        return _bars(down + across, cells, bar_length)
    by_column = [
        cell for start in range(outcome_count(across)) for cell in cells[start :: outcome_count(across)]
    ]
    for rows, columns, ordered in (down, across, cells), (across, down, by_column):
        if outcome_count(rows) <= _MOST_ROWS and outcome_count(columns) <= _MOST_COLUMNS:
            scene = _heat_map(rows, columns, ordered)
            if scene.size.real <= _MOST_WIDTH:
                return scene
    return None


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
        texts = [Text(complex(right, -6), _on_axis(axes[level][0], axes[level]), SMALL, 1, Colour.MUTED)]
        for outcome, start, _ in _runs(axes, level):
            texts.append(Text(complex(right, (start + 0.5) * pitch), outcome, SMALL, 1))
        marks += texts
        right -= max(lettering.width(text.line, SMALL) for text in texts) + 8
    return marks


def _bars(axes: Sequence[Axis], cells: Sequence[Cell], length: float) -> Scene:
    """Numbers from 0 to 1 are drawn on that whole scale, so that charts can be compared."""
    known = [cell for cell in cells if cell is not None]
    low, high = min([0, *known]), max([1, *known])
    scale = length / (high - low)
    zero = -low * scale
    marks = _row_headings(axes, _BAR_PITCH)
    if len(axes) == 1:
        marks[0] = Text(-7j, _on_axis(axes[0][0], axes[0]), anchor=0)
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


def _estimates(axes: Sequence[Axis], estimates: plots.Cells, caption: str) -> Scene:
    """A dot and a whisker for each cell, on a scale that shows 0."""
    if len(axes) == 1 and len(estimates) > _MOST_BARS and (values := coarsening.numbers(axes[0])):
        limits.require(len(values), limits.DRAWN_CELLS, "points or shaded cells in one chart")
        return plots.points_with_intervals(_one_line(axes[0].name), values, estimates, caption)
    if len(estimates) > _MOST_ROWS:
        message = f"a chart with an interval for each of {len(estimates):,} cells could not be read"
        raise _unreadable(message, "ask for a mean, or for an event such as `Y > 5`")
    scale, bottom = plots.scale_of(estimates), 1j * (len(estimates) * _BAR_PITCH + 1)
    margin = (scale.high - scale.low) / 20
    scale = plots.Scale("", scale.low - margin * (scale.low < 0), scale.high + margin)
    zero = _BAR_LENGTH * scale.share(0)
    marks = [*_row_headings(axes, _BAR_PITCH), *plots.horizontal_axis(scale, bottom, _BAR_LENGTH)]
    marks += [
        polyline([zero, zero + bottom], RULE),
        Text(_BAR_LENGTH / 2 - 6j, caption, SMALL, 0.5, Colour.MUTED),
    ]
    for row, numbers in enumerate(estimates.tolist()):
        level, (cell, low, high) = 1j * (row + 0.5) * _BAR_PITCH, [None if isnan(x) else x for x in numbers]
        text = _shown(cell)
        if low is not None and high is not None:
            marks += plots.whisker(*(level + _BAR_LENGTH * scale.share(end) for end in (low, high)))
            text += f"  ({_shown(low)} to {_shown(high)})"
        if cell is not None:
            marks.append(Ellipse(level + _BAR_LENGTH * scale.share(cell), 2 + 2j, Style(None, Colour.MADE)))
        marks.append(
            Text(level + _BAR_LENGTH + 4, text, SMALL, 0, Colour.MUTED if cell is None else Colour.INK)
        )
    return Scene(marks)


def _heat_map(down: Sequence[Axis], across: Sequence[Axis], cells: Sequence[Cell]) -> Scene:
    columns = outcome_count(across)
    headings = [list(_runs(across, level)) for level in range(len(across))]
    widths = [lettering.width(_shown(cell), SMALL) for cell in cells]
    widths += [lettering.width(outcome, SMALL) / span for runs in headings for outcome, _, span in runs]
    size = complex(max(*widths, 20) + 8, _CELL_HEIGHT)
    marks = _row_headings(down, size.imag)
    for level, runs in enumerate(headings):
        y = -6j - 12j * (len(across) - 1 - level)
        at, anchor = (columns * size.real + 5, 0) if len(across) > 1 else (columns * size.real / 2 - 11j, 0.5)
        marks.append(Text(at + y, _on_axis(across[level][0], across[level]), SMALL, anchor, Colour.MUTED))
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


def _curve(name: str, mean: float, deviation: float) -> Scene:
    """A bell over 3.5 standard deviations each way, or a spike where there is no spread."""
    unit, height = _CURVE_SIZE.real / 7, -1j * _CURVE_SIZE.imag
    caption = f"{_one_line(name)}: mean {_shown(mean)}, sd {_shown(deviation)}"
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


def _grid(scenes: Sequence[Scene]) -> Scene:
    """Scenes in reading order, on a page about as wide as it is tall. A column's origins are lined up."""
    if not scenes:
        return Scene([])
    shape = sum(scene.size.imag + 14 for scene in scenes) / sum(scene.size.real + 14 for scene in scenes)
    count = ceil(sqrt(len(scenes) * shape))
    origins, right = [], 0.0
    for column in (scenes[start::count] for start in range(count)):
        origins.append(right - min(scene.corner.real for scene in column))
        right = origins[-1] + max((scene.corner + scene.size).real for scene in column) + 14
    marks: list[Mark] = []
    top = 0.0
    for row in (scenes[start : start + count] for start in range(0, len(scenes), count)):
        for origin, scene in zip(origins, row, strict=False):
            marks += scene.placed(complex(origin + scene.corner.real, top))
        top += max(scene.size.imag for scene in row) + 14
    return Scene(marks)
