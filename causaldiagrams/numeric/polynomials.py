"""Products and cancellation of sympy's sparse polynomials over the integers, each paid for beforehand.

Most ratios are in lowest terms already, which their images in one variable modulo a prime show quickly
(Brown, "On Euclid's algorithm and the computation of polynomial greatest common divisors"). The rest go to
sympy's heuristic gcd (Char, Geddes and Gonnet, "GCDHEU"), whose integers can grow exponentially.
"""

from __future__ import annotations

from decimal import Decimal
from math import comb, gcd, isqrt, prod
from typing import Any, NamedTuple, TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.exact_cost import division_work, spend

# Sympy has no types.
Polynomial: TypeAlias = Any
Field: TypeAlias = Any  # of the rational functions of some symbols, over the integers
FieldElement: TypeAlias = Any

_PRIME = 2**61 - 1
_FEW_BITS = 20_000  # in an integer whose exact length is not worth finding out


class Size(NamedTuple):
    terms: int
    bits: int  # of the longest coefficient


def size_of(polynomial: Polynomial | int) -> Size:
    if isinstance(polynomial, int):
        return Size(1, polynomial.bit_length())
    return Size(len(polynomial), max([number.bit_length() for number in polynomial.values()], default=0))


def digits(integer: int) -> str:
    """An integer in decimal. `str` refuses those of more than a few thousand digits."""
    return format(Decimal(integer), "f")


def product_work(first: Size, second: Size, variables: int) -> float:
    pairs = first.terms * second.terms
    limits.require(pairs, limits.POLYNOMIAL_WORK, "products of terms")
    exact_cost.require_bits(first.bits + second.bits)
    return 3 + pairs * (1 + variables / 10 + exact_cost.product_work(first.bits, second.bits))


def times(first: Polynomial, second: Polynomial) -> Polynomial:
    spend(product_work(size_of(first), size_of(second), first.ring.ngens))
    return first * second


def quotient(multiple: Polynomial, divisor: Polynomial) -> Polynomial:
    size = size_of(multiple)
    spend(size.terms**2 / 8 + size.terms * len(divisor) * division_work(size.bits, size.bits))
    return multiple.exquo(divisor)


def power(base: Polynomial, exponent: int) -> Polynomial:
    """By the multinomial theorem, as sympy has it for few terms, or else by repeated squaring."""
    if len(base) <= 5 and (terms := comb(exponent + len(base) - 1, exponent)) <= limits.POLYNOMIAL_TERMS:
        length = (sum(map(abs, base.values())) - 1).bit_length() * exponent
        exact_cost.require_bits(length)
        spend(terms * (5 + division_work(length, length)))
        return base**exponent
    result = base.ring.one
    for digit in f"{exponent:b}":
        result = times(result, result)
        if digit == "1":
            result = times(result, base)
    return result


def cancelled(numerator: Polynomial, denominator: Polynomial) -> tuple[Polynomial, Polynomial]:
    """The same ratio in lowest terms, with a positive leading coefficient below."""
    ring = numerator.ring
    if not numerator or denominator == ring.one:
        return numerator, ring.one
    if numerator == denominator:
        return ring.one, ring.one
    above, below = size_of(numerator), size_of(denominator)
    length = max(above.bits, below.bits)
    spend(20 + (above.terms + below.terms) * (2 + ring.ngens + division_work(length, length)))
    monomial = tuple(map(min, zip(*numerator, *denominator, strict=True)))
    content = gcd(*denominator.values(), *numerator.values())
    if content != 1 or any(monomial):
        numerator, denominator = (part.quo_term((monomial, content)) for part in (numerator, denominator))
    if min(above.terms, below.terms) > 1 and not _are_surely_coprime(numerator, denominator):
        numerator, denominator = _without_common_factor(numerator, denominator)
    return (-numerator, -denominator) if denominator.LC < 0 else (numerator, denominator)


def _are_surely_coprime(first: Polynomial, second: Polynomial) -> bool:
    """A common factor that has a variable divides both images in it, and keeps its degree if they do."""
    from sympy import ZZ
    from sympy.polys.galoistools import gf_gcd

    point = [pow(37, 1_000_003 * (at + 1) ** 3, _PRIME) for at in range(first.ring.ngens)]
    values = [_terms_at(point, polynomial) for polynomial in (first, second)]
    for variable, degrees in enumerate(zip(first.degrees(), second.degrees(), strict=True)):
        if not all(degrees):
            continue
        spend(10 + 4 * sum(degrees) + prod(degrees) / 2)
        images = [[0] * (degree + 1) for degree in degrees]
        for image, terms in zip(images, values, strict=True):
            for powers, value in terms.items():
                image[~powers[variable]] = (image[~powers[variable]] + value) % _PRIME
        if not all(image[0] for image in images) or len(gf_gcd(*images, _PRIME, ZZ)) > 1:
            return False
    return True


def _terms_at(point: list[int], polynomial: Polynomial) -> dict[tuple[int, ...], int]:
    return {
        powers: prod([pow(x, n, _PRIME) for x, n in zip(point, powers, strict=True) if n], start=int(number))
        % _PRIME
        for powers, number in polynomial.items()
    }


def _without_common_factor(first: Polynomial, second: Polynomial) -> tuple[Polynomial, Polynomial]:
    from sympy.polys.polyerrors import HeuristicGCDFailed

    terms = len(first) + len(second)
    spend(first.ring.ngens * (100 + 15 * terms) + terms**2 / 8)  # it divides to check its guesses
    _pay_for_substitution(first, second)
    try:
        _, first, second = first.cofactors(second)
    except HeuristicGCDFailed:
        raise LimitError("cancelling this ratio of polynomials is past the limit of attempts") from None
    return first, second


def _pay_for_substitution(first: Polynomial, second: Polynomial) -> None:
    """The heuristic puts ever larger integers for the variables. This follows it, to learn how large."""
    while True:
        length = max(size_of(first).bits, size_of(second).bits)
        degrees = list(map(max, first.degrees(), second.degrees()))
        if (length + 8) * prod(degree + 1 for degree in degrees) < _FEW_BITS:
            return
        pair = first, second
        bound = 2 * min(part.max_norm() for part in pair) + 29
        value = max(
            min(bound, 99 * isqrt(bound)), 2 * min(part.max_norm() // abs(part.LC) for part in pair) + 4
        )
        length += degrees[0] * value.bit_length()
        terms, is_last = len(first) + len(second), len(degrees) == 1
        spend(terms * exact_cost.product_work(length, length) + 4 * division_work(length, length))
        if is_last:
            return
        first, second = (part.evaluate(part.ring.gens[0], value) for part in pair)
        if not first or not second:
            first, second = (part or part.ring(value) for part in (first, second))
