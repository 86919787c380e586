"""Matrices of weights, each with a floating-point form and an exact one that is worked out on demand."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, chain
from math import inf, prod
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causaldiagrams.base import limits
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.numeric.scalars import Exact, RationalFunction, parameters_of, to_float

Array: TypeAlias = NDArray[Any]

FEW_SUMMANDS = 100  # that Python adds or compares faster than numpy starts
_ROUNDING = 1e-14  # a sum this near to 1 may be exactly 1


class Weights:
    """An immutable matrix with a row per input and a column per output. An undefined cell holds 0."""

    shape: tuple[int, int]
    undefined: Array | None = None
    parameters: frozenset[str] = frozenset()
    digits: Sequence[str] | None = None  # the cells as a file spelt them
    unevenness = inf  # if finite, no cell is negative, and no row's sum in floats is further than this from 1
    _row_sums: Array | None = None

    @staticmethod
    def of(
        cells: Iterable[Exact] | Array, rows: int, columns: int, undefined: Array | None = None
    ) -> Weights:
        """From exact numbers, row after row."""
        limits.require(rows * columns, limits.EXACT_CELLS, "cells in one table of exact numbers")
        flat = cells.ravel().tolist() if isinstance(cells, np.ndarray) else cells
        scalars = (cell if isinstance(cell, Fraction | RationalFunction) else Fraction(cell) for cell in flat)
        return _Exact(np.fromiter(scalars, object).reshape(rows, columns)).except_for(undefined)

    @staticmethod
    def from_digits(cells: Sequence[str], rows: int, columns: int) -> Weights:
        return _Digits(cells, np.fromiter(map(float, cells), float, len(cells)).reshape(rows, columns))

    @staticmethod
    def each_from_digits(tables: Sequence[Sequence[str]], widths: Sequence[int]) -> list[Weights]:
        """Many tables that have cells and no signs, with as few calls of numpy as one takes."""
        heights = [len(cells) // width for cells, width in zip(tables, widths, strict=True)]
        starts = [0, *accumulate(map(len, tables))]
        flat = np.fromiter(map(float, chain.from_iterable(tables)), float, starts[-1])
        row_widths = np.repeat(widths, heights)
        sums = np.add.reduceat(flat, np.cumsum(row_widths) - row_widths)
        unevenness = np.maximum.reduceat(abs(sums - 1), np.cumsum(heights) - heights).tolist()
        return [
            _Digits(cells, flat[start : start + len(cells)].reshape(-1, width), furthest)
            for cells, start, width, furthest in zip(tables, starts, widths, unevenness, strict=False)
        ]

    @staticmethod
    def from_floats(matrix: Array, undefined: Array | None = None) -> Weights:
        """The exact value of a float is the shortest decimal that spells it."""
        return _Floats(matrix) if undefined is None else _Floats(matrix).except_for(undefined)

    @staticmethod
    def from_ratios(numerators: Array, denominators: ArrayLike) -> Weights:
        """From a matrix of integers, divided by integers that broadcast to it. Over 0 a cell is undefined."""
        return _Ratios(numerators, np.broadcast_to(denominators, numerators.shape))

    @staticmethod
    def from_function(images: Sequence[int] | Array, columns: int) -> Weights:
        """From the column that each row is sent to."""
        limits.require(len(images) * columns, limits.TABLE_CELLS, "cells in one table")
        matrix = np.zeros((len(images), columns))
        matrix[np.arange(len(images)), np.asarray(images, np.intp)] = 1
        return _Function(matrix)

    @cached_property
    def exact(self) -> Array:
        """The matrix of scalars."""
        limits.require(prod(self.shape), limits.EXACT_CELLS, "cells in one table of exact numbers")
        return np.fromiter(self._exact_cells(), object).reshape(self.shape)

    def _exact_cells(self) -> Iterable[Exact]:
        raise NotImplementedError

    @cached_property
    def floats(self) -> Array:
        return np.fromiter(map(to_float, self.exact.flat), float).reshape(self.shape)

    @property
    def row_sums(self) -> Array:
        """In floating point."""
        if self._row_sums is None:
            self._row_sums = np.add.reduce(self.floats, 1)
        return self._row_sums

    @cached_property
    def support(self) -> Array:
        """Where a cell is defined and is not 0."""
        return self.floats.astype(bool)

    @cached_property
    def is_normalised(self) -> bool:
        """Whether each row sums to exactly 1."""
        return self.undefined is None and all(scalars.total(row) == 1 for row in self.exact.tolist())

    def zeros(self) -> Array:
        """Where a cell is defined and is 0."""
        return ~self.support if self.undefined is None else ~(self.support | self.undefined)

    def floats_or_nan(self) -> Array:
        """A new matrix, with NaN in each undefined cell."""
        return self.floats.copy() if self.undefined is None else np.where(self.undefined, np.nan, self.floats)

    def undefined_rows(self) -> Array:
        """Which rows have an undefined cell."""
        return np.zeros(self.shape[0], bool) if self.undefined is None else np.asarray(self.undefined.any(1))

    def rescaled(self) -> Weights:
        """Each row divided by its sum, which is not 0. A row with an undefined cell is left as it is."""
        return _Rescaled(self)

    def reciprocal(self) -> Weights:
        """1 over each cell. It is undefined where this is 0 or undefined."""
        return _Derived(self, partial(_reciprocal, self.support), self.support, ~self.support)

    def rearranged(self, rows: Array, columns: Array) -> Weights:
        pick = itemgetter(np.ix_(rows, columns))
        return _Derived(
            self, pick, pick(self.support), None if self.undefined is None else pick(self.undefined)
        )

    def except_for(self, undefined: Array | None) -> Weights:
        """These weights, with more cells undefined. The mask has their size, or broadcasts to their shape."""
        if undefined is None or not undefined.any():
            return self
        mask = undefined.reshape(self.shape) if undefined.size == prod(self.shape) else undefined
        mask = mask if self.undefined is None else mask | self.undefined
        return _Derived(self, partial(_zeroed, mask), self.support & ~mask, mask)

    def _set_undefined(self, undefined: Array | None) -> None:
        if undefined is not None and undefined.any():
            self.undefined = np.broadcast_to(undefined, self.shape)


class _Exact(Weights):
    def __init__(self, matrix: Array) -> None:
        self.shape, self.exact = matrix.shape, matrix
        functions = (cell for cell in self.exact.flat if isinstance(cell, RationalFunction))
        self.parameters = frozenset().union(*map(parameters_of, functions))

    @cached_property
    def support(self) -> Array:
        return self.exact.astype(bool)


class _Floats(Weights):
    def __init__(self, matrix: Array) -> None:
        self.shape, self.floats = matrix.shape, matrix

    def _exact_cells(self) -> Iterable[Exact]:
        return _read(list(map(repr, np.nan_to_num(self.floats).ravel().tolist())))


class _Function(_Floats):
    is_normalised = True

    def _exact_cells(self) -> Iterable[Exact]:
        return map((Fraction(0), Fraction(1)).__getitem__, self.support.ravel().tolist())

    def rescaled(self) -> Weights:
        return self


class _Digits(Weights):
    digits: Sequence[str]

    def __init__(self, cells: Sequence[str], floats: Array, unevenness: float = inf) -> None:
        self.shape, self.digits = (len(floats), floats.shape[1]), cells
        self.floats, self.unevenness = floats, unevenness

    def _exact_cells(self) -> Iterable[Exact]:
        return _read(self.digits)


def _read(numerals: Sequence[str]) -> Iterable[Fraction]:
    values = {numeral: Fraction(numeral) for numeral in set(numerals)}
    return map(values.__getitem__, numerals)


class _Ratios(Weights):
    def __init__(self, numerators: Array, denominators: Array) -> None:
        self.shape = numerators.shape
        self._set_undefined(denominators == 0)
        if self.undefined is not None:
            numerators = np.where(self.undefined, 0, numerators)
            denominators = np.where(self.undefined, 1, denominators)
        self._numerators, self._denominators = numerators, denominators

    def _exact_cells(self) -> Iterable[Exact]:
        return map(Fraction, self._numerators.ravel().tolist(), self._denominators.ravel().tolist())

    @cached_property
    def floats(self) -> Array:
        return np.asarray(self._numerators / self._denominators, float)

    @cached_property
    def support(self) -> Array:
        return self._numerators.astype(bool)


class _Rescaled(Weights):
    def __init__(self, source: Weights) -> None:
        self._source = source
        self.shape, self.undefined, self.parameters = source.shape, source.undefined, source.parameters
        self.digits = source.digits
        self.is_normalised = True

    def _exact_cells(self) -> Iterable[Exact]:
        for row, is_partial in zip(self._source.exact.tolist(), self.undefined_rows(), strict=True):
            total = 1 if is_partial else scalars.total([*filter(None, row)])
            if total != 1 and isinstance(total, Fraction | int):
                exact_cost.pay_for_products(len(row), length := exact_cost.bits(total), length)
            yield from row if total == 1 else [cell / total for cell in row]

    @cached_property
    def floats(self) -> Array:
        matrix = self._source.floats
        if self._source.unevenness <= _ROUNDING:
            return matrix
        sums = self._source.row_sums
        if len(sums) <= FEW_SUMMANDS and all(abs(total - 1) <= _ROUNDING for total in sums.tolist()):
            return matrix
        uneven = abs(sums - 1) > _ROUNDING
        if self.undefined is not None:
            uneven &= ~self.undefined_rows()
        return matrix / np.where(uneven, sums, 1)[:, None] if np.count_nonzero(uneven) else matrix

    @cached_property
    def support(self) -> Array:
        return self._source.support

    def rescaled(self) -> Weights:
        return self


class _Derived(Weights):
    """Weights that `change` makes from others. It is applied on demand, to their floats or their scalars."""

    def __init__(
        self, source: Weights, change: Callable[[Array], Array], support: Array, undefined: Array | None
    ) -> None:
        self._source, self._change = source, change
        self.shape, self.parameters, self.support = support.shape, source.parameters, support
        self._set_undefined(undefined)

    def _exact_cells(self) -> Iterable[Exact]:
        return self._change(self._source.exact).flat

    @cached_property
    def floats(self) -> Array:
        return self._change(self._source.floats)


def _reciprocal(support: Array, matrix: Array) -> Array:
    return np.asarray(np.divide(1, matrix, out=_zeroed(~support, matrix), where=support))


def _zeroed(mask: Array, matrix: Array) -> Array:
    return np.where(mask, np.array(Fraction(0), matrix.dtype), matrix)
