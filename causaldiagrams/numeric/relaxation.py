"""Moves weight between arrays of logarithms, keeping their sum, so that each shows what its cells cost.

How much to move is the dual of a linear program, which gives each array a distribution over its cells and
asks only that these agree on each wire (Werner, "A linear programming approach to max-sum problem"). HiGHS
solves it, and need not be trusted: the sum is kept whatever prices it gives.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from highspy import Highs, HighsModelStatus, HighsSolution

from causaldiagrams.base.budget import Budget
from causaldiagrams.numeric.plan import Scope
from causaldiagrams.numeric.simplification import SumProduct
from causaldiagrams.numeric.weights import Array

_FIRST_CELLS, _MORE_CELLS = 100, 10  # of an array that have columns at first, and that may get them at once
_LEAST_GAIN = 1e-6  # of a cell that is worth a column
_PIVOTS_AT_ONCE = 500  # between these, progress is shown and the search can be interrupted


class _Stack(NamedTuple):
    """The arrays of one shape, flat."""

    scopes: list[Scope]
    shape: tuple[int, ...]
    cells: Array
    has_column: Array
    rows: list[Array]  # of the program, for each axis, by array and outcome


class Relaxation:
    """A *choice* is a wire with an outcome. Each has a column, and so has each cell once that would pay.

    A row says that the cells of one array that have a choice add up to that choice's share.
    """

    def __init__(self, whole: SumProduct) -> None:
        self._sizes, wires = whole.sizes, sorted(set[int]().union(*whole.scopes))
        sizes = np.array([whole.sizes[wire] for wire in wires])
        self.wires = np.repeat(wires, sizes)  # of each choice
        firsts = (sizes.cumsum() - sizes).tolist()
        self.starts = dict(zip(wires, firsts, strict=True))  # each wire's first choice
        by_shape, own = defaultdict(list), np.zeros(len(self.wires))
        for scope, array in zip(whole.scopes, whole.arrays, strict=True):
            if scope:
                by_shape[array.shape].append((scope, array.ravel() - array.max()))
            if len(scope) == 1:
                own[self.starts[scope[0]] :][: len(array)] += array
        self._stacks, choices, count = list[_Stack](), list[Array](), 0
        for shape, members in by_shape.items():
            scopes, cells, rows = [scope for scope, _ in members], np.array([flat for _, flat in members]), []
            for axis, size in enumerate(shape):
                firsts = [self.starts[scope[axis]] for scope in scopes]
                choices.append(np.add.outer(firsts, range(size)).ravel())
                rows.append(np.arange(count, count := count + len(cells) * size).reshape(-1, size))
            self._stacks.append(_Stack(scopes, shape, cells, np.zeros(cells.shape, bool), rows))
        self._choices = np.concatenate(choices)  # of each row
        self.uses = np.bincount(self._choices)  # the arrays that have each choice
        self._solver = self._program()
        # The first cells are the best by their own weight and an even part of that of their outcomes.
        for stack in self._stacks:
            self._add_cells(stack, _priced(stack, (own / self.uses)[self._choices]), _FIRST_CELLS, -np.inf)

    def _program(self) -> Highs:
        """A row can also be met at more than any possible outcome costs, so there is always a solution."""
        solver = Highs()  # type: ignore[no-untyped-call]
        count, choices = len(self._choices), len(self.wires)
        solver.silent()
        solver.setOptionValue("presolve", "off")
        solver.setOptionValue("simplex_iteration_limit", _PIVOTS_AT_ONCE)
        zeros, ones, each = np.zeros(count), np.ones(count), np.arange(count)
        solver.addVars(choices, zeros, ones)
        solver.addRows(count, zeros, zeros, count, each, self._choices, -ones)
        solver.addRows(len(self.starts), ones, ones, choices, np.array([*self.starts.values()]), each, ones)
        least = sum(each.cells.min(1, where=each.cells > -np.inf, initial=0).sum() for each in self._stacks)
        solver.addCols(count, ones - least, zeros, ones * np.inf, count, each, each, ones)
        return solver

    def _add_cells(self, stack: _Stack, values: Array, most: int, least: float) -> None:
        """Give columns to the cells of each array whose `values` are greatest, and over `least`."""
        values, most = np.where(stack.has_column, -np.inf, values), min(most, values.shape[1])
        best = values.argpartition(-most, 1)[:, -most:]
        members, ranks = np.nonzero(np.take_along_axis(values, best, 1) > least)
        cells, count = best[members, ranks], len(members)
        stack.has_column[members, cells] = True
        outcomes = np.unravel_index(cells, stack.shape)
        rows = np.stack([each[members, at] for each, at in zip(stack.rows, outcomes, strict=True)], 1).ravel()
        costs, starts = -stack.cells[members, cells], np.arange(count) * len(outcomes)
        self._solver.addCols(
            count, costs, np.zeros(count), np.full(count, np.inf), len(rows), starts, rows, np.ones(len(rows))
        )

    def tightened(self, allowed: Array, budget: Budget) -> tuple[SumProduct, Array]:
        """The sum, but for a constant, over the allowed choices; and the share that each is given."""
        solver, count, columns = self._solver, len(allowed), 0
        solver.changeColsBounds(count, np.arange(count), np.zeros(count), allowed.astype(float))
        while solver.getNumCol() > columns:
            columns = solver.getNumCol()
            solution = self._solved(budget)
            prices = np.array(solution.row_dual[: len(self._choices)])
            for stack in self._stacks:
                if stack.cells.shape[1] > _FIRST_CELLS:
                    budget.spend(stack.cells.size // 50)
                    self._add_cells(stack, _priced(stack, prices), _MORE_CELLS, _LEAST_GAIN)
        # What the prices add to a choice's cells is taken back, evenly from its arrays.
        owed = np.where(allowed, np.bincount(self._choices, prices) / self.uses, np.inf)
        prices -= owed[self._choices]
        scopes = [scope for stack in self._stacks for scope in stack.scopes]
        arrays = [array for each in self._stacks for array in _priced(each, prices).reshape(-1, *each.shape)]
        return SumProduct(scopes, arrays, self._sizes), np.array(solution.col_value[:count])

    def _solved(self, budget: Budget) -> HighsSolution:
        while True:
            self._solver.run()
            pivots = self._solver.getInfo().simplex_iteration_count
            budget.spend(self._solver.getNumNz() * (20 + pivots) // 300)
            if self._solver.getModelStatus() != HighsModelStatus.kIterationLimit:
                return self._solver.getSolution()


def _priced(stack: _Stack, prices: Array) -> Array:
    """The cells, each with the prices of its rows added."""
    paid = np.zeros((len(stack.cells), 1))
    for rows in reversed(stack.rows):
        paid = (prices[rows][:, :, None] + paid[:, None]).reshape(len(paid), -1)
    return stack.cells + paid
