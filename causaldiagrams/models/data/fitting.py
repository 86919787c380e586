"""From observations to a model."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Protocol

from causaldiagrams import limits
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Kind
from causaldiagrams.errors import InputError
from causaldiagrams.models.data.identified import IdentifiedModel
from causaldiagrams.models.data.joint import DataJoint
from causaldiagrams.models.data.sample import Sample
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import Model
from causaldiagrams.models.weights import Array
from causaldiagrams.words import counted


class Observations(Protocol):
    """What a reader of data gives: the parts of a `Sample`, and the number of rows left out of it."""

    @property
    def outcomes(self) -> Mapping[str, Sequence[str]]: ...
    @property
    def codes(self) -> Mapping[str, Array]: ...
    @property
    def weights(self) -> Array: ...
    @property
    def denominator(self) -> int: ...
    @property
    def dropped(self) -> int: ...


class FittedModel(FiniteModel):
    """Each mechanism is a table of frequencies, in which a row that was never seen is undefined."""

    def __init__(self, name: str, dag: Dag, sample: Sample, smoothing: Fraction) -> None:
        values = {}
        for mechanism in map(dag.mechanism, dag.variables):
            # Smoothed, a function would no longer be one.
            added = Fraction(0) if mechanism.kind is Kind.DETERMINISTIC else smoothing
            values[mechanism] = sample.frequencies(mechanism.cod, mechanism.dom, {}, added)
        super().__init__(name, dag, sample.outcomes, values)
        self.sample = sample

    @cached_property
    def observed(self) -> DataJoint:
        return DataJoint(self.name, None, self.sample)


def fit(
    name: str,
    dag: Dag | None,
    data: Observations,
    smoothing: Fraction = Fraction(0),
    fitted: bool = False,
    listed: Collection[str] = (),
) -> Model:
    """The model that `data` gives of `dag`; with no DAG, the data's own joint distribution."""
    if smoothing < 0:
        raise InputError("`smoothing` is a count to add, so it cannot be negative")
    outcomes = {variable: data.outcomes[variable] for variable in (dag.observed if dag else data.outcomes)}
    sample = Sample(outcomes, data.codes, data.weights, data.denominator)
    model: Model
    if dag is None:
        model = DataJoint(name, None, sample, smoothing)
    elif dag.latent:
        model = IdentifiedModel(name, dag, sample, smoothing)
    elif wide := [v for v in dag.variables if sample.cells([v, *dag.parents[v]]) > limits.TABLE_CELLS]:
        model = IdentifiedModel(name, dag, sample, smoothing)
        model.notes.append(
            f"`{wide[0]}` has too many parents for a table, so each query is answered through its "
            "identification formula"
        )
    else:
        model = FittedModel(name, dag, sample, smoothing)
    model.notes.append(rows_used(data))
    return model


def rows_used(data: Observations) -> str:
    dropped = f"; {data.dropped:,} with a missing cell dropped" if data.dropped else ""
    return f"{counted(len(data.weights), 'row')} of data used{dropped}"
