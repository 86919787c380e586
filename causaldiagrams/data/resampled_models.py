"""A model of a sample on a batch of its resamples.

A finite value is a `Table` whose first input is the resample. So is a scalar in Gauss, where any other value
is a `LinearKernel`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Query, as_wires
from causaldiagrams.data.district_estimates import effect_of
from causaldiagrams.data.estimation import EstimatedModel
from causaldiagrams.data.fitted_network import FittedModel, fitted_mechanism
from causaldiagrams.data.identified import IdentifiedModel
from causaldiagrams.data.linear_kernels import LinearKernel, WiredKernel, composed
from causaldiagrams.data.moments import Moments
from causaldiagrams.data.regression import FittedRegressions, RegressionModel
from causaldiagrams.data.resampled_estimate import ResampledEstimate
from causaldiagrams.data.resampling import RESAMPLE, Resamples
from causaldiagrams.data.sample import Sample
from causaldiagrams.diagram import Builder, Conditional, Diagram, Kind, Label, Local
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import Category, Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.term_values import quotient_of
from causaldiagrams.models.value import Axis
from causaldiagrams.numeric.weights import Array, Weights

Batch: TypeAlias = Table | LinearKernel


def scalars(numbers: Array) -> Table:
    """A scalar for each resample. One that is not finite is undefined."""
    axis, defined = Axis(RESAMPLE, tuple(map(str, range(len(numbers))))), np.isfinite(numbers)[:, None]
    return Table([axis], (), Weights.from_floats(np.where(defined, numbers[:, None], 0), ~defined), False)


def numbers_of(batch: Table) -> Array:
    """A row for each resample, with NaN where a cell is undefined."""
    return batch.weights.floats_or_nan().reshape(len(batch.inputs[0].outcomes), -1)


def sample_of(model: Model) -> Sample:
    source = model.regressions if isinstance(model, FittedRegressions) else model
    if not isinstance(source, EstimatedModel | FittedModel | RegressionModel):
        raise InputError(
            f"an interval resamples observations, but `{model.name}` is not a sample",
            hint="it needs a model `from` data, with no `probing` and no `with`",
        )
    return source.sample


def variables_behind(model: Model, mentioned: Collection[str]) -> list[str]:
    """The variables of a sample on which a term that mentions these may depend."""
    names, dag = sample_of(model).outcomes, model.dag
    if isinstance(model, RegressionModel):  # an instrument may be anywhere
        return list(names)
    needed = dag.ancestors([*dag.parents.keys() & mentioned, *dag.selected]) if dag else mentioned
    return [name for name in names if name in needed]


def resampled(model: Model, variables: Sequence[str], rows: Array, drawn: Array) -> ResampledModel:
    """`drawn` counts the `rows` of the model's sample in each resample. Those tell only `variables` apart."""
    if isinstance(model, RegressionModel | FittedRegressions):
        return _ResampledRegressions(model, variables, rows, drawn)
    resamples = Resamples(sample_of(model), rows, drawn)
    if isinstance(model, FittedModel):
        return _ResampledNetwork(model, resamples, variables)
    assert isinstance(model, EstimatedModel)
    return _ResampledFrequencies(model, resamples)


class ResampledModel(ABC):
    """It is asked only what the model itself has answered."""

    @abstractmethod
    def answer(self, query: Query) -> Batch: ...

    @abstractmethod
    def evaluate(self, diagram: Diagram, given: Mapping[Label, Batch]) -> Batch: ...

    def conditional(self, joint: Batch, label: Conditional) -> Batch:
        assert isinstance(joint, Table)
        return quotient_of(joint, label.given, Category.STOCH)


class _ResampledFrequencies(ResampledModel):
    def __init__(self, model: EstimatedModel, resamples: Resamples) -> None:
        self.model, self.resamples = model, resamples

    def answer(self, query: Query) -> Table:
        inputs, outputs = self.model.sides(query)
        query = self.model.with_points(query)
        weights = ResampledEstimate(self.model, self.model.formula(query), self.resamples).value(query)
        return Table([self.resamples.axis, *inputs], outputs, weights, False)

    def evaluate(self, diagram: Diagram, given: Mapping[Label, Batch]) -> Table:
        model, values = self.model, dict(given)
        if not isinstance(model, IdentifiedModel):
            return _contracted(diagram, values, self.resamples)
        visible, tables, district_of = model.districts.without_latents(diagram, False)
        for label, table in tables.items():
            if label in district_of:
                weights = self._district(model, *district_of[label], table.weights.shape[1])
            else:  # the same in every resample
                weights = Weights.from_floats(
                    np.tile(table.weights.floats, (self.resamples.sizes[RESAMPLE], 1))
                )
            values[label] = Table([self.resamples.axis, *table.inputs], table.outputs, weights, False)
        return _contracted(visible, values, self.resamples)

    def _district(
        self, model: IdentifiedModel, district: Sequence[str], inputs: Sequence[str], columns: int
    ) -> Weights:
        if model.is_counted(district):
            return fitted_mechanism(
                self.resamples, model.dag.mechanism(district[0]), [RESAMPLE, *inputs], model.smoothing
            )
        cells = numbers_of(self.answer(effect_of(district, inputs))).reshape(-1, columns)
        return Weights.from_floats(np.nan_to_num(cells), np.isnan(cells))


class _ResampledNetwork(ResampledModel):
    """The fitted network, with the resample as one more parent of every variable."""

    def __init__(self, model: FittedModel, resamples: Resamples, variables: Sequence[str]) -> None:
        old, self.resamples = model.dag, resamples
        parents = {RESAMPLE: (), **{name: (RESAMPLE, *old.parents[name]) for name in variables}}
        dag = Dag(old.name, parents, kind=old.kind, deterministic=old.deterministic.intersection(variables))
        values: dict[Label, Weights] = {
            dag.mechanism(RESAMPLE): Weights.from_function([0], resamples.sizes[RESAMPLE])
        }
        self.mechanisms: dict[Label, Batch] = {}
        for name in variables:
            mechanism = dag.mechanism(name)
            weights = values[mechanism] = fitted_mechanism(
                resamples, mechanism, mechanism.dom, model.smoothing
            )
            inputs = [resamples.axis, *model.axes(old.parents[name])]
            self.mechanisms[old.mechanism(name)] = Table(inputs, model.axes([name]), weights, False)
        self.network = FiniteModel(model.name, dag, resamples.outcomes, values)

    def answer(self, query: Query) -> Table:
        return self.network.answer(
            query._replace(conditions=as_wires([RESAMPLE], intervened=True) + query.conditions)
        )

    def evaluate(self, diagram: Diagram, given: Mapping[Label, Batch]) -> Table:
        return _contracted(diagram, {**self.mechanisms, **given}, self.resamples)


def _contracted(diagram: Diagram, values: Mapping[Label, Batch], resamples: Resamples) -> Table:
    """The same diagram, with the resample copied into every box."""
    builder, tables = Builder((RESAMPLE, *diagram.dom)), dict[Label, Table]()
    resample, *inputs = builder.inputs
    numbers = {box: str(number) for number, box in enumerate(values)}

    def add(box: Label, wires: list[int]) -> Sequence[int]:
        label = Local(numbers[box], (RESAMPLE, *box.dom), box.cod, Kind.FREE, ("resampled",))
        table = values[box]
        assert isinstance(table, Table)
        tables[label] = table
        return builder.add(label, [resample, *wires])

    batched = builder.finish(diagram.normal.fold(inputs, add))
    return FiniteModel("", None, resamples.outcomes, {}).evaluate(batched, False, tables)


class _ResampledRegressions(ResampledModel):
    def __init__(
        self, model: RegressionModel | FittedRegressions, variables: Sequence[str], rows: Array, drawn: Array
    ) -> None:
        self.is_fitted = isinstance(model, FittedRegressions)
        self.model = model.regressions if isinstance(model, FittedRegressions) else model
        names = [name for name in self.model.measured if name in variables]
        values = self.model.values[rows][:, [self.model.measured.index(name) for name in names]]
        self.moments = Moments(names, values, drawn, strict=False)
        if self.is_fitted:
            self.moments = self.moments.fitted_to(self.model.require_dag())

    def answer(self, query: Query) -> Batch:
        kernel = self.model.kernel(query, self.moments)
        is_scalar = query.mean and kernel.coefficients.shape[1] == 1
        return scalars(kernel.coefficients[:, 0, 0]) if is_scalar else kernel

    def conditional(self, joint: Batch, label: Conditional) -> Batch:
        assert isinstance(joint, LinearKernel)
        return joint.conditional(label.given, self.moments.scales(label.joint.cod))

    def evaluate(self, diagram: Diagram, given: Mapping[Label, Batch]) -> Batch:
        """A mean with inputs has an output that its box lacks. Scalars multiply such a mean."""
        if query := self.model.query_for(diagram):
            return self.answer(query)
        diagram, boxes, means = diagram.normal, [], []
        factor = np.ones(self.moments.count)
        for box, (label, inputs) in enumerate(zip(diagram.boxes, diagram.box_inputs, strict=True)):
            value = given[label] if label in given else self.moments.regression(label.cod, label.dom)
            if isinstance(value, Table):
                factor *= numbers_of(value).ravel()
            elif label.cod:
                boxes.append(WiredKernel(value, inputs, diagram.box_outputs(box)))
            else:
                means.append(-1 - box)  # a number that no wire has
                boxes.append(WiredKernel(value, inputs, means[-1:]))
        coefficients, covariance = composed(
            boxes, range(len(diagram.dom)), means or diagram.outputs, len(factor)
        )
        if diagram.dom or diagram.cod:
            return LinearKernel(coefficients * factor[:, None, None], covariance)
        return scalars(factor * coefficients[:, 0, 0] if means else factor)
