"""What a model gives for a term or a query."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from fractions import Fraction
from math import isnan
from typing import TYPE_CHECKING, NamedTuple, Self

from causaldiagrams.base.errors import InputError
from causaldiagrams.models.finding import Finding

if TYPE_CHECKING:
    from causaldiagrams.numeric.weights import Array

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

    def as_finding(self) -> Finding:
        """On the claim that the two are equal."""
        return Finding(None if self.undefined else False, self.message)


class Interval(NamedTuple):
    """Confidence limits for each cell of a value, NaN where there are none."""

    low: Array
    high: Array
    level: float
    resamples: int
    undefined: int  # resamples that lack a value for some cell

    @property
    def title(self) -> str:
        return f"{100 * self.level:.6g}% interval"

    def limits(self) -> list[list[float | None]]:
        """The low and the high end for each cell in turn."""
        ends = zip(self.low.ravel().tolist(), self.high.ravel().tolist(), strict=True)
        return [[None if isnan(end) else end for end in pair] for pair in ends]

    def as_json(self) -> dict[str, object]:
        return {"level": self.level, "resamples": self.resamples, "undefined": self.undefined}


def as_lists(matrix: Array) -> list[list[float | None]]:
    return [[None if isnan(cell) else cell for cell in row] for row in matrix.tolist()]


class Value(ABC):
    """`str` shows a value to people."""

    exact: bool
    notes: tuple[str, ...] = ()  # how it was estimated, where its reader must know
    interval: Interval | None = None

    def noted(self, notes: Iterable[str], interval: Interval | None = None) -> Self:
        """This value with more notes, and perhaps an interval."""
        merged = tuple(dict.fromkeys([*self.notes, *notes]))
        if merged == self.notes and interval is None:
            return self
        value = copy(self)
        value.notes, value.interval = merged, interval or self.interval
        return value

    @property
    def low(self) -> Array:
        """The lower end of each cell's confidence interval, shaped like `array`."""
        return self._interval().low

    @property
    def high(self) -> Array:
        return self._interval().high

    def _interval(self) -> Interval:
        if self.interval is None:
            raise InputError("this value has no interval", hint="ask for one, as with `interval=0.95`")
        return self.interval

    def _note_lines(self) -> list[str]:
        return [f"note: {note}" for note in self.notes]

    def _estimation_json(self) -> dict[str, object]:
        interval = {"interval": self.interval.as_json()} if self.interval else {}
        return {**interval, **({"notes": list(self.notes)} if self.notes else {})}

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
