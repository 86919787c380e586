"""The cost of exact arithmetic, which lies in the length of its numbers as much as in their count.

Each costly operation is paid for before it is done. Inside `metered`, they share one allowance. A unit is
about a microsecond, and is counted, so a refusal is the same on every machine.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.base.errors import LimitError

_allowance: ContextVar[Budget | None] = ContextVar("allowance", default=None)
_for_display: ContextVar[Budget | None] = ContextVar("for_display", default=None)

SHORT_BITS = 500  # of numbers so short that the limits on the count of operations are enough
_KARATSUBA_BITS = 2_100  # past this, Python multiplies in less than quadratic time


@contextmanager
def metered(share: float = 1) -> Iterator[None]:
    """One calculation, with a `share` of the limit, or part of the one under way. Also a decorator."""
    token = _allowance.set(_allowance.get() or Budget(int(share * limits.EXACT_WORK)))
    try:
        yield
    finally:
        _allowance.reset(token)


def spend(work: float) -> None:
    try:
        (_allowance.get() or Budget(limits.EXACT_WORK)).spend(int(work))
    except Exhausted:
        raise LimitError(
            f"the exact arithmetic here is past the limit of {limits.EXACT_WORK:,} units of work",
            hint="numbers with fewer digits, or fewer parameters, take less",
        ) from None


@contextmanager
def displaying() -> Iterator[None]:
    """The numbers that are printed inside share one allowance for factoring."""
    token = _for_display.set(_for_display.get() or Budget(limits.FACTORING_WORK))
    try:
        yield
    finally:
        _for_display.reset(token)


def affords_display(work: float) -> bool:
    """Pay for work that only makes a number easier to read, if there is enough left."""
    budget = _for_display.get() or Budget(limits.FACTORING_WORK)
    if work > budget.left:
        return False
    budget.spend(int(work))
    return True


def bits(number: int | Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def require_bits(length: int) -> None:
    limits.require(length * 3 // 10, limits.EXACT_DIGITS, "digits in one exact number")


def product_work(first: int, second: int) -> float:
    """To multiply integers of so many bits, and add the product to a sum."""
    short, long = sorted((first, second))
    saving: float = (_KARATSUBA_BITS / short) ** 0.415 if short > _KARATSUBA_BITS else 1
    return (short + 60) * long * saving / 600_000


def division_work(first: int, second: int) -> float:
    """To divide integers of so many bits, to find their common divisor, or to write one in decimal."""
    return (first + 60) * (second + 60) / 600_000


def pay_for_products(count: int, first: int, second: int) -> None:
    """Before so many products of integers of so many bits."""
    if first + second > SHORT_BITS:
        require_bits(first + second)
        spend(count * product_work(first, second))


def pay_for_results(numbers: Iterable[object]) -> None:
    """After the few operations that made each of these. Only fractions count: other numbers do not grow, or
    pay for themselves."""
    if lengths := [bits(number) for number in numbers if type(number) is Fraction]:
        require_bits(max(lengths))
        spend(sum([4 + division_work(length, length) for length in lengths]))
