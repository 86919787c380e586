"""The means and covariances of a sample of measurements, or of its resamples, and regressions from them."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

import numpy as np

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.linear_kernels import LinearKernel, WiredKernel, composed
from causaldiagrams.models.gauss.affine import COLLINEAR
from causaldiagrams.numeric.weights import Array


class Moments:
    """`values` has a column for each name, and `weights` a row for each resample.

    Covariances are those of the sample itself, over `n` and not `n - 1`, so that its conditionals compose.
    If `strict`, collinear regressors are an error; otherwise they give NaN.
    """

    def __init__(self, names: Sequence[str], values: Array, weights: Array, strict: bool) -> None:
        self.count, self.strict = len(weights), strict
        self._position = {name: at for at, name in enumerate(names)}
        totals = weights.sum(axis=1, keepdims=True)
        centre = values[0] + (values - values[0]).mean(axis=0)  # a constant column becomes exactly 0
        centred = values - centre
        means = weights @ centred / totals
        products = np.empty((self.count, len(names), len(names)))
        for at in range(len(names)):
            products[:, at, at:] = products[:, at:, at] = (
                weights @ (centred[:, at:] * centred[:, [at]]) / totals
            )
        self._joint = LinearKernel((means + centre)[:, None], products - means[:, :, None] * means[:, None])
        spreads = np.sqrt(np.diagonal(products, axis1=1, axis2=2).mean(axis=0))
        self._scales = np.where(spreads > 0, spreads, 1)

    def fitted_to(self, dag: Dag) -> Moments:
        """Those of the network in which each variable is its regression on its parents."""
        names = list(self._position)
        mechanisms = [
            WiredKernel(self.regression([name], dag.parents[name]), dag.parents[name], [name])
            for name in names
        ]
        fitted = copy(self)
        fitted._joint = composed(mechanisms, (), names, self.count)
        return fitted

    def joint(self, names: Sequence[str]) -> LinearKernel:
        return self._joint.marginal([self._position[name] for name in names])

    def scales(self, names: Sequence[str]) -> Array:
        return self._scales[[self._position[name] for name in names]]

    def regression(self, head: Sequence[str], given: Sequence[str]) -> LinearKernel:
        """Least squares, with a constant."""
        return self.conditional(self.joint([*given, *head]), given, head)

    def conditional(self, kernel: LinearKernel, given: Sequence[str], head: Sequence[str]) -> LinearKernel:
        """Of a kernel whose outputs are `given` and then `head`."""
        result = kernel.conditional(len(given), self.scales([*given, *head]))
        if self.strict and np.isnan(result.coefficients).any():
            raise self._collinear(kernel.covariance[0, : len(given), : len(given)], given, head)
        return result

    def _collinear(self, covariance: Array, given: Sequence[str], head: Sequence[str]) -> InputError:
        scales = self.scales(given)
        _, directions = np.linalg.eigh(covariance / np.outer(scales, scales))
        guilty = [name for name, share in zip(given, directions[:, 0], strict=True) if share**2 > COLLINEAR]
        are_several = len(guilty) > 1
        cause = "are collinear: one is a linear function of the rest" if are_several else "never varies"
        return InputError(
            f"{listed_names(head)} cannot be regressed on {listed_names(given)}, "
            f"for in the rows used {listed_names(guilty)} {cause}",
            hint=f"leave {'one of them' if are_several else 'it'} out of the DAG, or use more rows",
        )
