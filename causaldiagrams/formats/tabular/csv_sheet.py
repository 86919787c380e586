"""Finding the separator and the header of a CSV file, and reading its columns as text."""

from __future__ import annotations

import csv
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.wording import counted
from causaldiagrams.formats.tabular.cells import clean, fold

ROW_NUMBER_NAMES = frozenset(["#", "id", "index", "no", "no.", "obs", "row", "rowid", "rowname", "rownames"])

_SEPARATORS = ";\t,|"  # on a tie the earlier wins, since commas also occur inside numbers
_LINE = re.compile(r".*\n|.+")
_SEPARATOR_NOTE = re.compile(r'"?sep=(\\t|[^\w"\n])"?[,;\t ]*\n', re.IGNORECASE)  # Excel's
_QUOTED_NAMES = re.compile(r'"[^"\n]*"(?: "[^"\n]*")+\n|"[^"\n]*"\n"[^"\n]*" [^\s,;|]')  # R's `write.table`
_PLAIN_DECIMAL = re.compile(r"-?\d+([.,])(?:\d\d?|\d{4,})")
_SAMPLE_ROWS = 100
_BATCH_CELLS = 2**14  # small enough to stay in the processor's cache

Record = tuple[int, list[str]]  # the line that it starts on, and its cells


class Column(NamedTuple):
    """Row `i` holds `cells[codes[i]]`. The cells are distinct, in order of first appearance."""

    cells: list[str]
    codes: NDArray[np.unsignedinteger]


class Sheet:
    """A table with a header. `expected` are names known to be in the header, which help to find it."""

    def __init__(self, file: str, text: str, expected: Sequence[str]) -> None:
        self.file = file
        self.repeated_header: int | None = None  # the first line that `read` finds to be the header again
        self._text = text
        wanted = {fold(name) for name in expected}
        self._skips_padding = not _QUOTED_NAMES.match(text)  # R leaves two spaces around an empty cell
        self._note = _SEPARATOR_NOTE.match(text)
        self.separator = self._note[1].replace("\\t", "\t") if self._note else self._fitting_separator(wanted)
        sample = self._sample(self.separator)
        self.decimal_mark = _decimal_mark(self.separator, sample)
        self.last_row: list[str] = []
        if not sample:
            next(self._records(self.separator), None)  # an open quote is the likelier cause
            raise InputError("this file has no header and no data", Place(file))
        position = self._header_position(sample, wanted)
        self.header_line, self._header = sample[position]
        self.names = [clean(cell) for cell in self._header[: _extent(self._header)]]
        if self._has_row_names(sample[position:]):
            self.names.insert(0, "")
        elif _may_have_row_numbers(sample[position:]):
            raise InputError(
                "each row has one cell more than the header: a row number first, or an empty cell last",
                Place(file, self.header_line),
                hint="give the header a cell for that column",
            )

    def read(self, positions: Sequence[int]) -> tuple[list[Column], NDArray[np.int64]]:
        """The columns at these positions, and the line of each row."""
        width = len(self.names)
        numbering: list[dict[str, int]] = [defaultdict(count().__next__) for _ in positions]
        parts: list[list[NDArray[np.unsignedinteger]]] = [[] for _ in positions]
        lines = array("q")
        for batch in self._batches(lines):
            for position, code_of, codes in zip(positions, numbering, parts, strict=True):
                codes.append(_compact(list(map(code_of.__getitem__, batch[position::width])), len(code_of)))
        if not lines:
            raise InputError("there is no data below the header", Place(self.file, self.header_line))
        columns = [
            Column(list(cells), np.concatenate(codes)) for cells, codes in zip(numbering, parts, strict=True)
        ]
        return columns, np.array(lines)

    def place(self, line: int, position: int) -> Place:
        """Where the record that starts on `line` has this cell."""
        text, rest = self._text, rf"[^{re.escape(self.separator)}\n]*"
        padding = " *" if self._skips_padding else ""
        cell = re.compile(rf'{padding}((?:"(?:[^"]|"")*+")?{rest}).?')
        first = next(islice(_LINE.finditer(text), line - 1, None)).start()
        start, end = next(islice(cell.finditer(text, first), position, None)).span(1)
        column, length = start - text.rfind("\n", 0, start), len(text[start:end].partition("\n")[0])
        return Place(self.file, line + text.count("\n", first, start), column, max(length, 1))

    def _batches(self, lines: array[int]) -> Iterator[list[str]]:
        """The cells of the data, row after row, noting each row's line in `lines`."""
        width = len(self.names)
        size = max(_BATCH_CELLS, 64 * width)
        batch: list[str] = []
        for line, cells in self._records(self.separator):
            if line <= self.header_line:
                continue
            if cells == self._header:
                self.repeated_header = self.repeated_header or line
            if len(cells) != width and (len(cells) < width or _extent(cells) > width):
                raise self._ragged(line, cells)
            batch += cells if len(cells) == width else cells[:width]
            lines.append(line)
            self.last_row = cells
            if len(batch) >= size:
                yield batch
                batch = []
        yield batch

    def _ragged(self, line: int, cells: list[str]) -> InputError:
        too_long = len(cells) > len(self.names)
        return InputError(
            f"the header on line {self.header_line} has {counted(len(self.names), 'cell')}, "
            f"and this row {len(cells)}",
            Place(self.file, line),
            hint=f"a cell that holds `{self.separator}` needs double quotes around it" if too_long else None,
        )

    def _records(self, separator: str) -> Iterator[Record]:
        """The records that are not empty."""
        lines = map(itemgetter(0), _LINE.finditer(self._text))
        # A last empty line comes back as an empty record, unless an open quote swallows it.
        reader = csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=self._skips_padding)
        line = 1
        held: Record | None = None
        try:
            for cells in reader:
                if held and any(map(str.strip, held[1])):
                    yield held
                held = line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise InputError("a cell is too long", Place(self.file, line), "is a quote left open?") from None
        if held and held[1]:
            raise InputError("a quote in this row is never closed", Place(self.file, held[0]))

    def _sample(self, separator: str) -> list[Record]:
        sample: list[Record] = []
        with suppress(InputError):  # this may be the wrong separator; `read` reports what is wrong
            for line, cells in islice(self._records(separator), _SAMPLE_ROWS):
                if line > 1 or not self._note:
                    sample.append((line, cells))
        return sample

    def _fitting_separator(self, wanted: set[str]) -> str:
        """Spaces also occur inside cells, so they part cells only if the header shows it."""
        if _QUOTED_NAMES.match(self._text):
            return " "
        fitness = {separator: _fitness(self._sample(separator), wanted) for separator in _SEPARATORS}
        best = max(fitness, key=fitness.__getitem__)
        lacks_names = fitness[best][0] < len(wanted)
        return " " if lacks_names and _fitness(self._sample(" "), wanted)[0] == len(wanted) else best

    def _header_position(self, sample: list[Record], wanted: set[str]) -> int:
        """The first row with most of the wanted names that, unlike a title, has a cell over each column."""
        extents = Counter(_extent(cells) for _, cells in sample)
        width = max(extents, key=lambda extent: (extents[extent], extent))

        def merit(position: int) -> tuple[int, bool]:
            cells, below = sample[position][1], sample[position + 1 :]
            filled = len(cells) >= width and all(cell.strip() for cell in cells[1:width])
            is_header = filled or (self._has_row_names(sample[position:]) and _starts_with_data(below))
            return _matches(cells, wanted), is_header

        return max(range(len(sample)), key=merit)

    def _has_row_names(self, records: list[Record]) -> bool:
        """R's `write.table` starts each row with a name of its own, under no cell of the header."""
        names = _extra_first_cells(records)
        if not names or len(set(names)) < len(names):
            return False
        lines = [line[0] for line in islice(_LINE.finditer(self._text), records[-1][0])]
        written = [lines[line - 1] for line, _ in records]
        is_quoted = all(line.startswith('"') for line in written)
        if not any(cells[-1].strip() for _, cells in records[1:]):
            # These may be stray separators, but only R puts quotes around some numbers and not others.
            bare_number = re.compile(re.escape(self.separator) + r"-?\d")
            return is_quoted and all(map(str.isdigit, names)) and any(map(bare_number.search, written))
        if is_quoted or _counts_up(names):
            return True
        # An extra comma may be a decimal one, and under `id` it is the last column that has no name.
        return len(names) > 1 and self.separator != "," and fold(records[0][1][0]) not in ROW_NUMBER_NAMES


def _compact(codes: list[int], distinct: int) -> NDArray[np.unsignedinteger]:
    return np.frombuffer(bytes(codes), np.uint8) if distinct <= 256 else np.array(codes, np.uint32)


def _extent(cells: list[str]) -> int:
    """The number of cells, not counting empty ones at the end."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def _matches(cells: list[str], wanted: set[str]) -> int:
    return len(wanted.intersection(map(fold, set(cells)))) if wanted else 0


def _fitness(sample: list[Record], wanted: set[str]) -> tuple[int, int]:
    """How well a separator suits: it reveals the wanted names, and cuts most rows to one width."""
    if not sample:
        return 0, -1
    width, rows = Counter(len(cells) for _, cells in sample).most_common(1)[0]
    return max(_matches(cells, wanted) for _, cells in sample), rows if width > 1 else 0


def _decimal_mark(separator: str, sample: list[Record]) -> str:
    """A decimal comma goes with semicolons. Beside tabs and the like, the file's other decimals tell."""
    marks = {found[1] for _, cells in sample for cell in cells if (found := _PLAIN_DECIMAL.fullmatch(cell))}
    if separator == ";":
        return "." if marks == {"."} else ","
    return "," if marks == {","} and separator != "," else "."


def _extra_first_cells(records: list[Record]) -> list[str]:
    """The first cell of each row, if each has one cell more than the header."""
    (_, header), *rows = records
    is_wider = header[-1].strip() and all(len(cells) == len(header) + 1 for _, cells in rows)
    return [cells[0] for _, cells in rows] if is_wider else []


def _counts_up(names: list[str]) -> bool:
    return len(names) > 1 and names == [str(number + 1) for number in range(len(names))]


def _may_have_row_numbers(records: list[Record]) -> bool:
    return _counts_up(_extra_first_cells(records)) and fold(records[0][1][0]) not in ROW_NUMBER_NAMES


def _starts_with_data(records: list[Record]) -> bool:
    """Unlike a header, a row of data has a number, or a cell that recurs in its column."""
    columns = zip(*(cells for _, cells in records), strict=False)
    return any(first in rest or re.fullmatch(r"-?[\d.,]+", first) for first, *rest in columns)
