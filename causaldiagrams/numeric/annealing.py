"""Improves an order of elimination by simulated annealing on its tree of pairwise products.

See Kalachev, Panteleev and Yung, "Multi-tensor contraction for XEB verification of quantum circuits".
A set of wires is an integer, in which each wire has bits in proportion to the logarithm of its size.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from math import log2
from random import Random

from causaldiagrams.base import progress
from causaldiagrams.numeric.plan import Scope

_BITS = 2  # for a wire with two outcomes
_MOST_BITS = 1_000  # of a step whose cells are counted; larger ones count alike
_CELLS = [2 ** (bits / _BITS) for bits in range(_MOST_BITS)]
# A move that multiplies the cost of its two steps by r is made with the chance r ** (-1 / heat).
_FIRST_HEAT, _LAST_HEAT = 0.4, 0.05


class ProductTree:
    """The first nodes are the arrays. Each later one multiplies two others, and sums what no other has."""

    def __init__(
        self, scopes: Sequence[Scope], sizes: Sequence[int], kept: Collection[int], order: Sequence[int]
    ) -> None:
        self._masks: dict[int, int] = {}
        self._wire_at: list[int] = []
        for wire in [*order, *kept]:
            width = round(_BITS * log2(sizes[wire]))
            self._masks[wire] = (2**width - 1) << len(self._wire_at)
            self._wire_at += [wire] * width
        self._kept = sum(self._masks[wire] for wire in set(kept))
        self._spans = [sum(map(self._masks.__getitem__, scope)) for scope in scopes if scope]
        self._leaves = len(self._spans)
        self._children: list[tuple[int, int]] = [(0, 0)] * self._leaves
        uses = Counter(chain(*scopes))
        self._unshared = [wire for wire in order if uses[wire] == 1]
        self._grow(order)

    def _grow(self, order: Sequence[int]) -> None:
        spans, buckets = self._spans, defaultdict[int | None, list[int]](list)

        def file(node: int) -> None:
            summed = spans[node] & ~self._kept
            buckets[self._first(summed) if summed else None].append(node)

        for leaf in range(self._leaves):
            file(leaf)
        for wire in [*order, None]:
            if buckets[wire]:
                node, *others = sorted(buckets[wire], key=lambda node: spans[node].bit_count())
                for other in others:
                    self._children.append((node, other))
                    spans.append(spans[node] | spans[other])
                    node = len(spans) - 1
                if wire is not None:
                    spans[node] &= ~self._masks[wire]
                    file(node)

    def _first(self, span: int) -> int:
        return self._wire_at[(span & -span).bit_length() - 1]

    def anneal(self, sweeps: int, seed: int) -> None:
        """Try a rotation at every node, so many times, as the heat falls."""
        spans, children, leaves, random = self._spans, self._children, self._leaves, Random(seed).random
        cells = _CELLS + _CELLS[-1:] * len(self._wire_at)
        for sweep in range(sweeps):
            progress.tick()
            heat = _FIRST_HEAT * (_LAST_HEAT / _FIRST_HEAT) ** (sweep / sweeps)
            for node in range(leaves, len(spans)):
                inner, uncle = children[node]
                if inner < leaves or (uncle >= leaves and random() < 0.5):
                    inner, uncle = uncle, inner
                    if inner < leaves:
                        continue
                stays, leaving = children[inner]
                if random() < 0.5:
                    stays, leaving = leaving, stays
                here, there, beside = spans[stays], spans[leaving], spans[uncle]
                joined = here | beside
                result = joined & (there | spans[node])
                before = cells[(here | there).bit_count()] + cells[(spans[inner] | beside).bit_count()]
                after = cells[joined.bit_count()] + cells[(result | there).bit_count()]
                if after <= before or after * random() ** heat < before:
                    children[inner], children[node], spans[inner] = (stays, uncle), (inner, leaving), result

    def order(self) -> list[int]:
        """The wires, as the tree sums them."""
        spans, wires, pending = self._spans, [], [len(self._spans) - 1]
        while pending:
            if (node := pending.pop()) >= self._leaves:
                left, right = self._children[node]
                summed = (spans[left] | spans[right]) & ~spans[node]
                while summed:
                    wires.append(self._first(summed))
                    summed &= ~self._masks[wires[-1]]
                pending += (left, right)
        return [*dict.fromkeys(self._unshared + wires[::-1])]
