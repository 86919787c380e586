"""Between places and a browser's offsets, which count UTF-16 units from the start of the text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.columns import column_after, units_before
from causaldiagrams.editor.gaps import Edit
from causaldiagrams.editor.page.messages import TextChange


class Offsets:
    def __init__(self, path: str, text: str) -> None:
        self._path, self._lines = path, text.split("\n")
        self.length = _units(text)
        self._starts = list(accumulate((_units(line) + 1 for line in self._lines[:-1]), initial=0))

    def place(self, offset: int) -> Place:
        index = bisect_right(self._starts, offset) - 1
        column = column_after(self._lines[index], offset - self._starts[index], _units)
        return Place(self._path, index + 1, column)

    def start(self, place: Place) -> int:
        index = min(place.line, len(self._lines)) - 1
        return self._starts[index] + units_before(self._lines[index], place.column, _units)

    def end(self, place: Place) -> int:
        return self.start(place._replace(column=place.column + place.length))

    def change(self, edits: Iterable[Edit], cursor: Place) -> TextChange:
        spans = sorted((self.start(edit.first), self.end(edit.last), edit.text) for edit in edits)
        return {"edits": spans, "cursor": self.start(cursor)}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
