"""Merging outcomes until a table is small enough to chart. Only the cells of outputs can be added up."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from causaldiagrams.base.numerals import as_number
from causaldiagrams.models.value import Axis, outcomes_at
from causaldiagrams.render import scales
from causaldiagrams.render.plots import Cells


class Matrix(NamedTuple):
    """A row for each choice of inputs, and a column for each of outputs. NaN is undefined."""

    inputs: list[Axis]
    outputs: list[Axis]
    cells: Cells

    @property
    def axes(self) -> list[Axis]:
        return self.inputs + self.outputs


def outcome_count(axes: Sequence[Axis]) -> int:
    return prod(len(outcomes) for _, outcomes in axes)


def numbers(axis: Axis) -> list[Fraction] | None:
    """The outcomes as numbers, if each is one that an axis can show and they are not all the same."""
    found = [number for number in map(as_number, axis.outcomes) if number is not None and abs(number) < 1e300]
    return found if len(found) == len(axis.outcomes) and len(set(map(float, found))) > 1 else None


def binned(matrix: Matrix, position: int, bins: scales.Bins) -> Matrix:
    """The matrix with the outcomes of one output, at `position` among all axes, added up in bins."""
    axes = matrix.axes
    cells = matrix.cells.reshape(outcome_count(axes[:position]), len(bins.members), -1)
    totals = np.zeros((cells.shape[0], len(bins.edges) - 1, cells.shape[2]))
    np.add.at(totals.swapaxes(0, 1), bins.members, cells.swapaxes(0, 1))
    labels = [f"[{low}, {high})" for low, high in pairwise(map(scales.shown, bins.edges))]
    axes[position] = Axis(axes[position].name, tuple(labels))
    return Matrix(matrix.inputs, axes[len(matrix.inputs) :], totals.reshape(len(matrix.cells), -1))


def largest_columns(matrix: Matrix, count: int) -> Matrix:
    """The matrix with `count` columns: the largest first, and last the total of all others."""
    order = np.argsort(-np.nansum(abs(matrix.cells), axis=0), kind="stable")
    kept, others = order[: count - 1], order[count - 1 :]
    labels = [", ".join(outcomes_at(matrix.outputs, column)) for column in kept.tolist()]
    output = Axis(", ".join(name for name, _ in matrix.outputs), (*labels, f"({len(others):,} others)"))
    cells = np.column_stack([matrix.cells[:, kept], matrix.cells[:, others].sum(axis=1)])
    return Matrix(matrix.inputs, [output], cells)
