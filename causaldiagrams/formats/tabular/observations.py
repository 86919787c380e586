"""Observations from a CSV file or a data frame, as integer-coded columns with exact weights."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from os import PathLike, fspath
from typing import TYPE_CHECKING

import numpy as np

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError
from causaldiagrams.data.sample import Observations
from causaldiagrams.formats.files import read_spreadsheet_text
from causaldiagrams.formats.tabular.cells import TRUTH_VALUES
from causaldiagrams.formats.tabular.csv_table import CsvTable
from causaldiagrams.formats.tabular.data_table import MISSING, DataTable
from causaldiagrams.formats.tabular.frame_table import FrameTable
from causaldiagrams.formats.unread import refuse_unread

if TYPE_CHECKING:
    from pandas import DataFrame


@progress.stage("reading data")
def read_data(
    source: str | PathLike[str] | DataFrame,
    columns: Sequence[str] | None,
    outcomes: Mapping[str, Sequence[str]] | None = None,
    weight: str | None = None,
    drop_missing: bool = False,
    text: str | None = None,
    selected: Collection[str] = (),
) -> Observations:
    """The named columns of a CSV file or a data frame; with `None`, all but the weights and any row numbers.

    A column that is not in `outcomes` has those seen in the rows used, sorted. `text` stands in for the file.
    Those of `columns` that are `selected` need not be there, and are true in every row.
    """
    listed = outcomes or {}
    optional = [name for name in columns or () if name in selected]
    named = [name for name in (listed if columns is None else columns) if name not in selected]
    if weight in named or weight in optional:
        raise InputError(f"`{weight}` cannot be both a variable and the weight")
    if columns is not None and not columns:
        raise InputError("every variable is latent, so there is nothing to read from data")
    wanted = named if weight is None else [*named, weight]
    table: DataTable
    if isinstance(source, str | PathLike):
        file = fspath(source)
        text = read_spreadsheet_text(file) if text is None else text
        try:
            table = CsvTable(file, text, wanted, columns is None, optional)
        except InputError:
            refuse_unread(file)  # a workbook or the like is the likelier cause
            raise
        table.require_one_header(listed)
    elif hasattr(source, "iloc"):
        table = FrameTable(source, wanted, columns is None, optional)
    else:
        raise InputError(f"data is a CSV file or a pandas data frame, not `{type(source).__name__}`")
    for name in optional:
        table.drop_selection(name)
    if columns is None:
        table.drop_row_numbers(weighted=weight is not None)
    variables = [name for name in table.columns if name != weight]
    if not variables:
        raise InputError("there is no column for a variable here", table.header)
    labels, codes = {}, {}
    for name in variables:
        labels[name], codes[name] = table.outcomes(name, listed.get(name))
    weights, denominator = (np.ones_like(table.lines), 1) if weight is None else table.weights(weight)
    coded = codes if weight is None else {**codes, weight: weights}
    used = table.complete_rows(coded, drop_missing)
    lost = {name: gaps for name in coded if (gaps := int(np.count_nonzero(coded[name] == MISSING)))}
    dropped = len(used) - int(used.sum())
    for name in variables if dropped else ():
        codes[name] = codes[name][used]
        if name not in table.fixed:
            seen = np.bincount(codes[name], minlength=len(labels[name])) > 0
            labels[name] = tuple(compress(labels[name], seen))
            codes[name] = (seen.cumsum(dtype=np.int32) - 1)[codes[name]]
    if not weights[used].any():
        cause = "has a missing cell" if dropped == len(used) else "that is used has weight 0"
        raise InputError(f"there is no data: every row {cause}", table.header)
    rows = len(used) - dropped
    for name in optional:
        labels[name], codes[name] = TRUTH_VALUES, np.ones(rows, np.int32)
    return Observations(labels, codes, weights[used], denominator, rows, dropped, table.lines[used], lost)
