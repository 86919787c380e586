"""Weighted rows of outcomes, and exact counts of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property, reduce
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from causaldiagrams.base import limits
from causaldiagrams.base.numerals import are_short_decimals, as_number, over_one_denominator
from causaldiagrams.base.wording import counted, listed
from causaldiagrams.models.outcomes import as_quantity
from causaldiagrams.numeric.products import ALL
from causaldiagrams.numeric.weights import Array, Weights

Coded: TypeAlias = tuple[Array, int]  # a code for each row, and a bound on the codes

_MOST_GRADES = 20  # a column with more numbers than this may be a measurement
_FEWEST_REPEATS = 10  # and is one if it has fewer observations than this for each
_FEW_DECIMALS = 5  # so few may be doses, however small the sample
_LARGEST = 2**62  # with room to spare in an int64


class Observations(NamedTuple):
    """What a reader of data gives: the parts of a `Sample`, and which rows were used."""

    outcomes: dict[str, tuple[str, ...]]
    codes: dict[str, Array]
    weights: Array  # int64, or Python integers if their total would not fit
    denominator: int
    rows: int
    dropped: int
    lines: Array  # the line of each row in its file
    lost: Mapping[str, int] = {}  # the number of missing cells in each column that has any
    origin: Hashable = None  # the same for all that is read from one file


class Provenance(NamedTuple):
    """Which rows of which file a sample is, so that models of the same rows are resampled together."""

    origin: Hashable
    lines: Array


class Sample:
    """Row `i` weighs `weights[i] / denominator`, and has the outcome `outcomes[name][codes[name][i]]`."""

    def __init__(
        self,
        outcomes: Mapping[str, Sequence[str]],
        codes: Mapping[str, Array],
        weights: Array,
        denominator: int,
        provenance: Provenance | None = None,
    ) -> None:
        self.provenance = provenance
        self.outcomes, self.codes, self.weights, self.denominator = outcomes, codes, weights, denominator
        self.sizes = {name: len(labels) for name, labels in outcomes.items()}  # of each variable's axis
        self._unseen: dict[str, int] = {}  # how many combinations the end of a lumped axis stands for

    @staticmethod
    def of(data: Observations, names: Iterable[str] | None = None) -> Sample:
        """With these variables, or else all."""
        outcomes = data.outcomes if names is None else {name: data.outcomes[name] for name in names}
        return Sample(
            outcomes, data.codes, data.weights, data.denominator, Provenance(data.origin, data.lines)
        )

    def cells(self, names: Sequence[str]) -> int:
        return prod(len(self.outcomes[name]) for name in names)

    @cached_property
    def has_counts(self) -> bool:
        """Whether the weights are whole numbers."""
        return self.denominator == 1 or not any(weight % self.denominator for weight in self.weights.tolist())

    @cached_property
    def counts(self) -> Array:
        """The observations in each row, in floating point."""
        return (self.weights if self.denominator == 1 else self.weights // self.denominator).astype(float)

    def size(self, rows: Array | slice = ALL) -> int:
        """The number of observations in these rows; or of rows, if the weights are not counts."""
        weights = self.weights[rows]
        return int(weights.sum()) // self.denominator if self.has_counts else len(weights)

    def amount(self, rows: Array | slice = ALL) -> str:
        """That size, in words."""
        size = self.size(rows)
        return counted(size, "observation") if self.has_counts else f"{counted(size, 'row')} of data"

    def is_measurement(self, name: str) -> bool:
        """Whether its outcomes are many numbers, which are not whole or are seldom repeated."""
        outcomes = self.outcomes[name]
        if len(outcomes) <= _FEW_DECIMALS:
            return False
        if not are_short_decimals(outcomes) and None in map(as_number, outcomes):
            return False
        repeats = self.size() // len(outcomes)
        if any(number and number.denominator > 1 for number in map(as_number, outcomes)):
            return len(outcomes) > _MOST_GRADES or repeats < 2
        return len(outcomes) > _MOST_GRADES and repeats < _FEWEST_REPEATS

    def has_many_numbers(self, name: str) -> bool:
        """Whether it is a measurement or, like age in years, would be one in a smaller sample."""
        outcomes = self.outcomes[name]
        return (
            self.is_measurement(name) or len(outcomes) > _MOST_GRADES and None not in map(as_number, outcomes)
        )

    def groups(self, names: Sequence[str]) -> tuple[Array, int]:
        """Each row's number among the combinations of `names` that are seen, and how many there are."""
        return number_rows(map(self.column, names), len(self.weights))

    def column(self, name: str) -> Coded:
        return self.codes[name], len(self.outcomes[name])

    def lumped(self, names: Sequence[str]) -> Sample:
        """The same rows, for tables that have all of `names` or none, so that these can share one axis.

        It has a place for each combination that is seen, and one for all the others, which count alike.
        """
        numbers, count = self.groups(names)
        lumped = copy(self)
        lumped.codes = {**self.codes, names[0]: numbers}
        lumped.sizes = self.sizes | dict.fromkeys(names, 1) | {names[0]: count + 1}
        lumped._unseen = self._unseen | {names[0]: self.cells(names) - count}
        return lumped

    def frequencies(
        self, head: Sequence[str], given: Sequence[str], fixed: Mapping[str, int], smoothing: Fraction
    ) -> Weights:
        """`P(head | given)` with `smoothing` added to each count. A `fixed` variable has no axis."""
        columns = [name for name in head if name not in fixed]
        counts = self._counts([*given, *head], fixed).reshape(-1, prod(self.sizes[name] for name in columns))
        is_whole = fixed.keys().isdisjoint(head)
        totals = counts.sum(axis=1) if is_whole else self._counts(given, fixed)
        if smoothing:
            added = smoothing * self.denominator
            added_to_row = added.numerator * self.cells(head)
            if max(int(totals.max()), 1) * added.denominator + added_to_row > _LARGEST:
                counts, totals = counts.astype(object), totals.astype(object)
            counts = counts * added.denominator + added.numerator * self.multiplicities(columns, counts.dtype)
            totals = totals * added.denominator + added_to_row
        return Weights.from_ratios(counts, totals[:, None])

    def expectations(
        self, head: Sequence[str], given: Sequence[str], fixed: Mapping[str, int], name: str, scores: Weights
    ) -> Weights:
        """As `frequencies`, with each row counted above the line as often as its outcome of `name` scores.

        `scores` are decimals, or else 0 and 1.
        """
        numbers, denominator = over_one_denominator(scores.digits) if scores.digits else (scores.support, 1)
        totals, rows = self._counts(given, fixed)[:, None], self._rows([*given, *head], fixed)
        largest = max(int(np.abs(np.array(numbers, object)).max()), denominator)
        dtype = np.int64 if largest * max(int(totals.max()), 1) < _LARGEST else object
        scored = self.weights[rows].astype(dtype) * np.array(numbers, dtype).ravel()[self.codes[name][rows]]
        sums = cell_totals(*self._positions([*given, *head], fixed, rows), scored)
        return Weights.from_ratios(sums.reshape(len(totals), -1), totals.astype(dtype) * denominator)

    def reciprocals(
        self, head: Sequence[str], given: Sequence[str], fixed: Mapping[str, int], smoothing: Fraction
    ) -> Weights:
        """A column of what `frequencies` scales each row of counts by."""
        added = smoothing * self.denominator * self.cells(head)
        totals = self._counts(given, fixed).astype(object if smoothing else self.weights.dtype)
        totals = totals[:, None] * added.denominator + added.numerator
        return Weights.from_ratios(np.full(totals.shape, added.denominator, totals.dtype), totals)

    def scaled_counts(
        self, names: Sequence[str], fixed: Mapping[str, int], given: Sequence[str], scales: Array
    ) -> Array:
        """The weight of each outcome of `names`, with each row scaled by the entry for its `given`."""
        rows = self._rows([*names, *given], fixed)
        scaled = self.weights[rows].astype(scales.dtype) * scales[self._positions(given, fixed, rows)[0]]
        return cell_totals(*self._positions(names, fixed, rows), scaled)

    def multiplicities(self, names: Sequence[str], dtype: DTypeLike) -> Array:
        """How many combinations of outcomes each place on these axes stands for."""
        axes = [np.array([1] * (self.sizes[name] - 1) + [self._unseen.get(name, 1)], dtype) for name in names]
        return reduce(np.kron, axes, np.ones(1, dtype))

    def _counts(self, names: Sequence[str], fixed: Mapping[str, int]) -> Array:
        """The weight of each outcome of the names that are not fixed, the last fastest."""
        rows = self._rows(names, fixed)
        return cell_totals(*self._positions(names, fixed, rows), self.weights[rows])

    def _rows(self, names: Sequence[str], fixed: Mapping[str, int]) -> Array | slice:
        """The rows that agree with those of `names` that are fixed."""
        matches = [self.codes[name] == fixed[name] for name in names if name in fixed]
        return np.flatnonzero(np.logical_and.reduce(matches)) if matches else ALL

    def _positions(
        self, names: Sequence[str], fixed: Mapping[str, int], rows: Array | slice
    ) -> tuple[Array, int]:
        """Each row's cell in a table of the names that are not fixed, and the number of cells."""
        varying = [name for name in names if name not in fixed and self.sizes[name] != 1]
        cells = prod(self.sizes[name] for name in varying)
        limits.require(cells, limits.TABLE_CELLS, f"cells in one table of frequencies (of {listed(varying)})")
        positions = np.zeros(len(self.weights[rows]), np.int32)
        for name in varying:
            positions *= self.sizes[name]
            positions += self.codes[name][rows]
        return positions, cells


def as_floats(outcomes: Sequence[str]) -> Array:
    """Outcomes that are all numbers or truth values."""
    try:
        return np.array(outcomes, float)
    except ValueError:  # the slow way reads `true` and `1/3`
        return np.array(list(map(as_quantity, outcomes)), float)


def cell_totals(positions: Array, cells: int, weights: Array) -> Array:
    """As `np.bincount`, but exact: the sums have the type of the weights."""
    totals = np.zeros(cells, weights.dtype)
    np.add.at(totals, positions, weights)
    return totals


def number_rows(columns: Iterable[Coded], rows: int) -> tuple[Array, int]:
    """Each row's number among the distinct rows, and how many there are."""
    numbers, bound = _keys(columns, rows)
    is_seen = np.zeros(bound, bool)
    is_seen[numbers] = True
    count = np.count_nonzero(is_seen)
    return numbers if count == bound else (is_seen.cumsum() - 1)[numbers], int(count)


def pooled_rows(columns: Iterable[Coded], counts: Array) -> tuple[Array, Array]:
    """An example of each distinct row, in order, and its total count."""
    numbers, bound = _keys(columns, len(counts))
    examples = np.full(bound, -1)
    examples[numbers] = np.arange(len(numbers))
    is_seen = examples >= 0
    return examples[is_seen], np.bincount(numbers, counts, bound)[is_seen].astype(np.int64)


def _keys(columns: Iterable[Coded], rows: int) -> tuple[Array, int]:
    """Numbers that order the rows and tell them apart, and a bound that is not far past the rows."""
    numbers, bound = np.zeros(rows, np.int32), 1
    for codes, size in columns:
        if bound * size > _LARGEST:
            numbers, bound = _without_gaps(numbers)
        if bound * size >= 2**31:
            numbers = numbers.astype(np.int64, copy=False)
        numbers *= size
        numbers += codes
        bound *= size
    return _without_gaps(numbers) if bound > 4 * rows + 256 else (numbers.astype(np.intp, copy=False), bound)


def _without_gaps(numbers: Array) -> tuple[Array, int]:
    seen, renumbered = np.unique(numbers, return_inverse=True)
    return renumbered, len(seen)
