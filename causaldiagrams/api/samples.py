"""A model of data, from the arguments of `fit`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING

from causaldiagrams.api.model import Model
from causaldiagrams.base.errors import NOWHERE, InputError, require_text
from causaldiagrams.causal.dag import Dag
from causaldiagrams.elaborate.modelling.fitted import DataOptions, model_of_data, recipe_of
from causaldiagrams.elaborate.modelling.outcomes import labels_of
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.parser import parse_expression, parse_row_test, tidy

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
    """`sources` gains each text that is parsed, so that an error in it can be shown with a caret."""

    def parsed(parse: Callable[[str, str], s.Term], file: str, text: str) -> s.Term:
        sources[file] = tidy(require_text(text))
        return parse(sources[file], file)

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
    terms = {name: parsed(parse_expression, f"<{name}>", text) for name, text in (variables or {}).items()}
    made = [(s.Name(tidy(require_text(name)), term.place), term) for name, term in terms.items()]
    recipe = recipe_of(dag, made, None if where is None else parsed(parse_row_test, "<where>", where))
    options = DataOptions(weight, Fraction(str(smoothing)), bool(missing), fitted, gauss, recipe)
    return Model.holding(model_of_data("Data", dag, data, listed, options))
