"""Resamples of a sample's observations, many at once, and the intervals that they give.

This is the percentile bootstrap (Efron, "Bootstrap methods: another look at the jackknife"). Rows that are
alike are pooled, so a resample is a count for each distinct row. The resample's number is one more variable,
on which every probability is conditioned, so one contraction evaluates a formula on all of them.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from math import ceil

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.data.sample import Sample, pooled_rows
from causaldiagrams.models.value import Axis, Interval
from causaldiagrams.numeric.weights import Array, Weights

RESAMPLE = ""  # no variable has this name, and it sorts before all that do

_SEED = 0
_USUAL_RESAMPLES = 1_000
_IN_EACH_TAIL = 25  # resamples, at least
_BATCH_CELLS = 2**23  # of one array; more resamples than fit are taken in turns
_BINOMIAL_COST = 8  # of one draw from a binomial, in draws of one observation
_CACHED_DRAWS = 2**15  # so few that they stay in the processor's cache
_FEW_CELLS = 64  # so few that a product of matrices is the quickest way to count
_MOST_OBSERVATIONS = 2**53  # that floats count exactly


class _BatchTooLarge(Exception):
    """A table has so many `cells` that fewer resamples must be taken at once."""

    def __init__(self, cells: int) -> None:
        self.cells = cells


def resamples_for(level: float) -> int:
    count = max(_USUAL_RESAMPLES, ceil(round(2 * _IN_EACH_TAIL / (1 - level), 6)))
    limits.require(count, limits.RESAMPLES, f"resamples for an interval at the level {level}")
    return count


def batch_size(cells: int, resamples: int) -> int:
    """How many resamples to take at once, if each needs an array of so many cells."""
    limits.require(cells * resamples, limits.RESAMPLED_CELLS, "cells in all the resamples of one interval")
    return max(1, min(resamples, _BATCH_CELLS // max(cells, 1)))


def all_batches(batches: Callable[[int], Iterable[Array]], cells: int) -> Array:
    """Joins the batches, which are sized for arrays of so many cells. It starts again if one has more."""
    while True:
        try:
            return np.concatenate(list(batches(cells)))
        except _BatchTooLarge as refusal:
            cells = refusal.cells


def percentile_interval(values: Array, undefined: Array, level: float) -> Interval:
    """`values` has the resamples on its first axis. A cell that is itself `undefined` gets no limits."""
    values = np.where(undefined, np.nan, values)
    gaps = np.isnan(values)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of cells that are all NaN
        low, high = (np.nanquantile if gaps.any() else np.quantile)(
            values, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull"
        )
    lacking = int((gaps & ~undefined).reshape(len(values), -1).any(axis=1).sum())
    return Interval(np.asarray(low), np.asarray(high), level, len(values), lacking)


class Bootstrap:
    """Draws resamples of some rows, which several samples may read in their own ways.

    `readings` has each sample, with the variables of it that matter. `stream` tells independent draws apart.
    """

    def __init__(self, readings: Sequence[tuple[Sample, Iterable[str]]], stream: int) -> None:
        first = readings[0][0]
        self.size = first.size()
        if not first.has_counts or self.size > _MOST_OBSERVATIONS:
            raise InputError(
                "an interval resamples observations, but these weights are not counts of observations",
                hint="give whole numbers as weights, or leave out the interval",
            )
        columns = [sample.column(name) for sample, names in readings for name in names]
        self.rows, self.counts = pooled_rows(columns, first.counts)
        self._random = np.random.default_rng([_SEED, stream])

    def draw(self, resamples: int) -> Array:
        """How often each distinct row is in each of the next resamples."""
        distinct, seen = len(self.counts), np.flatnonzero(self.counts)
        drawn = np.zeros((resamples, distinct))
        if _BINOMIAL_COST * distinct < self.size:
            drawn[:, seen] = self._random.multinomial(self.size, self.counts[seen] / self.size, resamples)
            return drawn
        row_of = np.repeat(np.arange(distinct), self.counts.astype(np.intp))
        step = max(1, _CACHED_DRAWS // self.size)
        for block in np.split(drawn, range(step, resamples, step)):
            chosen = row_of.take(
                self._random.integers(self.size, size=(len(block), self.size), dtype=np.int32)
            )
            chosen += distinct * np.arange(len(block))[:, None]
            block[:] = np.bincount(chosen.ravel(), minlength=block.size).reshape(block.shape)
        return drawn


class Resamples(Sample):
    """The `rows` of a sample, with a row of `drawn` for each outcome of the variable `RESAMPLE`.

    Every table must have that variable as its first condition.
    """

    def __init__(self, sample: Sample, rows: Array, drawn: Array) -> None:
        self.axis = Axis(RESAMPLE, tuple(map(str, range(len(drawn)))))
        codes = {name: column[rows] for name, column in sample.codes.items()}
        super().__init__({**sample.outcomes, RESAMPLE: self.axis.outcomes}, codes, np.ones(len(rows), int), 1)
        self._drawn = drawn
        self._scores: Array | None = None

    def expectations(
        self, head: Sequence[str], given: Sequence[str], fixed: Mapping[str, int], name: str, scores: Weights
    ) -> Weights:
        scored = copy(self)
        scored._scores = scores.floats.ravel()[self.codes[name]]
        totals = self._counts(given, fixed)[:, None]
        return Weights.from_ratios(scored._counts([*given, *head], fixed).reshape(len(totals), -1), totals)

    def _counts(self, names: Sequence[str], fixed: Mapping[str, int]) -> Array:
        assert names[0] == RESAMPLE
        rows = self._rows(names[1:], fixed)
        positions, cells = self._positions(names[1:], fixed, rows)
        if cells * len(self._drawn) > _BATCH_CELLS and len(self._drawn) > 1:
            raise _BatchTooLarge(cells)
        chosen = np.arange(len(self.weights))[rows]
        scores = np.ones(len(chosen)) if self._scores is None else self._scores[rows]
        if cells <= _FEW_CELLS and cells * len(self.weights) <= _BATCH_CELLS:
            shares = np.zeros((len(self.weights), cells))
            shares[chosen, positions] = scores
            return np.ravel(self._drawn @ shares)
        return np.concatenate([np.bincount(positions, each[rows] * scores, cells) for each in self._drawn])
