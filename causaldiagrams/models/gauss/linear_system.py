"""Conditioning in a linear Gaussian system, by sparse elimination.

An equation says that an `Affine` is 0. Two equations in one unknown are rotated into one that has it and one
that has not, with independent noises (Gentleman, "Least squares computations by Givens transformations
without square roots"). That takes no root and subtracts no variances, so it works exactly, and allows noise
of variance 0. What is left gives each unknown in terms of those eliminated after it.
"""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from causaldiagrams.base import limits, progress
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.models.gauss.affine import Affine, Number, Terms, combination, plus
from causaldiagrams.numeric.exact_cost import pay_for_results

_CANCELLED = Decimal("1e-30")  # a sum this small beside its summands is not to be trusted


class LostPrecision(Exception):
    """Rounded numbers cannot be trusted here, so the calculation must be exact."""


class LinearSystem:
    """The distribution of the unknowns, which are the keys from 0 up. Negative keys are known.

    `support` lists what must be 0 for the known values to be possible. Only exact numbers can tell that.
    """

    def __init__(self, equations: Sequence[Affine], order: Sequence[int], exact: bool) -> None:
        self._exact = exact
        self.support: list[Terms] = []
        self._rank = {unknown: rank for rank, unknown in enumerate(reversed(order))}
        self._solved: dict[int, Affine] = {}  # each unknown, in terms of those of lower rank
        self._means: dict[int, Terms] = {}
        self._covariances: dict[tuple[int, int], Number] = {}
        self._work = 0
        ranked = [
            ({self._rank.get(key, key): value for key, value in terms.items()}, variance)
            for terms, variance in equations
        ]
        ranked.sort(key=lambda equation: (-max(equation[0], default=0), len(equation[0])))
        with progress.stage("eliminating", len(ranked)) as stage:
            for done, (terms, variance) in enumerate(ranked):
                stage.reach(done)
                self._insert(terms, variance)

    def mean(self, unknown: int) -> Terms:
        """In terms of what is known."""
        return trampoline(self._mean(self._rank[unknown]))

    def covariance(self, first: int, second: int) -> Number:
        ranks = self._rank[first], self._rank[second]
        return trampoline(self._covariance(max(ranks), min(ranks)))

    def _insert(self, terms: dict[int, Number], variance: Number) -> None:
        while (key := max(terms, default=-1)) >= 0:
            lead = -terms.pop(key)
            new = Affine({other: value / lead for other, value in terms.items()}, variance / lead / lead)
            old = self._solved.setdefault(key, new)
            if self._exact:
                pay_for_results([new.variance, *new.terms.values()])
            if old is new:
                return
            terms, variance = self._gap(old, new), old.variance + new.variance
            pooled = self._solved[key] = _pooled(old, new)
            if self._exact:
                pay_for_results([variance, pooled.variance, *terms.values(), *pooled.terms.values()])
        if not variance:  # with noise, what is left tells only how likely the known values are
            if not self._exact:
                raise LostPrecision
            self.support.append(terms)

    def _gap(self, first: Affine, second: Affine) -> dict[int, Number]:
        """The difference of two accounts of one unknown. Without noise, a coefficient that is 0 matters."""
        terms = dict(first.terms)
        for key, value in second.terms.items():
            if key not in terms:
                terms[key] = -value
                continue
            gap = terms[key] = terms[key] - value
            if not self._exact and abs(gap) < _CANCELLED * abs(value):
                if key >= 0 and not (first.variance and second.variance):
                    raise LostPrecision
                gap = plus(first.terms[key], -value)
            if not gap:
                del terms[key]
        return terms

    def _mean(self, rank: int) -> Recursive[Terms]:
        if rank not in self._means:
            summands = []
            for key, factor in self._solution(rank).terms.items():
                summands.append((factor, Affine((yield self._mean(key)) if key >= 0 else {key: 1}, 0)))
            self._means[rank] = combination(summands).terms
        return self._means[rank]

    def _covariance(self, high: int, low: int) -> Recursive[Number]:
        known = self._covariances
        if (high, low) not in known:
            terms, variance = self._solution(high)
            self._work += len(terms)
            limits.require(self._work, limits.GAUSS_WORK, "steps or more for these covariances")
            total, last = variance if high == low else 0, 0
            for key, factor in terms.items():
                if key >= 0:
                    pair = (key, low) if key > low else (low, key)
                    total += last
                    last = factor * (known[pair] if pair in known else (yield self._covariance(*pair)))
                    if self._exact:
                        pay_for_results([total, last])
            known[high, low] = plus(total, last)
            if high == low and not self._exact:
                yield self._require_no_cancellation(terms, known[high, low])
        return known[high, low]

    def _require_no_cancellation(self, terms: Terms, variance: Number) -> Recursive[None]:
        """A sum whose variance is far below that of one of its terms is mostly rounding."""
        for key, factor in terms.items():
            if key >= 0 and variance < _CANCELLED * factor * factor * (yield self._covariance(key, key)):
                raise LostPrecision

    def _solution(self, rank: int) -> Affine:
        if rank not in self._solved:
            raise LostPrecision  # its last coefficient was taken for rounding
        return self._solved[rank]


def _pooled(first: Affine, second: Affine) -> Affine:
    """The mean of two accounts of one unknown, each weighted by its precision."""
    if not first.variance or not second.variance:
        return second if first.variance else first
    total = first.variance + second.variance
    own, other = second.variance / total, first.variance / total
    terms = {key: own * value for key, value in first.terms.items()}
    for key, value in second.terms.items():
        terms[key] = plus(terms[key], other * value) if key in terms else other * value
        if not terms[key]:
            del terms[key]
    return Affine(terms, own * first.variance)
