"""The maximum-likelihood network of a sample."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query, names
from causaldiagrams.data import positivity
from causaldiagrams.data.sample import Sample
from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import NOTHING_GIVEN
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Value
from causaldiagrams.numeric.weights import Weights


def fitted_mechanism(sample: Sample, mechanism: Label, given: Sequence[str], smoothing: Fraction) -> Weights:
    """`given` has its parents, in any order. A function is not smoothed, for it would no longer be one."""
    added = Fraction(0) if mechanism.kind is Kind.DETERMINISTIC else smoothing
    return sample.frequencies(mechanism.cod, given, {}, added)


class FittedModel(FiniteModel):
    """Each mechanism is a table of frequencies, in which a row that was never seen is undefined."""

    dag: Dag

    def __init__(self, name: str, dag: Dag, sample: Sample, smoothing: Fraction) -> None:
        mechanisms = map(dag.mechanism, dag.variables)
        values: dict[Label, Weights] = {
            each: fitted_mechanism(sample, each, each.dom, smoothing) for each in mechanisms
        }
        super().__init__(name, dag, sample.outcomes, values)
        self.sample, self.smoothing = sample, smoothing

    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Table:
        table = super().evaluate(diagram, exact, given)
        return self._explained(table, (box.name for box in diagram.boxes if box in self.values))

    def answer(self, query: Query, exact: bool = False) -> Table:
        table = super().answer(query, exact)
        return self._explained(table, self._upstream(query.entries))

    def answer_each(self, conditions: Sequence[Item], exact: bool = False) -> Mapping[str, Value]:
        return {
            name: self._explained(table, self._upstream(conditions, name))
            for name, table in super().answer_each(conditions, exact).items()
            if isinstance(table, Table)
        }

    def _upstream(self, items: Sequence[Item], *others: str) -> Iterable[str]:
        """The variables whose mechanisms a query uses. They are found only if they are read."""
        intervened = names(item for item in items if item.intervened)
        yield from self.dag.ancestors([*others, *names(items)], avoiding=intervened) - intervened

    def _explained(self, table: Table, variables: Iterable[str]) -> Table:
        if table.weights.undefined is None:
            return table
        mechanisms = map(self.dag.mechanism, self.dag.in_order(variables))
        partial = [each.dom for each in mechanisms if self.weights(each).undefined is not None]
        return table.because(positivity.reasons(self.sample, partial, (), {})) if partial else table
