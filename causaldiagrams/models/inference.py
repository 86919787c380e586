"""What every kind of model shares in answering `P(...)` and `E(...)`: axes, means and refusals."""

from __future__ import annotations

from collections.abc import Sequence

from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.base.numerals import are_short_decimals
from causaldiagrams.base.wording import listed
from causaldiagrams.causal.query import Item, require_one_mean, show_item
from causaldiagrams.diagram import Label
from causaldiagrams.models.kinds import show_generator
from causaldiagrams.models.model import Model
from causaldiagrams.models.outcomes import as_quantity
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Axis
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.weights import Weights


def axes_of(model: Model, items: Sequence[Item]) -> list[Axis]:
    return model.axes(item.variable.name for item in items if item.outcomes is None)


def unfixed(model: Model, mechanism: Label) -> Unanswerable:
    return Unanswerable(
        f"`{model.name}` does not fix this counterfactual: {show_generator(mechanism)} "
        "is needed in two worlds, and is not a function",
        hint=f"give `{mechanism.name}` a latent parent that holds its randomness",
    )


def impossible(model: Model, conditions: Sequence[Item]) -> ImpossibleEvidence:
    shown = [show_item(item) for item in conditions if item.outcomes is not None]
    if not shown:
        return ImpossibleEvidence(
            f"every outcome has weight zero in `{model.name}`, so nothing has a probability"
        )
    return ImpossibleEvidence(
        f"the evidence `{listed(shown)}` is impossible in `{model.name}`: its probability is 0"
    )


def quantities_of(name: str, outcomes: Sequence[str]) -> Weights:
    """A column of the numbers that the outcomes stand for."""
    if are_short_decimals(outcomes):
        return Weights.from_digits(outcomes, len(outcomes), 1)
    quantities = []
    for outcome in outcomes:
        if (quantity := as_quantity(outcome)) is None:
            raise InputError(
                f"`{name}` has no mean, for its outcome `{outcome}` is neither a number nor true or false",
                hint=f"ask for `P({name} = {outcome})`",
            )
        quantities.append(quantity)
    return Weights.of(quantities, len(outcomes), 1)


def mean(distribution: Table) -> Table:
    """The mean of each row of a table with one output. That of an event is its probability."""
    if not distribution.outputs:
        return distribution
    require_one_mean(len(distribution.outputs))
    ((name, outcomes),) = distribution.outputs
    rows, columns = distribution.weights.shape
    factors = [
        Factor(("row", "outcome"), distribution.weights),
        Factor(("outcome",), quantities_of(name, outcomes)),
    ]
    weights = contract(factors, {"row": rows, "outcome": columns}, ["row"], [], distribution.exact)
    weights = weights.except_for(distribution.weights.undefined_rows())
    return Table(distribution.inputs, (), weights, distribution.exact)
