"""The values that the parts of a finite program take, each known by a number.

A part either takes the outcomes of some type, a `TypeRange`, or whatever it works out, in the `OpenRange`. A
negative number stands for a fault, such as a division by zero, which is an error only if it can reach the
output: `if B == 0 then 0 else A / B` is sound.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.numerals import ORDERS, usual_spelling
from causaldiagrams.models.outcomes import UNLISTED, as_quantity, meaning
from causaldiagrams.models.programs.expression import ARITHMETIC
from causaldiagrams.numeric.scalars import Exact, RationalFunction, Scalar, show

Datum: TypeAlias = Exact | str  # a whole number is an int, which is far quicker; a truth value is a word

_ON_SMALL_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "min": min,
    "max": max,
}
_SMALL = 2**62
_SMALL_INTEGER = re.compile(r"-?[0-9]{1,18}")
_BITS: dict[Datum, Datum] = {"false": 0, "true": 1}


class TypeRange:
    """The values that a subexpression may take, numbered. `name` is their type, if they have one."""

    def __init__(self, name: str, labels: Sequence[str]) -> None:
        self.name, self.labels = name, labels
        self.is_truth = len(labels) == 2 and set(map(as_quantity, labels)) == {0, 1}
        self._numbers = {label: index for index, label in enumerate(labels)}

    @cached_property
    def is_numeric(self) -> bool:
        return None not in self._by_quantity

    def number(self, text: str) -> int | None:
        """As spelt, else as a number, else with `false` as 0 and `true` as 1."""
        number = self._numbers.get(text)
        if number is None:
            number = self._by_meaning.get(meaning(text))
        if number is None and (quantity := as_quantity(text)) is not None:
            return self._by_quantity.get(quantity)
        return number

    def written(self, text: str) -> int | None:
        """For a name that a user typed, which may be in another case, as in a table or a query."""
        if (number := self.number(text)) is not None:
            return number
        alike = [index for index, label in enumerate(self.labels) if label.casefold() == text.casefold()]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_meaning(self) -> dict[Fraction | str, int]:
        return {meaning(label): index for index, label in enumerate(self.labels)}

    @cached_property
    def _by_quantity(self) -> dict[Fraction | None, int]:
        return {as_quantity(label): index for index, label in enumerate(self.labels)}


TRUTH = TypeRange("", UNLISTED)


class OpenRange:
    """Numbers each value that it meets."""

    def __init__(self) -> None:
        self.data: list[Datum] = list(UNLISTED)
        self._numbers: dict[Datum, int] = {datum: index for index, datum in enumerate(self.data)}

    def number(self, text: str) -> int:
        return self.of(_as_datum(text))

    def of(self, datum: Datum) -> int:
        if datum not in self._numbers:
            self._numbers[datum] = len(self.data)
            self.data.append(datum.numerator if type(datum) is Fraction and datum.denominator == 1 else datum)
        return self._numbers[datum]

    def label(self, number: int) -> str:
        return spelt(self.data[number])


class Faults:
    """Errors that wait to see whether they matter. The number `~i` stands for the one at `i`."""

    def __init__(self) -> None:
        self._errors: list[InputError] = []
        self._numbers: dict[tuple[str, Place], int] = {}

    def number(self, error: InputError, place: Place) -> int:
        if (key := (error.message, place)) not in self._numbers:
            self._numbers[key] = ~len(self._errors)
            self._errors.append(error.at(place))
        return self._numbers[key]

    def raise_any(self, numbers: Collection[int]) -> None:
        if faults := [number for number in numbers if number < 0]:
            raise self._errors[~max(faults)]


def _as_datum(text: str) -> int | Fraction | str:
    return int(text) if _SMALL_INTEGER.fullmatch(text) else meaning(text)


def spelt(datum: Datum) -> str:
    if isinstance(datum, int) and abs(datum) < _SMALL:
        return str(datum)
    return datum if isinstance(datum, str) else usual_spelling(show(datum))


def quantity(datum: Datum, user: str) -> Scalar:
    """The number that `user`, an operator or a function, takes this for."""
    if not isinstance(datum, str):
        return Fraction(datum) if isinstance(datum, int) else datum
    if (number := as_quantity(datum)) is None:
        raise InputError(f"`{user}` takes numbers, and here it can be given `{datum}`")
    return number


def as_fraction(datum: Datum) -> Fraction | None:
    """None for a word, or for a formula in the parameters."""
    if isinstance(datum, str):
        return as_quantity(datum)
    return None if isinstance(datum, RationalFunction) else Fraction(datum)


def known_quantity(datum: Datum, user: str) -> Fraction:
    if isinstance(number := quantity(datum, user), RationalFunction):
        raise InputError(f"`{user}` needs a known number, and `{show(number)}` depends on a parameter")
    return number


def calculated(sign: str, left: Datum, right: Datum) -> Datum:
    """The result of any operator of two values."""
    left, right = _BITS.get(left, left), _BITS.get(right, right)
    if isinstance(left, int) and isinstance(right, int):
        if sign in ORDERS:
            return UNLISTED[ORDERS[sign](left, right)]
        if sign in _ON_SMALL_INTEGERS and abs(result := _ON_SMALL_INTEGERS[sign](left, right)) < _SMALL:
            return result
    if sign in ARITHMETIC:
        return ARITHMETIC[sign](quantity(left, sign), quantity(right, sign))
    if sign in ("==", "!="):
        return UNLISTED[(_identity(left, sign) == _identity(right, sign)) == (sign == "==")]
    first, second = known_quantity(left, sign), known_quantity(right, sign)
    if sign in ORDERS:
        return UNLISTED[ORDERS[sign](first, second)]
    return min(first, second) if sign == "min" else max(first, second)


def _identity(datum: Datum, sign: str) -> Datum:
    is_word = isinstance(datum, str) and as_quantity(datum) is None
    return datum if is_word or isinstance(datum, int) else known_quantity(datum, sign)


def in_order(labels: Sequence[str]) -> tuple[str, ...]:
    """The outcomes of a type that is not listed, whose mechanism can give `labels`.

    Truth values give `UNLISTED`. Numbers are sorted, with truth values among them as 0 and 1.
    """
    data = (as_quantity(each) if isinstance(each, str) else each for each in map(_as_datum, labels))
    numbers = [number for number in data if number is not None]
    if len(numbers) < len(labels):
        return tuple({meaning(label): label for label in labels}.values())
    return UNLISTED if set(numbers) <= {0, 1} else tuple(map(spelt, sorted(set(numbers))))
