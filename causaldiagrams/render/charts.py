"""Figures of results: the choice of a chart that can be read, among `labelled_charts` and `plots`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from math import ceil, isnan, nan, sqrt
from typing import Protocol

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.base.names import without_backticks
from causaldiagrams.models.value import Axis, outcomes_at
from causaldiagrams.render import coarsening, labelled_charts, lettering, plots, scales
from causaldiagrams.render.coarsening import Matrix, outcome_count
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.labelled_charts import BAR_LENGTH, short_line
from causaldiagrams.render.lettering import SMALL
from causaldiagrams.render.scene import (
    Colour,
    Mark,
    Scene,
    Text,
    label,
    stacked,
)

_MOST_BARS = 32  # a longer joint distribution is a heat map, and a longer numeric variable gets an axis
_MOST_ROWS, _MOST_COLUMNS, _MOST_WIDTH = 100, 32, 1000.0  # of a chart that has a label for each cell
_MOST_PANELS = 24
_MOST_BINS, _MOST_LABELLED_BINS, _MOST_KEPT = 40, 12, 20
_LARGEST = 2000  # points along either side of a figure
_SHORT_BAR_LENGTH = 70.0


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
    return Figure(title or "A chart", lambda: _finished(title, _chart(table, BAR_LENGTH)))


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
        return _finished(
            title, _grid([labelled_charts.normal_curve(name, *normal) for name, normal in normals.items()])
        )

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
        if len(axis.outcomes) > _MOST_BARS and (values := coarsening.numbers(axis))
    }
    others = [axis for position, axis in enumerate(matrix.axes) if position not in long]
    if len(long) in (1, 2) and outcome_count(others) <= _MOST_PANELS:
        return _grid(_panels(matrix, long, others))
    if len(cells) > _MOST_ROWS:
        names = short_line(", ".join(name for name, _ in matrix.inputs))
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
        name = short_line(matrix.axes[position].name)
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
        return labelled_charts.bars(down + across, cells, bar_length)
    width = outcome_count(across)
    by_column = [cell for start in range(width) for cell in cells[start::width]]
    for rows, columns, ordered in (down, across, cells), (across, down, by_column):
        if outcome_count(rows) <= _MOST_ROWS and outcome_count(columns) <= _MOST_COLUMNS:
            scene = labelled_charts.heat_map(rows, columns, ordered)
            if scene.size.real <= _MOST_WIDTH:
                return scene
    return None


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


def _estimates(axes: Sequence[Axis], estimates: plots.Cells, caption: str) -> Scene:
    """Along a numeric axis if there are many, and otherwise a row for each."""
    if len(axes) == 1 and len(estimates) > _MOST_BARS and (values := coarsening.numbers(axes[0])):
        limits.require(len(values), limits.DRAWN_CELLS, "points or shaded cells in one chart")
        return plots.points_with_intervals(short_line(axes[0].name), values, estimates, caption)
    if len(estimates) > _MOST_ROWS:
        message = f"a chart with an interval for each of {len(estimates):,} cells could not be read"
        raise _unreadable(message, "ask for a mean, or for an event such as `Y > 5`")
    return labelled_charts.whiskers(axes, estimates, caption)
