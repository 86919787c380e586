"""Reads matrices that are typed in a model: tables, by position or by label, and linear maps in Gauss."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import lcm
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.wording import counted
from causaldiagrams.diagram import Mechanism, Type, show_type
from causaldiagrams.elaborate.modelling.entries import Defined
from causaldiagrams.elaborate.modelling.numbers import is_nested, matrix, rows_of, weight
from causaldiagrams.elaborate.modelling.outcomes import OutcomeIndex, is_wildcard
from causaldiagrams.models.gauss.affine import Affine
from causaldiagrams.models.programs.to_affine import HOW_TO_WRITE
from causaldiagrams.numeric.scalars import Scalar
from causaldiagrams.numeric.weights import Array, Weights
from causaldiagrams.syntax import tree as s

_SHORT_NUMERAL = 30  # one no longer than this, with a short exponent, is within the range of floats


class TypedTable(NamedTuple):
    """A matrix, whose row `i` was typed at `places[sources[i]]`."""

    weights: Weights
    places: Sequence[Place]
    sources: Array


class TableReader:
    """Reads the table of one generator. Its inputs are taken as written, then put in port order."""

    def __init__(
        self, defined: Defined, outcomes: OutcomeIndex, parameters: Collection[str], in_rel: bool
    ) -> None:
        self.defined, self.outcomes, self.parameters, self.in_rel = defined, outcomes, parameters, in_rel
        self.inputs, self.outputs = defined.inputs, defined.generator.cod
        self.height, self.width = outcomes.count(self.inputs), outcomes.count(self.outputs)
        cells = max(self.height, 1) * max(self.width, 1)
        limits.require(cells, limits.TABLE_CELLS, f"cells in the table of `{defined.title}`")

    def by_position(self, weights: s.Weights) -> TypedTable:
        self.outcomes.require_order(self.inputs + self.outputs, weights.place)
        rows = self._rows(weights)
        sources = self._in_port_order(np.arange(self.height))
        items = [item for source in sources.tolist() for item in rows[source].items]
        numerals = [item.text for item in items if isinstance(item, s.Number) and _is_short(item.text)]
        if len(numerals) == len(items):
            table = Weights.from_digits(numerals, self.height, self.width)
        else:
            table = Weights.of([weight(item, self.parameters) for item in items], self.height, self.width)
        return TypedTable(table, [row.place for row in rows], sources)

    def by_label(self, table: s.Rows) -> TypedTable:
        places = [_place(row, table) for row in table.rows]
        rows = [self._result(row.result, place) for row, place in zip(table.rows, places, strict=True)]
        sources = self._in_port_order(first_matches(table, self.inputs, self.outcomes, self.defined.title))
        return TypedTable(_selected(rows, sources, self.width), places, sources)

    def _rows(self, weights: s.Weights) -> Sequence[s.Weights]:
        rows = rows_of(weights)
        is_column = not self.outputs or not self.height  # an effect, or a table with no rows
        if is_column and not is_nested(weights) and len(weights.items) == self.height:
            rows = [s.Weights([item], item.place) for item in weights.items]
        if len(rows) != self.height:
            each = (
                f"one for each outcome of `{show_type(self.inputs)}`" if self.inputs else "having no inputs"
            )
            transposed = len(rows) == self.width and len(rows[0].items) == self.height
            raise InputError(
                f"`{self.defined.title}` needs {counted(self.height, 'row')}, {each}, but has {len(rows):,}",
                weights.place,
                "a row is an input and a column an output, so this looks transposed" if transposed else None,
            )
        for row in rows:
            self._require_width(row)
        return rows

    def _require_width(self, row: s.Weights) -> None:
        if len(row.items) != self.width:
            raise InputError(
                f"this row has {counted(len(row.items), 'weight')}, "
                f"but `{show_type(self.outputs)}` has {counted(self.width, 'outcome')}",
                row.place,
            )

    def _in_port_order(self, sources: Array) -> Array:
        sizes = [len(self.outcomes.labels[wire]) for wire in self.inputs]
        order = sorted(range(len(sizes)), key=self.defined.ports.__getitem__)
        if order == sorted(order):
            return sources
        return sources[_positions(sizes, [range(size) for size in sizes], order)]

    def _result(self, result: s.Weights | s.OutcomeSet | s.Names, place: Place) -> dict[int, Scalar]:
        """The weights of a row, by column."""
        if isinstance(result, s.Weights):
            self.outcomes.require_order(self.outputs, result.place)
            self._require_width(result)
            return {column: weight(item, self.parameters) for column, item in enumerate(result.items)}
        if not isinstance(result, s.OutcomeSet):
            return {column_of(result, self.outputs, self.outcomes, place): Fraction(1)}
        if not self.in_rel:
            raise InputError(
                "a set of outcomes is a row only in Rel", result.place, "give weights, or add `in Rel`"
            )
        return {column_of(names, self.outputs, self.outcomes, place): Fraction(1) for names in result.members}


def linear_map(defined: Defined, value: s.Weights | s.Rows, parameters: Collection[str]) -> list[Affine]:
    """Each output of a matrix in Gauss, in terms of the inputs."""
    generator = defined.generator
    if isinstance(value, s.Rows) or isinstance(generator, Mechanism):
        raise InputError("a real variable has no table of outcomes", value.place, HOW_TO_WRITE)
    rows = matrix(value, parameters) if value.items else []
    if len(rows) != len(generator.dom) or any(len(row) != len(generator.cod) for row in rows):
        shape = f"{counted(len(generator.dom), 'row')} of {counted(len(generator.cod), 'number')}"
        message = (
            f"in Gauss a matrix is a linear map, with a row per input wire: `{defined.title}` needs {shape}"
        )
        raise InputError(message, value.place, HOW_TO_WRITE)
    columns = range(len(generator.cod))
    return [
        Affine({port: row[at] for port, row in enumerate(rows) if row[at]}, Fraction(0)) for at in columns
    ]


def first_matches(table: s.Rows, wires: Type, outcomes: OutcomeIndex, title: str) -> Array:
    """For each outcome of `wires`, the number of the first row of `table` that matches it."""
    sizes = [len(outcomes.labels[wire]) for wire in wires]
    patterns = []
    for row in table.rows:
        _require_one_each(row.patterns, wires, _place(row, table))
        patterns.append(
            [
                range(size) if is_wildcard(name) else [outcomes.position(wire, name)]
                for wire, name, size in zip(wires, row.patterns, sizes, strict=True)
            ]
        )
    sources = np.full(outcomes.count(wires), -1)
    for index, choices in reversed(list(enumerate(patterns))):
        sources[_positions(sizes, choices, range(len(sizes)))] = index
    if (sources < 0).any():
        where = f" for {outcomes.show(wires, int(sources.argmin()))}" if wires else ""
        hint = f"a last row `{', '.join('_' * len(wires)) or '()'} -> ...` takes whatever is left"
        raise InputError(f"`{title}` has no row{where}", table.place, hint)
    return sources


def column_of(names: s.Names, wires: Type, outcomes: OutcomeIndex, place: Place) -> int:
    _require_one_each(names, wires, place)
    column = 0
    for wire, name in zip(wires, names, strict=True):
        column = column * len(outcomes.labels[wire]) + outcomes.position(wire, name)
    return column


def _require_one_each(names: s.Names, wires: Type, place: Place) -> None:
    if len(names) != len(wires):
        raise InputError(
            f"expected {counted(len(wires), 'outcome')} for `{show_type(wires)}`, but found {len(names)}",
            names[0].place if names else place,
        )


def _positions(sizes: Sequence[int], choices: Sequence[Sequence[int]], order: Sequence[int]) -> Array:
    """The rows at which each wire has one of its `choices`, with the last of `order` running fastest."""
    strides = [1] * len(sizes)
    for wire in reversed(range(len(sizes) - 1)):
        strides[wire] = strides[wire + 1] * sizes[wire + 1]
    rows = np.array([sum(strides[wire] * choices[wire][0] for wire in order if len(choices[wire]) == 1)])
    for wire in order:
        if len(choices[wire]) != 1:
            rows = np.add.outer(rows, np.arange(sizes[wire]) * strides[wire]).ravel()
    return rows


def _selected(rows: Sequence[dict[int, Scalar]], sources: Array, width: int) -> Weights:
    """The matrix whose row `i` is `rows[sources[i]]`."""
    if all(list(row.values()) == [1] for row in rows):
        return Weights.from_function(np.array([min(row) for row in rows], int)[sources], width)
    limits.require(len(rows) * width, limits.TABLE_CELLS, "cells in the rows of one table")
    cells = np.zeros((len(rows), width), object)
    for index, row in enumerate(rows):
        cells[index, list(row)] = list(row.values())
    if len(sources) > len(rows) and all(isinstance(cell, int | Fraction) for cell in cells.flat):
        denominator = lcm(*(cell.denominator for cell in cells.flat))
        if denominator * max(1, cells.max(initial=0)) < 2**53:
            return Weights.from_ratios((cells * denominator).astype(np.int64)[sources], denominator)
    return Weights.of(cells[sources], len(sources), width)


def _is_short(numeral: str) -> bool:
    return len(numeral) <= _SHORT_NUMERAL and "e" not in numeral.lower()[:-3]


def _place(row: s.Row, table: s.Rows) -> Place:
    return row.patterns[0].place if row.patterns else table.place
