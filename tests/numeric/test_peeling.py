import random

import numpy as np
import pytest

from causaldiagrams.numeric import peeling
from tests.support import seeds


def total(scopes, arrays, kept):
    return np.einsum(*[part for pair in zip(arrays, scopes, strict=True) for part in pair], kept)


@pytest.mark.parametrize("seed", seeds(40))
def test_the_sum_is_unchanged_whatever_was_peeled_before(seed, monkeypatch):
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    monkeypatch.setattr(peeling, "_KEPT_CELLS", rng.choice([1_000, 10**6]))
    sizes, peeler = [rng.randint(2, 4) for _ in range(8)], peeling.Peeler()
    scopes = [tuple(rng.sample(range(8), rng.randint(0, 4))) for _ in range(9)]
    lasting = [np.array(draws.random([sizes[wire] for wire in scope])) for scope in scopes]
    for array in lasting:
        peeler.rely_on(array)
    for _ in range(15):
        chosen = rng.sample(range(9), rng.randint(2, 6))
        some = [scopes[at] for at in chosen]
        arrays = [lasting[at] if rng.random() < 0.8 else np.array(lasting[at] ** 2) for at in chosen]
        kept = tuple(wire for wire in set().union(*some) if rng.random() < 0.2)
        assert total(*peeler.peeled(some, arrays, kept), kept) == pytest.approx(total(some, arrays, kept))


def test_a_ring_with_a_tail_needs_no_plan():
    scopes = [(0, 1), (1, 2), (2, 3), (3, 0), (3, 4), (4,)]
    arrays = [np.full([2] * len(scope), 0.5) for scope in scopes]
    left, (vector,) = peeling.Peeler().peeled(scopes, arrays, (1,))
    assert left == [(1,)]
    assert vector.tolist() == [0.25, 0.25]
