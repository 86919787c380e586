"""A Markovian model from the statistics of branches (Theorem 1), and an account of what they leave open."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.fitting import rows_used
from causaldiagrams.data.sample import Sample
from causaldiagrams.instruments import notes, reports
from causaldiagrams.instruments.experiment import District, Locus, Mechanisms, Runs, districts
from causaldiagrams.instruments.instrument import Choice, Instrument, Observe
from causaldiagrams.instruments.inversion import invert, reproduces
from causaldiagrams.instruments.maximum_likelihood import Fit, fit
from causaldiagrams.instruments.process_tomography import Recovered
from causaldiagrams.instruments.reports import Loci, Outcomes, Reports, columns
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.outcomes import find_outcome
from causaldiagrams.models.table import Table
from causaldiagrams.numeric.row_reduction import spans
from causaldiagrams.numeric.weights import Weights

Probed: TypeAlias = Mapping[str, Sequence[Instrument]]


def recover(name: str, dag: Dag, loci: Loci, data: Reports, outcomes: Outcomes | None = None) -> FiniteModel:
    """The model of `dag` that the branches in `data` point to, when `loci` has the choices at each locus.

    `data` is coded columns, the value of a probe, or a weight for each tuple of branches. The model's `notes`
    say which mechanisms are maximum-likelihood fits, and why any is undefined.
    """
    choices = reports.alternatives(dag, loci)
    listed = {variable: tuple(map(str, labels)) for variable, labels in (outcomes or {}).items()}
    sample = reports.sample_of(data, list(columns(dag, choices, listed)))
    labels = {
        variable: listed.get(variable) or _unlisted_outcomes(variable, choices.get(variable, []), sample)
        for variable in dag.variables
    }
    probed = {locus: [choice.at(dag, locus, labels[locus]) for choice in choices[locus]] for locus in choices}
    model = RecoveredModel(name, dag, labels, probed, sample)
    if not isinstance(data, Table | Mapping):
        model.notes.insert(0, rows_used(data))
    return model


class RecoveredModel(FiniteModel):
    """The mechanisms that the runs in `sample` point to, when `probed` has the instruments at each locus."""

    def __init__(self, name: str, dag: Dag, outcomes: Outcomes, probed: Probed, sample: Sample) -> None:
        self._probed, self._sample = probed, sample
        self._runs = _runs(_loci(dag, probed, outcomes), sample)
        found, self._inverted, fits = _recover(self._runs)
        values = {variable: _unknown(dag, variable, outcomes) for variable in dag.variables} | {
            locus.name: weights
            for locus, weights in found.items()
            if tuple(parent.name for parent in locus.parents) == dag.parents[locus.name]
        }
        super().__init__(name, dag, outcomes, {dag.mechanism(name): values[name] for name in values})
        self.notes += notes.on_fits(fits) + notes.on_undefined(dag, probed, values)

    @cached_property
    def observed(self) -> RecoveredModel:
        """A fit has its DAG's independencies whatever the runs say, so these are read with every edge in."""
        loci, dag = list(self._runs.branches), self.require_dag()
        if len(self._inverted) == len(loci) and reproduces(District.of(loci, self._runs), self._inverted):
            return self
        parents = _with_every_edge(dag, self._probed)
        if all(len(parents[name]) == len(dag.parents[name]) for name in parents):
            return self
        for name, above in parents.items():
            if math.prod(len(self.outcomes[each]) for each in (name, *above)) > limits.RETESTED_CELLS:
                raise Unanswerable(
                    f"`{self.name}` does not give the frequencies of its runs exactly, and has too many loci "
                    "for them to be read without its DAG"
                )
        probed = {name: list(map(_passing_on, instruments)) for name, instruments in self._probed.items()}
        return RecoveredModel(self.name, Dag(dag.name, parents), self.outcomes, probed, self._sample)


def _with_every_edge(dag: Dag, probed: Probed) -> dict[str, list[str]]:
    """Each locus gains as parents all those before it whose instruments tell their values apart."""
    parents = {name: list(above) for name, above in dag.parents.items()}
    earlier: list[str] = []
    for name in filter(probed.__contains__, dag.order):
        parents[name] = list(dict.fromkeys([*parents[name], *earlier]))
        if spans(np.concatenate([instrument.effects for instrument in probed[name]])):
            earlier.append(name)
    return parents


def _passing_on(instrument: Instrument) -> Instrument:
    """A measurement, as the instrument that lets the value leave undisturbed."""
    if instrument.leaving > 1:
        return instrument
    branches = dict(zip(instrument.branches, map(np.diag, instrument.effects), strict=True))
    return Instrument(instrument.name, branches)


def _unlisted_outcomes(variable: str, choices: Sequence[Choice], sample: Sample) -> Sequence[str]:
    if len(choices) == 1 and isinstance(choices[0], Observe):
        return sample.outcomes[variable]
    return reports.implied_outcomes(variable, choices)


def _loci(dag: Dag, probed: Probed, outcomes: Outcomes) -> list[Locus]:
    """The loci that bear on the data, parents first.

    A variable that is not probed is dropped if nothing reads it, and folded into its reader if it has one.
    """
    parents: dict[str, list[str]] = {}
    readers: dict[str, set[str]] = {variable: set() for variable in dag.variables}
    for variable in reversed(dag.order):
        if variable in probed or len(readers[variable]) > 1 or len(outcomes[variable]) == 1:
            parents[variable] = list(dag.parents[variable])
            readers_above = {variable}
        else:
            readers_above = readers[variable]
            for child in readers_above:
                inherited = dict.fromkeys([*parents[child], *dag.parents[variable]])
                parents[child] = [parent for parent in inherited if parent != variable]
        for parent in dag.parents[variable]:
            readers[parent] |= readers_above
    loci: dict[str, Locus] = {}
    for variable in reversed(parents):
        size = len(outcomes[variable])
        cells = size * math.prod(len(outcomes[parent]) for parent in parents[variable])
        limits.require(cells, limits.EXACT_CELLS, f"cells to recover the mechanism of `{variable}`")
        instruments = probed.get(variable) or [Instrument("nothing", {"": np.eye(size, dtype=int)})]
        above = [loci[parent] for parent in parents[variable]]
        loci[variable] = Locus(variable, above, instruments, last=not readers[variable])
    return list(loci.values())


def _runs(loci: Sequence[Locus], data: Sample) -> Runs:
    used = data.weights > 0
    if not used.any():
        raise InputError("there is no data: every weight is 0")
    branches = {}
    for locus in loci:
        if len(locus.effects) == 1:
            branches[locus] = np.zeros(used.sum(), np.int32)
            continue
        number = reports.spellings(locus.instruments)
        spelt, cells = list(number), data.outcomes[locus.name]
        numbers = np.array([number[spelt[find_outcome(locus.name, spelt, cell)]] for cell in cells], np.int32)
        codes = data.codes[locus.name][used]
        branches[locus] = numbers[codes]
        if (never := ~locus.effects.any(axis=1).astype(bool)[branches[locus]]).any():
            cell = cells[codes[never.argmax()]]
            raise InputError(
                f"the data have `{cell}` at `{locus.name}`, but that branch is 0 and cannot occur"
            )
    return Runs(branches, data.weights[used])


def _recover(runs: Runs) -> tuple[dict[Locus, Weights], Mechanisms, list[Fit]]:
    """Every mechanism; those that were inverted, with their gaps filled in; and the fits of the rest."""
    found: dict[Locus, Weights] = {}
    inverted: Mechanisms = {}
    fits: list[Fit] = []
    for loci in districts(list(runs.branches)):
        limits.require(len(loci), limits.LINKED_LOCI, "loci to be recovered together")
        result = _recover_district(District.of(loci, runs))
        if isinstance(result, Fit):
            fits.append(result)
            matrices, undefined = result.recovered
            found |= {locus: Weights.from_floats(matrices[locus], undefined[locus]) for locus in loci}
        else:
            matrices, undefined = result
            inverted |= matrices
            found |= {locus: Weights.of(matrices[locus], *locus.shape, undefined[locus]) for locus in loci}
    return found, inverted, fits


def _recover_district(district: District) -> Recovered | Fit:
    try:
        inverted = invert(district)
    except LimitError:  # the numbers grew too long
        inverted = None
    if inverted and reproduces(district, inverted.mechanisms):
        return inverted
    fitted = fit(district)
    if not inverted or not any(mask.any() for mask in inverted.undefined.values()):
        return fitted
    # What is open may have been filled in badly. What is fixed stands, unless the fit gains by moving it.
    if fitted.is_perfect or _agree_where_fixed(inverted, fitted.recovered.mechanisms):
        return inverted
    # L-BFGS can stop at an edge where cells only seem fixed, so what the instruments leave open stays open.
    mechanisms, undefined = fitted.recovered
    still_open = {locus: mask | inverted.undefined[locus] for locus, mask in undefined.items()}
    return fitted._replace(recovered=Recovered(mechanisms, still_open))


def _agree_where_fixed(inverted: Recovered, fitted: Mechanisms) -> bool:
    return all(
        np.allclose(inverted.mechanisms[locus][~mask].astype(float), fitted[locus][~mask], rtol=0, atol=1e-6)
        for locus, mask in inverted.undefined.items()
    )


def _unknown(dag: Dag, variable: str, outcomes: Outcomes) -> Weights:
    shape = math.prod(len(outcomes[parent]) for parent in dag.parents[variable]), len(outcomes[variable])
    limits.require(math.prod(shape), limits.TABLE_CELLS, f"cells for the mechanism of `{variable}`")
    return Weights.from_floats(np.ones(shape), np.full(shape, shape[1] > 1))
