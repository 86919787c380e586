"""The range of a model's parameters, and a value in it at which two results differ.

The range has an open part just if the weights that vary are somewhere all positive. A rational function
that is 0 on an open set is 0 everywhere, so results are compared as formulas, and the range only supplies the
witness.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import count
from random import Random

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.base.names import quote
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.diagram import Label
from causaldiagrams.models.grids import describe
from causaldiagrams.models.parameters.bounds import Point, SparseRatio, names_in
from causaldiagrams.models.parameters.search import Conflict, inner_point
from causaldiagrams.models.value import Difference
from causaldiagrams.numeric.scalars import RationalFunction, Scalar, show

_MOST_SHOWN = 4  # bounds in a message
_TRIES = 4  # points with one number of decimals


class NoRange(InputError):
    """No open range of values makes the tables valid. Those of `generators` are at fault."""

    def __init__(self, message: str, generators: Sequence[Label], hint: str) -> None:
        super().__init__(message, hint=hint)
        self.generators = generators


class Range:
    """Where no weight, chance or standard deviation is negative. Each model lists these by generator."""

    def __init__(self, *models: Mapping[Label, Sequence[Scalar]]) -> None:
        self._sources = {
            SparseRatio.of(value): (generator, value)
            for model in models
            for generator, values in model.items()
            for value in values
            if isinstance(value, RationalFunction)
        }
        self._searched: dict[str, Point | Conflict] = {}

    @cached_property
    def _linked(self) -> UnionFind[str]:
        linked = UnionFind[str]()
        for first, *others in (bound.names for bound in self._sources):
            for other in others:
                linked.union(first, other)
        return linked

    @cached_property
    def _parts(self) -> dict[str, list[SparseRatio]]:
        """The bounds, in parts that share no parameter, each under the name of one."""
        parts = defaultdict(list)
        for bound in self._sources:
            parts[self._linked.find(bound.names[0])].append(bound)
        return dict(parts)

    def require_open(self) -> None:
        """Refuse a range that certainly has no open part. One on which the search gave up passes."""
        for part in self._parts:
            if isinstance(found := self._search(part), Conflict) and found.is_certain:
                generators = [self._sources[bound][0] for bound in reversed(found.bounds)]
                hint = "a weight or a deviation cannot be negative; where one can only be 0, write 0"
                raise NoRange(self._describe(found), generators, hint)

    def valid_point(self, parts: Iterable[str] | None = None) -> Point:
        """A value inside the range, for a claim that is undecided without one."""
        point: dict[str, Fraction] = {}
        for part in self._parts if parts is None else parts:
            if isinstance(found := self._search(part), Conflict):
                # A single model with a certain conflict was refused when it was built.
                where = "in these models together, " if found.is_certain else ""
                raise Unanswerable(where + self._describe(found))
            point.update(found)
        return point

    def _search(self, part: str) -> Point | Conflict:
        if part not in self._searched:
            self._searched[part] = inner_point(self._parts[part])
        return self._searched[part]

    def _describe(self, conflict: Conflict) -> str:
        shown = [f"`{show(self._sources[bound][1])}`" for bound in conflict.bounds[-_MOST_SHOWN:]]
        others = len(conflict.bounds) - len(shown)
        what = " and ".join(shown) + (f" and {others:,} more" if others else "")
        what += " positive together" if len(shown) > 1 else " positive"
        if conflict.is_certain:
            return f"the parameters have no open range of valid values: no value makes {what}"
        return (
            f"no valid value of the parameters was found: none that was tried makes {what}; "
            f"the limit is {limits.RANGE_WORK:,} units of work"
        )

    def witness(self, left: object, right: object) -> str:
        """For two results that differ, a clause with a valid value at which they do, if either varies."""
        sides = [
            SparseRatio.of(side) for side in (left, right) if isinstance(side, Fraction | RationalFunction)
        ]
        if len(sides) < 2 or not names_in(sides):
            return ""
        centre = dict.fromkeys(names_in(sides), Fraction(1, 2))
        parts = sorted(self._parts.keys() & set(map(self._linked.find, centre)))
        centre.update(self.valid_point(parts))
        bounds = [bound for part in parts for bound in self._parts[part]]
        for point, decimals in _points_near(centre):
            if all(point.values()) and all(bound.is_positive(point) for bound in bounds):
                first, second = (side.at(point) for side in sides)
                if first is not None and second is not None and first != second:
                    values = [f"{quote(name)} = {_decimal(point[name], decimals)}" for name in sorted(point)]
                    return f"; at {', '.join(values)}, that is {describe(first)} against {describe(second)}"
        raise AssertionError("the points do not end")

    def located(self, difference: Difference | None) -> Difference | None:
        """The difference, with a valid value at which it shows."""
        if not difference or difference.undefined:
            return difference
        try:
            return Difference(difference.message + self.witness(*difference.cells))
        except Unanswerable as refusal:
            return Difference(f"{difference.message}; {refusal.message}", undefined=True)


def _points_near(centre: Point) -> Iterable[tuple[Point, int]]:
    """Decimals, ever longer and nearer. They are irregular, to miss the values where something cancels."""
    random, spread = Random(0), max(20, len(centre))
    for attempt in count():
        decimals = 2 + attempt // _TRIES + (attempt // (8 * _TRIES)) ** 3
        scale, offsets = 10**decimals, random.sample(range(-spread, spread), len(centre))
        pairs = zip(centre.items(), offsets, strict=True)
        yield {name: Fraction(round(at * scale) + offset, scale) for (name, at), offset in pairs}, decimals


def _decimal(value: Fraction, decimals: int) -> str:
    sign, digits, _ = Decimal(int(value * 10**decimals)).as_tuple()
    return format(Decimal((sign, digits, -decimals)), "f").rstrip("0").rstrip(".")
