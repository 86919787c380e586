"""A joint distribution laid out for a test of independence, and the entry of it that is no product."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.models.claims.examination import ROUNDING, too_large
from causaldiagrams.models.model import Records
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import DEPENDS_ON_PARAMETERS, outcomes_at
from causaldiagrams.numeric.scalars import RationalFunction, Scalar
from causaldiagrams.numeric.weights import Array

_SMALLEST_TRUSTED = 1e-200  # a float's relative error is small above this


class Joint(NamedTuple):
    """A column per outcome of the left side, and a row per outcome of the conditions and the right side.

    The rows for one outcome of the conditions are a block, and `starts` has the first row of each block.
    """

    weights: Array
    starts: Array
    outcomes: Callable[[int, int], dict[str, str]]  # of each variable, at a row and a column
    undefined: Array | None = None


class Discrepancy(NamedTuple):
    """Where the chance of both sides together is not the product of their chances."""

    outcomes: dict[str, str]
    together: Scalar | float
    product: Scalar | float


def from_table(table: Table, left: Sequence[str], right: Sequence[str], given: Sequence[str]) -> Joint:
    """From a state of these variables, in any order."""
    position = {axis.name: index for index, axis in enumerate(table.outputs)}
    order = [position[name] for name in [*given, *right, *left]]
    axes, sizes = [table.outputs[index] for index in order], [len(axis.outcomes) for axis in table.outputs]
    width, block = (prod(sizes[position[name]] for name in side) for side in (left, right))

    def arranged(cells: Array) -> Array:
        return cells.reshape(sizes).transpose(order).reshape(-1, width)

    def outcomes(row: int, column: int) -> dict[str, str]:
        return dict(zip((axis.name for axis in axes), outcomes_at(axes, row * width + column), strict=True))

    weights = arranged(table.weights.exact if table.exact else table.weights.floats)
    undefined = None if table.weights.undefined is None else arranged(table.weights.undefined)
    return Joint(weights, np.arange(0, len(weights), block), outcomes, undefined)


def from_sample(
    sample: Records, used: Array, left: Sequence[str], right: Sequence[str], given: Sequence[str]
) -> Joint:
    """From the `used` rows of data. It has only the rows and columns seen, so variables may be many."""
    columns, width = sample.groups(left)
    blocks, _ = sample.groups(given)
    sides, count = sample.groups(right)
    _, examples, rows = np.unique(
        blocks.astype(np.int64) * count + sides, return_index=True, return_inverse=True
    )
    if len(examples) * width > limits.TABLE_CELLS:
        raise too_large()
    weights = np.zeros((len(examples), width), sample.weights.dtype)
    np.add.at(weights, (rows[used], columns[used]), sample.weights[used])

    def outcomes(row: int, column: int) -> dict[str, str]:
        records = dict.fromkeys([*given, *right], examples[row])  # one that has each variable's outcome
        records |= dict.fromkeys(left, np.argmax(columns == column))
        return {name: sample.outcomes[name][int(sample.codes[name][at])] for name, at in records.items()}

    return Joint(weights, np.unique(blocks[examples], return_index=True)[1], outcomes)


def screen(joint: Joint, tolerance: Fraction) -> tuple[Discrepancy | None, bool]:
    """In floating point: an entry that differs, if there is one, and whether that answer is sure."""
    weights = joint.weights
    if weights.dtype != float:
        weights = np.asarray(weights / max(1, weights.sum()), float)
    sizes = np.diff(joint.starts, append=len(weights))
    lefts = np.add.reduceat(weights, joint.starts)
    totals = lefts.sum(axis=1, keepdims=True)
    trusted = totals > _SMALLEST_TRUSTED
    if joint.undefined is not None:
        trusted &= ~np.logical_or.reduceat(joint.undefined, joint.starts).any(axis=1, keepdims=True)
    scales = np.divide(1, totals, out=np.zeros_like(totals), where=trusted)
    together = weights * scales.repeat(sizes, axis=0)
    product = (lefts * scales).repeat(sizes, axis=0) * together.sum(axis=1, keepdims=True)
    gaps = abs(together - product)
    row, column = divmod(int(gaps.argmax()), gaps.shape[1])
    widest, allowed = gaps[row, column], float(min(tolerance, Fraction(1)))
    if widest > allowed + ROUNDING:
        sides = together.item(row, column), product.item(row, column)
        return Discrepancy(joint.outcomes(row, column), *sides), True
    return None, bool(widest < allowed - ROUNDING and trusted.all())


def exact_entry(joint: Joint, tolerance: Fraction) -> Discrepancy | None:
    """The first entry that differs by more than `tolerance`."""
    doubt = ""
    for start, end in pairwise([*joint.starts.tolist(), len(joint.weights)]):
        if joint.undefined is not None and joint.undefined[start:end].any():
            doubt = "part of the distribution is undefined"
            continue
        block = joint.weights[start:end].tolist()
        lefts = list(map(sum, zip(*block, strict=True)))
        total = sum(lefts)
        for row, weights in enumerate(block, start):
            right = sum(weights)
            for column, (weight, left) in enumerate(zip(weights, lefts, strict=True)):
                if weight * total == left * right:
                    continue
                scale = Fraction(1) / total
                together, product = weight * scale, left * right * scale * scale
                if tolerance and isinstance(together - product, RationalFunction):
                    doubt = DEPENDS_ON_PARAMETERS
                elif not tolerance or abs(together - product) > tolerance:
                    return Discrepancy(joint.outcomes(row, column), together, product)
    if doubt:
        raise Unanswerable(doubt)
    return None
