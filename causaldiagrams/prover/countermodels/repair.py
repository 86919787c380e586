"""Finds a countermodel where there are conditionals, outcomes or axioms of full support.

It starts from random tables and, while a requirement is broken, draws one of its generators again, as in
Moser and Tardos, "A constructive proof of the general Lovász local lemma". Each test is exact.

The axioms must hold whatever the conditionals are where their conditions cannot occur, so that the model
passes when it is added to the file. The goal need fail only for one choice, since a theorem holds for all.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count, islice
from random import Random
from typing import NamedTuple

from causaldiagrams.base import progress
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.base.union_find import linked_to
from causaldiagrams.diagram import Conditional, Diagram, Label, OutcomeState, generators_within, labels_within
from causaldiagrams.kernel import Support
from causaldiagrams.prover.countermodels.evaluator import (
    Sides,
    Sizes,
    Table,
    Tables,
    are_relations,
    count_outcomes,
    is_table_for,
    respects_kind,
)
from causaldiagrams.prover.countermodels.finder import Countermodel, find_countermodel
from causaldiagrams.prover.countermodels.functions import function_tables
from causaldiagrams.prover.countermodels.matrices import small_matrices
from causaldiagrams.prover.countermodels.model_text import in_words
from causaldiagrams.prover.countermodels.problem import Subproblem, definition_in
from causaldiagrams.prover.countermodels.quotients import ConditionalEvaluator, UndefinedRow
from causaldiagrams.prover.countermodels.sampling import random_table, varied_table
from causaldiagrams.prover.supports import boxes_of, sufficient_terms

_REPAIRS = 30  # before starting again
_SOLUTIONS = 20  # of the axioms that have no conditionals, kept to start from
_CHOSEN = (
    ", for some choice of the conditionals where their conditions have probability zero"
    " (which an axiom `positive` or `full` can rule out)"
)


class _Requirement(NamedTuple):
    """Two diagrams that must be equal, or one that must have full support."""

    diagrams: Sequence[Diagram]
    labels: Sequence[Label]  # at any depth

    @staticmethod
    def of(diagrams: Iterable[Diagram], extra: Iterable[Label] = ()) -> _Requirement:
        normal = [diagram.normal for diagram in diagrams]
        return _Requirement(normal, labels_within([*(box for each in normal for box in each.boxes), *extra]))

    @property
    def generators(self) -> list[Label]:
        return generators_within(self.labels)

    @property
    def types(self) -> list[str]:
        boundary = [wire for diagram in self.diagrams for wire in diagram.dom]
        return list(dict.fromkeys([*boundary, *(wire for box in self.labels for wire in box.dom + box.cod)]))

    @property
    def parts(self) -> list[Label | str]:
        return [*self.types, *self.labels]

    @property
    def is_plain(self) -> bool:
        """Whether it is an equation with no conditional and no named outcome."""
        return len(self.diagrams) == 2 and len(self.generators) == len(self.labels)


@progress.stage("searching for a countermodel")
def find_by_repair(
    goal: Sides, axioms: Sequence[Sides], supports: Sequence[Support], extra: Sequence[Label], work: int
) -> Countermodel | None:
    """A model of the axioms and `supports` that breaks the goal. It also interprets `extra`."""
    # A box that the laws delete is listed too: the model must interpret an axiom to be checked against it.
    required = [_Requirement.of(axiom, [*axiom.lhs.boxes, *axiom.rhs.boxes]) for axiom in axioms]
    for support in supports:
        required += [_Requirement.of([term]) for term in sufficient_terms(support)]
        required.append(_Requirement([], labels_within(boxes_of(support))))
    wanted = _Requirement.of(goal, [*goal.lhs.boxes, *goal.rhs.boxes])
    everything = _Requirement.of(goal, [*wanted.labels, *extra])
    with suppress(Exhausted):
        return _Search(wanted, _linked(everything, required), everything, Budget(work)).run()
    return None


def _linked(goal: _Requirement, required: Sequence[_Requirement]) -> list[_Requirement]:
    """Those that types or boxes join to the goal. The others hold where each type has one outcome.

    One with no generators is kept, since every model is checked against it.
    """
    kept = [goal, *(each for each in required if not each.generators)]
    start = [part for each in kept for part in each.parts]
    linked = set(linked_to(start, [each.parts for each in required]))
    return [each for index, each in enumerate(required) if index in linked or not each.generators]


class _Search:
    def __init__(
        self, goal: _Requirement, required: list[_Requirement], everything: _Requirement, budget: Budget
    ) -> None:
        self.goal, self.required, self.budget = goal, required, budget
        parts = [everything, *required]
        self.generators = list(dict.fromkeys(label for part in parts for label in part.generators))
        self.types = list(dict.fromkeys(wire for part in parts for wire in part.types))
        self.outcomes: dict[str, list[OutcomeState]] = defaultdict(list)
        for label in dict.fromkeys(label for part in parts for label in part.labels):
            if isinstance(label, OutcomeState):
                self.outcomes[label.cod[0]].append(label)
        self.plain = Subproblem([Sides(*each.diagrams) for each in required if each.is_plain])
        self.evaluator, self.random = ConditionalEvaluator(Budget(budget.left)), Random(0)

    def run(self) -> Countermodel | None:
        work = self.budget.left
        for sizes, percent, start in self._stages(work):
            sizes = {wire: max(sizes.get(wire, 1), len(self.outcomes.get(wire, ()))) for wire in self.types}
            with self.budget.portion(work * percent // 100) as budget:
                if found := self._attempts(sizes, start, budget):
                    return found
        return None

    def _stages(self, work: int) -> Iterator[tuple[Sizes, int, Tables]]:
        """The sizes to try, the percentage of the work for each, and any tables to start from."""
        yield dict.fromkeys(self.goal.types, 2), 30, {}
        if self.goal.is_plain:
            seed = find_countermodel(Sides(*self.goal.diagrams), self.plain.axioms, work=work // 2)
            if seed and all(seed.sizes.values()) and not are_relations(seed.tables):
                fits = all(len(self.outcomes.get(wire, ())) <= size for wire, size in seed.sizes.items())
                yield seed.sizes, 10, seed.tables if fits else {}
        yield dict.fromkeys(self.types, 2), 35, {}
        yield dict.fromkeys(self.types, 3), 35, {}

    def _attempts(self, sizes: Sizes, start: Tables, budget: Budget) -> Countermodel | None:
        points: Tables = {
            state: {(): {(index,): 1}}
            for states in self.outcomes.values()
            for index, state in enumerate(states)
        }
        starts = [start]
        for attempt in count():
            budget.spend(10)
            if attempt == 1 and not start:
                starts += self._plain_solutions(sizes, budget)
            # The first tables have no zeros, which gives the plainest model if there is one.
            tables = {
                label: varied_table(label, sizes, self.random, budget)
                if attempt > 2
                else random_table(label, sizes, 3, self.random, budget)
                for label in self.generators
            }
            tables |= self.random.choice(starts) | points
            if self._repaired(sizes, tables, budget) and (found := self._refuting(sizes, tables, budget)):
                return found
        return None

    def _plain_solutions(self, sizes: Sizes, budget: Budget) -> list[Tables]:
        solutions: list[Tables] = []
        for proposer in (function_tables, small_matrices) if self.plain.axioms else ():
            with budget.portion(budget.left // 6) as portion:
                for solution in islice(proposer(self.plain, sizes, portion), _SOLUTIONS):
                    solutions.append(dict(solution))
        return solutions + [{}] * len(solutions)

    def _repaired(self, sizes: Sizes, tables: Tables, budget: Budget) -> bool:
        """Change the tables until every requirement is met, if a few changes can do that."""
        unchecked = list(self.required)
        for _ in range(_REPAIRS):
            while unchecked and self._is_met(unchecked[-1], sizes, tables, budget):
                unchecked.pop()
            if not unchecked or not unchecked[-1].generators:
                break
            changed = self._repair(broken := unchecked[-1], sizes, tables, budget)
            budget.spend(len(self.required))
            touched = [each for each in self.required if changed in each.labels and each is not broken]
            unchecked = [*(each for each in unchecked[:-1] if changed not in each.labels), *touched, broken]
        return not unchecked

    def _repair(self, broken: _Requirement, sizes: Sizes, tables: Tables, budget: Budget) -> Label:
        if len(broken.diagrams) == 2 and self.random.random() < 0.5:
            definition = definition_in(Sides(*broken.diagrams))
            if definition and definition[0] in broken.generators:
                with suppress(UndefinedRow):
                    tables[definition[0]] = self.evaluator.table(definition[1], sizes, tables, budget)
                    return definition[0]
        label = self.random.choice(broken.generators)
        tables[label] = varied_table(label, sizes, self.random, budget)
        return label

    def _is_met(self, requirement: _Requirement, sizes: Sizes, tables: Tables, budget: Budget) -> bool:
        try:
            values = [
                self.evaluator.table(diagram, sizes, tables, budget) for diagram in requirement.diagrams
            ]
        except UndefinedRow:
            return False
        if len(values) == 1:
            columns = count_outcomes(requirement.diagrams[0].cod, sizes)
            return all(len(row) == columns for row in values[0].values())
        return not values or values[0] == values[1]

    def _refuting(self, sizes: Sizes, tables: Tables, budget: Budget) -> Countermodel | None:
        @cache  # a conditional is chosen once, for both sides
        def choices(label: Conditional) -> Table:
            return random_table(label, sizes, 0, self.random, budget)

        proviso = ""
        try:
            left, right = (self.evaluator.table(side, sizes, tables, budget) for side in self.goal.diagrams)
        except UndefinedRow:
            left, right = (
                self.evaluator.table(side, sizes, tables, budget, choices) for side in self.goal.diagrams
            )
            proviso = _CHOSEN
        inputs = next((inputs for inputs in left if left[inputs] != right[inputs]), None)
        listed = {label: tables[label] for label in self.generators}
        if inputs is None or not all(
            is_table_for(label, table, sizes) and respects_kind(label, table)
            for label, table in listed.items()
        ):
            return None
        names = {wire: _names(states, sizes[wire]) for wire, states in self.outcomes.items()}
        dom, cod = self.goal.diagrams[0].dom, self.goal.diagrams[0].cod

        def named(wires: Sequence[str], outcomes: Sequence[int]) -> tuple[str, ...]:
            return tuple(
                names[w][at] if w in names else str(at) for w, at in zip(wires, outcomes, strict=True)
            )

        first, second = (
            {named(cod, at): weight for at, weight in side[inputs].items()} for side in (left, right)
        )
        return Countermodel(in_words(named(dom, inputs), first, second) + proviso, sizes, listed, names)


def _names(states: Sequence[OutcomeState], size: int) -> list[str]:
    """The outcomes that the file names, and then others."""
    taken = [state.name for state in states]
    others = (name for number in count(1) if (name := f"other{number if number > 1 else ''}") not in taken)
    return [*taken, *islice(others, size - len(taken))]
