"""Builds a derivation by rewriting a few probabilities of a formula at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.criteria.selection import SELECTED
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations import long_chains
from causaldiagrams.causal.derivations.derivation import Derivation, Law, Line, Quotient, Reason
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
        self.all_sums: list[OpenSum] = outer.all_sums if outer else []  # each after its outer one
        self.all_sums.append(self)


class _Step(NamedTuple):
    """The sums as they stood after a step, each with what it bound and its factors.

    If the step made a long `chain`, the rules that are later used on its factors are written with it.
    """

    sums: list[tuple[OpenSum, Variables, list[Factor]]]
    by: Reason
    chain: Sequence[_Track]


class _Track(NamedTuple):
    """A factor of a long chain, and what the rules have made of it so far."""

    query: Probability
    lines: list[Line]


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
        self._steps: list[_Step] = []
        self._tracks: dict[Factor, _Track] = {}  # by each form that a factor of a long chain has had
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
        old = self._moved_into(new.head, within)
        for step, law in rule_path(self.dag, old, new):
            within.factors[new.head] = step
            if (track := self._tracks.get(old)) and self._could_read(track.query, step.free - old.free):
                track.lines.append(Line((step,), law))
                self._tracks[step] = track
                self._count_mentions(len(step.free))
            else:
                self._record(law)
            old = step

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
        is_long = self._factor_count() >= long_chains.LONG
        chain = [_Track(probability, []) for probability in new] if is_long else []
        self._tracks.update((track.query, track) for track in chain)
        self._record(Law.PRODUCT, chain)

    def join(self, chain: Sequence[Probability], whole: Probability, within: OpenSum) -> None:
        """Multiply `chain` into `whole`, or into one that the rules make equal to it, if that is quicker."""
        standing = [self._moved_into(factor.head, within) for factor in chain]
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
        count = self._factor_count()
        for each in reversed(self.outermost.all_sums):  # a sum over nothing would keep its factors apart
            if each.outer and not each.bound:
                each.outer.factors.update(each.factors)
                each.factors.clear()
        for each in self.outermost.all_sums:
            each.factors = {factor.head: factor for factor in joined(list(each.factors.values()))}
        if self._factor_count() < count:
            self._record(Law.PRODUCT)
        lines = self._averaged([line for step in self._steps for line in self._lines(step)])
        return Derivation(self.query, lines, self.fixed, self.query.free & self.dag.latent)

    def _factor_count(self) -> int:
        return sum(len(each.factors) for each in self.outermost.all_sums)

    def _averaged(self, plain: Sequence[Line]) -> list[Line]:
        """The lines, each averaged over the variables that it has gained, whose outcomes are arbitrary."""
        asked, selected = self.query.free.union(self.fixed), self.selection
        arbitrary = [mentioned(line.formula) - asked for line in plain]
        # Summing out of a conditional is a step of its own, so among the selected it is left to the end.
        everyone = frozenset().union(*arbitrary)

        def averaged(formula: Product, over: Variables) -> Product:
            return sums((Probability(over, selected), *formula), over) if over else formula

        lines = [
            Line(averaged(formula, everyone if selected and over else over), by)
            for (formula, by), over in zip(plain, arbitrary, strict=True)
        ]
        if selected and everyone and arbitrary[-1] and arbitrary[-1] != everyone:
            lines.append(Line(averaged(plain[-1].formula, arbitrary[-1]), Law.PRODUCT))
        return lines

    def _moved_into(self, head: Variables, within: OpenSum) -> Probability:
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

    def _could_read(self, earlier: Probability, names: Variables) -> bool:
        """Whether a factor's earlier form had these inputs, and no inner sum can have taken their names."""
        return names <= earlier.free and all(names.isdisjoint(s.bound) for s in self.outermost.all_sums[1:])

    def _record(self, by: Reason, chain: Sequence[_Track] = ()) -> None:
        standing = [(each, each.bound, list(each.factors.values())) for each in self.outermost.all_sums]
        self._count_mentions(sum(len(factor.free) for _, _, factors in standing for factor in factors))
        self._steps.append(_Step(standing, by, chain))

    def _count_mentions(self, mentions: int) -> None:
        progress.tick()
        self._size[0] += mentions
        limits.require(self._size[0], limits.DERIVATION_SIZE, "or more mentions of variables in one proof")

    def _lines(self, step: _Step) -> list[Line]:
        if not step.chain:
            return [Line(self._formula(step, {}), step.by)]
        factors = [Derivation(*track) for track in step.chain]
        is_alone = sum(len(standing) for _, _, standing in step.sums) == len(factors)
        parts = long_chains.in_stretches(factors) if is_alone else [long_chains.as_lemma(factors)]
        places: dict[Factor, Product] = {track.query: () for track in step.chain}
        return [
            Line(self._formula(step, {**places, step.chain[0].query: formula}), by)
            for formula, by in long_chains.factorised(parts)
        ]

    def _formula(self, step: _Step, replaced: Mapping[Factor, Product]) -> Product:
        def written(factor: Factor) -> Product:
            track = self._tracks.get(factor)
            return replaced.get(factor, track.lines[-1].formula if track and track.lines else (factor,))

        inner: dict[OpenSum | None, list[Factor]] = {}
        for each, bound, standing in reversed(step.sums):
            factors = [*[part for factor in standing for part in written(factor)], *inner.get(each, [])]
            inner.setdefault(each.outer, []).extend(sums(factors, bound))
        return tuple(inner[None])
