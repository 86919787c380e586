"""Tail probabilities, with a small relative error however far out they are."""

from __future__ import annotations

from math import erfc, exp, lgamma, log, log1p, sqrt

_TINY = 1e-300
_CONVERGED = 1e-14


def chi_squared_tail(statistic: float, df: int) -> float:
    """For whole degrees of freedom it is a finite sum (Abramowitz and Stegun, 26.4.4 and 26.4.5)."""
    if statistic <= 0 or not df:
        return 1.0
    half, odd = statistic / 2, df % 2
    powers = (step + odd / 2 for step in range(df // 2))
    total = sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, total + odd * erfc(sqrt(half)))


def correlation_tail(correlation: float, df: int) -> float:
    """The chance of one so far from 0, where there is none. This is Student's test of a slope."""
    square, half = correlation**2, df / 2
    if square <= 0 or square >= 1:
        return float(square <= 0)
    scale = exp(lgamma(half + 0.5) - lgamma(half) - lgamma(0.5) + half * log1p(-square) + log(square) / 2)
    if square > 1.5 / (half + 2.5):
        return scale * _beta_fraction(half, 0.5, 1 - square) / half
    return 1 - 2 * scale * _beta_fraction(0.5, half, square)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function (26.5.8), by Lentz's method."""
    value, above, below, step = 1.0, 1.0, 0.0, 0
    while abs(above * below - 1) > _CONVERGED:
        step += 1
        m = step // 2
        term = (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) * x / ((a + step - 1) * (a + step))
        above, below = 1 + term / above or _TINY, 1 / (1 + term * below or _TINY)
        value *= above * below
    return 1 / value
