"""Systems that would fill in under elimination, solved by numpy where doubles are accurate enough."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.models.gauss.affine import Affine, Terms
from causaldiagrams.numeric.weights import Array

_WORST_LOSS = 1e7  # the factor by which rounding may grow, beside a standard deviation: nine digits are left


def dense_work(equations: Sequence[Affine]) -> int | None:
    """The steps of elimination that, with finding its order, take as long. None if this cannot apply."""
    size = len({key for terms, _ in equations for key in terms})
    if size * len(equations) > limits.TABLE_CELLS // 2 or not all(variance for _, variance in equations):
        return None
    return 3000 + (size**2 // 1000 - 100) * len(equations)


class DenseSystem:
    """As `LinearSystem`, from the inverse of the precision matrix. Use it only if it `is_accurate`."""

    support: Sequence[Terms] = ()

    def __init__(self, equations: Sequence[Affine]) -> None:
        keys = sorted({key for terms, _ in equations for key in terms}, reverse=True)
        self._column = {key: column for column, key in enumerate(keys)}
        self._known = [key for key in keys if key < 0]
        unknowns = len(keys) - len(self._known)
        matrix = np.zeros((len(equations), len(keys)))
        rows = np.repeat(np.arange(len(equations)), [len(terms) for terms, _ in equations])
        columns = [self._column[key] for terms, _ in equations for key in terms]
        matrix[rows, columns] = [float(value) for terms, _ in equations for value in terms.values()]
        try:
            with np.errstate(all="raise", under="ignore"):
                matrix /= np.sqrt([[float(variance)] for _, variance in equations])
                self.is_accurate = self._solve(matrix[:, :unknowns], matrix[:, unknowns:])
        except (FloatingPointError, np.linalg.LinAlgError):
            self.is_accurate = False

    def _solve(self, unknown: Array, known: Array) -> bool:
        if not unknown.size:
            return False
        norms = np.sqrt(np.add.reduce(unknown * unknown))
        unknown /= norms
        precision = unknown.T @ unknown
        inverse = np.linalg.inv(precision)
        means = -(inverse @ (unknown.T @ known))
        self._means = means / norms[:, None]
        self._covariances = inverse / norms / norms[:, None]
        condition = np.linalg.norm(precision, 1) * np.linalg.norm(inverse, 1)
        return bool(condition * max(abs(means).max(initial=1), abs(known).max(initial=1)) < _WORST_LOSS)

    def mean(self, unknown: int) -> Terms:
        return dict(zip(self._known, map(Decimal, self._means[self._column[unknown]].tolist()), strict=True))

    def covariance(self, first: int, second: int) -> Decimal:
        return Decimal(self._covariances.item(*sorted([self._column[first], self._column[second]])))
