"""Every wire's marginal at once, by a forward and a backward pass over each group of ancestors."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, reduce
from itertools import chain
from math import log2
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.elimination_order import quick_order
from causaldiagrams.numeric.execution import run
from causaldiagrams.numeric.narrowing import Narrowed, narrowed
from causaldiagrams.numeric.plan import Events, Scope
from causaldiagrams.numeric.planning import add_marginals, obvious_plan
from causaldiagrams.numeric.products import ALL
from causaldiagrams.numeric.query_circuit import CELLS_PER_ARRAY, QueryCircuit
from causaldiagrams.numeric.semirings import DEFINED, FLOATS, UNDEFINED, WIDE, Semiring
from causaldiagrams.numeric.simplification import Relabelling, SumProduct, Trail
from causaldiagrams.numeric.unseen_findings import unseen_findings
from causaldiagrams.numeric.weights import Array, Weights

_FEW_BITS = 18  # a joint table of no more is too small for groups to help
_FEW_PARENTS = 6  # of a leaf that is as well left in its group
_NARROWING_OVERHEAD = 20  # of a pass with simplifying and annealing, as a multiple of that of a plain pass


def all_marginals(
    circuit: QueryCircuit, events: Events, cut: Collection[int], exact: bool
) -> dict[int, Weights]:
    """The distribution of each wire of the circuit's diagram, but for some that may be undefined."""
    if not exact and (found := circuit.marginals_by_plan(events, cut)):
        return found
    semiring = circuit.semiring(exact, WIDE if circuit.unnormalised else FLOATS)
    marginals = _Marginals(circuit, events, cut, semiring)
    for group in marginals.groups():
        marginals.add_ancestors_of(group, semiring)
    return marginals.found if circuit.partial else marginals.found | marginals.certain


class _Group(NamedTuple):
    """Some wires, and roughly what a pass for them costs, in cells."""

    wires: Sequence[int]
    work: int
    cost: int  # with its overhead


class _Marginals:
    """One pass gives the marginals of some wires and all their ancestors, and leaves the other boxes out."""

    def __init__(
        self, circuit: QueryCircuit, events: Events, cut: Collection[int], semiring: Semiring
    ) -> None:
        self.circuit, self.events, self.cut, self.semiring = circuit, events, cut, semiring
        self.found: dict[int, Weights] = {}
        self.certain = {
            wire: Weights.from_function(events.get(wire, [0]), circuit.sizes[wire])
            for wire in circuit.diagram.outputs
            if circuit.sizes[wire] == 1 or len(events.get(wire, ())) == 1
        }

    def groups(self) -> Iterator[Sequence[int]]:
        """Groups of wires whose ancestors cover all. A group is halved wherever that saves work."""
        wires = self.circuit.diagram.outputs
        if sum(map(log2, self.circuit.sizes)) < _FEW_BITS:
            yield wires
            return
        self._add_findings(self._leaves())
        leaves = self._leaves()
        evidence = self._group(())
        if evidence.work > (overhead := _NARROWING_OVERHEAD * (evidence.cost - evidence.work)):
            yield from self._planned_groups(leaves, overhead)
            return
        pending, cheap = [self._group(leaves)], []
        while pending:
            group = pending.pop()
            if halves := self._better_halves(group):
                pending += halves
            elif group.work > limits.CONTRACTION_WORK:
                yield group.wires  # first, as it is likely to be refused
            else:
                cheap.append(group.wires)
        yield from cheap

    def _leaves(self) -> list[int]:
        """The wires that are yet to be found, and that no other such wire and no event needs."""
        diagram = self.circuit.diagram
        wires = [wire for wire in diagram.outputs if wire not in self.found]
        used = chain.from_iterable(diagram.box_inputs[box] for box in self._boxes(wires))
        return sorted(set(wires).difference(used, self.events))

    def _add_findings(self, leaves: Sequence[int]) -> None:
        """Leaves that are long ORs would link all their causes, so they are found apart if they can be."""
        circuit, diagram = self.circuit, self.circuit.diagram
        wide = {wire for wire in leaves if len(diagram.box_inputs[diagram.producer[wire]]) > _FEW_PARENTS}
        if wide and self.semiring is FLOATS and not circuit.partial:
            with suppress(LimitError):
                self.found |= unseen_findings(circuit, wide, self.events, self.cut)

    def _planned_groups(self, leaves: Sequence[int], overhead: int) -> Iterator[Sequence[int]]:
        """Where the evidence alone needs simplifying, only a whole plan tells what a group costs."""

        def work(wires: Sequence[int]) -> int:
            cases = self._planned(self._boxes(wires), wires, self.semiring)
            return sum(case.plan.work for case in cases) * self.semiring.costs.slowness

        alone, pending = cache(lambda: overhead + work(())), [leaves]
        while pending:
            wires = pending.pop()
            try:
                is_cheap = (
                    len(wires) < 2
                    or (together := work(wires)) <= overhead
                    or together <= len(wires) * alone()
                )
            except LimitError:
                alone()  # which is refused in turn, if the evidence is to blame
                is_cheap = False
            if is_cheap:
                yield wires
            else:
                pending += wires[: len(wires) // 2], wires[len(wires) // 2 :]

    def _better_halves(self, group: _Group) -> list[_Group]:
        wires = group.wires
        if len(wires) < 2 or 2 * group.work <= group.cost:
            return []
        halves = [self._group(wires[: len(wires) // 2]), self._group(wires[len(wires) // 2 :])]
        apart = min(halves[0].cost + halves[1].cost, len(wires) * self._group(wires[-1:]).cost)
        return halves if apart < group.cost or group.work > limits.CONTRACTION_WORK else []

    def _boxes(self, wires: Sequence[int]) -> list[int]:
        return sorted(self.circuit.needed_for([*wires, *self.events], self.cut))

    def _operands(self, boxes: Sequence[int], semiring: Semiring) -> tuple[list[Scope], list[Array]]:
        return self.circuit.operands(semiring, self.circuit.factors_of(boxes), self.events, ())

    def _group(self, wires: Sequence[int]) -> _Group:
        scopes, _ = self._operands(self._boxes(wires), self.semiring)
        work = quick_order(scopes, self.circuit.sizes).cells * self.semiring.costs.slowness
        return _Group(wires, work, work + len(scopes) * CELLS_PER_ARRAY)

    def _clear_of_undefined(self, boxes: list[int]) -> list[int]:
        """All the boxes if no undefined cell has weight. Otherwise those that are not downstream of one."""
        circuit, diagram = self.circuit, self.circuit.diagram
        factors = circuit.factors_of(boxes)
        if (
            circuit.partial.isdisjoint(factors)
            or circuit.matrix(DEFINED, factors, (), (), self.events) < UNDEFINED
        ):
            return boxes
        clear, known = [], set(self.cut)
        for box in boxes:
            if circuit.partial.isdisjoint(circuit.box_factors[box]) and known.issuperset(
                diagram.box_inputs[box]
            ):
                clear.append(box)
                known.add(diagram.first_output[box])
        return clear if set(clear).issuperset(self._boxes(())) else []

    def add_ancestors_of(self, group: Sequence[int], semiring: Semiring) -> None:
        boxes = self._clear_of_undefined(self._boxes(group))
        made = {self.circuit.diagram.first_output[box] for box in boxes}
        wires = sorted(made.difference(self.found, self.certain))
        cases = [self._joints(case, wires, semiring) for case in self._planned(boxes, wires, semiring)]
        total, *rows = [reduce(semiring.add, parts) for parts in zip(*cases, strict=True)]
        if not semiring.can_divide_by(total):
            self.add_ancestors_of(group, WIDE)
        elif semiring.quotient(total, total, ()).undefined is not None:
            raise ImpossibleEvidence
        else:
            for wire, row in zip(wires, rows, strict=True):
                self.found[wire] = semiring.quotient(row, semiring.row_sums(row), ())

    def _joints(self, case: Narrowed, wires: Sequence[int], semiring: Semiring) -> list[Array]:
        """The total of a plan, and then a row of the totals for the outcomes of each wire."""
        origins = _origins(wires, case.trail)
        sources = sorted({origin.source for origin in origins if origin.source is not None})
        add_marginals(case.plan, sources)
        results = dict(zip([None, *sources], run(case.plan, semiring, case.arrays), strict=True))
        rows = [results[None].reshape(1, 1)]
        for wire, source, outcomes in origins:
            rows.append(np.zeros((1, self.circuit.sizes[wire]), semiring.dtype))
            rows[-1][0, outcomes or ALL] = results[source]
        return rows

    def _planned(self, boxes: Sequence[int], wires: Sequence[int], semiring: Semiring) -> list[Narrowed]:
        circuit = self.circuit
        confined = SumProduct(*self._operands(boxes, semiring), circuit.sizes)
        if plan := obvious_plan(confined.scopes, circuit.sizes, (), semiring.costs):
            return [Narrowed(plan, confined.arrays)]
        unconfined = circuit.unconfined(semiring, circuit.factors_of(boxes))
        return narrowed(confined, unconfined, self.events, semiring, wanted=wires)


def _origins(wires: Sequence[int], trail: Trail) -> list[Relabelling]:
    """Each wire in terms of one that is left. A wire that is unchanged lists no outcomes."""
    origins: dict[int, Relabelling] = {}
    for step in reversed(trail):
        if isinstance(step, Relabelling):
            later = None if step.source is None else origins.get(step.source)
            origins[step.wire] = (
                Relabelling(step.wire, later.source, [step.outcomes[at] for at in later.outcomes])
                if later
                else step
            )
    return [origins.get(wire) or Relabelling(wire, wire, ()) for wire in wires]
