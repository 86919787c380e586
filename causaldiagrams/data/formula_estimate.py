"""The value of a formula on a sample: its tables of frequencies are counted, and then contracted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from math import prod
from typing import Protocol, cast

import numpy as np

from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.formulas.factors import (
    Probability,
    Product,
    Setting,
    SignedSum,
    Simple,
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
from causaldiagrams.causal.query import Item, Query, names
from causaldiagrams.data.sample import Sample
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.weights import Weights

_REPEATED = -1  # in place of a binder
_ROUNDING = 1e-13  # a difference that is this small beside its terms is taken for 0
MANY_OUTCOMES = 100  # with more, a mean or an event is summed from the rows
_DENSE_CELLS = 100_000  # a larger table of frequencies is summed from the rows, where it can be
_MOST_WEIGHT = 10**100  # which needs weights, and their reciprocals, within the range of floats


class SampleModel(Protocol):
    """What a formula's estimate needs of an `EstimatedModel`."""

    sample: Sample
    smoothing: Fraction

    def outcome(self, name: str, text: str, /) -> int: ...

    def added_count(self, head: Sequence[str], given: Sequence[str]) -> Fraction: ...

    def scores(self, item: Item) -> Weights: ...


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
        self, model: SampleModel, formula: Formula, exact: bool, sample: Sample | None = None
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
            if variable_of(name) in model.sample.outcomes
        }

    def is_out_of_range(self, chances: Weights) -> bool:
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
            [Wire(name, _REPEATED if name in fixed else 0) for name in side] for side in (rows, columns)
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
            self._size(item.variable.name) > MANY_OUTCOMES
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
        cells = sample.scaled_counts(kept + head, fixed, given, each_scale.ravel())
        cells = cells.reshape(len(each_total), -1)
        if smoothing:
            added = smoothing * sample.denominator
            places = sample.multiplicities([name for name in head if name not in fixed], cells.dtype)
            cells += each_total * places * (added if self.exact else float(added))
        table = Weights.of(cells, *cells.shape) if self.exact else Weights.from_floats(cells)
        mixed = Factor([wires[name] for name in kept + head], table.except_for(totals.undefined))
        return [*[each for each in factors if summed.isdisjoint(each.wires)], mixed]

    def _table(
        self, factor: Simple, head: list[str], given: list[str], fixed: Mapping[str, int]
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
