"""Moves weight between arrays of logarithms, keeping their sum, so that each shows what its cells cost.

Each array in turn shares its greatest cells evenly among its wires (Globerson and Jaakkola, "Fixing
max-product: convergent message passing algorithms for MAP LP-relaxations").
"""

from __future__ import annotations

from collections import Counter
from itertools import chain
from math import prod

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import Array

_MOST_SWEEPS = 60
_MOST_CELLS = 10**9  # read in all of them
_LEAST_GAIN = 0.02  # of a sweep that is worth another, in binary logarithms


def diffused(whole: SumProduct) -> SumProduct:
    """The same sum but for a constant, in which the arrays' greatest cells add up to less.

    No outcome of a wire may be impossible in any one array, as none is after simplifying.
    """
    vectors = {wire: np.zeros(whole.sizes[wire]) for wire in sorted(set[int]().union(*whole.scopes))}
    tables = []
    for scope, array in zip(whole.scopes, whole.arrays, strict=True):
        if len(scope) > 1:
            tables.append((scope, array.copy(), [vectors[wire] for wire in scope]))
        elif scope:
            vectors[scope[0]] += array
    bound = np.inf
    for _ in range(min(_MOST_SWEEPS, _MOST_CELLS // (1 + sum(table.size for _, table, _ in tables)))):
        progress.tick()
        for _, table, own in tables:
            _share(table, own)
        tables.reverse()
        last, bound = bound, sum(max(vector.tolist()) for vector in vectors.values())
        if last - bound < _LEAST_GAIN:
            break
    holders = Counter(chain(*[scope for scope, _, _ in tables]))
    for scope, table, _ in tables:
        table += _outer_sum([vectors[wire] / holders[wire] for wire in scope])
    parts = [(scope, table) for scope, table, _ in tables]
    parts += [((wire,), vector) for wire, vector in vectors.items() if not holders[wire]]
    return SumProduct([scope for scope, _ in parts], [array for _, array in parts], whole.sizes)


def _share(table: Array, vectors: list[Array]) -> None:
    """Take in the vectors of the table's wires, and give each an equal share of the greatest cells."""
    table += _outer_sum(vectors)
    for vector, greatest in zip(vectors, _greatest_by_axis(table), strict=True):
        np.divide(greatest, len(vectors), out=vector)
    table -= _outer_sum(vectors)


def _outer_sum(vectors: list[Array]) -> Array:
    if len(vectors) == 1:
        return vectors[0]
    half = len(vectors) // 2
    return np.add.outer(_outer_sum(vectors[:half]), _outer_sum(vectors[half:]))


def _greatest_by_axis(table: Array) -> list[Array]:
    """The greatest cell for each outcome on each axis. Halving the axes reads the table only twice."""
    if table.ndim == 1:
        return [table]
    first, second = table.shape[: table.ndim // 2], table.shape[table.ndim // 2 :]
    matrix = table.reshape(prod(first), -1)
    by_row, by_column = np.maximum.reduce(matrix, 1), np.maximum.reduce(matrix, 0)
    return _greatest_by_axis(by_row.reshape(first)) + _greatest_by_axis(by_column.reshape(second))
