"""What a circuit keeps between queries in floating point: a clique tree, and the plan for every marginal."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.numeric.circuit import Circuit
from causaldiagrams.numeric.clique_tree import CliqueTree
from causaldiagrams.numeric.elimination_order import Order, quick_order
from causaldiagrams.numeric.execution import run_at_once
from causaldiagrams.numeric.plan import Events, Plan
from causaldiagrams.numeric.planning import add_marginals, plan_in_order
from causaldiagrams.numeric.products import ALL
from causaldiagrams.numeric.semirings import FLOATS, LEAST_TOTAL
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import FEW_SUMMANDS, Array, Weights

CELLS_PER_ARRAY = 10_000  # that can be multiplied in the time that a new pass spends on an array of any size
_MOST_TREE_FACTORS, _MOST_TREE_CELLS = 200, 400_000
_MOST_TREE_WORK = 20_000  # events times the cells of an average step, past which slicing tables is quicker


class QueryCircuit(Circuit):
    """Each way to answer gives None where it does not suit, or the events are too unlikely to divide by."""

    _floats: Sequence[Array] = ()  # the array of each factor, if anything is to be kept

    def prepare(self) -> None:
        """Expect many queries in floating point: make every array now, and keep a plan once one is wanted."""
        arrays = [self.array(FLOATS, factor) for factor in range(len(self.weights))]
        self._floats = arrays if not self.partial and min(self.sizes, default=0) > 1 else ()

    @cached_property
    def _order(self) -> Order:
        return quick_order(self.scopes, self.sizes)

    @cached_property
    def clique_tree(self) -> CliqueTree | None:
        """None unless it is made in about the time of a few queries."""
        if not 0 < len(self._floats) <= _MOST_TREE_FACTORS or self._order.cells > _MOST_TREE_CELLS:
            return None
        return CliqueTree(SumProduct(self.scopes, [*self._floats], self.sizes), self._order.wires)

    @cached_property
    def marginals_plan(self) -> Plan | None:
        """None if a plan that suits the evidence would repay its making, or floating point will not do."""
        if not self._floats or self._order.cells > len(self.scopes) * CELLS_PER_ARRAY:
            return None
        plan = plan_in_order(self.scopes, self.sizes, (), FLOATS.costs, self._order)
        add_marginals(plan, range(len(self.diagram.wire_types)))
        return plan if plan.work * FLOATS.costs.cell_bytes <= limits.CONTRACTION_BYTES else None

    @cached_property
    def _ancestors(self) -> list[int]:
        """Those of each wire, itself included, as the bits of an integer."""
        diagram, found = self.diagram, list[int]()
        for wire, box in enumerate(diagram.producer):
            found.append(reduce(or_, map(found.__getitem__, diagram.box_inputs[box]), 1 << wire))
        return found

    def marginal_by_tree(self, wire: int, events: Events, cut: Collection[int]) -> Weights | None:
        """One wire's distribution, if there is a clique tree and it suits the question."""
        tree = self.clique_tree
        if not tree or len(events) * self._order.cells > _MOST_TREE_WORK * len(self._order.wires):
            return None
        replaced = {}
        if cut:
            upstream, events = self._ancestors[wire], dict(events)
            for each in events.keys() - cut:
                upstream |= self._ancestors[each]
            for each in cut:
                factors = self.box_factors[self.diagram.producer[each]]
                if not upstream >> each & 1:
                    del events[each]
                elif len(factors) == 1 and self.scopes[factors[0]][-1] == each:
                    replaced[each] = factors[0]
                else:
                    return None
        joint = tree.joint(wire, events, replaced)
        found = None if joint is None else normalised(joint[None])
        row = self._own_row(wire, events, cut) if found else None
        return found if row is None else normalised(row[None])

    def _own_row(self, wire: int, events: Events, cut: Collection[int]) -> Array | None:
        """The row of the wire's box, if that is the answer. Summing the other boxes would blur its digits."""
        index: list[Any] = []
        factors = self.box_factors[self.diagram.producer[wire]]
        for other in self.scopes[factors[0]]:
            if other == wire:
                index.append(ALL)
            elif other in events and len(events[other]) == 1:
                index.append(events[other][0])
            else:
                return None
        if len(factors) > 1 or wire in events:
            return None
        is_upstream = any(self._ancestors[each] >> wire & 1 for each in events if each not in cut)
        if is_upstream and (not cut or self.diagram.producer[wire] in self.needed_for(events, cut)):
            return None
        return np.asarray(self._floats[factors[0]][tuple(index)])

    def marginals_by_plan(self, events: Events, cut: Collection[int]) -> dict[int, Weights] | None:
        """An observation or an intervention changes only the array that makes its wire, and so no step."""
        if not (plan := self.marginals_plan):
            return None
        arrays = [*self._floats]
        for wire, allowed in events.items():
            factors = self.box_factors[self.diagram.producer[wire]]
            if wire in cut and len(factors) > 1:
                return None
            factor = next(at for at in factors if wire in self.scopes[at])
            outcomes = allowed[0] if len(allowed) == 1 else [*allowed]
            index = (*[ALL] * self.scopes[factor].index(wire), outcomes)
            whole, arrays[factor] = arrays[factor], np.zeros(arrays[factor].shape)
            arrays[factor][index] = 1 if wire in cut else whole[index]
        results = run_at_once(plan, FLOATS, arrays)[1:]
        found = {wire: row for wire, joint in enumerate(results) if (row := normalised(joint[None]))}
        return found if len(found) == len(results) else None


def normalised(row: Array) -> Weights | None:
    """A matrix of one row over its sum, unless that is too small to divide by."""
    total = sum(row.tolist()[0]) if row.size < FEW_SUMMANDS else row.sum()
    return Weights.from_floats(row / total) if total > LEAST_TOTAL else None
