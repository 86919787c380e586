"""Proposes models in which every generator is a function: backtracking over the cells of their tables.

Each instance of an axiom waits on a cell that it needs, and fills in its last cell when it can. Outcomes that
no choice has yet mentioned are alike, so only one is tried (Zhang and Zhang, "SEM: a system for enumerating
models").
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Label, Type
from causaldiagrams.prover.countermodels.evaluator import (
    Outcomes,
    Sides,
    Sizes,
    Tables,
    all_outcomes,
    count_outcomes,
)
from causaldiagrams.prover.countermodels.problem import Subproblem

_OPEN = -1

# Finds a cell: the first of a table, and for each argument the register that holds it and its stride.
_Lookup: TypeAlias = tuple[int, tuple[tuple[int, int], ...]]


class _Test(NamedTuple):
    """Compares one output of two sides. Each inner lookup fills the next register."""

    inner: list[_Lookup]  # the inputs come first; an instance of an axiom starts with theirs filled
    left: _Lookup
    right: _Lookup
    equal: bool


def function_tables(part: Subproblem, sizes: Sizes, budget: Budget) -> Iterator[Tables]:
    """Functions that satisfy the axioms and, if there is a goal, break it."""
    if any(
        count_outcomes(label.dom, sizes) and not count_outcomes(label.cod, sizes) for label in part.generators
    ):
        return
    for output in range(len(part.goal.lhs.cod) if part.goal else 1):
        search = _Search(part, sizes, budget)
        if (not part.goal or search.deny(part.goal, output)) and all(map(search.require, part.axioms)):
            yield from search.solutions()


class _Search:
    def __init__(self, part: Subproblem, sizes: Sizes, budget: Budget) -> None:
        self.sizes, self.budget, self.generators = sizes, budget, part.generators
        # The first cells are a table of the identity, so that a bare wire is a lookup too.
        self.values = list(range(max((sizes[wire] for wire in part.types), default=0)))
        self.cells: dict[int, tuple[Type, Outcomes, str]] = {}
        self.waiting: dict[int, list[tuple[_Test, Outcomes]]] = {}
        self.first_cell = {
            (generator, port): self._add_table(generator.dom, wire)
            for generator in self.generators
            for port, wire in enumerate(generator.cod)
        }
        self.filled: list[int] = []
        self.waited_on: list[int] = []
        self.goal_waits_on = 0

    def _add_table(self, dom: Type, cod: str) -> int:
        self.budget.spend(2 * count_outcomes(dom, self.sizes))
        first = len(self.values)
        for cell, arguments in enumerate(all_outcomes(dom, self.sizes), first):
            self.cells[cell] = dom, arguments, cod
            self.waiting[cell] = []
            self.values.append(_OPEN)
        return first

    def require(self, axiom: Sides) -> bool:
        """Add every instance of an axiom. False if that is already a contradiction."""
        dom = axiom.lhs.dom
        for output in range(len(axiom.lhs.cod)):
            test = self._compile(axiom, output, [(0, ())] * len(dom), equal=True)
            self.budget.spend(count_outcomes(dom, self.sizes))
            if not self._propagate([(test, inputs) for inputs in all_outcomes(dom, self.sizes)]):
                return False
        return True

    def deny(self, goal: Sides, output: int) -> bool:
        """Ask that the sides differ in one output, at inputs that are cells to fill like any other."""
        inputs: list[_Lookup] = [(self._add_table((), wire), ()) for wire in goal.lhs.dom]
        test = self._compile(goal, output, inputs, equal=False)
        return test.left != test.right and self._propagate([(test, ())])

    def _compile(self, equation: Sides, output: int, inputs: list[_Lookup], equal: bool) -> _Test:
        inner = list(inputs)
        registers: dict[_Lookup, int] = {}

        def result(side: Diagram) -> _Lookup:
            self.budget.spend(3 * side.size[1])
            register = list(range(len(side.wire_types)))
            lookup: _Lookup = 0, ((side.outputs[output], 1),)
            for wire in _wires_before(side, side.outputs[output]):
                box = side.producer[wire]
                arguments = [register[source] for source in side.box_inputs[box]]
                lookup = self._lookup(side.boxes[box], wire - side.first_output[box], arguments)
                if wire != side.outputs[output]:
                    register[wire] = registers.setdefault(lookup, len(inner))
                    if register[wire] == len(inner):
                        inner.append(lookup)
            return lookup

        return _Test(inner, result(equation.lhs), result(equation.rhs), equal)

    def _lookup(self, generator: Label, port: int, arguments: list[int]) -> _Lookup:
        strides = [count_outcomes(generator.dom[index + 1 :], self.sizes) for index in range(len(arguments))]
        return self.first_cell[generator, port], tuple(zip(arguments, strides, strict=True))

    def _propagate(self, instances: list[tuple[_Test, Outcomes]]) -> bool:
        """Run each instance as far as it goes, and those that this wakes. False on a contradiction."""
        values, waiting, waited_on = self.values, self.waiting, self.waited_on
        work = 2
        for instance in instances:
            test, registers = instance
            inner, (left, left_arguments), (right, right_arguments), equal = test
            work += 1
            for cell, arguments in inner[len(registers) :]:
                for register, stride in arguments:
                    cell += registers[register] * stride
                if (value := values[cell]) < 0:
                    break
                registers += (value,)
                work += 1
            else:
                for register, stride in left_arguments:
                    left += registers[register] * stride
                for register, stride in right_arguments:
                    right += registers[register] * stride
                cell, other = (left, right) if values[left] == _OPEN else (right, left)
                if values[cell] != _OPEN:
                    if (values[cell] == values[other]) == equal:
                        continue
                    self.budget.spend(work // 2)
                    return False
                if equal and values[other] != _OPEN:
                    instances += self._fill(cell, values[other])
                    continue
                if equal:
                    waiting[other].append((test, registers))
                    waited_on.append(other)
            waiting[cell].append((test, registers))
            waited_on.append(cell)
            if not equal:
                self.goal_waits_on = cell
        self.budget.spend(work // 2)
        return True

    def _fill(self, cell: int, value: int) -> list[tuple[_Test, Outcomes]]:
        self.values[cell] = value
        self.filled.append(cell)
        return self.waiting[cell]

    def solutions(self) -> Iterator[Tables]:
        order = sorted(self.cells, key=lambda cell: max(self.cells[cell][1], default=-1))
        stack = [iter([dict.fromkeys(self.sizes, 0)])]
        while stack:
            mentioned = next(stack[-1], None)
            if mentioned is None:
                stack.pop()
                continue
            self.budget.spend(4 + len(order) // 32)
            for cell in chain([self.goal_waits_on], order) if order else ():
                if self.values[cell] == _OPEN:
                    stack.append(self._choices(cell, mentioned))
                    break
            else:
                yield self._tables()

    def _choices(self, cell: int, mentioned: dict[str, int]) -> Iterator[dict[str, int]]:
        """Fill `cell` in each way that survives, giving how many outcomes of each type are then mentioned."""
        dom, arguments, cod = self.cells[cell]
        for wire, argument in zip(dom, arguments, strict=True):
            if argument >= mentioned[wire]:
                mentioned = mentioned | {wire: argument + 1}
        filled, waited_on, goal_waits_on = len(self.filled), len(self.waited_on), self.goal_waits_on
        for value in range(min(mentioned[cod] + 1, self.sizes[cod])):
            if self._propagate(list(self._fill(cell, value))):
                yield mentioned if value < mentioned[cod] else mentioned | {cod: value + 1}
            for undone in self.filled[filled:]:
                self.values[undone] = _OPEN
            for undone in self.waited_on[waited_on:]:
                self.waiting[undone].pop()
            del self.filled[filled:], self.waited_on[waited_on:]
            self.goal_waits_on = goal_waits_on

    def _tables(self) -> Tables:
        self.budget.spend(2 * len(self.values))
        tables: Tables = {}
        for generator in self.generators:
            firsts = [self.first_cell[generator, port] for port in range(len(generator.cod))]
            self.budget.spend(count_outcomes(generator.dom, self.sizes))
            tables[generator] = {
                inputs: {tuple([self.values[first + row] for first in firsts]): 1}
                for row, inputs in enumerate(all_outcomes(generator.dom, self.sizes))
            }
        return tables


def _wires_before(diagram: Diagram, last: int) -> list[int]:
    """The outputs of boxes that `last` depends on, and itself if it is one, in order."""
    needed = {last}
    for wire in range(last, len(diagram.dom) - 1, -1):
        if wire in needed:
            needed.update(diagram.box_inputs[diagram.producer[wire]])
    return sorted(wire for wire in needed if wire >= len(diagram.dom))
