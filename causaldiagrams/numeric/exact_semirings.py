"""Exact semirings. Each array is scaled to integers, or to polynomials over them, so no step divides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import accumulate
from math import gcd, lcm, prod
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.numeric import exact_cost, polynomials
from causaldiagrams.numeric.exact_cost import SHORT_BITS, bits, division_work, spend
from causaldiagrams.numeric.plan import Costs
from causaldiagrams.numeric.products import FEW_PRODUCTS, sum_product
from causaldiagrams.numeric.scalars import field_of, in_field, ratio
from causaldiagrams.numeric.semirings import Guarded, Semiring
from causaldiagrams.numeric.weights import Array, Weights

_MOST_SCALE_BITS = 20_000  # past this, a common denominator costs more than fractions do
_MOST_SPLIT_CELLS, _MOST_SPLIT_TERMS = 2**17, 32  # of a matrix that is tested for rank one, and of its cells


class _Rationals(Guarded):
    costs = Costs(cell_bytes=160, slowness=1_000, few_products=FEW_PRODUCTS // 40)
    dtype = np.dtype(object)

    def __init__(self) -> None:
        self._scaled: WeakKeyDictionary[Weights, tuple[Array, Any]] = WeakKeyDictionary()

    def lift(self, weights: Weights) -> Array:
        if weights not in self._scaled:
            cells, scale = self._scale(weights.exact.ravel().tolist())
            self._scaled[weights] = np.fromiter(cells, object).reshape(weights.shape), scale
        return self._scaled[weights][0]

    def _scale(self, cells: list[Any]) -> tuple[list[Any], Any]:
        """The cells times a common denominator, and that denominator."""
        scale = 1
        for denominator in {cell.denominator for cell in cells}:
            scale = lcm(scale, denominator)
            if scale.bit_length() > _MOST_SCALE_BITS:
                return cells, 1
        return [cell.numerator * (scale // cell.denominator) for cell in cells], scale

    def sum_product(self, arrays: Sequence[Array], formula: str, cells: int) -> Array:
        self._pay_for_products(arrays, cells)
        product = sum_product(arrays, formula, cells)
        return product if isinstance(product, np.ndarray) else np.array(product, object)

    def as_floats(self, array: Array) -> None:
        return None

    def split(self, matrix: Array) -> tuple[Array, Array] | None:
        row, column = divmod(int(self.support(matrix).argmax()), matrix.shape[1])
        if matrix.size > _MOST_SPLIT_CELLS or not all(map(self._is_short, matrix.flat)):
            return None
        scales, pivots = matrix[:, column], matrix[row]
        pivot = pivots[column]
        if any(cell * pivot != scales[at] * pivots[to] for (at, to), cell in np.ndenumerate(matrix)):
            return None
        # Once the column has no common factor, its cells divide their rows (Gauss's lemma).
        scales = self._divided(scales, self._common_factor(scales))
        return scales, self._divided(pivots, scales[row])

    def _is_short(self, cell: Any) -> bool:
        return isinstance(cell, int) and cell.bit_length() <= SHORT_BITS

    def _common_factor(self, cells: Array) -> Any:
        return gcd(*cells)

    def _divided(self, cells: Array, divisor: Any) -> Array:
        return np.fromiter([cell // divisor for cell in cells], object)

    def _pay_for_products(self, arrays: Sequence[Array], cells: int) -> None:
        try:
            lengths = [max(map(int.bit_length, array.flat), default=0) for array in arrays]
            work = exact_cost.product_work
        except TypeError:  # fractions, whose denominators pile up in a sum
            lengths, work = list(map(_bits_of_sum, arrays)), division_work
            summand = sum([max(map(bits, array.flat), default=0) for array in arrays])
            spend(cells * work(sum(lengths), summand))
        if sum(lengths) > SHORT_BITS:
            exact_cost.require_bits(sum(lengths))
            spend(cells * sum(map(work, accumulate(lengths), lengths[1:])))

    @exact_cost.metered()
    def quotient(self, matrix: Array, totals: Array, lifted: Iterable[Weights]) -> Weights:
        times = Counter(weights for weights in lifted if weights in self._scaled)
        scale = self._product(
            [self._power(self._scaled[weights][1], count) for weights, count in times.items()]
        )
        rows = zip(matrix.tolist(), [self._product([total, scale]) for total in totals.flat], strict=True)
        cells = (self._ratio(cell, total) if total else 0 for row, total in rows for cell in row)
        return Weights.of(cells, matrix.shape[0], matrix.shape[1], ~totals.astype(bool))

    def _power(self, base: Any, exponent: int) -> Any:
        exact_cost.require_bits((base.bit_length() - 1) * exponent)
        return base**exponent

    def _product(self, factors: list[Any]) -> Any:
        exact_cost.require_bits(sum([bits(factor) - 1 for factor in factors]))
        return prod(factors)

    def _ratio(self, numerator: Any, denominator: Any) -> Any:
        if numerator and (length := max(bits(numerator), bits(denominator))) > SHORT_BITS:
            spend(division_work(length, length))
        return Fraction(numerator, denominator)


def _bits_of_sum(array: Array) -> int:
    """About the most that a sum of some of these fractions can have."""
    denominators = {cell.denominator for cell in array.flat}
    longest = max(map(bits, array.flat), default=0)
    return longest + min(sum(map(int.bit_length, denominators)), longest * (max(array.shape, default=1) - 1))


class _Polynomials(_Rationals):
    costs = Costs(cell_bytes=2_000, slowness=100_000, few_products=0)

    def __init__(self, parameters: frozenset[str]) -> None:
        super().__init__()
        self._field = field_of(parameters)

    @exact_cost.metered()
    def _scale(self, cells: list[Any]) -> tuple[list[Any], Any]:
        ratios = [in_field(cell, self._field) for cell in cells]
        denominators = dict.fromkeys(cell.denom for cell in ratios)
        scale = self._field.ring.one
        for denominator in denominators:
            scale = polynomials.times(scale, polynomials.cancelled(denominator, scale)[0])
        multipliers = {below: polynomials.quotient(scale, below) for below in denominators}
        return [polynomials.times(cell.numer, multipliers[cell.denom]) for cell in ratios], scale

    def sum_product(self, arrays: Sequence[Array], formula: str, cells: int) -> Array:
        product = super().sum_product(arrays, formula, cells)
        most_terms = max((1 if isinstance(cell, int) else len(cell) for cell in product.flat), default=1)
        limits.require(most_terms, limits.POLYNOMIAL_TERMS, "terms in one polynomial")
        return product

    def _pay_for_products(self, arrays: Sequence[Array], cells: int) -> None:
        size, *others = map(_typical_size, arrays)
        spend(cells * size.terms / 5)
        for other in others:
            spend(cells * polynomials.product_work(size, other, self._field.ngens))
            size = polynomials.Size(size.terms * other.terms, size.bits + other.bits)

    def _is_short(self, cell: Any) -> bool:
        size = polynomials.size_of(cell)
        return size.terms <= _MOST_SPLIT_TERMS and size.bits <= SHORT_BITS

    def _common_factor(self, cells: Array) -> Any:
        common, *others = map(self._field.ring, filter(None, cells))
        for other in others:
            common = polynomials.quotient(common, polynomials.cancelled(common, other)[0])
        return common

    def _divided(self, cells: Array, divisor: Any) -> Array:
        return np.fromiter([polynomials.quotient(self._field.ring(cell), divisor) for cell in cells], object)

    def _power(self, base: Any, exponent: int) -> Any:
        return polynomials.power(base, exponent)

    def _product(self, factors: list[Any]) -> Any:
        return reduce(polynomials.times, map(self._field.ring, factors), self._field.ring.one)

    def _ratio(self, numerator: Any, denominator: Any) -> Any:
        return ratio(self._field, self._field.ring(numerator), denominator)


def _typical_size(array: Array) -> polynomials.Size:
    """The mean number of terms, rounded up, and the longest coefficient."""
    terms, lengths = zip(*map(polynomials.size_of, array.flat), strict=True)
    return polynomials.Size(-(-sum(terms) // len(terms)), max(lengths))


@cache
def exact_semiring(parameters: frozenset[str]) -> Semiring:
    return _Polynomials(parameters) if parameters else _Rationals()
