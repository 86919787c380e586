"""A plan that is made once for a circuit, and run again only as far as the evidence reaches."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, cached_property, lru_cache, reduce
from math import inf
from operator import or_
from typing import Any, TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.numeric.circuit import Circuit
from causaldiagrams.numeric.clique_tree import CliqueTree
from causaldiagrams.numeric.elimination_order import Order, quick_order
from causaldiagrams.numeric.plan import Events, Plan
from causaldiagrams.numeric.planning import add_marginals, plan_in_order
from causaldiagrams.numeric.products import ALL, sum_product
from causaldiagrams.numeric.semirings import FLOATS, LEAST_TOTAL
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import FEW_SUMMANDS, Array, Weights

_Step: TypeAlias = tuple[int, Sequence[int], str, int]  # the slot of its result, and a step of a plan

CELLS_PER_ARRAY = 10_000  # that can be multiplied in the time that a new pass spends on an array of any size
_BOX_TIME, _STEP_TIME = 10_000, 6_000  # in products: to plan and run a box of a query, and just to run a step
_BOXES_PER_QUERY = 4  # that cost as much as starting a plan
_CONFINED_CELLS = 2**20  # kept at once
_MOST_TREE_FACTORS, _MOST_TREE_CELLS = 200, 400_000
_MOST_TREE_WORK = 20_000  # events times the cells of an average step, past which slicing tables is quicker


class QueryCircuit(Circuit):
    """A circuit that can keep one plan for all the queries in floating point that it is asked."""

    _is_reused = False

    def prepare(self) -> None:
        """Expect many queries in floating point: make every array now, and keep a plan once one is wanted."""
        self._is_reused = True
        for factor in range(len(self.weights)):
            self.array(FLOATS, factor)

    @property
    def _suits_floats(self) -> bool:
        return self._is_reused and not self.partial and min(self.sizes, default=0) > 1

    @cached_property
    def _order(self) -> Order:
        return quick_order(self.scopes, self.sizes)

    @cached_property
    def clique_tree(self) -> CliqueTree | None:
        """None unless it is made in about the time of a few queries."""
        if (
            not self._suits_floats
            or len(self.scopes) > _MOST_TREE_FACTORS
            or self._order.cells > _MOST_TREE_CELLS
        ):
            return None
        arrays = [self.array(FLOATS, factor) for factor in range(len(self.scopes))]
        return CliqueTree(SumProduct(self.scopes, arrays, self.sizes), self._order.wires)

    @cached_property
    def cached_plan(self) -> CachedPlan | None:
        """None if a plan that suits the evidence would repay its making, or floating point will not do."""
        if not self._suits_floats or self._order.cells > len(self.scopes) * CELLS_PER_ARRAY:
            return None
        plan = plan_in_order(self.scopes, self.sizes, (), FLOATS.costs, self._order)
        add_marginals(plan, range(len(self.diagram.wire_types)))
        most_bytes = 2 * plan.work * FLOATS.costs.cell_bytes  # of what is kept, and of one run beside it
        return CachedPlan(self, plan) if most_bytes <= limits.CONTRACTION_BYTES else None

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
        return None if joint is None else self.distribution(wire, joint, events, cut)

    def distribution(self, wire: int, joint: Array, events: Events, cut: Collection[int]) -> Weights | None:
        """From a wire's probabilities together with the events. None if those are too small to divide by."""
        found = normalised(joint[None])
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
        return np.asarray(self.array(FLOATS, factors[0])[tuple(index)])


class CachedPlan:
    """The plan for every marginal, and its arrays when nothing is given.

    An observation or an intervention changes one array. A step that does not depend on it keeps its result,
    as a message does (Shenoy and Shafer, "Axioms for probability and belief-function propagation").
    There is no answer here if the events are too unlikely to divide by, or a cut box has several factors.
    """

    def __init__(self, circuit: QueryCircuit, plan: Plan) -> None:
        self._circuit, self._results = circuit, plan.results[1:]
        given = [circuit.array(FLOATS, factor) for factor in range(plan.given)]
        self._arrays: list[Any] = given + [None] * len(plan.steps)
        self._steps = [(slot, *step) for slot, step in enumerate(plan.steps, plan.given)]
        self._steps_to = cache(self._find_steps_to)
        self._confined = lru_cache(_CONFINED_CELLS // max(array.size for array in given))(self._confine)

    def marginal(self, wire: int, events: Events, cut: Collection[int], boxes: int) -> Weights | None:
        """One wire's distribution, unless a new plan for so many `boxes` would be quicker."""
        result, budget = self._results[wire], (_BOXES_PER_QUERY + boxes) * _BOX_TIME
        arrays = self._run(self._steps_to(result), events, cut, budget)
        return self._circuit.distribution(wire, arrays[result], events, cut) if arrays else None

    def marginals(self, events: Events, cut: Collection[int]) -> dict[int, Weights] | None:
        if not (arrays := self._run(self._steps_to(*self._results), events, cut, inf)):
            return None
        found = {
            wire: row for wire, slot in enumerate(self._results) if (row := normalised(arrays[slot][None]))
        }
        return found if len(found) == len(self._results) else None

    def _run(self, steps: list[_Step], events: Events, cut: Collection[int], budget: float) -> list[Array]:
        kept, arrays, changed, due = self._arrays, self._arrays.copy(), set(), []
        for wire, allowed in events.items():
            if not (confined := self._confined(wire, wire in cut, *allowed)):
                return []
            slot, arrays[slot] = confined
            changed.add(slot)
        for step in steps:
            slot, operands, formula, cells = step
            if not changed.isdisjoint(operands):
                if (budget := budget - _STEP_TIME - cells * len(operands)) < 0:
                    return []
                changed.add(slot)
                due.append(step)
            elif arrays[slot] is None:
                arrays[slot] = kept[slot] = sum_product([arrays[at] for at in operands], formula, cells)
        for slot, operands, formula, cells in due:
            arrays[slot] = sum_product([*map(arrays.__getitem__, operands)], formula, cells)
        return arrays

    def _find_steps_to(self, *results: int) -> list[_Step]:
        needed = set(results)
        for slot, operands, _, _ in reversed(self._steps):
            if slot in needed:
                needed.update(operands)
        return [step for step in self._steps if step[0] in needed]

    def _confine(self, wire: int, is_cut: bool, *allowed: int) -> tuple[int, Array] | None:
        """A factor that makes a wire, and its array once only some outcomes are allowed."""
        circuit = self._circuit
        factors = circuit.box_factors[circuit.diagram.producer[wire]]
        factor = next(at for at in factors if wire in circuit.scopes[at]) if factors[1:] else factors[0]
        array = circuit.array(FLOATS, factor)
        if is_cut and len(factors) > 1:
            return None
        index = (*[ALL] * circuit.scopes[factor].index(wire), allowed[0] if len(allowed) == 1 else allowed)
        confined = np.zeros(array.shape)
        confined[index] = 1 if is_cut else array[index]
        return factor, confined


def normalised(row: Array) -> Weights | None:
    """A matrix of one row over its sum, unless that is too small to divide by."""
    total = sum(row.tolist()[0]) if row.size < FEW_SUMMANDS else row.sum()
    return Weights.from_floats(row / total) if total > LEAST_TOTAL else None
