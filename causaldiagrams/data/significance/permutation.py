"""Pearson's statistic on random tables with given margins, and the p that those give.

A table with few observations is drawn by shuffling them, and one with many cell by cell (Patefield, "An
efficient method of generating random R x C tables with given row and column totals"). Both are the same law.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.data.significance.family import Effort
from causaldiagrams.numeric.weights import Array

_SEED = 0
_FEWEST_DRAWS = 2_000  # before p is said to be as small as can be told
_EXCEEDANCES = 30, 2_000  # after so many, p is known well enough; more are awaited where draws are cheap
_BATCH_CELLS = 2**20
_CELL_COST = 2  # of a hypergeometric draw, in shuffled observations
_TIE = 1e-9


class Margins(NamedTuple):
    """The totals of the rows and of the columns of one stratum. None is zero."""

    rows: Array
    columns: Array


class Simulated(NamedTuple):
    p: float
    draws: int
    work: int
    is_cut_short: bool  # whether more draws might have made p small enough


def simulated_p(statistic: float, sparse: Sequence[Margins], dense_df: int, effort: Effort) -> Simulated:
    """The other strata add a chi-squared variable.

    It stops once enough draws reach the statistic, which keeps p valid (Besag and Clifford, "Sequential Monte
    Carlo p-values").
    """
    samplers = _samplers(sparse)
    cost = sum(sampler.cost for sampler in samplers)
    enough = int(np.clip(effort.usual_work // (4 * cost), *_EXCEEDANCES))
    wanted = max(_FEWEST_DRAWS, 20 * enough, ceil(1 / effort.smallest_p))
    most = max(1, min(wanted, effort.most_work // cost))
    largest_batch = max(1, _BATCH_CELLS // max(sampler.width for sampler in samplers))
    random, done, reached = np.random.default_rng(_SEED), 0, 0
    while done < most:
        progress.tick()
        count = min(most - done, max(4 * enough, done), largest_batch)
        drawn = random.chisquare(dense_df, count) if dense_df else np.zeros(count)
        for sampler in samplers:
            drawn += sampler.statistics(random, count)
        hits = np.flatnonzero(drawn >= statistic - _TIE * (statistic + cost))
        if reached + len(hits) >= enough:
            draws = done + int(hits[enough - reached - 1]) + 1
            return Simulated(enough / draws, draws, (done + count) * cost, False)
        done, reached = done + count, reached + len(hits)
    is_cut_short = not reached and done * effort.smallest_p < 1
    return Simulated((reached + 1) / (done + 1), done, done * cost, is_cut_short)


def _samplers(strata: Sequence[Margins]) -> list[_Shuffled | _CellByCell]:
    shapes: dict[tuple[int, int], list[Margins]] = {}
    few = []
    for each in strata:
        if each.rows.sum() <= _CELL_COST * len(each.rows) * len(each.columns):
            few.append(each)
        else:
            shapes.setdefault((len(each.rows), len(each.columns)), []).append(each)
    return [*map(_CellByCell, shapes.values()), *([_Shuffled(few)] if few else [])]


class _Shuffled:
    def __init__(self, strata: Sequence[Margins]) -> None:
        rows, columns = (np.concatenate(side) for side in zip(*strata, strict=True))
        sizes = np.array([each.rows.sum() for each in strata])
        self.cost = self.width = int(sizes.sum())
        limits.require(self.cost, limits.TABLE_CELLS, "observations in one permutation")
        self.stratum, self.row, self.column = (
            np.repeat(np.arange(len(totals), dtype=np.int64), totals.astype(np.intp))
            for totals in (sizes, rows, columns)
        )
        self.row_scales, self.columns = sizes[self.stratum] / rows[self.row], columns

    def statistics(self, random: np.random.Generator, count: int) -> Array:
        """The square of a cell's count is the sum of 1, 3, 5 and so on over its observations."""
        order = np.argsort(self.stratum + random.random((count, self.cost)), axis=1)
        cells = np.sort(self.row * len(self.columns) + self.column[order], axis=1)
        places = np.arange(self.cost)
        firsts = np.maximum.accumulate(places * (np.diff(cells, axis=1, prepend=-1) != 0), axis=1)
        shares = (2 * (places - firsts) + 1) / self.columns[cells % len(self.columns)]
        return np.asarray(shares @ self.row_scales - self.cost)


class _CellByCell:
    """For strata of one shape."""

    def __init__(self, strata: Sequence[Margins]) -> None:
        self.rows, self.columns = (np.stack(side, axis=1) for side in zip(*strata, strict=True))
        self.sizes, self.width = self.rows.sum(axis=0), self.columns.size
        self.cost = _CELL_COST * (len(self.rows) - 1) * (len(self.columns) - 1) * len(strata)
        limits.require(int(self.sizes.max()), limits.PERMUTED_OBSERVATIONS, "observations in a sparse table")

    def statistics(self, random: np.random.Generator, count: int) -> Array:
        unplaced = np.repeat(self.columns[:, None], count, axis=1)  # by column, draw and stratum
        total = np.zeros(unplaced.shape[1:])
        for number, row in enumerate(self.rows, 1):
            wanted, later = row, unplaced.sum(axis=0)
            for column, left in zip(self.columns, unplaced, strict=True):
                later -= left
                is_free = number < len(self.rows) and later.any()
                cell = random.hypergeometric(left, later, wanted) if is_free else np.minimum(left, wanted)
                expected = row / self.sizes * column
                total += (cell - expected) ** 2 / expected
                left -= cell
                wanted = wanted - cell
        return np.asarray(total.sum(axis=1))
