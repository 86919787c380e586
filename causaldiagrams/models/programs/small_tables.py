"""Builds the value of a program from those of its subexpressions, as a diagram of small tables.

Each draw stands in one place, or else is a box whose wire is read, so the operands of an operator are
independent once the parents are known, and their tables multiply. Operands are merged into one table while
that stays small; past that, an operand becomes a box of its own. A noisy-OR is then a chain whose size is
linear in the number of parents.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import chain, compress, product, starmap
from math import prod
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.diagram import Builder, Diagram, Kind, Label, Local, dag_of
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.circuit import Circuit, Meaning
from causaldiagrams.numeric.scalars import Scalar, total
from causaldiagrams.numeric.semirings import POSSIBLE
from causaldiagrams.numeric.weights import Weights

Chances: TypeAlias = Mapping[int, Scalar]  # of the values that can occur; false is 0 and true is 1

_MERGED_ROWS = 16
_RANDOM_ROWS = 64  # in a table with more, fractions are slow, so its draws get boxes of their own
_CERTAIN = Fraction(1)


class Subtable(NamedTuple):
    """The chances of a subexpression's values for each setting of `wires`, the last running fastest."""

    wires: tuple[int, ...]
    rows: Sequence[Chances]

    def values(self) -> list[int]:
        return sorted(set(chain.from_iterable(self.rows)))


def certain(value: int) -> Chances:
    return {value: _CERTAIN}


def constant(value: int) -> Subtable:
    return Subtable((), [certain(value)])


def renumbered(part: Subtable, numbers: Mapping[int, int]) -> Subtable:
    """With each value that is in `numbers` replaced."""

    def replaced(row: Chances) -> Chances:
        new = {numbers.get(at, at): chance for at, chance in row.items()}
        if len(new) == len(row):
            return new
        return _mixture((chance, certain(numbers.get(at, at))) for at, chance in row.items())

    return Subtable(part.wires, list(map(replaced, part.rows)))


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
        self._cells = self._work = 0

    def choose(self, condition: Subtable, then: Subtable, otherwise: Subtable) -> Subtable:
        """`if`. A condition that is a fault, and so negative, becomes the result."""
        wires, (conditions, thens, otherwises) = self._aligned(condition, then, otherwise)
        return Subtable(wires, list(map(_selected, conditions, zip(otherwises, thens, strict=True))))

    def select(self, position: Subtable, options: Sequence[Subtable]) -> Subtable:
        """The option at `position`, or that itself if it is negative."""
        wires = _wires([position, *options])
        if self._count(wires) <= max(_RANDOM_ROWS, len(position.rows)):
            rows = zip(*(self._spread(option, wires) for option in options), strict=True)
            return Subtable(wires, list(map(_selected, self._spread(position, wires), rows)))
        position, result = self.drawn_once(position), options[0]
        for index, option in enumerate(options[1:], 1):
            is_here = renumbered(position, {at: int(at == index) for at in range(len(options))})
            result = self.choose(is_here, option, result)
        return result

    def apply(self, kernel: Callable[..., Chances], operands: Sequence[Subtable]) -> Subtable:
        """`kernel` gives the chances of the result for each choice of the operands' values."""
        if self._count(_wires(operands)) > _RANDOM_ROWS:
            operands = [part if _is_function(part.rows) else self.drawn_once(part) for part in operands]
        wires, rows = self._aligned(*operands)
        if all(_is_function(column) for column in rows):
            self._spend(len(rows[0]))
            results = map(kernel, *map(chain.from_iterable, rows))
        else:
            self._spend(sum(prod(map(len, chances)) for chances in zip(*rows, strict=True)))
            results = map(partial(_pushed, kernel), *rows)
        table = []
        for result in results:
            table.append(result)
            if len(result) > 1:
                self._spend(len(result))
        progress.tick()
        return Subtable(wires, table)

    def drawn_once(self, part: Subtable) -> Subtable:
        """The same part, with no chance left in it, so that its uses agree."""
        if _is_function(part.rows):
            return self.boxed(part) if len(part.rows) > _RANDOM_ROWS else part
        return self._read_from_box(part, part.values())

    def pruned(self, part: Subtable) -> Subtable:
        """Without the values that only rows that cannot occur give. Those rows get some other value."""
        builder = self._builder
        read = [*part.wires, *(wire for wires in builder.box_inputs for wire in wires)]
        if not builder.boxes or len(read) == len(set(read)):  # independent wires can have any values
            return part
        diagram = builder.finish(part.wires)
        size_of = dict(zip(builder.wire_types, self._sizes, strict=True))
        circuit = Circuit(diagram, size_of.__getitem__, lambda box: Meaning(self.values[box], True))
        occurs = circuit.matrix(POSSIBLE, range(len(circuit.weights)), (), diagram.outputs).ravel().tolist()
        possible = set().union(*compress(part.rows, occurs))
        if not possible:
            return part
        return renumbered(part, dict.fromkeys(set(part.values()) - possible, min(possible)))

    def finish(self, result: Subtable, columns: int) -> None:
        """Make `result`, whose values number the outcomes of the output, the value of the generator."""
        builder, inputs = self._builder, tuple(self._builder.inputs)
        if not builder.boxes and self._count(inputs) <= max(_MERGED_ROWS, len(result.rows)):
            self.values[self._generator] = self._weights(self._spread(result, inputs), range(columns))
        else:
            output = self._box(result, range(columns), self._generator.cod[0])
            self.values[self._generator] = builder.finish([output])

    def _spend(self, work: int) -> None:
        self._work += work
        limits.require(self._work, limits.PROGRAM_WORK, "or more combinations of operands in one expression")

    def _count(self, wires: Sequence[int]) -> int:
        return prod(self._sizes[wire] for wire in wires)

    def _aligned(self, *operands: Subtable) -> tuple[tuple[int, ...], list[Sequence[Chances]]]:
        """The operands' rows over the same wires, after making boxes of enough to keep those few."""
        parts = list(operands)
        for index in sorted(range(len(parts)), key=lambda index: -len(operands[index].rows)):
            if self._count(_wires(parts)) <= max(_MERGED_ROWS, *(len(part.rows) for part in parts)):
                break
            parts[index] = self.boxed(parts[index])
        wires = _wires(parts)
        limits.require(self._count(wires), limits.EXACT_CELLS, "rows for one operator of an expression")
        return wires, [self._spread(part, wires) for part in parts]

    def _spread(self, part: Subtable, wires: tuple[int, ...]) -> Sequence[Chances]:
        if part.wires == wires:
            return part.rows
        rows = np.zeros(1, np.intp)
        for wire in wires:
            size = self._sizes[wire]
            if wire in part.wires:
                rows = np.add.outer(rows * size, np.arange(size)).ravel()
            else:
                rows = rows.repeat(size)
        return list(map(part.rows.__getitem__, rows.tolist()))

    def boxed(self, part: Subtable) -> Subtable:
        """The same part, read from the output of a new box if that leaves it fewer rows."""
        values = part.values()
        if len(values) == 1:
            return constant(values[0])
        return part if len(values) >= len(part.rows) else self._read_from_box(part, values)

    def _read_from_box(self, part: Subtable, values: Sequence[int]) -> Subtable:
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
    return set(map(len, rows)) <= {1}


def _pushed(kernel: Callable[..., Chances], *operands: Chances) -> Chances:
    """The pushforward of independent operands along `kernel`."""
    uncertain = [each.values() for each in operands if len(each) != 1] or [operands[0].values()]
    weights = (reduce(mul, chances) for chances in product(*uncertain))
    return _mixture(zip(weights, starmap(kernel, product(*operands)), strict=True))


def _selected(position: Chances, options: Sequence[Chances]) -> Chances:
    return _mixture([(chance, options[at] if at >= 0 else certain(at)) for at, chance in position.items()])


def _mixture(parts: Iterable[tuple[Scalar, Chances]]) -> Chances:
    """The weights add up to 1, so a lone part is the whole."""
    weighted = list(parts)
    if len(weighted) == 1:
        return weighted[0][1]
    shares: defaultdict[int, list[Scalar]] = defaultdict(list)
    for weight, chances in weighted:
        for value, chance in chances.items():
            shares[value].append(weight if len(chances) == 1 else weight * chance)
    mixed = {value: total(each) if len(each) > 1 else each[0] for value, each in shares.items()}
    exact_cost.pay_for_results(mixed.values())
    return {value: chance for value, chance in mixed.items() if chance}
