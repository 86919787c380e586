"""The numbers that outcomes spell."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from math import lcm

ANSWERS = {"false": 0, "true": 1, "no": 0, "yes": 1}  # the words that data may have for numbers
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

_NUMBER = re.compile(r"[-+]?(?:\d{1,400}(?:\.\d{0,400})?|\.\d{1,400})(?:[eE][-+]?\d{1,3})?", re.ASCII)
_SHORT_DECIMAL = re.compile(r"-?\d{1,40}(?:\.\d{1,40})?(?:e[-+]?\d{1,2})?", re.ASCII)


def are_short_decimals(texts: Iterable[str]) -> bool:
    """Whether `float` reads each with no overflow or underflow, which is far quicker than `as_number`."""
    return all(map(_SHORT_DECIMAL.fullmatch, texts))


def as_number(text: str) -> Fraction | None:
    """The number that `text` spells, such as `-1.50` or `1/3`, if it spells one."""
    if len(text) < 20 and text.isascii() and text.isdigit():  # an integer is far quicker to read
        return Fraction(int(text))
    above, slash, below = text.partition("/")
    if not _NUMBER.fullmatch(above):
        return None
    if not slash:
        return Fraction(*Decimal(above).as_integer_ratio())
    return Fraction(above) / Fraction(below) if _NUMBER.fullmatch(below) and Fraction(below) else None


def over_one_denominator(decimals: Iterable[str]) -> tuple[list[int], int]:
    ratios = [Decimal(text).as_integer_ratio() for text in decimals]
    common = lcm(*{below for _, below in ratios})
    return [above * (common // below) for above, below in ratios], common


def as_answer(text: str) -> int | None:
    """1 for `true`, `yes` or 1, however it is spelt, and 0 for `false`, `no` or 0."""
    number = ANSWERS.get(text.casefold(), as_number(text))
    return int(number) if number is not None and number in (0, 1) else None


def usual_spelling(outcome: str) -> str:
    """One spelling for each number: `1` for `1.0`, and `0.5` for `1/2`. A name stays as it is."""
    number = as_number(outcome)
    if number is None:
        return outcome
    if 1 < number.denominator < 10**15 and abs(number) < 10**15:
        decimal = str(float(number))
        if Fraction(decimal) == number:
            return decimal
    return str(number)
