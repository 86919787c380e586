"""The distribution of each kind of draw, once its arguments are known."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.models.kinds import TOLERANCE
from causaldiagrams.models.programs.values import Datum, known_quantity, quantity, spelt
from causaldiagrams.numeric import scalars
from causaldiagrams.numeric.scalars import Scalar


def flip(datum: Datum) -> list[Scalar]:
    """The chances of false and true."""
    chance = quantity(datum, "flip")
    if isinstance(chance, Fraction) and not 0 <= chance <= 1:
        raise InputError(f"`flip` takes a probability, from 0 to 1, and this can be {spelt(chance)}")
    return [1 - chance, chance]


def choice(data: Sequence[Datum]) -> list[Scalar]:
    """The chance of each option."""
    weights = [quantity(datum, "choose") for datum in data]
    for weight in weights:
        if isinstance(weight, Fraction) and weight < 0:
            raise InputError(f"a probability cannot be negative, and one here can be {spelt(weight)}")
    total = scalars.total(weights)
    if not isinstance(total, Fraction) or abs(total - 1) > TOLERANCE:
        raise InputError(f"the probabilities of `choose` add up to {spelt(total)}, and not to 1")
    return [weight / total for weight in weights]


def span(low: Datum, high: Datum) -> range:
    """The whole numbers of `uniform(low..high)`."""
    first, last = known_quantity(low, "uniform"), known_quantity(high, "uniform")
    written = f"{spelt(first)}..{spelt(last)}"
    if first.denominator != 1 or last.denominator != 1:
        raise InputError(f"the ends of a range are whole numbers, and this can be `{written}`")
    if first > last:
        raise InputError(f"the range `{written}` is empty")
    limits.require(int(last - first) + 1, limits.OUTCOMES, "outcomes of one `uniform`")
    return range(int(first), int(last) + 1)
