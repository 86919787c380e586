"""What the readers of claims share."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from causaldiagrams.base.errors import InputError
from causaldiagrams.models.finding import Finding
from causaldiagrams.syntax import tree as s

Test: TypeAlias = Callable[[], Finding]


def tolerance_of(statement: s.Assertion) -> Fraction:
    if statement.tolerance is None:
        return Fraction(0)
    from causaldiagrams.elaborate.modelling.numbers import rational

    tolerance = rational(statement.tolerance)
    if tolerance < 0:
        raise InputError("a tolerance is a number that is not negative", statement.tolerance.place)
    return tolerance


def word_and_name(statement: s.Assertion) -> tuple[str, s.Name]:
    assert isinstance(statement.claim, s.PropertyOfNames)
    word, names = statement.claim
    if len(names) > 1:
        raise InputError(f"`{word.text}` takes one name", names[1].place)
    return word.text, names[0]


def require_no_sources(claim: s.PropertyOfTerm, what: str) -> None:
    if claim.sources:
        raise InputError(f"{what} takes no `from`", claim.sources[0].place)


def texts(names: s.Names) -> list[str]:
    return [name.text for name in names]
