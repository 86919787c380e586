"""Maximises a likelihood over stochastic matrices by L-BFGS (Liu and Nocedal, "On the limited memory BFGS
method for large scale optimization").

A row is the squares of a vector, normalised: there is then no constraint, and a cell can still reach 0.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.instruments.experiment import Mechanisms
from causaldiagrams.instruments.likelihood import Likelihood
from causaldiagrams.numeric.weights import Array

_MEMORY = 40
_GRADIENT_TOLERANCE = 1e-10  # a gradient that ends the search, in the metric of the expected counts
_CONVERGED = 1e-6  # a gradient too slight to report
_FEWEST_STEPS = 100
_OVERHEAD = 20_000  # of a step, for each locus, in multiplications
_NOISE = 1e-14  # in a mean log-likelihood, relative to its size


class Optimum(NamedTuple):
    mechanisms: Mechanisms
    log_likelihood: float
    converged: bool
    work: int


class _Point:
    def __init__(self, likelihood: Likelihood, weights: Array, roots: Array) -> None:
        self.roots = roots
        self.mechanisms: Mechanisms = {}
        parts, lengths = {}, {}
        start = 0
        for locus in likelihood.loci:
            parts[locus] = roots[start : start + locus.shape[0] * locus.size].reshape(locus.shape)
            lengths[locus] = (parts[locus] ** 2).sum(axis=1, keepdims=True)
            self.mechanisms[locus] = parts[locus] ** 2 / lengths[locus]
            start += parts[locus].size
        with np.errstate(all="ignore"):  # a step may be too long, and is then shortened
            self.log_likelihood, slopes = likelihood.log(self.mechanisms, weights)
            gradients, curvatures = [], []
            for locus, slope in slopes.items():
                visits = (slope * self.mechanisms[locus]).sum(axis=1, keepdims=True)
                gradients.append((2 * parts[locus] * (slope - visits) / lengths[locus]).ravel())
                curvatures.append((4 * (visits + 1e-6 / len(visits)) / lengths[locus]).repeat(locus.size))
        self.gradient = np.concatenate(gradients)
        self.curvature = np.concatenate(curvatures)  # what it would be if every value were seen

    @property
    def gradient_norm(self) -> float:
        return float(np.sqrt(self.gradient**2 @ (1 / self.curvature)))


def maximise(likelihood: Likelihood, weights: Array, start: Mechanisms) -> Optimum:
    """A local maximum of the likelihood, from a `start` whose cells are positive and may have any sum."""
    cells = np.concatenate([matrix.ravel() for matrix in start.values()])
    point = _Point(likelihood, weights, np.sqrt(cells))
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    step_work = likelihood.work + _MEMORY * len(point.roots) + _OVERHEAD * len(start)
    steps, most_steps = 0, max(_FEWEST_STEPS, limits.FIT_WORK // step_work)
    while point.gradient_norm > _GRADIENT_TOLERANCE and steps < most_steps:
        steps += 1
        progress.tick()
        better = _line_search(likelihood, weights, point, _direction(point, history))
        if better is None:
            break
        step, change = better.roots - point.roots, point.gradient - better.gradient
        if (product := step @ change) > 0:
            history.append((step, change, product))
        else:
            history.clear()
        point = better
    converged = point.gradient_norm < _CONVERGED
    return Optimum(point.mechanisms, point.log_likelihood, converged, steps * step_work)


def _direction(point: _Point, history: Sequence[tuple[Array, Array, float]]) -> Array:
    """The two-loop recursion. `history` has each step, the change in the gradient, and their product."""
    direction = point.gradient.copy()
    shares = []
    for step, change, product in reversed(history):
        shares.append(step @ direction / product)
        direction -= shares[-1] * change
    direction /= point.curvature
    if history:
        _, change, product = history[-1]
        direction *= product / (change**2 @ (1 / point.curvature))
    for (step, change, product), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / product) * step
    return direction


def _line_search(likelihood: Likelihood, weights: Array, point: _Point, direction: Array) -> _Point | None:
    """A point along `direction` that meets Armijo's condition and, if one is near, Wolfe's too."""
    slope = point.gradient @ direction
    length = min(1, 0.5 / abs(direction).max())
    found, rounding = None, _NOISE * abs(point.log_likelihood)
    for _ in range(30):
        trial = _Point(likelihood, weights, point.roots + length * direction)
        if trial.log_likelihood >= point.log_likelihood + 1e-4 * length * slope - rounding:
            found = trial
            if trial.gradient @ direction <= 0.95 * slope or length * abs(direction).max() > 0.1:
                break
            length *= 4
        elif found:
            break
        else:
            length /= 3
    return found
