import random
from functools import reduce

import numpy as np
import pytest

from causaldiagrams.numeric import beam_search
from causaldiagrams.numeric.products import aligned
from causaldiagrams.numeric.simplification import SumProduct
from tests.support import seeds


def random_sum(seed):
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    sizes = [rng.randint(2, 3) for _ in range(9)]
    scopes = [(wire, *rng.sample(range(wire), min(wire, rng.randint(0, 3)))) for wire in range(9)]
    shapes = [[sizes[wire] for wire in scope] for scope in scopes]
    arrays = [np.where(draws.random(shape) < 0.25, -np.inf, draws.normal(size=shape)) for shape in shapes]
    totals = reduce(
        np.add, [aligned(array, scope, range(9)) for scope, array in zip(scopes, arrays, strict=True)]
    )
    return SumProduct(scopes, arrays, sizes), totals


@pytest.mark.parametrize("seed", seeds(40))
def test_a_narrow_beam_widens_until_it_has_the_greatest_cell(seed, monkeypatch):
    monkeypatch.setattr(beam_search, "_FIRST_WIDTH", 1)
    monkeypatch.setattr(beam_search, "_WORD", 5)
    whole, totals = random_sum(seed)
    best = beam_search.searched(whole, 10**9)
    if totals.max() == -np.inf:
        assert best is None
    else:
        assert totals[tuple(best[wire] for wire in range(9))] == totals.max()


def test_a_choice_that_is_not_proved_best_is_not_given(monkeypatch):
    monkeypatch.setattr(beam_search, "_FIRST_WIDTH", 1)
    sums = [*map(random_sum, range(20))]
    found = [(beam_search.searched(whole, 200), totals) for whole, totals in sums]
    assert any(best is None and totals.max() > -np.inf for best, totals in found)
    assert all(totals[tuple(map(best.get, range(9)))] == totals.max() for best, totals in found if best)
