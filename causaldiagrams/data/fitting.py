"""From observations to a model."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction

import numpy as np

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.wording import counted, listed
from causaldiagrams.causal.criteria.adjustment import marked_set
from causaldiagrams.causal.criteria.districts import hidden_causes, visible_parents
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.fitted_network import FittedModel
from causaldiagrams.data.identified import IdentifiedModel
from causaldiagrams.data.joint import DataJoint
from causaldiagrams.data.regression import FittedRegressions, RegressionModel
from causaldiagrams.data.sample import Observations, Sample
from causaldiagrams.data.smoothing import smoothing_notes
from causaldiagrams.diagram import Kind
from causaldiagrams.models.kinds import KindError, show_generator
from causaldiagrams.models.model import Model


def fit(
    name: str,
    dag: Dag | None,
    data: Observations,
    smoothing: Fraction = Fraction(0),
    fitted: bool = False,
    categories: Collection[str] = (),
) -> Model:
    """The sample read through `dag`, or if `fitted` its network; with no DAG, its own joint distribution.

    `categories` are the variables whose outcomes the user listed.
    """
    if smoothing < 0:
        raise InputError("`smoothing` is a count to add, so it cannot be negative")
    sample = _sample_of(dag, data, fitted)
    for variable, outcomes in sample.outcomes.items():
        if smoothing and variable not in categories and sample.is_measurement(variable):
            raise InputError(
                f"`{variable}` is a measurement, with {len(outcomes):,} values in "
                f"{sample.amount()}, and `smoothing` would add a count to every one, which erases effects",
                hint="leave out `smoothing`, or group the values into a few bands; "
                "if they are categories, list them as its outcomes",
            )
    model: Model
    if dag is None:
        model = DataJoint(name, None, sample, smoothing)
    else:
        _require_functions(dag, sample)
        model = (FittedModel if fitted else IdentifiedModel)(name, dag, sample, smoothing)
    model.notes += [rows_used(data), *_marked_set_notes(dag, fitted)]
    if smoothing:
        model.notes += smoothing_notes(dag, sample, smoothing)
    return model


def fit_gauss(name: str, dag: Dag | None, data: Observations, fitted: bool = False) -> Model:
    """As `fit`, for data whose outcomes are all numbers, and with regressions in place of frequencies."""
    regressions = RegressionModel(name, dag, _sample_of(dag, data, fitted))
    if fitted or (dag and dag.deterministic):
        regressions.network  # noqa: B018  (it refuses collinear parents, and noise in a function)
    model = FittedRegressions(regressions) if fitted else regressions
    model.notes += [rows_used(data), *_marked_set_notes(dag, fitted)]
    return model


def _sample_of(dag: Dag | None, data: Observations, fitted: bool) -> Sample:
    if fitted and dag is None:
        raise InputError("`fitted` fits the mechanisms of a DAG, so it needs one", hint="name it with `of`")
    if fitted and dag and (dag.latent or dag.selected):
        raise InputError(
            f"`{dag.name}` has {'latent' if dag.latent else 'selected'} variables, "
            "so the data do not fix its mechanisms",
            hint="leave out `fitted`, and each query is answered by its formula",
        )
    return Sample.of(data, dag.observed if dag else None)


def rows_used(data: Observations) -> str:
    used = f"{Sample.of(data).amount()} used"
    if not data.dropped:
        return used
    columns = listed([f"{count:,} in `{name}`" for name, count in data.lost.items()])
    return f"{used}; {counted(data.dropped, 'row')} with a missing cell dropped: {columns}"


def _marked_set_notes(dag: Dag | None, fitted: bool) -> list[str]:
    if not dag or fitted or dag.kind is Kind.FREE:
        return []
    marked = marked_set(dag, dag.exposures, dag.outcomes)
    if not marked:
        return []
    return [f"{marked}; no estimate uses it" if marked.flaw else str(marked)]


def _require_functions(dag: Dag, sample: Sample) -> None:
    """A deterministic variable is a function of its observed parents, unless it has hidden noise."""
    for variable in sample.outcomes:
        sources = [variable, *hidden_causes(dag, [variable], dag.latent)]
        if not all(map(dag.is_deterministic, sources)):
            continue
        parents = dag.in_order(visible_parents(dag, [variable], dag.latent) & sample.outcomes.keys())
        rows = np.flatnonzero(sample.weights)
        _, firsts, groups = np.unique(sample.groups(parents)[0][rows], return_index=True, return_inverse=True)
        codes, labels = sample.codes[variable][rows], sample.outcomes[variable]
        if (differs := codes != codes[firsts][groups]).any():
            at = differs.argmax()
            where = listed(
                [f"{name} = {sample.outcomes[name][sample.codes[name][rows[at]]]}" for name in parents]
            )
            mechanism = dag.mechanism(variable)
            raise KindError(
                f"{show_generator(mechanism)} must be a function, but the data have both "
                f"`{labels[codes[firsts[groups[at]]]]}` and `{labels[codes[at]]}`{where and f' for {where}'}",
                mechanism,
            )
