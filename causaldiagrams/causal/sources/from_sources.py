"""The verdict on a query, where the distributions at hand are named."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial

from causaldiagrams.base import progress
from causaldiagrams.causal.criteria.selection import spelt_alike
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations.derivation import Derivation
from causaldiagrams.causal.formulas.factors import Probability, Product, Setting, Variables, bottom_up
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.identification.decision import Decision
from causaldiagrams.causal.identification.one_world import OneWorld, in_one_world
from causaldiagrams.causal.identification.potential_outcomes import Outcomes, Spelling, as_typed
from causaldiagrams.causal.identification.solver import Solver
from causaldiagrams.causal.identification.verdict import Identification
from causaldiagrams.causal.query import Item, Query, as_wires, names
from causaldiagrams.causal.sources.plan_expansion import ANY_OUTCOME, PlanExpansion, summed_out
from causaldiagrams.causal.sources.planning import Solution, solve


@progress.stage("identifying")
def identify_from(
    dag: Dag,
    query: Query,
    sources: Sequence[Query],
    spelling: Spelling = as_typed,
    outcomes: Outcomes | None = None,
) -> Identification:
    """As `identify`. Each source must have passed `require_source`."""

    def respelt(item: Item) -> Item:
        name, named = item.variable.name, item.outcomes
        return item._replace(outcomes=named and tuple(spelling(name, each) for each in named))

    written = [each._replace(conditions=tuple(map(respelt, each.conditions))) for each in (query, *sources)]
    asked, *sources = spelt_alike(dag, *written)
    measured = names(item for source in sources for item in source.entries)
    world = in_one_world(dag, asked, spelling, outcomes, measured)
    at_best = partial(_with_whole_experiments, sources, measured)
    return Identification(
        Decision(dag, query, world, partial(SourcesSolver, sources), at_best), tuple(sources)
    )


def _with_whole_experiments(
    sources: Sequence[Query], measured: Variables, dag: Dag, query: Query, world: OneWorld
) -> Solver:
    """As if each source had all that any has, at every setting. Then gID is complete."""
    dag = copy(dag)
    dag.latent, dag.observed = frozenset(dag.variables) - measured, tuple(dag.in_order(measured))
    settings = dict.fromkeys(names(item for item in each.conditions if item.intervened) for each in sources)
    experiments = [
        Query(as_wires(dag.in_order(measured - done)), as_wires(dag.in_order(done), intervened=True))
        for done in settings
    ]
    return SourcesSolver(experiments, dag, query, world)


class SourcesSolver(Solver):
    def __init__(self, sources: Sequence[Query], dag: Dag, query: Query, world: OneWorld) -> None:
        super().__init__(dag, query, world)
        self.sources = sources

    def notes(self, formula: Formula) -> list[str]:
        factors = bottom_up(formula.factors)
        is_arbitrary = any(
            isinstance(factor, Setting) and factor.outcome == ANY_OUTCOME for factor in factors
        )
        return [f"`{ANY_OUTCOME}` is any one outcome: each gives the same value"] if is_arbitrary else []

    def decide(self, outcomes: Variables, given: Variables) -> None:
        asked = self.effect.query
        if self.effect.events:
            points = [item for item in asked.conditions if item.variable.name not in outcomes]
            asked = Query(as_wires(self.dag.in_order(outcomes)), tuple(points))
        self._problem = problem = SourcesProblem(self.dag, asked, self.sources)
        self.outcomes, self.treatments, self.evidence = outcomes, problem.treatments, problem.evidence
        self._plan, self.reason = solve(problem) if outcomes else Solution(None)

    def distribution(self) -> Product:
        assert self._plan
        return PlanExpansion(self._problem, with_lines=False).of(self._problem.least, self._plan).result

    def marginal(self, product: Product, summed: Variables) -> Product:
        return summed_out(product, summed)

    def derivation(self, query: Probability, fixed: Mapping[str, str]) -> Derivation:
        assert self._plan
        lines = PlanExpansion(self._problem, with_lines=True).of(query, self._plan).lines
        return Derivation(query, lines, fixed, query.free & self.dag.latent)

    def formula(self, product: Product) -> Formula:
        return Formula(self.effect, product, self.dag.order, joins=False)
