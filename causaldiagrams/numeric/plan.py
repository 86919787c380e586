"""A plan for summing a product of arrays. It knows its cost before any memory is taken."""

from __future__ import annotations

import sys
from bisect import insort
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import prod
from string import ascii_letters
from typing import NamedTuple, TypeAlias

from causaldiagrams.base import limits

Scope: TypeAlias = tuple[int, ...]  # the wires of an array's axes
Events: TypeAlias = Mapping[int, Sequence[int]]  # the outcomes to which each of some wires is confined
Step: TypeAlias = tuple[Sequence[int], str, int]  # its slots, its formula for `einsum`, the cells it spans

MOST_OPERANDS = 24
PARTNERS = 8  # tried for each array in a large step
_LETTERS = "".join(sorted(ascii_letters))  # that `einsum` reads


class Costs(NamedTuple):
    """What planning needs to know of a semiring."""

    cell_bytes: int
    slowness: int  # beside floating point
    few_products: int  # a step that would take more has two operands at most

    def require(self, work: int) -> None:
        limits.require(work, limits.CONTRACTION_WORK // self.slowness, "multiplications or more")


class Plan:
    """A straight-line program. Each array has a slot: first those given, and then the result of each step.

    Each wire has a letter, in the order of `wires`, so the scope of a slot is a word.
    The program is run once for each choice of outcomes of the `sliced` wires, and its results are added up.
    """

    def __init__(
        self, scopes: Iterable[Scope], sizes: Sequence[int], wires: Collection[int], costs: Costs
    ) -> None:
        alphabet = _LETTERS if len(wires) <= len(_LETTERS) else _long_alphabet(len(wires))
        self.letter_of = letter_of = dict(zip(wires, alphabet, strict=False)).__getitem__
        self.sizes = dict(zip(alphabet, map(sizes.__getitem__, wires), strict=False))
        self.scopes = ["".join(map(letter_of, scope)) for scope in scopes]
        self.given = len(self.scopes)
        self.costs = costs
        self.steps: list[Step] = []
        self.results: list[int] = []
        self.sliced: list[str] = []
        self.work = 0

    def cells(self, wires: Iterable[str]) -> int:
        return prod(map(self.sizes.__getitem__, wires))

    def span(self, slots: Iterable[int]) -> set[str]:
        return set("".join(map(self.scopes.__getitem__, slots)))

    def is_small(self, operands: int, cells: int) -> bool:
        return operands * cells <= self.costs.few_products and operands <= MOST_OPERANDS

    def multiply(self, slots: Sequence[int], scope: str, cells: int) -> int:
        """Add the steps that sum the product of `slots`, which span `cells`, down to `scope`."""
        if len(slots) > 2 and not self.is_small(len(slots), cells):
            slots = self._reduced_to_two(slots, scope)
            cells = self.cells(self.span(slots))
        scopes = self.scopes
        formula = f"{','.join(map(scopes.__getitem__, slots))}->{scope}"
        if not formula.isascii():
            formula = _respelt(formula)
        self.steps.append((slots, formula, cells))
        self.work += cells
        scopes.append(scope)
        return len(scopes) - 1

    def _reduced_to_two(self, slots: Sequence[int], kept: str) -> list[int]:
        """Multiply the smallest first."""
        queue = sorted([(-self.cells(self.scopes[slot]), slot) for slot in slots])
        while len(queue) > 2:
            operands, span, cells = self._take_small_group(queue)
            if len(queue) < MOST_OPERANDS:
                span &= self.span([slot for _, slot in queue]).union(kept)
            insort(queue, (-self.cells(span), self.multiply(operands, "".join(sorted(span)), cells)))
        return [slot for _, slot in queue]

    def _take_small_group(self, queue: list[tuple[int, int]]) -> tuple[list[int], set[str], int]:
        """The smallest array, the one with which it spans least, and any more that keep the step small."""
        scopes, first = self.scopes, queue.pop()[1]
        span, cells, best = set(scopes[first]), 0, 0
        for at in range(-1, -1 - min(len(queue), PARTNERS), -1):
            if best and cells <= -queue[at][0]:
                break  # the rest are larger alone
            together = self.cells(span.union(scopes[queue[at][1]]))
            if not best or together < cells:
                cells, best = together, at
        operands = [first, queue.pop(best)[1]]
        span.update(scopes[operands[1]])
        while len(queue) > 1 and self.is_small(len(operands) + 1, cells):
            wider = span.union(scopes[queue[-1][1]])
            if not self.is_small(len(operands) + 1, wider_cells := self.cells(wider)):
                break
            operands.append(queue.pop()[1])
            span, cells = wider, wider_cells
        return operands, span, cells

    def last_uses(self) -> list[list[int]]:
        """For each step, the slots that nothing needs after it."""
        last = {slot: index for index, step in enumerate(self.steps) for slot in step[0]}
        freed: list[list[int]] = [[] for _ in self.steps]
        for slot in last.keys() - self.results:
            freed[last[slot]].append(slot)
        return freed


def _long_alphabet(length: int) -> str:
    limits.require(length, sys.maxunicode - 128, "wires in one sum")
    return _LETTERS + "".join(map(chr, range(128, 128 + length - len(_LETTERS))))


def _respelt(formula: str) -> str:
    """The formula in the letters that `einsum` reads. No step that can be run has more wires than that."""
    wires = dict.fromkeys(f",->{formula}")
    return formula.translate(dict(zip(map(ord, wires), f",->{_LETTERS}", strict=False)))
