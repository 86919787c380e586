"""A bound on the p that permutations would give, so that a plain dependence needs none.

Strata are independent, and the statistic of each has a known mean and variance (Haldane, "The mean and
variance of chi-squared, when used as a test of homogeneity, when expectations are small") and a largest
value. Of all such laws, one on two points has the largest exponential moments (Bennett, "Probability
inequalities for the sum of independent random variables"), which gives Chernoff's bound.
"""

from __future__ import annotations

from math import exp
from typing import NamedTuple

import numpy as np

from causaldiagrams.numeric.weights import Array

_RATES = np.geomspace(1e-7, 0.49, 48)[:, None]  # each gives a bound
_ROUNDING = 1e-9


class MarginSums(NamedTuple):
    """For each stratum, how many outcomes it has, and the sum of the reciprocals of their totals."""

    outcomes: Array
    reciprocals: Array


def tail_bound(statistic: float, sizes: Array, rows: MarginSums, columns: MarginSums, dense_df: int) -> float:
    """The strata of these sizes are permuted, and the others add a chi-squared variable."""
    mean, variance = moments(sizes, rows, columns)
    above = np.maximum(sizes * (np.minimum(rows.outcomes, columns.outcomes) - 1) - mean, _ROUNDING)
    variance = np.maximum(np.minimum(variance, mean * above), _ROUNDING)
    total = variance + above**2
    logarithms = np.logaddexp(
        np.log(variance / total) + _RATES * above, np.log(above**2 / total) - _RATES * variance / above
    )
    rates = _RATES.ravel()
    generating = logarithms.sum(axis=1) + rates * mean.sum() - dense_df / 2 * np.log1p(-2 * rates)
    return exp(min(0, (generating - rates * statistic).min()))


def moments(sizes: Array, rows: MarginSums, columns: MarginSums) -> tuple[Array, Array]:
    """Of each stratum's statistic. With three observations or fewer, the variance is only bounded."""
    n = np.maximum(sizes, 4)
    freedoms = [(side.outcomes - 1) * (n - side.outcomes) / (n - 1) for side in (rows, columns)]
    skews = [(n * side.reciprocals - side.outcomes**2.0) / (n - 2) for side in (rows, columns)]
    variance = 2 * n / (n - 3) * (freedoms[0] - skews[0]) * (freedoms[1] - skews[1])
    variance += n**2 / (n - 1) * skews[0] * skews[1]
    mean = sizes / (sizes - 1) * (rows.outcomes - 1) * (columns.outcomes - 1)
    return mean, np.where(sizes < 4, np.inf, variance)
