"""A formula on every resample at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction

from causaldiagrams.causal.formulas.factors import Probability, rebuilt
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.data.formula_estimate import Expectation, FormulaEstimate, SampleModel
from causaldiagrams.data.resampling import RESAMPLE, Resamples
from causaldiagrams.numeric.weights import Weights


class ResampledEstimate(FormulaEstimate):
    def __init__(self, model: SampleModel, formula: Formula, resamples: Resamples) -> None:
        super().__init__(model, formula, False, resamples)
        self.factors = rebuilt(
            self.factors, replace=lambda each: Probability(each.head, each.given | {RESAMPLE})
        )

    def _weights(self, rows: Sequence[str], columns: Sequence[str]) -> Weights:
        return super()._weights([RESAMPLE, *rows], columns)

    def _is_worth_summing(self, expectation: Expectation) -> bool:
        return True

    def _is_large(self, variables: Iterable[str]) -> bool:
        return False  # a large table takes fewer resamples at a time

    def _added_count(self, head: list[str], given: list[str]) -> Fraction:
        return super()._added_count(head, [name for name in given if name != RESAMPLE])
