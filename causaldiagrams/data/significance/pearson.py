"""Pearson's test of independence in counts, summed over the strata of some conditions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causaldiagrams.data.sample import Coded, number_rows, pooled_rows
from causaldiagrams.data.significance.family import ROUGHLY, Effort, Evidence, clauses
from causaldiagrams.data.significance.permutation import Margins, simulated_p
from causaldiagrams.data.significance.tail_bound import MarginSums, tail_bound
from causaldiagrams.data.significance.tails import chi_squared_tail
from causaldiagrams.numeric.weights import Array

FEWEST_EXPECTED = 5  # in each cell of a stratum, for the chi-squared approximation

THIN = "most observations are alone in their stratum, so they show nothing"

_PLAINLY_SMALL = 1e-4  # permutations would seldom give a smaller p
_BOUNDED = "p is an upper bound"
_CUT_SHORT = "no permutation gave so large a statistic, and more are past the limit"
_MEASURE = "Pearson's statistic"


def pearson(
    left: Sequence[Coded], right: Sequence[Coded], given: Sequence[Coded], counts: Array, effort: Effort
) -> Evidence:
    """Each column has a code for each row of data. An outcome that a stratum lacks adds no freedom."""
    cells, counts = pooled_rows([*given, *left, *right], counts)
    cells, counts = cells[counts > 0], counts[counts > 0]
    strata = number_rows([(codes[cells], size) for codes, size in given], len(cells))
    stratum = strata[0]
    sizes = np.bincount(stratum, counts)
    rows, columns = (_Margin.of(strata, side, cells, counts) for side in (left, right))
    expected = rows.totals[rows.places] / sizes[stratum] * columns.totals[columns.places]
    # The cells that are empty add what they were expected to have.
    statistic = float(((counts - expected) ** 2 / expected).sum())
    has_gaps = np.bincount(stratum) < rows.lengths.astype(np.int64) * columns.lengths
    statistic += float((sizes - np.bincount(stratum, expected))[has_gaps].sum())
    freedoms = (rows.lengths.astype(np.int64) - 1) * (columns.lengths - 1)
    df = int(freedoms.sum())
    is_thin = 2 * np.count_nonzero(sizes == 1) > sizes.sum()
    remark = THIN if is_thin else ""
    if not df:
        doubt = remark and f"{remark}; group a condition with `cut`, or use Gauss"
        return Evidence(_MEASURE, 0.0, 0, 1.0, remark=remark, doubt=doubt)
    smallest = rows.smallest() / sizes * columns.smallest()
    is_sparse = (freedoms > 0) & (smallest < FEWEST_EXPECTED)
    if not is_sparse.any() or effort is ROUGHLY:
        return Evidence(_MEASURE, statistic, df, chi_squared_tail(statistic, df), remark=remark)
    dense_df = int(freedoms[~is_sparse].sum())
    bound = tail_bound(statistic, sizes[is_sparse], rows.side(is_sparse), columns.side(is_sparse), dense_df)
    if bound <= min(effort.smallest_p, _PLAINLY_SMALL):
        return Evidence(_MEASURE, statistic, df, bound, remark=clauses(remark, _BOUNDED))
    sparse = [Margins(rows.within(at), columns.within(at)) for at in np.flatnonzero(is_sparse).tolist()]
    found = simulated_p(statistic, sparse, dense_df, effort)
    doubt = _CUT_SHORT if found.is_cut_short else ""
    return Evidence(_MEASURE, statistic, df, found.p, found.draws, found.work, remark, doubt)


class _Margin(NamedTuple):
    """The totals of the outcomes of one side that each stratum has, stratum after stratum."""

    totals: Array
    places: Array  # of each cell among those
    lengths: Array  # of each stratum's run
    starts: Array

    @staticmethod
    def of(strata: Coded, side: Sequence[Coded], cells: Array, counts: Array) -> _Margin:
        places, count = number_rows([strata, *[(codes[cells], size) for codes, size in side]], len(cells))
        owners = np.empty(count, np.intp)
        owners[places] = strata[0]
        lengths = np.bincount(owners)
        return _Margin(np.bincount(places, counts), places, lengths, lengths.cumsum() - lengths)

    def smallest(self) -> Array:
        return np.minimum.reduceat(self.totals, self.starts)

    def side(self, strata: Array) -> MarginSums:
        return MarginSums(self.lengths[strata], np.add.reduceat(1 / self.totals, self.starts)[strata])

    def within(self, stratum: int) -> Array:
        return self.totals[self.starts[stratum] :][: self.lengths[stratum]].astype(np.int64)
