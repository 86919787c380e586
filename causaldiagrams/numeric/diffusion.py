"""Moves weight between arrays of logarithms, keeping their sum, so that each shows what its cells cost.

This is max-sum diffusion (Werner, "A linear programming approach to max-sum problem: a review").
"""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import Array

_MOST_SWEEPS = 60
_MOST_CELLS = 10**9  # read in all of them


def diffused(whole: SumProduct) -> SumProduct:
    """The same sum but for a constant, with 0 as each array's greatest cell.

    No outcome of a wire may be impossible in any one array, as none is after simplifying.
    """
    scopes = [scope for scope in whole.scopes if scope]
    arrays = [array.copy() for array in whole.arrays if array.ndim]
    views: dict[int, list[Array]] = defaultdict(list)  # of each array that has a wire, with it in the middle
    for scope, array in zip(scopes, arrays, strict=True):
        for axis, wire in enumerate(scope):
            views[wire].append(array.reshape(int(np.prod(array.shape[:axis])), array.shape[axis], -1))
    sweeps = min(_MOST_SWEEPS, _MOST_CELLS // sum(array.size * array.ndim for array in arrays))
    for _ in range(sweeps):
        progress.tick()
        for sharing in views.values():
            share = _withdrawn(sharing) / len(sharing)
            for view in sharing:
                view += share
    for wire, sharing in views.items():  # costs rule out more when they are in one place
        scopes.append((wire,))
        arrays.append(_withdrawn(sharing).ravel())
    return SumProduct(scopes, [array - array.max() for array in arrays], whole.sizes)


def _withdrawn(views: list[Array]) -> Array:
    """Take from each array its greatest cell for each outcome of a wire, and give the total."""
    total = np.zeros((1, 1, 1))
    for view in views:
        greatest = view.max((0, 2), keepdims=True)
        view -= greatest
        total = total + greatest
    return total
