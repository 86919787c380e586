"""Summing and conditioning products of factors, simplifying on the way.

Each variable is in the head of at most one factor of a product, and a factor depends only on heads that come
earlier in one topological order. So a product is a stochastic diagram, and summing out a variable that
nothing else uses deletes its factor.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar, cast

from causaldiagrams.base import limits
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Probability,
    Product,
    Ratio,
    Setting,
    Sum,
    Variables,
    chain_rule,
    heads,
    linked,
    mentioned,
    singly,
)

_Made = TypeVar("_Made", bound=Factor)


class Algebra:
    """Sums and conditions products. It makes each distinct factor once, so equal factors are identical.

    It knows no DAG: each of its steps holds on every positive table.
    """

    def __init__(self, order: Sequence[str]) -> None:
        self.rank = {variable: position for position, variable in enumerate(order)}
        self._made: dict[Hashable, Factor] = {}
        self._size = 0
        self._summed: dict[tuple[Product, Variables], Product] = {}

    def probability(self, head: Variables, given: Variables) -> Probability:
        return self._interned((head, given), lambda: Probability(head, given))

    def marginal(self, product: Product, summed: Variables) -> Product:
        """`product`, summed over some of its heads."""
        return trampoline(self._marginal(product, summed))

    def ratio(self, head: Variables, numerator: Product) -> Factor:
        """The distribution of `head` given the other heads of `numerator`, as one factor."""
        return trampoline(self._ratio(head, numerator))

    def substituted(self, factor: Factor, outcomes: Mapping[str, str]) -> Factor:
        """`factor`, with outcomes in place of some of its conditions."""
        names = self._sorted(factor.free.intersection(outcomes))
        return self._sum(frozenset(names), (*[Setting(name, outcomes[name]) for name in names], factor))

    def _conditioned(self, product: Product, evidence: Variables) -> Recursive[Product]:
        """Condition on `evidence`. Only its ancestors change, and a chain of them needs no ratio."""
        unknown = heads(product) - evidence
        uncancelled = [factor for factor in product if not factor.free.isdisjoint(unknown)]
        before = _leading_to(evidence, uncancelled)
        after = tuple(factor for factor in uncancelled if factor not in before)
        head = heads(before) - evidence
        if _is_chain(before):
            return self._chain_rule(head, mentioned(before) - head) + after
        return ((yield self._ratio(head, before)), *after)

    def _ratio(self, head: Variables, numerator: Product) -> Recursive[Factor]:
        above = tuple(factor for factor in numerator if not factor.free.isdisjoint(head))  # the rest cancel
        below = yield self._marginal(above, head)
        return self._interned((head, above, below), lambda: Ratio(head, above, below))

    def _marginal(self, product: Product, summed: Variables) -> Recursive[Product]:
        key = product, summed
        if key not in self._summed:
            factors, left = _cancelled(product), set(summed)
            while (yield self._eliminate(factors, left)):
                pass
            self._summed[key] = self._sums(factors, frozenset(left))
        return self._summed[key]

    def _eliminate(self, factors: list[Factor], left: set[str]) -> Recursive[bool]:
        """Sum out, in place, the variables that can go without writing a Σ here. Says if there were any."""
        before = len(left)
        users: dict[str, list[Factor]] = {variable: [] for variable in left}
        present: dict[Factor, None] = {}

        def index(added: Iterable[Factor]) -> None:
            for factor in added:
                present[factor] = None
                for variable in factor.free & left:
                    users[variable].append(factor)

        index(factors)
        for variable in reversed(self._sorted(left)):
            group = tuple(factor for factor in dict.fromkeys(users[variable]) if factor in present)
            if _is_chain(group):
                summed = self._chain_rule(heads(group) - {variable}, mentioned(group) - heads(group))
            elif len(group) == 1:
                summed = yield self._marginal_of_factor(group[0], frozenset([variable]))
            else:
                continue
            left.remove(variable)
            for factor in group:
                del present[factor]
            index(summed)
        factors[:] = present
        return len(left) < before

    def _marginal_of_factor(self, factor: Factor, summed: Variables) -> Recursive[Product]:
        """One factor, summed over some of its head."""
        result: Product = ()
        if isinstance(factor, Sum):
            result = yield self._marginal(factor.factors, factor.bound | summed)
        elif isinstance(factor, Ratio) and factor.head != summed:
            numerator = yield self._marginal(factor.numerator, summed)
            result = yield self._conditioned(numerator, heads(numerator) - factor.head)
        return result

    def _sums(self, factors: Iterable[Factor], bound: Variables) -> Product:
        """A sum for each group of factors that the `bound` variables link."""
        ordered = sorted(factors, key=lambda factor: max(map(self.rank.__getitem__, factor.head)))
        return tuple(self._sum(mentioned(group) & bound, tuple(group)) for group in linked(ordered, bound))

    def _sum(self, bound: Variables, factors: Product) -> Factor:
        return self._interned((bound, factors), lambda: Sum(bound, factors)) if bound else factors[0]

    def _chain_rule(self, head: Variables, given: Variables) -> Product:
        chain = chain_rule(singly(self._sorted(head)), given)
        return tuple(self.probability(part.head, part.given) for part in chain)

    def _sorted(self, variables: Iterable[str]) -> list[str]:
        return sorted(variables, key=self.rank.__getitem__)

    def _interned(self, key: Hashable, make: Callable[[], _Made]) -> _Made:
        if key not in self._made:
            self._made[key] = make()
            self._size += len(self._made[key].free)
            limits.require(self._size, limits.FORMULA_SIZE, "or more mentions of variables in one formula")
        return cast(_Made, self._made[key])


def _is_chain(factors: Product) -> bool:
    """Whether these are the chain rule's factors of one observed distribution, `P(heads | the rest)`."""
    if not all(isinstance(factor, Probability) for factor in factors):
        return False
    known = mentioned(factors) - heads(factors)
    for factor in sorted(factors, key=lambda factor: len(factor.free)):
        if factor.free - factor.head != known:
            return False
        known = factor.free
    return True


def _leading_to(variables: Variables, factors: Sequence[Factor]) -> Product:
    """The factors that give these variables, those that give theirs, and so on."""
    source = {variable: factor for factor in factors for variable in factor.head}
    needed: set[Factor] = set()
    stack = list(variables)
    while stack:
        if (factor := source.get(stack.pop())) and factor not in needed:
            needed.add(factor)
            stack += factor.free
    return tuple(factor for factor in factors if factor in needed)


def _cancelled(product: Product) -> list[Factor]:
    """With its numerator for each ratio whose denominator is among the other factors."""
    factors = list(product)
    for ratio in product:
        if isinstance(ratio, Ratio) and {ratio, *ratio.denominator} <= set(factors):
            factors = [factor for factor in factors if factor not in (ratio, *ratio.denominator)]
            factors += ratio.numerator
    return factors
