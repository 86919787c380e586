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
from causaldiagrams.models.gauss.affine import COLLINEAR, CONSTANT, Affine, Number, combination, row_reduced
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.gauss.gaussian import Gaussian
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
            known[label] = _regression(joint, label.given)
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


@exact_cost.metered()
def _regression(joint: Gaussian, given: int) -> Gaussian:
    """Conditions on one output at a time, by the Schur complement. One with no variance left is fixed by
    the others, and the conditional is defined only there.
    """
    assert joint.covariances is not None
    means, support = list(joint.means), list(joint.support)
    covariances = [list(row) for row in joint.covariances]
    for at, row in enumerate(covariances[:given]):
        seen = Affine({len(joint.inputs) + at: Fraction(1)}, 0)
        surprise = combination([(1, seen), (-1, Affine(means[at], 0))])
        if _is_used_up(row[at], joint.covariances[at][at]):
            support.append(surprise.terms)
            continue
        for later in range(at + 1, len(means)):
            if slope := row[later] / row[at]:
                means[later] = combination([(1, Affine(means[later], 0)), (slope, surprise)]).terms
                covariances[later][:] = [
                    own - slope * other for own, other in zip(covariances[later], row, strict=True)
                ]
                exact_cost.pay_for_results(covariances[later])
    names = [axis.name for axis in joint.inputs + joint.outputs]
    split = len(joint.inputs) + given
    return Gaussian(
        names[:split],
        names[split:],
        means[given:],
        [row[given:] for row in covariances[given:]],
        list(row_reduced(support).rows.values()),
        joint.exact,
    )


def fixed_output(value: Gaussian) -> str | None:
    """The first output that the inputs and the earlier outputs fix, if there is one."""
    variances = [row[at] for at, row in enumerate(value.covariances or ())]
    for variance in variances:
        assert value.covariances
        if _is_used_up(value.covariances[0][0], variance):
            return value.outputs[0].name
        value = _regression(value, 1)
    return None


def _is_used_up(left: Number, variance: Number) -> bool:
    """Whether conditioning has left none of a variance. In a sample's floats, it leaves rounding."""
    return bool(left <= COLLINEAR * variance) if isinstance(left, float) else not left
