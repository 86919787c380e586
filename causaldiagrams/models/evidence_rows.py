"""One query, answered for each row of a table of evidence."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from math import prod
from unicodedata import normalize

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.wording import counted
from causaldiagrams.causal.query import Item, Query, Variable
from causaldiagrams.models import inference
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import Category, Model
from causaldiagrams.models.outcomes import spell
from causaldiagrams.models.table import Table
from causaldiagrams.numeric.batches import MISSING
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.weights import Array

_NOT_AVAILABLE = {"None", "nan", "<NA>", "NaT", "--"}  # how Python, numpy and pandas print a missing value


def answer_rows(model: Model, query: Query, columns: Iterable[tuple[object, object]]) -> Array:
    """An array with an axis for the rows, and one for each target. `query` is given only interventions."""
    if model.category is Category.GAUSS or model.parameters:
        what = "parameters" if model.parameters else "real variables"
        raise InputError(
            f"`{model.name}` has {what}, so it gives no array of probabilities", hint="use `query`"
        )
    codes = _read_columns(model, query, columns)
    for item in query.targets:
        _require_variable(model, item.variable.name)
    shape = [len(axis.outcomes) for axis in inference.axes_of(model, query.targets)]
    count = len(next(iter(codes.values())))
    limits.require(count * prod(shape), limits.TABLE_CELLS, "cells in one table")
    firsts, numbers = _distinct_rows([*codes.values()])
    codes = {name: column[firsts] for name, column in codes.items()}
    batched = model.answer_rows(query, codes) if count and isinstance(model, FiniteModel) else None
    answers, left = batched or (np.empty((len(firsts), prod(shape))), np.arange(len(firsts)))
    with progress.stage("answering rows", len(left)) as stage:
        for row in left:
            answers[row] = _answer_one(model, query, {name: column[row] for name, column in codes.items()})
            stage.reach(stage.done + 1)
    return answers[numbers].reshape(count, *shape)


def _answer_one(model: Model, query: Query, row: Mapping[str, int]) -> Array | float:
    seen = [Item(Variable(name), (model.outcomes[name][at],)) for name, at in row.items() if at != MISSING]
    try:
        table = model.answer(Query(query.targets, (*seen, *query.conditions)))
    except ImpossibleEvidence:
        return np.nan
    assert isinstance(table, Table)
    return table.array.ravel()


def _distinct_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """One row of each kind, and each row's number among those."""
    rows = np.stack(columns, axis=1)
    whole_rows = rows.view(f"V{rows.itemsize * len(columns)}").ravel()
    return np.unique(whole_rows, return_index=True, return_inverse=True)[1:]


def _read_columns(model: Model, query: Query, columns: Iterable[tuple[object, object]]) -> dict[str, Array]:
    """The position of each cell among its variable's outcomes."""
    for item in query.conditions:
        if item.outcomes is None:
            raise InputError(f"`do` gives no outcome to `{item.variable.name}`")
    codes: dict[str, Array] = {}
    for title, column in columns:
        name = normalize("NFC", str(title))
        _require_variable(model, name)
        if name in codes or any(item.variable.name == name for item in query.conditions):
            raise InputError(f"`{name}` is given twice")
        if not isinstance(column, Collection) or isinstance(column, str | Set | Mapping):
            raise InputError(f"the column `{name}` must be a list of outcomes, not {column!r}")
        codes[name] = _positions(model, name, column.tolist() if hasattr(column, "tolist") else [*column])
    if not codes:
        raise InputError("the evidence has no columns")
    first, *others = codes
    for name in others:
        if len(codes[name]) != len(codes[first]):
            rows = counted(len(codes[name]), "row")
            raise InputError(f"the column `{name}` has {rows}, and `{first}` has {len(codes[first]):,}")
    return codes


def _require_variable(model: Model, name: str) -> None:
    if name not in model.variables:
        raise model.unknown_variable(name)


def _is_missing(cell: object) -> bool:
    return cell == "" if isinstance(cell, str) else str(cell) in _NOT_AVAILABLE


def _positions(model: Model, name: str, cells: list[object]) -> Array:
    try:
        positions = dict.fromkeys(cells, MISSING)
    except TypeError:
        raise InputError(f"each cell of the column `{name}` must be one outcome") from None
    for cell in positions:
        if not _is_missing(cell):
            try:
                positions[cell] = model.outcome(name, spell(cell, model.outcomes[name]))
            except InputError as error:
                row = next(at for at, other in enumerate(cells) if other is cell)
                raise InputError(f"in the row at position {row}, {error.message}", hint=error.hint) from None
    return np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells))
