"""A table as text for people, JSON, CSV, LaTeX and HTML."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Context
from fractions import Fraction
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple
from xml.etree import ElementTree

from causaldiagrams.base.errors import LimitError
from causaldiagrams.base.tex import escape_latex
from causaldiagrams.base.wording import width
from causaldiagrams.models.outcomes import as_number
from causaldiagrams.models.value import show_position
from causaldiagrams.numeric import exact_cost, scalars

if TYPE_CHECKING:
    from causaldiagrams.models.table import Cell, Table

UNDEFINED = "undefined"
_MOST_COLUMNS = 8  # past this, a table has a line for each cell
_MOST_LINES = 2_000  # shown to people; JSON and CSV have every cell


class Grid(NamedTuple):
    """Lines of labels and then cells, under a header. `omitted` counts the lines left out."""

    header: list[str]
    lines: list[tuple[list[str], list[Cell]]]
    omitted: int = 0


def lay_out(table: Table, most_lines: int | None = None, by_cell: bool = False) -> Grid:
    """A line for each row where the table has inputs and few columns, and otherwise a line for each cell."""
    inputs, outputs = table.inputs, table.outputs
    count, columns = table.weights.shape
    rows: Iterable[list[Cell]] = table.corner(most_lines)
    if inputs and outputs and columns <= _MOST_COLUMNS and not by_cell:
        axes, titles = inputs, [show_position(outputs, at) for at in range(columns)]
    else:
        title = "value" if by_cell or not _is_distribution(table) else "probability"
        axes, titles, count = inputs + outputs, [title], count * columns
        rows = ([cell] for row in rows for cell in row)
    labels = map(list, product(*[axis.outcomes for axis in axes]))
    lines = list(islice(zip(labels, rows, strict=True), most_lines))
    return Grid([axis.name for axis in axes] + titles, lines, count - len(lines))


def _is_distribution(table: Table) -> bool:
    """Whether each row that is defined sums to 1."""
    weights = table.weights
    try:
        totals = (weights.exact if weights.parameters else weights.floats).sum(axis=1)[
            ~weights.undefined_rows()
        ]
    except LimitError:
        return False
    return bool(table.outputs) and all(totals == 1 if weights.parameters else abs(totals - 1) < 1e-9)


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
def as_text(table: Table) -> str:
    if not table.inputs and not table.outputs:
        if table.scalar == 0 and table.weights.support.item():  # too small for floating point
            value = table.weights.exact.item()
            return f"{Context(prec=6).divide(value.numerator, value.denominator):e}"
        return "\n".join(_reasons(table)) or show_cell(table.scalar)
    grid = lay_out(table, _MOST_LINES)
    lines = [grid.header, *([*labels, *map(show_cell, cells)] for labels, cells in grid.lines)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    text = [
        "  ".join(entry + " " * (most - width(entry)) for entry, most in zip(line, widths, strict=True))
        for line in lines
    ]
    return "\n".join([*map(str.rstrip, text), *_omission(grid), *_reasons(table)])


def _reasons(table: Table) -> list[str]:
    return [f"{UNDEFINED}: " + "\n  ".join(table.reasons)] if table.reasons else []


def _omission(grid: Grid) -> list[str]:
    return [f"... and {grid.omitted:,} more lines, which JSON and CSV give"] if grid.omitted else []


@exact_cost.displaying()
def as_json(table: Table) -> dict[str, Any]:
    rows: list[Any] = table.rows
    if table.exact:
        rows = [[None if cell is None else scalars.sympy_text(cell) for cell in row] for row in rows]
    return {
        "inputs": [{"name": axis.name, "outcomes": list(axis.outcomes)} for axis in table.inputs],
        "outputs": [{"name": axis.name, "outcomes": list(axis.outcomes)} for axis in table.outputs],
        "rows": rows,
        **({"reasons": list(table.reasons)} if table.reasons else {}),
    }


def as_csv(table: Table) -> str:
    """A line for each cell, with a column for each wire."""
    return grid_as_csv(lay_out(table, by_cell=True))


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


def as_latex(table: Table) -> str:
    if not table.inputs and not table.outputs:
        return _latex_cell(table.scalar)
    return grid_as_latex(lay_out(table))


@exact_cost.displaying()
def grid_as_latex(grid: Grid) -> str:
    lines = [[*map(escape_latex, labels), *map(_latex_cell, cells)] for labels, cells in grid.lines]
    header = list(map(escape_latex, grid.header))
    head, *body = [" & ".join(line) + r" \\" for line in [header, *lines]]
    return "\n".join([rf"\begin{{tabular}}{{{'l' * len(header)}}}", head, r"\hline", *body, r"\end{tabular}"])


def _latex_cell(cell: Cell) -> str:
    if cell is None:
        return UNDEFINED
    if isinstance(cell, float):
        mantissa, _, exponent = show_cell(cell).partition("e")
        return rf"${mantissa} \times 10^{{{int(exponent)}}}$" if exponent else f"${mantissa}$"
    return f"${scalars.latex(cell)}$"


def as_html(table: Table) -> str:
    grid = lay_out(table, _MOST_LINES)
    return grid_as_html(grid, _omission(grid) + _reasons(table))


@exact_cost.displaying()
def grid_as_html(grid: Grid, captions: Sequence[str] = ()) -> str:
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
