"""Rewrites a sum of products into a narrower one with the same value, before it is planned.

It drops the outcomes that zeros rule out (Mackworth, "Consistency in networks of relations"),
joins wires that determine each other, splits off an axis on which the rest of an array does not depend, and
sums out a wire that only one array has. Each of these can open the way for the others.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import prod
from string import ascii_letters
from typing import NamedTuple, TypeAlias

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.numeric.plan import Scope
from causaldiagrams.numeric.products import ALL, FEW_CELLS
from causaldiagrams.numeric.semirings import Semiring
from causaldiagrams.numeric.weights import Array


class SumProduct(NamedTuple):
    """The product of some arrays, to be summed over wires of these sizes."""

    scopes: list[Scope]
    arrays: list[Array]
    sizes: Sequence[int]


class Relabelling(NamedTuple):
    """The outcome that `wire` had is `outcomes[the outcome of source]`. With no source, there is just one."""

    wire: int
    source: int | None
    outcomes: Sequence[int]


class Elimination(NamedTuple):
    """`wire` was summed out of the product of these arrays, which alone had it."""

    wire: int
    scopes: Sequence[Scope]
    arrays: Sequence[Array]


Trail: TypeAlias = Sequence[Relabelling | Elimination]


class _Pattern(NamedTuple):
    """The first simplification that an array allows."""

    possible: Sequence[tuple[int, list[int]]] = ()  # each axis that has impossible outcomes, and its others
    matching: list[int] | None = None  # in a matrix with one nonzero cell a row and column, each row's column
    split: tuple[int, Array, Array] | None = None  # an axis, the vector along it, and the rest


class SumSimplifier:
    """The `frozen` wires stay as they are, and the `wanted` ones are not summed out.

    `trail` lists what became of each wire, so that outcomes of the simpler sum can be traced back.
    """

    def __init__(
        self,
        whole: SumProduct,
        semiring: Semiring,
        frozen: Collection[int] = (),
        wanted: Collection[int] = (),
    ) -> None:
        self.trail: list[Relabelling | Elimination] = []
        self._semiring, self._sizes = semiring, list(whole.sizes)
        self._frozen, self.wanted = set(frozen), {*frozen, *wanted}
        self._one = semiring.one()
        self._one_bytes = self._one.tobytes()
        self._scalars: list[Array] = []
        self._vectors: dict[int, Array] = {}  # the product of the arrays that have just this wire
        self._factors: dict[int, tuple[Scope, Array]] = {}  # those with more wires, by number
        self._factors_on: dict[int, set[int]] = defaultdict(set)
        self._present = set[int]().union(*whole.scopes)
        self._count = 0
        self._due_factors, self._due_wires = list[int](), set(self._present)
        self._patterns: dict[object, tuple[_Pattern, Array]] = {}
        for scope, array in zip(whole.scopes, whole.arrays, strict=True):
            self._add(scope, array)

    def simplified(self) -> SumProduct:
        """Every wire that is neither relabelled away nor summed out is in some scope."""
        factors, due_factors, due_wires = self._factors, self._due_factors, self._due_wires
        while due_factors or due_wires:
            while due_wires:
                if (wire := due_wires.pop()) in self._present and wire not in self._frozen:
                    self._visit_wire(wire)
            if due_factors and (number := due_factors.pop()) in factors:
                progress.tick()
                self._visit_factor(number)
        if not all(map(self._semiring.support, self._scalars)):  # the sum is 0, whatever the rest are
            for number in [*factors]:
                self._take(number)
        parts = [((), scalar) for scalar in self._scalars or [self._one]] + [*self._remaining()]
        return SumProduct([scope for scope, _ in parts], [array for _, array in parts], self._sizes)

    def _remaining(self) -> Iterator[tuple[Scope, Array]]:
        yield from self._factors.values()
        for wire in sorted(self._present):
            if wire in self._vectors or not self._factors_on[wire]:
                yield (wire,), self._vector(wire)

    def _vector(self, wire: int) -> Array:
        return self._vectors[wire] if wire in self._vectors else np.full(self._sizes[wire], self._one)

    def _add(self, scope: Scope, array: Array) -> None:
        if len(scope) > 1:
            self._count = number = self._count + 1
            self._factors[number] = scope, array
            self._due_factors.append(number)
            for wire in scope:
                self._factors_on[wire].add(number)
        elif scope:
            (wire,) = scope
            if wire in self._vectors:
                array = self._semiring.times(self._vectors[wire], array)
            self._vectors[wire] = array
            self._due_wires.add(wire)
        elif array.tobytes() != self._one_bytes:
            self._scalars.append(array)

    def _take(self, number: int) -> tuple[Scope, Array]:
        scope, array = self._factors.pop(number)
        for wire in scope:
            others = self._factors_on[wire]
            others.remove(number)
            if len(others) < 2:
                self._due_wires.add(wire)
        return scope, array

    def _take_all(self, wire: int) -> list[tuple[Scope, Array]]:
        parts = [self._take(number) for number in sorted(self._factors_on[wire])]
        if wire in self._vectors:
            parts.append(((wire,), self._vectors.pop(wire)))
        return parts

    def _visit_wire(self, wire: int) -> None:
        if wire in self._vectors and (possible := self._pattern(self._vectors[wire]).possible):
            self._restrict(wire, possible[0][1])
        elif wire not in self.wanted and len(self._factors_on[wire]) < 2:
            self._sum_out(wire)

    def _visit_factor(self, number: int) -> None:
        scope, array = self._factors[number]
        possible, matching, split = self._pattern(array)
        for axis, outcomes in possible:
            if scope[axis] not in self._frozen:
                self._restrict(scope[axis], outcomes)
        if number not in self._factors:
            return
        if split:
            axis, vector, rest = split
            self._take(number)
            self._add(scope[:axis] + scope[axis + 1 :], rest)
            self._add(scope[axis : axis + 1], vector)
        elif matching and scope[1] not in self._frozen:
            self._join(scope[1], scope[0], matching)
        elif matching and scope[0] not in self._frozen:
            self._join(scope[0], scope[1], np.argsort(matching).tolist())

    def _restrict(self, wire: int, outcomes: list[int]) -> None:
        self._sizes[wire] = len(outcomes)
        if len(outcomes) == 1:
            self._fix(wire, outcomes[0])
            return
        self.trail.append(Relabelling(wire, wire, outcomes))
        for scope, array in self._take_all(wire):
            self._add(scope, array.take(outcomes, scope.index(wire)))

    def _fix(self, wire: int, outcome: int) -> None:
        self.trail.append(Relabelling(wire, None, [outcome]))
        self._present.remove(wire)
        if wire in self._vectors:
            self._add((), self._vectors.pop(wire)[outcome, ...])
        for number in sorted(self._factors_on.pop(wire, ())):
            scope, array = self._factors[number]
            axis = scope.index(wire)
            scope, array = scope[:axis] + scope[axis + 1 :], array[(ALL,) * axis + (outcome,)]
            if len(scope) > 1:
                self._factors[number] = scope, array
                self._due_factors.append(number)
            else:
                del self._factors[number]
                self._factors_on[scope[0]].remove(number)
                self._add(scope, array)

    def _join(self, wire: int, source: int, outcomes: list[int]) -> None:
        """Put `source` in place of `wire`."""
        self.trail.append(Relabelling(wire, source, outcomes))
        self._present.remove(wire)
        if wire in self.wanted:
            self.wanted.add(source)
        for scope, array in self._take_all(wire):
            axis = scope.index(wire)
            array = array.take(outcomes, axis)
            if source in scope:
                others = [other for other in scope if other != wire and other != source]
                self._add((*others, source), array.diagonal(0, axis, scope.index(source)))
            else:
                self._add((*scope[:axis], source, *scope[axis + 1 :]), array)

    def _sum_out(self, wire: int) -> None:
        scopes, arrays = zip(*self._take_all(wire) or [((wire,), self._vector(wire))], strict=True)
        self.trail.append(Elimination(wire, scopes, arrays))
        self._present.remove(wire)
        scope, axis = scopes[0], scopes[0].index(wire)
        word = ascii_letters[: len(scope)]
        formula = f"{word}{f',{word[axis]}' * (len(arrays) - 1)}->{word[:axis]}{word[axis + 1 :]}"
        summed = np.asarray(self._semiring.sum_product(arrays, formula, arrays[0].size))
        self._add(scope[:axis] + scope[axis + 1 :], summed)

    def _pattern(self, array: Array) -> _Pattern:
        if array.size > FEW_CELLS:
            return _pattern_of(array, self._semiring)
        key = array.shape, array.tobytes()
        if not (known := self._patterns.get(key)):
            # The array is kept too, for the bytes of exact numbers are addresses.
            known = self._patterns[key] = _pattern_of(array, self._semiring), array
        return known[0]


def _pattern_of(array: Array, semiring: Semiring) -> _Pattern:
    support = semiring.support(array)
    nonzero, possible = int(np.count_nonzero(support)), []
    if not nonzero:  # the sum is 0, whichever outcomes are kept
        return _Pattern([(axis, [0]) for axis in range(array.ndim)])
    if array.size - nonzero >= array.size // max(array.shape):
        for axis, size in enumerate(array.shape):
            outcomes = np.logical_or.reduce(_unfolded(support, axis), 1).nonzero()[0].tolist()
            if len(outcomes) < size:
                possible.append((axis, outcomes))
    if possible or array.ndim == 1:
        return _Pattern(possible)
    if array.shape == (nonzero, nonzero):
        return _Pattern(matching=support.argmax(1).tolist())
    for axis, size in enumerate(array.shape):
        if not nonzero % size and (parts := semiring.split(_unfolded(array, axis))):
            return _Pattern(
                split=(axis, parts[0], parts[1].reshape(array.shape[:axis] + array.shape[axis + 1 :]))
            )
    return _Pattern()


def _unfolded(array: Array, axis: int) -> Array:
    """The matrix with a row for each outcome on one axis."""
    size = array.shape[axis]
    return array.reshape(prod(array.shape[:axis]), size, -1).swapaxes(0, 1).reshape(size, -1)
