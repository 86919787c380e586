"""One step of a contraction: multiplying arrays, and summing over the wires that the result lacks."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from math import prod

import numpy as np

from causaldiagrams.numeric.weights import Array

ALL = slice(None)
FEW_PRODUCTS = 6_000  # past this, one `einsum` of many arrays is slower than several of fewer
FEW_CELLS = 4_000  # past this, rearranging two arrays for a matrix product beats `einsum`


def sum_product(arrays: Sequence[Array], formula: str, cells: int) -> Array:
    if cells > FEW_CELLS and len(arrays) == 2:
        return _as_matrices(arrays, *parts_of(formula))
    return np.einsum(formula, *arrays)  # type: ignore[no-any-return]


def parts_of(formula: str) -> tuple[list[str], str]:
    """The scopes of the operands, and that of the result."""
    operands, _, result = formula.partition("->")
    return operands.split(","), result


def _as_matrices(arrays: Sequence[Array], scopes: Sequence[str], result: str) -> Array:
    """A batch of matrix products. Axes keep their order in memory, so that rearranging them copies little."""
    larger = int(arrays[0].size < arrays[1].size)
    left, left_scope = _reduced(arrays[larger], scopes[larger], scopes[1 - larger] + result)
    right, right_scope = _reduced(arrays[1 - larger], scopes[1 - larger], left_scope + result)
    batch = summed = rows = columns = ""
    for _, wire in sorted(zip(left.strides, left_scope, strict=True), reverse=True):
        if wire not in right_scope:
            rows += wire
        elif wire in result:
            batch += wire
        else:
            summed += wire
    for wire in right_scope:
        if wire not in left_scope:
            columns += wire
    left = left.transpose([*map(left_scope.index, batch + summed + rows)])
    right = right.transpose([*map(right_scope.index, batch + columns + summed)])
    outer, row_shape = right.shape[: len(batch) + len(columns)], left.shape[len(batch) + len(summed) :]
    left = left.reshape(prod(outer[: len(batch)]), -1, prod(row_shape))
    right = right.reshape(len(left), -1, left.shape[1])
    product: Array = right @ left if summed else right * left
    return product.reshape(outer + row_shape).transpose([*map((batch + columns + rows).index, result)])


def _reduced(array: Array, scope: str, needed: str) -> tuple[Array, str]:
    """The array summed over the wires that are not needed, and its scope."""
    kept = "".join(filter(needed.__contains__, scope))
    if kept == scope:
        return array, scope
    unneeded = tuple([axis for axis, wire in enumerate(scope) if wire not in needed])
    return array.sum(unneeded, keepdims=True).squeeze(unneeded), kept


def aligned(array: Array, scope: Sequence[Hashable], wires: Sequence[Hashable]) -> Array:
    """A view of the array with an axis for each of `wires`, which include its own."""
    moved = array.transpose([scope.index(wire) for wire in wires if wire in scope])
    return moved[(*[ALL if wire in scope else None for wire in wires], ...)]
