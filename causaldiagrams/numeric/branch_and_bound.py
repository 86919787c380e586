"""The outcomes at which a sum of logarithms is greatest, by branch and bound with a beam in each branch.

Outcomes of some wires score the most that each array still allows, which no extension can beat, and
`relaxation` makes that bound tight. A branch is finished once the best outcomes so far score as much as all
that the beam had no room for. Otherwise it is split on the choice that the relaxation most doubts.
"""

from __future__ import annotations

from collections import defaultdict
from heapq import heapify, heappop, heappush
from typing import TypeAlias

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.base.budget import Budget
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.plan import Scope
from causaldiagrams.numeric.products import aligned
from causaldiagrams.numeric.relaxation import Relaxation
from causaldiagrams.numeric.simplification import Relabelling, SumProduct
from causaldiagrams.numeric.weights import Array

# What each outcome of a wire loses in each of its arrays, for each cell over that array's earlier wires.
_Losses: TypeAlias = dict[int, list[tuple[Scope, Array]]]

_NARROW, _WIDEST = 100, 20_000  # rows of a beam
_BEAM_WORK = 3 * 10**7  # outcomes that a wide one may read
_LEAST_SHARE = 1e-6
_WORD = 62  # bits
_TIE = 1e-10  # a gain that may be nothing but rounding


class BranchAndBound:
    """A beam has a row of integers for each candidate, in which each wire has some bits."""

    def __init__(self, whole: SumProduct) -> None:
        self._sizes, self._order, self._relaxation = whole.sizes, _order(whole), Relaxation(whole)
        self._fields: dict[int, tuple[int, int, int]] = {}  # a word, a shift and a mask
        word = shift = 0
        for wire in self._order:
            bits = (whole.sizes[wire] - 1).bit_length()
            if shift + bits > _WORD:
                word, shift = word + 1, 0
            self._fields[wire], shift = (word, shift, 2**bits - 1), shift + bits
        self._words = word + 1
        reads = sum(len(scope) ** 2 for scope in whole.scopes) + self._words * len(self._order)
        self._width = min(_BEAM_WORK // reads + 1, _WIDEST, _BEAM_WORK // 10 // max(whole.sizes) + 1)
        # Each branch has a bound, negated, and the choices that it rules out.
        self._branches: list[tuple[float, list[int]]] = [(-np.inf, [])]
        self._score, self._best = -np.inf, list[Relabelling]()

    @progress.stage("searching for the most probable outcome")
    def best(self, budget: Budget) -> list[Relabelling]:
        """The best outcome of each wire. If the budget runs out, another call goes on from there."""
        while self._branches and -self._branches[0][0] > self._score + _TIE:
            bound, halves = self._explored(self._branches[0][1], budget)
            excluded = heappop(self._branches)[1]
            for half in halves:
                heappush(self._branches, (-bound, excluded + half))
        if not self._best:
            raise ImpossibleEvidence
        return self._best

    def _explored(self, excluded: list[int], budget: Budget) -> tuple[float, list[list[int]]]:
        """A bound for a branch and, unless it is finished, what else each of its halves rules out."""
        relaxation, wires = self._relaxation, self._relaxation.wires
        allowed = np.isin(np.arange(len(wires)), excluded, invert=True)
        tight, shares = relaxation.tightened(allowed, budget)
        budget.spend(50 * len(tight.arrays))
        if (bound := sum(float(array.max()) for array in tight.arrays)) <= self._score + _TIE:
            return bound, []
        # The choices that have a share are few, and often include the best. So they are searched first.
        losses, unshared = self._losses(tight), np.where(shares > _LEAST_SHARE, 0, -np.inf)[None]
        shared = {
            wire: [*losses[wire], ((), unshared[:, start : start + self._sizes[wire]])]
            for wire, start in relaxation.starts.items()
        }
        self._search(bound, shared, min(_NARROW, self._width), budget)
        if (bound := self._search(bound, losses, self._width, budget)) <= self._score + _TIE:
            return bound, []
        is_open = allowed & (np.bincount(wires, allowed)[wires] > 1)
        choice = int(np.where(is_open, np.minimum(shares, 1 - shares) * relaxation.uses, -np.inf).argmax())
        rivals = [other for other in np.flatnonzero(wires == wires[choice]).tolist() if other != choice]
        return bound, [[choice], rivals]

    def _losses(self, tight: SumProduct) -> _Losses:
        position = {wire: at for at, wire in enumerate(self._order)}.__getitem__
        found: _Losses = defaultdict(list)
        for scope, array in zip(tight.scopes, tight.arrays, strict=True):
            wires = tuple(sorted(scope, key=position))
            array = aligned(array, scope, wires)
            for at in reversed(range(len(wires))):
                greatest = np.asarray(array.max(-1))
                losses = array - np.where(greatest > -np.inf, greatest, 0)[..., None]
                found[wires[at]].append((wires[:at], losses.reshape(-1, array.shape[-1])))
                array = greatest
        return found

    def _search(self, bound: float, losses: _Losses, width: int, budget: Budget) -> float:
        """Look for better outcomes than the best so far. Gives a bound on those that had no room."""
        rows, scores, dropped = np.zeros((1, self._words), np.int64), np.array([bound]), -np.inf
        for wire in self._order:
            scores = scores[:, None]
            for earlier, table in losses[wire]:
                budget.spend((1 + len(earlier)) * (8 + len(rows) // 120))
                scores = scores + table.take(self._cells(rows, earlier), 0)
            scores = scores.ravel()
            kept = np.flatnonzero(scores > self._score + _TIE)
            if len(kept) > width:
                ranked = kept[np.argpartition(-scores[kept], width)]
                kept, dropped = ranked[:width], max(dropped, scores[ranked[width]])
            if not len(kept):
                break
            (parents, outcomes), (word, shift, _) = np.divmod(kept, self._sizes[wire]), self._fields[wire]
            rows, scores = rows.take(parents, 0), scores[kept]
            rows[:, word] |= outcomes.astype(np.int64) << shift
        else:
            self._score, row = scores.max(), rows[scores.argmax()].tolist()
            self._best = [
                Relabelling(wire, None, [row[word] >> shift & mask])
                for wire, (word, shift, mask) in self._fields.items()
            ]
        return float(dropped)

    def _cells(self, rows: Array, wires: Scope) -> Array | int:
        """The cell of each candidate, in an array over some of its wires."""
        cells: Array | int = 0
        for wire in wires:
            word, shift, mask = self._fields[wire]
            cells = cells * self._sizes[wire] + (rows[:, word] >> shift & mask)
        return cells


def _order(whole: SumProduct) -> list[int]:
    """Always the wire that does most to complete the arrays that are begun, so that losses show early."""
    scopes_on: dict[int, list[int]] = defaultdict(list)
    for at, scope in enumerate(whole.scopes):
        for wire in scope:
            scopes_on[wire].append(at)
    pull = defaultdict[int, float](float)
    heap = [(-len(held) / len(whole.scopes) / 10, wire) for wire, held in scopes_on.items()]
    heapify(heap)
    order: dict[int, None] = {}
    while heap:
        if (wire := heappop(heap)[1]) not in order:
            order[wire] = None
            for at in scopes_on[wire]:
                left = [other for other in whole.scopes[at] if other not in order]
                for other in left:
                    pull[other] += 1 / len(left)
                    heappush(heap, (-pull[other], other))
    return [*order]
