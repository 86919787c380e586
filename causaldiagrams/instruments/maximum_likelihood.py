"""Tomography by maximum likelihood, for frequencies that no stochastic matrices give exactly."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.instruments.experiment import District, Locus, Mechanisms
from causaldiagrams.instruments.lbfgs import Optimum, maximise
from causaldiagrams.instruments.likelihood import Likelihood
from causaldiagrams.instruments.process_tomography import CellEquations, Recovered, Trials, contexts
from causaldiagrams.numeric.row_reduction import Echelon, sparse
from causaldiagrams.numeric.weights import Array

_ROUNDING = 1e-9
_RESTARTS = 8


class Fit(NamedTuple):
    recovered: Recovered
    is_perfect: bool  # whether it gives the frequencies themselves, up to rounding
    converged: bool


@progress.stage("fitting")
def fit(district: District) -> Fit:
    """The best of several runs of L-BFGS, of which the first starts from a least-squares inversion."""
    weights = _shares(district.runs.weights, district.runs.weights.sum())
    likelihood = Likelihood(district.loci, district.runs.branches, len(weights))
    frequencies = _shares(*district.frequencies())
    ceiling = float(weights @ np.log(np.maximum(frequencies, np.finfo(float).tiny)))
    start = _least_squares(district)
    if np.allclose(likelihood.floats(start)[:, 0], frequencies, rtol=_ROUNDING, atol=0):
        best = Optimum(start, ceiling, converged=True, work=0)
    else:
        best = _best_optimum(likelihood, weights, start, ceiling)
    slopes = likelihood.log(best.mechanisms, weights)[1]
    pinned = {locus: _pinned(best.mechanisms[locus], slopes[locus]) for locus in district.loci}
    mechanisms = {locus: _normalised(best.mechanisms[locus] * ~pinned[locus]) for locus in district.loci}
    undefined = _undefined(district, mechanisms, pinned)
    return Fit(Recovered(mechanisms, undefined), ceiling - best.log_likelihood < _ROUNDING, best.converged)


def _shares(weights: Array, totals: Array) -> Array:
    """Whole numbers may be too large for a float where their ratios are not."""
    return np.asarray(weights / totals, float)


def _normalised(matrix: Array) -> Array:
    normalised: Array = matrix / matrix.sum(axis=1, keepdims=True)
    return normalised


def _best_optimum(likelihood: Likelihood, weights: Array, start: Mechanisms, ceiling: float) -> Optimum:
    """With one mechanism the likelihood is concave. With more, it may have several local maxima."""
    best = maximise(likelihood, weights, {locus: matrix + 0.01 for locus, matrix in start.items()})
    random = np.random.default_rng(0)
    work = best.work
    for _ in range(_RESTARTS if len(start) > 1 else 0):
        if ceiling - best.log_likelihood < _ROUNDING or work > limits.FIT_WORK // 4:
            break
        other = maximise(likelihood, weights, {locus: random.uniform(0.1, 1, locus.shape) for locus in start})
        work += other.work
        if other.log_likelihood > best.log_likelihood + 1e-12:
            best = other
    return best


def _least_squares(district: District) -> Mechanisms:
    """A consistent estimate, so that with enough data the search starts beside the global maximum."""
    found: Mechanisms = {}
    for locus in district.loci:
        trials = Trials(district.ancestral(locus))
        states, usable = _prepared(trials, found)
        effects, uniform = locus.effects.astype(float), np.full(locus.size, 1 / locus.size)
        tried = trials.counts.sum(axis=1, keepdims=True)
        excess = _shares(trials.counts, tried) - effects @ uniform
        trust = np.sqrt(_shares(tried, tried.sum()))
        chances = np.zeros((locus.shape[0], len(effects)))
        for rows, branches in trials.by_instrument(usable):
            left, right = (states * trust)[rows], (excess * trust)[np.ix_(rows, branches)]
            chances[:, branches] = np.linalg.lstsq(left, right)[0]
        estimate = uniform + chances @ np.linalg.pinv(effects).T
        found[locus] = _normalised(np.maximum(estimate, 1e-30))
    return found


def _prepared(trials: Trials, mechanisms: Mechanisms) -> tuple[Array, Array]:
    """Each trial's state of the parents, and whether it has one."""
    states = trials.prepared.floats(mechanisms)
    totals = states.sum(axis=1, keepdims=True)
    return states / np.where(totals == 0, 1, totals), totals[:, 0] != 0


def _pinned(mechanism: Array, slopes: Array) -> Array:
    """The cells that the likelihood presses against 0."""
    level = (mechanism * slopes).sum(axis=1, keepdims=True)
    pinned: Array = (mechanism < 1e-7) & (slopes < level * (1 - 1e-6))
    return pinned


def _undefined(district: District, mechanisms: Mechanisms, pinned: dict[Locus, Array]) -> dict[Locus, Array]:
    """The cells that the fitted probabilities of the trials do not fix."""
    undefined: dict[Locus, Array] = {}
    generic: Mechanisms = {}
    random = np.random.default_rng(0)
    for locus in district.loci:
        cells = CellEquations(locus, _ROUNDING)
        partly_known = any(mask.any() for mask in undefined.values())
        for context in contexts(district, locus):
            trials = Trials(context)
            states, usable = _prepared(trials, mechanisms)
            if partly_known:
                usable &= abs(states - _prepared(trials, generic)[0]).max(axis=1) < _ROUNDING
            for rows, branches in trials.by_instrument(usable):
                cells.measure(_span(states[rows]), locus.effects[branches].astype(float))
            if usable.all():
                cells.rule_out(pinned[locus] & (states.max(axis=0) > _ROUNDING)[:, None])
            if cells.full:
                break
        undefined[locus] = cells.undefined()
        change = cells.solution(random.uniform(-0.3, 0.3, cells.unknowns).tolist(), constant=0)
        generic[locus] = mechanisms[locus] + change.astype(float)
    return undefined


def _span(states: Array) -> Echelon:
    echelon = Echelon(states.shape[1], _ROUNDING)
    reached = states.max(axis=0) > _ROUNDING
    dimension = np.linalg.matrix_rank(states[:, reached], _ROUNDING)
    if dimension == reached.sum():
        echelon.rows = {setting: {setting: 1} for setting in np.flatnonzero(reached).tolist()}
    else:
        for direction in np.linalg.svd(states * reached, full_matrices=False)[2][:dimension]:
            echelon.add(sparse(direction * (abs(direction) > _ROUNDING / 1000)))
    return echelon
