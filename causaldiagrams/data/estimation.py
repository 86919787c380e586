"""Plug-in estimation: a query is answered by putting a sample's frequencies into its formula."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from math import prod
from typing import cast

import numpy as np

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.factors import (
    Probability,
    Product,
    Setting,
    SignedSum,
    Simple,
    Sum,
    Weight,
    Wire,
    Wired,
    Zero,
    bottom_up,
    flattened,
    variable_of,
)
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.query import Item, Query, Variable, names
from causaldiagrams.data import positivity
from causaldiagrams.data.sample import Sample
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.models import inference
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import NOTHING_GIVEN, Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Value
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.weights import Array, Weights

_REPEATED = -1  # in place of a binder
_ROUNDING = 1e-13  # a difference that is this small beside its terms is taken for 0
_DENSE_CELLS = 100_000  # a larger table of frequencies is summed from the rows, where it can be
_MOST_WEIGHT = 10**100  # which needs weights, and their reciprocals, within the range of floats


class EstimatedModel(Model):
    """A model of a sample that holds no tables: each query counts just the ones that its formula needs."""

    def __init__(self, name: str, dag: Dag | None, sample: Sample, smoothing: Fraction = Fraction(0)) -> None:
        super().__init__(name, dag, sample.outcomes)
        self.sample, self.smoothing = sample, smoothing

    @abstractmethod
    def formula(self, query: Query) -> Formula:
        """The formula that answers a query."""

    def added_count(self, head: Sequence[str], given: Sequence[str]) -> Fraction:
        """What smoothing adds to each cell of the table of `P(head | given)`."""
        return self.smoothing

    @property
    def variables(self) -> Sequence[str]:
        return tuple(self.outcomes)

    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Table:
        return FiniteModel(self.name, None, self.outcomes, {}).evaluate(diagram, exact, given)

    def answer(self, query: Query, exact: bool = False) -> Table:
        targets, conditions, _ = self.with_points(query)
        formula = self.formula(Query(targets, conditions))
        inputs, outputs = inference.axes_of(self, conditions), inference.axes_of(self, query.targets)
        impossible = self._impossible_rows(conditions, exact)
        if impossible is None:
            impossible = self._contradictory_rows(conditions, [axis.name for axis in inputs])
        if impossible.all():
            raise inference.impossible(self, query.conditions)
        estimate = FormulaEstimate(self, formula, exact)
        weights = estimate.weights(formula.wires(conditions), formula.wires(targets))
        table = Table(inputs, outputs, weights.except_for(impossible), exact)
        return (inference.mean(table) if query.mean else table).because(estimate.reasons())

    def with_points(self, query: Query) -> Query:
        """The same query, with each event that allows just one outcome written as that outcome."""
        return Query(self._with_points(query.targets), self._with_points(query.conditions), query.mean)

    def _with_points(self, items: Sequence[Item]) -> tuple[Item, ...]:
        """Rewrite `X != a` as `X = b` where `b` is the only other outcome, since more is identifiable."""
        rewritten = []
        for item in items:
            labels = self.outcomes.get(item.variable.name)
            is_checked_later = item.outcomes is None or (item.intervened and (item.negated or item.bound))
            if labels and not is_checked_later and len(event := self.event(item)) == 1:
                item = item._replace(outcomes=(labels[event[0]],), negated=False, bound=None)
            rewritten.append(item)
        return tuple(rewritten)

    def _impossible_rows(self, conditions: Sequence[Item], exact: bool) -> Array | None:
        """Where the evidence is known to have probability zero. A formula may have cancelled that factor."""
        seen = tuple(
            item for item in conditions if not item.intervened and item.variable.name in self.outcomes
        )
        if not seen:
            return None
        try:
            formula = self.formula(Query(seen, tuple(item for item in conditions if item.intervened)))
        except Unanswerable:
            return None
        return FormulaEstimate(self, formula, exact).weights(formula.wires(conditions), ()).zeros()

    def _contradictory_rows(self, conditions: Sequence[Item], rows: Sequence[str]) -> Array:
        """Where two conditions on one variable cannot both hold."""
        events = [
            Factor([item.variable.name], self.indicator(item, range(self.sample.sizes[item.variable.name])))
            for item in conditions
            if item.variable.name in self.outcomes
        ]
        return ~contract(events, self.sample.sizes, rows, [], exact=False).support

    def indicator(self, item: Item, positions: Sequence[int]) -> Weights:
        """A column that says whether an entry of a query allows each of these outcomes."""
        return Weights.from_ratios(np.isin(positions, self.event(item))[:, None].astype(int), 1)


def _always_together(formula: Formula) -> Iterable[list[str]]:
    """The summed variables, grouped so that no part of the formula tells those of a group apart."""
    roles: dict[str, list[tuple[int, bool]]] = {}
    for number, factor in enumerate(bottom_up(formula.factors)):
        for name in factor.free:
            roles.setdefault(name, []).append((number, name in factor.head))
    query = formula.effect.query
    groups: dict[Hashable, list[str]] = {}
    for name in sorted(roles.keys() - names(query.targets + query.conditions)):
        groups.setdefault(tuple(roles[name]), []).append(name)
    return groups.values()


class FormulaEstimate:
    """Evaluates a formula. A fixed variable is a wire with one outcome, so no table has an axis for it."""

    def __init__(
        self, model: EstimatedModel, formula: Formula, exact: bool, sample: Sample | None = None
    ) -> None:
        self.model, self.formula, self.exact = model, formula, exact
        self.factors, self.sample = formula.factors, sample or model.sample
        for group in _always_together(formula):
            if len(group) > 1 and self.sample.cells(group) > len(self.sample.weights):
                self.sample = self.sample.lumped(group)
        self._known: dict[Hashable, Weights] = {}
        outcomes = formula.effect.fixed.items()
        self.fixed = {
            name: model.outcome(variable_of(name), text)
            for name, text in outcomes
            if variable_of(name) in model.outcomes
        }

    def reasons(self) -> Iterator[str]:
        """Why some cells are undefined."""
        formula, model = self.formula, self.model
        factors = bottom_up(formula.factors)
        bound = {name for factor in factors if isinstance(factor, Sum) for name in factor.bound}
        conditions = [
            formula.ordered(factor.given)
            for factor in factors
            if isinstance(factor, Probability) and not model.added_count([*factor.head], [*factor.given])
        ]
        conditions.append(formula.ordered(formula.effect.given & model.outcomes.keys()))
        fixed = {name: code for name, code in self.fixed.items() if name not in bound}
        yield from positivity.reasons(model.sample, conditions, formula.effect.intervened, fixed)

    def weights(self, rows: Sequence[str], columns: Sequence[str]) -> Weights:
        fixed = self.fixed
        factors = trampoline(self._factors(self.factors, fixed))
        # A variable that is both fixed and a wire still has an axis, with all its weight on that outcome.
        inputs, outputs = (
            [Wire(name, _REPEATED * (name in fixed)) for name in side] for side in (rows, columns)
        )
        for name in sorted(fixed.keys() & {*rows, *columns}):
            point = Weights.from_function([fixed[name]], self._size(name))
            factors.append(Factor([Wire(name, _REPEATED)], point))
        return self._contract(factors, fixed, inputs, outputs)

    def _factors(self, product: Product, fixed: Mapping[str, int]) -> Recursive[list[Factor]]:
        factors = []
        large: list[tuple[Probability, dict[str, Wire], dict[str, int]]] = []
        for factor, wires in self._parts(product):
            given, head = sorted(factor.free - factor.head), sorted(factor.head)
            at = {name: fixed[name] for name in given + head if name in fixed and not wires[name].binder}
            if isinstance(factor, Probability) and self._is_large(factor.free - at.keys()):
                large.append((factor, wires, at))
                continue
            key = factor, *at
            if key not in self._known:
                self._known[key] = yield self._table(factor, head, given, at)
            factors.append(Factor([wires[name] for name in given + head], self._known[key]))
        while large:
            probability, wires, at = large.pop()
            later: set[Hashable] = {wire for _, others, _ in large for wire in others.values()}
            factors = self._with_large(factors, probability, wires, at, later)
        return factors

    def _parts(self, product: Product) -> Iterable[Wired]:
        return flattened(product)

    def _added_count(self, head: list[str], given: list[str]) -> Fraction:
        return self.model.added_count(head, given)

    def _is_large(self, variables: Iterable[str]) -> bool:
        cells = prod(self.sample.sizes[name] for name in variables)
        return cells > _DENSE_CELLS and int(self.sample.weights.sum()) < _MOST_WEIGHT

    def _with_large(
        self,
        factors: list[Factor],
        probability: Probability,
        wires: Mapping[str, Wire],
        fixed: Mapping[str, int],
        needed: set[Hashable],
    ) -> list[Factor]:
        """The product with one more factor, whose whole table is never made.

        A condition is summed out, row by row, if the other factors that have it have only conditions.
        """
        sample, given, head = self.sample, sorted(probability.given), sorted(probability.head)
        smoothing, conditions = self.model.added_count(head, given), [wires[name] for name in given]
        needed = needed.union(*[each.wires for each in factors if not {*each.wires} <= {*conditions}])
        summed = {wire for wire in conditions if wire.binder} - needed
        if not summed:
            whole = sample.frequencies(head, given, fixed, smoothing)
            return [*factors, Factor([wires[name] for name in given + head], whole)]
        absorbed = [each for each in factors if not summed.isdisjoint(each.wires)]
        absorbed.append(Factor(conditions, sample.reciprocals(head, given, fixed, smoothing)))
        scales = self._contract(absorbed, fixed, conditions, [])
        kept = [name for name in given if wires[name] not in summed]
        totals = self._contract([Factor(conditions, scales)], fixed, [wires[name] for name in kept], [])
        each_scale, each_total = (each.exact if self.exact else each.floats for each in (scales, totals))
        cells = sample.scaled_counts(kept + head, fixed, given, each_scale.ravel()).reshape(
            len(each_total), -1
        )
        if smoothing:
            added = smoothing * sample.denominator
            places = sample.multiplicities([name for name in head if name not in fixed], cells.dtype)
            cells += each_total * places * (added if self.exact else float(added))
        table = Weights.of(cells, *cells.shape) if self.exact else Weights.from_floats(cells)
        mixed = Factor([wires[name] for name in kept + head], table.except_for(totals.undefined))
        return [*[each for each in factors if summed.isdisjoint(each.wires)], mixed]

    def _table(
        self,
        factor: Simple,
        head: list[str],
        given: list[str],
        fixed: Mapping[str, int],
    ) -> Recursive[Weights]:
        model = self.model
        if isinstance(factor, Probability):
            return self.sample.frequencies(head, given, fixed, self._added_count(head, given))
        if isinstance(factor, Setting | Weight) and len(factor.free) == 2:  # two wires are equal
            size = self._size(given[0])
            return Weights.from_function(range(size), size)
        if isinstance(factor, Setting):
            position = model.outcome(factor.variable, factor.outcome)
            return Weights.from_function([position], self._size(factor.variable))
        if isinstance(factor, Weight):
            (name,) = given
            item = factor.item._replace(variable=Variable(variable_of(name)))
            return self._weight(item, [fixed[name]] if fixed else range(self._size(name)))
        rows, columns = list(map(Wire, given)), list(map(Wire, head))
        if isinstance(factor, Zero):
            cells = prod(self._size(name) for name in head if name not in fixed)
            return Weights.from_ratios(np.zeros((1, cells), int), 1)
        if isinstance(factor, SignedSum):
            terms = []
            for sign, term in factor.terms:
                terms.append((sign, self._contract((yield self._factors(term, fixed)), fixed, rows, columns)))
            return _total(terms, self.exact)
        above = yield self._factors(factor.numerator, fixed)
        below = yield self._factors(factor.divisor, fixed)
        scale = self._contract(below, fixed, rows, []).reciprocal()
        # Elsewhere 0 times undefined is 0, but 0 over 0 is not.
        return self._contract([*above, Factor(rows, scale)], fixed, rows, columns).except_for(scale.undefined)

    def _weight(self, item: Item, positions: Sequence[int]) -> Weights:
        return self.model.indicator(item, positions)

    def _size(self, name: str) -> int:
        return self.sample.sizes[variable_of(name)]

    def _contract(
        self, factors: list[Factor], fixed: Mapping[str, int], rows: list[Wire], columns: list[Wire]
    ) -> Weights:
        wires = chain(rows, columns, *[factor.wires for factor in factors])
        sizes = {
            wire: 1 if wire.variable in fixed and not wire.binder else self._size(wire.variable)
            for wire in cast(Iterable[Wire], wires)
        }
        return contract(factors, sizes, rows, columns, self.exact)


def _total(terms: Sequence[tuple[int, Weights]], exact: bool) -> Weights:
    """Each is added or subtracted. A cell is undefined if it is so in any."""
    undefined = np.isnan(sum(term.floats_or_nan() for _, term in terms))
    if exact:
        cells = np.sum([sign * term.exact for sign, term in terms], 0)
        return Weights.of(cells, *cells.shape).except_for(undefined)
    signed = np.array([sign * term.floats for sign, term in terms])
    total = signed.sum(0)
    return Weights.from_floats(np.where(abs(total) > _ROUNDING * abs(signed).sum(0), total, 0), undefined)
