"""The value of a diagram that holds conditionals. Each is a quotient, undefined where its condition has
probability zero. So a cell that is defined is the same for every choice of the conditionals.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import prod

import numpy as np

from causaldiagrams.causal.query import Item, Variable
from causaldiagrams.diagram import (
    Conditional,
    Diagram,
    Label,
    OutcomeState,
    conditionals_in,
    joint_of,
    labels_within,
)
from causaldiagrams.models.gauss.affine import CONSTANT
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.gauss.schur import conditional_of_joint
from causaldiagrams.models.model import NOTHING_GIVEN, Category, Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Value
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.numeric.weights import Weights

UNDERFLOW = 1e-290  # below this, a float may have lost digits


def value_in(
    model: Model, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
) -> Value:
    """`model.evaluate`, with the conditionals and outcomes worked out first, innermost first."""
    if not any(isinstance(box, Conditional | OutcomeState) for box in diagram.boxes):
        return model.evaluate(diagram, exact, given)
    boxes, known = diagram.normal.boxes, dict(given)
    for state in labels_within(boxes):
        if isinstance(state, OutcomeState):
            known[state] = _point(model, state)
    for label in conditionals_in(boxes):
        # In Gauss, only exact numbers tell whether a variance is 0.
        joint = _evaluated(model, joint_of(label), exact or model.category is Category.GAUSS, known)
        if isinstance(joint, Gaussian):
            known[label] = conditional_of_joint(joint, label.given)
        else:
            assert isinstance(joint, Table)
            known[label] = quotient_of(joint, label.given, model.category)
    return _evaluated(model, diagram.normal, exact, known)


def _evaluated(model: Model, diagram: Diagram, exact: bool, known: Mapping[Label, Value]) -> Value:
    given = {box: known[box] for box in diagram.boxes if box in known}
    value = model.evaluate(diagram, exact, given)
    if isinstance(value, Table):
        return value.because(
            why for part in given.values() if isinstance(part, Table) for why in part.reasons
        )
    return value


def _point(model: Model, state: OutcomeState) -> Value:
    (wire,) = state.cod
    if isinstance(model, GaussModel):
        number = model.real(Item(Variable(wire), (state.name,)))
        return Gaussian((), [wire], [{CONSTANT: number} if number else {}], [[Fraction(0)]], (), True)
    position = model.outcome(wire, state.name)
    (axis,) = model.axes([wire])
    return Table((), [axis], Weights.from_function([position], len(axis.outcomes)), exact=True)


@exact_cost.metered()
def quotient_of(joint: Table, given: int, category: Category) -> Table:
    """The first `given` outputs become inputs, and each row is divided by its sum."""
    inputs, outputs = joint.inputs + joint.outputs[:given], joint.outputs[given:]
    rows, columns = (prod(len(axis.outcomes) for axis in side) for side in (inputs, outputs))
    weights = joint.weights
    support = weights.support.reshape(rows, columns)
    undefined = np.asarray(~support.any(axis=1))
    if weights.undefined is not None:
        undefined |= weights.undefined.reshape(rows, columns).any(axis=1)
    mask = np.repeat(undefined[:, None], columns, axis=1)
    if category is Category.REL:
        quotient = Weights.from_floats(support.astype(float), mask)
    elif joint.exact or (weights.floats[weights.support] < UNDERFLOW).any():
        matrix = weights.exact.reshape(rows, columns).tolist()
        totals = [
            Fraction(1) if skip else scalars.total(row) for row, skip in zip(matrix, undefined, strict=True)
        ]
        cells = [
            scalars.divide(cell, total) for row, total in zip(matrix, totals, strict=True) for cell in row
        ]
        quotient = Weights.of(cells, rows, columns, mask)
    else:
        floats = weights.floats.reshape(rows, columns)
        quotient = Weights.from_floats(floats / np.where(undefined, 1, floats.sum(axis=1))[:, None], mask)
    return Table(inputs, outputs, quotient, joint.exact).because(joint.reasons)
