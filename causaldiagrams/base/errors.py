"""What can be wrong with a user's input, and where."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self


class Place(NamedTuple):
    """A stretch of one line of a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1
    length: int = 1


NOWHERE = Place("")  # of a name that is passed to a method or a command


class InputError(ValueError):
    """Bad input: the cause in the user's own terms, the place where it is known, and at most one hint."""

    def __init__(self, message: str, place: Place | None = None, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = None if place == NOWHERE else place
        self.hint = hint

    def at(self, place: Place) -> Self:
        """This error, placed at `place` unless it already knows better."""
        self.place = self.place or place
        return self

    def __str__(self) -> str:
        where = f"{self.place.file}:{self.place.line}:{self.place.column}: " if self.place else ""
        return where + self.message + (f" ({self.hint})" if self.hint else "")


class LimitError(InputError):
    """The input is past one of the stated limits."""


class DependsOnError(InputError):
    """A statement needs one that has an error. That error is reported; this one is not."""


class Unanswerable(InputError):
    """The question is well formed, but the model does not fix its answer."""


class NotIdentifiable(Unanswerable):
    """The observed distribution does not fix the answer."""


@contextmanager
def placed(place: Place) -> Iterator[None]:
    """Give `place` to any error from inside that has none."""
    try:
        yield
    except InputError as error:
        raise error.at(place) from None


def root_causes(errors: Iterable[InputError]) -> list[InputError]:
    """Each error once, without those that only follow from another, unless they all do."""
    distinct = list(dict.fromkeys(errors))
    return [error for error in distinct if not isinstance(error, DependsOnError)] or distinct


def require_text(given: object) -> str:
    if not isinstance(given, str):
        raise InputError(f"expected text, not {type(given).__name__}")
    return given


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    """A hint that names the known name nearest to `name`, if one is near."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    near = get_close_matches(name.casefold(), by_folded, n=1)
    return f"did you mean `{by_folded[near[0]]}`?" if near else None
