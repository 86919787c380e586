"""Linear-Gaussian kernels in floating point, many at once: the first axis of every array is the resample.

A sample's means and covariances are one kernel with no inputs, and least squares is its conditional.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from causaldiagrams.models.gauss.affine import COLLINEAR
from causaldiagrams.numeric.weights import Array


class LinearKernel(NamedTuple):
    """Each output is a constant, plus a multiple of each input, plus noise. NaN is undefined."""

    coefficients: Array  # a row for the constant and then one for each input; a column for each output
    covariance: Array

    @staticmethod
    def without_noise(coefficients: Array) -> LinearKernel:
        count, _, outputs = coefficients.shape
        return LinearKernel(coefficients, np.zeros((count, outputs, outputs)))

    def marginal(self, outputs: Sequence[int]) -> LinearKernel:
        at = np.array(outputs, np.intp)
        return LinearKernel(self.coefficients[:, :, at], self.covariance[:, at[:, None], at])

    def conditional(self, count: int, scales: Array) -> LinearKernel:
        """With the first `count` outputs made the last inputs. `scales` has each output's usual spread."""
        units = np.outer(scales[:count], scales[:count])
        among = np.nan_to_num(self.covariance[:, :count, :count] / units)
        is_singular = np.linalg.eigvalsh(among).min(axis=1, initial=1) < COLLINEAR
        among[is_singular] = np.eye(count)
        across = self.covariance[:, :count, count:]
        slopes = np.linalg.solve(among, across / scales[:count, None]) / scales[:count, None]
        slopes[abs(slopes) * scales[:count, None] < COLLINEAR * scales[count:]] = 0  # nothing but rounding
        slopes[is_singular] = np.nan
        constants = self.coefficients[:, :, count:] - self.coefficients[:, :, :count] @ slopes
        noise = self.covariance[:, count:, count:] - across.swapaxes(1, 2) @ slopes
        is_noisy = ~(np.diagonal(noise, axis1=1, axis2=2) < COLLINEAR * scales[count:] ** 2)
        noise = (noise + noise.swapaxes(1, 2)) / 2 * (is_noisy[:, :, None] & is_noisy[:, None, :])
        return LinearKernel(np.concatenate([constants, slopes], axis=1), noise)

    def cells(self, with_covariance: bool) -> Array:
        """Laid out as `Gaussian.array` is."""
        means = self.coefficients.swapaxes(1, 2)
        return np.concatenate([means, self.covariance], axis=2) if with_covariance else means


class WiredKernel(NamedTuple):
    kernel: LinearKernel
    inputs: Sequence[Hashable]
    outputs: Sequence[Hashable]


def composed(
    boxes: Sequence[WiredKernel], inputs: Sequence[Hashable], outputs: Sequence[Hashable], count: int
) -> LinearKernel:
    """The kernel of an acyclic diagram, for each of `count` resamples."""
    source = {wire: box for box, each in enumerate(boxes) for wire in each.outputs}
    place = {wire: at for at, wire in enumerate([*inputs, *source])}
    means, spread = np.zeros((count, 1 + len(inputs), len(place))), np.zeros((count, len(place), len(place)))
    means[:, 1:, : len(inputs)] = np.eye(len(inputs))
    needs = {box: [source[wire] for wire in each.inputs if wire in source] for box, each in enumerate(boxes)}
    for box in TopologicalSorter(needs).static_order():
        (coefficients, noise), *sides = boxes[box]
        read, made = (np.array([place[wire] for wire in side], np.intp) for side in sides)
        slopes = coefficients[:, 1:]
        means[:, :, made] = means[:, :, read] @ slopes
        means[:, 0, made] += coefficients[:, 0]
        across = spread[:, :, read] @ slopes
        spread[:, :, made], spread[:, made, :] = across, across.swapaxes(1, 2)
        spread[:, made[:, None], made] = slopes.swapaxes(1, 2) @ across[:, read] + noise
    return LinearKernel(means, spread).marginal([place[wire] for wire in outputs])
