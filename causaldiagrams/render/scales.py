"""Round numbers along an axis: its ticks, and the bins of a histogram."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor, log10
from statistics import median
from typing import NamedTuple


class Bins(NamedTuple):
    """Each runs from its edge up to the next, which it leaves out. `members` has the bin of each value."""

    edges: list[Fraction]
    members: list[int]


def round_step(least: Fraction) -> Fraction:
    """The smallest number from `least` up that is 1, 2 or 5 times a power of ten."""
    power = Fraction(10) ** floor(log10(least.numerator) - log10(least.denominator))
    return next(power * times for times in (1, 2, 5, 10, 20) if power * times >= least)


def ticks(low: Fraction, high: Fraction, most: int) -> list[Fraction]:
    step = round_step((high - low) / most)
    return [step * count for count in range(ceil(low / step), floor(high / step) + 1)]


def bins(values: Sequence[Fraction], most: int) -> Bins:
    """About `most` bins. Evenly spaced values are shared out evenly, or there would be false peaks."""
    ordered = sorted(set(values))
    gap = min(above - below for below, above in pairwise(ordered))
    width = round_step((ordered[-1] - ordered[0]) / most)
    if 20 * gap > width:
        width = gap * ceil(width / gap)
    start = ordered[0] - gap / 2 if width == gap else width * floor(ordered[0] / width)
    members = [(value - start) // width for value in values]
    return Bins([start + width * count for count in range(max(members) + 2)], members)


def intervals_around(values: Sequence[Fraction]) -> list[tuple[Fraction, Fraction]]:
    """Each reaches halfway to the next value, but at most half the median gap, so that gaps show."""
    ordered = sorted(set(values))
    gaps = [above - below for below, above in pairwise(ordered)]
    usual = median(gaps)
    reach = [min(gap, usual) / 2 for gap in (usual, *gaps, usual)]
    around = {x: (x - down, x + up) for x, (down, up) in zip(ordered, pairwise(reach), strict=True)}
    return [around[value] for value in values]


def shown(number: Fraction) -> str:
    return f"{float(number):.15g}".replace("-", "−")
