"""The numbers in the reason that a claim gives."""

from fractions import Fraction
from math import log10

from causaldiagrams.models.grids import Cell, describe


def show_number(number: Cell) -> str:
    """With enough digits to show any gap that floating point is trusted to find."""
    return f"{number:.10g}" if isinstance(number, float) else describe(number)


def show_gap(first: Cell, second: Cell) -> str:
    """The difference of two fractions that print alike."""
    if not (isinstance(first, Fraction) and isinstance(second, Fraction)):
        return ""
    if describe(first) != describe(second):
        return ""
    gap = abs(first - second)
    return f"; they differ by about 10^{round(log10(gap.numerator) - log10(gap.denominator))}"
