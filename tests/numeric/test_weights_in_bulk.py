"""Tables that are read together are those that are read one by one."""

from random import Random

import numpy as np
import pytest

from causaldiagrams.numeric.weights import Weights


def test_tables_read_together_know_how_uneven_they_are():
    rng = Random(0)
    shapes = [(rng.randint(1, 4), rng.randint(1, 4)) for _ in range(30)]
    tables = [[str(rng.randint(1, 9) / 10) for _ in range(rows * columns)] for rows, columns in shapes]
    together = Weights.each_from_digits(tables, [columns for _, columns in shapes])
    for weights, cells, shape in zip(together, tables, shapes, strict=True):
        alone = Weights.from_digits(cells, *shape)
        assert weights.shape == shape and (weights.exact == alone.exact).all()
        assert np.array_equal(weights.rescaled().floats, alone.rescaled().floats)
        assert weights.unevenness == pytest.approx(float(max(abs(sum(row) - 1) for row in alone.exact)))
