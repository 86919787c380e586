"""Builds a derivation by rewriting a few probabilities of a formula at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.criteria.selection import SELECTED
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations.derivation import Derivation, Law, Line, Quotient
from causaldiagrams.causal.derivations.equal_queries import are_equal, essential, rule_path
from causaldiagrams.causal.formulas.algebra import Algebra
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Probability,
    Product,
    Ratio,
    Variables,
    heads,
    joined,
    mentioned,
    sums,
)


class OpenSum:
    """Some factors of a formula, and inner sums, summed over `bound`. A bound name hides the same outside."""

    def __init__(self, outer: OpenSum | None = None) -> None:
        self.outer = outer
        self.bound: Variables = frozenset()
        self.factors: dict[Variables, Factor] = {}  # by head
        self.everywhere: list[OpenSum] = outer.everywhere if outer else []  # each after its outer one
        self.everywhere.append(self)

    def inner(self) -> OpenSum:
        return OpenSum(self)


class DerivationBuilder:
    """A formula that starts as `query`, and the lines that it has been through.

    A probability is found by its head, in the sum that a method is given or else in one around it.
    """

    def __init__(self, dag: Dag, query: Probability, fixed: Mapping[str, str], selection: Variables) -> None:
        self.dag, self.query = dag, query
        self.selection = selection  # the variables that every probability of the data has as conditions
        self.fixed = {**dict.fromkeys(dag.in_order(selection - query.free), SELECTED), **fixed}
        self.outermost = OpenSum()
        self.outermost.factors[query.head] = query
        self._lines: list[Line] = []
        self._size = [0]  # shared with the lemmas

    def for_lemma(self, query: Probability) -> DerivationBuilder:
        if drawn := self.selection & query.head:
            raise Unanswerable(f"no derivation was found that keeps `{min(drawn)}` as a condition throughout")
        builder = DerivationBuilder(self.dag, query, {}, self.selection)
        builder._size = self._size
        return builder

    def restate(self, new: Probability, within: OpenSum | None = None) -> None:
        """Turn the probability of `new.head` into `new`, which the three rules must make equal to it."""
        within = within or self.outermost
        for step, law in rule_path(self.dag, self._fetched(new.head, within), new):
            within.factors[new.head] = step
            self._record(law)

    def observe(self, observed: Probability, within: OpenSum | None = None) -> None:
        """Restate a probability as the data have it: among the selected records, unless it is to cancel."""
        selected = Probability(observed.head, observed.given | self.selection)
        is_unbiased = self.selection.isdisjoint(observed.head) and are_equal(self.dag, observed, selected)
        self.restate(selected if is_unbiased else observed, within)

    def refactor(
        self, old: Sequence[Probability], new: Sequence[Probability], within: OpenSum | None = None
    ) -> None:
        """Restate some probabilities as `old`, and replace them with another factorisation of their product.

        A head that only `new` has is summed over.
        """
        within = within or self.outermost
        for probability in old:
            self.restate(probability, within)
        if len(old) == len(new) == 1:
            return
        for probability in old:
            del within.factors[probability.head]
        within.factors.update((probability.head, probability) for probability in new)
        within.bound |= heads(new) - heads(old)
        self._record(Law.PRODUCT)

    def join(self, chain: Sequence[Probability], whole: Probability, within: OpenSum) -> None:
        """Multiply `chain` into `whole`, or into one that the rules make equal to it, if that is quicker."""
        standing = [self._fetched(factor.head, within) for factor in chain]
        both, *others = joined([*standing])
        if not others and isinstance(both, Probability) and are_equal(self.dag, both, whole):
            chain, whole = standing, both
        self.refactor(chain, [whole], within)

    def mix(self, new: Probability, weights: Probability) -> None:
        """Give a probability conditions that rule 1 allows, and average them with any `weights`."""
        self.outermost.factors[weights.head] = weights
        self.outermost.bound |= weights.head
        self.restate(new)

    def divide(self, query: Probability, joint: Derivation, within: OpenSum | None = None) -> None:
        """Restate a probability as `query`, and that as a ratio. `joint` derives the numerator."""
        within = within or self.outermost
        self.restate(query, within)
        ratio = Ratio(query.head, joint.result, Algebra(self.dag.order).marginal(joint.result, query.head))
        within.factors[query.head] = ratio
        self._record(Quotient(query, ratio, joint))

    def derivation(self) -> Derivation:
        """The lines so far, and one more if the chain rule can shorten the last."""
        count = sum(len(each.factors) for each in self.outermost.everywhere)
        for each in self.outermost.everywhere[:0:-1]:  # a sum over nothing would keep its factors apart
            if each.outer and not each.bound:
                each.outer.factors.update(each.factors)
                each.factors.clear()
        for each in self.outermost.everywhere:
            each.factors = {factor.head: factor for factor in joined(list(each.factors.values()))}
        if sum(len(each.factors) for each in self.outermost.everywhere) < count:
            self._record(Law.PRODUCT)
        return Derivation(self.query, self._averaged(), self.fixed)

    def _averaged(self) -> list[Line]:
        """The lines, each averaged over the variables that it has gained, whose outcomes are arbitrary."""
        asked, selected = self.query.free.union(self.fixed), self.selection
        arbitrary = [mentioned(line.formula) - asked for line in self._lines]
        # Summing out of a conditional is a step of its own, so among the selected it is left to the end.
        everyone = frozenset().union(*arbitrary)

        def averaged(formula: Product, over: Variables) -> Product:
            return sums((Probability(over, selected), *formula), over) if over else formula

        lines = [
            Line(averaged(formula, everyone if selected and over else over), by)
            for (formula, by), over in zip(self._lines, arbitrary, strict=True)
        ]
        if selected and everyone and arbitrary[-1] and arbitrary[-1] != everyone:
            lines.append(Line(averaged(self._lines[-1].formula, arbitrary[-1]), Law.PRODUCT))
        return lines

    def _fetched(self, head: Variables, within: OpenSum) -> Probability:
        """The probability of `head`, moved into the sum `within`."""
        source, hiding = within, set[str]()
        while head not in source.factors and source.outer:
            source, hiding = source.outer, hiding | source.bound
        found = source.factors[head]
        assert isinstance(found, Probability)
        if not hiding.isdisjoint(found.free):
            found = essential(self.dag, found)
            self.restate(found, source)
        within.factors[head] = source.factors.pop(head)
        return found

    def _record(self, by: Law | Quotient) -> None:
        progress.tick()
        inner: dict[OpenSum | None, list[Factor]] = {}
        for each in reversed(self.outermost.everywhere):
            factors = [*each.factors.values(), *inner.get(each, [])]
            inner.setdefault(each.outer, []).extend(sums(factors, each.bound))
            self._size[0] += sum(len(factor.free) for factor in each.factors.values())
        limits.require(self._size[0], limits.DERIVATION_SIZE, "or more mentions of variables in one proof")
        self._lines.append(Line(tuple(inner[None]), by))
