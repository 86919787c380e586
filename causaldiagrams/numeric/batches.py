"""One conditional distribution for each of many rows of evidence, with the rows as one more wire of a sum."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from math import ceil, prod

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.numeric.circuit import Circuit
from causaldiagrams.numeric.conditioning import QuerySide
from causaldiagrams.numeric.elimination_order import best_order, quick_order
from causaldiagrams.numeric.execution import run
from causaldiagrams.numeric.plan import Events, Scope
from causaldiagrams.numeric.planning import plan_in_order
from causaldiagrams.numeric.products import aligned
from causaldiagrams.numeric.semirings import DEFINED, FLOATS, LEAST_TOTAL, UNDEFINED, WIDE, Semiring
from causaldiagrams.numeric.weights import Array

MISSING = -1  # in a column of outcomes

_CELLS_PER_ARRAY = 20_000  # that can be multiplied in the time that a query of its own spends on an array
_BATCH_CELLS = 2**22  # in all the steps for one batch, so that each step stays in the processor's cache
_FEW_ROWS = 64  # in a batch, however wide the sum


def conditional_by_row(
    circuit: Circuit, targets: QuerySide, events: Events, cut: Collection[int], columns: Mapping[int, Array]
) -> tuple[Array, Array] | None:
    """The answers, NaN for impossible evidence, and the rows that meet undefined cells and must be redone.

    None if the rows are better asked one by one, each with the boxes and the simplifications that suit it.
    """
    asked = {*targets.wires, *targets.events}
    if len(set(targets.wires)) < len(targets.wires) or 0 in circuit.sizes or not asked.isdisjoint(cut):
        return None
    boxes = circuit.needed_for([*asked, *columns], cut)
    batch = _Batch(circuit, circuit.factors_of(sorted(boxes)), targets, events, columns)
    if batch.order.cells > len(batch.scopes) * _CELLS_PER_ARRAY:
        return None
    doubtful = np.arange(batch.rows)
    answers = np.empty((batch.rows, prod(circuit.sizes[wire] for wire in targets.wires)))
    if not circuit.unnormalised:
        joint, totals = batch.weights(FLOATS, doubtful)
        answers = joint / np.maximum(totals, LEAST_TOTAL)
        doubtful = np.flatnonzero(totals <= LEAST_TOTAL)
    if len(doubtful):
        quotient = WIDE.quotient(*batch.weights(WIDE, doubtful), ())
        answers[doubtful] = np.where(quotient.undefined_rows()[:, None], np.nan, quotient.floats)
    if circuit.partial.isdisjoint(batch.factors):
        return answers, np.arange(0)
    return answers, np.flatnonzero(batch.sums(DEFINED, np.arange(batch.rows), events).max(1) == UNDEFINED)


class _Batch:
    """The sum for a query, with a wire for the row.

    A column with no missing cell indexes the tables that have its wire. Any other is a factor of 0s and 1s.
    """

    def __init__(
        self,
        circuit: Circuit,
        factors: Sequence[int],
        targets: QuerySide,
        events: Events,
        columns: Mapping[int, Array],
    ) -> None:
        self._circuit, self.factors, self._targets, self._events = circuit, factors, targets, events
        self.rows, self._row_wire = len(next(iter(columns.values()))), len(circuit.sizes)
        self._axes = tuple(wire for wire in targets.wires if circuit.sizes[wire] > 1)
        self._open = {*targets.wires, *targets.events}
        self._columns = {wire: column for wire, column in columns.items() if circuit.sizes[wire] > 1}
        self._picked = {
            wire for wire, column in self._columns.items() if wire not in self._open and MISSING not in column
        }
        self.scopes = self._operands(FLOATS, np.arange(1), events)[0]
        self._outputs, sizes = (*self._axes, self._row_wire), [*circuit.sizes, 1]
        quick = quick_order(self.scopes, sizes, self._outputs)
        self.order = best_order(self.scopes, sizes, self._outputs, self.rows, quick)

    def weights(self, semiring: Semiring, rows: Array) -> tuple[Array, Array]:
        """Those of the targets together with each row, and those of each row."""
        joint = self.sums(semiring, rows, self._events)
        totals = semiring.row_sums(joint)
        if self._targets.events:
            joint = self.sums(semiring, rows, {**self._events, **self._targets.events})
        return joint, totals

    def sums(self, semiring: Semiring, rows: Array, events: Events) -> Array:
        cells = self.order.cells + prod(self._circuit.sizes[wire] for wire in self._axes)
        batches = ceil(len(rows) / max(_BATCH_CELLS // cells, _FEW_ROWS))
        parts = np.resize(rows, (batches, ceil(len(rows) / batches)))
        sizes, plan, results = [*self._circuit.sizes, parts.shape[1]], None, []
        with progress.stage("answering rows", len(parts)) as stage:
            for part in parts:
                scopes, arrays = self._operands(semiring, part, events)
                order = self.order._replace(cells=self.order.cells * len(part))
                plan = plan or plan_in_order(scopes, sizes, self._outputs, semiring.costs, order)
                results.append(run(plan, semiring, arrays)[0].reshape(-1, len(part)).T)
                stage.reach(len(results))
        return np.concatenate(results)[: len(rows)]

    def _operands(self, semiring: Semiring, rows: Array, events: Events) -> tuple[list[Scope], list[Array]]:
        sizes, row_wire = self._circuit.sizes, self._row_wire
        columns = {wire: column[rows] for wire, column in self._columns.items()}
        scopes, arrays = self._circuit.operands(semiring, self.factors, events, (*self._open,))
        for at, scope in enumerate(scopes):
            if picked := [wire for wire in scope if wire in self._picked]:
                left = [wire for wire in scope if wire not in self._picked]
                cells = np.ravel_multi_index(
                    [columns[wire] for wire in picked], [sizes[wire] for wire in picked]
                )
                table = aligned(arrays[at], scope, left + picked).reshape(
                    [*(sizes[wire] for wire in left), -1]
                )
                scopes[at], arrays[at] = (*left, row_wire), table.take(cells, -1)
        for wire in columns.keys() - self._picked:
            allowed = (columns[wire] == np.arange(sizes[wire])[:, None]) | (columns[wire] == MISSING)
            scopes.append((wire, row_wire))
            arrays.append(semiring.from_floats(allowed.astype(float)))
        return [*scopes, (row_wire,)], [*arrays, np.full(len(rows), semiring.one())]
