"""Running a plan, in slices if it would not otherwise fit in memory."""

from __future__ import annotations

from collections import Counter
from contextlib import nullcontext
from itertools import product
from math import prod
from typing import Any

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.plan import Plan
from causaldiagrams.numeric.products import ALL
from causaldiagrams.numeric.semirings import Semiring
from causaldiagrams.numeric.weights import Array

_BRIEF = 1_000_000  # work so small that it fits any memory, and is not worth reporting


def run(plan: Plan, semiring: Semiring, arrays: list[Array]) -> list[Array]:
    """The results of a plan."""
    with exact_cost.metered() if semiring.dtype.hasobject else nullcontext():
        if plan.work * semiring.costs.slowness > _BRIEF:
            _fit(plan)
            products = plan.cells(plan.sliced) * sum(cells for _, _, cells in plan.steps)
            with progress.stage("summing products", products) as stage:
                return _run_in_slices(plan, semiring, arrays, stage)
        return run_at_once(plan, semiring, arrays)


def run_at_once(plan: Plan, semiring: Semiring, arrays: list[Array]) -> list[Array]:
    """For a plan whose arrays all fit in memory together."""
    multiply, array_at = semiring.sum_product, arrays.__getitem__
    for operands, formula, cells in plan.steps:
        arrays.append(multiply([*map(array_at, operands)], formula, cells))
    return [arrays[slot] for slot in plan.results]


def _run_in_slices(plan: Plan, semiring: Semiring, arrays: list[Array], stage: progress.Stage) -> list[Array]:
    scopes, freed = plan.scopes, plan.last_uses()
    totals = [np.zeros([plan.sizes[wire] for wire in scopes[slot]], semiring.dtype) for slot in plan.results]
    for choice in product(*[range(plan.sizes[wire]) for wire in plan.sliced]):
        parts = {wire: slice(at, at + 1) for wire, at in zip(plan.sliced, choice, strict=True)}
        windows: list[Any] = [(*[parts.get(wire, ALL) for wire in scope], ...) for scope in scopes]
        held = {slot: array[windows[slot]] for slot, array in enumerate(arrays)}
        for slot, (operands, formula, cells) in enumerate(plan.steps, plan.given):
            held[slot] = semiring.sum_product([held[at] for at in operands], formula, cells)
            for at in freed[slot - plan.given]:
                del held[at]
            stage.reach(stage.done + cells)
        for total, slot in zip(totals, plan.results, strict=True):
            total[windows[slot]] = semiring.add(total[windows[slot]], held[slot])
    return totals


def _fit(plan: Plan) -> None:
    """Slice wires until the plan fits in memory. Refuse it if it is then too much work."""
    plan.costs.require(plan.work)
    freed = plan.last_uses()
    sizes = dict(plan.sizes)
    while True:
        cells = [prod(map(sizes.__getitem__, scope)) for scope in plan.scopes]
        peak, largest = _peak(plan, cells, freed)
        if peak * plan.costs.cell_bytes <= limits.CONTRACTION_BYTES:
            return
        candidates = {wire for slot in largest for wire in plan.scopes[slot] if sizes[wire] > 1}
        if not candidates:
            limits.require(peak * plan.costs.cell_bytes, limits.CONTRACTION_BYTES, "bytes of memory")
        whole, shares = _work_by_wire(plan, sizes)
        wire = max(sorted(candidates), key=shares.__getitem__)
        plan.work = plan.cells(plan.sliced) * (shares[wire] + (whole - shares[wire]) * sizes[wire])
        plan.costs.require(plan.work)
        plan.sliced.append(wire)
        sizes[wire] = 1


def _work_by_wire(plan: Plan, sizes: dict[str, int]) -> tuple[int, Counter[str]]:
    """The work of one slice, and how much of it is in the steps that have each wire."""
    whole, shares = 0, Counter[str]()
    for operands, _, _ in plan.steps:
        span = plan.span(operands)
        cells = prod(map(sizes.__getitem__, span))
        whole += cells
        shares.update(dict.fromkeys(span, cells))
    return whole, shares


def _peak(plan: Plan, cells: list[int], freed: list[list[int]]) -> tuple[int, list[int]]:
    """The most cells held at once, and the slots of that step. A step may copy its operands."""
    held, peak, largest = 0, 0, list[int]()
    for slot, ((operands, _, _), unneeded) in enumerate(zip(plan.steps, freed, strict=True), plan.given):
        held += cells[slot]
        during = held + sum([cells[operand] for operand in operands])
        if during > peak:
            peak, largest = during, [slot, *operands]
        held -= sum([cells[operand] for operand in unneeded if operand >= plan.given])
    return peak, largest
