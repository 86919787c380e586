"""Climbing a likelihood over stochastic matrices, by limited-memory BFGS.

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
_FLAT = 1e-10  # a slope that counts as none, in the metric of the expected counts
_LEVEL = 1e-6  # a slope that is too slight to report
_FEWEST_STEPS = 100
_OVERHEAD = 20_000  # of a step, for each locus, in multiplications
_NOISE = 1e-14  # in a mean log-likelihood, relative to its size


class Optimum(NamedTuple):
    mechanisms: Mechanisms
    height: float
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
            self.height, slopes = likelihood.log(self.mechanisms, weights)
            gradients, curvatures = [], []
            for locus, slope in slopes.items():
                visits = (slope * self.mechanisms[locus]).sum(axis=1, keepdims=True)
                gradients.append((2 * parts[locus] * (slope - visits) / lengths[locus]).ravel())
                curvatures.append((4 * (visits + 1e-6 / len(visits)) / lengths[locus]).repeat(locus.size))
        self.gradient = np.concatenate(gradients)
        self.curvature = np.concatenate(curvatures)  # what it would be if every value were seen

    @property
    def steepness(self) -> float:
        return float(np.sqrt(self.gradient**2 @ (1 / self.curvature)))


def climb(likelihood: Likelihood, weights: Array, start: Mechanisms) -> Optimum:
    """The summit above `start`, whose cells are positive and whose rows need not be normalised."""
    point = _Point(
        likelihood, weights, np.sqrt(np.concatenate([matrix.ravel() for matrix in start.values()]))
    )
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    step_work = likelihood.work + _MEMORY * len(point.roots) + _OVERHEAD * len(start)
    steps = 0
    while point.steepness > _FLAT and steps < max(_FEWEST_STEPS, limits.FIT_WORK // step_work):
        steps += 1
        progress.tick()
        higher = _step(likelihood, weights, point, _direction(point, history))
        if higher is None:
            break
        moved, turned = higher.roots - point.roots, point.gradient - higher.gradient
        if (bend := moved @ turned) > 0:
            history.append((moved, turned, bend))
        else:
            history.clear()
        point = higher
    return Optimum(point.mechanisms, point.height, point.steepness < _LEVEL, steps * step_work)


def _direction(point: _Point, history: Sequence[tuple[Array, Array, float]]) -> Array:
    direction = point.gradient.copy()
    shares = []
    for moved, turned, bend in reversed(history):
        shares.append(moved @ direction / bend)
        direction -= shares[-1] * turned
    direction /= point.curvature
    if history:
        _, turned, bend = history[-1]
        direction *= bend / (turned**2 @ (1 / point.curvature))
    for (moved, turned, bend), share in zip(history, reversed(shares), strict=True):
        direction += (share - turned @ direction / bend) * moved
    return direction


def _step(likelihood: Likelihood, weights: Array, point: _Point, direction: Array) -> _Point | None:
    """A point along `direction` that is high enough and, if one is near, where the slope has eased."""
    slope = point.gradient @ direction
    length = min(1, 0.5 / abs(direction).max())
    found = None
    for _ in range(30):
        trial = _Point(likelihood, weights, point.roots + length * direction)
        if trial.height >= point.height + 1e-4 * length * slope - _NOISE * abs(point.height):
            found = trial
            if trial.gradient @ direction <= 0.95 * slope or length * abs(direction).max() > 0.1:
                break
            length *= 4
        elif found:
            break
        else:
            length /= 3
    return found
