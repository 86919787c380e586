"""Plug-in estimation: a query is answered by putting a sample's frequencies into its formula."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import prod
from typing import cast

import numpy as np

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.names import quote
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.factors import (
    Probability,
    Product,
    Setting,
    SignedSum,
    Simple,
    Sum,
    Variables,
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
from causaldiagrams.data.smoothing import largest_table, notes_beyond
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.models import inference
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import NOTHING_GIVEN, Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Axis, Value
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.weights import Array, Weights

_REPEATED = -1  # in place of a binder
_ROUNDING = 1e-13  # a difference that is this small beside its terms is taken for 0
_MANY_OUTCOMES = 100  # with more, a mean or an event is summed from the rows
_SUBTRACTS = "this is a difference of estimates, outside 0 to 1: the sample is small, or the DAG is wrong"
_DENSE_CELLS = 100_000  # a larger table of frequencies is summed from the rows, where it can be
_MOST_WEIGHT = 10**100  # which needs weights, and their reciprocals, within the range of floats


class EstimatedModel(Model):
    """A model of a sample that holds no tables: each query counts just the ones that its formula needs."""

    def __init__(self, name: str, dag: Dag | None, sample: Sample, smoothing: Fraction = Fraction(0)) -> None:
        super().__init__(name, dag, sample.outcomes)
        self.sample, self.smoothing = sample, smoothing
        self._scores: dict[Item, Weights] = {}

    @abstractmethod
    def formula(self, query: Query) -> Formula:
        """The formula that answers a query."""

    def added_count(self, head: Sequence[str], given: Sequence[str]) -> Fraction:
        """What smoothing adds to each cell of the table of `P(head | given)`."""
        return self.smoothing

    @cached_property
    def largest_table(self) -> list[str]:
        """The one for which the model's note says what smoothing adds."""
        return largest_table(self.dag, self.sample)

    @property
    def variables(self) -> Sequence[str]:
        return tuple(self.outcomes)

    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Table:
        return FiniteModel(self.name, None, self.outcomes, {}).evaluate(diagram, exact, given)

    def answer(self, query: Query, exact: bool = False) -> Table:
        plain = self.with_points(query)
        formula, conditions = self.formula(plain), plain.conditions
        inputs, outputs = self.sides(query)
        impossible = self._impossible_rows(conditions, exact)
        if impossible is None:
            impossible = self._contradictory_rows(conditions, [axis.name for axis in inputs])
        if impossible.all():
            raise inference.impossible(self, query.conditions)
        estimate = FormulaEstimate(self, formula, exact)
        table = Table(inputs, outputs, estimate.value(plain).except_for(impossible), exact)
        notes = estimate.smoothing_notes()
        if not query.mean and estimate.strays(table.weights):
            notes.append(_SUBTRACTS)
        for name, outcomes in outputs if inputs else ():
            if len(outcomes) > _MANY_OUTCOMES and self.sample.is_measurement(name):
                notes.append(f"`{name}` is a measurement; for its mean, ask for E({quote(name)} | ...)")
        return table.because(estimate.reasons()).noted(notes)

    def sides(self, query: Query) -> tuple[list[Axis], list[Axis]]:
        """The inputs and the outputs of a query's value."""
        outputs = inference.axes_of(self, query.targets)
        return inference.axes_of(self, query.conditions), [] if query.mean else outputs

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
        return FormulaEstimate(self, formula, exact).value(Query((), tuple(conditions))).zeros()

    def _contradictory_rows(self, conditions: Sequence[Item], rows: Sequence[str]) -> Array:
        """Where two conditions on one variable cannot both hold."""
        events = [
            Factor([item.variable.name], self.scores(item))
            for item in conditions
            if item.variable.name in self.outcomes and item.outcomes is not None
        ]
        if not events:
            return np.zeros((1, 1), bool)
        return ~contract(events, self.sample.sizes, rows, [], exact=False).support

    def scores(self, item: Item) -> Weights:
        """A column that says whether each outcome is in the event; or if this is no event, its value."""
        item = item._replace(variable=Variable(name := variable_of(item.variable.name)))
        if item not in self._scores:
            outcomes = self.outcomes[name]
            self._scores[item] = (
                inference.quantities_of(name, outcomes)
                if item.outcomes is None
                else Weights.from_ratios(np.isin(range(len(outcomes)), self.event(item))[:, None] * 1, 1)
            )
        return self._scores[item]


class Expectation(Probability):
    """A probability with one variable of its head weighted by `item` and summed out, straight from the rows.

    A measurement has nearly as many outcomes as rows, so a table of it for each stratum would be huge.
    """

    def __init__(self, head: Variables, given: Variables, item: Item) -> None:
        super().__init__(head, given)
        self.item = item


def _always_together(formula: Formula) -> Iterable[list[str]]:
    """The summed variables, grouped so that no part of the formula tells those of a group apart."""
    roles: dict[str, list[tuple[int, bool]]] = {}
    for number, factor in enumerate(bottom_up(formula.factors)):
        for name in factor.free:
            roles.setdefault(name, []).append((number, name in factor.head))
    query = formula.effect.query
    groups: dict[Hashable, list[str]] = {}
    for name in sorted(roles.keys() - names(query.entries)):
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

    def smoothing_notes(self) -> list[str]:
        """What smoothing adds to the formula's largest table, if that is more than the model's note says."""
        model = self.model
        if not model.smoothing:
            return []
        tables = [
            self.formula.ordered(each.free)
            for each in bottom_up(self.formula.factors)
            if isinstance(each, Probability) and model.added_count([*each.head], [*each.given])
        ]
        return notes_beyond(model.largest_table, model.sample, model.smoothing, tables)

    def strays(self, chances: Weights) -> bool:
        """Whether a difference has left the range of probabilities."""
        subtracts = any(isinstance(each, SignedSum) for each in bottom_up(self.factors))
        return subtracts and bool((abs(chances.floats - 0.5) > 0.5 + _ROUNDING).any())

    def value(self, query: Query) -> Weights:
        """With a row and a column for each outcome of the wires of `query`."""
        columns = [] if query.mean else self.formula.wires(query.targets)
        return self._weights(self.formula.wires(query.conditions), columns)

    def _weights(self, rows: Sequence[str], columns: Sequence[str]) -> Weights:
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
            if type(factor) is Probability and self._is_large(factor.free - at.keys()):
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
        """The factors, with a weight that nothing else needs joined to the probability that it weighs."""
        parts = dict(enumerate(flattened(product)))
        uses = Counter(wire for _, wires in parts.values() for wire in wires.values())
        source = {wires[name]: at for at, (factor, wires) in parts.items() for name in factor.head}
        for at, (weight, weighed) in list(parts.items()):
            if isinstance(weight, Weight) and len(weighed) == 1 and not self.model.smoothing:
                (wire,) = weighed.values()
                factor, wires = parts[source.get(wire, at)]
                if wire.binder and uses[wire] == 2 and type(factor) is Probability:
                    joined = Expectation(factor.head - {wire.variable}, factor.given, weight.item)
                    if self._is_worth_summing(joined):
                        parts[source[wire]] = joined, wires
                        del parts[at]
        return parts.values()

    def _is_worth_summing(self, expectation: Expectation) -> bool:
        item = expectation.item
        return (
            self._size(item.variable.name) > _MANY_OUTCOMES
            and (item.outcomes is not None or self.model.scores(item).digits is not None)
            and not (expectation.head and self._is_large(expectation.free))
        )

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
        if isinstance(factor, Expectation):
            item = factor.item
            return self.sample.expectations(head, given, fixed, item.variable.name, model.scores(item))
        if isinstance(factor, Probability):
            return self.sample.frequencies(head, given, fixed, self._added_count(head, given))
        if isinstance(factor, Setting | Weight) and len(factor.free) == 2:  # two wires are equal
            size = self._size(given[0])
            return Weights.from_function(range(size), size)
        if isinstance(factor, Setting):
            position = model.outcome(factor.variable, factor.outcome)
            return Weights.from_function([position], self._size(factor.variable))
        if isinstance(factor, Weight):
            scores = model.scores(factor.item)
            return scores.rearranged(np.array([*fixed.values()]), np.array([0])) if fixed else scores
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
