"""The exact check of a pair of bit models: positive, alike on every source, and unlike on the query."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.base.numerals import usual_spelling
from causaldiagrams.causal.criteria.separation import requisite
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.problem import Source
from causaldiagrams.causal.model_pairs.bits import Bit, BitModel, is_linear, noisy_parity
from causaldiagrams.causal.model_pairs.exact import Cells, ParityLaw, cells, is_never_certain
from causaldiagrams.causal.model_pairs.outcome_names import allows, number_of
from causaldiagrams.causal.query import Item, Query, as_wires

TABLE_BITS = 12  # a table over more bits than these is too slow to compare exactly


class Coding(NamedTuple):
    """A variable's bits, highest place first, and the name of each of their patterns."""

    bits: list[Bit]
    outcomes: list[str]

    def code(self, outcome: str) -> int:
        return self.outcomes.index(usual_spelling(outcome))

    def values(self, outcome: str) -> dict[Bit, int]:
        return {bit: self.code(outcome) >> place & 1 for place, bit in enumerate(reversed(self.bits))}


class PairComparison:
    def __init__(self, models: Sequence[BitModel], codings: Mapping[str, Coding], budget: Budget) -> None:
        self.models, self.codings, self.budget = models, codings, budget
        self.is_linear = all(map(is_linear, models))

    def bits_of(self, variables: Iterable[str]) -> list[Bit]:
        """In order, with the lowest place of each variable first."""
        ranked = sorted(self.codings[name].bits for name in variables)
        return [bit for bits in ranked for bit in reversed(bits)]

    def is_positive(self, observed: Collection[str]) -> bool:
        """Whether every pattern of the observed bits can occur, in both models."""
        for model in self.models:
            if self.is_linear:
                if not ParityLaw(model, self.bits_of(observed), self.budget).is_positive():
                    return False
                continue
            # A bit with noise of its own takes both values whatever came before it.
            shown = self.bits_of(observed)
            while shown and is_never_certain(model[last := max(shown)], self.budget):
                shown.remove(last)
            if len(cells(model, shown, self.budget)) < 1 << len(shown):
                return False
        return True

    def agree_on(self, source: Source) -> bool:
        return all(map(self._agree_on, self.small_factors(source) or [source]))

    def small_factors(self, source: Source) -> list[Source]:
        """The chain rule's factors of a source that is too large to tabulate, if they are all small.

        Each target keeps only the earlier ones that matter, going by what either model reads.
        """
        whole = self.bits_of(source.variables.difference(self.alike_sinks(source)))
        if len(whole) <= TABLE_BITS or (self.is_linear and not source.query.conditions):
            return []
        graph = Dag("", {name: sorted(self.parents(name)) for name in self.codings})
        known, factors = set(source.given), []
        for name in dict.fromkeys(bit.variable for bit in self.bits_of(source.targets)):
            self.budget.spend(len(graph.variables))
            earlier = source.targets & set.union(*requisite(graph, [name], known, source.intervened))
            target, given = frozenset([name]), source.given | earlier
            variables = target | given | source.intervened
            if len(self.bits_of(variables)) > TABLE_BITS:
                return []
            query = Query(as_wires(target), as_wires(graph.in_order(earlier)) + source.query.conditions)
            factors.append(source._replace(query=query, targets=target, given=given, variables=variables))
            known.add(name)
        return factors

    def _agree_on(self, source: Source) -> bool:
        models = [self._set(model, source.intervened, source.fixed) for model in self.models]
        inputs = self.bits_of(source.intervened.difference(source.fixed))
        shown = self.bits_of(source.variables.difference(self.alike_sinks(source)))
        if self.is_linear:
            first, second = (ParityLaw(model, shown, self.budget, inputs).signature() for model in models)
            if first == second or not source.given:
                return first == second
        (left, left_totals), (right, right_totals) = (
            self._conditional(cells(model, shown, self.budget, inputs), shown, source) for model in models
        )
        return left.keys() == right.keys() and all(
            left[cell] * right_totals[cell] == right[cell] * left_totals[cell] for cell in left
        )

    def alike_sinks(self, source: Source) -> list[str]:
        """Targets whose mechanisms are the same in both models and read only what the source names.

        No other variable that matters reads them, so the source agrees if it does without them.
        """
        first, second = self.models
        named, read, alike = source.variables, set[str](), []
        for bits, _ in sorted(filter(lambda coding: coding.bits, self.codings.values()), reverse=True):
            name = bits[0].variable
            parents = self.parents(name)
            if name in source.intervened or not (name in named or name in read):
                continue
            is_same = all(first[bit] == second[bit] for bit in bits)
            if name in source.targets and name not in read and is_same and parents <= named:
                alike.append(name)
            else:
                read |= parents
        return alike[::-1]

    def parents(self, variable: str) -> set[str]:
        """The parents that a variable reads, in either model."""
        bits = self.codings[variable].bits
        return {read.variable for model in self.models for bit in bits for read in model[bit].reads}

    def values(self, query: Query) -> list[Fraction] | None:
        """The value in each model of a query with an outcome for each wire. None if it is undefined."""
        setting = {
            item.variable.name: item.outcomes[0]
            for item in query.conditions
            if item.intervened and item.outcomes
        }
        values = []
        for model in self.models:
            changed = self._set(model, setting, setting)
            if not (chance := self._expectation(changed, query.conditions)):
                return None
            values.append(self._expectation(changed, query.entries) / chance)
        return values

    def _set(self, model: BitModel, intervened: Iterable[str], fixed: Mapping[str, str]) -> BitModel:
        values = [self.codings[name].values(fixed[name]) for name in intervened if name in fixed]
        return model | {bit: noisy_parity(noise=value) for each in values for bit, value in each.items()}

    def _conditional(self, joint: Cells, shown: Sequence[Bit], source: Source) -> tuple[Cells, Cells]:
        """The cells that have the source's outcomes, and for each the weight of its conditions."""
        mask = {bit: 1 << place for place, bit in enumerate(shown)}
        conditions = sum(mask[bit] for bit in self.bits_of(source.given | source.intervened))
        fixed = [self.codings[name].values(outcome) for name, outcome in source.fixed.items()]
        pinned = sum(mask[bit] for values in fixed for bit in values)
        pattern = sum(mask[bit] * value for values in fixed for bit, value in values.items())
        self.budget.spend(2 * len(joint))
        totals: Cells = defaultdict(int)
        for cell, chance in joint.items():
            totals[cell & conditions] += chance
        kept = {cell: chance for cell, chance in joint.items() if cell & pinned == pattern}
        return kept, {cell: totals[cell & conditions] for cell in kept}

    def _expectation(self, model: BitModel, items: Iterable[Item]) -> Fraction:
        """Of the product of each item's indicator, or of its variable's value if it names no outcome."""
        weights: dict[str, list[Fraction]] = {}
        for item in items:
            outcomes = self.codings[item.variable.name].outcomes
            before = weights.get(item.variable.name, [Fraction(1)] * len(outcomes))
            weights[item.variable.name] = [
                weight * _weight(item, outcome) for weight, outcome in zip(before, outcomes, strict=True)
            ]
        shown = [bit for name in weights for bit in reversed(self.codings[name].bits)]
        terms: Mapping[int, Fraction | int]
        if self.is_linear:
            terms, total = ParityLaw(model, shown, self.budget).spectrum(), 1
            tables = list(map(_walsh, weights.values()))
        else:
            terms, tables = cells(model, shown, self.budget), list(weights.values())
            total = sum(terms.values())
        self.budget.spend(3 * len(terms) * len(tables))
        return sum((value * _looked_up(tables, key) for key, value in terms.items()), Fraction(0)) / total


def _weight(item: Item, outcome: str) -> Fraction:
    return number_of(outcome) if item.outcomes is None else Fraction(allows(item, outcome))


def _walsh(weights: Sequence[Fraction]) -> list[Fraction]:
    """The weights as a sum of parities: their Walsh-Hadamard transform."""

    def coefficient(parity: int) -> Fraction:
        signed = (
            -weight if (code & parity).bit_count() % 2 else weight for code, weight in enumerate(weights)
        )
        return sum(signed, Fraction(0)) / len(weights)

    return list(map(coefficient, range(len(weights))))


def _looked_up(tables: Sequence[Sequence[Fraction]], key: int) -> Fraction:
    """The product of an entry of each table, whose places make up `key`, lowest first."""
    entries = []
    for table in tables:
        key, code = divmod(key, len(table))
        entries.append(table[code])
    return prod(entries, start=Fraction(1))
