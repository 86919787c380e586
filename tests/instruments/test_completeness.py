import re
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

from causaldiagrams.base.errors import InputError
from causaldiagrams.instruments.completeness import complete
from causaldiagrams.instruments.instrument import Instrument, Then
from tests.instruments.laboratory import normalised
from tests.support import seeds


def instrument(*branches):
    return Instrument("I", dict(enumerate(branches)))


def witness(finding):
    return np.array([float(F(entry)) for entry in re.search(r"\[(.*?)\]", finding.reason)[1].split(", ")])


def test_measurements_need_only_span():
    coarse, third = instrument([1, 0, 0.5], [0, 1, 0.5]), instrument([0, 0, 1], [1, 1, 0])
    assert complete(coarse) == (
        False,
        "no branch tells the arriving states [0, 0, 1] and [1/2, 1/2, 0] apart",
    )
    assert complete(coarse, third)


def test_separable_branches_are_complete_if_effects_and_states_both_span():
    assert complete(instrument(Then([0.8, 0.9], [0.5, 0.5]), Then([0.2, 0.1], [0.9, 0.1])))
    assert "only 1 of 2" in complete(instrument(Then([1, 0], [0.5, 0.5]), Then([0, 1], [0.5, 0.5]))).reason


def test_many_diagonal_branches():
    size = 16
    bits = [np.diag((np.arange(size) == value) * 1) for value in range(size)]
    blurred = instrument(
        *[(first + second) / 2 for first, second in zip(bits, bits[1:] + bits[:1], strict=True)]
    )
    assert complete(blurred).holds is False
    assert complete(blurred, instrument(bits[0], np.eye(size) - bits[0]))


def test_a_failure_at_one_irrational_state():
    finding = complete(instrument([[F(1, 2), 0], [0, F(1, 4)]], [[0, F(1, 2)], [F(3, 4), 0]]))
    x, y = witness(finding)
    assert finding.holds is False and 4 * x**2 == pytest.approx(3 * y**2, abs=1e-5)


def test_a_failure_where_the_determinant_only_touches_zero():
    touching = np.array([[[1, 2], [2, 0]], [[0, 1], [4, 2]]])  # (x + 2 y)^2 - 8 x y = (x - 2 y)^2
    finding = complete(instrument(*normalised(touching, (0, 2))))
    assert finding.holds is False
    assert np.linalg.matrix_rank(witness(finding) @ normalised(touching, (0, 2)).astype(float), 1e-9) == 1


@pytest.mark.parametrize("seed", seeds(48))
def test_verdicts_agree_with_a_grid_of_states(seed):
    random = np.random.default_rng(seed)
    size, extra = 2 + seed % 2, seed // 2 % 3
    counts = random.integers(1, 9, (size + extra, size, size))
    counts *= random.random(counts.shape) > seed // 6 % 2 * 0.5
    counts[range(size), range(size), range(size)] += 1 + seed // 12 % 2 * 9
    exact = normalised(counts, (0, 2))
    finding, branches = complete(instrument(*exact)), exact.astype(float)
    if np.linalg.matrix_rank(branches.sum(axis=2)) < size:
        assert finding.holds is False
    elif finding.holds is False:
        state = witness(finding)
        assert (state > 0).all() and np.linalg.matrix_rank(state @ branches, 1e-5) < size
    elif finding.holds:
        grid = np.array(list(product(np.geomspace(0.01, 100, 41), repeat=size - 1)))
        grid = np.column_stack([grid, np.ones(len(grid))])
        matrices = np.tensordot(grid / grid.sum(axis=1, keepdims=True), branches, (1, 1))
        assert (np.linalg.matrix_rank(matrices, 1e-10) == size).all()
        assert extra or len(set(np.sign(np.linalg.det(matrices)))) == 1
    else:
        assert size > 2 and not counts.all()


def test_a_planted_failure_is_nearly_always_found_and_never_denied():
    verdicts = [with_a_planted_failure(seed).verdict for seed in seeds(6)]
    assert "holds" not in verdicts
    assert verdicts.count("fails") >= 0.98 * len(verdicts)


def with_a_planted_failure(seed):
    """Every branch sends one chosen state to a state whose first two weights are equal."""
    random = np.random.default_rng(seed)
    state = np.array([1, *random.integers(2, 6, 2)])
    counts = random.integers(1, 9, (4 + seed % 3, 3, 3))
    gap = state @ counts @ [1, -1, 0]
    counts[:, 0, 0] += np.maximum(-gap, 0)
    counts[:, 0, 1] += np.maximum(gap, 0)
    return complete(instrument(*normalised(counts, (0, 2))))


def test_instruments_of_different_sizes():
    with pytest.raises(InputError, match="cannot be used at one locus"):
        complete(instrument([1, 1]), instrument([1, 1, 1]))


def test_a_failure_only_on_the_boundary_does_not_count():
    """The states that leave are (x, y, 0), (0, z, x) and (z, 0, y), halved: the determinant is x y z / 4."""
    branches = np.zeros((3, 3, 3))
    branches[[0, 0, 1, 1, 2, 2], [0, 1, 2, 0, 2, 1], [0, 1, 1, 2, 0, 2]] = 0.5
    assert complete(instrument(*branches))


def test_branches_that_are_separable_modulo_others():
    first, second = [[1, 0, 0], [1, 0, 0], [0, 0, 0]], [[1, 0, 0], [0, 1, 0], [0, 2, 0]]
    assert complete(instrument(*normalised(np.array([first, second, np.diag([3, 1, 1])]), (0, 2))))


def test_dense_instruments_of_four_outcomes_are_decided():
    for seed in range(4, 9):
        counts = np.random.default_rng(seed).integers(1, 10, (6, 4, 4))
        assert complete(instrument(*normalised(counts, (0, 2)))).holds is not None
