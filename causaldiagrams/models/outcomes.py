"""Finding an outcome from what a user wrote."""

from __future__ import annotations

import sys
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.numerals import ORDERS, as_number
from causaldiagrams.base.wording import listed

UNLISTED = ("false", "true")  # this very tuple marks a type for which nobody chose an order

_TRUTH = {"false": Fraction(0), "true": Fraction(1)}


def as_quantity(text: str) -> Fraction | None:
    """As `as_number`, with `false` as 0 and `true` as 1."""
    return _TRUTH.get(text.casefold(), as_number(text))


def meaning(outcome: str) -> Fraction | str:
    """What is the same for `1` and `1.0`."""
    number = as_number(outcome)
    return outcome if number is None else number


def find_outcome(name: str, outcomes: Sequence[str], text: str) -> int:
    """The position of `text` among the outcomes of `name`: as spelt, else as a number, else in any case."""
    text = unicodedata.normalize("NFC", text)
    if text in outcomes:
        return outcomes.index(text)
    number = as_number(text)
    if number is not None:
        value_of = as_quantity if set(outcomes) == set(UNLISTED) else as_number
        matches = [index for index, outcome in enumerate(outcomes) if value_of(outcome) == number]
    else:
        matches = [index for index, outcome in enumerate(outcomes) if outcome.casefold() == text.casefold()]
    if len(matches) == 1:
        return matches[0]
    if matches:
        first, second = outcomes[matches[0]], outcomes[matches[1]]
        raise InputError(f"`{text}` could be the outcome `{first}` or `{second}` of `{name}`")
    hint = did_you_mean(text, outcomes) or (
        f"its outcomes are {listed(outcomes)}" if outcomes else "it has none"
    )
    raise InputError(f"`{text}` is not an outcome of `{name}`", hint=hint)


def within_bound(name: str, outcomes: Sequence[str], sign: str, limit: str) -> list[int]:
    """The positions of the outcomes that stand in this order to `limit`. All must be numbers."""
    hint = f"list the outcomes that you mean, as in `{name} in {{a, b}}`"
    if (bound := as_number(limit)) is None:
        raise InputError(f"`{sign}` compares numbers, and `{limit}` is not one", hint=hint)
    positions = []
    for position, outcome in enumerate(outcomes):
        if (quantity := as_quantity(outcome)) is None:
            raise InputError(
                f"`{sign}` compares numbers, but `{name}` has the outcome `{outcome}`", hint=hint
            )
        if ORDERS[sign](quantity, bound):
            positions.append(position)
    return positions


def spell(value: object, outcomes: Sequence[str]) -> str:
    """A Python value as the text of an outcome. `True` and `1` can stand for each other.

    A float also stands for the one outcome that rounds to it, such as `1/3`.
    """
    text = str(value)
    if isinstance(value, str) or text in outcomes:
        return text
    quantity = as_quantity(text)
    matches = [outcome for outcome in outcomes if quantity is not None and as_quantity(outcome) == quantity]
    if not matches and isinstance(value, float):
        matches = [outcome for outcome in outcomes if _rounds_to(as_number(outcome), value)]
    return matches[0] if len(matches) == 1 else text


def _rounds_to(number: Fraction | None, value: float) -> bool:
    return number is not None and abs(number) <= sys.float_info.max and float(number) == value
