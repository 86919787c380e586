"""The bound on a permutation test's p, against every permutation."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import causaldiagrams as cd
from causaldiagrams.data.significance.tail_bound import MarginSums, moments, tail_bound
from tests.support import seeds


def stratum(rng):
    """Its size and two sides, and its statistic under each permutation."""
    size = rng.integers(2, 8)
    left, right = (np.unique([0, 1, *rng.integers(3, size=size - 2)], return_inverse=True)[1] for _ in "lr")
    rows, columns = np.bincount(left), np.bincount(right)
    shuffled = np.eye(len(columns))[np.array(list(permutations(right)))]
    tables, expected = np.eye(len(rows))[left].T @ shuffled, np.outer(rows, columns) / size
    sides = [(len(totals), (1 / totals).sum()) for totals in (rows, columns)]
    return float(size), *sides, ((tables - expected) ** 2 / expected).sum(axis=(1, 2))


@pytest.mark.parametrize("seed", seeds(15))
def test_the_moments_are_exact_and_the_bound_is_one(seed):
    rng = np.random.default_rng(seed)
    sizes, rows, columns, laws = zip(*[stratum(rng) for _ in range(4)], strict=True)
    margins = np.array(sizes), MarginSums(*np.transpose(rows)), MarginSums(*np.transpose(columns))
    for size, law, mean, variance in zip(sizes, laws, *moments(*margins), strict=True):
        assert mean == pytest.approx(law.mean())
        assert size < 4 or variance == pytest.approx(law.var(), abs=1e-9)
    totals, chances = np.zeros(1), np.ones(1)
    for law in laws:
        values, counts = np.unique(law.round(10), return_counts=True)
        totals, chances = np.add.outer(totals, values).ravel(), np.outer(chances, counts / len(law)).ravel()
    for statistic in np.quantile(totals, [0.3, 0.6, 0.9, 1]):
        assert tail_bound(statistic - 1e-8, *margins, 0) >= chances[totals >= statistic].sum() * (1 - 1e-9)


def test_a_plain_dependence_in_many_sparse_strata_needs_no_permutation():
    steps = np.random.default_rng(0).choice(3, (10_000, 7), p=[0.7, 0.2, 0.1])
    frame = pd.DataFrame(steps.cumsum(axis=1) % 3, columns=list("ABCDEFG"))
    found = cd.loads("").fit(frame).independent("C", "D", given=list("ABEFG"), level=0.001)
    assert found.holds is False and "p is an upper bound" in found.reason


def test_one_independence_that_stands_settles_faithfulness():
    frame = pd.DataFrame(np.random.default_rng(1).integers(2, size=(400, 3)), columns=list("ABC"))
    found = (
        cd.loads("dag G { A -> {B, C};  B -> C }").fit(frame.assign(B=frame.A & frame.B)).faithful(level=0.05)
    )
    assert found.holds is False and "; C" in found.reason and "corrected" not in found.reason
