"""Hypotheses of independence in a sample: Pearson's test, or in Gauss that of a partial correlation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import product
from math import sqrt

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.base.wording import listed
from causaldiagrams.causal.query import Item, show_item
from causaldiagrams.data.joint import DataJoint
from causaldiagrams.data.regression import RegressionModel
from causaldiagrams.data.sample import Coded, Sample, as_floats, number_rows, pooled_rows
from causaldiagrams.data.significance.family import Effort, Evidence, Hypothesis, clauses
from causaldiagrams.data.significance.pearson import pearson
from causaldiagrams.data.significance.tails import correlation_tail
from causaldiagrams.models.claims.independence import Names, show_independence
from causaldiagrams.models.model import Model
from causaldiagrams.numeric.weights import Array

_BANDS = 2, 5  # the fewest and the most into which a measurement is cut
_CELL_SIZE = 5  # observations for each pair of bands
_CORRELATION = "the partial correlation"


class SampleTests:
    """The hypotheses that can be tested on a sample whose weights are counts."""

    def __init__(self, joint: DataJoint | RegressionModel) -> None:
        self.joint, self.size = joint, joint.sample.size()
        limits.require(self.size, limits.TESTED_OBSERVATIONS, "observations in a statistical test")
        self.is_gauss = isinstance(joint, RegressionModel)
        self._bands: dict[str, Array | None] = {}

    @cached_property
    def sample(self) -> Sample:
        """With like rows pooled, as every test reads them all."""
        whole = self.joint.sample
        rows, counts = pooled_rows(map(whole.column, whole.outcomes), whole.counts)
        return Sample(whole.outcomes, {name: whole.codes[name][rows] for name in whole.outcomes}, counts, 1)

    @staticmethod
    def of(model: Model) -> SampleTests | None:
        joint = model.observed
        if isinstance(joint, DataJoint | RegressionModel) and joint.sample.has_counts:
            return SampleTests(joint) if joint.sample.size() <= limits.TESTED_OBSERVATIONS else None
        return None

    @staticmethod
    def required(model: Model) -> SampleTests:
        joint = model.observed
        if not isinstance(joint, DataJoint | RegressionModel):
            raise InputError(
                f"a statistical test needs observations, but `{model.name}` is not a sample",
                hint="it needs a model `from` data, with no `fitted`, `probing` or `with`",
            )
        if not joint.sample.has_counts:
            raise InputError(
                f"a statistical test needs observations, but the weights of `{model.name}` are not counts",
                hint="give whole numbers as weights, or compare frequencies with `within`",
            )
        return SampleTests(joint)

    def independence(
        self, left: Names, right: Names, given: Names, events: Sequence[Item] = ()
    ) -> list[Hypothesis]:
        """In Gauss, sets are independent if each pair is, so each pair is a hypothesis."""

        def claim(first: Names, second: Names) -> str:
            text = show_independence(first, second, given)
            if not events:
                return text
            return f"{text.removesuffix(')')}{', ' if given else ' | '}{listed([*map(show_item, events)])})"

        if not self.is_gauss:
            return [Hypothesis(claim(left, right), partial(self._pearson, left, right, given, events))]
        held = [*given, *(item.variable.name for item in events)]
        return [
            Hypothesis(claim([first], [second]), partial(self._correlation, first, second, held))
            for first, second in product(left, right)
        ]

    def bands(self, name: str) -> Array | None:
        """Each row's quantile group, if the variable is a measurement.

        Values that never repeat would leave Pearson's test no power. Groups of independent variables are
        independent, so the test keeps its level. That is not so of conditions, which are never grouped.
        """
        if name not in self._bands:
            self._bands[name] = None
            if self.sample.is_measurement(name):
                codes, order = self.sample.codes[name], np.argsort(as_floats(self.sample.outcomes[name]))
                totals = np.bincount(codes, self.sample.counts, len(order))[order]
                count = int(np.clip(sqrt(self.size / _CELL_SIZE), *_BANDS))
                bands = np.zeros(len(order), np.int64)
                bands[order] = (totals.cumsum() - totals / 2) * count // self.size
                self._bands[name] = bands[codes]
        return self._bands[name]

    def columns(self, names: Names) -> list[Coded]:
        """The sample's, with measurements in bands."""
        return [
            self.sample.column(name) if (bands := self.bands(name)) is None else (bands, _BANDS[1])
            for name in names
        ]

    def combinations(self, names: Names) -> int:
        """How many the sample has, with measurements in bands."""
        return number_rows(self.columns(names), len(self.sample.weights))[1]

    def _pearson(
        self, left: Names, right: Names, given: Names, events: Sequence[Item], effort: Effort
    ) -> Evidence:
        counts = self.sample.counts
        for item in events:
            counts = counts * np.isin(self.sample.codes[item.variable.name], self.joint.event(item))
            if not counts.any():
                raise Unanswerable(f"no observation has {listed([*map(show_item, events)])}")
        conditions = list(map(self.sample.column, given))
        found = pearson(self.columns(left), self.columns(right), conditions, counts, effort)
        banded = [name for name in [*left, *right] if self.bands(name) is not None]
        cut = f"{listed(banded)} cut at quantiles" if banded else ""
        return found._replace(remark=clauses(cut, found.remark))

    def _correlation(self, first: str, second: str, given: Names, _: Effort) -> Evidence:
        assert isinstance(self.joint, RegressionModel)
        measure, df = _CORRELATION if given else "the correlation", self.size - 2 - len(given)
        if df < 1:
            return Evidence(
                measure, 0.0, 0, 1.0, doubt="there are too few observations for so many conditions"
            )
        (own, shared), (__, other) = self.joint.moments.regression([first, second], given).covariance[0]
        if own <= 0 or other <= 0:
            return Evidence(measure, 0.0, df, 1.0, remark=f"{second if own > 0 else first} does not vary")
        correlation = float(np.clip(shared / sqrt(own) / sqrt(other), -1, 1))
        return Evidence(measure, correlation, df, correlation_tail(correlation, df))
