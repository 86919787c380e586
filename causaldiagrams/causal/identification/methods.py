"""The ways to a formula for `P(targets | evidence, do(treatments))`. Each can also write out its steps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from causaldiagrams.causal.criteria.projection import Projection, bits
from causaldiagrams.causal.derivations.builder import DerivationBuilder
from causaldiagrams.causal.derivations.equal_queries import are_equal, as_observed
from causaldiagrams.causal.formulas.algebra import Algebra
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Probability,
    Product,
    Variables,
    chain_rule,
    singly,
    summed,
)
from causaldiagrams.causal.identification.id_algorithm import DistrictFormula


class Method(Protocol):
    @property
    def formula(self) -> Product: ...

    def rewrite(self, builder: DerivationBuilder) -> None:
        """Turn the query, which `builder` has in any form, into the formula."""


class Adjustment(NamedTuple):
    """The effect within each stratum of some covariates, averaged. With none, seeing is doing."""

    effect: Probability
    covariates: Variables = frozenset()

    @property
    def formula(self) -> Product:
        effect, covariates = self
        response = Probability(effect.head, effect.given | effect.intervened | covariates)
        return summed(covariates, (response, *chain_rule([covariates], effect.given)))

    def rewrite(self, builder: DerivationBuilder) -> None:
        """Raises `NoSuchStep` if the covariates do not adjust.

        Given those before it, each covariate either does not respond to the treatment, and comes in by the
        chain rule, or tells nothing of the outcome, and comes in by rule 1.
        """
        dag, outcomes, done = builder.dag, self.effect.head, self.effect.intervened
        known, left = self.effect.given | builder.selection, self.covariates
        builder.restate(Probability(outcomes, known, done))

        def is_unaffected(covariates: Variables) -> bool:
            return are_equal(dag, Probability(covariates, known, done), Probability(covariates, known))

        def is_uninformative(covariates: Variables) -> bool:
            return are_equal(dag, Probability(outcomes, known | covariates, done), response)

        while left:
            response = Probability(outcomes, known, done)
            choices = [left, *singly(name for name in dag.order if name in left)]
            if added := next(filter(is_unaffected, choices), None):
                builder.refactor([response], chain_rule([added, outcomes], known, done))
                builder.restate(Probability(added, known))
            else:
                added = next(filter(is_uninformative, choices), left)
                builder.mix(Probability(outcomes, known | added, done), Probability(added, known))
            known, left = known | added, left - added
        builder.restate(Probability(outcomes, known | done))


class EdgeSettings(NamedTuple):
    """What setting some edges does. The result has a formula, but no steps in the do-calculus."""

    outcomes: Mapping[str, Mapping[str, str]]  # what a district takes for its parents, under one member
    affected: Variables


class ByDistricts:
    """The ID and IDC algorithms: the kernels that bear on the outcomes, district by district.

    Evidence changes only the kernels that lead to it. Their place is taken by one posterior, which is read
    off the data if it can be, and is otherwise a ratio. The graph must have no hedge for the effect.
    """

    def __init__(
        self,
        graph: Projection,
        algebra: Algebra,
        relevant: Variables,
        effect: Probability,
        edges: EdgeSettings,
    ) -> None:
        self.graph, self.algebra, self.effect = graph, algebra, effect
        self._edges = edges
        self._relevant, evidence = graph.mask(relevant), graph.mask(effect.given)
        self._before, self._earlier = self._leading_to(evidence)
        self._after = self._relevant & ~self._before & ~evidence
        self._later = self._district_formulas(self._after)
        unknown = self.graph.variables(self._before & ~evidence)
        self._updated = unknown & effect.head.union(*[district.free for district in self._later])
        self._observed = self._as_observed(self._updated)
        if self._observed is None and (whole := self._as_observed(unknown)):
            self._updated, self._observed = unknown, whole
        posterior: Iterable[Factor] = self._observed or ()
        if self._observed is None:
            joint = algebra.marginal(self._product(self._earlier), unknown - self._updated)
            posterior = [algebra.ratio(self._updated, joint)]
        hidden = (self._updated | self.graph.variables(self._after)) - effect.head
        self.formula = algebra.marginal((*posterior, *self._product(self._later)), hidden)

    def rewrite(self, builder: DerivationBuilder) -> None:
        effect, updated = self.effect, self._updated
        parts = [updated] if self._observed is None else [factor.head for factor in self._observed]
        _factorise(builder, effect, [*parts, *singly(self.graph.members(self._after))], self._later)
        if self._observed is not None:
            for probability in self._observed:
                builder.observe(probability)
            return
        before, linked = self.graph.variables(self._before), 0
        for index in bits(self._before):
            linked |= self.graph.district_so_far(index, self._relevant)
        given, evidence = self.graph.variables(linked) - before, before & effect.given
        done = frozenset().union(*[district.free for district in self._earlier]) - before - given
        lemma = builder.for_lemma(Probability(updated | evidence, given, done))
        _factorise(lemma, lemma.query, singly(self.graph.members(self._before)), self._earlier)
        builder.divide(Probability(updated, evidence | given, done), lemma.derivation())

    def _leading_to(self, evidence: int) -> tuple[int, list[DistrictFormula]]:
        """The evidence that depends on something unknown, with what lies between; and their formulas."""
        graph = self.graph

        def inputs(index: int) -> int:
            return graph.district_and_parents(index, self._relevant)[1]

        uncertain = self._relevant & ~evidence
        for index in bits(evidence):
            if inputs(index) & uncertain:
                uncertain |= 1 << index
        found = sum(1 << index for index in bits(evidence) if inputs(index) & uncertain & ~evidence)
        closed, districts = 0, list[DistrictFormula]()
        while found != closed:
            while fresh := found & ~closed:
                last = fresh.bit_length() - 1
                closed |= 1 << last
                found |= inputs(last) & uncertain
            districts = self._district_formulas(closed)
            for district in districts:  # a formula may have more inputs than its kernels
                found |= graph.mask(district.free) & uncertain
        return closed, districts

    def _district_formulas(self, kernels: int) -> list[DistrictFormula]:
        reductions = self.graph.reductions(self.graph.members(self._relevant)) if kernels else ()
        return [
            DistrictFormula(self.graph, reduction, self.algebra, reduction.district & kernels)
            for reduction in reductions
            if reduction.district & kernels
        ]

    def _product(self, districts: list[DistrictFormula]) -> Product:
        factors: list[Factor] = []
        for district in districts:
            members = self.graph.members(district.members) if self._edges.outcomes else ()
            setting = dict(pair for name in members for pair in self._edges.outcomes.get(name, {}).items())
            factors += [self.algebra.substituted(factor, setting) for factor in district.formula]
        return tuple(factors)

    def _as_observed(self, unknown: Variables) -> list[Probability] | None:
        """The posterior of these variables as a product of observed probabilities, if it is one."""
        if unknown and not self._edges.affected.isdisjoint(unknown | self.effect.given):
            return None
        parts, observed = singly(self.graph.members(self.graph.mask(unknown))), []
        for query in chain_rule(parts, self.effect.given, self.effect.intervened):
            if not (found := as_observed(self.graph.dag, query)):
                return None
            observed.append(self.algebra.probability(found.head, found.given))
        return observed


def _factorise(
    builder: DerivationBuilder,
    query: Probability,
    parts: Iterable[Variables],
    districts: list[DistrictFormula],
) -> None:
    builder.refactor([query], chain_rule(parts, query.given, query.intervened))
    for district in districts:
        district.rewrite(builder)
