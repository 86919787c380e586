import random
from functools import reduce

import highspy
import numpy as np
import pytest

from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.numeric import branch_and_bound, relaxation
from causaldiagrams.numeric.branch_and_bound import BranchAndBound
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.products import aligned
from causaldiagrams.numeric.simplification import SumProduct
from tests.support import seeds


def random_sum(seed):
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    sizes = [rng.randint(2, 3) for _ in range(9)]
    scopes = [(wire, *rng.sample(range(wire), min(wire, rng.randint(0, 3)))) for wire in range(9)]
    scopes += [tuple(rng.sample(range(9), 3)) for _ in range(5)]
    shapes = [[sizes[wire] for wire in scope] for scope in scopes]
    arrays = [draws.normal(size=shape).round(0 if seed % 3 else 9) for shape in shapes]
    for array in arrays:  # ties, or gains that HiGHS cannot see
        array += draws.random(array.shape) * 1e-8 * (seed % 2)
        array[(draws.random(array.shape) < 0.35) & (array < array.max())] = -np.inf
    totals = reduce(
        np.add, [aligned(array, scope, range(9)) for scope, array in zip(scopes, arrays, strict=True)]
    )
    return SumProduct(scopes, arrays, sizes), totals


@pytest.fixture(autouse=True)
def little_room(monkeypatch):
    for name, value in ("_NARROW", 1), ("_WIDEST", 1), ("_WORD", 5):
        monkeypatch.setattr(branch_and_bound, name, value)
    for name, value in ("_FIRST_CELLS", 6), ("_MORE_CELLS", 2), ("_PIVOTS_AT_ONCE", 30):
        monkeypatch.setattr(relaxation, name, value)


def assert_best(search, totals):
    if totals.max() == -np.inf:
        with pytest.raises(ImpossibleEvidence):
            search.best(Budget(10**7))
    else:
        cell = tuple(step.outcomes[0] for step in sorted(search.best(Budget(10**7))))
        assert totals[cell] == pytest.approx(totals.max(), abs=1e-10, rel=0)


@pytest.mark.parametrize("seed", seeds(40))
def test_it_finds_the_greatest_cell_even_after_running_out(seed):
    whole, totals = random_sum(seed)
    search = BranchAndBound(whole)
    with pytest.raises(Exhausted):
        search.best(Budget(17 * seed % 700))
    assert_best(search, totals)


@pytest.mark.parametrize("seed", seeds(8))
def test_wrong_answers_of_the_solver_change_nothing(seed, monkeypatch):
    draws = np.random.default_rng(seed)

    def nonsense(solver):
        solution = highspy.HighsSolution()
        solution.row_dual = draws.normal(size=solver.getNumRow()) / 3
        solution.col_value = draws.normal(size=solver.getNumCol())
        return solution

    monkeypatch.setattr(highspy.Highs, "getSolution", nonsense)
    whole, totals = random_sum(seed)
    assert_best(BranchAndBound(whole), totals)
