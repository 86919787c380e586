"""`P(...)` and `E(...)` in a finite model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.base.wording import listed
from causaldiagrams.causal.query import Item, Query, require_one_mean, require_valid_interventions, show_item
from causaldiagrams.causal.worlds import parallel_worlds
from causaldiagrams.diagram import Label
from causaldiagrams.models.kinds import show_generator
from causaldiagrams.models.model import Model
from causaldiagrams.models.outcomes import as_quantity
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Axis
from causaldiagrams.numeric.cached_plan import QueryCircuit
from causaldiagrams.numeric.circuit import Meaning
from causaldiagrams.numeric.conditioning import ImpossibleEvidence, QuerySide, conditional
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.weights import Weights

if TYPE_CHECKING:
    from causaldiagrams.models.finite import FiniteModel


def answer(model: FiniteModel, query: Query, exact: bool) -> Table:
    exact = exact or bool(model.parameters)
    try:
        circuit, targets, given, cut = pose(model, query)
        weights = conditional(circuit, targets, given, cut, exact)
    except ImpossibleEvidence:
        raise impossible(model, query.conditions) from None
    inputs = axes_of(model, query.conditions) if given.wires else ()
    table = Table(inputs, axes_of(model, query.targets), weights, exact)
    return mean(table) if query.mean else table


def axes_of(model: Model, items: Sequence[Item]) -> list[Axis]:
    return [Axis(name, model.outcomes_of(name)) for (name, _), outcomes, _, _ in items if outcomes is None]


def pose(model: FiniteModel, query: Query) -> tuple[QueryCircuit, QuerySide, QuerySide, set[int]]:
    """The circuit that answers a query, the query's targets and conditions there, and the wires it cuts."""
    items = query.targets + query.conditions
    circuit, wire_of = model.joint
    wires, cut, has_worlds = [], set(), False
    for (name, world), _, _, intervened in items:
        if name not in wire_of:
            model.require_dag().require([name])
        wires.append(wire_of[name])
        if intervened:
            cut.add(wires[-1])
        if world:
            has_worlds = True
    if cut:
        require_valid_interventions(query, model.event)
    if has_worlds:
        circuit = _counterfactual_circuit(model, query)
        wires = list(circuit.diagram.outputs)
        cut = {wire for item, wire in zip(items, wires, strict=True) if item.intervened}
    remaining = iter(wires)
    targets, given = _side(model, query.targets, remaining), _side(model, query.conditions, remaining)
    if not all(given.events.values()):
        raise ImpossibleEvidence
    return circuit, targets, given, cut


def _side(model: Model, items: Sequence[Item], wires: Iterator[int]) -> QuerySide:
    axes = []
    events: dict[int, list[int]] = {}
    for item in items:
        wire = next(wires)
        if item.outcomes is None:
            axes.append(wire)
        elif wire in events:
            events[wire] = sorted({*events[wire]}.intersection(model.event(item)))
        else:
            events[wire] = model.event(item)
    return QuerySide(tuple(axes), events)


def _counterfactual_circuit(model: FiniteModel, query: Query) -> QueryCircuit:
    joint = model.joint[0]
    if joint.unnormalised:
        raise Unanswerable(
            f"{show_generator(joint.diagram.boxes[joint.unnormalised[0]])} is not stochastic "
            f"in `{model.name}`, so the model has no counterfactuals"
        )
    seen = {
        item.variable.name: model.outcomes[item.variable.name][event[0]]
        for item in query.conditions
        if not item.variable.world and not item.intervened and len(event := model.event(item)) == 1
    }
    worlds = parallel_worlds(
        model.require_dag(),
        query.targets + query.conditions,
        lambda name, text: model.outcomes[name][model.outcome(name, text)],
        seen,
    )
    for mechanism in worlds.repeated():
        if not model.is_function(mechanism):
            raise unfixed(model, mechanism)
    constants = {}
    for generator, outcome in worlds.constants.items():
        (name,) = generator.cod
        point = Weights.from_function([model.outcome(name, outcome)], len(model.outcomes[name]))
        constants[generator] = Meaning(point, True)
    return model.circuit(worlds.diagram, constants)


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


def mean(distribution: Table) -> Table:
    """The mean of each row of a table with one output. That of an event is its probability."""
    if not distribution.outputs:
        return distribution
    require_one_mean(len(distribution.outputs))
    ((name, outcomes),) = distribution.outputs
    quantities = []
    for outcome in outcomes:
        if (quantity := as_quantity(outcome)) is None:
            raise InputError(
                f"`{name}` has no mean, for its outcome `{outcome}` is neither a number nor true or false",
                hint=f"ask for `P({name} = {outcome})`",
            )
        quantities.append(quantity)
    rows, columns = distribution.weights.shape
    factors = [
        Factor(("row", "outcome"), distribution.weights),
        Factor(("outcome",), Weights.of(quantities, columns, 1)),
    ]
    weights = contract(factors, {"row": rows, "outcome": columns}, ["row"], [], distribution.exact)
    weights = weights.except_for(distribution.weights.undefined_rows())
    return Table(distribution.inputs, (), weights, distribution.exact)
