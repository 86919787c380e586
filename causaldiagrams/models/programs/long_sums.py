"""A sum of many terms, with its running total on two wires, as a high and a low digit.

On one wire, a total with n values needs a table of n * n cells for each term. With a digit of about the
square root of n on each wire, the tables of a term have about n.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, isqrt, lcm
from operator import floordiv, mod

from causaldiagrams.models.programs.small_tables import Subtable, TableBuilder, certain, constant, renumbered
from causaldiagrams.models.programs.values import OpenRange, as_fraction

_FEW_TERMS = 30
_FEW_CELLS = 8_000_000  # up to here one wire is quicker
_MOST_TOTALS = 5_000  # the table from the digits to the total has the square of this


def long_sum(
    terms: Sequence[tuple[int, Subtable]], numbers: OpenRange, tables: TableBuilder
) -> Subtable | None:
    """The sum of terms of the open range, each with a sign. None where adding them in turn does better."""
    if len(terms) <= _FEW_TERMS:
        return None
    amounts: list[dict[int, Fraction]] = []
    for sign, term in terms:
        amounts.append({})
        for at in term.values():
            if at < 0 or (amount := as_fraction(numbers.data[at])) is None:
                return None
            amounts[-1][at] = sign * amount
    if not all(amounts):
        return None
    least = [min(each.values()) for each in amounts]
    gaps = [amount - low for each, low in zip(amounts, least, strict=True) for amount in each.values()]
    unit = Fraction(gcd(*(gap.numerator for gap in gaps)) or 1, lcm(*(gap.denominator for gap in gaps)))
    steps = [
        {at: int((amount - low) / unit) for at, amount in each.items()}
        for each, low in zip(amounts, least, strict=True)
    ]
    most = sum(max(each.values()) for each in steps)
    if most > _MOST_TOTALS or most * most * len(gaps) // 3 <= _FEW_CELLS:
        return None
    base, start = isqrt(most) + 1, sum(least)
    digits = _digits(
        [renumbered(term, each) for (_, term), each in zip(terms, steps, strict=True)], base, tables
    )
    return tables.apply(
        lambda high, low: certain(numbers.of(start + unit * min(high * base + low, most))), digits
    )


def _digits(terms: Sequence[Subtable], base: int, tables: TableBuilder) -> tuple[Subtable, Subtable]:
    """Of the sum of whole numbers that are not negative."""
    high = low = constant(0)
    most = 0
    for term in terms:
        most += term.values()[-1]
        total = tables.apply(lambda x, y: certain(x + y), [low, tables.drawn_once(term)])
        low, carry = (
            tables.boxed(renumbered(total, {at: digit(at, base) for at in total.values()}))
            for digit in (mod, floordiv)
        )
        high = tables.apply(lambda x, y: certain(x + y), [high, carry])
        high = tables.boxed(renumbered(high, {at: min(at, most // base) for at in high.values()}))
    return high, low
