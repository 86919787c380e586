"""Plans a sum that has no obvious plan. It is simplified first, where that costs less than the sum would."""

from __future__ import annotations

from collections import Counter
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

_CELLS_PER_SIMPLIFIED = 100_000  # that can be multiplied in the time that simplifying spends on a small array
_CELLS_LIKE_AN_ARRAY = 2_000  # so many cells of a large array take as long to simplify as a small array
_MANY_LOOPS, _LOOPS_PER_WIRE = 250, 0.6  # a grid has nearly one for each wire, and a pedigree half
_SAMPLED = 20  # arrays
_SPLIT_GAIN = 0.95  # of its axes that a sum may keep in its first cases, on average, if more are to be tried
_MOST_SPLIT = 150_000 * _CELLS_PER_SIMPLIFIED  # the work of simplifying all the cases of a sum


class Narrowed(NamedTuple):
    """A plan, the arrays to run it on, and what simplifying did to the wires."""

    plan: Plan
    arrays: list[Array]
    trail: Trail = ()


class _Attempt(NamedTuple):
    sum: SumProduct
    order: Order
    wanted: Collection[int] = ()
    trail: Trail = ()


def narrowed(
    confined: SumProduct,
    unconfined: Callable[[], SumProduct],
    events: Events,
    semiring: Semiring,
    outputs: Scope = (),
    wanted: Collection[int] = (),
) -> list[Narrowed]:
    """Plans whose results add up to `confined`, the sum with its events. They keep the `wanted` wires.

    `unconfined` gives the sum without the events, in which noisy-ORs can still be recognised.
    """
    affordable = _affordable(confined, semiring)
    is_tangled = _is_tangled(confined, semiring)
    quick = None if is_tangled else quick_order(confined.scopes, confined.sizes, outputs, affordable)
    if quick and quick.cells < affordable:
        best = _Attempt(confined, quick, wanted)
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
    plans = []
    cases = _cases(best, semiring, outputs) if best.order.cells >= 2 * affordable else None
    for (scopes, arrays, sizes), order, _, trail in cases or [best]:
        order = best_order(scopes, sizes, outputs, semiring.costs.slowness, order)
        plans.append(Narrowed(plan_in_order(scopes, sizes, outputs, semiring.costs, order), arrays, trail))
    return plans


def _affordable(whole: SumProduct, semiring: Semiring) -> int:
    """The cells that can be multiplied in the time that simplifying takes."""
    effort = sum([1 + array.size // _CELLS_LIKE_AN_ARRAY for array in whole.arrays])
    return effort * _CELLS_PER_SIMPLIFIED // min(semiring.costs.slowness, 100)


def _cases(root: _Attempt, semiring: Semiring, outputs: Scope) -> list[_Attempt] | None:
    """Cheap sums that add up to this one, if it falls apart as its busiest wires are fixed.

    Logic circuits do. See Darwiche, "Recursive conditioning".
    """
    left = min(root.order.cells // 10, _MOST_SPLIT // min(semiring.costs.slowness, 100))
    pending, cheap = [root], []
    while pending:
        (scopes, arrays, sizes), order, wanted, trail = case = pending.pop()
        uses = Counter(wire for scope in scopes for wire in scope if wire not in outputs)
        if order.cells < (cost := _affordable(case.sum, semiring)) // 10 or not uses:
            cheap.append(case)
            continue
        wire = max(uses, key=lambda wire: uses[wire] / sizes[wire])
        if (left := left - cost * sizes[wire]) < 0:
            return None
        parts = []
        for outcome in range(sizes[wire]):
            only = semiring.indicator(sizes[wire], [outcome])
            fixed = SumProduct([*scopes, (wire,)], [*arrays, only], sizes)
            parts.append(_simplified(fixed, semiring, outputs, wanted))
        axes = [sum(map(len, each.sum.scopes)) for each in (case, *parts)]
        if case is root and sum(axes[1:]) > _SPLIT_GAIN * axes[0] * len(parts):
            return None
        pending += [part._replace(trail=[*trail, *part.trail]) for part in parts]
    return cheap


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
    return _Attempt(simpler, order, simplifier.wanted, simplifier.trail)
