"""The sparse tables of conditionals, worked out from those of the generators."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NoReturn

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Conditional, Diagram, Label, conditionals_in, joint_of
from causaldiagrams.prover.countermodels.evaluator import (
    Evaluator,
    Outcomes,
    Row,
    Sizes,
    Table,
    Tables,
    all_outcomes,
)


class UndefinedRow(Exception):
    """A value depends on a conditional where its condition has probability zero."""


class _Quotient(dict[Outcomes, Row]):
    """Only the rows whose condition can occur."""

    def __missing__(self, inputs: Outcomes) -> NoReturn:
        raise UndefinedRow


class ConditionalEvaluator:
    """Evaluates diagrams that hold conditionals, in one set of tables after another."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._evaluators: dict[Diagram, Evaluator] = {}

    def table(
        self,
        diagram: Diagram,
        sizes: Sizes,
        tables: Tables,
        budget: Budget,
        choices: Callable[[Conditional], Table] | None = None,
    ) -> Table:
        """`choices` fills the rows that a quotient leaves open. Without it, to need one is `UndefinedRow`."""
        budget.spend(30 + 10 * len(diagram.boxes) + len(tables) // 16)
        known: dict[Label, Table] = dict(tables)
        for label in conditionals_in(diagram.boxes):
            quotient = self._quotient(label, sizes, known, budget)
            known[label] = choices(label) | quotient if choices else quotient
        evaluator = self._evaluator(diagram)
        return {inputs: evaluator.row(inputs, known, budget) for inputs in all_outcomes(diagram.dom, sizes)}

    def _quotient(
        self, label: Conditional, sizes: Sizes, known: Mapping[Label, Table], budget: Budget
    ) -> Table:
        evaluator, quotient = self._evaluator(joint_of(label)), _Quotient()
        for inputs in all_outcomes(label.joint.dom, sizes):
            try:
                joint = evaluator.row(inputs, known, budget)
            except UndefinedRow:
                continue
            budget.spend(10 + 12 * len(joint))
            for outputs, weight in joint.items():
                quotient.setdefault(inputs + outputs[: label.given], {})[outputs[label.given :]] = weight
        for row in quotient.values():
            total = sum(row.values())
            row.update({outputs: Fraction(weight, total) for outputs, weight in row.items()})
        return quotient

    def _evaluator(self, diagram: Diagram) -> Evaluator:
        if diagram not in self._evaluators:
            self._evaluators[diagram] = Evaluator(diagram.normal, self._budget)
        return self._evaluators[diagram]
