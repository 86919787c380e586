"""Numbers mean exactly what is typed."""

from fractions import Fraction
from functools import lru_cache

from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError, Place

_fraction = lru_cache(maxsize=4096)(Fraction)  # a large model repeats the same few numbers


def exact_value(digits: str, place: Place) -> Fraction:
    if len(digits) > limits.DIGITS:
        raise LimitError(f"this number has {len(digits):,} digits; the limit is {limits.DIGITS:,}", place)
    _, _, exponent = digits.lower().partition("e")
    if exponent and abs(int(exponent)) > limits.EXPONENT:
        raise LimitError(f"this number's exponent is past the limit of {limits.EXPONENT:,}", place)
    return _fraction(digits)
