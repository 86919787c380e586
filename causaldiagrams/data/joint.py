"""The data's own joint distribution."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.formulas.effects import Effect
from causaldiagrams.causal.formulas.formula import Formula, observational
from causaldiagrams.causal.query import Query, names
from causaldiagrams.data.estimation import EstimatedModel
from causaldiagrams.data.sample import Sample


class DataJoint(EstimatedModel):
    """A sample with no DAG, which answers observational queries and no interventions."""

    @property
    def observed(self) -> DataJoint:
        return DataJoint(self.name, None, self.sample) if self.smoothing else self

    @property
    def observations(self) -> Sample:
        return self.sample

    def formula(self, query: Query) -> Formula:
        for item in query.entries:
            name = item.variable.name
            if name not in self.outcomes:
                raise self.unknown_variable(name)
            if item.intervened or item.variable.world:
                raise InputError(
                    f"`{self.name}` is only a joint distribution, which says nothing of interventions",
                    hint=f"name a DAG: `model {self.name} of G from ...`",
                )
        return observational(Effect.of(query), tuple(sorted(names(query.entries))))

    def added_count(self, head: Sequence[str], given: Sequence[str]) -> Fraction:
        """The one table that is estimated is the whole joint, of which each cell here gathers many."""
        others = self.outcomes.keys() - {*head, *given} if self.smoothing else ()
        return self.smoothing * self.sample.cells(list(others))
