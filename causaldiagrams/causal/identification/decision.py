"""From any query to one distribution for a solver to find, and from that back to the query's formula."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations.derivation import Derivation
from causaldiagrams.causal.formulas.effects import given_events
from causaldiagrams.causal.formulas.factors import (
    Probability,
    RatioAtOutcomes,
    Weight,
    Zero,
    heads,
    mentioned,
    summed,
)
from causaldiagrams.causal.formulas.formula import Formula, observational
from causaldiagrams.causal.identification.observed import ObservedSolver
from causaldiagrams.causal.identification.obstacles import require_noise
from causaldiagrams.causal.identification.one_world import OneWorld
from causaldiagrams.causal.identification.solver import Solver
from causaldiagrams.causal.query import Item, Query, is_counterfactual, names


class Decision:
    """Whether a query is identifiable. It sees to events, means, and counterfactuals that are ratios."""

    def __init__(
        self, dag: Dag, query: Query, world: OneWorld, make_solver: Callable[[Dag, Query, OneWorld], Solver]
    ) -> None:
        self.dag, self.query, self.world = dag, query, world
        self.solver = solver = make_solver(dag, query, world)
        self.effect = solver.effect
        self._events: tuple[Item, ...] = ()  # those of the effect, if they matter
        if world.obstacle:
            require_noise(dag, names(world.query.targets + world.query.conditions))
            solver.reason = world.obstacle
        elif world.parts:
            self._decide_by_parts()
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
        if self.reason:
            return None
        effect = self.effect
        if self.world.is_impossible:
            wires = names(
                item for item in self.query.targets if item.outcomes is None and not self.query.mean
            )
            zero = Zero(wires - effect.intervened - effect.given)
            return Formula(effect._replace(fixed={}), (zero,), self.dag.order)
        if self.world.parts:
            return self._quotient()
        if self.solver.is_read_off():
            plain = observational(effect, self.dag.order)
            return self.solver.formula(plain.factors) if self.dag.selected else plain
        product = self.solver.distribution() if self.solver.outcomes else ()
        if self._events:
            others = effect.targets - names(self._events)
            chances = self.solver.marginal(product, others)
            product = given_events(effect, product, chances)
        # The value is the same for any outcome of these in theory, but not in a finite sample.
        arbitrary = mentioned(product) - effect.targets - effect.intervened - effect.given
        if arbitrary:
            product = summed(arbitrary, (Probability(arbitrary, frozenset()), *product))
        return self.solver.formula(effect.weighted(product))

    def derivation(self) -> Derivation:
        """The steps from the query to the formula, or from the distribution of which it is a part or mean."""
        effect, events = self.effect, names(self.effect.events)
        if self.world.compares_worlds:
            raise Unanswerable("the do-calculus has no proof of a counterfactual that compares worlds")
        query = Probability(
            self.solver.outcomes, (effect.given | events) - self.solver.outcomes, effect.intervened
        )
        if not query.head:
            raise Unanswerable("the conditions fix the outcome, so there is nothing to derive")
        if query.given and (latent := self.dag.latent & query.free):
            raise Unanswerable(
                f"`{min(latent)}` is latent, so `positive` does not say that these conditions can occur",
                hint="leave it out, since it makes no difference",
            )
        fixed = {name: outcome for name, outcome in effect.fixed.items() if name in query.free - query.head}
        return self.solver.derivation(query, fixed)

    def _decide_with_events(self) -> None:
        dag, effect = self.dag, self.effect
        # An event is first taken as one outcome, which shows whether it matters at all.
        within_events = names(effect.events) - effect.targets
        self.solver.decide(effect.targets, effect.given | within_events)
        matters = self.solver.treatments | self.solver.evidence
        self._events = effect.events if names(effect.events) & (matters | effect.targets) else ()
        if self._events and not self.reason:
            self.solver.decide(effect.targets | within_events, effect.given)
            if self.reason and not is_counterfactual(self.query):
                raise Unanswerable(
                    "this is identifiable for each outcome of the conditions, but their chances are not",
                    hint=f"give {listed_names(dag.in_order(names(effect.events)))} one outcome, or none",
                )

    def _decide_by_parts(self) -> None:
        if self.dag.selected:
            raise Unanswerable("no formula was found that undoes the selection, though there may be one")
        self._parts = [Decision(self.dag, part.query, part, ObservedSolver) for part in self.world.parts]
        solver = self.solver
        for part in self._parts:
            solver.hedge, solver.reason = solver.hedge or part.solver.hedge, solver.reason or part.reason
        if not self.reason and (name := self.world.subtracts):
            raise Unanswerable(
                "this counterfactual may be a difference of two others, and no formula here subtracts",
                hint=f"identify its chance without the event on `{name}`, and with the opposite event",
            )

    def _quotient(self) -> Formula:
        above, below = [part.formula for part in self._parts if part.formula]
        given = below.effect.targets & mentioned(below.factors) | above.effect.targets & self.effect.given
        wires = [item for item in self.query.targets if item.outcomes is None and self.query.mean]
        ratio = RatioAtOutcomes(heads(above.factors) - given, above.factors, below.factors)
        fixed = above.effect.fixed | below.effect.fixed
        effect = self.effect._replace(intervened=above.effect.intervened, given=given, fixed=fixed)
        product = summed(names(wires) & ratio.head, (*map(Weight, wires), ratio))
        return Formula(effect, product, self.dag.order)
