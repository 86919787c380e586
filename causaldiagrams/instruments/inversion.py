"""Exact tomography (Theorem 1): the mechanisms, one after another, from the frequencies of branches."""

from __future__ import annotations

import math
from fractions import Fraction
from random import Random

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.instruments.experiment import District, Locus, Mechanisms
from causaldiagrams.instruments.likelihood import Likelihood
from causaldiagrams.instruments.process_tomography import CellEquations, Recovered, Trials, contexts
from causaldiagrams.numeric.row_reduction import fractions, integers, left_inverse, span
from causaldiagrams.numeric.weights import Array

_FEW_SETTINGS = 16  # of the parents; up to here, plain elimination is the faster way


@progress.stage("inverting")
def invert(district: District) -> Recovered | None:
    """What the frequencies fix, or None if they fit no stochastic matrices or the numbers grow too long."""
    found = Recovered({}, {})
    generic: Mechanisms = {}
    random = Random(0)
    for locus in district.loci:
        partly_known = any(undefined.any() for undefined in found.undefined.values())
        mechanism = None
        if locus.shape[0] > _FEW_SETTINGS and not partly_known:
            mechanism = _peel(district.ancestral(locus), found.mechanisms)
        if mechanism is not None:
            undefined, generic[locus] = np.zeros(locus.shape, bool), mechanism
        elif cells := _solve(district, locus, found.mechanisms, generic if partly_known else None):
            mechanism = cells.solution([Fraction(1, locus.size)] * cells.unknowns)
            undefined = cells.undefined()
            generic[locus] = cells.solution([random.getrandbits(64) for _ in range(cells.unknowns)])
        else:
            return None
        if not _is_plausible(mechanism[~undefined]):
            return None
        found.mechanisms[locus], found.undefined[locus] = mechanism, undefined
    return found


def reproduces(district: District, mechanisms: Mechanisms) -> bool:
    """Whether these are stochastic matrices that give the very frequencies seen: nothing is likelier."""
    if any((matrix < 0).any() or (matrix.sum(axis=1) != 1).any() for matrix in mechanisms.values()):
        return False
    likelihood = Likelihood(district.loci, district.runs.branches, len(district.runs.weights))
    numerators, denominator = likelihood.exactly(mechanisms)
    above, below = district.frequencies()
    return bool((numerators[:, 0] * below == above * denominator).all())


def _is_plausible(cells: Array) -> bool:
    return all(0 <= cell <= 1 and cell.denominator.bit_length() < 3 * limits.DIGITS for cell in cells)


def _solve(
    district: District, locus: Locus, known: Mechanisms, generic: Mechanisms | None
) -> CellEquations | None:
    cells = CellEquations(locus)
    for context in contexts(district, locus):
        if len(context.runs.weights) * locus.shape[0] > 5 * limits.EXACT_CELLS:
            return None
        trials = Trials(context)
        states, usable = _prepared(trials, known, generic)
        if _work(states[usable]) > limits.INVERSION_WORK:
            return None
        blocks = [_block(trials, states, *where) for where in trials.by_instrument(usable)]
        for left, right, effects in blocks:
            cells.measure(span(np.hstack([left, right]), locus.shape[0]), effects)
        for left, right, effects in blocks:
            if not cells.full:  # no cell is negative, so none has a share in what never happens
                cells.rule_out((left != 0).T @ (right == 0) @ (effects != 0))
        numerators, denominator = integers(cells.solution([0] * cells.unknowns))
        for left, right, effects in blocks:
            chances, scale = integers(effects)
            if (left @ (numerators @ chances.T) != right * (denominator * scale)).any():
                return None
        if cells.full:
            break
    return cells


def _prepared(trials: Trials, known: Mechanisms, generic: Mechanisms | None) -> tuple[Array, Array]:
    """Each trial's state of the parents, up to a factor, and whether that state is fixed."""
    states = trials.prepared.exactly(known)[0]
    totals = states.sum(axis=1, keepdims=True)
    usable = totals[:, 0] != 0
    if generic:
        others = trials.prepared.exactly(generic)[0]
        usable &= (states * others.sum(axis=1, keepdims=True) == others * totals).all(axis=1)
    return states // np.maximum(np.gcd.reduce(states, axis=1, keepdims=True), 1), usable


def _block(trials: Trials, states: Array, rows: Array, branches: Array) -> tuple[Array, Array, Array]:
    """Whole numbers `left` and `right` for which `left @ mechanism @ effects.T == right`, and the effects."""
    rows = np.random.default_rng(0).permutation(rows)  # neighbours are alike, and would be slow to span
    counts = trials.counts[np.ix_(rows, branches)].astype(object)
    tried, prepared = counts.sum(axis=1, keepdims=True), states[rows].sum(axis=1, keepdims=True)
    common = np.gcd(tried, prepared)
    return states[rows] * (tried // common), counts * (prepared // common), trials.locus.effects[branches]


def _work(states: Array) -> int:
    """About what it costs to row-reduce these states exactly."""
    width = int(np.count_nonzero(states, axis=1).max(initial=0))
    words = int(states.max(initial=0)).bit_length() * width // 64 + 1
    return int(states.shape[1]) * width**2 * max(words, 20) ** 2


def _peel(district: District, known: Mechanisms) -> Array | None:
    """The last mechanism by the paper's own induction, which never forms one large system of equations.

    In turn, each locus's axis of branches becomes an axis of leaving values. It needs complete instruments,
    and every combination of branches to have been realised.
    """
    *earlier, last = district.runs.branches
    if len(district.runs.weights) != math.prod(len(locus.effects) for locus in [*earlier, last]):
        return None
    above, below = district.frequencies()
    table = fractions(above) / below
    settings = np.zeros((1, 0), int)  # of the values that leave the loci done so far
    for locus in earlier:
        inside = locus in district.loci
        kernels = np.tensordot(known[locus], locus.matrices, (1, 1)) if inside else locus.states[None]
        inverses = [inverse for inverse in map(left_inverse, kernels) if inverse is not None]
        if len(inverses) < len(kernels):
            return None
        rows = _rows(locus, earlier, settings) if inside else 0
        table = np.stack(inverses)[rows] @ table.reshape(len(settings), len(locus.effects), -1)
        values = np.tile(np.arange(locus.size), len(settings))
        settings = np.column_stack([settings.repeat(locus.size, axis=0), values])
    inverse = left_inverse(last.effects)
    if inverse is None:
        return None
    mechanism = np.empty(last.shape, object)
    mechanism[_rows(last, earlier, settings)] = table.reshape(len(settings), -1) @ inverse.T
    return mechanism


def _rows(locus: Locus, earlier: list[Locus], settings: Array) -> Array:
    """The row of the mechanism that each setting selects."""
    rows = np.zeros(len(settings), int)
    for parent in locus.parents:
        rows = rows * parent.size + settings[:, earlier.index(parent)]
    return rows
