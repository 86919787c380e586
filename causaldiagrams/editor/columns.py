"""Between an editor's columns, in its own units and text, and those of places, in characters of NFC text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from unicodedata import normalize


def column_after(line: str, count: int, units: Callable[[str], int]) -> int:
    """The column that follows `count` of the editor's units."""
    end = bisect_right(range(len(line) + 1), count, key=lambda n: units(line[:n])) - 1
    return _composed_length(line[:end]) + 1


def units_before(line: str, column: int, units: Callable[[str], int]) -> int:
    if line.isascii():
        return min(column - 1, len(line))
    end = bisect_right(range(len(line) + 1), column - 1, key=lambda n: _composed_length(line[:n])) - 1
    return units(line[:end])


def _composed_length(text: str) -> int:
    return len(normalize("NFC", text))
