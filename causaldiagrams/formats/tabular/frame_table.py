"""The columns of a pandas data frame, with their own types."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.formats.tabular import cells
from causaldiagrams.formats.tabular.csv_sheet import Column
from causaldiagrams.formats.tabular.data_table import DataTable

if TYPE_CHECKING:
    from pandas import DataFrame

_FRAME = "<data frame>"


class FrameTable(DataTable):
    """Text stays text, and only what pandas calls missing, or an empty string, is missing."""

    def __init__(
        self, frame: DataFrame, named: list[str], every_column: bool, optional: Sequence[str]
    ) -> None:
        frame = frame.to_frame() if frame.ndim == 1 else frame
        if levels := [name for name in frame.index.names if name in named and name not in frame.columns]:
            frame = frame.reset_index(levels)
        super().__init__(Place(_FRAME), [cells.clean(str(name)) for name in frame.columns], named)
        if not len(frame):
            raise InputError("this data frame has no rows", self.header)
        self.lines = np.arange(1, len(frame) + 1)
        self._categories: dict[str, list[str]] = {}
        self._truth_values: set[str] = set()
        self._numeric: set[str] = set()
        for position, name in self.wanted(every_column, optional).items():
            series = frame.iloc[:, position]
            try:
                codes, values = series.factorize()
            except TypeError:
                raise InputError(f"the column `{name}` holds lists or the like", self.header) from None
            labels = list(map(_label, values.to_numpy() if series.dtype.kind in "iuf" else values))
            if (codes < 0).any():
                codes, labels = np.where(codes < 0, len(labels), codes), [*labels, ""]
            self.columns[name] = Column(labels, codes)
            if series.dtype == "category":
                values = series.cat.categories
                self._categories[name] = list(map(_label, values))
            if values.inferred_type == "boolean":
                self._truth_values.add(name)
            if values.inferred_type in ("integer", "floating", "mixed-integer-float", "decimal"):
                self._numeric.add(name)

    def _texts(self, name: str) -> list[str]:
        return self.columns[name].cells

    def _seen_outcomes(self, name: str, texts: list[str]) -> tuple[tuple[str, ...], dict[str, str]]:
        outcome_of = {text: text for text in texts if text}
        if name in self._categories:
            labels = tuple(dict.fromkeys(filter(None, self._categories[name])))
            limits.require(len(labels), limits.OUTCOMES, f"outcomes of `{name}`")
            self.fixed.add(name)
            return labels, outcome_of
        if name in self._truth_values:
            return cells.TRUTH_VALUES, outcome_of
        values = cells.numbers((text for text in sorted(outcome_of) if "," not in text), ".")
        return cells.in_order(values, outcome_of.keys() - values.keys()), outcome_of

    def _listed_outcomes(self, name: str, texts: list[str], listed: Sequence[str]) -> dict[str, str]:
        present = list(filter(None, texts))
        if name in self._numeric:
            return cells.listed_outcomes(present, listed, ".")
        return cells.listed_words(present, listed)


def _label(value: object) -> str:
    if isinstance(value, str):
        return normalize("NFC", value)
    if isinstance(value, bool | np.bool_):
        return cells.TRUTH_VALUES[bool(value)]
    if isinstance(value, float | np.floating | Decimal):
        number = Decimal(str(value))  # the shortest digits that give this float
        return cells.plain(number) if number.is_finite() else str(value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)
