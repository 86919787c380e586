"""The value of a term or a query in a finite model."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from decimal import Context
from fractions import Fraction
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.base.numerals import as_number
from causaldiagrams.base.wording import counted
from causaldiagrams.diagram import show_type
from causaldiagrams.models import grids
from causaldiagrams.models.grids import Cell, Grid
from causaldiagrams.models.outcomes import find_outcome, spell
from causaldiagrams.models.table_difference import aligned, first_difference
from causaldiagrams.models.value import (
    Axis,
    Difference,
    Value,
    as_lists,
    show_position,
)
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.numeric.scalars import Exact, RationalFunction, Scalar
from causaldiagrams.numeric.weights import Array, Weights

if TYPE_CHECKING:
    import pandas
    import sympy
    from numpy.typing import DTypeLike

Entry: TypeAlias = "Fraction | float | sympy.Expr | None"  # a cell, as users get it
Operand: TypeAlias = "Table | Exact | float"

_NUMPY_AXES = 64
_MOST_COLUMNS = 8  # past this, a table has a line for each cell
_MOST_LINES = 2_000  # shown to people; JSON and CSV have every cell


class Table(Value):
    """A labelled matrix: a row for each choice of the inputs' outcomes, and likewise a column.

    A table with no wires is a scalar, and takes `+ - * /` and whole powers.
    """

    reasons: tuple[str, ...] = ()  # why some cells are undefined, and the way out

    def __init__(
        self, inputs: Sequence[Axis], outputs: Sequence[Axis], weights: Weights, exact: bool
    ) -> None:
        self.inputs = tuple(inputs)
        self.outputs = tuple(outputs)
        self.weights = weights
        self.exact = exact or bool(weights.parameters)

    def because(self, reasons: Iterable[str]) -> Table:
        """This table with more reasons for its undefined cells. If it has none, `reasons` is not read."""
        if self.weights.undefined is None:
            return self
        table = copy(self)
        table.reasons = tuple(dict.fromkeys([*self.reasons, *reasons]))
        return table

    @staticmethod
    def of_scalar(cell: Cell | int, exact: bool = True) -> Table:
        if isinstance(cell, float):
            if not np.isfinite(cell):
                raise scalars.too_large_for_floats()
            return Table((), (), Weights.from_floats(np.array([[cell]])), False)
        return Table((), (), Weights.of([cell or 0], 1, 1, np.array([[cell is None]])), exact)

    @property
    def array(self) -> Array:
        """Input axes, then output axes. An undefined cell is NaN, or among sympy's exact values, None."""
        weights = self.weights
        if not self.exact:
            return weights.floats_or_nan().reshape(self._shape())
        with exact_cost.displaying():
            matrix = np.fromiter(map(scalars.to_sympy, weights.exact.flat), object).reshape(weights.shape)
        if weights.undefined is not None:
            matrix[weights.undefined] = None
        return matrix.reshape(self._shape())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.array, dtype)

    @property
    def undefined(self) -> Array:
        """Which cells of `array` have no value."""
        mask = self.weights.undefined
        return np.zeros(self._shape(), bool) if mask is None else mask.reshape(self._shape())

    def _shape(self) -> list[int]:
        shape = [len(axis.outcomes) for axis in self.inputs + self.outputs]
        limits.require(len(shape), _NUMPY_AXES, "axes in one numpy array")
        return shape

    @cached_property
    def rows(self) -> list[list[Entry]]:
        """The matrix as lists. Exact numbers are Fractions, so only parameters need sympy."""
        return [list(map(_for_users, row)) for row in self.cells()]

    def cells(self, size: int | None = None) -> list[list[Cell]]:
        """The first `size` cells of the first `size` rows, or all."""
        matrix = (self.weights.exact if self.exact else self.weights.floats)[:size, :size]
        if self.weights.undefined is not None:
            matrix = np.where(self.weights.undefined[:size, :size], np.array(None), matrix)
        return matrix.tolist()  # type: ignore[no-any-return]

    def __getitem__(self, outcomes: object) -> Entry:
        """The cell for an outcome of each wire, inputs first: `table["yes", "low"]`."""
        axes, values = self.inputs + self.outputs, outcomes if isinstance(outcomes, tuple) else (outcomes,)
        if len(values) != len(axes):
            raise InputError(f"a table of type `{self._type()}` takes {counted(len(axes), 'outcome')}")
        position = 0
        for (name, known), value in zip(axes, values, strict=True):
            position = position * len(known) + find_outcome(name, known, spell(value, known))
        return _for_users(self.cell(*divmod(position, self.weights.shape[1])))

    __iter__ = None  # Python would otherwise take positions for outcomes

    def cell(self, row: int, column: int) -> Cell:
        if self.weights.undefined is not None and self.weights.undefined[row, column]:
            return None
        return (self.weights.exact if self.exact else self.weights.floats).item(row, column)  # type: ignore[no-any-return]

    @property
    def scalar(self) -> Entry:
        return _for_users(self.only_cell)

    @property
    def only_cell(self) -> Cell:
        if self.inputs or self.outputs:
            raise InputError(f"expected a scalar, but this is a table of type `{self._type()}`")
        return self.cell(0, 0)

    def _type(self) -> str:
        return " -> ".join(
            show_type(tuple(axis.name for axis in axes)) for axes in (self.inputs, self.outputs)
        )

    def in_floats(self) -> Table:
        if not self.exact:
            return self
        rounded = Table(self.inputs, self.outputs, self.weights, exact=False).because(self.reasons)
        return rounded.noted(self.notes, self.interval)

    @exact_cost.metered()
    def difference(self, other: Value, tolerance: Fraction | float = 0) -> Difference | None:
        if not isinstance(other, Table):
            raise InputError("a table can be compared only with a table")
        if isinstance(weights := aligned(self, other), Difference):
            return weights
        matched = Table(self.inputs, self.outputs, weights, other.exact).because(other.reasons)
        return first_difference(self, matched, tolerance)

    def __add__(self, other: Operand) -> Table:
        return _arithmetic(operator.add, self, other)

    def __sub__(self, other: Operand) -> Table:
        return _arithmetic(operator.sub, self, other)

    def __rsub__(self, other: Operand) -> Table:
        return _arithmetic(operator.sub, other, self)

    def __mul__(self, other: Operand) -> Table:
        return _arithmetic(operator.mul, self, other)

    def __truediv__(self, other: Operand) -> Table:
        return _arithmetic(operator.truediv, self, other)

    def __rtruediv__(self, other: Operand) -> Table:
        return _arithmetic(operator.truediv, other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Table:
        return 0 - self

    def __pow__(self, exponent: Operand) -> Table:
        times = _as_table(exponent)
        if self.only_cell is None or times.only_cell is None:
            return Table.of_scalar(None, self.exact).because(self.reasons + times.reasons)
        base, whole = self.weights.exact.item(), times.weights.exact.item()
        is_pole = not base and isinstance(whole, Fraction) and whole < 0
        return Table.of_scalar(None if is_pole else scalars.power(base, whole), self.exact)

    def __float__(self) -> float:
        cell = self.only_cell
        if cell is None:
            raise InputError("this value is undefined")
        return cell if isinstance(cell, float) else scalars.to_float(cell)

    def estimates(self) -> list[tuple[Sequence[Axis], Array]]:
        """Groups of cells that share a unit: their axes, and for each cell its value, `low` and `high`."""
        columns = [self.in_floats().array, self.low, self.high]
        return [(self.inputs + self.outputs, np.stack([column.ravel() for column in columns], axis=1))]

    def to_pandas(self) -> pandas.DataFrame:
        """A row per input and a column per output; with an interval, a row per cell. Numbers stay numbers."""
        import pandas

        def index(axes: Sequence[Axis]) -> pandas.Index | None:
            if len(axes) > 1:
                return pandas.MultiIndex.from_product(
                    list(map(_labels, axes)), names=[name for name, _ in axes]
                )
            return pandas.Index(_labels(axes[0]), name=axes[0].name) if axes else None

        if self.interval:
            columns = {"value": self.array.ravel(), "low": self.low.ravel(), "high": self.high.ravel()}
            return pandas.DataFrame(columns, index(self.inputs + self.outputs))
        return pandas.DataFrame(
            self.array.reshape(self.weights.shape), index(self.inputs), index(self.outputs)
        )

    @exact_cost.displaying()
    def as_json(self) -> dict[str, object]:
        rows: list[Any] = self.cells()
        if self.exact:
            rows = [[None if cell is None else scalars.sympy_text(cell) for cell in row] for row in rows]
        ends = {"low": self.low, "high": self.high} if self.interval else {}
        return {
            "inputs": [{"name": axis.name, "outcomes": list(axis.outcomes)} for axis in self.inputs],
            "outputs": [{"name": axis.name, "outcomes": list(axis.outcomes)} for axis in self.outputs],
            "rows": rows,
            **{key: as_lists(end.reshape(self.weights.shape)) for key, end in ends.items()},
            **({"reasons": list(self.reasons)} if self.reasons else {}),
            **self._estimation_json(),
        }

    def as_csv(self) -> str:
        """A line for each cell, with a column for each wire."""
        return grids.grid_as_csv(self._grid(by_cell=True))

    def as_latex(self) -> str:
        if not (self.inputs or self.outputs or self.interval):
            return grids.latex_cell(self.only_cell)
        return grids.grid_as_latex(self._grid())

    def as_html(self) -> str:
        grid = self._grid(_MOST_LINES)
        return grids.grid_as_html(grid, self._notes(grid.omitted))

    @exact_cost.displaying()
    def __repr__(self) -> str:
        if self.inputs or self.outputs:
            grid = self._grid(_MOST_LINES)
            return grids.grid_as_text(grid, self._notes(grid.omitted))
        if self.only_cell == 0 and self.weights.support.item():  # too small for floating point
            value = self.weights.exact.item()
            return f"{Context(prec=6).divide(value.numerator, value.denominator):e}"
        shown = grids.show_cell(self.only_cell)
        if self.interval and self.only_cell is not None:
            low, high = map(grids.show_cell, self.interval.limits()[0])
            shown += f" ({self.interval.title}: {low} to {high})"
        return "\n".join([*([] if self.reasons else [shown]), *self._notes()])

    def _grid(self, most_lines: int | None = None, by_cell: bool = False) -> Grid:
        """A line for each row where there are inputs and few columns, and otherwise a line for each cell."""
        count, columns = self.weights.shape
        rows: Iterable[list[Cell]] = self.cells(most_lines)
        if self.inputs and self.outputs and columns <= _MOST_COLUMNS and not (by_cell or self.interval):
            axes, titles = self.inputs, [show_position(self.outputs, at) for at in range(columns)]
        else:
            title = "probability" if not by_cell and self.outputs and _sums_to_one(self.weights) else "value"
            axes, titles, count = self.inputs + self.outputs, [title], count * columns
            rows = ([cell] for row in rows for cell in row)
            if self.interval:
                titles += ["low", "high"]
                rows = ([*row, *ends] for row, ends in zip(rows, self.interval.limits(), strict=False))
        labels = map(list, product(*[axis.outcomes for axis in axes]))
        lines = list(islice(zip(labels, rows, strict=True), most_lines))
        return Grid([axis.name for axis in axes] + titles, lines, count - len(lines))

    def _notes(self, omitted: int = 0) -> list[str]:
        notes = [f"... and {omitted:,} more lines, which JSON and CSV give"] if omitted else []
        if self.reasons:
            notes.append(f"{grids.UNDEFINED}: " + "\n  ".join(self.reasons))
        return notes + self._note_lines()


def _labels(axis: Axis) -> Sequence[object]:
    """The outcomes as numbers, if they all are and stay distinct."""
    numbers = [number for outcome in axis.outcomes if (number := as_number(outcome)) is not None]
    is_whole = all(number.denominator == 1 for number in numbers)
    labels = [int(number) if is_whole else scalars.to_float(number) for number in numbers]
    return labels if len(set(labels)) == len(axis.outcomes) else axis.outcomes


def _sums_to_one(weights: Weights) -> bool:
    """Whether each row that is defined does."""
    try:
        totals = (weights.exact if weights.parameters else weights.floats).sum(axis=1)
    except LimitError:
        return False
    totals = totals[~weights.undefined_rows()]
    return all(totals == 1 if weights.parameters else abs(totals - 1) < 1e-9)


def _for_users(cell: Cell) -> Entry:
    if not isinstance(cell, RationalFunction):
        return cell
    with exact_cost.displaying():
        return scalars.to_sympy(cell)


def _as_table(operand: Operand) -> Table:
    return operand if isinstance(operand, Table) else Table.of_scalar(operand)


def _arithmetic(operation: Callable[[Scalar, Scalar], Scalar], left: Operand, right: Operand) -> Table:
    """0 times an undefined value is 0, as in a contraction. A quotient by 0 is undefined."""
    tables = _as_table(left), _as_table(right)
    exact = all(table.exact for table in tables) or any(table.weights.parameters for table in tables)
    first, second = (None if table.only_cell is None else table.weights.exact.item() for table in tables)
    if operation is operator.mul and 0 in (first, second):
        return Table.of_scalar(0, exact)
    if first is None or second is None or (operation is operator.truediv and not second):
        return Table.of_scalar(None, exact).because(tables[0].reasons + tables[1].reasons)
    return Table.of_scalar(scalars.calculate(operation, first, second), exact)
