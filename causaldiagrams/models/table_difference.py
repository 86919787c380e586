"""Where two tables differ, in words."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Protocol

import numpy as np

from causaldiagrams.models.grids import Cell, describe
from causaldiagrams.models.outcomes import meaning
from causaldiagrams.models.value import DEPENDS_ON_PARAMETERS, Axis, Difference, show_position
from causaldiagrams.numeric import scalars
from causaldiagrams.numeric.scalars import RationalFunction
from causaldiagrams.numeric.weights import Array, Weights


class Tabulated(Protocol):
    """What is read here of a `Table`, whose module imports this one."""

    inputs: tuple[Axis, ...]
    outputs: tuple[Axis, ...]
    weights: Weights
    exact: bool
    reasons: tuple[str, ...]

    def cell(self, row: int, column: int) -> Cell: ...


def aligned(left: Tabulated, right: Tabulated) -> Weights | Difference:
    """The weights of `right` with its outcomes in the order of `left`, or why the two do not match."""
    if left.weights.shape != right.weights.shape:
        shapes = [" by ".join(map(str, table.weights.shape)) for table in (left, right)]
        return Difference(f"the left is a table of {shapes[0]}, and the right one of {shapes[1]}")
    axes, others = left.inputs + left.outputs, right.inputs + right.outputs
    if axes == others or len(axes) != len(others) or len(left.inputs) != len(right.inputs):
        return right.weights
    for axis, other in zip(axes, others, strict=True):
        if _places(axis, other) is None:
            first, second = ", ".join(axis.outcomes), ", ".join(other.outcomes)
            return Difference(
                f"`{axis.name}` has the outcomes {first} on the left, and {second} on the right"
            )
    return right.weights.rearranged(
        _order_of(left.inputs, right.inputs), _order_of(left.outputs, right.outputs)
    )


def first_difference(left: Tabulated, right: Tabulated, tolerance: Fraction | float) -> Difference | None:
    """Of tables that are aligned. A cell that surely differs comes before one that may."""
    undefined = np.zeros(left.weights.shape, bool)
    for mask in left.weights.undefined, right.weights.undefined:
        if mask is not None:
            undefined |= mask
    apart, unknown = _apart(left, right, tolerance)
    for mask, is_open in (apart & ~undefined, False), (undefined | unknown, True):
        if mask.any():
            row, column = divmod(int(mask.argmax()), mask.shape[1])
            message = _contrast(left, right, row, column)
            if is_open and not undefined[row, column]:
                message += f"; {DEPENDS_ON_PARAMETERS}"
            elif is_open:
                message = "; ".join(dict.fromkeys([message, *left.reasons, *right.reasons]))
            return Difference(message, is_open, (left.cell(row, column), right.cell(row, column)))
    return None


def _apart(left: Tabulated, right: Tabulated, tolerance: Fraction | float) -> tuple[Array, Array | bool]:
    """Which cells differ by more than `tolerance`, and for which that depends on the parameters."""
    first, second = left.weights, right.weights
    if not ((left.exact and right.exact) or first.parameters or second.parameters):
        return abs(first.floats - second.floats) > scalars.to_float(Fraction(tolerance)), False
    if not tolerance:
        return first.exact != second.exact, False
    gaps: Array = first.exact - second.exact
    varies = np.array([isinstance(gap, RationalFunction) for gap in gaps.flat], bool).reshape(gaps.shape)
    gaps[varies] = 0
    return abs(gaps) > np.array(tolerance, object), varies


def _contrast(left: Tabulated, right: Tabulated, row: int, column: int) -> str:
    start = f"on {show_position(left.inputs, row)}, " if left.inputs else ""
    images = _image(left, row), _image(right, row)
    if left.outputs and None not in images:
        first, second = (show_position(left.outputs, image or 0) for image in images)
        return f"{start}the left gives {first} and the right gives {second}"
    first, second = describe(left.cell(row, column)), describe(right.cell(row, column))
    if not left.outputs:
        return f"{start}the left is {first} and the right is {second}"
    output = show_position(left.outputs, column)
    return f"{start}the weight of {output} is {first} on the left and {second} on the right"


def _image(table: Tabulated, row: int) -> int | None:
    """The column that the row gives for certain, if there is one."""
    columns = np.flatnonzero(table.weights.support[row]).tolist()
    is_whole = len(columns) == 1 and not table.weights.undefined_rows()[row]
    return columns[0] if is_whole and table.cell(row, columns[0]) == 1 else None


def _places(wanted: Axis, axis: Axis) -> list[int] | None:
    """Where each outcome of `wanted` is in `axis`, if they have the same outcomes."""
    for key in str, meaning:
        position = {key(outcome): index for index, outcome in enumerate(axis.outcomes)}
        places = [position.get(key(outcome), -1) for outcome in wanted.outcomes]
        if sorted(places) == list(range(len(axis.outcomes))):
            return places
    return None


def _order_of(wanted: Sequence[Axis], axes: Sequence[Axis]) -> Array:
    """Where each row or column over the `wanted` axes is over `axes`, which are in another order."""
    return flat_positions(axes, [_places(*pair) or [] for pair in zip(wanted, axes, strict=True)])


def flat_positions(axes: Sequence[Axis], choices: Sequence[Sequence[int]]) -> Array:
    """The row or column over `axes` of each way to take one of the `choices` of every axis."""
    positions = np.zeros(1, np.intp)
    for axis, chosen in zip(axes, choices, strict=True):
        positions = np.add.outer(positions * len(axis.outcomes), np.array(chosen, np.intp)).ravel()
    return positions
