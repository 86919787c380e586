"""The distributions of many unobserved noisy-ORs, for the cost of the evidence alone.

An OR that is off is a product of one vector for each cause (Heckerman, "A tractable inference algorithm for
diagnosing multiple diseases"), so it links no causes. Which OR is off is one more wire of a single sum.
"""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from causaldiagrams.numeric.circuit import Circuit
from causaldiagrams.numeric.contraction import FactorGraph
from causaldiagrams.numeric.noisy_or import gates_of
from causaldiagrams.numeric.plan import Events
from causaldiagrams.numeric.semirings import FLOATS, LEAST_TOTAL
from causaldiagrams.numeric.weights import Array, Weights

_LEAST_CHANCE = 1e-4  # of being on, which is found by a subtraction that must leave it eleven digits


def unseen_findings(
    circuit: Circuit, leaves: Collection[int], events: Events, cut: Collection[int]
) -> dict[int, Weights]:
    """The distribution of such leaves as are long ORs, and are not too unlikely."""
    factors = circuit.factors_of(sorted(circuit.needed_for([*leaves, *events], cut)))
    whole = circuit.unconfined(FLOATS, factors)()
    gates = [gate for gate in gates_of(whole, FLOATS, {*leaves, *events}) if gate.output in leaves]
    if not gates:
        return {}
    graph, scales, spared = FactorGraph(), np.ones(1 + len(gates)), dict[int, Array]()
    graph.sizes += circuit.sizes
    which = graph.add_wire(len(scales))  # the first outcome is for none
    for number, gate in enumerate(gates, 1):
        for cause, chances in gate.links:
            if cause is None:
                scales[number] *= chances[0]
            else:
                table = spared.setdefault(cause, np.ones((circuit.sizes[cause], len(scales))))
                table[:, number] *= chances[:, 0]
    needed = circuit.factors_of(circuit.needed_for([*events, *(gate.output for gate in gates)], cut))
    for factor in sorted(set(needed).difference(factors[at] for gate in gates for at in gate.factors)):
        graph.add_factor(
            circuit.scopes[factor], Weights.from_floats(circuit.array(FLOATS, factor).reshape(1, -1))
        )
    for cause, table in spared.items():
        graph.add_factor((cause, which), Weights.from_floats(table))
    total, *joints = graph.matrix(FLOATS, range(len(graph.scopes)), (), (which,), events)[0] * scales
    found = {}
    for gate, joint in zip(gates, joints, strict=True):
        if joint > LEAST_TOTAL and (off := joint / total) <= 1 - _LEAST_CHANCE:
            found[gate.output] = Weights.from_floats(
                np.array([[1 - off, off] if gate.off else [off, 1 - off]])
            )
    return found
