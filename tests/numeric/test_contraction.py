import random
from fractions import Fraction

import numpy as np
import pytest

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import LimitError
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.weights import Weights
from tests.support import seeds


@pytest.mark.parametrize("seed", seeds(6))
def test_large_contractions_agree_with_einsum_when_sliced(seed, monkeypatch):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    sizes = {label: rng.randint(4, 6) for label in "abcdefghij"}
    scopes = ["".join(rng.sample(list(sizes), 3)) for _ in range(14)]
    arrays = [numbers.random([sizes[label] for label in scope]) for scope in scopes]
    factors = [Factor(s, Weights.from_floats(a.reshape(1, -1))) for s, a in zip(scopes, arrays, strict=True)]
    expected = np.einsum(",".join(scopes) + "->" + scopes[0][:2], *arrays, optimize=("greedy", 10**7))
    for memory in limits.CONTRACTION_BYTES, 300_000:
        monkeypatch.setattr(limits, "CONTRACTION_BYTES", memory)
        assert contract(factors, sizes, scopes[0][0], scopes[0][1], False).floats == pytest.approx(expected)


def test_a_long_contraction_reports_its_progress(monkeypatch):
    monkeypatch.setattr(progress, "INTERVAL", 0)
    square = Weights.from_floats(1 + np.eye(200))
    reports = []
    with progress.reporting(lambda stages: reports.extend(stage.done / stage.total for stage in stages)):
        contract(
            [Factor(pair, square) for pair in ("ab", "bc", "ca")], dict.fromkeys("abc", 200), "", "", False
        )
    assert reports == sorted(reports) and reports[0] < reports[-1] == 1


def test_floating_point_survives_extremes_on_the_way():
    small, large = Weights.of([Fraction(1, 10**200)], 1, 1), Weights.of([10**200], 1, 1)
    factors = [Factor((), weights) for weights in [small] * 30 + [large] * 30]
    assert contract(factors, {}, "", "", False).floats.item() == pytest.approx(1)
    with pytest.raises(LimitError, match="too large for floating point"):
        contract(factors[30:], {}, "", "", False)
