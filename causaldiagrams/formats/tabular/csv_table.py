"""The columns of a CSV file, where the text alone says what each cell is."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.formats.tabular import cells
from causaldiagrams.formats.tabular.csv_sheet import Column, Sheet
from causaldiagrams.formats.tabular.data_table import DataTable

_TOTALS = re.compile(r"(grand )?total(s|e| général| general)?:?|totaal|sum(me)?|gesamt(ergebnis)?")


class CsvTable(DataTable):
    def __init__(
        self, file: str, text: str, named: list[str], every_column: bool, optional: Sequence[str]
    ) -> None:
        self.sheet = Sheet(file, text, named)
        self.decimal_mark = self.sheet.decimal_mark
        super().__init__(Place(file, self.sheet.header_line), self.sheet.names, named)
        name_at = self.wanted(every_column, optional)
        columns, self.lines = self.sheet.read(list(name_at))
        self._position = {name: position for position, name in name_at.items()}
        self.columns = dict(zip(name_at.values(), columns, strict=True))
        label = cells.clean(self.sheet.last_row[0])
        if 0 not in name_at and _TOTALS.fullmatch(cells.fold(label)):
            (first,), _ = self.sheet.read([0])
            if _ends_alone(first):
                place = self.sheet.place(int(self.lines[-1]), 0)
                raise InputError(f"`{label}` looks like a row of totals", place, "delete the row")

    def require_one_header(self, listed: Mapping[str, Sequence[str]]) -> None:
        """Unless outcomes are listed, nothing else would tell a header from a row of data."""
        hint = "if it is as it should be, list the outcomes"
        if self.columns and not self.named and all(map(self._looks_like_data, self.columns)):
            raise InputError("this row looks like data; the columns need a header", self.header, hint)
        if self.sheet.repeated_header and not listed:
            raise InputError(
                "this row repeats the header", Place(self.sheet.file, self.sheet.repeated_header), hint
            )

    def _place(self, row: int, name: str) -> Place:
        return self.sheet.place(int(self.lines[row]), self._position[name])

    def _looks_like_data(self, name: str) -> bool:
        return name in self.columns[name].cells or bool(re.fullmatch(r"[-+]?[\d.,]+", name))

    def _texts(self, name: str) -> list[str]:
        column = self.columns[name]
        for code, cell in enumerate(column.cells):
            if "\n" in cell and "\n" in cell.strip():
                place = self._place(int((column.codes == code).argmax()), name)
                raise InputError(f"the cell for `{name}` holds a line break", place, "is a quote left open?")
        return list(map(cells.clean, column.cells))

    def _seen_outcomes(self, name: str, texts: list[str]) -> tuple[tuple[str, ...], dict[str, str]]:
        column = self.columns[name]
        last = texts[column.codes[-1]]
        if _TOTALS.fullmatch(cells.fold(last)) and _ends_alone(column):
            hint = "delete the row, or list the outcomes if this is one"
            raise cells.CellError(last, f"`{last}` looks like a row of totals", hint)
        commonest_first = [texts[i] for i in np.argsort(-np.bincount(column.codes), kind="stable")]
        return cells.seen_outcomes(commonest_first, self.decimal_mark)

    def _listed_outcomes(self, name: str, texts: list[str], listed: Sequence[str]) -> dict[str, str]:
        return cells.listed_outcomes(texts, listed, self.decimal_mark)


def _ends_alone(column: Column) -> bool:
    return bool(np.count_nonzero(column.codes == column.codes[-1]) == 1)
