"""Finds a model that satisfies every axiom and tells two diagrams apart.

Proposers are not trusted: a model is returned only after every kind, every axiom and the differing entry have
been checked in exact arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from random import Random
from typing import NamedTuple, TypeAlias

from causaldiagrams.base import limits, progress
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.prover.countermodels.algebras import standard_algebras
from causaldiagrams.prover.countermodels.evaluator import (
    Outcomes,
    Sides,
    Sizes,
    Tables,
    are_relations,
    as_relations,
    first_difference,
    holds,
    is_table_for,
    respects_kind,
    table_of,
)
from causaldiagrams.prover.countermodels.functions import function_tables
from causaldiagrams.prover.countermodels.matrices import small_matrices, small_relations
from causaldiagrams.prover.countermodels.model_text import in_words
from causaldiagrams.prover.countermodels.modular import affine_tables
from causaldiagrams.prover.countermodels.problem import (
    ReducedProblem,
    Subproblem,
    inhabited_types,
    leaves_room_for,
)
from causaldiagrams.prover.countermodels.sampling import plain_table, random_table, some_rows

_Proposer: TypeAlias = Callable[[Subproblem, Sizes, Budget], Iterator[Tables]]

_LARGEST_SIZE = 8
_LARGEST_MODULUS = 13
_LARGEST_MATRIX = 3
_THOROUGH_WORK = 1_000_000
_RANDOM_RANGES = (0, 3, 3, 0, 9)  # see `random_table`


class Countermodel(NamedTuple):
    """The size of each type and the table of each generator, in a model where the goal fails."""

    difference: str  # the entry in which the sides differ, in words
    sizes: Sizes
    tables: Tables
    outcomes: Mapping[str, Sequence[str]] = {}  # of the types whose outcomes have names


@progress.stage("searching for a countermodel")
def find_countermodel(
    goal: Sides,
    axioms: Sequence[Sides],
    extra: Iterable[Label] = (),
    declared: Iterable[Label] = (),
    work: int | None = None,
    proof: Callable[[], object] = lambda: None,
) -> Countermodel | None:
    """The smallest model of the axioms that breaks the goal, among those that `work` finds.

    It also interprets the `extra` generators. No model leaves a type empty if one of the `declared`
    generators would then have no value. If no small model is found, and `proof` finds one, the search ends.
    """
    if goal.lhs == goal.rhs:
        return None
    work = limits.COUNTERMODEL_WORK if work is None else work
    generators = list(dict.fromkeys([*Subproblem(axioms, goal).generators, *extra]))
    in_scope = [*generators, *declared]
    with suppress(Exhausted):
        return _Finder(goal, axioms, generators, in_scope, Budget(work)).smallest(proof)
    return None


def has_model(axioms: Sequence[Sides], sizes: Sizes) -> bool:
    """Whether matrices of these sizes are found to satisfy the axioms."""
    nothing, generators = Sides(Diagram.identity(()), Diagram.identity(())), Subproblem(axioms).generators
    with suppress(Exhausted):
        finder = _Finder(nothing, axioms, generators, generators, Budget(limits.COUNTERMODEL_WORK))
        tables = finder.extended({}, sizes, finder.budget)
        return tables is not None and not are_relations(tables)
    return False


class _Finder:
    def __init__(
        self,
        goal: Sides,
        axioms: Sequence[Sides],
        generators: list[Label],
        in_scope: list[Label],
        budget: Budget,
    ) -> None:
        self.goal, self.axioms = goal.normal, [axiom.normal for axiom in axioms]
        self.generators, self.in_scope = generators, in_scope
        self.budget, self.work = budget, budget.left
        # The work of completing and checking a model that breaks the goal. It is seldom spent in vain.
        self.reserve = Budget(4 * budget.left)
        wires = [wire for generator in self.generators for wire in generator.dom + generator.cod]
        self.types = list(dict.fromkeys(Subproblem(axioms, goal).types + wires))
        self.problem = ReducedProblem(self.goal, self.axioms, self.reserve)
        self.core_types = self.problem.core.types
        # Matrices and relations that are deterministic are functions, for which there is a better search.
        self.are_functions = all(label.kind is Kind.DETERMINISTIC for label in self.problem.core.generators)
        self.random = Random(0)
        self.tried: set[tuple[_Proposer, tuple[int, ...]]] = set()

    def smallest(self, proof: Callable[[], object]) -> Countermodel | None:
        found = self._small()
        if not found and not proof():
            found = self._large() or self._among_relations()
        for wire in self.core_types:
            if found and found.sizes[wire] > 1 and self.budget.left:
                sizes = {name: found.sizes[name] for name in self.core_types}
                smaller = [sizes | {wire: size} for size in range(1, sizes[wire])]
                found = self._try(smaller, self._proposers(), percent=20, each=8) or found
        return found

    def _small(self) -> Countermodel | None:
        return (
            self._try(self._uniform(1, 2), self._proposers(), percent=30, each=20)
            or self._try(self._with_empty_types(), self._proposers(), percent=10, each=4)
            or self._try(self._uneven(2), self._proposers(), percent=12, each=3)
            or self._try(self._uniform(3), self._proposers(), percent=15, each=6)
            or self._try(self._uniform(2, 3, 4, 6), [standard_algebras], percent=30, each=25)
        )

    def _large(self) -> Countermodel | None:
        return (
            self._beyond_backtracking()
            or self._try(self._uniform(*range(4, _LARGEST_SIZE + 1)), self._proposers(), percent=80, each=15)
            or self._try(self._uneven(3), self._proposers(), percent=100, each=5)
        )

    def _beyond_backtracking(self) -> Countermodel | None:
        """Affine maps and, unless the search is to be quick, a SAT solver. They have work of their own."""
        if not self.problem.core.axioms:
            return None
        usual, self.budget = self.budget, Budget(self.work // 2)
        if self.work < _THOROUGH_WORK:
            found = self._try(self._uniform(5, 7), [affine_tables], percent=10, each=7)
        else:
            from causaldiagrams.prover.countermodels.satisfiability import solved_tables

            sizings = self._uniform(*range(4, _LARGEST_MODULUS + 1))
            found = (
                self._try(sizings[:2], [solved_tables], percent=25, each=15)
                or self._try(sizings, [affine_tables], percent=8, each=4)
                or self._try(sizings[2:], [solved_tables], percent=50, each=20)
            )
        self.budget = usual
        return found

    def _among_relations(self) -> Countermodel | None:
        """Some equations hold of all stochastic matrices and yet do not follow. This has work of its own."""
        if not self.axioms or self.are_functions:
            return None
        self.budget = Budget(self.work // 2)
        sizings = [*self._uniform(1, 2, 3), *self._uneven(2), *self._uniform(4)]
        return self._try(sizings, [small_relations, _any_relations], percent=50, each=15)

    def _proposers(self) -> list[_Proposer]:
        if not self.problem.core.axioms:
            return [_any_functions, function_tables]
        if self.are_functions:
            return [function_tables, _any_functions]
        return [function_tables, _any_functions, small_matrices, _any_matrices]

    def _uniform(self, *sizes: int) -> list[Sizes]:
        return [dict.fromkeys(self.core_types, size) for size in sizes]

    def _uneven(self, size: int) -> Iterator[Sizes]:
        for wire in self.core_types:
            for one, rest in (size, size - 1), (size - 1, size), (size * size, size):
                yield dict.fromkeys(self.core_types, rest) | {wire: one}

    def _with_empty_types(self) -> Iterator[Sizes]:
        inhabited = inhabited_types(self.goal.types, self.in_scope)
        for size in 1, 2:
            yield {wire: size if wire in inhabited else 0 for wire in self.core_types}

    def _try(
        self, sizings: Iterable[Sizes], proposers: list[_Proposer], percent: int, each: int
    ) -> Countermodel | None:
        """Spend at most `percent` of all the work, and `each` percent on one proposer at one sizing."""
        with self.budget.portion(self.work * percent // 100) as stage:
            for sizes in sizings:
                stage.spend(1 + len(sizes) // 4)
                for proposer in proposers:
                    attempt = proposer, tuple(sizes.values())
                    too_large = max(sizes.values(), default=0) > _LARGEST_MATRIX
                    if attempt in self.tried or (too_large and proposer in (small_matrices, _any_matrices)):
                        continue
                    self.tried.add(attempt)
                    with stage.portion(self.work * each // 100) as budget:
                        if found := self._attempt(proposer, sizes, budget):
                            return found
        return None

    def _attempt(self, proposer: _Proposer, sizes: Sizes, budget: Budget) -> Countermodel | None:
        goal = self.problem.goal
        for proposed in proposer(self.problem.core, sizes, budget):
            open_ = [generator for generator in goal.generators if generator not in proposed]
            for largest in _RANDOM_RANGES if open_ else (0,):
                tables = proposed | {g: random_table(g, sizes, largest, self.random, budget) for g in open_}
                tables = _in_one_category(tables)
                difference = first_difference(
                    goal, some_rows(goal.lhs.dom, sizes, self.random), tables, budget
                )
                if difference:
                    return self._completed(sizes, tables, difference.inputs)
        return None

    def _completed(self, core_sizes: Sizes, core_tables: Tables, row: Outcomes) -> Countermodel | None:
        """Extend a model of the goal's part to every type and generator."""
        inhabited = inhabited_types([wire for wire, size in core_sizes.items() if size], self.in_scope)
        largest = max([1, *core_sizes.values()])
        for if_inhabited, otherwise in dict.fromkeys([(1, 1), (largest, largest), (1, 0), (largest, 0)]):
            sizes = {t: core_sizes.get(t, if_inhabited if t in inhabited else otherwise) for t in self.types}
            with self.reserve.portion(self.reserve.left // 2) as budget:
                tables = self.extended(core_tables, sizes, budget)
                if tables is not None and (difference := first_difference(self.goal, [row], tables, budget)):
                    return Countermodel(in_words(*difference, in_rel=are_relations(tables)), sizes, tables)
        return None

    def extended(self, core_tables: Tables, sizes: Sizes, budget: Budget) -> Tables | None:
        """These tables and others, checked to be a model of the kinds and of all the axioms."""
        tables = {
            generator: plain_table(generator, sizes, budget) for generator in self.generators
        } | core_tables
        for part in self.problem.others:
            if not all(holds(axiom, sizes, tables, budget) for axiom in part.axioms):
                solution = _any_model(part, sizes, budget)
                if solution is None:
                    return None
                tables |= solution
        for generator, body in reversed(self.problem.definitions):
            tables[generator] = table_of(body, sizes, tables, budget)
        tables = _in_one_category(tables)
        return tables if self._is_model(sizes, tables, budget) else None

    def _is_model(self, sizes: Sizes, tables: Tables, budget: Budget) -> bool:
        return (
            leaves_room_for(self.in_scope, sizes)
            and all(is_table_for(generator, tables[generator], sizes) for generator in self.generators)
            and all(respects_kind(generator, tables[generator]) for generator in self.generators)
            and all(holds(axiom, sizes, tables, budget) for axiom in self.axioms)
        )


def _ignoring_goal(proposer: _Proposer) -> _Proposer:
    """Proposes models of the axioms alone, for a goal that is too large to guide a search or needs chance."""
    return lambda part, sizes, budget: islice(proposer(Subproblem(part.axioms), sizes, budget), 30)


_any_functions = _ignoring_goal(function_tables)
_any_matrices = _ignoring_goal(small_matrices)
_any_relations = _ignoring_goal(small_relations)


def _in_one_category(tables: Tables) -> Tables:
    return as_relations(tables) if are_relations(tables) else tables


def _any_model(part: Subproblem, sizes: Sizes, budget: Budget) -> Tables | None:
    for proposer in standard_algebras, function_tables, small_matrices, small_relations:
        with budget.portion(budget.left // 4) as portion:
            for tables in proposer(part, sizes, portion):
                return tables
    return None
