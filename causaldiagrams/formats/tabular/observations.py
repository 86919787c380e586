"""Observations from a CSV file or a data frame, as integer-coded columns with exact weights."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from os import PathLike, fspath
from os.path import realpath
from typing import TYPE_CHECKING, Protocol

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError
from causaldiagrams.data.sample import Observations
from causaldiagrams.formats.files import read_spreadsheet_text
from causaldiagrams.formats.tabular.cells import TRUTH_VALUES, fold
from causaldiagrams.formats.tabular.csv_table import CsvTable
from causaldiagrams.formats.tabular.data_table import MISSING, CodedColumn, DataTable, Gaps
from causaldiagrams.formats.tabular.frame_table import FrameTable
from causaldiagrams.formats.unread import refuse_unread
from causaldiagrams.numeric.weights import Array

if TYPE_CHECKING:
    from pandas import DataFrame


class Recipe(Protocol):
    """Variables that are made from columns, and a choice of rows."""

    @property
    def made(self) -> Sequence[str]: ...
    @property
    def required(self) -> Sequence[str]:
        """The names that can only be columns."""

    @property
    def optional(self) -> Sequence[str]:
        """Every name that may be a column."""

    def select(self, table: DataTable) -> Gaps:
        """Keep the rows that are chosen, and those where a missing cell leaves that open."""

    def column(
        self, table: DataTable, name: str, listed: Sequence[str] | None, numeric: bool
    ) -> CodedColumn: ...


@progress.stage("reading data")
def read_data(
    source: str | PathLike[str] | DataFrame,
    columns: Sequence[str] | None,
    outcomes: Mapping[str, Sequence[str]] | None = None,
    weight: str | None = None,
    drop_missing: bool = False,
    selected: Collection[str] = (),
    recipe: Recipe | None = None,
    numeric: bool = False,
) -> Observations:
    """The named columns of a CSV file or a data frame; with `None`, all but the weights and any row numbers.

    A column that is not in `outcomes` has those seen in the rows used, sorted.
    Those of `columns` that are `selected` need not be there, and are true in every row.
    """
    listed, made = outcomes or {}, recipe.made if recipe else ()
    marked = [name for name in columns or () if name in selected]
    unread = {*selected, *made}
    named = [name for name in (listed if columns is None else columns) if name not in unread]
    if weight in (*named, *marked, *made):
        raise InputError(f"`{weight}` cannot be both a variable and the weight")
    if columns is not None and not columns:
        raise InputError("every variable is latent, so there is nothing to read from data")
    wanted = named if weight is None else [*named, weight]
    sources = {fold(name): name for name in recipe.required} if recipe else {}
    wanted = wanted + [sources[key] for key in sorted(sources.keys() - set(map(fold, wanted)))]
    optional = [*marked, *(recipe.optional if recipe else ())]
    table = _opened(source, wanted, columns is None, optional, listed)
    for name in marked:
        table.drop_selection(name)
    if columns is None:
        table.drop_row_numbers(weighted=weight is not None)
    gaps = [recipe.select(table)] if recipe else []
    variables = (table.columns.keys() if columns is None else set(named)) - {weight, *made}
    read = [name for name in table.columns if name in variables]
    coded = {name: table.coded(name, listed.get(name), numeric) for name in read}
    for name in made:
        if recipe and (columns is None or name in columns):
            coded[name] = recipe.column(table, name, listed.get(name), numeric)
    if not coded:
        raise InputError("there is no column for a variable here", table.header)
    gaps += [column.gaps for column in coded.values()]
    weights, denominator = (np.ones_like(table.lines), 1) if weight is None else table.weights(weight)
    missing = _merged(gaps if weight is None else [*gaps, {weight: weights == MISSING}])
    used = table.complete_rows(missing, drop_missing)
    lost = {name: count for name, rows in missing.items() if (count := int(rows.sum()))}
    rows = int(used.sum())
    if not weights[used].any():
        cause = "that is used has weight 0" if rows else "has a missing cell"
        raise InputError(f"there is no data: every row {cause}", table.header)
    labels, codes = {}, {}
    for name, column in coded.items():
        is_whole = rows == len(used)
        labels[name], codes[name] = (column.outcomes, column.codes) if is_whole else _in_rows(column, used)
    for name in marked:
        labels[name], codes[name] = TRUTH_VALUES, np.ones(rows, np.int32)
    origin = realpath(source) if isinstance(source, str | PathLike) else id(source)
    return Observations(
        labels, codes, weights[used], denominator, rows, len(used) - rows, table.lines[used], lost, origin
    )


def _opened(
    source: str | PathLike[str] | DataFrame,
    wanted: list[str],
    every_column: bool,
    optional: Sequence[str],
    listed: Mapping[str, Sequence[str]],
) -> DataTable:
    if not isinstance(source, str | PathLike):
        if not hasattr(source, "iloc"):
            raise InputError(f"data is a CSV file or a pandas data frame, not `{type(source).__name__}`")
        return FrameTable(source, wanted, every_column, optional)
    file = fspath(source)
    text = read_spreadsheet_text(file)
    try:
        table = CsvTable(file, text, wanted, every_column, optional)
    except InputError:
        refuse_unread(file)  # a workbook or the like is the likelier cause
        raise
    table.require_one_header(listed)
    return table


def _merged(gaps: Sequence[Gaps]) -> Gaps:
    merged: dict[str, Array] = {}
    for name, rows in (entry for each in gaps for entry in each.items()):
        merged[name] = merged[name] | rows if name in merged else rows
    return merged


def _in_rows(column: CodedColumn, rows: Array) -> tuple[tuple[str, ...], Array]:
    """The outcomes that are left in these rows, and their codes."""
    codes = column.codes[rows]
    if column.is_fixed:
        return column.outcomes, codes
    seen = np.bincount(codes, minlength=len(column.outcomes)) > 0
    return tuple(compress(column.outcomes, seen)), (seen.cumsum(dtype=np.int32) - 1)[codes]
