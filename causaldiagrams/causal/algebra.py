"""Summing and conditioning products of factors, simplifying on the way.

Each variable is in the head of at most one factor of a product, and a factor depends only on heads that come
earlier in one topological order. So a product is a stochastic diagram, and summing out a variable that
nothing else uses deletes its factor.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import groupby

from causaldiagrams.base import limits
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.factors import (
    Factor,
    Probability,
    Product,
    Ratio,
    Setting,
    Sum,
    Variables,
    heads,
    mentioned,
)
from causaldiagrams.causal.separation import requisite


class Algebra:
    """Sums and conditions products. It makes each distinct factor once, so equal factors are identical.

    Where `assume` is set, a step may use the DAG's independencies; otherwise it holds in every distribution.
    """

    def __init__(self, dag: Dag, order: Sequence[str]) -> None:
        self.dag = dag
        self.rank = {variable: position for position, variable in enumerate(order)}
        self._made: dict[Hashable, Factor] = {}
        self._size = 0
        self._summed: dict[tuple[Product, Variables, bool], Product] = {}

    def probability(self, variable: str, earlier: Iterable[str], assume: bool) -> Factor:
        """`P(variable | earlier)`, less the conditions that can be assumed not to matter."""
        head, given = frozenset([variable]), self._needed(variable, frozenset(earlier), assume)
        return self._interned((head, given), lambda: Probability(head, given))

    def marginal(self, product: Product, summed: Variables, assume: bool = True) -> Product:
        """`product`, summed over some of its heads."""
        return trampoline(self._marginal(product, summed, assume))

    def conditional(self, product: Product, head: Variables) -> Product:
        """The distribution of `head` given the other heads of `product`."""
        return trampoline(self._given(product, heads(product) - head))

    def district(self, product: Product, kept: Variables) -> Product:
        """The product of the conditionals of `kept`, each given all the heads before it."""
        result: list[Factor] = []
        for factor in product:
            if factor.head <= kept:
                result.append(factor)
            elif not factor.head.isdisjoint(kept):
                whole = factor.numerator if isinstance(factor, Ratio) else (factor,)
                for run in self._runs(factor, kept):
                    last = max(map(self.rank.__getitem__, run))
                    later = frozenset(variable for variable in factor.head if self.rank[variable] > last)
                    result += self.conditional(self.marginal(whole, later), run)
        return tuple(result)

    def substituted(self, factor: Factor, outcomes: Mapping[str, str]) -> Factor:
        """`factor`, with outcomes in place of some of its conditions."""
        names = self._sorted(factor.free.intersection(outcomes))
        return self._sum(frozenset(names), (*[Setting(name, outcomes[name]) for name in names], factor))

    def _given(self, product: Product, evidence: Variables) -> Recursive[Product]:
        """Condition on `evidence`. Only its ancestors change, and Bayes' rule may spare a ratio."""
        unknown = heads(product) - evidence
        uncancelled = [factor for factor in product if not factor.free.isdisjoint(unknown)]
        before = _leading_to(evidence, uncancelled)
        after = tuple(factor for factor in uncancelled if factor not in before)
        head = heads(before) - evidence
        if self._is_chain(before, assume=True):
            return self._chain_rule(head, mentioned(before) - head, assume=True) + after
        if len(before) == 1 and isinstance(mixture := before[0], Sum):
            inner = yield self._given(mixture.factors, mixture.head & evidence)
            if not any(isinstance(factor, Ratio) and factor not in mixture.factors for factor in inner):
                return (*(yield self._marginal(inner, mixture.bound, assume=True)), *after)
        # A denominator that assumed more than its numerator would not normalise it in a finite sample.
        below = yield self._marginal(before, head, assume=False)
        return (self._interned((head, before, below), lambda: Ratio(head, before, below)), *after)

    def _runs(self, factor: Factor, kept: Variables) -> list[Variables]:
        """The stretches of kept heads with no other variable between them, whose conditionals telescope."""
        stretches = groupby(self._sorted(factor.free), (factor.head & kept).__contains__)
        return [frozenset(stretch) for is_kept, stretch in stretches if is_kept]

    def _marginal(self, product: Product, summed: Variables, assume: bool) -> Recursive[Product]:
        key = product, summed, assume
        if key not in self._summed:
            factors, left = _cancelled(product), set(summed)
            while (yield self._eliminate(factors, left, assume)):
                pass
            self._summed[key] = self._sums(factors, left)
        return self._summed[key]

    def _eliminate(self, factors: list[Factor], left: set[str], assume: bool) -> Recursive[bool]:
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
            if self._is_chain(group, assume):
                summed = self._chain_rule(heads(group) - {variable}, mentioned(group) - heads(group), assume)
            elif len(group) == 1:
                summed = yield self._marginal_of_factor(group[0], frozenset([variable]), assume)
            else:
                continue
            left.remove(variable)
            for factor in group:
                del present[factor]
            index(summed)
        factors[:] = present
        return len(left) < before

    def _marginal_of_factor(self, factor: Factor, summed: Variables, assume: bool) -> Recursive[Product]:
        """One factor, summed over some of its head."""
        result: Product = ()
        if isinstance(factor, Sum):
            result = yield self._marginal(factor.factors, factor.bound | summed, assume)
        elif isinstance(factor, Ratio) and factor.head != summed:
            numerator = yield self._marginal(factor.numerator, summed, assume)
            result = yield self._given(numerator, heads(numerator) - factor.head)
        return result

    def _sums(self, factors: list[Factor], summed: set[str]) -> Product:
        """A sum for each group of factors that the summed variables link."""
        linked: UnionFind[Factor] = UnionFind()
        first_user: dict[str, Factor] = {}
        for factor in factors:
            for variable in factor.free & summed:
                linked.union(factor, first_user.setdefault(variable, factor))
        ordered = sorted(factors, key=lambda factor: max(map(self.rank.__getitem__, factor.head)))
        return tuple(self._sum(mentioned(group) & summed, tuple(group)) for group in linked.groups(ordered))

    def _sum(self, bound: Variables, factors: Product) -> Factor:
        return self._interned((bound, factors), lambda: Sum(bound, factors)) if bound else factors[0]

    def _is_chain(self, factors: Product, assume: bool) -> bool:
        """Whether these are the chain rule's factors of one observed distribution, `P(heads | the rest)`."""
        if not all(isinstance(factor, Probability) for factor in factors):
            return False
        known = mentioned(factors) - heads(factors)
        for factor in sorted(factors, key=lambda factor: self.rank[min(factor.head)]):
            given = factor.free - factor.head
            if given != known and not self._needed(min(factor.head), known, assume) <= given <= known:
                return False
            known |= factor.head
        return True

    def _chain_rule(self, head: Variables, given: Variables, assume: bool) -> Product:
        ordered = self._sorted(head)
        return tuple(self.probability(v, given.union(ordered[:i]), assume) for i, v in enumerate(ordered))

    def _needed(self, variable: str, given: Variables, assume: bool) -> Variables:
        if not (assume and given):
            return given
        rank, last = self.rank, max(map(self.rank.__getitem__, given))
        found = requisite(self.dag, [variable], given, is_barren=lambda name: rank.get(name, last + 1) > last)
        return frozenset(found.causes | found.evidence)

    def _sorted(self, variables: Iterable[str]) -> list[str]:
        return sorted(variables, key=self.rank.__getitem__)

    def _interned(self, key: Hashable, make: Callable[[], Factor]) -> Factor:
        if key not in self._made:
            self._made[key] = make()
            self._size += len(self._made[key].free)
            limits.require(self._size, limits.FORMULA_SIZE, "or more mentions of variables in one formula")
        return self._made[key]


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
