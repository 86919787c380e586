"""The outcomes at which a product of arrays is greatest, by bucket elimination over max and plus.

See Dechter, "Bucket elimination". The last wire to be eliminated is the first to be chosen.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import reduce

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import LimitError
from causaldiagrams.numeric.circuit import Circuit
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.diffusion import diffused
from causaldiagrams.numeric.elimination_order import Order, best_order, quick_order
from causaldiagrams.numeric.plan import Events, Scope
from causaldiagrams.numeric.products import ALL, aligned, parts_of
from causaldiagrams.numeric.semirings import WIDE, Semiring
from causaldiagrams.numeric.simplification import Elimination, Relabelling, SumProduct, SumSimplifier, Trail
from causaldiagrams.numeric.weights import Array, Weights

_ROUNDING = 1e-13  # in a logarithm
_SLOWNESS = 4  # beside a sum of products
_BYTES = 6  # held for each cell that a bucket spans
_FEW_CELLS = 10**8  # in all the buckets, past which bounds are tried first
_FIRST_GAP, _MARGIN = 0.5, 1e-9  # in binary logarithms


class _Logarithms(Semiring):
    """Max and plus, on logarithms. Unlike the other semirings' 0, this one's is not zero bytes."""

    def lift(self, weights: Weights) -> Array:
        """An undefined cell counts as 1, the most that a probability can be."""
        logarithms = _logarithms(WIDE.lift(weights))
        return logarithms if weights.undefined is None else np.where(weights.undefined, 0, logarithms)

    def one(self) -> Array:
        return np.zeros(())

    def indicator(self, size: int, outcomes: Sequence[int]) -> Array:
        return np.where(np.isin(np.arange(size), outcomes), 0, -np.inf)

    def sum_product(self, arrays: Sequence[Array], formula: str, cells: int) -> Array:
        scopes, result = parts_of(formula)
        wires = "".join(dict.fromkeys(result + "".join(scopes)))
        total = reduce(
            np.add, [aligned(array, scope, wires) for array, scope in zip(arrays, scopes, strict=True)]
        )
        return np.asarray(total.max(tuple(range(len(result), len(wires)))))

    def support(self, array: Array) -> Array:
        return array > -np.inf

    def split(self, matrix: Array) -> tuple[Array, Array] | None:
        row, column = divmod(int(matrix.argmax()), matrix.shape[1])
        shifts = matrix[:, column] - matrix[row, column]
        rebuilt = shifts[:, None] + matrix[row]
        is_same = (rebuilt <= matrix + _ROUNDING) & (matrix <= rebuilt + _ROUNDING)
        return (shifts, matrix[row]) if is_same.all() else None


LOGARITHMS = _Logarithms()


def _logarithms(wide: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log2(wide["mantissa"]) + wide["exponent"])


def best_outcomes(circuit: Circuit, events: Events, cut: Collection[int]) -> list[int]:
    """An outcome of each wire of the circuit's diagram, such that together they have the greatest weight."""
    simplifier = SumSimplifier(_on_outer_wires(circuit, events, cut), LOGARITHMS)
    simpler = simplifier.simplified()
    if any(not array.ndim and array == -np.inf for array in simpler.arrays):
        raise ImpossibleEvidence
    chosen = _traced([*simplifier.trail, *_solved(simpler)])
    return [chosen.get(wire, events.get(wire, [0])[0]) for wire in range(len(circuit.diagram.wire_types))]


def _on_outer_wires(circuit: Circuit, events: Events, cut: Collection[int]) -> SumProduct:
    """The wires inside a box are summed, and not chosen. That is the same only where they are functions."""
    whole, nested = list[int](), list[int]()
    for box, factors in enumerate(circuit.box_factors):
        if circuit.diagram.first_output[box] not in cut:
            if len(factors) == 1 or all(_is_function(circuit.weights[factor]) for factor in factors):
                whole += factors
            else:
                nested.append(box)
    scopes, arrays = circuit.operands(LOGARITHMS, whole, events, ())
    for box in nested:
        wires = dict.fromkeys(circuit.box_wires[box])
        fixed = {wire: events[wire] for wire in wires if len(events.get(wire, ())) == 1}
        scopes.append(tuple(wire for wire in wires if wire not in fixed and circuit.sizes[wire] > 1))
        table = circuit.matrix(WIDE, circuit.box_factors[box], (), scopes[-1], fixed)
        arrays.append(_logarithms(table).reshape([circuit.sizes[wire] for wire in scopes[-1]]))
    return SumProduct(scopes, arrays, circuit.sizes)


def _is_function(weights: Weights) -> bool:
    return bool((weights.support.sum(axis=1) <= 1).all())


def _solved(whole: SumProduct) -> Trail:
    order = _order(whole)
    if order.cells > _FEW_CELLS:
        with suppress(LimitError):
            return _solved_near_bound(diffused(whole))
    best, trail = _eliminated(whole, order)
    if best == -np.inf:
        raise ImpossibleEvidence
    return trail


def _solved_near_bound(whole: SumProduct) -> Trail:
    """No cell is above 0, so outcomes that total at least `-gap` use no cell below that.

    Without those cells a wide sum is often narrow. The gap grows until it holds the best outcomes.
    """
    gap = _FIRST_GAP
    while True:
        arrays = [np.where(array < -gap - _MARGIN, -np.inf, array) for array in whole.arrays]
        simplifier = SumSimplifier(whole._replace(arrays=arrays), LOGARITHMS)
        simpler = simplifier.simplified()
        best, trail = _eliminated(simpler, _order(simpler))
        if best >= -gap - _MARGIN:
            return [*simplifier.trail, *trail]
        if all(map(np.array_equal, arrays, whole.arrays)) and best == -np.inf:
            raise ImpossibleEvidence
        gap = min(2 * gap, -best)


def _order(whole: SumProduct) -> Order:
    return best_order(whole.scopes, whole.sizes, (), _SLOWNESS, quick_order(whole.scopes, whole.sizes))


def _eliminated(whole: SumProduct, order: Order) -> tuple[float, Trail]:
    """The greatest total, and each bucket in order. All their arrays are kept, to choose outcomes by."""
    scopes, arrays, _ = whole
    limits.require(order.cells * _BYTES, limits.CONTRACTION_BYTES, "bytes of memory")
    position = {wire: at for at, wire in enumerate(order.wires)}.__getitem__
    buckets: dict[int | None, list[tuple[Scope, Array]]] = defaultdict(list)
    for scope, array in zip(scopes, arrays, strict=True):
        wires = tuple(sorted(scope, key=position))
        buckets[wires[0] if wires else None].append((wires, aligned(array, scope, wires)))
    eliminations = []
    with progress.stage("finding the most probable outcome", order.cells) as stage:
        for wire in order.wires:
            parts = sorted(buckets[wire], key=lambda part: part[1].size)
            span = sorted({other for scope, _ in parts for other in scope}, key=position)
            total = reduce(np.add, [aligned(array, scope, span) for scope, array in parts])
            buckets[span[1] if span[1:] else None].append((tuple(span[1:]), total.max(0)))
            eliminations.append(
                Elimination(wire, [scope for scope, _ in parts], [array for _, array in parts])
            )
            stage.reach(stage.done + total.size)
    return sum(float(scalar) for _, scalar in buckets[None]), eliminations


def _traced(trail: Trail) -> dict[int, int]:
    """The best outcome of each wire, found by going back over the steps that removed them."""
    chosen: dict[int, int] = {}
    for step in reversed(trail):
        if isinstance(step, Relabelling):
            chosen[step.wire] = step.outcomes[0 if step.source is None else chosen[step.source]]
        else:
            parts = zip(step.scopes, step.arrays, strict=True)
            lines = [array[tuple([chosen.get(wire, ALL) for wire in scope])] for scope, array in parts]
            chosen[step.wire] = int(reduce(np.add, lines).argmax())
    return chosen
