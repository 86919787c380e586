"""Plug-in estimation: a query is answered by putting a sample's frequencies into its formula."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.names import quote
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.factors import (
    Probability,
    Sum,
    bottom_up,
    variable_of,
)
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.query import Item, Query, Variable
from causaldiagrams.data import positivity
from causaldiagrams.data.formula_estimate import MANY_OUTCOMES, FormulaEstimate
from causaldiagrams.data.sample import Sample
from causaldiagrams.data.smoothing import largest_table, notes_beyond
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.models import inference
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import NOTHING_GIVEN, Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Axis, Value
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.weights import Array, Weights

_SUBTRACTS = "this is a difference of estimates, outside 0 to 1: the sample is small, or the DAG is wrong"


class EstimatedModel(Model):
    """A model of a sample that holds no tables: each query counts just the ones that its formula needs."""

    def __init__(self, name: str, dag: Dag | None, sample: Sample, smoothing: Fraction = Fraction(0)) -> None:
        super().__init__(name, dag, sample.outcomes)
        self.sample, self.smoothing = sample, smoothing
        self._scores: dict[Item, Weights] = {}

    @abstractmethod
    def formula(self, query: Query) -> Formula:
        """The formula that answers a query."""

    def added_count(self, head: Sequence[str], given: Sequence[str]) -> Fraction:
        """What smoothing adds to each cell of the table of `P(head | given)`."""
        return self.smoothing

    @cached_property
    def largest_table(self) -> list[str]:
        """The one for which the model's note says what smoothing adds."""
        return largest_table(self.dag, self.sample)

    @property
    def variables(self) -> Sequence[str]:
        return tuple(self.outcomes)

    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Table:
        return FiniteModel(self.name, None, self.outcomes, {}).evaluate(diagram, exact, given)

    def answer(self, query: Query, exact: bool = False) -> Table:
        plain = self.with_points(query)
        formula, conditions = self.formula(plain), plain.conditions
        inputs, outputs = self.sides(query)
        impossible = self._impossible_rows(conditions, exact)
        if impossible is None:
            impossible = self._contradictory_rows(conditions, [axis.name for axis in inputs])
        if impossible.all():
            raise inference.impossible(self, query.conditions)
        estimate = FormulaEstimate(self, formula, exact)
        table = Table(inputs, outputs, estimate.value(plain).except_for(impossible), exact)
        notes = self._smoothing_notes(formula)
        if not query.mean and estimate.is_out_of_range(table.weights):
            notes.append(_SUBTRACTS)
        for name, outcomes in outputs:
            if inputs and len(outcomes) > MANY_OUTCOMES and self.sample.is_measurement(name):
                notes.append(f"`{name}` is a measurement; for its mean, ask for E({quote(name)} | ...)")
        return table.because(self._reasons(formula, estimate.fixed)).noted(notes)

    def sides(self, query: Query) -> tuple[list[Axis], list[Axis]]:
        """The inputs and the outputs of a query's value."""
        outputs = inference.axes_of(self, query.targets)
        return inference.axes_of(self, query.conditions), [] if query.mean else outputs

    def with_points(self, query: Query) -> Query:
        """The same query, with each event that allows just one outcome written as that outcome."""
        return Query(self._with_points(query.targets), self._with_points(query.conditions), query.mean)

    def _is_smoothed(self, factor: Probability) -> bool:
        return bool(self.added_count([*factor.head], [*factor.given]))

    def _reasons(self, formula: Formula, fixed: Mapping[str, int]) -> Iterator[str]:
        """Why some cells are undefined."""
        factors = bottom_up(formula.factors)
        bound = {name for factor in factors if isinstance(factor, Sum) for name in factor.bound}
        conditions = [
            formula.ordered(factor.given)
            for factor in factors
            if isinstance(factor, Probability) and not self._is_smoothed(factor)
        ]
        conditions.append(formula.ordered(formula.effect.given & self.outcomes.keys()))
        fixed = {name: code for name, code in fixed.items() if name not in bound}
        yield from positivity.reasons(self.sample, conditions, formula.effect.intervened, fixed)

    def _smoothing_notes(self, formula: Formula) -> list[str]:
        """What smoothing adds to the formula's largest table, if that is more than the model's note says."""
        if not self.smoothing:
            return []
        tables = [
            formula.ordered(factor.free)
            for factor in bottom_up(formula.factors)
            if isinstance(factor, Probability) and self._is_smoothed(factor)
        ]
        return notes_beyond(self.largest_table, self.sample, self.smoothing, tables)

    def _with_points(self, items: Sequence[Item]) -> tuple[Item, ...]:
        """Rewrite `X != a` as `X = b` where `b` is the only other outcome, since more is identifiable."""
        rewritten = []
        for item in items:
            labels = self.outcomes.get(item.variable.name)
            is_checked_later = item.outcomes is None or (item.intervened and (item.negated or item.bound))
            if labels and not is_checked_later and len(event := self.event(item)) == 1:
                item = item._replace(outcomes=(labels[event[0]],), negated=False, bound=None)
            rewritten.append(item)
        return tuple(rewritten)

    def _impossible_rows(self, conditions: Sequence[Item], exact: bool) -> Array | None:
        """Where the evidence is known to have probability zero. A formula may have cancelled that factor."""
        seen = tuple(
            item for item in conditions if not item.intervened and item.variable.name in self.outcomes
        )
        if not seen:
            return None
        try:
            formula = self.formula(Query(seen, tuple(item for item in conditions if item.intervened)))
        except Unanswerable:
            return None
        return FormulaEstimate(self, formula, exact).value(Query((), tuple(conditions))).zeros()

    def _contradictory_rows(self, conditions: Sequence[Item], rows: Sequence[str]) -> Array:
        """Where two conditions on one variable cannot both hold."""
        events = [
            Factor([item.variable.name], self.scores(item))
            for item in conditions
            if item.variable.name in self.outcomes and item.outcomes is not None
        ]
        if not events:
            return np.zeros((1, 1), bool)
        return ~contract(events, self.sample.sizes, rows, [], exact=False).support

    def scores(self, item: Item) -> Weights:
        """A column that says whether each outcome is in the event; or if this is no event, its value."""
        name = variable_of(item.variable.name)
        item = item._replace(variable=Variable(name))
        if item not in self._scores:
            outcomes = self.outcomes[name]
            self._scores[item] = (
                inference.quantities_of(name, outcomes)
                if item.outcomes is None
                else Weights.from_ratios(
                    np.isin(range(len(outcomes)), self.event(item))[:, None].astype(int), 1
                )
            )
        return self._scores[item]
