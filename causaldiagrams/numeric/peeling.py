"""Sums out, with no plan, the wires that any good order would take first. Most of a typical query goes so.

Such a wire is in one table, or in two of which one adds at most a wire to the other. These are the rules for
simplicial and almost simplicial vertices (Bodlaender, Koster and van den Eijkhof, "Preprocessing rules for
triangulation of probabilistic networks").
"""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from string import ascii_letters
from typing import Any, TypeAlias

import numpy as np

from causaldiagrams.numeric.plan import Scope
from causaldiagrams.numeric.products import sum_product
from causaldiagrams.numeric.weights import Array

_Table: TypeAlias = tuple[Scope, Array]

_TINY = 500  # cells, up to which a table may grow
_KEPT_CELLS = 2**21  # in all the steps that are kept, each of which counts as `_TINY` more


class Peeler:
    """It keeps each step whose operands are lasting arrays or kept results, and so none with evidence."""

    def __init__(self) -> None:
        self._lasting = {id(None)}
        self._steps: dict[tuple[int, ...], _Table] = {}
        self._room = _KEPT_CELLS

    def rely_on(self, array: Array) -> None:
        """The array has one scope, never changes, and lives as long as this does."""
        self._lasting.add(id(array))

    def _keep(self, key: tuple[int, ...], result: _Table) -> None:
        if result[1].size < self._room:
            self._room -= result[1].size + _TINY
            self._steps[key] = result
            self._lasting.add(id(result[1]))

    def peeled(
        self, scopes: list[Scope], arrays: list[Array], kept: Scope
    ) -> tuple[list[Scope], list[Array]]:
        """An equal sum of floats. The tables that are left keep their order, and vectors come after them."""
        scale, vectors, tables, holders = _sorted_out(scopes, arrays)
        steps, lasting = self._steps, self._lasting
        leaves = [wire for wire, held in holders.items() if len(held) == 1]
        links = [wire for wire, held in holders.items() if len(held) == 2]
        while leaves or links:
            held = holders[wire := (leaves or links).pop()]
            if not held or wire in kept:
                continue
            at, other, vector = held[0], held[-1], vectors.get(wire)
            if len(tables[at][0]) < len(tables[other][0]):
                at, other = other, at
            first, second = tables[at], tables[other]
            key = wire, id(first[1]), id(second[1]), id(vector)
            if not (result := steps.get(key)):
                result = _summed(first, wire, vector) if at == other else _joined(first, second, wire, vector)
                if not result:
                    continue
                if key[3] in lasting and key[1] in lasting and key[2] in lasting:
                    self._keep(key, result)
            if vector is not None:
                del vectors[wire]
            loosened = []
            if at != other:
                del tables[other]
                for each in second[0]:
                    holders[each].remove(other)
                    if each not in first[0]:
                        holders[each].append(at)
                    elif each != wire:
                        loosened.append(each)
            held.clear()
            if len(result[0]) > 1:
                tables[at] = result
            else:
                del tables[at]
                loosened = [wire := result[0][0]]
                vectors[wire] = vectors[wire] * result[1] if wire in vectors else result[1]
                holders[wire].remove(at)
            for wire in loosened:
                if len(holders[wire]) < 3:
                    (leaves if len(holders[wire]) == 1 else links).append(wire)
        return _listed(scale, vectors, tables, holders, kept)


def _sorted_out(
    scopes: list[Scope], arrays: list[Array]
) -> tuple[float, dict[int, Array], dict[int, _Table], dict[int, list[int]]]:
    """The product of the scalars, that of each wire's vectors, the other arrays, and which have each wire."""
    scale, vectors, tables = 1.0, {}, {}
    holders: dict[int, list[int]] = defaultdict(list)
    for at, scope in enumerate(scopes):
        if len(scope) > 1:
            tables[at] = scope, arrays[at]
            for wire in scope:
                holders[wire].append(at)
        elif not scope:
            scale *= arrays[at].item()
        elif scope[0] not in vectors:
            vectors[scope[0]] = arrays[at]
        else:
            vectors[scope[0]] = vectors[scope[0]] * arrays[at]
    return scale, vectors, tables, holders


def _listed(
    scale: float,
    vectors: dict[int, Array],
    tables: dict[int, _Table],
    holders: dict[int, list[int]],
    kept: Scope,
) -> tuple[list[Scope], list[Array]]:
    scopes, arrays = [], []
    for scope, table in tables.values():
        scopes.append(scope)
        arrays.append(table)
    for wire, vector in vectors.items():
        if wire in kept or holders[wire]:
            scopes.append((wire,))
            arrays.append(vector)
        else:
            scale *= sum(vector.tolist())
    if not arrays:
        return [()], [np.array(scale)]
    if scale != 1:
        arrays[-1] = arrays[-1] * scale
    return scopes, arrays


def _summed(first: _Table, wire: int, vector: Array | None) -> _Table:
    """The table, weighted along one wire and summed over it."""
    scope, table = first
    axis = scope.index(wire)
    if vector is None:
        table = np.add.reduce(table, axis)
    elif len(scope) == 2:
        table = table.dot(vector) if axis else vector.dot(table)
    elif wire == scope[-1]:
        table = table.reshape(-1, len(vector)).dot(vector).reshape(table.shape[:-1])
    else:
        moved = [*scope]
        moved[axis] = scope[-2]
        return (*moved[:-2], scope[-1]), vector @ table.swapaxes(axis, -2)
    return scope[:axis] + scope[axis + 1 :], table


def _joined(first: _Table, second: _Table, wire: int, vector: Array | None) -> _Table | None:
    """The product of two tables, weighted and summed over a wire, unless that would be wider or larger."""
    (scope, table), (other_scope, other) = first, second
    new: Scope = ()
    places, cells = [], table.size
    for each in other_scope:
        if each in scope:
            places.append(scope.index(each))
        elif new:
            return None
        else:
            new, cells = (each,), cells * other.shape[len(places)]
            places.append(len(scope))
    axis = scope.index(wire)
    if cells > _TINY and cells // table.shape[axis] > max(table.size, other.size, _TINY):
        return None
    if len(other_scope) == 2 and new:
        matrix = other if other_scope[0] == wire else other.T
        if len(scope) == 2:
            table = table if axis else table.T
            return (scope[1 - axis], *new), (table if vector is None else table * vector).dot(matrix)
        moved = [*scope]
        moved[axis], moved[-1] = scope[-1], new[0]
        return tuple(moved), table.swapaxes(axis, -1) @ (
            matrix if vector is None else matrix * vector[:, None]
        )
    formula, shape = _formula(len(scope), axis, *places)
    if vector is not None:
        other = other * vector[shape]
    return scope[:axis] + scope[axis + 1 :] + new, sum_product([table, other], formula, cells)


@lru_cache(maxsize=4096)
def _formula(axes: int, summed: int, *places: int) -> tuple[str, tuple[Any, ...]]:
    """That for a table and one with these of its axes, and the index that aligns a vector with the latter."""
    second = "".join([ascii_letters[place] for place in places])
    result = ascii_letters[: max(axes, max(places) + 1)].replace(ascii_letters[summed], "")
    return f"{ascii_letters[:axes]},{second}->{result}", (..., *[None] * places[::-1].index(summed))
