"""The solver for the observed distribution, which may be that of a selected sample.

The method is complete for interventions and conditions on observed variables (Shpitser and Pearl,
"Identification of conditional interventional distributions") and for the counterfactuals that reduce to
them, but not for every effect in a selected sample.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.criteria.adjustment import (
    MarkedSet,
    adjustment_sets,
    effect_selection_path,
    marked_set,
)
from causaldiagrams.causal.criteria.selection import (
    SELECTED,
    require_selected_only,
    selection_path,
    show_bias,
)
from causaldiagrams.causal.criteria.separation import OpenPath, requisite
from causaldiagrams.causal.dag import Dag, show_latent
from causaldiagrams.causal.derivations.builder import DerivationBuilder
from causaldiagrams.causal.derivations.derivation import Derivation
from causaldiagrams.causal.derivations.equal_queries import are_equal, essential
from causaldiagrams.causal.formulas.algebra import Algebra
from causaldiagrams.causal.formulas.effects import Effect
from causaldiagrams.causal.formulas.factors import Probability, Product, Variables, bottom_up, rebuilt
from causaldiagrams.causal.formulas.formula import Formula, observational
from causaldiagrams.causal.identification.formula_search import FormulaSearch
from causaldiagrams.causal.identification.methods import Adjustment, Method
from causaldiagrams.causal.identification.obstacles import find_hedge, require_noise
from causaldiagrams.causal.identification.one_world import OneWorld
from causaldiagrams.causal.identification.solver import Solver
from causaldiagrams.causal.query import Query, names


class ObservedSolver(Solver):
    def __init__(self, dag: Dag, query: Query, world: OneWorld) -> None:
        super().__init__(dag, query, world)
        require_selected_only(dag, world.query.conditions)
        self._compares_worlds = world.compares_worlds

    @cached_property
    def marked(self) -> MarkedSet | None:
        """The set that the DAG's file marks `adjusted`, if it is meant for this query."""
        effect = self.effect
        if self._compares_worlds or effect.given or effect.events:
            return None
        return marked_set(self.dag, effect.intervened, effect.targets)

    def decide(self, outcomes: Variables, given: Variables) -> None:
        """Drop the conditions that do not matter, set those that may as well be set, and look for a hedge."""
        graph = self.dag.without_edges(self.edges) if self.edges else self.dag
        causes, evidence = requisite(graph, outcomes, given, self.effect.intervened)
        self.outcomes, self.treatments, self.evidence = outcomes, frozenset(causes), frozenset(evidence)
        if hidden := self.dag.latent & (outcomes | causes | evidence):
            self.reason = show_latent(self.dag.in_order(hidden)[0])
            require_noise(self.dag, outcomes | causes | evidence)
        elif self.edges or self.effect.intervened:
            self.hedge = find_hedge(self.dag, outcomes | evidence, self.treatments, self.edges)
            self.reason = str(self.hedge or "")

    def undo_selection(self, has_events: bool) -> None:
        if not self._by_adjustment and (bias := self._certain_bias(has_events)):
            require_noise(self.dag, self.outcomes | self.evidence | self.treatments | self.dag.selected)
            self.reason = show_bias(bias)
        elif not self._method:
            from causaldiagrams.causal.model_pairs import two_models

            if not two_models(self.dag, self.query, smallest=False):
                raise Unanswerable(
                    f"no formula was found that undoes the selection on "
                    f"{listed_names(self.dag.in_order(self.dag.selected))}, though there may be one"
                )
            self.reason = "two models agree on the selected records and differ on the query"

    def is_read_off(self) -> bool:
        effect, dag = self.effect, self.dag
        if effect.intervened or self.edges or not dag.latent.isdisjoint(effect.given | names(effect.events)):
            return False
        return not dag.selected or _is_unbiased(dag, observational(effect, dag.order).factors, effect.given)

    def distribution(self) -> Product:
        assert self._method
        return self._method.formula

    def marginal(self, product: Product, summed: Variables) -> Product:
        return Algebra(self.dag.order).marginal(product, summed)

    def formula(self, product: Product) -> Formula:
        if self.dag.selected:
            return Formula(*_among_selected(self.dag, self.effect, product), self.dag.order)
        return Formula(self.effect, product, self.dag.order)

    def derivation(self, query: Probability, fixed: Mapping[str, str]) -> Derivation:
        builder = DerivationBuilder(self.dag, query, fixed, self.dag.selected)
        if self.is_read_off():
            builder.observe(query)
        else:
            latent = self.dag.latent
            plain = Probability(query.head, query.given - latent, query.intervened - latent)
            builder.restate(plain if are_equal(self.dag, query, plain) else essential(self.dag, query))
            assert self._method
            self._method.rewrite(builder)
        return builder.derivation()

    def _certain_bias(self, has_events: bool) -> OpenPath | None:
        """An open path to the selection that shows that no formula exists, even for some special models.

        In those, each edge that is set does nothing, and children see only whether an event holds.
        """
        dag, effect = self.dag.without_edges(self.edges), self.effect
        outcomes, treatments, evidence = self.outcomes, self.treatments, self.evidence
        if has_events:
            outcomes = effect.targets - names(effect.events)
            needed = requisite(dag, outcomes, effect.given | names(effect.events), effect.intervened)
            treatments, evidence = map(frozenset, needed)
        if not outcomes or not dag.selected.isdisjoint(treatments | evidence):
            return None
        if not evidence:
            return effect_selection_path(dag, dag.in_order(treatments), dag.in_order(outcomes))
        # In the models where nothing acts on the treatments, this is a conditional.
        return selection_path(dag.mutilated(into=treatments), outcomes, treatments | evidence)

    @cached_property
    def _method(self) -> Method | None:
        """For the outcomes' distribution under the conditions that matter: by adjustment if that works."""
        if self._by_adjustment:
            return self._by_adjustment
        search = FormulaSearch(self.dag, self.outcomes | self.evidence, self.treatments, self.edges)
        for method in search.solutions(self.outcomes):
            if not self.dag.selected or _is_unbiased(self.dag, method.formula, self.effect.given):
                return method
        return None  # none of them undoes the selection

    @cached_property
    def _by_adjustment(self) -> Adjustment | None:
        if self.edges:
            return None
        if self.marked and not self.marked.flaw:
            asked = Probability(self.outcomes, frozenset(), self.effect.intervened)
            return Adjustment(asked, frozenset(self.marked.variables) - self.dag.selected)
        intervened = self.treatments & self.effect.intervened
        given = (self.treatments | self.evidence) - intervened
        # An intervention that was dropped may still reach a condition, which then has to count as set.
        reached = self.dag.descendants(self.effect.intervened - intervened, avoiding=intervened)
        if reached.isdisjoint(given) and (adjusted := self._adjusted(intervened, given)):
            return adjusted
        return self._adjusted(self.treatments, self.evidence) if intervened != self.treatments else None

    def _adjusted(self, treatments: Variables, strata: Variables) -> Adjustment | None:
        effect = Probability(self.outcomes, strata, treatments)
        if not treatments:
            return None if selection_path(self.dag, effect.head, strata) else Adjustment(effect)
        sets = adjustment_sets(self.dag, *map(self.dag.in_order, (treatments, effect.head, strata))).sets
        return Adjustment(effect, frozenset(sets[0])) if sets else None


def _is_unbiased(dag: Dag, product: Product, asked: Variables) -> bool:
    """Whether each probability is the same in the sample. `asked` are the query's own conditions."""
    barred = dag.selected - asked
    return all(
        barred.isdisjoint(factor.free)
        and dag.selected.isdisjoint(factor.head)
        and not (isinstance(factor, Probability) and selection_path(dag, factor.head, factor.given))
        for factor in bottom_up(product)
    )


def _among_selected(dag: Dag, effect: Effect, product: Product) -> tuple[Effect, Product]:
    """The same formula, with the selection as a condition of every probability."""
    selected = rebuilt(product, replace=lambda factor: Probability(factor.head, factor.given | dag.selected))
    fixed = effect.fixed | {name: effect.fixed.get(name, SELECTED) for name in dag.in_order(dag.selected)}
    return effect._replace(given=effect.given | dag.selected, fixed=fixed), selected
