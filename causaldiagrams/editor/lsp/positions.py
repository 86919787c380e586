"""Between the positions of the protocol and places."""

from __future__ import annotations

import re

from lsprotocol.types import Position, Range
from pygls.workspace import PositionCodec

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.columns import column_after, units_before


class Lines:
    """A file's text as the editor holds it."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._lines = re.split(r"\r\n?|\n", text)
        self._units = codec.client_num_units

    def start(self, place: Place) -> Position:
        return self._position(place.line, place.column)

    def range(self, first: Place, last: Place | None = None) -> Range:
        last = last or first
        return Range(self.start(first), self._position(last.line, last.column + last.length))

    def place(self, file: str, position: Position) -> Place:
        index = min(position.line, len(self._lines) - 1)
        return Place(file, index + 1, column_after(self._lines[index], position.character, self._units))

    def _position(self, number: int, column: int) -> Position:
        index = min(number, len(self._lines)) - 1
        return Position(index, units_before(self._lines[index], column, self._units))
