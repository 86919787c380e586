from fractions import Fraction

import pytest

from causaldiagrams.diagram import Generator, Kind
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.kinds import KindError
from causaldiagrams.models.model import Category
from causaldiagrams.numeric.scalars import parameter
from causaldiagrams.numeric.weights import Weights
from tests.models.enumeration import weights_of


def one_box(rows, kind, category=Category.MATRICES):
    generator = Generator("f", ("X",), ("X",), kind)
    value = rows if isinstance(rows, Weights) else weights_of(rows)
    return FiniteModel("M", None, {"X": ["a", "b"]}, {generator: value}, category).weights(generator)


def test_a_row_that_nearly_sums_to_one_is_rescaled_exactly():
    weights = one_box(Weights.from_digits(["0.333", "0.666", "0.1", "0.9"], 2, 2), Kind.STOCHASTIC)
    assert weights.exact.tolist() == [[Fraction(1, 3), Fraction(2, 3)], [Fraction(1, 10), Fraction(9, 10)]]
    assert weights.floats[0] == pytest.approx([1 / 3, 2 / 3], rel=1e-15)


@pytest.mark.parametrize(
    ("row", "kind", "category", "message"),
    [
        ([0.5, 0.49899999999], Kind.STOCHASTIC, Category.MATRICES, "sums to 0.99"),
        ([1, 1], Kind.FREE, Category.STOCH, "sums to 2"),
        ([parameter("p"), 1], Kind.STOCHASTIC, Category.MATRICES, r"sums to p \+ 1"),
        ([2, -1], Kind.FREE, Category.MATRICES, "has a negative weight"),
        ([0.5, 0.5], Kind.DETERMINISTIC, Category.MATRICES, "has more than one outcome"),
        ([0.5, 0.5], Kind.FREE, Category.SET, "has more than one outcome"),
        ([1, 1], Kind.DETERMINISTIC, Category.REL, "has more than one outcome"),
        ([0, 0], Kind.STOCHASTIC, Category.REL, "is empty"),
        ([0, 2], Kind.FREE, Category.REL, "has a weight other than 0 and 1"),
    ],
)
def test_a_row_of_the_wrong_kind_is_named(row, kind, category, message):
    with pytest.raises(KindError, match=f"the row of `f` for X = b {message}") as caught:
        one_box([[1, 0], row], kind, category)
    assert caught.value.row == 1
