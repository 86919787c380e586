"""Pearson's test of independence in counts, summed over the strata of some conditions."""

from __future__ import annotations

import numpy as np

from causaldiagrams.data.sample import pooled_rows
from causaldiagrams.data.significance.family import Effort, Evidence
from causaldiagrams.data.significance.permutation import Margins, simulated_p
from causaldiagrams.data.significance.tails import chi_squared_tail
from causaldiagrams.numeric.weights import Array

FEWEST_EXPECTED = 5  # in each cell of a stratum, for the chi-squared approximation

THIN = "most observations are alone in their stratum, so they show nothing"

_MEASURE = "Pearson's statistic"


def pearson(left: Array, right: Array, strata: Array, counts: Array, effort: Effort) -> Evidence:
    """Each array has an entry for each row of data. An outcome that a stratum lacks adds no freedom."""
    _, cells, counts = pooled([strata, left, right], counts)
    left, right, strata = left[cells], right[cells], strata[cells]
    stratum, _, sizes = pooled([strata], counts)
    row, row_examples, row_totals = pooled([stratum, left], counts)
    column, column_examples, column_totals = pooled([stratum, right], counts)
    expected = row_totals[row] / sizes[stratum] * column_totals[column]
    # The cells that are empty add what they were expected to have.
    statistic = float(((counts - expected) ** 2 / expected).sum())
    row_starts, column_starts = (
        np.searchsorted(stratum[each], np.arange(len(sizes) + 1)) for each in (row_examples, column_examples)
    )
    heights, widths = np.diff(row_starts).astype(np.int64), np.diff(column_starts)
    has_gaps = np.bincount(stratum) < heights * widths
    statistic += float((sizes - np.bincount(stratum, expected))[has_gaps].sum())
    freedoms = (heights - 1) * (widths - 1)
    df = int(freedoms.sum())
    is_thin = 2 * (sizes == 1).sum() > sizes.sum()
    remark = THIN * bool(is_thin)
    if not df:
        doubt = remark and f"{remark}; group a condition with `cut`, or use Gauss"
        return Evidence(_MEASURE, 0.0, 0, 1.0, remark=remark, doubt=doubt)
    smallest = np.minimum.reduceat(row_totals, row_starts[:-1]) / sizes
    smallest *= np.minimum.reduceat(column_totals, column_starts[:-1])
    is_sparse = (freedoms > 0) & (smallest < FEWEST_EXPECTED)
    if not is_sparse.any():
        return Evidence(_MEASURE, statistic, df, chi_squared_tail(statistic, df), remark=remark)
    sparse = [
        Margins(
            row_totals[slice(*row_starts[at : at + 2])], column_totals[slice(*column_starts[at : at + 2])]
        )
        for at in np.flatnonzero(is_sparse)
    ]
    found = simulated_p(statistic, sparse, int(freedoms[~is_sparse].sum()), effort)
    doubt = "no permutation gave so large a statistic, and more are past the limit" * found.is_cut_short
    return Evidence(_MEASURE, statistic, df, found.p, found.draws, found.work, remark, doubt)


def pooled(columns: list[Array], counts: Array) -> tuple[Array, Array, Array]:
    return pooled_rows([(column, int(column.max()) + 1) for column in columns], counts)
