"""Labelled lines of numbers, written as text for people, CSV, LaTeX and HTML."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.numerals import as_number
from causaldiagrams.base.tex import escape_latex
from causaldiagrams.base.wording import width
from causaldiagrams.numeric import exact_cost, scalars

Cell: TypeAlias = scalars.Scalar | float | None  # None is undefined

UNDEFINED = "undefined"


class Grid(NamedTuple):
    """Lines of labels and then cells, under a header. `omitted` counts the lines left out."""

    header: list[str]
    lines: list[tuple[list[str], list[Cell]]]
    omitted: int = 0


def show_cell(cell: Cell) -> str:
    if cell is None:
        return UNDEFINED
    if isinstance(cell, float):
        rounded = f"{cell + 0.0:.6g}"
        return f"{cell:.15g}" if rounded == "1" else rounded  # what is not certain must not look it
    return scalars.show(cell)


def describe(cell: Cell) -> str:
    """A cell for a message: in full, and with its decimal value if it is a fraction."""
    if isinstance(cell, float):
        return repr(cell)
    text = show_cell(cell)
    if not isinstance(cell, Fraction) or cell.denominator == 1 or not 1e-300 < abs(cell) < 1e300:
        return text
    decimal = repr(float(cell))
    if Fraction(decimal) == cell:
        return decimal
    return f"{text} (about {float(cell):.6g})" if len(text) <= 60 else f"about {decimal}"


@exact_cost.displaying()
def grid_as_text(grid: Grid, notes: Sequence[str] = ()) -> str:
    lines = [grid.header, *([*labels, *map(show_cell, cells)] for labels, cells in grid.lines)]
    return "\n".join([*in_columns(lines), *notes])


def in_columns(rows: Sequence[Sequence[str]], widest: float = math.inf) -> list[str]:
    """A line for each row, padded into columns. An entry past `widest` does not widen its column."""
    columns = zip(*rows, strict=True)
    widths = [max(size for size in map(width, column) if size <= widest) for column in columns]
    return [
        "  ".join(text + " " * (room - width(text)) for text, room in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]


@exact_cost.displaying()
def grid_as_csv(grid: Grid) -> str:
    return csv_text([grid.header, *([*labels, *map(csv_cell, cells)] for labels, cells in grid.lines)])


def csv_cell(cell: Cell) -> str:
    return repr(cell) if isinstance(cell, float) else show_cell(cell)


def csv_text(lines: Iterable[Iterable[str]]) -> str:
    """CSV in which an apostrophe goes before any text that a spreadsheet would run as a formula."""

    def inert(text: str) -> str:
        return "'" + text if re.match(r"\s*[-+=@]|[\t\r]", text) and as_number(text) is None else text

    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(inert, line) for line in lines)
    return buffer.getvalue()


@exact_cost.displaying()
def grid_as_latex(grid: Grid) -> str:
    lines = [[*map(escape_latex, labels), *map(latex_cell, cells)] for labels, cells in grid.lines]
    header = list(map(escape_latex, grid.header))
    head, *body = [" & ".join(line) + r" \\" for line in [header, *lines]]
    return "\n".join([rf"\begin{{tabular}}{{{'l' * len(header)}}}", head, r"\hline", *body, r"\end{tabular}"])


def latex_cell(cell: Cell) -> str:
    if cell is None:
        return UNDEFINED
    if isinstance(cell, float):
        mantissa, _, exponent = show_cell(cell).partition("e")
        return rf"${mantissa} \times 10^{{{int(exponent)}}}$" if exponent else f"${mantissa}$"
    return f"${scalars.latex(cell)}$"


@exact_cost.displaying()
def grid_as_html(grid: Grid, captions: Sequence[str] = ()) -> str:
    from xml.etree import ElementTree

    root = ElementTree.Element("table")
    if captions:
        ElementTree.SubElement(root, "caption").text = "; ".join(captions)
    head, body = ElementTree.SubElement(root, "thead"), ElementTree.SubElement(root, "tbody")
    for parent, (labels, cells) in [(head, (grid.header, [])), *((body, line) for line in grid.lines)]:
        line = ElementTree.SubElement(parent, "tr")
        for label in labels:
            ElementTree.SubElement(line, "th").text = label
        for cell in cells:
            ElementTree.SubElement(line, "td").text = show_cell(cell)
    return ElementTree.tostring(root, encoding="unicode", method="html")
