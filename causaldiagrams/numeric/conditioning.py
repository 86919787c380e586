"""Conditional distributions of the wires of a circuit whose boxes each have one output."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from causaldiagrams.base.errors import InputError
from causaldiagrams.numeric.plan import Events, Scope
from causaldiagrams.numeric.query_circuit import QueryCircuit, normalised
from causaldiagrams.numeric.semirings import DEFINED, FLOATS, POSSIBLE, UNDEFINED, WIDE, Semiring
from causaldiagrams.numeric.weights import Weights


class ImpossibleEvidence(InputError):
    """What a query is given has probability zero in every row."""

    def __init__(self, message: str = "the evidence is impossible") -> None:
        super().__init__(message)


class QuerySide(NamedTuple):
    """The targets or the conditions of a query: the wires that are axes, and the wires that are confined."""

    wires: Scope
    events: Events


def conditional(
    circuit: QueryCircuit, targets: QuerySide, given: QuerySide, cut: Collection[int], exact: bool
) -> Weights:
    """P(targets | given), where the `cut` wires, which are among those given, have lost their producers."""
    asked = (*targets.wires, *targets.events, *given.wires)
    is_marginal = len(asked) == len(targets.wires) == 1 and not exact
    if is_marginal and (found := circuit.marginal_by_tree(asked[0], given.events, cut)):
        return found
    boxes = circuit.needed_for([*asked, *given.events], cut)
    if circuit.constants:
        given = _with_constants(circuit, boxes, asked, given)
    fixed = [wire for wire, allowed in given.events.items() if len(allowed) == 1 and wire not in asked]
    linked = circuit.take_connected(boxes, asked, fixed)
    # What is left of `boxes` would cancel on normalising, provided that it is not 0.
    is_possible = not boxes or _is_known_possible(circuit, boxes, given.events)
    semiring = circuit.semiring(exact, WIDE if circuit.unnormalised else FLOATS)
    weights = _ratio(circuit, linked, targets, given, cut, semiring)
    return weights if is_possible else weights.except_for(np.ones((1, 1), bool))


def _with_constants(circuit: QueryCircuit, boxes: set[int], asked: Scope, given: QuerySide) -> QuerySide:
    """An outcome that is certain is as good as seen, and its box can be removed from `boxes`."""
    events = dict(given.events)
    for box in boxes.intersection(circuit.constants):
        if (wire := circuit.diagram.first_output[box]) not in asked and wire not in events:
            events[wire] = circuit.constants[box]
            boxes.remove(box)
    return QuerySide(given.wires, events)


def _ratio(
    circuit: QueryCircuit,
    boxes: list[int],
    targets: QuerySide,
    given: QuerySide,
    cut: Collection[int],
    semiring: Semiring,
) -> Weights:
    factors = circuit.factors_of(boxes)
    is_total = circuit.partial.isdisjoint(factors)
    below = _bearing_on(circuit, boxes, (*given.wires, *targets.wires, *targets.events), given.events)
    above = _both(below, targets.events) if targets.events else below
    joint = circuit.matrix(semiring, factors, given.wires, targets.wires, above)
    if is_total and not targets.events:
        if semiring is FLOATS and len(joint) == 1 and (found := normalised(joint)):
            return found
        totals, surplus = semiring.row_sums(joint), []
    else:
        needed = circuit.needed_for([*given.wires, *given.events], cut)
        evidence = circuit.factors_of(box for box in boxes if box in needed)
        totals = circuit.matrix(semiring, evidence, given.wires, (), below)
        surplus = circuit.factors_of(box for box in boxes if box not in needed)
    if not semiring.can_divide_by(totals) or (joint.size == 1 and not semiring.can_divide_by(joint)):
        return _ratio(circuit, boxes, targets, given, cut, WIDE)
    weights = semiring.quotient(joint, totals, map(circuit.weights.__getitem__, surplus))
    if is_total:
        if weights.undefined is not None and weights.undefined.all():
            raise ImpossibleEvidence
        return weights
    levels = circuit.matrix(DEFINED, evidence, given.wires, (), below)
    if len(levels) and not levels.any():
        raise ImpossibleEvidence
    undefined = circuit.matrix(DEFINED, factors, given.wires, targets.wires, above) == UNDEFINED
    return weights.except_for(undefined | (levels == UNDEFINED))


def _bearing_on(circuit: QueryCircuit, boxes: list[int], wires: Scope, events: Events) -> Events:
    """The events, less those on several outcomes of a wire that nothing here has."""
    if sum(map(len, events.values())) == len(events):
        return events
    present = set(wires).union(*[circuit.box_wires[box] for box in boxes])
    return {wire: allowed for wire, allowed in events.items() if wire in present}


def _both(events: Events, others: Events) -> Events:
    shared = {wire: sorted({*events[wire]}.intersection(others[wire])) for wire in others if wire in events}
    return {**events, **others, **shared}


def _is_known_possible(circuit: QueryCircuit, boxes: set[int], events: Events) -> bool:
    """Whether these boxes give the events some weight. False if undefined rows leave that open."""
    obstacles = circuit.obstacles(boxes, events)
    if not obstacles:
        return True
    fixed = {wire for wire, allowed in events.items() if len(allowed) == 1}
    open_wires = [wire for box in obstacles for wire in circuit.box_wires[box] if wire not in fixed]
    doubtful = list(dict.fromkeys(obstacles + circuit.take_connected(boxes, open_wires, fixed)))
    factors, events = circuit.factors_of(doubtful), _bearing_on(circuit, doubtful, (), events)
    # Floats are quicker, but their 0 may be an underflow.
    semirings = [POSSIBLE] if circuit.parameters or circuit.unnormalised else [FLOATS, POSSIBLE]
    if any(circuit.matrix(semiring, factors, (), (), events).item() for semiring in semirings):
        return True
    if circuit.partial.isdisjoint(factors) or not circuit.matrix(DEFINED, factors, (), (), events).item():
        raise ImpossibleEvidence
    return False
