"""Sparse tables of exact numbers, and the value of a diagram in them.

This is the evaluator that makes `refuted` certain. It is plain Python, so a file of proofs loads no numpy.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Conditional, Diagram, Kind, Label, OutcomeState, Type

Weight: TypeAlias = int | Fraction
Outcomes: TypeAlias = tuple[int, ...]  # one for each wire
Row: TypeAlias = dict[Outcomes, Weight]  # without its zeros
Table: TypeAlias = dict[Outcomes, Row]  # has every row
Tables: TypeAlias = dict[Label, Table]
Sizes: TypeAlias = Mapping[str, int]


class _Possible(int):
    """The 1 of relations, where 1 + 1 = 1. Relations that give every input an outcome form a Markov category
    whose deterministic maps are the functions, so they obey the laws of each kind.
    """

    def __add__(self, other: int) -> _Possible:
        return self

    __radd__ = __mul__ = __rmul__ = __add__


POSSIBLE = _Possible(1)


def are_relations(tables: Tables) -> bool:
    rows = (row for table in tables.values() for row in table.values())
    return any(weight is POSSIBLE for row in rows for weight in row.values())


def as_relations(tables: Tables) -> Tables:
    """What can occur. Equations that hold of matrices hold of these."""
    return {
        generator: {inputs: dict.fromkeys(row, POSSIBLE) for inputs, row in table.items()}
        for generator, table in tables.items()
    }


class Sides(NamedTuple):
    """The two sides of an axiom or a goal."""

    lhs: Diagram
    rhs: Diagram

    @property
    def normal(self) -> Sides:
        return Sides(self.lhs.normal, self.rhs.normal)

    @property
    def generators(self) -> list[Label]:
        return list(dict.fromkeys([*self.lhs.boxes, *self.rhs.boxes]))

    @property
    def is_plain(self) -> bool:
        """Whether it has no conditional and no named outcome."""
        return not any(isinstance(label, Conditional | OutcomeState) for label in self.generators)

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys([*self.lhs.wire_types, *self.rhs.wire_types]))


class DifferingRow(NamedTuple):
    """A row in which the two sides of an equation differ."""

    inputs: Outcomes
    left: Row
    right: Row


def count_outcomes(wires: Iterable[str], sizes: Sizes) -> int:
    return prod(sizes[wire] for wire in wires)


def all_outcomes(wires: Type, sizes: Sizes) -> Iterator[Outcomes]:
    """Every joint outcome of `wires`, the last wire fastest."""
    return product(*[range(sizes[wire]) for wire in wires])


def respects_kind(generator: Label, table: Table) -> bool:
    if generator.kind is Kind.FREE:
        return True
    if generator.kind is Kind.STOCHASTIC:
        return all(sum(row.values()) == 1 for row in table.values())
    return all(list(row.values()) == [1] for row in table.values())


def is_table_for(generator: Label, table: Table, sizes: Sizes) -> bool:
    """Whether it has just the rows of the generator's type, and positive weights on just its outcomes."""
    limits = [sizes[wire] for wire in generator.cod]
    return table.keys() == set(all_outcomes(generator.dom, sizes)) and all(
        weight > 0 and all(0 <= outcome < limit for outcome, limit in zip(column, limits, strict=True))
        for row in table.values()
        for column, weight in row.items()
    )


class Evaluator:
    """Gives the rows of a diagram by carrying weights forward, box by box, on the wires still needed.

    Weights need only `+` and `*`, and no sum or product of them may be zero.
    """

    def __init__(self, diagram: Diagram, budget: Budget) -> None:
        budget.spend(4 + 2 * diagram.size[1])
        last_use = {wire: box for box, inputs in enumerate(diagram.box_inputs) for wire in inputs}
        last_use.update(dict.fromkeys(diagram.outputs, len(diagram.boxes)))
        live = list(range(len(diagram.dom)))
        self._steps = []
        for box, generator in enumerate(diagram.boxes):
            live += diagram.box_outputs(box)
            budget.spend(len(live) // 4)
            position = {wire: index for index, wire in enumerate(live)}
            live = [wire for wire in live if last_use.get(wire, -1) > box]
            reads = [position[wire] for wire in diagram.box_inputs[box]]
            cost = 2 + len(live) // 8 + box // 64  # numbers lengthen along the way
            self._steps.append((generator, _picker(reads), _picker([position[wire] for wire in live]), cost))
        position = {wire: index for index, wire in enumerate(live)}
        self._outputs = _picker([position[wire] for wire in diagram.outputs])

    def row(
        self, inputs: Outcomes, tables: Mapping[Label, Any], budget: Budget, one: Any = 1
    ) -> dict[Outcomes, Any]:
        budget.spend(2)
        weights = {inputs: one}
        for generator, reads, kept, cost in self._steps:
            table = tables[generator]
            carried: dict[Outcomes, Any] = {}
            for state, weight in weights.items():
                row = table[reads(state)]
                budget.spend(1 + cost * len(row))
                for outputs, entry in row.items():
                    key = kept(state + outputs)
                    carried[key] = carried[key] + weight * entry if key in carried else weight * entry
            weights = carried
        # Only the outputs are still live, so no two states give the same key.
        return {self._outputs(state): weight for state, weight in weights.items()}


def _picker(indices: list[int]) -> Callable[[Outcomes], Outcomes]:
    if len(indices) > 1:
        return itemgetter(*indices)
    return itemgetter(slice(indices[0], indices[0] + 1) if indices else slice(0))


def table_of(diagram: Diagram, sizes: Sizes, tables: Tables, budget: Budget) -> Table:
    evaluator = Evaluator(diagram, budget)
    return {inputs: evaluator.row(inputs, tables, budget) for inputs in all_outcomes(diagram.dom, sizes)}


def first_difference(
    equation: Sides, rows: Iterable[Outcomes], tables: Tables, budget: Budget
) -> DifferingRow | None:
    """The first of these rows in which the sides differ."""
    lhs, rhs = Evaluator(equation.lhs, budget), Evaluator(equation.rhs, budget)
    for inputs in rows:
        left, right = lhs.row(inputs, tables, budget), rhs.row(inputs, tables, budget)
        if left != right:
            return DifferingRow(inputs, left, right)
    return None


def holds(equation: Sides, sizes: Sizes, tables: Tables, budget: Budget) -> bool:
    return first_difference(equation, all_outcomes(equation.lhs.dom, sizes), tables, budget) is None
