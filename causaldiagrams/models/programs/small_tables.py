"""Builds the value of a program from those of its subexpressions, as a diagram of small tables.

Each `flip` stands in one place, so the operands of an operator are independent once the parents are known,
and their tables multiply. Operands are merged into one table while that stays small; past that, an operand
becomes a box of its own. A noisy-OR is then a chain whose size is linear in the number of parents.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.diagram import Builder, Diagram, Kind, Label, Local, dag_of
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.scalars import Scalar
from causaldiagrams.numeric.weights import Weights

Chances: TypeAlias = Mapping[int, Scalar]  # of the values that can occur; false is 0 and true is 1

_MERGED_ROWS = 16
_CERTAIN = Fraction(1)
_FALSE, _TRUE = {0: _CERTAIN}, {1: _CERTAIN}


class Subtable(NamedTuple):
    """The chances of a subexpression's values for each setting of `wires`, the last running fastest."""

    wires: tuple[int, ...]
    rows: Sequence[Chances]

    def values(self) -> list[int]:
        return sorted({value for row in self.rows for value in row})


def constant(value: int) -> Subtable:
    return Subtable((), [{value: _CERTAIN}])


def flip(chance: Scalar) -> Subtable:
    return Subtable((), [{value: weight for value, weight in enumerate((1 - chance, chance)) if weight}])


def reading(wire: int, values: Sequence[int]) -> Subtable:
    """The part whose value is `values[i]` when `wire` has its outcome `i`."""
    return Subtable((wire,), [{value: _CERTAIN} for value in values])


class TableBuilder:
    """Builds the value of one generator. Its input wires are numbered from 0.

    `values` and `outcomes` gather what a model needs for it: the inner boxes and the types between them.
    With `possibilities`, as in Rel, a table records only what can occur.
    """

    def __init__(
        self, model: str, generator: Label, outcomes: Mapping[str, Sequence[str]], possibilities: bool
    ) -> None:
        self.values: dict[Label, Weights | Diagram] = {}
        self.outcomes: dict[str, tuple[str, ...]] = {}
        self._generator = generator
        self._owner = "program", model, dag_of(generator), generator.name
        self._possibilities = possibilities
        self._builder = Builder(generator.dom)
        self._sizes = [len(outcomes[wire]) for wire in generator.dom]
        self._columns = len(outcomes[generator.cod[0]])
        self._cells = 0

    def choose(self, condition: Subtable, then: Subtable, otherwise: Subtable) -> Subtable:
        wires, rows = self._aligned(condition, then, otherwise)
        return Subtable(wires, list(map(_mixture, *rows)))

    def same(self, left: Subtable, right: Subtable) -> Subtable:
        wires, rows = self._aligned(left, right)
        return Subtable(wires, list(map(_agreement, *rows)))

    def finish(self, result: Subtable) -> None:
        """Make `result`, whose values number the outcomes of the output, the value of the generator."""
        builder, inputs = self._builder, tuple(self._builder.inputs)
        if not builder.boxes and self._count(inputs) <= max(_MERGED_ROWS, len(result.rows)):
            self.values[self._generator] = self._weights(self._spread(result, inputs), range(self._columns))
        else:
            output = self._box(result, range(self._columns), self._generator.cod[0])
            self.values[self._generator] = builder.finish([output])

    def _count(self, wires: Sequence[int]) -> int:
        return prod(self._sizes[wire] for wire in wires)

    def _aligned(self, *operands: Subtable) -> tuple[tuple[int, ...], list[Sequence[Chances]]]:
        """The operands' rows over the same wires, after making boxes of enough to keep those few."""
        parts = list(operands)
        for index in sorted(range(len(parts)), key=lambda index: -len(operands[index].rows)):
            if self._count(_wires(parts)) <= max(_MERGED_ROWS, *(len(part.rows) for part in parts)):
                break
            parts[index] = self._boxed(parts[index])
        wires = _wires(parts)
        limits.require(self._count(wires), limits.EXACT_CELLS, "rows for one operator of an expression")
        return wires, [self._spread(part, wires) for part in parts]

    def _spread(self, part: Subtable, wires: tuple[int, ...]) -> Sequence[Chances]:
        if part.wires == wires:
            return part.rows
        rows = [0]
        for wire in wires:
            outcomes = range(self._sizes[wire])
            if wire in part.wires:
                rows = [row * len(outcomes) + outcome for row in rows for outcome in outcomes]
            else:
                rows = [row for row in rows for _ in outcomes]
        return [part.rows[row] for row in rows]

    def _boxed(self, part: Subtable) -> Subtable:
        """The same part, read from the output of a new box if that leaves it fewer rows."""
        values = part.values()
        if len(values) == 1:
            return constant(values[0])
        if len(values) >= len(part.rows):
            return part
        wire_type = "\n".join([*self._owner, str(len(self._builder.boxes))])  # no typed name has two lines
        self.outcomes[wire_type] = tuple(map(str, values))
        return reading(self._box(part, values, wire_type), values)

    def _box(self, part: Subtable, values: Sequence[int], wire_type: str) -> int:
        builder = self._builder
        kind = Kind.DETERMINISTIC if _is_function(part.rows) else Kind.STOCHASTIC
        dom = tuple(builder.wire_types[wire] for wire in part.wires)
        box = Local(str(len(builder.boxes)), dom, (wire_type,), kind, self._owner)
        self.values[box] = self._weights(part.rows, values)
        self._sizes.append(len(values))
        return builder.add(box, part.wires)[0]

    def _weights(self, rows: Sequence[Chances], values: Sequence[int]) -> Weights:
        self._cells += len(rows) * len(values)
        limits.require(self._cells, limits.TABLE_CELLS, "cells in the tables of one expression")
        column_of = {value: column for column, value in enumerate(values)}
        if _is_function(rows):
            return Weights.from_function([column_of[value] for (value,) in rows], len(values))
        cells = np.zeros((len(rows), len(values)), dtype=object)
        for index, row in enumerate(rows):
            for value, chance in row.items():
                cells[index, column_of[value]] = 1 if self._possibilities else chance
        return Weights.of(cells, len(rows), len(values))


def is_inner(name: str) -> bool:
    """Whether a type of this name is a private part of some program."""
    return "\n" in name


def _wires(parts: Sequence[Subtable]) -> tuple[int, ...]:
    return tuple(sorted({wire for part in parts for wire in part.wires}))


def _is_function(rows: Sequence[Chances]) -> bool:
    return all(len(row) == 1 for row in rows)


def _mixture(condition: Chances, then: Chances, otherwise: Chances) -> Chances:
    if len(condition) == 1:
        return then if 1 in condition else otherwise
    mixed = {value: condition[1] * chance for value, chance in then.items()}
    for value, chance in otherwise.items():
        mixed[value] = mixed.get(value, 0) + condition[0] * chance
    exact_cost.pay_for_results(mixed.values())
    return {value: chance for value, chance in mixed.items() if chance}


def _agreement(left: Chances, right: Chances) -> Chances:
    if len(left) == len(right) == 1:
        return _TRUE if left.keys() == right.keys() else _FALSE
    agree = sum((chance * right[value] for value, chance in left.items() if value in right), Fraction(0))
    exact_cost.pay_for_results([agree])
    return flip(agree).rows[0]
