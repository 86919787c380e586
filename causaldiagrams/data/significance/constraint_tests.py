"""Hypotheses for the constraints of a DAG that are not independencies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import prod

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.causal.criteria.constraints import Instrumental, instrumental_inequalities
from causaldiagrams.data.significance.family import Effort, Evidence, Hypothesis, largest_of
from causaldiagrams.data.significance.sample_tests import SampleTests
from causaldiagrams.data.significance.tails import chi_squared_tail
from causaldiagrams.models.claims.conditions import MarkovFit
from causaldiagrams.models.claims.examination import ROUNDING
from causaldiagrams.models.claims.inequalities import show_sum
from causaldiagrams.models.claims.verma import MOST_AXES, verma_constraints
from causaldiagrams.numeric.weights import Array

_SEED = 0
_DRAWS = 400  # of the distribution, for standard errors
_FEWEST_IN_STRATUM = 30  # observations, for a conditional frequency to be nearly normal
_HALVINGS = 60


class Constraints:
    """Those that are found within the limit on work."""

    def __init__(self, tests: SampleTests, fit: MarkovFit) -> None:
        self.inequalities: list[Hypothesis] = []
        self.equalities: list[Hypothesis] = []
        if not tests.is_gauss and not fit.only_independencies():
            budget = Budget(limits.CLAIM_WORK)
            with suppress(Exhausted):
                self.inequalities.extend(_inequalities(tests, fit, budget))
                self.equalities.extend(_equalities(tests, fit, budget))


def _inequalities(tests: SampleTests, fit: MarkovFit, budget: Budget) -> Iterator[Hypothesis]:
    for each in instrumental_inequalities(fit.dag, fit.hidden, budget):
        cells = tests.sample.cells([*each.given, *each.treatments, each.outcome, each.instrument])
        if cells <= limits.CLAIM_CELLS:
            total = show_sum(each, each.treatments, each.given)
            claim = f"the instrumental inequality that {total} is at most 1"
            yield Hypothesis(claim, partial(_inequality, tests, each))


def _table(tests: SampleTests, groups: list[list[str]]) -> Array:
    """Counts, with an axis for the combinations that are seen of each group of variables."""
    numbers, shape = zip(*map(tests.sample.groups, groups), strict=True)
    return np.bincount(np.ravel_multi_index(numbers, shape), tests.sample.counts, prod(shape)).reshape(shape)


def _inequality(tests: SampleTests, inequality: Instrumental, _: Effort) -> Evidence:
    """The likelihood ratio of the largest sum, with Bonferroni's correction for the choice of that sum.

    A choice of z for each y makes the sum one of independent binomial frequencies, one for each z. Their
    likeliest chances that sum to 1 are found by bisection on a Lagrange multiplier.
    """
    instrument, treatments, outcome, given = inequality
    counts = _table(tests, [given, treatments, [outcome], [instrument]])
    strata, settings, outcomes, levels = counts.shape
    totals = np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    is_chosen = (counts / totals).argmax(axis=3)[..., None] == np.arange(levels)
    hits = (counts * is_chosen).sum(axis=2)
    trials = np.broadcast_to(totals[:, :, 0], hits.shape)
    broken = (hits / trials).sum(axis=2) > 1 + ROUNDING
    if not broken.any():
        return Evidence("the likelihood-ratio statistic", 0.0, 1, 1.0)
    hits, trials = hits[broken], trials[broken]
    low, high = np.zeros((len(hits), 1)), trials.sum(axis=1, keepdims=True)
    for __ in range(_HALVINGS):
        middle = (low + high) / 2
        root = np.sqrt((middle - trials) ** 2 + 4 * middle * (trials - hits))
        chances = 2 * hits / (middle + trials + root)
        is_over = chances.sum(axis=1, keepdims=True) > 1
        low, high = np.where(is_over, middle, low), np.where(is_over, high, middle)
    parts = _deviance(hits, trials * chances) + _deviance(trials - hits, trials * (1 - chances))
    statistic = max(0.0, float(parts.sum(axis=1).max()))
    choices = strata * settings * (levels**outcomes - levels)
    p = min(1.0, chi_squared_tail(statistic, 1) * min(choices, 10**308))
    remark = f"the sum is {(hits / trials).sum(axis=1).max():.6g}, and p allows for its being the largest"
    return Evidence("the likelihood-ratio statistic", statistic, 1, p, remark=remark)


def _deviance(observed: Array, expected: Array) -> Array:
    ratios = np.divide(observed, expected, out=np.ones(observed.shape), where=observed > 0)
    return np.asarray(2 * observed * np.log(ratios))


def _equalities(tests: SampleTests, fit: MarkovFit, budget: Budget) -> Iterator[Hypothesis]:
    """The Verma constraints, with standard errors from the Bayesian bootstrap under Jeffreys's prior."""
    names = fit.order
    if fit.dag.selected or len(names) >= MOST_AXES:
        return
    if tests.sample.cells(names) * _DRAWS > 10 * limits.CLAIM_CELLS:
        return
    counts = _table(tests, [[name] for name in names])[..., None]
    draws = np.random.default_rng(_SEED).gamma(counts + 0.5, size=(*counts.shape[:-1], _DRAWS))
    joints = np.concatenate([counts, draws], axis=-1)
    for each in verma_constraints(joints, names, fit.dag, fit.hidden, budget, _FEWEST_IN_STRATUM):
        if each.is_nested and (evidence := _widest_gap(np.moveaxis(each.effect, each.axis, 0))):
            yield Hypothesis(f"the Verma constraint that {each.text}", partial(_known, evidence))


def _known(evidence: Evidence, _: Effort) -> Evidence:
    return evidence


def _widest_gap(effect: Array) -> Evidence | None:
    """Wald's test of each gap along the first axis. The arcsine steadies the variance of a small chance."""
    angles = np.arcsin(np.sqrt(np.clip(effect, 0, 1)))
    scores = []
    for at in range(1, len(angles)):
        gaps = (angles[:at] - angles[at]).reshape(-1, angles.shape[-1])
        errors = gaps[:, 1:].std(axis=1)
        known = (errors > 1e3 * ROUNDING) & ~np.isnan(gaps[:, 0])
        sizes = np.minimum(abs(gaps[known, 0]), abs(gaps[known, 1:].mean(axis=1)))
        scores += (sizes / errors[known]).tolist()
    return largest_of(scores)
