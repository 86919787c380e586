"""The value of a term or a query in Gauss."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from math import isinf
from typing import TYPE_CHECKING

import numpy as np

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.tex import escape_latex
from causaldiagrams.base.wording import counted
from causaldiagrams.models import grids
from causaldiagrams.models.gauss.affine import CONSTANT, Number, Terms, is_contradictory, row_reduced
from causaldiagrams.models.value import DEPENDS_ON_PARAMETERS, Axis, Difference, Value, as_lists
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.numeric.row_reduction import Echelon
from causaldiagrams.numeric.scalars import RationalFunction, Scalar
from causaldiagrams.numeric.weights import Array

if TYPE_CHECKING:
    import pandas


class Gaussian(Value):
    """Jointly normal outputs, whose means are affine in the inputs. An `Axis` here has no outcomes.

    In `means` and `support`, the keys number the inputs. The value is undefined unless each of `support`
    is 0. For `E(...)`, `covariances` is None.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        outputs: Sequence[str],
        means: Sequence[Terms],
        covariances: Sequence[Sequence[Number]] | None,
        support: Sequence[Terms],
        exact: bool,
    ) -> None:
        self.inputs = tuple(Axis(name, ()) for name in inputs)
        self.outputs = tuple(Axis(name, ()) for name in outputs)
        self.means, self.covariances, self.support, self.exact = means, covariances, support, exact

    @property
    def mean(self) -> Array:
        """The mean of each output where every input is 0."""
        return self.array[:, 0]

    @property
    def coefficients(self) -> Array:
        """What the means gain from the inputs: a row per input, a column per output."""
        return self.array[:, 1 : 1 + len(self.inputs)].T

    @property
    def covariance(self) -> Array:
        return self.array[:, 1 + len(self.inputs) :]

    @property
    @exact_cost.displaying()
    def array(self) -> Array:
        """A row per output: its mean's constant, a coefficient per input, then a covariance per output."""
        cells: Iterator[Number] = (cell for _, cells in self._wide_grid().lines for cell in cells)
        flat = np.fromiter(map(scalars.to_sympy, cells), object) if self.exact else np.fromiter(cells, float)
        return flat.reshape(len(self.outputs), len(self._header()) - 1)

    def estimates(self) -> list[tuple[Sequence[Axis], Array]]:
        """As for a `Table`. No two numbers here share a unit."""
        lines = self._grid().lines
        return [([Axis(name, (quantity,))], np.array([cells], float)) for (name, quantity), cells in lines]

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        if self.interval:
            header, lines, _ = self._grid()
            rows = [[*labels, *cells] for labels, cells in lines]
            return pandas.DataFrame(rows, columns=header).set_index(header[:2])
        return pandas.DataFrame(self.array, [axis.name for axis in self.outputs], self._header()[1:])

    def in_floats(self) -> Gaussian:
        def rounded(terms: Terms) -> Terms:
            return {key: number for key, value in terms.items() if (number := _as_float(value))}

        covariances = self.covariances and [list(map(_as_float, row)) for row in self.covariances]
        means, support = list(map(rounded, self.means)), list(map(rounded, self.support))
        return Gaussian(*self._names(), means, covariances, support, exact=False).noted(
            self.notes, self.interval
        )

    def with_numbers(self, rows: Sequence[Sequence[Scalar]]) -> Gaussian:
        """The value on these wires that has `rows` as its `array`, or as its matrix if it is a linear map."""
        inputs, outputs = len(self.inputs), len(self.outputs)
        width, is_mean = len(self._header()) - 1, self.covariances is None
        if (len(rows), len(rows[0])) == (inputs, outputs):
            zero = Fraction(0)
            rows = [[zero, *column, *[zero] * outputs] for column in zip(*rows, strict=True)]
        elif (len(rows), len(rows[0])) != (outputs, width):
            columns = ", ".join(self._header()[1:])
            raise InputError(
                f"in Gauss, this needs {counted(outputs, 'row')} of {width}",
                hint=f"give a row for each output, with its {columns}",
            )
        keys = CONSTANT, *range(inputs)
        means = [{key: cell for key, cell in zip(keys, row, strict=False) if cell} for row in rows]
        covariances = None if is_mean else [row[len(keys) :] for row in rows]
        if covariances and covariances != list(map(list, zip(*covariances, strict=True))):
            raise InputError("these covariances are not symmetric")
        return Gaussian(*self._names(), means, covariances, (), exact=True)

    def _names(self) -> tuple[list[str], list[str]]:
        return [axis.name for axis in self.inputs], [axis.name for axis in self.outputs]

    @exact_cost.metered()
    def difference(self, other: Value, tolerance: Fraction | float = 0) -> Difference | None:
        if not isinstance(other, Gaussian):
            raise InputError(
                "a real-valued term can be compared only with another", hint="`E(...)` gives a mean"
            )
        if len(self._header()) != len(other._header()) or len(self.outputs) != len(other.outputs):
            return Difference("the left and the right have different numbers of wires")
        support = [*self.support, *other.support]
        conditions = row_reduced(support)
        if is_contradictory(conditions.rows.values()):
            return Difference("the two sides are nowhere both defined", undefined=True)
        doubt = f"a side is {self._proviso(support)}" if support else ""
        pairs = zip(self._numbers(conditions), other._numbers(conditions), strict=True)
        for (what, left), (_, right) in pairs:
            gap = left - right
            if isinstance(gap, RationalFunction) or abs(gap) > tolerance:
                sides = (
                    f"{what} is {grids.describe(left)} on the left and {grids.describe(right)} on the right"
                )
                if not (tolerance and isinstance(gap, RationalFunction)):
                    return Difference(sides, cells=(left, right))
                doubt = doubt or f"{sides}; {DEPENDS_ON_PARAMETERS}"
        return Difference(doubt, undefined=True) if doubt else None

    def _numbers(self, conditions: Echelon) -> Iterator[tuple[str, Number]]:
        """Every number that fixes this value where the `conditions` are 0, with its name."""
        names = [axis.name for axis in self.outputs]
        for name, mean in zip(names, self.means, strict=True):
            constant, *factors = self._dense(conditions.remainder(mean))
            yield f"the {'constant in the ' if self.inputs else ''}mean of {name}", constant
            for axis, factor in zip(self.inputs, factors, strict=True):
                yield f"the coefficient of {axis.name} in the mean of {name}", factor
        if self.covariances is not None:
            for i, j in combinations_with_replacement(range(len(names)), 2):
                what = f"the covariance of {names[i]} and {names[j]}"
                if i == j:
                    what = f"the variance of {names[i]}"
                yield what, self.covariances[i][j]

    def _dense(self, terms: Terms) -> list[Number]:
        zero = Fraction(0) if self.exact else 0.0
        return [terms.get(key, zero) for key in (CONSTANT, *range(len(self.inputs)))]

    def _header(self) -> list[str]:
        factors = [f"coefficient of {axis.name}" for axis in self.inputs]
        spreads = [f"covariance with {axis.name}" for axis in self.outputs if self.covariances is not None]
        spreads = ["variance"] if len(spreads) == 1 else spreads
        return ["variable", "constant" if self.inputs else "mean", *factors, *spreads]

    def _grid(self) -> grids.Grid:
        """With an interval, each number has a line of its own."""
        wide = self._wide_grid()
        if not self.interval:
            return wide
        ends = iter(self.interval.limits())
        lines = [
            ([name, quantity], [cell, *next(ends)])
            for (name,), cells in wide.lines
            for quantity, cell in zip(wide.header[1:], cells, strict=True)
        ]
        return grids.Grid(["variable", "quantity", "value", "low", "high"], lines)

    def _wide_grid(self) -> grids.Grid:
        lines = [
            ([axis.name], [*self._dense(self.means[at]), *(self.covariances[at] if self.covariances else ())])
            for at, axis in enumerate(self.outputs)
        ]
        return grids.Grid(self._header(), lines)

    def _proviso(self, support: Sequence[Terms]) -> str:
        return "undefined unless " + " and ".join(f"{self._show(terms)} = 0" for terms in support)

    def _provisos(self) -> list[str]:
        return [self._proviso(self.support)] if self.support else []

    def _show(self, terms: Terms) -> str:
        """Such as "2 X - Y + 1/2"."""
        text = ""
        for key in sorted(terms, key=lambda key: (key == CONSTANT, key)):
            name = "" if key == CONSTANT else self.inputs[key].name
            factor = grids.show_cell(terms[key])
            if isinstance(terms[key], RationalFunction) and " " in factor and (name or text):
                factor = f"({factor})"
            size = factor.removeprefix("-")
            plus, minus = (" + ", " - ") if text else ("", "-")
            sign = plus if size == factor else minus
            text += sign + (name if name and size == "1" else f"{size} {name}".rstrip())
        return text or "0"

    @exact_cost.displaying()
    def as_json(self) -> dict[str, object]:
        def numbers(cells: Sequence[Number]) -> list[object]:
            return [scalars.sympy_text(cell) if self.exact else cell for cell in cells]

        columns = [self._dense(mean) for mean in self.means]
        constants, *rows = ([column[at] for column in columns] for at in range(len(self.inputs) + 1))
        return {
            "inputs": [{"name": axis.name, "outcomes": None} for axis in self.inputs],
            "outputs": [{"name": axis.name, "outcomes": None} for axis in self.outputs],
            "rows": list(map(numbers, rows)),
            "mean": numbers(constants),
            "covariance": None if self.covariances is None else list(map(numbers, self.covariances)),
            "support": [numbers(self._dense(terms)) for terms in self.support],
            **self._limits_json(),
            **self._estimation_json(),
        }

    def _limits_json(self) -> dict[str, object]:
        found: dict[str, object] = {}
        if not self.interval:
            return found
        for key, ends in ("low", self.low), ("high", self.high):
            constants, *rows = as_lists(ends.T)
            covariance = rows[len(self.inputs) :] or None
            found |= {
                key: rows[: len(self.inputs)],
                f"mean_{key}": constants,
                f"covariance_{key}": covariance,
            }
        return found

    def as_csv(self) -> str:
        return grids.grid_as_csv(self._grid()) + grids.csv_text([text] for text in self._provisos())

    def as_latex(self) -> str:
        return "\n\n".join([grids.grid_as_latex(self._grid()), *map(escape_latex, self._provisos())])

    def as_html(self) -> str:
        return grids.grid_as_html(self._grid(), self._provisos() + self._note_lines())

    @exact_cost.displaying()
    def __repr__(self) -> str:
        footer = self._provisos() + self._note_lines()
        if self.interval:
            return grids.grid_as_text(self._grid(), footer)
        if self.covariances is None:
            return "\n".join([*map(self._show, self.means), *footer])
        names = [axis.name for axis in self.outputs]
        lines = []
        for at, (name, mean) in enumerate(zip(names, self.means, strict=True)):
            label = f"{name}: " if len(names) > 1 else ""
            lines.append(
                f"{label}mean {self._show(mean)}, variance {grids.show_cell(self.covariances[at][at])}"
            )
        for at, row in enumerate(self.covariances):
            lines += [
                f"covariance of {names[at]} and {names[other]}: {grids.show_cell(row[other])}"
                for other in range(at + 1, len(row))
                if row[other]
            ]
        return "\n".join([*lines, *footer]) or "1"


def _as_float(number: Number) -> float:
    rounded = scalars.to_float(number)
    if isinf(rounded):
        raise scalars.too_large_for_floats()
    return rounded
