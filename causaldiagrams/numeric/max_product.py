"""The outcomes at which a product of arrays is greatest, by bucket elimination over max and plus.

See Dechter, "Bucket elimination". The last wire to be eliminated is the first to be chosen.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from importlib.util import find_spec
from itertools import product
from math import prod
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.numeric.circuit import Circuit
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.elimination_order import Order, best_order, quick_order
from causaldiagrams.numeric.plan import Costs, Events, Scope
from causaldiagrams.numeric.products import ALL, aligned, parts_of
from causaldiagrams.numeric.semirings import WIDE, Semiring, is_held_by_floats
from causaldiagrams.numeric.simplification import Elimination, Relabelling, SumProduct, SumSimplifier
from causaldiagrams.numeric.weights import Array, Weights

_ROUNDING = 1e-13  # in a logarithm
_COSTS = Costs(cell_bytes=32, slowness=4, few_products=0)
_FEW_CELLS = 10**7  # in all the buckets, past which a search is tried first
_CELLS_PER_UNIT = 400  # of a search's budget, which is then about a quarter of what eliminating would take
_SEARCH_BYTES = 50  # for each cell of the arrays
_FIRST_SEARCH = 800_000  # units, before a better order is looked for


class _Logarithms(Semiring):
    """Max and plus, on logarithms. Unlike the other semirings' 0, this one's is not zero bytes."""

    def lift(self, weights: Weights) -> Array:
        """An undefined cell counts as 1, the most that a probability can be."""
        if is_held_by_floats(weights):
            logarithms = np.log2(weights.floats, out=np.full(weights.shape, -np.inf), where=weights.support)
        else:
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

    def times(self, left: Array, right: Array) -> Array:
        return left + right

    def support(self, array: Array) -> Array:
        return array > -np.inf

    def split(self, matrix: Array) -> tuple[Array, Array] | None:
        along, across = matrix.item(0, 0) + matrix.item(-1, -1), matrix.item(0, -1) + matrix.item(-1, 0)
        if abs(along - across) > 100 * _ROUNDING:  # most matrices fail at their corners
            return None
        row, column = divmod(int(matrix.argmax()), matrix.shape[1])
        shifts = matrix[:, column] - matrix[row, column]
        rebuilt = shifts[:, None] + matrix[row]
        is_same = (rebuilt <= matrix + _ROUNDING) & (matrix <= rebuilt + _ROUNDING)
        return (shifts, matrix[row]) if is_same.all() else None


LOGARITHMS = _Logarithms()


class _Choice(NamedTuple):
    """The best outcome of a wire, for each cell over some others."""

    wire: int
    scope: Sequence[int]
    shape: tuple[int, ...]
    gains: list[Array]  # for each outcome after the first, a bit a cell: whether it beats all before it

    def given(self, chosen: Mapping[int, int]) -> int:
        cell = 0
        for wire, size in zip(self.scope, self.shape, strict=True):
            cell = cell * size + chosen[wire]
        better = [at for at, bits in enumerate(self.gains, 1) if bits.item(cell // 8) & 128 >> cell % 8]
        return max(better, default=0)


_Trail: TypeAlias = Sequence[Relabelling | Elimination | _Choice]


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


def _solved(whole: SumProduct) -> _Trail:
    """A wide sum is first searched, for a part of the time that eliminating it would take."""
    scopes, arrays, sizes = whole
    order, search = quick_order(scopes, sizes), None
    fits = sum(array.size for array in arrays) * _SEARCH_BYTES <= limits.CONTRACTION_BYTES
    if order.cells > _FEW_CELLS and fits and find_spec("highspy"):  # which a browser lacks
        from causaldiagrams.numeric.branch_and_bound import BranchAndBound

        search = BranchAndBound(whole)
        with suppress(Exhausted):
            return search.best(Budget(min(order.cells // _CELLS_PER_UNIT, _FIRST_SEARCH)))
    order = best_order(scopes, sizes, (), _COSTS.slowness, order)
    if search and order.cells // _CELLS_PER_UNIT > _FIRST_SEARCH:
        with suppress(Exhausted):
            return search.best(Budget(min(order.cells // _CELLS_PER_UNIT, limits.MOST_PROBABLE_WORK)))
    sliced, cells = _slicing(whole, order)
    with progress.stage("finding the most probable outcome", cells) as stage:
        slices = product(*[[(wire, at) for at in range(sizes[wire])] for wire in sliced])
        found = (_eliminated(whole, order.wires, dict(each), stage) for each in slices)
        total, trail = max(found, key=itemgetter(0))
    if total == -np.inf:
        raise ImpossibleEvidence
    return trail


def _eliminated(
    whole: SumProduct, order: Sequence[int], fixed: Mapping[int, int], stage: progress.Stage
) -> tuple[float, _Trail]:
    """The greatest total in which some wires are fixed, and the choice that each bucket makes."""
    position = {wire: at for at, wire in enumerate(order)}.__getitem__
    buckets: dict[int | None, list[tuple[Scope, Array]]] = defaultdict(list)
    for scope, array in zip(whole.scopes, whole.arrays, strict=True):
        for wire in fixed.keys() & scope:
            array = array.take([fixed[wire]], scope.index(wire))
        wires = tuple(sorted(scope, key=position))
        buckets[wires[0] if wires else None].append((wires, aligned(array, scope, wires)))
    trail: list[Relabelling | _Choice] = [Relabelling(wire, None, [at]) for wire, at in fixed.items()]
    for wire in order:
        parts = sorted(buckets.pop(wire), key=lambda part: part[1].size)
        span = sorted({other for scope, _ in parts for other in scope}, key=position)
        best, gains = _greatest([aligned(array, scope, span) for scope, array in parts])
        buckets[span[1] if span[1:] else None].append((tuple(span[1:]), best))
        trail.append(_Choice(wire, span[1:], best.shape, gains))
        stage.reach(stage.done + best.size * (1 + len(gains)))
    return sum(float(scalar) for _, scalar in buckets[None]), trail


def _greatest(arrays: list[Array]) -> tuple[Array, list[Array]]:
    """The greatest sum along the first axis, and the `gains` of a `_Choice`."""
    *others, largest = arrays
    if len(others) > 1 and prod(np.broadcast_shapes(*[array.shape for array in others])) <= largest.size:
        others = [reduce(np.add, others)]
    totals = (reduce(np.add, [array[at] for array in (*others, largest)]) for at in range(len(largest)))
    best, gains = next(totals), []
    for total in totals:
        gains.append(np.packbits(total > best))
        best = np.maximum(best, total)
    return best, gains


def _slicing(whole: SumProduct, order: Order) -> tuple[list[int], int]:
    """The wires to take an outcome at a time, so that the buckets fit in memory, and all their cells."""
    _COSTS.require(order.cells)
    if order.cells * _COSTS.cell_bytes <= limits.CONTRACTION_BYTES:
        return [], order.cells
    position = {wire: at for at, wire in enumerate(order.wires)}.__getitem__
    spans, sizes, sliced = defaultdict[int, set[int]](set), list(whole.sizes), list[int]()
    for scope in filter(None, whole.scopes):
        spans[min(scope, key=position)].update(scope)
    results = {}  # the wires of each bucket's result, in order
    for wire in order.wires:
        results[wire] = left = sorted(spans[wire] - {wire}, key=position)
        spans[left[0] if left else wire].update(left)
    while True:
        cells = {wire: prod(map(sizes.__getitem__, left)) for wire, left in results.items()}
        work, waiting, held, peak = 0, Counter[int](), 0, 0
        for wire, left in results.items():
            work += cells[wire] * sizes[wire]
            peak = max(peak, held + 4 * cells[wire])  # a bucket makes three arrays beside its result
            held += cells[wire] - waiting[wire]
            waiting[left[0] if left else wire] += cells[wire]
        _COSTS.require(total := work * prod(whole.sizes[wire] for wire in sliced))
        shares = Counter[int]()
        for wire, left in results.items():
            shares.update({other: cells[wire] for other in left if sizes[other] > 1})
        if 8 * peak + work // 8 <= limits.CONTRACTION_BYTES or not shares:
            return sliced, total
        sliced.append(shares.most_common(1)[0][0])
        sizes[sliced[-1]] = 1


def _traced(trail: _Trail) -> dict[int, int]:
    """The best outcome of each wire, found by going back over the steps that removed them."""
    chosen: dict[int, int] = {}
    for step in reversed(trail):
        if isinstance(step, Relabelling):
            chosen[step.wire] = step.outcomes[0 if step.source is None else chosen[step.source]]
        elif isinstance(step, _Choice):
            chosen[step.wire] = step.given(chosen)
        else:
            parts = zip(step.scopes, step.arrays, strict=True)
            lines = [array[tuple([chosen.get(wire, ALL) for wire in scope])] for scope, array in parts]
            chosen[step.wire] = int(reduce(np.add, lines).argmax())
    return chosen
