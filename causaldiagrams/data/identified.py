"""A sample read through a DAG: each query is its identification formula, on the sample's frequencies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError, NotIdentifiable, Unanswerable
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.identification.potential_outcomes import Counterfactual
from causaldiagrams.causal.identification.verdict import identify
from causaldiagrams.causal.query import Item, Query, as_wires, is_counterfactual, names
from causaldiagrams.data import positivity
from causaldiagrams.data.district_estimates import District, DistrictEstimates, effect_of
from causaldiagrams.data.estimation import EstimatedModel
from causaldiagrams.data.fitted_network import FittedModel, fitted_mechanism
from causaldiagrams.data.joint import DataJoint
from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.models import inference
from causaldiagrams.models.model import NOTHING_GIVEN, Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Value
from causaldiagrams.numeric.weights import Array, Weights


class IdentifiedModel(EstimatedModel):
    """A sample with a DAG. It answers what is identifiable, and refuses the rest."""

    dag: Dag

    @cached_property
    def observed(self) -> DataJoint:
        return DataJoint(self.name, None, self.sample)

    @cached_property
    def network(self) -> Model:
        return FittedModel(self.name, self.dag, self.sample, self.smoothing) if self._has_network else self

    def formula(self, query: Query) -> Formula:
        if not any(item.intervened or item.variable.world for item in query.entries):
            if not self.dag.selected and self.outcomes.keys() >= names(query.entries):
                return self.observed.formula(query)  # it needs no walk through the graph
        elif self.dag.kind is Kind.FREE and self._has_network:
            message = f"`{self.dag.name}` is a `free` DAG, so no formula gives its interventions"
            raise InputError(message, hint="leave out `free`, or add `fitted`")
        try:
            identification = identify(self.dag, query, self.spelling, self.outcomes)
        except Unanswerable as refusal:
            if self._has_network and self.dag.deterministic:
                refusal.hint = "with `fitted`, the network's functions may answer it"
            raise
        if (formula := identification.formula) is None:
            raise NotIdentifiable(str(identification))
        return formula

    def _contradictory_rows(self, conditions: Sequence[Item], rows: Sequence[str]) -> Array:
        query = Query((), tuple(conditions))
        if not is_counterfactual(query):
            return super()._contradictory_rows(conditions, rows)
        worlds = Counterfactual(self.dag, query, self.spelling, self.outcomes)
        choices = [
            [*map(entry.at, self.outcomes[entry.item.variable.name])] if entry.is_wire else [entry]
            for entry in worlds.entries
        ]
        return np.array([[not worlds.is_possible(row)] for row in product(*choices)])

    def answer_each(self, conditions: Sequence[Item], exact: bool = False) -> Mapping[str, Value]:
        """What is not identifiable is undefined, unless nothing is identifiable."""
        found: dict[str, Value] = {}
        refusals = []
        with progress.stage("estimating each variable", len(self.variables)) as stage:
            for name in self.variables:
                stage.reach(len(found))
                try:
                    found[name] = self.answer(Query(as_wires([name]), tuple(conditions)), exact)
                except Unanswerable as refusal:
                    refusals.append(refusal)
                    inputs = inference.axes_of(self, conditions)
                    shape = prod(len(axis.outcomes) for axis in inputs), len(self.outcomes[name])
                    unknown = Weights.from_ratios(np.zeros(shape, int), 0)
                    found[name] = Table(inputs, self.axes([name]), unknown, exact).because([refusal.message])
        if refusals and len(refusals) == len(found):
            raise refusals[0]
        return found

    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Table:
        visible, estimates, _ = self.districts.without_latents(diagram, exact)
        table = super().evaluate(visible, exact, {**given, **estimates})
        table = table.because(reason for estimate in estimates.values() for reason in estimate.reasons)
        return table.noted(note for estimate in estimates.values() for note in estimate.notes)

    def interprets(self, diagram: Diagram) -> bool:
        if not self._has_network or not self.outcomes.keys() >= set(diagram.wire_types):
            return False
        return all(box.name in self.outcomes and box == self.dag.mechanism(box.name) for box in diagram.boxes)

    def added_count(self, head: Sequence[str], given: Sequence[str]) -> Fraction:
        """Smoothed, a function would no longer be one."""
        is_function = all(
            self.dag.is_deterministic(name) and {*self.dag.parents[name]} <= {*given, *head} for name in head
        )
        return Fraction(0) if is_function else self.smoothing

    @property
    def _has_network(self) -> bool:
        return not self.dag.latent and not self.dag.selected

    @cached_property
    def districts(self) -> DistrictEstimates:
        return DistrictEstimates(self.dag, self._estimate)

    def is_counted(self, district: Sequence[str]) -> bool:
        """Whether its estimate is one table of frequencies, and needs no formula."""
        return not self.dag.selected and self.dag.latent.isdisjoint(self.dag.parents[district[0]])

    def _estimate(self, district: District, inputs: Sequence[str], exact: bool) -> Table:
        if not self.is_counted(district):
            return self.answer(effect_of(district, inputs), exact)
        weights = fitted_mechanism(self.sample, self.dag.mechanism(district[0]), inputs, self.smoothing)
        table = Table(self.axes(inputs), self.axes(district), weights, exact)
        return table.because(positivity.reasons(self.sample, [inputs], (), {}))
