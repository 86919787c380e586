"""The verdict on a query, where the distributions at hand are named."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from causaldiagrams.base import progress
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.counterfactuals import in_one_world
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivation import Derivation
from causaldiagrams.causal.factors import Probability, Product, Setting, Variables, bottom_up
from causaldiagrams.causal.formula import Formula
from causaldiagrams.causal.identification import Identification, MarkedSet
from causaldiagrams.causal.query import Query, as_wires, is_counterfactual
from causaldiagrams.causal.separators import Separators
from causaldiagrams.causal.sources.plan_expansion import ANY_OUTCOME, PlanExpansion, summed_out
from causaldiagrams.causal.sources.problem import SourcesProblem
from causaldiagrams.causal.sources.solver import Solution, solve


@progress.stage("identifying")
def identify_from(dag: Dag, query: Query, sources: Sequence[Query]) -> Identification:
    """Each source must have passed `require_source`. Raises `Unanswerable` where no method can tell."""
    if is_counterfactual(query):
        raise Unanswerable(
            "a counterfactual is identified only from the observed distribution",
            hint="leave out the sources, or ask with `do`",
        )
    return IdentificationFromSources(dag, query, sources)


class IdentificationFromSources(Identification):
    """Adjustment needs the observed distribution, so this lists no sets."""

    def __init__(self, dag: Dag, query: Query, sources: Sequence[Query]) -> None:
        self.sources = tuple(sources)
        super().__init__(dag, query, in_one_world(dag, query, lambda _, outcome: outcome))

    @property
    def adjusted(self) -> MarkedSet | None:
        return None

    @property
    def notes(self) -> list[str]:
        factors = bottom_up(self.formula.factors) if self.formula else []
        is_free = any(isinstance(factor, Setting) and factor.outcome == ANY_OUTCOME for factor in factors)
        return super().notes + [f"`{ANY_OUTCOME}` is any one outcome: each gives the same value"] * is_free

    @property
    def _adjustment(self) -> Separators:
        return Separators([], complete=False)

    @property
    def _is_read_off(self) -> bool:
        return False

    def _decide(self, outcomes: Variables, given: Variables) -> None:
        asked = self.effect.query
        if self.effect.events:
            points = [item for item in asked.conditions if item.variable.name not in outcomes]
            asked = Query(as_wires(self.dag.in_order(outcomes)), tuple(points))
        self._problem = problem = SourcesProblem(self.dag, asked, self.sources)
        self._outcomes, self._treatments, self._evidence = outcomes, problem.treatments, problem.evidence
        self._plan, self.reason = solve(problem) if outcomes else Solution(None)

    def _distribution(self) -> Product:
        assert self._plan
        return PlanExpansion(self._problem, explains=False).of(self._problem.least, self._plan).result

    def _marginal(self, product: Product, summed: Variables) -> Product:
        return summed_out(product, summed)

    def _derived(self, query: Probability, fixed: Mapping[str, str]) -> Derivation:
        assert self._plan
        return Derivation(
            query, PlanExpansion(self._problem, explains=True).of(query, self._plan).lines, fixed
        )

    def _formula(self, product: Product) -> Formula:
        return Formula(self.effect, product, self.dag.order, joins=False)
