"""Plans one sum by bucket elimination (Dechter, "Bucket elimination"), and its marginals by a pass back."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from math import prod
from typing import TypeAlias

from causaldiagrams.numeric.elimination_order import Order
from causaldiagrams.numeric.plan import MOST_OPERANDS, PARTNERS, Costs, Plan, Scope

# A product that is put off: its slots, the wires left after summing, their cells, and the cells summed.
_Product: TypeAlias = tuple[list[int], set[str], int, int]
_Bucket: TypeAlias = tuple[list[int], set[str], list[_Product]]  # given slots, all its wires, products
_Home: TypeAlias = tuple[int, tuple[int, ...]]  # a slot, and either itself or the operands of its small step

_NO_WIRE = ("",)
# The obvious order is tried if the arrays form fewer loops than either of these. The second is for wires
# with two outcomes, and shrinks for wires with more.
_FEW_LOOPS, _BINARY_LOOPS = 7, 35
_FEW_JOINED = 1_000  # products, past which two steps are quicker than one
_CELLS_PER_ARRAY = 4_000  # that can be multiplied in the time that a greedy order spends on one array


def obvious_plan(scopes: Sequence[Scope], sizes: Sequence[int], outputs: Scope, costs: Costs) -> Plan | None:
    """A plan for a sum that takes less time than choosing an order would, as most do.

    Its order is from the last wire mentioned back to the first. That suits arrays that are listed from the
    outputs outwards.
    """
    wires = dict.fromkeys(chain(*scopes))
    outputs = tuple(filter(wires.__contains__, dict.fromkeys(outputs)))
    cells = prod(map(sizes.__getitem__, wires)) if len(scopes) <= MOST_OPERANDS else None
    if cells is not None and cells * len(scopes) <= costs.few_products:
        plan = Plan(scopes, sizes, wires, costs)
        plan.results.append(plan.multiply(range(len(scopes)), "".join(map(plan.letter_of, outputs)), cells))
        return plan
    for wire in outputs:
        del wires[wire]
    loops = sum(map(len, scopes)) - len(scopes) - len(wires)
    count = len(wires)
    if loops < _FEW_LOOPS or loops * (sum(map(sizes.__getitem__, wires)) - count) < _BINARY_LOOPS * count:
        plan = Plan(scopes, sizes, [*reversed(wires), *outputs], costs)
        if _eliminate(plan, len(wires), len(scopes) * _CELLS_PER_ARRAY // costs.slowness):
            return plan
    return None


def plan_in_order(
    scopes: Sequence[Scope], sizes: Sequence[int], outputs: Scope, costs: Costs, order: Order
) -> Plan:
    """A plan with one result: the product of the arrays, summed over every wire but those among `outputs`."""
    costs.require(order.cells)
    outputs = tuple(filter(set(chain(*scopes)).__contains__, dict.fromkeys(outputs)))
    plan = Plan(scopes, sizes, [*order.wires, *outputs], costs)
    _eliminate(plan, len(order.wires), order.cells)
    return plan


def _eliminate(plan: Plan, summed: int, budget: int) -> bool:
    """Sum out the first wires in order, unless that spans too many cells."""
    wires, size_of = "".join(plan.sizes), plan.sizes.__getitem__
    order, outputs = wires[:summed], wires[summed:]
    last: _Bucket = ([], set(), [])
    buckets: dict[str, _Bucket] = {wire: ([], set(), []) for wire in order}
    buckets.update(dict.fromkeys([*outputs, *_NO_WIRE], last))
    for slot, scope in enumerate(plan.scopes):
        slots, span, _ = buckets[min(scope or _NO_WIRE)]
        slots.append(slot)
        span.update(scope)
    tree = []
    for wire in order:
        slots, span, products = buckets[wire]
        cells = prod(map(size_of, span))
        budget -= cells
        if budget < 0:
            return False
        span.remove(wire)
        _, next_span, next_products = buckets[min(span or _NO_WIRE)]
        next_span |= span
        tree.append((slots, span, products, cells, cells // size_of(wire), next_products))
    for slots, span, products, cells, left_cells, next_products in tree:
        spanned = _gather(plan, slots, products, cells) if products else cells
        next_products.append((slots, span, left_cells, spanned // left_cells))
    slots, span, products = last
    plan.results.append(plan.multiply(slots, outputs, _gather(plan, slots, products, plan.cells(span))))
    return True


def _gather(plan: Plan, slots: list[int], products: list[_Product], cells: int) -> int:
    """Add each product to a bucket's `slots`, and give the cells that they then span.

    A product joins the bucket's step, in place of having its own, if that step stays small or grows no larger
    than the product's would be.
    """
    few = min(_FEW_JOINED, plan.costs.few_products)
    for operands, left, left_cells, summed_cells in products:
        joined = len(slots) + len(operands)
        is_small = joined * cells * summed_cells <= few and joined <= MOST_OPERANDS
        if is_small or (left_cells == cells and joined <= PARTNERS):
            slots += operands
            cells *= summed_cells
        else:
            slots.append(plan.multiply(operands, "".join(sorted(left)), left_cells * summed_cells))
    return cells


def add_marginals(plan: Plan, wires: Sequence[int]) -> None:
    """Add a result for each wire, the sum over all the others, by a pass back over a plan with no outputs.

    The pass finds what lies outside each array: the sum of the product of all that did not go into it
    (Darwiche, "A differential approach to inference in Bayesian networks").
    """
    scopes = plan.scopes
    steps = list(enumerate(plan.steps, plan.given))
    homes = _homes(plan, "".join(map(plan.letter_of, wires)))
    wanted = {slot for slot, _ in homes}
    for slot, (operands, _, _) in steps:
        if not wanted.isdisjoint(operands):
            wanted.add(slot)
    outside: dict[int, list[int]] = {plan.results[0]: []}

    def multiply(operands: list[int], scope: str) -> int:
        span = plan.span(operands)
        return plan.multiply(operands, "".join(filter(span.__contains__, scope)), plan.cells(span))

    for slot, (operands, _, _) in reversed(steps):
        for operand in filter(wanted.__contains__, operands):
            others = [other for other in operands if other != operand] + outside[slot]
            outside[operand] = [multiply(others, scopes[operand])] if others else []
    results = {}
    for (slot, inside), residents in homes.items():
        joint = multiply([*inside, *outside[slot]], residents)
        for wire in residents:
            results[wire] = (
                plan.multiply([joint], wire, plan.cells(residents)) if residents != wire else joint
            )
    plan.results += [results[plan.letter_of(wire)] for wire in wires]


def _homes(plan: Plan, wires: str) -> dict[_Home, str]:
    """The wires whose marginals are cheapest at each home."""
    places: list[tuple[int, _Home]] = []
    for slot, (operands, _, cells) in enumerate(plan.steps, plan.given):
        if plan.is_small(len(operands), cells):
            places.append((cells, (slot, tuple(operands))))
        else:
            places += [(plan.cells(plan.scopes[operand]), (operand, (operand,))) for operand in operands]
    homeless, homes = set(wires), {}
    for _, home in sorted(places):
        if residents := homeless & plan.span(home[1]):
            homeless -= residents
            homes[home] = "".join(sorted(residents))
    return homes
