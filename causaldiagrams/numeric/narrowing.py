"""Plans a sum that has no obvious plan. It is simplified first, where that costs less than the sum would."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.elimination_order import Order, best_order, order_ending, quick_order
from causaldiagrams.numeric.noisy_or import rechained
from causaldiagrams.numeric.plan import Events, Plan, Scope
from causaldiagrams.numeric.planning import plan_in_order
from causaldiagrams.numeric.semirings import Semiring
from causaldiagrams.numeric.simplification import SumProduct, SumSimplifier, Trail
from causaldiagrams.numeric.weights import Array

CELLS_PER_SIMPLIFIED = 100_000  # that can be multiplied in the time that simplifying spends on a small array
_CELLS_LIKE_AN_ARRAY = 2_000  # so many cells of a large array take as long to simplify as a small array
_MANY_LOOPS, _LOOPS_PER_WIRE = 250, 0.6  # a grid has nearly one for each wire, and a pedigree half
_SAMPLED = 20  # arrays


class Narrowed(NamedTuple):
    """A plan, the arrays to run it on, and what simplifying did to the wires."""

    plan: Plan
    arrays: list[Array]
    trail: Trail = ()


class _Attempt(NamedTuple):
    sum: SumProduct
    order: Order
    trail: Trail = ()


def narrowed(
    confined: SumProduct,
    unconfined: Callable[[], SumProduct],
    events: Events,
    semiring: Semiring,
    outputs: Scope = (),
    wanted: Collection[int] = (),
) -> Narrowed:
    """A plan for `confined`, the sum with the events applied. No `wanted` wire is summed out beforehand.

    `unconfined` gives the sum without the events, in which noisy-ORs can still be recognised.
    """
    slowness = semiring.costs.slowness
    effort = sum([1 + array.size // _CELLS_LIKE_AN_ARRAY for array in confined.arrays])
    affordable = effort * CELLS_PER_SIMPLIFIED // min(slowness, 100)
    quick = (
        None
        if _is_tangled(confined, semiring)
        else quick_order(confined.scopes, confined.sizes, outputs, affordable)
    )
    if quick and quick.cells < affordable:
        best = _Attempt(confined, quick)
    else:
        best = _simplified(confined, semiring, outputs, wanted)
    if best.order.cells >= 2 * affordable and (
        chains := rechained(unconfined(), semiring, {*outputs, *wanted}, events)
    ):
        (scopes, arrays, sizes), last = chains
        for wire in events.keys() & set().union(*scopes):
            scopes.append((wire,))
            arrays.append(semiring.indicator(sizes[wire], events[wire]))
        other = _simplified(SumProduct(scopes, arrays, sizes), semiring, outputs, wanted, last)
        best = min(best, other, key=lambda attempt: attempt.order.cells)
    scopes, arrays, sizes = best.sum
    order = best_order(scopes, sizes, outputs, slowness, best.order)
    return Narrowed(plan_in_order(scopes, sizes, outputs, semiring.costs, order), arrays, best.trail)


def _is_tangled(whole: SumProduct, semiring: Semiring) -> bool:
    """Whether it has so many loops and zeros that no order is worth trying before it is simplified."""
    scopes, arrays, _ = whole
    if len(scopes) < _MANY_LOOPS:
        return False
    wires = len(set[int]().union(*scopes))
    loops = sum([len(scope) - 1 for scope in scopes if scope]) - wires
    if loops < max(_MANY_LOOPS, _LOOPS_PER_WIRE * wires):
        return False
    sample = arrays[:: len(arrays) // _SAMPLED]
    return 2 * sum(not semiring.support(array).all() for array in sample) > len(sample)


def _simplified(
    whole: SumProduct, semiring: Semiring, outputs: Scope, wanted: Collection[int], last: Sequence[int] = ()
) -> _Attempt:
    with exact_cost.metered() if semiring.dtype.hasobject else nullcontext():
        simplifier = SumSimplifier(whole, semiring, outputs, wanted)
        scopes, _, sizes = simpler = simplifier.simplified()
    order = order_ending(scopes, sizes, outputs, last) if last else quick_order(scopes, sizes, outputs)
    return _Attempt(simpler, order, simplifier.trail)
