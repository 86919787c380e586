"""`assert` of an equality or an inequality between values. A near call is made in exact arithmetic."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import numpy as np

from causaldiagrams.base.errors import InputError, LimitError, placed
from causaldiagrams.base.numerals import ORDERS
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.wording import counted
from causaldiagrams.diagram import Diagram
from causaldiagrams.elaborate.modelling import numbers
from causaldiagrams.elaborate.values.evaluation import Estimate, estimate, evaluate, models_used
from causaldiagrams.models.finding import Finding, Qualified
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.grids import describe
from causaldiagrams.models.model import Category, Model
from causaldiagrams.models.parameters.ranges import Range
from causaldiagrams.models.table import Table
from causaldiagrams.models.term_values import UNDERFLOW
from causaldiagrams.models.value import Difference, Value
from causaldiagrams.numeric.weights import Weights
from causaldiagrams.syntax import tree as s

_FEW_VARIABLES = 30  # so few that exact arithmetic is quick, and its fractions make the better message
_ROUNDING = 1e-9  # far above the relative error of a sum of products of weights


def compare(
    sides: Sequence[Diagram | s.Weights],
    sign: str,
    tolerance: Fraction,
    model: Model | None,
    parameters: Collection[str],
) -> Finding:
    if model and len(model.variables) > _FEW_VARIABLES and model.category is not Category.GAUSS:
        with suppress(LimitError):
            if (finding := _screened(sides, sign, tolerance, model, parameters)) is not None:
                return finding
    values = [side if isinstance(side, s.Weights) else evaluate(side, model, exact=True) for side in sides]
    left, right = _filled_in(values, parameters)
    finding = _compared(left, sign, right, tolerance, sides, model)
    if not (left.exact and right.exact) and not tolerance and _differ_by_rounding(left, right):
        finding = Finding(None, "the sides agree but for rounding; to accept that, add `within 1e-9`")
    notes = dict.fromkeys(left.notes + right.notes)
    return Qualified(finding.holds, "; ".join([finding.reason, *notes])) if notes else finding


def _differ_by_rounding(left: Value, right: Value) -> bool:
    """Regressions are worked out in floating point, so a near call cannot be made exactly."""
    rounded = right if left.exact else left
    assert isinstance(rounded, Table | Gaussian)
    margin = _ROUNDING * float(np.nan_to_num(abs(rounded.array)).max(initial=0))
    return bool(left.difference(right)) and not left.difference(right, margin)


def _compared(
    left: Value,
    sign: str,
    right: Value,
    tolerance: Fraction,
    sides: Sequence[Diagram | s.Weights],
    model: Model | None,
) -> Finding:
    if sign in ORDERS:
        assert isinstance(left, Table) and isinstance(right, Table)
        return _order(left, sign, right)
    difference = left.difference(right, tolerance)
    if difference:
        models = models_used([side for side in sides if isinstance(side, Diagram)], model)
        valid = models[0].range if len(models) == 1 else Range(*(used.bounded for used in models))
        difference = valid.located(difference)
    return _equality(difference, tolerance)


def _screened(
    sides: Sequence[Diagram | s.Weights],
    sign: str,
    tolerance: Fraction,
    model: Model,
    parameters: Collection[str],
) -> Finding | None:
    """The finding in floating point, unless rounding could change it."""
    if model.parameters:
        return None
    found = [side if isinstance(side, s.Weights) else estimate(side, model) for side in sides]
    loss = max(side.loss for side in found if isinstance(side, Estimate))
    left, right = _filled_in(
        [side.value if isinstance(side, Estimate) else side for side in found], parameters
    )
    if loss * _ROUNDING > 1 or not (isinstance(left, Table) and isinstance(right, Table)):
        return None
    if left.weights.parameters or right.weights.parameters:
        return None
    largest = max(float(abs(table.weights.floats).max(initial=0)) for table in (left, right))
    margin = Fraction(largest + UNDERFLOW) * Fraction(loss * _ROUNDING)
    if sign in ORDERS:
        return _order(left, sign, right) if left.difference(right, margin) else None
    loose = _equality(left.difference(right, tolerance + margin), tolerance + margin)
    if loose.holds is False:
        return loose
    surely_holds = loose and tolerance > margin and not left.difference(right, tolerance - margin)
    return loose if surely_holds else None


def _filled_in(sides: Sequence[Value | s.Weights], parameters: Collection[str]) -> list[Value]:
    """A matrix takes its wires from the other side."""
    like = next(side for side in sides if isinstance(side, Value))
    return [side if isinstance(side, Value) else _matrix(side, like, parameters) for side in sides]


def _equality(difference: Difference | None, tolerance: Fraction) -> Finding:
    if difference:
        return difference.as_finding()
    return Finding(True, "the sides agree within the tolerance" if tolerance else "the sides are equal")


def _order(left: Table, sign: str, right: Table) -> Finding:
    gap = (left - right).only_cell
    sides = f"the left is {describe(left.only_cell)} and the right is {describe(right.only_cell)}"
    if isinstance(gap, Fraction | int | float):
        return Finding(ORDERS[sign](gap, 0), sides)
    if gap is None:
        return Finding(None, "; ".join(dict.fromkeys([sides, *left.reasons, *right.reasons])))
    return Finding(None, f"{sides}; an order is decided only between numbers")


def _matrix(written: s.Weights, like: Value, parameters: Collection[str]) -> Value:
    arithmetic = trampoline(_as_arithmetic(written))
    assert isinstance(arithmetic, s.Weights)
    rows = numbers.matrix(arithmetic, parameters)
    if isinstance(like, Gaussian):
        with placed(written.place):
            return like.with_numbers(rows)
    assert isinstance(like, Table)
    shape = len(rows), len(rows[0]) if rows else 0
    height, width = like.weights.shape
    is_column = not numbers.is_nested(arithmetic) and width == 1 and shape == (1, height)
    if shape != (height, width) and not is_column:
        raise InputError(
            f"the other side has {counted(height, 'row')} of {width}, "
            f"but this has {counted(shape[0], 'row')} of {shape[1]}",
            written.place,
            "a matrix has a row per input and a column per output",
        )
    cells = [cell for row in rows for cell in row]
    return Table(like.inputs, like.outputs, Weights.of(cells, height, width), exact=True)


def _as_arithmetic(term: s.Term) -> Recursive[s.Term]:
    """Inside a matrix, `*` multiplies and `[p, q]` is a row."""
    if isinstance(term, s.Bracket) and not term.bar and not term.dag:
        return s.Weights(term.targets, term.place)
    if isinstance(term, s.Number | s.Name):
        return term
    match term:
        case s.Weights(written) | s.Tensor(written) | s.Operation(_, written):
            pass
        case _:
            raise InputError("a matrix holds only numbers, parameters and arithmetic", term.place)
    parts: list[s.Term] = []
    for part in written:
        parts.append((yield _as_arithmetic(part)))
    if isinstance(term, s.Tensor):
        return reduce(lambda left, right: s.Operation("*", [left, right], term.place), parts)
    return s.Weights(parts, term.place) if isinstance(term, s.Weights) else term._replace(operands=parts)
