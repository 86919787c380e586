"""Whether a matrix that depends linearly on a state has independent columns at every state of full support.

The matrix at `state` is `state @ branches`. Floating point suggests; each certificate is checked exactly.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.row_reduction import fractions, integers, rank
from causaldiagrams.numeric.weights import Array

_NEWTON_STEPS = 30
_NEWTON_STARTS = 300
_SCATTERED_STATES = 500
_MOST_COLUMNS_ON_A_SEGMENT = 24
_FINEST = 2.0**-52  # multiples of this have exact midpoints, so the halves of a cell leave no gap


class Witness(NamedTuple):
    """A state of full support at which the columns are dependent, or a close approximation to one."""

    state: Sequence[Fraction]
    exact: bool


def decide(branches: Array) -> Witness | bool:
    """A witness, or else whether there is certainly none. The uniform state is known not to be one."""
    branches = fractions(branches / Fraction(abs(branches).max()))
    _, arriving, leaving = branches.shape
    if leaving <= _MOST_COLUMNS_ON_A_SEGMENT:
        if arriving == 2:  # the segment is the whole simplex
            return _on_segment(branches, *np.eye(2, dtype=object)) or True
        if ends := _opposite_signs(branches):
            return _on_segment(branches, *ends) or False
    return _by_subdivision(branches)


def _determinant(matrix: Array, ring: Any) -> Any:
    from sympy.polys.matrices import DomainMatrix

    return DomainMatrix(matrix.tolist(), matrix.shape, ring).det()


def _opposite_signs(branches: Array) -> tuple[Array, Array] | None:
    """For a square matrix, two states between which its determinant seems to change sign."""
    count, arriving, leaving = branches.shape
    if count != leaving:
        return None
    scales = np.geomspace(3, 10**6, _SCATTERED_STATES)[:, None]  # the plainest states come first
    states = np.rint(scales ** np.random.default_rng(0).random((len(scales), arriving))).astype(int)
    matrices = np.tensordot(states, branches.astype(float), (1, 1))
    signs = np.linalg.slogdet(matrices)[0] * (np.linalg.matrix_rank(matrices) == leaving)
    if signs.min() * signs.max() >= 0:
        return None
    ends = fractions(states[[signs.argmin(), signs.argmax()]].tolist())
    return ends[0] / ends[0].sum(), ends[1] / ends[1].sum()


def _on_segment(branches: Array, start: Array, end: Array) -> Witness | None:
    """The columns are dependent exactly at the real roots of their Gram determinant."""
    from sympy import ZZ, Poly, Symbol

    ring = ZZ[Symbol("t")]
    (first, last), _ = integers(np.stack([start @ branches, end @ branches]))
    matrix = first + (last - first) * np.fromiter(ring.gens, object)
    gram = Poly(_determinant(matrix.T @ matrix, ring).to_dense(), ring.symbols)
    for factor, _ in gram.factor_list()[1]:
        if factor.degree() == 1:
            roots = [Fraction(-int(factor.nth(0)), int(factor.nth(1)))]
        else:  # irreducible, so neither 0 nor 1 is a root
            intervals = factor.intervals(inf=0, sup=1, eps=Fraction(1, 10**15), sqf=True)
            roots = [Fraction(str((low + high) / 2)) for low, high in intervals]
        for root in roots:
            if 0 < root < 1:
                return Witness(list(start + root * (end - start)), exact=factor.degree() == 1)
    return None


def has_minor_of_one_sign(branches: Array) -> bool:
    """A polynomial whose coefficients have one sign has no zero of full support."""
    from sympy import ZZ, symbols

    count, arriving, leaving = branches.shape
    ring = ZZ[symbols(f"x:{arriving}")]
    whole = integers(branches)[0]
    matrix = np.fromiter(ring.gens, object) @ whole
    length = leaving * exact_cost.bits(whole.max())
    slowness = 1 + int(exact_cost.product_work(length, length))
    support = branches != 0
    work = 0
    for rows in map(list, combinations(range(count), leaving)):
        by_row, by_column = support[rows].any(axis=2).sum(axis=1), support[rows].any(axis=0).sum(axis=0)
        bounds = (
            math.prod(by_row.tolist()),
            math.prod(by_column.tolist()),
            math.comb(arriving + leaving, leaving),
        )
        work += (min(bounds) + 1) * leaving**3 * slowness
        if work > limits.COMPLETENESS_WORK:
            break
        if len({coefficient > 0 for coefficient in _determinant(matrix[rows], ring).values()}) == 1:
            return True
    return False


def _by_subdivision(branches: Array) -> Witness | bool:
    """Halve the simplex until each cell has a certificate, seeking a witness from those that have none."""
    _, arriving, leaving = branches.shape
    approximate = branches.astype(float)
    whole = integers(branches)[0]
    cells = deque([np.eye(arriving)])
    most = max(1, limits.COMPLETENESS_WORK // (branches.size * leaving + 100))
    if min(map(rank, branches.transpose(1, 0, 2))) < leaving:  # no cell at that corner has a certificate
        most = min(most, _NEWTON_STARTS)
    for number in range(most):
        cell = cells.popleft()
        if (cell % _FINEST).any():
            break
        inverse = np.linalg.pinv(cell.mean(axis=0) @ approximate)
        if _covers(inverse, cell, approximate) and _covers(_whole(inverse), _whole(cell), whole):
            if not cells:
                return True
        elif number < _NEWTON_STARTS and (witness := _witness_near(branches, approximate, cell.mean(axis=0))):
            return witness
        else:
            cells += _halves(cell)
    return False


def _whole(floats: Array) -> Array:
    return integers(fractions(floats))[0]


def _covers(inverse: Array, corners: Array, branches: Array) -> bool:
    """Positive definite matrices are invertible and form a convex set, so the corners suffice."""
    products = inverse @ (corners @ branches).transpose(1, 0, 2)
    rest = products + products.transpose(0, 2, 1)
    previous = 1
    while rest.size:  # Bareiss's elimination, whose pivots are the leading minors
        pivots = rest[:, :1, :1]
        if not (pivots > 0).all():
            return False
        if rest.dtype == object:
            length = exact_cost.bits(pivots.max())
            exact_cost.pay_for_products(4 * rest.size, length, length)
        rest = pivots * rest[:, 1:, 1:] - rest[:, 1:, :1] * rest[:, :1, 1:]
        rest, previous = rest // previous if rest.dtype == object else rest / previous, pivots
    return True


def _halves(cell: Array) -> list[Array]:
    lengths = ((cell[:, None] - cell) ** 2).sum(axis=2)
    ends = np.unravel_index(lengths.argmax(), lengths.shape)
    halves = [cell.copy(), cell.copy()]
    for half, end in zip(halves, ends, strict=True):
        half[end] = cell[list(ends)].mean(axis=0)
    return halves


def _witness_near(branches: Array, approximate: Array, state: Array) -> Witness | None:
    """Newton's method on `state @ branches @ vector = 0`."""
    vector = np.linalg.svd(state @ approximate)[2][-1]
    for _ in range(_NEWTON_STEPS):
        residual = state @ approximate @ vector
        if abs(residual).max() < 1e-15:
            break
        keep_scale = np.block([[np.ones_like(state), 0 * vector], [0 * state, vector]])
        jacobian = np.vstack([_jacobian(approximate, state, vector), keep_scale])
        step = np.linalg.lstsq(jacobian, np.append(residual, [0, 0]))[0]
        state, vector = state - step[: len(state)], vector - step[len(state) :]
        if abs(state).max() > 10:
            break
    if abs(residual).max() > 1e-12 or state.min() < 1e-9:
        return None
    simple = np.array([Fraction(entry).limit_denominator(1000) for entry in state], object)
    if simple.all() and rank(simple @ branches) < len(vector):
        return Witness(list(simple / simple.sum()), exact=True)
    certain = _has_zero_near(branches, fractions(state), fractions(vector))
    return Witness(list(fractions(state)), exact=False) if certain else None


def _jacobian(branches: Array, state: Array, vector: Array) -> Array:
    return np.hstack([branches @ vector, state @ branches])


def _has_zero_near(branches: Array, state: Array, vector: Array) -> bool:
    """If a Newton step maps a small ball into itself, the ball holds a zero, by Brouwer's theorem."""
    jacobian = _jacobian(branches, state, vector)
    inverse = fractions(np.linalg.pinv(jacobian.astype(float)))
    residual = abs(state @ branches @ vector).max()
    radius = 4 * residual
    reach = radius * abs(inverse).sum(axis=1).max()
    linear = radius * abs(np.eye(len(branches), dtype=object) - jacobian @ inverse).sum(axis=1).max()
    quadratic = reach**2 * abs(branches).sum(axis=(1, 2)).max()
    return bool(residual + linear + quadratic <= radius and reach < min(state.min(), abs(vector).max()))
