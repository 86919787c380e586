"""A model of data, from the arguments of `fit`."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping, Sequence
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING

from causaldiagrams.api.model import Model
from causaldiagrams.base.errors import NOWHERE, InputError, require_text
from causaldiagrams.causal.dag import Dag
from causaldiagrams.elaborate.modelling.fitted import DataOptions, model_of_data, recipe_of
from causaldiagrams.elaborate.modelling.outcomes import labels_of
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.parser import parse_argument, parse_expression, parse_row_test, tidy

if TYPE_CHECKING:
    from pandas import DataFrame


def read_sample(
    data: str | PathLike[str] | DataFrame,
    dag: Dag | None,
    weight: str | None,
    smoothing: float,
    missing: str | None,
    outcomes: Mapping[str, Sequence[object]] | None,
    fitted: bool,
    gauss: bool,
    where: str | None,
    variables: Mapping[str, str] | None,
    sources: MutableMapping[str, str],
) -> Model:
    """The arguments are those of `Theory.fit`. `sources` gains each text that is parsed."""

    if missing not in (None, "drop"):
        raise InputError(f'`missing` can only be "drop", not {missing!r}')
    if not 0 <= smoothing < float("inf"):
        raise InputError(f"`smoothing` is a count of 0 or more, not {smoothing}")
    listed = {
        name: labels_of([s.Name(str(label), NOWHERE) for label in labels])
        for name, labels in (outcomes or {}).items()
    }
    if dag:
        dag.require(listed)
    made = []
    for name, text in (variables or {}).items():
        term = parse_argument(parse_expression, text, f"<{name}>", sources)
        made.append((s.Name(tidy(require_text(name)), term.place), term))
    test = None if where is None else parse_argument(parse_row_test, where, "<where>", sources)
    recipe = recipe_of(dag, made, test)
    options = DataOptions(weight, Fraction(str(smoothing)), missing == "drop", fitted, gauss, recipe)
    return Model.holding(model_of_data("Data", dag, data, listed, options))
