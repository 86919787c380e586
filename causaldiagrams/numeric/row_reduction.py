"""Sparse Gauss-Jordan elimination, and the ranks and inverses of exact arrays (dtype object)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.weights import Array

Row: TypeAlias = dict[int, Any]  # the entries that are not zero, by column


def fractions(numbers: ArrayLike) -> Array:
    """The same numbers, each as a `Fraction`."""
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(np.asarray(numbers, object)), object)


def integers(numbers: Array) -> tuple[Array, int]:
    """Numerators over a common denominator, on which arithmetic is many times faster."""
    denominator = math.lcm(*{number.denominator for number in numbers.flat})
    numerators = [number.numerator * (denominator // number.denominator) for number in numbers.flat]
    return np.array(numerators, object).reshape(numbers.shape), denominator


def sparse(vector: Array) -> Row:
    return {column: entry for column, entry in enumerate(vector.tolist()) if entry}


class Echelon:
    """Sparse equations in `unknowns` unknowns, kept in reduced form. Later columns are right-hand sides.

    Arithmetic is exact unless there is a `tolerance`, below which an entry counts as zero. The pivot of a row
    is then its largest entry, and otherwise the column that `choose_pivot` takes.
    """

    def __init__(
        self, unknowns: int, tolerance: float = 0, choose_pivot: Callable[[list[int]], int] = min
    ) -> None:
        self.unknowns, self.tolerance, self._choose_pivot = unknowns, tolerance, choose_pivot
        self.rows: dict[int, Row] = {}  # by pivot

    @property
    def full(self) -> bool:
        return len(self.rows) == self.unknowns

    def remainder(self, equation: Mapping[int, Any]) -> Row:
        """The equation less the multiples of the rows that clear its entries at their pivots."""
        row = dict(equation)
        for column in equation:
            if column in self.rows:
                self._clear(row, column, self.rows[column])
        return row

    def add(self, equation: Mapping[int, Any]) -> bool:
        """Add an equation, unless its left-hand side follows from those so far. Says whether it did."""
        row, tolerance = self.remainder(equation), self.tolerance
        left = [
            at for at in row if at < self.unknowns and (abs(row[at]) > tolerance if tolerance else row[at])
        ]
        if not left:
            return False
        pivot = max(left, key=lambda column: abs(row[column])) if tolerance else self._choose_pivot(left)
        lead = Fraction(1) * row[pivot]  # so that integers divide exactly
        if _is_long(lead):
            exact_cost.pay_for_results([lead, *row.values()] * 2)
        row = {column: entry / lead for column, entry in row.items()}
        for other in self.rows.values():
            self._clear(other, pivot, row)
        self.rows[pivot] = row
        return True

    def fixes(self, unknown: int) -> bool:
        """Whether the equations leave this unknown only one value."""
        return unknown in self.rows and sum(column < self.unknowns for column in self.rows[unknown]) == 1

    def kernel(self) -> Array:
        """A matrix whose columns are a basis of the solutions with right-hand side 0."""
        free = [column for column in range(self.unknowns) if column not in self.rows]
        basis = np.eye(self.unknowns, dtype=object)[:, free]
        for pivot, row in self.rows.items():
            basis[pivot] = [-row.get(column, 0) for column in free]
        return basis

    def _clear(self, row: Row, pivot: int, pivot_row: Row) -> None:
        if factor := row.get(pivot):
            if _is_long(factor):
                exact_cost.pay_for_results([factor, *pivot_row.values(), *row.values()] * 2)
            for column, entry in pivot_row.items():
                row[column] = difference = row.get(column, 0) - factor * entry
                if not difference or self.tolerance and abs(difference) <= self.tolerance:
                    del row[column]


def _is_long(entry: object) -> bool:
    return isinstance(entry, int | Fraction) and exact_cost.bits(entry) > exact_cost.SHORT_BITS


@exact_cost.metered()
def span(vectors: Iterable[Array], length: int) -> Echelon:
    """The span of exact vectors. Any entries past `length` are right-hand sides."""
    echelon = Echelon(length)
    for vector in vectors:
        if echelon.add(sparse(vector)) and echelon.full:
            break
    return echelon


def rank(matrix: Array) -> int:
    return len(span(matrix, matrix.shape[1]).rows)


def spans(vectors: Array) -> bool:
    return span(vectors, vectors.shape[1]).full


def left_inverse(matrix: Array) -> Array | None:
    """An exact matrix `inverse` for which `inverse @ matrix` is the identity, if there is one."""
    rows, columns = matrix.shape
    echelon = span(np.hstack([matrix, np.eye(rows, dtype=object)]), columns)
    if not echelon.full:
        return None
    solved = [echelon.rows[column] for column in range(columns)]
    return np.array([[row.get(columns + position, 0) for position in range(rows)] for row in solved], object)
