"""The most probable joint outcome of all the variables, given some evidence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.causal.query import Item, Query, Variable, as_wires, show_item
from causaldiagrams.models import grids, inference
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import Category, Model, Records
from causaldiagrams.models.table import Table
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.conditioning import ImpossibleEvidence


class MostProbable(NamedTuple):
    """`probability` is a scalar: that of the outcomes, which include what was seen, under what was done."""

    outcomes: dict[str, str]
    probability: Table

    def __str__(self) -> str:
        lines = [f"{name} = {outcome}" for name, outcome in self.outcomes.items()]
        return "\n".join([*lines, "", f"probability {self.probability}"])

    @exact_cost.displaying()
    def as_json(self) -> dict[str, object]:
        cell = self.probability.only_cell
        is_float = isinstance(cell, float)
        return {"outcomes": self.outcomes, "probability": cell if is_float else grids.csv_cell(cell)}

    @exact_cost.displaying()
    def as_csv(self) -> str:
        cells = *self.outcomes.values(), grids.csv_cell(self.probability.only_cell)
        return grids.csv_text([(*self.outcomes, "probability"), cells])


def most_probable(model: Model, conditions: Sequence[Item], exact: bool) -> MostProbable:
    """Outcomes are compared in floating point; `exact` is for the probability of the one that is chosen."""
    _require_comparable(model, conditions)
    done = tuple(item for item in conditions if item.intervened)
    try:
        if isinstance(model, FiniteModel):
            best = model.best_outcomes(conditions)
        else:
            best = _most_frequent(model, conditions) or _greatest_cell(model, conditions)
    except ImpossibleEvidence:
        raise inference.impossible(model, conditions) from None
    outcomes = {name: model.outcomes[name][best[name]] for name in model.variables}
    joint = tuple(Item(Variable(name), (outcome,)) for name, outcome in outcomes.items())
    probability = _table(model, Query(joint, done), exact)
    if probability.only_cell is None:
        raise _undefined(probability)
    return MostProbable(outcomes, probability)


def _require_comparable(model: Model, conditions: Sequence[Item]) -> None:
    if model.category is Category.GAUSS:
        raise InputError(
            f"`{model.name}` has real variables, so no outcome has a probability",
            hint="the marginals give the means, where the density is greatest",
        )
    if model.parameters:
        raise Unanswerable(f"which outcome is most probable depends on the parameters of `{model.name}`")
    for item in conditions:
        if item.variable.world:
            raise InputError(
                f"`{show_item(item)}` is a counterfactual, and this evidence must be of one world"
            )
        if item.outcomes is None:
            raise InputError(f"the evidence gives no outcome to `{item.variable.name}`")


def _most_frequent(model: Model, conditions: Sequence[Item]) -> dict[str, int] | None:
    """The commonest record that fits the evidence, where the joint distribution is the sample's own."""
    records: Records | None = model.observed.observations
    if not records or (model.dag and model.dag.selected) or any(item.intervened for item in conditions):
        return None
    if any(item.variable.name not in records.codes for item in conditions):
        return None
    weights = records.weights
    for item in conditions:
        weights = weights * np.isin(records.codes[item.variable.name], model.event(item))
    groups, count = records.groups(model.variables)
    totals = np.zeros(count, weights.dtype)
    np.add.at(totals, groups, weights)
    row = (groups == totals.argmax()).argmax()
    return {name: int(records.codes[name][row]) for name in model.variables} if totals.any() else None


def _greatest_cell(model: Model, conditions: Sequence[Item]) -> dict[str, int]:
    """An undefined cell can hold no more than the others leave over."""
    best = {
        item.variable.name: event[0]
        for item in conditions
        if item.variable.name in model.outcomes and len(event := model.event(item)) == 1
    }
    others = [name for name in model.variables if name not in best] or model.variables[:1]
    table = _table(model, Query(as_wires(others), tuple(conditions)), False)
    cells = table.weights.floats
    if table.weights.undefined is not None and cells.max() < 1 - cells.sum():
        raise _undefined(table)
    positions = np.unravel_index(cells.argmax(), [len(model.outcomes[name]) for name in others])
    return best | dict(zip(others, map(int, positions), strict=True))


def _table(model: Model, query: Query, exact: bool) -> Table:
    table = model.answer(query, exact)
    assert isinstance(table, Table)
    return table


def _undefined(table: Table) -> Unanswerable:
    message = "the most probable outcome may be one whose probability is undefined"
    return Unanswerable(message, hint=table.reasons[0] if table.reasons else None)
