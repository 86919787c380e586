"""The outcomes at which a sum of logarithms is greatest, by a search that extends many choices at once.

A partial choice scores the most that each array still allows, which no extension can beat. So a whole choice
is proved best once it scores as much as all that the beam had no room for. Until then the beam is widened
(Zhang, "Complete anytime beam search").
"""

from __future__ import annotations

from collections import defaultdict
from heapq import heapify, heappop, heappush

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.numeric.plan import Scope
from causaldiagrams.numeric.products import aligned
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import Array

_FIRST_WIDTH, _WIDENING = 200, 8
_MOST_WORDS = 2**24  # in the choices that are held at once
_WORD = 62  # bits
_TIE = 1e-10  # a gain that may be nothing but rounding


def searched(whole: SumProduct, most_work: int) -> dict[int, int] | None:
    """The best outcome of each wire, unless none is possible or the proof would take too much work."""
    search, width = _Search(whole), _FIRST_WIDTH
    while width * search.words <= _MOST_WORDS and (most_work := most_work - width * search.work) >= 0:
        if search.is_finished_by(width):
            return search.outcomes()
        width *= _WIDENING
    return None


class _Search:
    """A choice is a row of integers, in which each wire has some bits."""

    def __init__(self, whole: SumProduct) -> None:
        self._sizes, self._order = whole.sizes, _order(whole)
        self._fields: dict[int, tuple[int, int, int]] = {}  # a word, a shift and a mask
        word = shift = 0
        for wire in self._order:
            bits = (whole.sizes[wire] - 1).bit_length()
            if shift + bits > _WORD:
                word, shift = word + 1, 0
            self._fields[wire], shift = (word, shift, 2**bits - 1), shift + bits
        position = {wire: at for at, wire in enumerate(self._order)}.__getitem__
        # What each outcome of a wire loses in an array, for each cell over that array's earlier wires.
        self._losses: dict[int, list[tuple[Scope, Array]]] = defaultdict(list)
        for scope, array in zip(whole.scopes, whole.arrays, strict=True):
            wires = tuple(sorted(scope, key=position))
            array = aligned(array, scope, wires)
            for at in reversed(range(len(wires))):
                greatest = np.asarray(array.max(-1))
                losses = array - np.where(greatest > -np.inf, greatest, 0)[..., None]
                self._losses[wires[at]].append((wires[:at], losses.reshape(-1, array.shape[-1])))
                array = greatest
        self.words = word + 1
        self.work = sum(len(scope) ** 2 for scope in whole.scopes) + self.words * len(self._order)
        self._score, self._best = -np.inf, np.zeros(0, np.int64)

    def outcomes(self) -> dict[int, int] | None:
        if not len(self._best):
            return None
        return {
            wire: self._best.item(word) >> shift & mask for wire, (word, shift, mask) in self._fields.items()
        }

    def is_finished_by(self, width: int) -> bool:
        """Look for a better choice than the best so far. True if none that could be better was dropped."""
        rows, scores, dropped = np.zeros((1, self.words), np.int64), np.zeros(1), -np.inf
        with progress.stage("searching for the most probable outcome", len(self._order)) as stage:
            for done, wire in enumerate(self._order):
                stage.reach(done)
                scores = self._extended(rows, scores, wire).ravel()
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
                self._score, self._best = scores.max(), rows[scores.argmax()]
        return bool(dropped <= self._score + _TIE)

    def _extended(self, rows: Array, scores: Array, wire: int) -> Array:
        """The score of each choice with each outcome of one more wire."""
        extended = scores[:, None]
        for earlier, losses in self._losses[wire]:
            cells: Array | int = 0
            for other in earlier:
                word, shift, mask = self._fields[other]
                cells = cells * self._sizes[other] + (rows[:, word] >> shift & mask)
            extended = extended + losses.take(cells, 0)
        return extended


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
