"""A mean is the same however its outcomes are spelt."""

from fractions import Fraction

import pytest

import causaldiagrams as cd


@pytest.mark.parametrize(
    "outcomes",
    [
        ("-0.1", "0.25", "3"),
        ("1e-05", "0", "2e+20"),
        ("1/3", "0.1", "2"),
        ("1e-400", "1", "-1"),
        ("-1", "0", "0.4"),
    ],
)
def test_a_mean_agrees_with_fractions(outcomes):
    listed = ", ".join(f"`{outcome}`" for outcome in outcomes)
    theory = cd.loads(f"dag G {{ X }} model M of G {{ X : {{{listed}}}  [X] = [0.2, 0.3, 0.5] }}")
    mean = sum(Fraction(outcome) * tenths / 10 for outcome, tenths in zip(outcomes, (2, 3, 5), strict=True))
    assert theory.eval("E(X)", exact=True).scalar == mean
    assert theory.eval("E(X)").scalar == pytest.approx(float(mean), rel=1e-12, abs=0)
