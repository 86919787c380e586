"""What a model gives for a term or a query."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

DEPENDS_ON_PARAMETERS = "whether the gap is within the tolerance depends on the parameters"


class Axis(NamedTuple):
    """A wire of a value."""

    name: str
    outcomes: tuple[str, ...]


class Difference(NamedTuple):
    """Why two values are not known to be equal. If `undefined`, nor are they known to differ."""

    message: str
    undefined: bool = False
    cells: tuple[object, object] = (None, None)  # the entries that differ


class Value(ABC):
    """`str` shows a value to people."""

    @abstractmethod
    def difference(self, other: Value, tolerance: Fraction | float = 0) -> Difference | None:
        """The first entry in which `other` differs by more than `tolerance`, if there is one."""

    @abstractmethod
    def in_floats(self) -> Value:
        """The same value, rounded."""

    @abstractmethod
    def as_json(self) -> dict[str, object]: ...

    @abstractmethod
    def as_csv(self) -> str: ...

    @abstractmethod
    def as_latex(self) -> str: ...

    @abstractmethod
    def as_html(self) -> str: ...

    def _repr_html_(self) -> str:
        return self.as_html()


def outcomes_at(axes: Sequence[Axis], position: int) -> list[str]:
    """The outcome of each axis in one row or column. The last axis runs fastest."""
    outcomes = []
    for axis in reversed(axes):
        position, index = divmod(position, len(axis.outcomes))
        outcomes.append(axis.outcomes[index])
    return outcomes[::-1]


def settings_at(axes: Sequence[Axis], position: int) -> list[str]:
    """Such as "A = yes" and "B = no"."""
    return [f"{a.name} = {outcome}" for a, outcome in zip(axes, outcomes_at(axes, position), strict=True)]


def show_position(axes: Sequence[Axis], position: int) -> str:
    return ", ".join(settings_at(axes, position))
