"""A formula on every resample at once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from causaldiagrams.base.trampoline import Recursive
from causaldiagrams.causal.formulas.factors import (
    Probability,
    Product,
    Simple,
    Variables,
    Weight,
    Wired,
    rebuilt,
)
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.query import Item
from causaldiagrams.data.estimation import EstimatedModel, FormulaEstimate
from causaldiagrams.data.resampling import RESAMPLE, Resamples
from causaldiagrams.data.sample import as_floats
from causaldiagrams.numeric.weights import Array, Weights


class _Expectation(Probability):
    """A probability with one variable of its head weighted by `item` and summed out, straight from the rows.

    A measurement has nearly as many outcomes as rows, so a table of it for each resample would be huge.
    """

    def __init__(self, head: Variables, given: Variables, item: Item) -> None:
        super().__init__(head, given)
        self.item = item


class ResampledEstimate(FormulaEstimate):
    sample: Resamples

    def __init__(self, model: EstimatedModel, formula: Formula, resamples: Resamples) -> None:
        super().__init__(model, formula, False, resamples)
        self.factors = rebuilt(
            self.factors, replace=lambda each: Probability(each.head, each.given | {RESAMPLE})
        )

    def _parts(self, product: Product) -> Iterable[Wired]:
        parts = dict(enumerate(super()._parts(product)))
        uses = Counter(wire for _, wires in parts.values() for wire in wires.values())
        source = {wires[name]: at for at, (factor, wires) in parts.items() for name in factor.head}
        for at, (weight, weighed) in list(parts.items()):
            if isinstance(weight, Weight) and len(weighed) == 1 and not self.model.smoothing:
                (wire,) = weighed.values()
                factor, wires = parts[source.get(wire, at)]
                if wire.binder and uses[wire] == 2 and type(factor) is Probability:
                    parts[source[wire]] = (
                        _Expectation(factor.head - {wire.variable}, factor.given, weight.item),
                        wires,
                    )
                    del parts[at]
        return parts.values()

    def _is_large(self, variables: Iterable[str]) -> bool:
        return False  # a large table takes fewer resamples at a time

    def _added_count(self, head: list[str], given: list[str]) -> Fraction:
        return super()._added_count(head, [name for name in given if name != RESAMPLE])

    def _table(
        self,
        factor: Simple,
        head: list[str],
        given: list[str],
        fixed: Mapping[str, int],
    ) -> Recursive[Weights]:
        if isinstance(factor, _Expectation):
            scores = self._scores(factor.item)[self.sample.codes[factor.item.variable.name]]
            return self.sample.expectations(head, given, fixed, scores)
        return (yield from super()._table(factor, head, given, fixed))

    def _weight(self, item: Item, positions: Sequence[int]) -> Weights:
        return Weights.from_floats(self._scores(item)[list(positions), None])

    def _scores(self, item: Item) -> Array:
        """Whether each outcome is in the event; or if this is no event, its value."""
        outcomes = self.model.outcomes[item.variable.name]
        if item.outcomes is None:
            return as_floats(outcomes)
        return np.isin(range(len(outcomes)), self.model.event(item)).astype(float)
