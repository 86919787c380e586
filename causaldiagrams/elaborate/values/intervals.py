"""A confidence interval for each cell of a term: the same diagram, evaluated on a batch of resamples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import prod

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.data.linear_kernels import LinearKernel
from causaldiagrams.data.resampled_models import (
    Batch,
    ResampledModel,
    numbers_of,
    resampled,
    sample_of,
    scalars,
    variables_behind,
)
from causaldiagrams.data.resampling import (
    Bootstrap,
    all_batches,
    batch_size,
    percentile_interval,
    resamples_for,
)
from causaldiagrams.diagram import Conditional, Diagram, Label, joint_of, labels_within, only_box
from causaldiagrams.elaborate.terms.value_boxes import (
    Arithmetic,
    Meaning,
    Numeral,
    QueryValue,
    TermInModel,
    ValueBox,
    boxes_in,
)
from causaldiagrams.elaborate.values.evaluation import models_used
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.model import Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Interval, Value
from causaldiagrams.numeric.weights import Array

_OPERATIONS = {"+": np.add, "-": np.subtract, "/": np.divide, "^": np.power}


def with_interval(value: Value, diagram: Diagram, model: Model | None, level: float) -> Value:
    """`value` is that of the diagram in the model."""
    assert isinstance(value, Table | Gaussian)
    models, total = models_used([diagram], model), resamples_for(level)
    if not models:
        raise InputError("an interval resamples observations, but this term uses no sample")
    mentioned = set(_mentioned(diagram))
    variables = {each: variables_behind(each, mentioned) for each in models}
    estimates = value.in_floats().array
    cells = all_batches(partial(_batches, diagram, model, variables, total, value), estimates.size)
    interval = percentile_interval(cells.reshape(total, *estimates.shape), np.isnan(estimates), level)
    return value.noted(_notes(interval, value), interval)


def _mentioned(diagram: Diagram) -> Iterator[str]:
    for box in labels_within(boxes_in([diagram], in_other_models=True)):
        if not isinstance(box, ValueBox):
            yield from box.dom + box.cod
        elif isinstance(box.meaning, QueryValue):
            yield from (
                item.variable.name for item in box.meaning.query.targets + box.meaning.query.conditions
            )


def _batches(
    diagram: Diagram,
    model: Model | None,
    variables: Mapping[Model, Sequence[str]],
    total: int,
    value: Value,
    largest: int,
) -> Iterator[Array]:
    """The cells of the value in each resample: all at once, unless that needs too much memory."""
    groups = _by_rows(list(variables))
    bootstraps = [
        Bootstrap([(sample_of(each), variables[each]) for each in group], stream)
        for stream, group in enumerate(groups)
    ]
    size = batch_size(max(largest, *[len(bootstrap.rows) for bootstrap in bootstraps]), total)
    with progress.stage("resampling", total) as stage:
        for done in range(0, total, size):
            stage.reach(done)
            count = min(size, total - done)
            batched: dict[Model, ResampledModel] = {}
            for group, bootstrap in zip(groups, bootstraps, strict=True):
                drawn = bootstrap.draw(count)
                batched |= {each: resampled(each, variables[each], bootstrap.rows, drawn) for each in group}
            batch = trampoline(_BatchEvaluation(batched, count).value(diagram, model))
            if isinstance(batch, LinearKernel):
                has_covariance = isinstance(value, Gaussian) and value.covariances is not None
                yield batch.cells(with_covariance=has_covariance)
            else:
                yield numbers_of(batch)


def _by_rows(models: Sequence[Model]) -> list[list[Model]]:
    """Models of the same observations share their resamples. Those of other observations are independent."""
    groups: list[list[Model]] = []
    for model in models:
        same = [group for group in groups if _share_rows(group[0], model)]  # each is checked for overlap
        if same:
            same[0].append(model)
        else:
            groups.append([model])
    return groups


def _share_rows(first: Model, second: Model) -> bool:
    one, other = sample_of(first), sample_of(second)
    if not (one.provenance and other.provenance and one.provenance.origin == other.provenance.origin):
        return False
    lines = one.provenance.lines, other.provenance.lines
    if np.array_equal(*lines) and np.array_equal(
        one.weights * other.denominator, other.weights * one.denominator
    ):
        return True
    if np.isin(*lines).any():
        raise InputError(
            f"`{first.name}` and `{second.name}` share some observations but not all, "
            "so they cannot be resampled together or apart",
            hint="give them the same rows and weights, or rows that do not overlap",
        )
    return False


def _notes(interval: Interval, value: Value) -> Iterator[str]:
    if not (isinstance(value, Table) and not value.inputs and not value.outputs):
        yield f"low and high are a {interval.title} for each cell, from {interval.resamples:,} resamples"
    if interval.undefined:
        yield (
            f"{interval.undefined:,} of {interval.resamples:,} resamples give no value, "
            "as a stratum is empty, regressors are collinear or a divisor is 0; "
            "the interval is from the rest, and may be too short"
        )
    if (interval.low == interval.high).any():
        yield "an interval of no width shows that the sample does not vary there, not that the value is sure"


class _BatchEvaluation:
    """Works out each box once for a batch of `count` resamples."""

    def __init__(self, models: Mapping[Model, ResampledModel], count: int) -> None:
        self.models, self.count = models, count
        self._known: dict[tuple[Label, Model | None], Batch] = {}

    def value(self, diagram: Diagram, model: Model | None) -> Recursive[Batch]:
        given: dict[Label, Batch] = {}
        for box in diagram.boxes:
            if isinstance(box, Conditional) and model:
                given[box] = self.models[model].conditional((yield self.value(joint_of(box), model)), box)
            elif isinstance(box, ValueBox):
                if (box, model) not in self._known:
                    self._known[box, model] = yield self._meaning(box.meaning, model)
                given[box] = self._known[box, model]
                if model is None and isinstance(box.meaning, TermInModel):
                    model = box.meaning.model.get()
        if (only := only_box(diagram)) and only in given:
            return given[only]
        if not diagram.wire_types and all(box in given for box in diagram.boxes):
            return scalars(prod([_column(given[box]) for box in diagram.boxes], start=np.ones(self.count)))
        assert model
        return self.models[model].evaluate(diagram, given)

    def _meaning(self, meaning: Meaning, model: Model | None) -> Recursive[Batch]:
        if isinstance(meaning, Numeral):
            return scalars(np.full(self.count, float(meaning.written)))
        if isinstance(meaning, TermInModel):
            return (yield from self.value(meaning.diagram, meaning.model.get()))
        if isinstance(meaning, Arithmetic):
            operands = []
            for operand in meaning.operands:
                operands.append(_column((yield self.value(operand, model))))
            with np.errstate(all="ignore"):
                return scalars(_OPERATIONS[meaning.operator](*operands))
        if not isinstance(meaning, QueryValue):
            raise InputError(
                "this has no interval", meaning.place, "ask for it as a query, `P(...)` or `E(...)`"
            )
        assert model
        return self.models[model].answer(meaning.query)


def _column(scalar: Batch) -> Array:
    assert isinstance(scalar, Table)
    return numbers_of(scalar).ravel()
