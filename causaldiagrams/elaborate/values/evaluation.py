"""The value of a term that may hold queries, numbers and terms of other models.

Sums and products of weights keep their digits in floating point. A difference may not, so the digits that
cancel are counted, and what has lost too many is worked out exactly. If that is past a limit, there is no
value to show, and the term is refused.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import inf
from typing import NamedTuple

from causaldiagrams.base.errors import InputError, LimitError, did_you_mean, placed
from causaldiagrams.base.numerals import are_short_decimals
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.query import Item
from causaldiagrams.diagram import Diagram, Label, only_box
from causaldiagrams.elaborate.terms.value_boxes import (
    Arithmetic,
    Meaning,
    Numeral,
    Parameter,
    Probing,
    QueryValue,
    TermInModel,
    ValueBox,
    boxes_in,
)
from causaldiagrams.models.model import Category, Model
from causaldiagrams.models.outcomes import as_quantity
from causaldiagrams.models.table import Table
from causaldiagrams.models.term_values import value_in
from causaldiagrams.models.value import Value
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.numeric.weights import Weights
from causaldiagrams.syntax import tree as s

_OPERATIONS: dict[str, Callable[[Value, Value], Table]] = {
    "+": operator.add,
    "-": operator.sub,
    "/": operator.truediv,
    "^": operator.pow,
}
_MOST_LOSS = 1e5  # about ten digits are then left


class Estimate(NamedTuple):
    """`loss` is the factor by which cancellation may have grown the relative error of an entry."""

    value: Value
    loss: float = 1


def evaluate(diagram: Diagram, model: Model | None, exact: bool) -> Value:
    """`model` is None only for a term that `ModelChoice` found to need none."""
    evaluation = _Evaluation()
    with exact_cost.metered():
        exact = exact or _has_parameters(diagram, model)
        value, loss = trampoline(evaluation.estimate(diagram, model, exact))
    if loss > _MOST_LOSS:
        with exact_cost.metered():
            value = evaluation.without_loss(diagram, model).value
    if isinstance(value, Table) and not value.exact:
        value.weights.floats  # noqa: B018  (an overflow is refused here, not where the value is shown)
    return value.noted(evaluation.notes)


@exact_cost.metered()
def estimate(diagram: Diagram, model: Model | None) -> Estimate:
    """The value in floating point, unless it has parameters."""
    return trampoline(_Evaluation().estimate(diagram, model, _has_parameters(diagram, model)))


def _has_parameters(diagram: Diagram, model: Model | None) -> bool:
    """If one model that the term uses has any, no part may be rounded: the result is shown as exact."""
    return any(used.parameters for used in models_used([diagram], model))


def models_used(diagrams: Sequence[Diagram], model: Model | None) -> list[Model]:
    """`model`, and those that the terms name with `in`."""
    meanings = [box.meaning for box in boxes_in(diagrams, in_other_models=True) if isinstance(box, ValueBox)]
    models = [model, *(meaning.model.get() for meaning in meanings if isinstance(meaning, TermInModel))]
    return [used for used in dict.fromkeys(models) if used]


class _Evaluation:
    """Works out each box once, however often a `let` repeats it."""

    def __init__(self) -> None:
        self._known: dict[tuple[Label, Model | None, bool], Estimate] = {}
        self.notes: list[str] = []

    def estimate(self, diagram: Diagram, model: Model | None, exact: bool) -> Recursive[Estimate]:
        given: dict[Label, Value] = {}
        losses: dict[Label, float] = {}
        for box in diagram.boxes:
            if isinstance(box, ValueBox) and box not in given:
                if (box, model, exact) not in self._known:
                    self._known[box, model, exact] = yield self._value_of(box.meaning, model, exact)
                given[box], losses[box] = self._known[box, model, exact]
                if model is None and isinstance(box.meaning, TermInModel):
                    model = box.meaning.model.get()
        loss = max(1, sum(losses.get(box, 0) for box in diagram.boxes))
        if (only := only_box(diagram)) and only in given:
            return Estimate(given[only], loss)
        if not diagram.wire_types and all(box in given for box in diagram.boxes):
            one = Table.of_scalar(Fraction(1), exact)
            return Estimate(reduce(operator.mul, [given[box] for box in diagram.boxes], one), loss)
        assert model
        tables = [value for value in given.values() if isinstance(value, Table)]
        if model.category is Category.REL and not all(map(_is_relation, tables)):
            raise InputError(f"`{model.name}` is in Rel, so its boxes take no weights other than 0 and 1")
        value = value_in(model, diagram, exact, given)
        self.notes += value.notes
        if isinstance(value, Table):
            value = value.because(reason for table in tables for reason in table.reasons)
        if any(map(_may_cancel, tables)):
            unsigned = {box: _unsigned(value) for box, value in given.items()}
            loss *= _cancellation(value, value_in(model, diagram, exact, unsigned))
        return Estimate(value, loss)

    def without_loss(self, diagram: Diagram, model: Model | None) -> Estimate:
        """The exact value, rounded."""
        try:
            value, _ = trampoline(self.estimate(diagram, model, exact=True))
        except LimitError as error:
            raise LimitError(
                f"too many digits cancel for floating point, and in exact arithmetic {error.message}",
                error.place,
                "evaluate the parts that cancel separately",
            ) from None
        return Estimate(value.in_floats())

    def _value_of(self, meaning: Meaning, model: Model | None, exact: bool) -> Recursive[Estimate]:
        if isinstance(meaning, Numeral):
            return Estimate(Table.of_scalar(s.Number(meaning.written, meaning.place).value, exact))
        if isinstance(meaning, TermInModel):
            return (yield from self.estimate(meaning.diagram, meaning.model.get(), exact))
        if isinstance(meaning, Arithmetic):
            return (yield from self._arithmetic(meaning, model, exact))
        assert model
        with placed(meaning.place):
            value = _ask(meaning, model, exact)
        self.notes += value.notes
        if (
            isinstance(meaning, QueryValue)
            and meaning.query.mean
            and isinstance(value, Table)
            and not value.exact
        ):
            return Estimate(value, _loss_of_mean(value, meaning.query.targets[0], model))
        return Estimate(value)

    def _arithmetic(self, meaning: Arithmetic, model: Model | None, exact: bool) -> Recursive[Estimate]:
        sign = meaning.operator
        operands: list[Estimate] = []
        for position, operand in enumerate(meaning.operands):
            is_exponent = sign == "^" and position == 1  # exact, so that rounding cannot make it whole
            found = yield self.estimate(operand, model, exact or is_exponent)
            if found.loss > _MOST_LOSS and sign in "/^" and not exact:
                found = self.without_loss(operand, model)
            operands.append(found)
        (left, left_loss), (right, right_loss) = operands
        with placed(meaning.place):
            result = _OPERATIONS[sign](left, right)
        if result.exact:
            return Estimate(result)
        if sign == "/":
            return Estimate(result, left_loss + right_loss)
        if sign == "^":
            return Estimate(result, left_loss * max(1, _ratio(_size(right), Fraction(1))))
        if result.only_cell is None:  # undefined, so nothing cancels
            return Estimate(result, max(left_loss, right_loss))
        shares = (_ratio(_size(value), _size(result)) * loss for value, loss in operands)
        return Estimate(result, inf if inf in (left_loss, right_loss) else max(1, sum(shares)))


def _is_relation(table: Table) -> bool:
    return all(cell in (0, 1) for row in table.cells() for cell in row)


def _may_cancel(table: Table) -> bool:
    return not table.exact and bool(table.inputs or table.outputs) and bool((table.weights.floats < 0).any())


def _unsigned(value: Value) -> Value:
    if not isinstance(value, Table) or not _may_cancel(value):
        return value
    sizes = Weights.from_floats(abs(value.weights.floats), value.weights.undefined)
    return Table(value.inputs, value.outputs, sizes, exact=False)


def _cancellation(signed: Value, unsigned: Value) -> float:
    """The condition number of the worst cell: the sum of the sizes of its terms, over its own size."""
    if not (isinstance(signed, Table) and isinstance(unsigned, Table)):
        return inf
    cells = unsigned.weights.support
    sizes, totals = abs(signed.weights.floats[cells]), abs(unsigned.weights.floats[cells])
    if (sizes <= totals / 1e100).any():
        return inf
    return float((totals / sizes).max(initial=1))


def _loss_of_mean(means: Table, target: Item, model: Model) -> float:
    """Negative outcomes can cancel positive ones, by at most the largest outcome over the least mean."""
    outcomes = model.outcomes.get(target.variable.name, ()) if target.outcomes is None else ()
    if outcomes and are_short_decimals(outcomes):
        outcomes = min(outcomes, key=float), max(outcomes, key=float)
    quantities = [as_quantity(outcome) or Fraction(0) for outcome in outcomes]
    if min(quantities, default=0) >= 0:
        return 1
    sizes = [abs(cell) for row in means.cells() for cell in row if isinstance(cell, float)]
    return _ratio(max(map(abs, quantities)), Fraction(min(sizes, default=1)))


def _size(scalar: Value) -> Fraction:
    assert isinstance(scalar, Table)
    return abs(scalar.weights.exact.item())  # type: ignore[no-any-return]


def _ratio(above: Fraction, below: Fraction) -> float:
    """In integers, for reducing a long fraction is slow."""
    top, bottom = above.numerator * below.denominator, above.denominator * below.numerator
    if not top:
        return 0
    return top / bottom if top < bottom * 10**100 else inf


def _ask(meaning: QueryValue | Probing | Parameter, model: Model, exact: bool) -> Value:
    if isinstance(meaning, QueryValue):
        return model.answer(meaning.query, exact)
    if isinstance(meaning, Probing):
        from causaldiagrams.instruments.probing import probe

        return probe(model, meaning.choices(model), exact)
    if meaning.written not in model.parameters:
        hint = did_you_mean(meaning.written, model.parameters)
        raise InputError(f"`{model.name}` has no parameter `{meaning.written}`", hint=hint)
    return Table.of_scalar(scalars.parameter(meaning.written))
