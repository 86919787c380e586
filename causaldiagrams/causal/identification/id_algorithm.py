"""The ID algorithm, run from the effect towards the data, so that its steps are those of the do-calculus.

In a district of the whole graph, each kernel (see `projection`) is an observed probability. So the work is to
pass from an ancestral subset A of a set T to T itself. The kernels in A that the rest of T links together are
a sum of kernels in T, by the chain rule. If only some of them are wanted, they are a ratio.

See Tian and Pearl, "On the identification of causal effects", lemmas 3 and 4.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.criteria.projection import Projection, Reduction, bits
from causaldiagrams.causal.derivations.builder import DerivationBuilder, OpenSum
from causaldiagrams.causal.derivations.derivation import Derivation
from causaldiagrams.causal.derivations.equal_queries import are_equal, as_observed, without_idle
from causaldiagrams.causal.formulas.algebra import Algebra
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Probability,
    Product,
    Variables,
    chain_rule,
    mentioned,
    probability_in,
    singly,
)


class _Linked(NamedTuple):
    """Kernels that `hidden` variables link, and the variables that those kernels see and set."""

    heads: int
    hidden: int
    seen: int  # with the heads, but not the hidden
    done: int


class _Mixture(NamedTuple):
    """The last kernels of `linked`, where the hidden variables before them have an observed `posterior`."""

    linked: _Linked
    heads: int
    posterior: Probability
    rest: _Plan  # for the heads and the later hidden variables


class _Division(NamedTuple):
    """Some kernels whose product is `query`, a conditional of the product of the kernels of `joint`."""

    query: Probability
    joint: _Plan


@dataclass(eq=False)
class _Plan:
    """How a product of `kernels` becomes `formula`, in the order of the fields."""

    kernels: int
    sums: list[_Linked] = field(default_factory=list)
    mixtures: list[_Mixture] = field(default_factory=list)
    divisions: list[_Division] = field(default_factory=list)
    observed: list[Probability] = field(default_factory=list)
    formula: Product = ()
    free: Variables = frozenset()  # of the formula, and of the factors that cancel in its ratios


class DistrictFormula:
    """The product of some `kernels` of one district, as a formula in observed probabilities, and why."""

    def __init__(self, graph: Projection, reduction: Reduction, algebra: Algebra, kernels: int) -> None:
        self.dag, self.graph, self.algebra, self.members = graph.dag, graph, algebra, reduction.district
        if len(reduction.steps) > 1:  # what is no ancestor would only have to be summed out again
            reduction = graph.within_ancestors(reduction.district)
        steps = reduction.steps
        self._outermost = steps[0]
        self._levels = list(zip(steps[::2], steps[1::2], strict=False))  # each T, and its ancestral subset
        self._plans: dict[tuple[int, int], _Plan] = {}
        self._lemmas: dict[tuple[_Plan, Variables], Derivation] = {}
        self._whole = trampoline(self._plan(kernels, len(self._levels)))
        self.formula, self.free = self._whole.formula, self._whole.free

    def rewrite(self, builder: DerivationBuilder) -> None:
        """Turn the kernels, which `builder` has in any form, into the formula."""
        trampoline(self._rewrite(self._whole, builder, builder.outermost))

    def _plan(self, kernels: int, depth: int) -> Recursive[_Plan]:
        """For the product of some kernels in the ancestral set of level `depth`."""
        if (kernels, depth) in self._plans:
            return self._plans[kernels, depth]
        plan = self._plans[kernels, depth] = _Plan(kernels)
        for level in range(depth, 0, -1):
            kernels = yield self._leave_level(kernels, level, plan)
        plan.observed += [self._kernel(index, self._outermost) for index in bits(kernels)]
        factors: list[Factor] = [*plan.observed]
        free = set(mentioned(factors))
        for _, heads, posterior, rest in plan.mixtures:
            bound = posterior.head | self.graph.variables(rest.kernels ^ heads)
            factors += self.algebra.marginal((posterior, *rest.formula), bound)
            free |= (posterior.free | rest.free) - bound
        for query, joint in plan.divisions:
            factors.append(self.algebra.ratio(query.head, joint.formula))
            free |= query.free
        hidden = self.graph.variables(sum(linked.hidden for linked in plan.sums))
        plan.formula, plan.free = self.algebra.marginal(tuple(factors), hidden), frozenset(free - hidden)
        return plan

    def _leave_level(self, kernels: int, level: int, plan: _Plan) -> Recursive[int]:
        """Plan the way out of one ancestral set. Gives the kernels that are then wanted in the larger set."""
        whole, ancestral = self._levels[level - 1]
        wanted = 0
        while kernels:
            last = kernels.bit_length() - 1
            settled = 1 << last
            if not self.graph.pillow(1 << last, whole) & ~ancestral & whole:
                wanted |= settled
            elif self._is_observed(last, ancestral):
                plan.observed.append(self._kernel(last, ancestral))
            elif not (linked := self._linked(last, whole, ancestral)).heads & ~kernels:
                plan.sums.append(linked)
                settled = linked.heads
                wanted |= linked.heads | linked.hidden
            elif mixture := (yield self._mixture(linked, kernels, level)):
                plan.mixtures.append(mixture)
                settled = mixture.heads
            else:
                plan.divisions.append((yield self._division(linked, kernels, level)))
                settled = self.graph.mask(plan.divisions[-1].query.head)
            kernels ^= settled
        return wanted

    def _kernel(self, index: int, whole: int) -> Probability:
        """The observed probability that has the conditions of a kernel in `whole`."""
        graph, head = self.graph, 1 << index
        return self.algebra.probability(graph.variables(head), graph.variables(graph.pillow(head, whole)))

    def _is_observed(self, index: int, whole: int) -> bool:
        """Whether rule 2 lets a kernel see the parents of its district, and not set them."""
        district, with_parents = self.graph.district_and_parents(index, whole)
        given, above = with_parents ^ 1 << index, self.graph.ancestors(with_parents, self.graph.everything)
        _, fallen = self.graph.reached(1 << index, given, within=above)
        return not fallen & given & ~district

    def _linked(self, last: int, whole: int, ancestral: int) -> _Linked:
        """The kernels in `whole`, up to `last`, that are linked to its kernel outside `ancestral`."""
        spare, group = whole & ~ancestral, 0
        needed, touched = ancestral, {}
        inputs = {i: self.graph.district_and_parents(i, whole)[1] for i in bits(whole & (2 << last) - 1)}
        for index in reversed(inputs):
            if needed >> index & 1:
                touched[index] = inputs[index] & spare
                needed |= touched[index]
        hidden, seen = touched[last], 0
        while reached := [index for index in touched if touched[index] & hidden]:
            for index in reached:
                hidden, group = hidden | touched.pop(index), group | 1 << index
                seen |= self.graph.district_and_parents(index, whole)[0]
        return _Linked(group & ancestral, hidden, seen & ~hidden, self.graph.with_parents(seen) & ~seen)

    def _mixture(self, linked: _Linked, wanted: int, level: int) -> Recursive[_Mixture | None]:
        """Bayes' rule spares a ratio if, given the unwanted heads, the hidden variables are observed."""
        before = _up_to_last(linked.heads & ~wanted)
        query = probability_in(self.graph, linked.hidden & before, linked.seen & before, linked.done & before)
        if not (observed := as_observed(self.dag, query)):
            return None
        rest = yield self._plan((linked.heads | linked.hidden) & ~before, level - 1)
        posterior = self.algebra.probability(observed.head, observed.given)
        return _Mixture(linked, linked.heads & ~before, posterior, rest)

    def _division(self, linked: _Linked, wanted: int, level: int) -> Recursive[_Division]:
        """The last of the linked kernels that are wanted, as a conditional of all of them."""
        kernels, whole = linked.heads, self._levels[level - 1][0]
        for index in bits(linked.seen):
            if self.graph.pillow(1 << index, whole) & kernels:
                kernels |= 1 << index
        joint = yield self._plan(kernels, level)
        free = self.graph.mask(joint.free)
        head = _last_run(linked.heads & wanted, free)
        return _Division(
            probability_in(self.graph, head, free & linked.seen ^ head, free & ~linked.seen), joint
        )

    def _rewrite(self, plan: _Plan, builder: DerivationBuilder, outer: OpenSum) -> Recursive[None]:
        within = OpenSum(outer)
        for linked in plan.sums:
            self._sum_over_hidden(linked, linked.heads, builder, within)
        # Only now has each name its last meaning, which matters where a factor has an input that it ignores.
        for linked, heads, posterior, rest in plan.mixtures:
            mixed = OpenSum(within)
            self._sum_over_hidden(linked, heads, builder, mixed)
            builder.observe(posterior, mixed)
            yield self._rewrite(rest, builder, mixed)
        for query, joint in plan.divisions:
            builder.join(self._by_chain_rule(query), query, within)
            builder.divide(query, (yield self._lemma(query, joint, builder)), within)
        for probability in sorted(plan.observed, key=lambda factor: -self.graph.mask(factor.head)):
            builder.observe(probability, within)

    def _lemma(
        self, conditional: Probability, joint: _Plan, outer: DerivationBuilder
    ) -> Recursive[Derivation]:
        key = joint, conditional.head
        if key not in self._lemmas:
            heads = self.graph.variables(joint.kernels)
            builder = outer.for_lemma(Probability(heads, conditional.given - heads, conditional.intervened))
            query = without_idle(self.dag, builder.query)  # which spares each factor a step
            parts, observed = self._with_bystanders_joined(joint, query, conditional.head)
            builder.refactor([query], chain_rule(parts, query.given, query.intervened))
            yield self._rewrite(replace(joint, observed=observed), builder, builder.outermost)
            self._lemmas[key] = builder.derivation()
        return self._lemmas[key]

    def _with_bystanders_joined(
        self, joint: _Plan, query: Probability, wanted: Variables
    ) -> tuple[list[Variables], list[Probability]]:
        """The parts into which a lemma splits `query`, and the observed probabilities that it ends with.

        Kernels that are observed as they stand, and are not `wanted`, cancel from the ratio. So any form of
        them will do, and a run of them takes far fewer steps as one probability, if the rules allow that.
        """
        observed = {factor.head: factor for factor in joint.observed}
        summed = [*joint.sums, *[mixture.linked for mixture in joint.mixtures]]
        busy = wanted.union(*[self.graph.variables(linked.heads | linked.hidden) for linked in summed])
        parts: list[Variables] = []
        run, known = None, query.given
        for head in self._singly(joint.kernels):
            known |= head
            factor = observed.get(head) if busy.isdisjoint(head) else None
            if run and factor:
                both = run.head | head
                factor = Probability(both, (run.given | factor.given) - both)
                if are_equal(self.dag, Probability(both, known - both, query.intervened), factor):
                    del observed[parts.pop()], observed[head]
                    observed[both], head = factor, both
                else:
                    factor = observed[head]
            parts.append(head)
            run = factor
        return parts, list(observed.values())

    def _sum_over_hidden(
        self, linked: _Linked, heads: int, builder: DerivationBuilder, within: OpenSum
    ) -> None:
        """Sum the last `heads` of some linked kernels over the hidden variables, by the chain rule.

        Another variable may stand between two heads, and depend on the first. So the heads are taken a run
        at a time, from the last, and each run hands on the distribution of the hidden variables before it.
        """
        handed, earlier_heads = 0, linked.heads
        while heads:
            run = _last_run(heads, linked.seen | linked.done)
            heads, earlier_heads = heads ^ run, earlier_heads ^ run
            before = (run & -run) - 1  # all that comes before the run
            given, done = (
                self.graph.variables(linked.seen & before),
                self.graph.variables(linked.done & before),
            )
            old = chain_rule([*self._singly(run), self.graph.variables(handed)], given, done)
            hidden = handed if earlier_heads | run != linked.heads else linked.hidden
            handed = hidden & _up_to_last(earlier_heads)
            new = chain_rule(
                [self.graph.variables(handed), *self._singly(run | hidden ^ handed)], given, done
            )
            builder.refactor(old, new, within)
            for index in bits((hidden ^ handed) & before):
                earlier = (1 << index) - 1
                if (linked.seen | linked.done) & before & ~earlier:  # later inputs may come to depend on it
                    seen = (linked.seen | linked.hidden) & earlier
                    builder.restate(
                        probability_in(self.graph, 1 << index, seen, linked.done & earlier), within
                    )

    def _by_chain_rule(self, query: Probability) -> list[Probability]:
        return chain_rule(self._singly(self.graph.mask(query.head)), query.given, query.intervened)

    def _singly(self, variables: int) -> list[Variables]:
        return singly(self.graph.members(variables))


def _up_to_last(variables: int) -> int:
    """The last of these variables, and all that come before it."""
    return (1 << variables.bit_length()) - 1


def _last_run(heads: int, among: int) -> int:
    """The last of `heads` that have no other variable of `among` between them."""
    others = among & ~heads & _up_to_last(heads)
    return heads >> others.bit_length() << others.bit_length()
