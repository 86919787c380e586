"""From any query to one distribution for a solver to find, and from that back to the query's formula."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations.derivation import Derivation
from causaldiagrams.causal.formulas.effects import Effect, given_events
from causaldiagrams.causal.formulas.factors import Probability, Variables, Zero, mentioned, summed
from causaldiagrams.causal.formulas.formula import Formula, observational
from causaldiagrams.causal.formulas.notation import TEXT, show_query
from causaldiagrams.causal.identification.blocks import BlockFormula
from causaldiagrams.causal.identification.observed import ObservedSolver
from causaldiagrams.causal.identification.obstacles import require_noise
from causaldiagrams.causal.identification.one_world import OneWorld
from causaldiagrams.causal.identification.solver import Solver
from causaldiagrams.causal.query import Item, Query, is_counterfactual, names

MakeSolver: TypeAlias = Callable[[Dag, Query, OneWorld], Solver]


class Decision:
    """Whether a query is identifiable. It sees to events, means, and counterfactuals of several effects.

    `at_best` has at least the data of `make_solver`, and a complete method. Where it finds no formula for a
    part of a counterfactual, there is none for the whole.
    """

    def __init__(
        self,
        dag: Dag,
        query: Query,
        world: OneWorld,
        make_solver: MakeSolver = ObservedSolver,
        at_best: MakeSolver = ObservedSolver,
    ) -> None:
        self.dag, self.query, self.world, self._at_best = dag, query, world, at_best
        self.solver = solver = make_solver(dag, query, world)
        self.effect = solver.effect
        self._events: tuple[Item, ...] = ()  # those of the effect, if they matter
        if world.obstacle:
            require_noise(dag, names(world.query.entries))
            solver.reason = world.obstacle
        elif world.blocks:
            self._decide_by_blocks(world.blocks, make_solver)
        elif not world.is_impossible:
            self._decide_with_events()
        if dag.selected and solver.outcomes and not self.reason:
            solver.undo_selection(has_events=bool(self._events))

    @property
    def reason(self) -> str:
        """Why there is no formula, if there is none."""
        return self.solver.reason

    @cached_property
    def formula(self) -> Formula | None:
        """The query in terms of the distributions at hand."""
        world, order = self.world, self.dag.order
        if self.reason:
            return None
        if world.blocks:
            solved = {query: part.formula for query, part in self._parts.items() if part.formula}
            return world.blocks.formula(solved, world.namesakes)
        extra = Effect.of(world.of_namesakes)
        if world.is_impossible:
            zero = Zero(frozenset() if self.query.mean else extra.targets)
            return Formula(extra, (zero,), order, namesakes=world.namesakes)
        formula = self._formula_in_one_world()
        if not world.namesakes:
            return formula
        effect, (targets, conditions, mean) = formula.effect, formula.effect.query
        effect = effect._replace(
            query=Query(targets + extra.query.targets, conditions + extra.query.conditions, mean),
            intervened=effect.intervened | extra.intervened,
            fixed=effect.fixed | extra.fixed,
        )
        return Formula(effect, extra.weighted(formula.factors), order, joins=False, namesakes=world.namesakes)

    def derivation(self) -> Derivation:
        """The steps from the query to the formula, or from the distribution of which it is a part or mean."""
        effect, events = self.effect, names(self.effect.events)
        if self.world.compares_worlds:
            message = "the do-calculus has no proof of a counterfactual that compares worlds"
            raise Unanswerable(message, hint="ask without `--proof` for its formula")
        query = Probability(
            self.solver.outcomes, (effect.given | events) - self.solver.outcomes, effect.intervened
        )
        if not query.head:
            raise Unanswerable("the conditions fix the outcome, so there is nothing to derive")
        fixed = {name: outcome for name, outcome in effect.fixed.items() if name in query.free - query.head}
        return self.solver.derivation(query, fixed)

    def _decide_with_events(self) -> None:
        dag, effect = self.dag, self.effect
        # An event is taken as one outcome until that shows it to matter, to the targets or to another event.
        outcomes, events = effect.targets, names(effect.events)
        while True:
            given = effect.given | (events - outcomes)
            self.solver.decide(outcomes, given)
            self._events = tuple(item for item in effect.events if item.variable.name in outcomes)
            mattering = events & (self.solver.treatments | self.solver.evidence)
            if self.reason or mattering <= outcomes:
                break
            outcomes |= mattering
        if not self.reason or outcomes == effect.targets:
            return
        if not (is_counterfactual(self.query) and self._decided_at_best(self.world, outcomes, given).reason):
            raise Unanswerable(
                "this is identifiable for each outcome of the conditions, but their chances are not",
                hint=f"give {listed_names(dag.in_order(names(self._events)))} one outcome, or none",
            )

    def _decide_by_blocks(self, blocks: BlockFormula, make_solver: MakeSolver) -> None:
        for query in blocks.queries:
            if (best := self._decided_at_best(OneWorld(query), names(query.targets))).reason:
                self.solver.reason, self.solver.hedge = best.reason, best.hedge
                return
        self._parts = {
            query: Decision(self.dag, query, OneWorld(query), make_solver) for query in blocks.queries
        }
        for query, part in self._parts.items():
            if part.reason:
                raise Unanswerable(
                    f"the formula that was tried needs `{show_query(query, TEXT)}`, which is not "
                    "identifiable, though there may be another"
                )

    def _decided_at_best(
        self, world: OneWorld, outcomes: Variables, given: Variables | None = None
    ) -> Solver:
        solver = self._at_best(self.dag, world.query, world)
        solver.decide(outcomes, solver.effect.given if given is None else given)
        return solver

    def _formula_in_one_world(self) -> Formula:
        effect = self.effect
        if self.solver.is_read_off():
            plain = observational(effect, self.dag.order)
            return self.solver.formula(plain.factors) if self.dag.selected else plain
        product = self.solver.distribution() if self.solver.outcomes else ()
        if self._events:
            others = effect.targets - names(self._events)
            chances = self.solver.marginal(product, others)
            product = given_events(effect._replace(events=self._events), product, chances)
        # The value is the same for any outcome of these in theory, but not in a finite sample.
        arbitrary = mentioned(product) - effect.targets - effect.intervened - effect.given
        if arbitrary := arbitrary.difference(self.world.namesakes.values()):
            product = summed(arbitrary, (Probability(arbitrary, frozenset()), *product))
        return self.solver.formula(effect.weighted(product))
