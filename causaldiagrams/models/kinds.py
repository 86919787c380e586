"""Checking that a matrix obeys the laws of its generator's kind."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import prod

import numpy as np

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import counted
from causaldiagrams.diagram import Kind, Label, Mechanism
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.models.model import Category
from causaldiagrams.models.value import Axis, show_position
from causaldiagrams.numeric import scalars
from causaldiagrams.numeric.scalars import RationalFunction, Scalar, show
from causaldiagrams.numeric.weights import FEW_SUMMANDS, Array, Weights

TOLERANCE = Fraction(1, 1000)  # a row whose sum is this near to 1 is rescaled
_LEAST_SUM, _MOST_SUM = 1 - float(TOLERANCE) + 1e-9, 1 + float(TOLERANCE) - 1e-9  # that floats can vouch for
_MOST_PARENTS = 8  # in a message

_LEAST_KIND = {Category.STOCH: Kind.STOCHASTIC, Category.SET: Kind.DETERMINISTIC}


class KindError(InputError):
    """A generator's value is not of its kind. `row` is the first row at fault, if a row is."""

    def __init__(self, message: str, generator: Label, row: int | None = None) -> None:
        super().__init__(message)
        self.generator, self.row = generator, row


def kind_in(category: Category, generator: Label) -> Kind:
    """The laws that the generator's value must obey."""
    return max(generator.kind, _LEAST_KIND.get(category, Kind.FREE))


def show_generator(generator: Label) -> str:
    """Its name for a message. A long list of parents is left out."""
    if isinstance(generator, Mechanism) and len(generator.dom) > _MOST_PARENTS:
        return f"`[{quote(generator.name)} | ...]`"
    return f"`{show_label(generator, generator.dag) if isinstance(generator, Mechanism) else generator.name}`"


def checked(
    generator: Label, weights: Weights, outcomes: Mapping[str, tuple[str, ...]], category: Category
) -> Weights:
    """`weights`, with its rows rescaled if they must sum to 1."""
    check = _Check(generator, weights, outcomes)
    kind = kind_in(category, generator)
    check.shape()
    if category is Category.REL:
        check.relation(kind)
    else:
        check.sums(kind)
    if kind is Kind.DETERMINISTIC:
        several = weights.support.sum(axis=1) > 1
        check.refuse(several, "has more than one outcome, but must be a function")
    return weights if kind is Kind.FREE or category is Category.REL else weights.rescaled()


class _Check:
    def __init__(self, generator: Label, weights: Weights, outcomes: Mapping[str, tuple[str, ...]]) -> None:
        self.generator, self.weights, self.outcomes = generator, weights, outcomes

    def shape(self) -> None:
        rows = prod([len(self.outcomes[wire]) for wire in self.generator.dom])
        columns = prod([len(self.outcomes[wire]) for wire in self.generator.cod])
        if self.weights.shape != (rows, columns):
            raise KindError(
                f"{show_generator(self.generator)} needs {counted(rows, 'row')} of {columns:,}, "
                f"and has {self.weights.shape[0]:,} of {self.weights.shape[1]:,}",
                self.generator,
            )

    def relation(self, kind: Kind) -> None:
        others = (self.weights.exact != 0) & (self.weights.exact != 1)
        self.refuse(others.sum(axis=1) > 0, "has a weight other than 0 and 1, but is part of a relation")
        if kind is not Kind.FREE:
            self.refuse(self.weights.support.sum(axis=1) == 0, "is empty, but must have an outcome")

    def sums(self, kind: Kind) -> None:
        """No weight is negative, and the rows of a stochastic matrix are near enough to 1."""
        undefined = self.weights.undefined
        for row in self._doubtful_rows(kind):
            cells = self.weights.exact[row]
            if any(isinstance(cell, Fraction) and cell < 0 for cell in cells):
                raise self._error(row, "has a negative weight")
            if kind is not Kind.FREE and (undefined is None or not undefined[row].any()):
                total = scalars.total(cells)
                if isinstance(total, RationalFunction) or abs(total - 1) > TOLERANCE:
                    raise self._error(row, f"sums to {_show_sum(total)}, not 1")

    def _doubtful_rows(self, kind: Kind) -> Iterable[int]:
        """The rows that floating point cannot vouch for."""
        weights = self.weights
        if 1 + weights.unevenness < _MOST_SUM:
            return ()
        try:
            matrix = weights.floats
        except InputError:
            return range(weights.shape[0])
        if np.count_nonzero(np.signbit(matrix)):
            return range(len(matrix))
        if kind is Kind.FREE:
            return ()
        sums = weights.row_sums
        if len(sums) <= FEW_SUMMANDS and all(_LEAST_SUM < total < _MOST_SUM for total in sums.tolist()):
            return ()
        sure = (sums > _LEAST_SUM) & (sums < _MOST_SUM)
        return map(int, np.flatnonzero(~(sure | weights.undefined_rows())))

    def refuse(self, rows: Array, fault: str) -> None:
        if rows.any():
            raise self._error(int(rows.argmax()), fault)

    def _error(self, row: int, fault: str) -> KindError:
        where = show_position([Axis(wire, self.outcomes[wire]) for wire in self.generator.dom], row)
        subject = f"the row of {show_generator(self.generator)}{f' for {where}' if where else ''}"
        return KindError(f"{subject} {fault}", self.generator, row)


def _show_sum(total: Scalar) -> str:
    return f"{float(total):.10g}" if isinstance(total, Fraction) and total < 10**300 else show(total)
