"""Looks for a countermodel among the models that a file declares, with the general evaluator."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from causaldiagrams.base.budget import Budget
from causaldiagrams.base.errors import InputError
from causaldiagrams.diagram import Diagram, Label, generators_within, labels_within
from causaldiagrams.kernel import Support
from causaldiagrams.prover.countermodels.evaluator import Sides, Sizes, count_outcomes
from causaldiagrams.prover.countermodels.model_text import in_words
from causaldiagrams.prover.countermodels.problem import leaves_room_for
from causaldiagrams.prover.supports import boxes_of

if TYPE_CHECKING:
    from causaldiagrams.models.finite import FiniteModel
    from causaldiagrams.models.model import Model
    from causaldiagrams.models.table import Table


def first_refuting(
    goal: Sides,
    axioms: Sequence[Sides],
    models: Iterable[Model],
    declared: Sequence[Label],
    work: int,
    supports: Sequence[Support] = (),
) -> tuple[str, str] | None:
    """The entry that differs, and the model's name, in the first model of the axioms to break the goal."""
    sides = [side for equation in (goal, *axioms) for side in equation]
    boxes = [*(box for side in sides for box in side.boxes), *(box for s in supports for box in boxes_of(s))]
    in_scope = [*boxes, *declared]
    parts = [*map(Diagram.of, generators_within(boxes)), *(Diagram.identity(side.dom) for side in sides)]
    budget = Budget(work)
    for model in models:
        from causaldiagrams.models.claims.support import has_support
        from causaldiagrams.models.finite import FiniteModel

        sizes = {wire: len(outcomes) for wire, outcomes in model.outcomes.items()}
        if all(map(model.interprets, parts)):
            with budget.portion(budget.left // 2) as portion, suppress(InputError):
                model = model.network
                if not isinstance(model, FiniteModel):
                    continue
                found = _in_words(*_values(goal, model, sizes, portion), model)
                if found and leaves_room_for(in_scope, sizes):
                    values = (_values(axiom, model, sizes, portion) for axiom in axioms)
                    holds = all(left.difference(right) is None for left, right in values)
                    if holds and all(has_support(model, support) for support in supports):
                        return found, model.name
    return None


def _values(equation: Sides, model: FiniteModel, sizes: Sizes, budget: Budget) -> tuple[Table, Table]:
    from causaldiagrams.models.term_values import value_in

    for side in equation:
        tables = [side.dom + side.cod, *[label.dom + label.cod for label in labels_within(side.boxes)]]
        budget.spend(sum(40 + count_outcomes(wires, sizes) // 4 for wires in tables))
    left, right = (cast("Table", value_in(model, side, exact=True)) for side in equation)
    return left, right


def _in_words(left: Table, right: Table, model: Model) -> str:
    """The first row in which cells that both tables define differ, or nothing."""
    from causaldiagrams.models.grids import describe
    from causaldiagrams.models.value import outcomes_at

    if model.parameters:
        difference = model.range.located(left.difference(right))
        return difference.message if difference and not difference.undefined else ""
    for position, rows in enumerate(zip(left.cells(), right.cells(), strict=True)):
        defined = [column for column, cells in enumerate(zip(*rows, strict=True)) if None not in cells]
        if any(rows[0][column] != rows[1][column] for column in defined):
            first, second = (
                {tuple(outcomes_at(left.outputs, at)): row[at] for at in defined if row[at] != 0}
                for row in rows
            )
            return in_words(outcomes_at(left.inputs, position), first, second, describe)
    return ""
