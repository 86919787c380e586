"""Between an editor's positions, in its own units and text, and places, in characters of the NFC text."""

from __future__ import annotations

import re
from bisect import bisect_right
from unicodedata import normalize

from lsprotocol.types import Position, Range
from pygls.workspace import PositionCodec

from causaldiagrams.base.errors import Place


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
        line = self._lines[index]
        end = bisect_right(range(len(line) + 1), position.character, key=lambda n: self._units(line[:n])) - 1
        return Place(file, index + 1, _composed_length(line[:end]) + 1)

    def _position(self, number: int, column: int) -> Position:
        index = min(number, len(self._lines)) - 1
        line = self._lines[index]
        if line.isascii():
            return Position(index, min(column - 1, len(line)))
        end = bisect_right(range(len(line) + 1), column - 1, key=lambda n: _composed_length(line[:n])) - 1
        return Position(index, self._units(line[:end]))


def _composed_length(text: str) -> int:
    return len(normalize("NFC", text))
