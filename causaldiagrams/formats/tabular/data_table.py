"""The wanted columns of a table, from whatever source, as coded outcomes and exact weights."""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place, did_you_mean
from causaldiagrams.base.numerals import ANSWERS
from causaldiagrams.base.wording import listed_names
from causaldiagrams.formats.tabular import cells
from causaldiagrams.formats.tabular.csv_sheet import ROW_NUMBER_NAMES, Column
from causaldiagrams.numeric.weights import Array

MISSING = -1
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")  # as pandas and readr label a column with no name
_SELECTED = re.compile(r"t(rue)?|y(es)?|1([.,]0+)?")
_MANY_ROWS = 20  # this many cells that count up from 0 or 1 are row numbers, whatever their header


Gaps: TypeAlias = Mapping[str, NDArray[np.bool_]]  # the rows in which each column lacks a cell that is needed


class CodedColumn(NamedTuple):
    outcomes: tuple[str, ...]
    codes: NDArray[np.int32]  # the position of each row's outcome, or `MISSING`
    is_fixed: bool  # whether it keeps its outcomes, even those that no row has
    gaps: Gaps


class DataTable(ABC):
    """Columns by name, and the means to say where a fault in them is. `named` must be among `headers`."""

    lines: NDArray[np.int64]
    decimal_mark = "."

    def __init__(self, header: Place, headers: list[str], named: list[str]) -> None:
        self.header, self.headers, self.named = header, headers, named
        self.columns: dict[str, Column] = {}
        self._read_as: dict[str, str] = {}
        self.fixed: set[str] = set()  # columns that keep their outcomes, whether or not a row has each

    def wanted(self, every_column: bool, optional: Sequence[str]) -> dict[int, str]:
        """The name of each column to read, by its position."""
        positions = self._positions(self.named)
        present = set(map(cells.fold, self.headers))
        for name in sorted(optional, key=lambda name: name not in self.headers):
            if cells.fold(name) in present:
                (position,) = self._positions([name])
                self._read_as[name] = positions.setdefault(position, name)
        return self._with_other_columns(positions) if every_column else positions

    def column_for(self, optional: str) -> str | None:
        """The name under which this column was read, if there is such a column."""
        return self._read_as.get(optional)

    def keep(self, rows: NDArray[np.bool_]) -> None:
        """Forget the other rows, and any text that only they have."""
        self.lines = self.lines[rows]
        for name, (texts, codes) in self.columns.items():
            seen, recoded = np.unique(codes[rows], return_inverse=True)
            self.columns[name] = Column([texts[code] for code in seen.tolist()], recoded.astype(np.uint32))

    def drop_selection(self, name: str) -> None:
        """The column of a selected variable, if there is one, may only say that each row was selected."""
        if name not in self.columns:
            return
        texts = self._texts(name)
        for text in texts:
            if not _SELECTED.fullmatch(cells.fold(text)):
                message = f"{f'`{text}`' if text else 'a blank'} is not `true`, though `{name}` is selected"
                hint = "if the data are not only the selected records, take the mark off the DAG"
                raise self._located(cells.CellError(text, message, hint), name, texts)
        del self.columns[name]

    def drop_row_numbers(self, weighted: bool) -> None:
        if len(self.columns) <= (2 if weighted else 1):
            return
        name, column = next(iter(self.columns.items()))
        if name in self.named or len(column.cells) < len(self.lines):
            return
        start = 0 if column.cells[0].strip() == "0" else 1
        counts_up = all(cell.strip() == str(number) for number, cell in enumerate(column.cells, start))
        is_telling = counts_up and len(self.lines) >= _MANY_ROWS and not weighted
        if is_telling or cells.fold(name) in ROW_NUMBER_NAMES:
            del self.columns[name]

    def coded(self, name: str, listed: Sequence[str] | None, numeric: bool = False) -> CodedColumn:
        """If `numeric`, every outcome is a number, and they are in no order."""
        labels, codes = self._numbers(name) if numeric else self._outcomes(name, listed)
        is_fixed = listed is not None or labels == cells.TRUTH_VALUES or name in self.fixed
        return CodedColumn(labels, codes, is_fixed, {name: codes == MISSING})

    def quantities(self, name: str, words: Mapping[str, int] = ANSWERS) -> list[Decimal | None]:
        """The number in each distinct cell of a column, or None if it is missing."""
        texts = self._texts(name)
        try:
            return cells.quantities(name, texts, self.decimal_mark, words)
        except InputError as error:
            raise self._located(error, name, texts) from None

    def _numbers(self, name: str) -> tuple[tuple[str, ...], NDArray[np.int32]]:
        values = self.quantities(name)
        present = np.array([value is not None for value in values])
        recoded = np.where(present, present.cumsum() - 1, MISSING).astype(np.int32)
        return tuple(str(value) for value in values if value is not None), recoded[self.columns[name].codes]

    def _outcomes(self, name: str, listed: Sequence[str] | None) -> tuple[tuple[str, ...], NDArray[np.int32]]:
        column = self.columns[name]
        texts = self._texts(name)
        try:
            if listed is None:
                limits.require(len(texts), limits.OUTCOMES, f"outcomes of `{name}`")
                labels, outcome_of = self._seen_outcomes(name, texts)
            else:
                labels, outcome_of = tuple(listed), self._listed_outcomes(name, texts, listed)
        except InputError as error:
            raise self._located(error, name, texts) from None
        number = {label: position for position, label in enumerate(labels)}
        recoded = [number[outcome_of[text]] if text in outcome_of else MISSING for text in texts]
        return labels, np.array(recoded, np.int32)[column.codes]

    def weights(self, name: str) -> tuple[Array, int]:
        """The numerator of each row's weight, and their common denominator."""
        texts = self._texts(name)
        try:
            ratios = cells.weight_ratios(texts, self.decimal_mark)
            denominator = 1
            for below in {below for _, below in ratios.values()}:
                denominator = math.lcm(denominator, below)
                limits.require(denominator.bit_length() * 3 // 10, limits.DIGITS, "digits in a denominator")
        except InputError as error:
            raise self._located(error, name, texts) from None
        scaled = {text: above * (denominator // below) for text, (above, below) in ratios.items()}
        numerators = [scaled.get(text, MISSING) for text in texts]
        fits = max(numerators) * len(self.lines) < 2**63
        return np.array(numerators, np.int64 if fits else object)[self.columns[name].codes], denominator

    def complete_rows(self, gaps: Gaps, drop_missing: bool) -> NDArray[np.bool_]:
        complete = np.ones(len(self.lines), bool)
        for rows in gaps.values():
            complete &= ~rows
        if drop_missing or complete.all():
            return complete
        row = int(complete.argmin())
        name = next(name for name, rows in gaps.items() if rows[row])
        text = cells.clean(self.columns[name].cells[self.columns[name].codes[row]])
        raise InputError(
            f"the cell for `{name}` is " + (f"`{text}`, a missing value" if text else "blank"),
            self._place(row, name),
            hint='leave out such rows with `missing drop`, `--missing drop` or in Python `missing="drop"`',
        )

    def _positions(self, names: Sequence[str]) -> dict[int, str]:
        headers = self.headers
        by_folded: dict[str, list[int]] = {}
        for position, header in enumerate(headers):
            by_folded.setdefault(cells.fold(header), []).append(position)
        name_at: dict[int, str] = {}
        for name in names:
            alike = by_folded.get(cells.fold(name), [])
            found = [position for position in alike if headers[position] == name] or alike
            if not found:
                hint = did_you_mean(name, headers) or f"the columns are {listed_names(headers)}"
                raise InputError(f"there is no column `{name}`", self.header, hint)
            if len(found) > 1:
                raise InputError(f"more than one column is named `{name}`", self.header)
            if name_at.setdefault(found[0], name) != name:
                raise InputError(
                    f"`{name_at[found[0]]}` and `{name}` have only one column between them", self.header
                )
        return name_at

    def _with_other_columns(self, name_at: dict[int, str]) -> dict[int, str]:
        every = {
            position: name_at.get(position, header)
            for position, header in enumerate(self.headers)
            if position in name_at or not _UNNAMED.fullmatch(header)
        }
        for name, count in Counter(every.values()).items():
            if count > 1:
                raise InputError(f"more than one column is named `{name}`", self.header)
        return every

    @abstractmethod
    def _texts(self, name: str) -> list[str]:
        """The distinct cells of a column."""

    @abstractmethod
    def _seen_outcomes(self, name: str, texts: list[str]) -> tuple[tuple[str, ...], dict[str, str]]:
        """The outcomes in order, and that of each text that is not missing."""

    @abstractmethod
    def _listed_outcomes(self, name: str, texts: list[str], listed: Sequence[str]) -> dict[str, str]:
        """The outcome of each text that is not missing."""

    def _located(self, error: InputError, name: str, texts: list[str]) -> InputError:
        if not isinstance(error, cells.CellError):
            return error.at(self.header)
        row = int((self.columns[name].codes == texts.index(error.text)).argmax())
        return InputError(f"in the column `{name}`, {error.message}", self._place(row, name), error.hint)

    def _place(self, row: int, name: str) -> Place:
        """Where a row has its cell of this column."""
        return Place(self.header.file, int(self.lines[row]))
