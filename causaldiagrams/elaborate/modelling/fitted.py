"""Models from a file of data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

from causaldiagrams.base.errors import InputError, Place, placed
from causaldiagrams.base.numerals import as_answer
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.fitting import fit, fit_gauss
from causaldiagrams.elaborate.declared import Declared
from causaldiagrams.elaborate.modelling.column_expressions import ColumnExpressions
from causaldiagrams.elaborate.modelling.numbers import rational
from causaldiagrams.elaborate.modelling.outcomes import labels_of
from causaldiagrams.elaborate.modelling.probes import choice_of
from causaldiagrams.elaborate.scope import require_distinct, require_variables
from causaldiagrams.formats.tabular.observations import read_data
from causaldiagrams.instruments.instrument import Instrument
from causaldiagrams.models.model import Model
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from pandas import DataFrame


class DataOptions(NamedTuple):
    """How data are read, whether a file, a command or a program asks."""

    weight: str | None
    smoothing: Fraction
    drop_missing: bool
    fitted: bool
    in_gauss: bool
    recipe: ColumnExpressions | None


def fitted_model(
    statement: s.DataModel,
    dag: Dag | None,
    listed: Sequence[s.Outcomes],
    definitions: Sequence[tuple[s.Name, s.Term]],
    instruments: Mapping[str, Declared[Instrument]],
) -> Model:
    outcomes = {name.text: labels_of(entry.outcomes) for entry in listed for name in entry.types}
    path = s.beside_its_file(statement.path)
    options = DataOptions(
        weight=statement.weight.text if statement.weight else None,
        smoothing=rational(statement.smoothing) if statement.smoothing else Fraction(0),
        drop_missing=statement.drop_missing,
        fitted=bool(statement.fitted),
        in_gauss=bool(statement.category and statement.category.text == "Gauss"),
        recipe=recipe_of(dag, definitions, statement.where),
    )
    if dag and statement.probing:
        from causaldiagrams.instruments.recovery import recover
        from causaldiagrams.instruments.reports import columns

        loci = {
            locus.variable.text: [choice_of(choice, instruments) for choice in locus.choices]
            for locus in statement.probing
        }
        with placed(statement.probing[0].variable.place):
            wanted = columns(dag, loci, outcomes)
        named = {name: labels for name, labels in wanted.items() if labels}
        with placed(statement.path.place):
            data = read_data(
                path, list(wanted), named, options.weight, options.drop_missing, recipe=options.recipe
            )
        return recover(statement.name.text, dag, loci, data, outcomes)
    return model_of_data(statement.name.text, dag, path, outcomes, options, statement.path.place)


def model_of_data(
    name: str,
    dag: Dag | None,
    source: str | PathLike[str] | DataFrame,
    outcomes: Mapping[str, Sequence[str]],
    options: DataOptions,
    place: Place | None = None,
) -> Model:
    """`place` is where the source is named."""
    if options.in_gauss and (outcomes or options.smoothing):
        raise InputError(
            "in Gauss every variable is a real number, so it takes no outcomes and no `smoothing`"
        )
    columns, selected = (dag.observed, dag.selected) if dag else (None, ())
    if dag:
        outcomes = {variable: labels for variable, labels in outcomes.items() if variable not in dag.latent}
    for variable in sorted(outcomes.keys() & selected):
        if 1 not in map(as_answer, outcomes[variable]):
            raise InputError(f"`{variable}` is selected, so one of its outcomes must be `true`, `yes` or `1`")
    with placed(place) if place else nullcontext():
        data = read_data(
            source,
            columns,
            outcomes,
            options.weight,
            options.drop_missing,
            selected=selected,
            recipe=options.recipe,
            numeric=options.in_gauss,
        )
    if options.in_gauss:
        return fit_gauss(name, dag, data, options.fitted)
    return fit(name, dag, data, options.smoothing, options.fitted, outcomes)


def recipe_of(
    dag: Dag | None, definitions: Sequence[tuple[s.Name, s.Term]], where: s.Term | None
) -> ColumnExpressions | None:
    """The variables to make and the rows to keep. One that nothing uses is refused, as likely misspelt."""
    if not definitions and where is None:
        return None
    require_distinct([name for name, _ in definitions], "a variable made from columns")
    recipe = ColumnExpressions({name.text: term for name, term in definitions}, where)
    for name, _ in definitions:
        if dag and name.text not in recipe.optional:
            require_variables(dag, [name])
        if dag and name.text in dag.latent | dag.selected:
            raise InputError(
                f"`{name.text}` is latent or selected, so the data give it no column", name.place
            )
    return recipe
