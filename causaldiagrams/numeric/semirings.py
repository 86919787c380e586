"""The semirings over which a plan is run. `exact_semirings.py` has the exact ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError
from causaldiagrams.numeric.plan import Costs
from causaldiagrams.numeric.products import FEW_CELLS, FEW_PRODUCTS, aligned, parts_of, sum_product
from causaldiagrams.numeric.scalars import too_large_for_floats
from causaldiagrams.numeric.weights import Array, Weights

_SMALLEST = 1e-300  # that plain floating point holds to full precision, with a margin
_ROUNDING = 2e-14  # relative, in a cell that is a product of some others
_CLEARLY = 1e-9  # relative, and far more than rounding
LEAST_TOTAL = 1e-150  # of products of probabilities, if underflow is to have changed nothing


class Semiring:
    """Plain floating point, and the base of the other semirings. In each, an array of zero bytes means 0."""

    costs = Costs(cell_bytes=8, slowness=1, few_products=FEW_PRODUCTS)
    dtype: np.dtype[Any] = np.dtype(float)

    def lift(self, weights: Weights) -> Array:
        return weights.floats

    def one(self) -> Array:
        return np.ones((), self.dtype)

    def indicator(self, size: int, outcomes: Sequence[int]) -> Array:
        vector = np.zeros(size, self.dtype)
        vector[list(outcomes)] = self.one()
        return vector

    def sum_product(self, arrays: Sequence[Array], formula: str, cells: int) -> Array:
        return sum_product(arrays, formula, cells)

    def times(self, left: Array, right: Array) -> Array:
        """The product of two vectors, cell by cell."""
        return left * right if self is FLOATS else self.sum_product([left, right], "a,a->a", len(left))

    def add(self, left: Array, right: Array) -> Array:
        return left + right

    def support(self, array: Array) -> Array:
        return array.astype(bool)

    def split(self, matrix: Array) -> tuple[Array, Array] | None:
        """A column and a row whose outer product is this matrix, which is not all 0, if there are such."""
        if (plain := self.as_floats(matrix)) is None:
            return None
        along, across = plain.item(0, 0) * plain.item(-1, -1), plain.item(0, -1) * plain.item(-1, 0)
        if abs(along - across) > _CLEARLY * abs(along):  # most matrices fail at their corners
            return None
        row, column = divmod(int(abs(plain).argmax()), plain.shape[1])
        scales = plain[:, column] / plain[row, column]
        if (abs(scales[:, None] * plain[row] - plain) > _ROUNDING * abs(plain)).any():
            return None
        return self.from_floats(scales), matrix[row]

    def as_floats(self, array: Array) -> Array | None:
        """The array in plain floating point, if arithmetic there means the same."""
        return array

    def from_floats(self, array: Array) -> Array:
        return array

    def row_sums(self, matrix: Array) -> Array:
        return np.add.reduce(matrix, 1, keepdims=True)

    def can_divide_by(self, totals: Array) -> bool:
        """Whether sums of products of probabilities are too large to have been changed by underflow."""
        return not len(totals) or min(totals.tolist())[0] > LEAST_TOTAL

    def quotient(self, matrix: Array, totals: Array, lifted: Iterable[Weights]) -> Weights:
        """Each row over its total, and undefined over 0. `lifted` went into the matrix but not the totals."""
        return Weights.from_floats(matrix / totals)


def is_held_by_floats(weights: Weights) -> bool:
    """Whether no cell is too large or too small for plain floating point."""
    try:
        held = np.count_nonzero(abs(weights.floats) >= _SMALLEST)
    except LimitError:
        return False
    return bool(held == np.count_nonzero(weights.support))


class Guarded(Semiring):
    """A semiring that never underflows."""

    def can_divide_by(self, totals: Array) -> bool:
        return True


class _Wide(Guarded):
    """Floating point in which each cell has an exponent of any size."""

    costs = Costs(cell_bytes=48, slowness=4, few_products=FEW_PRODUCTS)
    dtype = np.dtype([("mantissa", float), ("exponent", np.int64)])
    _RANGE = 900  # of exponents that plain floating point holds safely
    _DEEPEST = 10**6  # of exponents that are worth a fraction
    _LOWEST = -(2**40)

    def _pack(self, values: Array, exponents: Array | int = 0) -> Array:
        packed = np.empty(np.shape(values), self.dtype)
        packed["mantissa"], packed["exponent"] = np.frexp(values)
        packed["exponent"] += exponents
        return packed

    def _scaled(self, array: Array, axis: int | tuple[int, ...] | None) -> tuple[Array, Array]:
        """Plain floats, and the exponents taken out of them, which are shared along `axis`."""
        mantissas, exponents = array["mantissa"], array["exponent"]
        top = exponents.max(axis, where=mantissas != 0, initial=self._LOWEST, keepdims=True)
        return np.ldexp(mantissas, (exponents - top).clip(-2 * self._RANGE, 0).astype(np.intc)), top

    def _sum(self, array: Array, axis: int | tuple[int, ...]) -> Array:
        values, top = self._scaled(array, axis)
        return self._pack(values.sum(axis), top.squeeze(axis))

    def lift(self, weights: Weights) -> Array:
        if is_held_by_floats(weights):
            return self._pack(weights.floats)
        cells = weights.exact.ravel()
        exponents = [cell.numerator.bit_length() - cell.denominator.bit_length() for cell in cells]
        values = [
            float(cell / Fraction(2) ** exponent) for cell, exponent in zip(cells, exponents, strict=True)
        ]
        return self._pack(np.array(values), np.array(exponents)).reshape(weights.shape)

    def one(self) -> Array:
        return self._pack(np.ones(()))

    def sum_product(self, arrays: Sequence[Array], formula: str, cells: int) -> Array:
        if cells > FEW_CELLS and sum(map(self._spread, arrays)) < self._RANGE:
            values, tops = zip(*[self._scaled(array, None) for array in arrays], strict=True)
            return self._pack(sum_product(values, formula, cells), sum(top.item() for top in tops))
        scopes, result = parts_of(formula)
        wires = "".join(dict.fromkeys(result + "".join(scopes)))
        operands = [aligned(array, scope, wires) for array, scope in zip(arrays, scopes, strict=True)]
        if cells > FEW_CELLS:
            size = np.broadcast(*operands).size * self.costs.cell_bytes
            limits.require(size, limits.CONTRACTION_BYTES, "bytes of memory")
        mantissas, exponents = operands[0]["mantissa"], operands[0]["exponent"]
        for operand in operands[1:]:
            mantissas, exponents = mantissas * operand["mantissa"], exponents + operand["exponent"]
        product = self._pack(mantissas, exponents)
        return self._sum(product, tuple(range(len(result), len(wires)))) if wires != result else product

    def _spread(self, array: Array) -> int:
        exponents = array["exponent"][array["mantissa"] != 0]
        return int(np.ptp(exponents)) + 1 if exponents.size else 0

    def add(self, left: Array, right: Array) -> Array:
        return self._sum(np.stack([left, right]), 0)

    def support(self, array: Array) -> Array:
        return array["mantissa"].astype(bool)

    def as_floats(self, array: Array) -> Array | None:
        exponents = np.where(self.support(array), array["exponent"], 0)
        is_held = abs(exponents).max() < self._RANGE // 2
        return np.ldexp(array["mantissa"], exponents.astype(np.intc)) if is_held else None

    def from_floats(self, array: Array) -> Array:
        return self._pack(array)

    def row_sums(self, matrix: Array) -> Array:
        return self._sum(matrix, 1)[:, None]

    def quotient(self, matrix: Array, totals: Array, lifted: Iterable[Weights]) -> Weights:
        undefined = totals["mantissa"] == 0
        mantissas = matrix["mantissa"] / (totals["mantissa"] + undefined)
        exponents = np.where(mantissas == 0, 0, matrix["exponent"] - totals["exponent"])
        if matrix.size == 1 and -self._DEEPEST < exponents.item() < -self._RANGE:
            # A tiny scalar keeps its value, for a quotient of two may be of any size.
            return Weights.of([Fraction(mantissas.item()) / 2 ** -exponents.item()], 1, 1, undefined)
        with np.errstate(over="ignore"):
            values = np.ldexp(mantissas, exponents.clip(-2 * self._RANGE, 2 * self._RANGE).astype(np.intc))
        weights = Weights.from_floats(values, undefined)
        if not np.isfinite(weights.floats).all():
            raise too_large_for_floats()
        return weights


class _Possible(Guarded):
    """Truth values, as 0 and 1. An undefined cell counts as 0."""

    def lift(self, weights: Weights) -> Array:
        return weights.support.astype(float)

    def sum_product(self, arrays: Sequence[Array], formula: str, cells: int) -> Array:
        return np.sign(sum_product(arrays, formula, cells))

    def add(self, left: Array, right: Array) -> Array:
        return np.maximum(left, right)

    def quotient(self, matrix: Array, totals: Array, lifted: Iterable[Weights]) -> Weights:
        return Weights.from_ratios(matrix.astype(np.int8), totals.astype(np.int8))


class _Defined(_Possible):
    """Whether a value is 0, some other number (1), or `UNDEFINED`. 0 times an undefined value is 0."""

    costs = Costs(cell_bytes=24, slowness=3, few_products=FEW_PRODUCTS)

    def lift(self, weights: Weights) -> Array:
        levels = super().lift(weights)
        return levels if weights.undefined is None else np.where(weights.undefined, UNDEFINED, levels)

    def sum_product(self, arrays: Sequence[Array], formula: str, cells: int) -> Array:
        terms = sum_product([np.sign(array) for array in arrays], formula, cells)
        defined_terms = sum_product([array % UNDEFINED for array in arrays], formula, cells)
        return np.sign(terms) + (terms > defined_terms)

    def as_floats(self, array: Array) -> Array | None:
        return array if array.max() < UNDEFINED else None


UNDEFINED = 2.0

FLOATS = Semiring()
WIDE = _Wide()
POSSIBLE = _Possible()
DEFINED = _Defined()
