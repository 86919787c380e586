"""Finds noisy-ORs among some tables, and writes them again as chains that all take their causes in one order.

Summing cause by cause then needs one bit for each OR that is under way, however the ORs were first written
(Heckerman, "Causal independence for knowledge acquisition and inference"). Quickscore is as narrow, but it
subtracts, and so loses every digit when the findings are unlikely. A noisy-AND only swaps the outcomes.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from heapq import heapify, heappop, heappush
from itertools import chain
from typing import NamedTuple

import numpy as np

from causaldiagrams.numeric.plan import Events, Scope
from causaldiagrams.numeric.products import ALL
from causaldiagrams.numeric.semirings import Semiring
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import Array

_FEW_CAUSES = 4  # an OR of no more is as well left alone
_ROUNDING = 1e-12  # relative, in a table that was worked out in floating point


class _Link(NamedTuple):
    """One chance to turn an OR on. A leak has no cause, and so no first axis."""

    cause: int | None
    chances: Array  # for each outcome of the cause: of staying off, and of turning on


class Gate(NamedTuple):
    output: int
    off: int  # the outcome that the output has if no link turns it on
    links: list[_Link]
    factors: list[int]  # that it stands for


def rechained(
    whole: SumProduct, semiring: Semiring, kept: Collection[int], events: Events
) -> tuple[SumProduct, list[int]] | None:
    """An equal sum, and an order in which to sum out its chains. None if it has no long OR.

    The events are yet to be applied. An OR that they turn off is left alone, since it will fall apart.
    """
    found = gates_of(whole, semiring, {*kept, *events})
    gates = [gate for gate in found if [*events.get(gate.output, ())] != [gate.off]]
    if not gates:
        return None
    replaced = {factor for gate in gates for factor in gate.factors}
    others = [factor for factor in range(len(whole.scopes)) if factor not in replaced]
    scopes, arrays = [whole.scopes[at] for at in others], [whole.arrays[at] for at in others]
    sizes, order = list(whole.sizes), list[int]()
    states: dict[int, int] = {}  # the wire that says whether each gate is on so far
    left = [len(gate.links) for gate in gates]
    for cause, links in _sweep(gates):
        for number, link in links:
            scope: Scope = () if cause is None else (cause,)
            table = link.chances
            if number in states:
                table, scope = np.stack([table, np.full_like(table, (0, 1))]), (states[number], *scope)
                order.append(states[number])
            left[number] -= 1
            if left[number]:
                states[number] = len(sizes)
                sizes.append(2)
            else:
                states[number], table = gates[number].output, table[..., :: -1 if gates[number].off else 1]
            scopes.append((*scope, states[number]))
            arrays.append(semiring.from_floats(table))
        if cause is not None:
            order.append(cause)
    return SumProduct(scopes, arrays, sizes), order


def gates_of(whole: SumProduct, semiring: Semiring, kept: Collection[int]) -> list[Gate]:
    """The long ORs among some tables. No wire that is `kept` is inside one."""
    return _Finder(whole, semiring, kept).gates()


class _Finder:
    def __init__(self, whole: SumProduct, semiring: Semiring, kept: Collection[int]) -> None:
        self._whole, self._semiring = whole, semiring
        uses = Counter(chain(*whole.scopes))
        self._binary = [at for at, scope in enumerate(whole.scopes) if scope and whole.sizes[scope[-1]] == 2]
        outputs = [whole.scopes[at][-1] for at in self._binary]
        # The table that makes each wire that only passes from one table to another.
        self._feeding = {
            wire: at
            for at, wire in zip(self._binary, outputs, strict=True)
            if uses[wire] == 2 and wire not in kept
        }
        self._taken: set[int] = set()
        self._known: dict[object, list[Array] | None] = {}

    def gates(self) -> list[Gate]:
        """Tables are listed from causes to effects, so the last of each chain is met first."""
        gates = []
        for factor in reversed(self._binary):
            if factor not in self._taken:
                gate = max(self._gate(factor, 0), self._gate(factor, 1), key=lambda gate: len(gate.links))
                causes = {link.cause for link in gate.links} - {None}
                if len(causes) > _FEW_CAUSES and gate.output not in causes:
                    gates.append(gate)
                self._taken.update(gate.factors)
        return gates

    def _gate(self, root: int, off: int) -> Gate:
        """A table as an OR, with the ORs that feed it spliced in. It has no links if it is not one."""
        scopes = self._whole.scopes
        gate, seen = Gate(scopes[root][-1], off, [], []), {root}
        pending = [(root, chances)] if (chances := self._chances(root, off)) else []
        for factor, (leak, *by_cause) in pending:
            gate.factors.append(factor)
            if leak[1]:
                gate.links.append(_Link(None, leak))
            for cause, table in zip(scopes[factor], by_cause, strict=False):
                inner = self._feeding.get(cause)
                if inner is not None and inner not in seen and inner not in self._taken:
                    is_sure = table.tolist() in ([[1, 0], [0, 1]], [[0, 1], [1, 0]])
                    if is_sure and (chances := self._chances(inner, int(table[1, 0]))):
                        seen.add(inner)
                        pending.append((inner, chances))
                        continue
                gate.links.append(_Link(cause, table))
        return gate

    def _chances(self, factor: int, off: int) -> list[Array] | None:
        table = self._semiring.as_floats(self._whole.arrays[factor])
        if table is None:
            return None
        key = off, table.shape, table.tobytes()
        if key not in self._known:
            self._known[key] = _as_noisy_or(table[..., off], table[..., 1 - off])
        return self._known[key]


def _as_noisy_or(off: Array, on: Array) -> list[Array] | None:
    """The chances of the leak and then of each input, if they give these two columns of a table."""
    quietest = np.unravel_index(off.argmax(), off.shape)
    stays, leaks = off[quietest], on[quietest]
    if not stays > 0 or abs(stays + leaks - 1) > _ROUNDING:
        return None
    chances = [np.array([stays, leaks])]
    built_off, built_on = stays, leaks
    for axis in range(off.ndim):
        line: tuple[np.intp | slice, ...] = (*quietest[:axis], ALL, *quietest[axis + 1 :])
        spared, caused = off[line] / stays, np.maximum(on[line] - leaks, 0) / stays
        caused[spared == 0] = 1
        chances.append(np.array([spared, caused]).T)
        built_off, built_on = (
            built_off[..., None] * spared,
            built_on[..., None] + built_off[..., None] * caused,
        )
    is_same = (abs(built_off - off) <= _ROUNDING * off) & (abs(built_on - on) <= _ROUNDING * on)
    return chances if (is_same & (abs(off + on - 1) <= _ROUNDING)).all() else None


def _sweep(gates: list[Gate]) -> list[tuple[int | None, list[tuple[int, _Link]]]]:
    """Each cause with its links: leaks and unshared causes, and then those of the gate nearest its end."""
    links_of: dict[int | None, list[tuple[int, _Link]]] = defaultdict(list)
    for number, gate in enumerate(gates):
        for link in gate.links:
            links_of[link.cause].append((number, link))
    order = dict.fromkeys(cause for cause, links in links_of.items() if cause is None or len(links) == 1)
    left = [sum(link.cause not in order for link in gate.links) for gate in gates]
    heap = [(True, count, number) for number, count in enumerate(left)]
    heapify(heap)
    while heap:
        for cause, _ in gates[heappop(heap)[-1]].links:
            if cause not in order:
                order[cause] = None
                for number, _ in links_of[cause]:
                    left[number] -= 1
                    heappush(heap, (False, left[number], number))
    return [(cause, links_of[cause]) for cause in order]
