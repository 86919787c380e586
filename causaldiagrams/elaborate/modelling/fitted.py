"""Models from a file of data."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from causaldiagrams.base.errors import placed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.fitting import fit
from causaldiagrams.data.sample import Observations
from causaldiagrams.elaborate.declared import Declared
from causaldiagrams.elaborate.modelling.numbers import rational
from causaldiagrams.elaborate.modelling.outcomes import labels_of
from causaldiagrams.elaborate.modelling.probes import choice_of
from causaldiagrams.formats.tabular.observations import read_data
from causaldiagrams.instruments.instrument import Instrument
from causaldiagrams.models.model import Model
from causaldiagrams.syntax import tree as s


def fitted_model(
    statement: s.DataModel,
    dag: Dag | None,
    listed: Sequence[s.Outcomes],
    instruments: Mapping[str, Declared[Instrument]],
) -> Model:
    outcomes = {name.text: labels_of(entry.outcomes) for entry in listed for name in entry.types}
    if dag and statement.probing:
        from causaldiagrams.instruments.recovery import recover
        from causaldiagrams.instruments.reports import columns

        loci = {
            locus.variable.text: [choice_of(choice, instruments) for choice in locus.choices]
            for locus in statement.probing
        }
        with placed(statement.probing[0].variable.place):
            wanted = columns(dag, loci, outcomes)
        data = _read(statement, list(wanted), {name: labels for name, labels in wanted.items() if labels})
        return recover(statement.name.text, dag, loci, data, outcomes)
    smoothing = rational(statement.smoothing) if statement.smoothing else Fraction(0)
    if dag:
        outcomes = {name: labels for name, labels in outcomes.items() if name not in dag.latent}
    data = _read(statement, dag.observed if dag else None, outcomes, dag.selected if dag else ())
    return fit(statement.name.text, dag, data, smoothing, bool(statement.fitted), outcomes)


def _read(
    statement: s.DataModel,
    columns: Sequence[str] | None,
    outcomes: Mapping[str, Sequence[str]],
    selected: Collection[str] = (),
) -> Observations:
    weight = statement.weight.text if statement.weight else None
    with placed(statement.path.place):
        return read_data(
            s.beside_its_file(statement.path),
            columns,
            outcomes,
            weight,
            statement.drop_missing,
            selected=selected,
        )
