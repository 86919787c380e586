"""Proposes models in which every generator is a function, by way of a SAT solver.

Each cell of a table, and each ground instance of a term, has a Boolean variable for each outcome (Claessen
and Sörensson, "New techniques that improve MACE-style finite model finding"). The solver's work is counted
in propagations, so it stops at the same point on every machine. Writing the clauses costs more than
backtracking spends on an easy problem, so this is for hard ones.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, product
from math import prod
from typing import TypeAlias

from pysat.solvers import Solver

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.prover.countermodels.evaluator import Sides, Sizes, Tables, all_outcomes, count_outcomes
from causaldiagrams.prover.countermodels.problem import Subproblem

# The value of a ground term: each outcome that it may have, with the literal that says that it does.
_Value: TypeAlias = tuple[tuple[int, int], ...]

_TRUE = 1  # a variable that always holds
_PROPAGATIONS_PER_UNIT = 4
_PROPAGATIONS_AT_ONCE = 200_000  # between these, progress is shown and the search can be interrupted


def solved_tables(part: Subproblem, sizes: Sizes, budget: Budget) -> Iterator[Tables]:
    """Functions that satisfy the axioms and, if there is a goal, break it."""
    if part.goal and not count_outcomes(part.goal.lhs.dom, sizes):
        return
    with Solver("minisat22") as solver:
        encoding = _Encoding(solver, part.generators, sizes, budget)
        if part.goal:
            encoding.deny(part.goal)
        for axiom in part.axioms:
            encoding.require(axiom)
        encoding.break_symmetry()
        while _solve(solver, budget):
            yield encoding.take_solution()


def _solve(solver: Solver, budget: Budget) -> bool:
    while True:
        before = solver.accum_stats()["propagations"]
        solver.prop_budget(min(_PROPAGATIONS_AT_ONCE, _PROPAGATIONS_PER_UNIT * (budget.left + 1)))
        found: bool | None = solver.solve_limited(expect_interrupt=True)  # which leaves Ctrl-C to Python
        budget.spend(10 + (solver.accum_stats()["propagations"] - before) // _PROPAGATIONS_PER_UNIT)
        if found is not None:
            return found


class _Encoding:
    """Adds to a solver the clauses that say what the tables of the generators must satisfy."""

    def __init__(self, solver: Solver, generators: list[Label], sizes: Sizes, budget: Budget) -> None:
        self.solver, self.sizes, self.budget = solver, sizes, budget
        self.variables = _TRUE
        solver.add_clause([_TRUE])
        self.constants: list[tuple[str, _Value]] = []  # with their types
        self.cells = {
            generator: {
                inputs: self._unknowns(generator.cod) for inputs in all_outcomes(generator.dom, sizes)
            }
            for generator in generators
        }
        self.applied: dict[tuple[Label, tuple[_Value, ...]], Sequence[_Value]] = {}

    def require(self, axiom: Sides) -> None:
        """Add every instance of an axiom."""
        for outcomes in all_outcomes(axiom.lhs.dom, self.sizes):
            inputs = [((outcome, _TRUE),) for outcome in outcomes]
            for left, right in zip(*map(partial(self._outputs, inputs=inputs), axiom), strict=True):
                self._equate([], left, right)

    def deny(self, goal: Sides) -> None:
        """Ask that the sides differ in some output, at inputs that the solver chooses."""
        inputs = self._unknowns(goal.lhs.dom)
        self.constants += zip(goal.lhs.dom, inputs, strict=True)
        differences = []
        for left, right in zip(*map(partial(self._outputs, inputs=inputs), goal), strict=True):
            self.variables += 1
            differences.append(self.variables)
            others = dict(right)
            for outcome, literal in left:
                if outcome in others:
                    self.solver.add_clause([-self.variables, -literal, -others[outcome]])
        self.solver.add_clause(differences)

    def break_symmetry(self) -> None:
        """Outcomes can be renamed, so each constant takes one that an earlier took, or else the next."""
        for generator, table in self.cells.items():
            if not generator.dom:
                self.constants += zip(generator.cod, table[()], strict=True)
        earlier: dict[str, list[_Value]] = {}
        for wire, value in self.constants:
            others = earlier.setdefault(wire, [])
            self.budget.spend(len(value) * (1 + len(others) // 8))
            for outcome, literal in value[1:]:
                self.solver.add_clause([-literal, *[other[outcome - 1][1] for other in others]])
            others.append(value)

    def take_solution(self) -> Tables:
        """The tables that the solver has found. It will not find them again."""
        self.budget.spend(self.variables // 8)
        holds = {literal for literal in self.solver.get_model() if literal > 0}
        chosen = {
            generator: {
                inputs: [next(pair for pair in value if pair[1] in holds) for value in row]
                for inputs, row in table.items()
            }
            for generator, table in self.cells.items()
        }
        rows = [row for table in chosen.values() for row in table.values()]
        self.solver.add_clause([-literal for row in rows for _, literal in row])
        return {
            generator: {inputs: {tuple([outcome for outcome, _ in row]): 1} for inputs, row in table.items()}
            for generator, table in chosen.items()
        }

    def _unknowns(self, wires: Sequence[str]) -> list[_Value]:
        """For each wire, a new value that has exactly one outcome."""
        values = []
        self.budget.spend(1)
        for wire in wires:
            size = self.sizes[wire]
            self.budget.spend(2 + size * size // 2)
            literals = range(self.variables + 1, self.variables + 1 + size)
            self.variables += size
            self.solver.add_clause(literals)
            for one, other in combinations(literals, 2):
                self.solver.add_clause([-one, -other])
            values.append(tuple(enumerate(literals)))
        return values

    def _outputs(self, side: Diagram, inputs: Sequence[_Value]) -> Sequence[_Value]:
        self.budget.spend(2 + 2 * len(side.boxes))
        return side.fold(inputs, self._apply)

    def _apply(self, generator: Label, arguments: Sequence[_Value]) -> Sequence[_Value]:
        """The outputs of a box: for each choice of the arguments' outcomes, they are that row's cells."""
        table = self.cells[generator]
        if all(len(value) == 1 for value in arguments):
            return table[tuple([value[0][0] for value in arguments])]
        key = generator, tuple(arguments)
        if key not in self.applied:
            self.applied[key] = outputs = self._unknowns(generator.cod)
            self.budget.spend(prod(map(len, arguments)))
            for choice in product(*arguments):
                unless = [-literal for _, literal in choice if literal != _TRUE]
                for cell, output in zip(
                    table[tuple([outcome for outcome, _ in choice])], outputs, strict=True
                ):
                    self._equate(unless, cell, output)
        return self.applied[key]

    def _equate(self, unless: list[int], left: _Value, right: _Value) -> None:
        """Require two values to be the same, unless one of these literals holds."""
        self.budget.spend(len(left) + len(right))
        add = self.solver.add_clause
        for one, other in (left, right), (right, left):
            others = dict(other)
            for outcome, literal in one:
                add([*unless, -literal, others.get(outcome, -_TRUE)])
