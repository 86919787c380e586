"""Which method is tried when, and when a failure shows that there is no formula."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.dag import show_set
from causaldiagrams.causal.formulas.factors import Variables
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.identification.formula_search import FEW_SPARE, pruned, reading_length
from causaldiagrams.causal.identification.obstacles import require_noise
from causaldiagrams.causal.model_pairs import two_models
from causaldiagrams.causal.sources.by_districts import DistrictMethod
from causaldiagrams.causal.sources.plan_expansion import PlanExpansion
from causaldiagrams.causal.sources.plans import SourcePlan, read_off
from causaldiagrams.causal.sources.search import RuleSearch

_COST_OF_A_TRY = 20  # steps for each variable and source
_FIRST_SHARE = 200  # the search has this fraction of its budget before two models are looked for


class Solution(NamedTuple):
    """A plan, or why there is none."""

    plan: SourcePlan | None
    reason: str = ""


def solve(problem: SourcesProblem) -> Solution:
    """Raises `Unanswerable` if there is neither a plan nor a proof that there is none."""
    dag, least = problem.dag, problem.least
    if unnamed := dag.in_order(least.free - problem.measured):
        require_noise(dag, least.free)
        return Solution(None, f"no source has `{unnamed[0]}`, so none tells its outcomes apart")
    if reading := read_off(problem, least, problem.effect.fixed):
        return Solution(reading)
    if not (missing := DistrictMethod(problem, problem.measured).missing()):
        return Solution(_shortest(problem, problem.measured))
    if _are_experiments(problem):
        require_noise(dag, least.free)
        needed = f"it needs the effect on {show_set(missing)} of all else"
        return Solution(None, f"{needed}, and each source either sets part of that or has a hedge for it")
    # What is not identifiable with all that is measured may be so with the variables of one source.
    for kept in dict.fromkeys([*[least.free | source.variables for source in problem.sources], least.free]):
        if kept != problem.measured and not DistrictMethod(problem, kept).missing():
            return Solution(_shortest(problem, kept))
    budget = Budget(limits.SOURCES_WORK)
    search = RuleSearch(problem)
    with budget.portion(budget.left // _FIRST_SHARE) as share:
        if plan := search.run(share):
            return Solution(plan)
    if two_models(dag, problem.query, [source.query for source in problem.sources], smallest=False):
        return Solution(None, "two models agree on every source and differ on the query")
    with suppress(Exhausted):
        if plan := search.run(budget):
            return Solution(plan)
    tried = "the do-calculus gives no formula" if search.is_exhausted else "the search reached its limit"
    raise Unanswerable(
        f"{tried}, but no two models were found that show that there is none", hint=_hint(problem)
    )


def _hint(problem: SourcesProblem) -> str | None:
    """Nothing says that the outcomes that the sources name are all that there are."""
    outcomes = Counter(name for name, _ in problem.pins)
    for name in problem.dag.in_order(outcomes.keys() - problem.effect.fixed):
        if outcomes[name] > 1:
            return f"if the sources cover every outcome of `{name}`, write one that gives it no outcome"
    return None


def _are_experiments(problem: SourcesProblem) -> bool:
    """Whether each source has every observed variable, at every setting. Then gID is complete."""
    return all(
        len(source.variables) == len(problem.dag.observed)
        and not source.fixed
        and source.given <= source.held
        for source in problem.sources
    )


def _shortest(problem: SourcesProblem, kept: Variables) -> SourcePlan:
    """A formula is shorter without the variables that it can do without."""
    spare = [name for name in problem.dag.order if name in kept and name not in problem.least.free]
    orders = [spare, spare[::-1]] if len(spare) <= FEW_SPARE else [spare]
    tries = limits.PRUNING_WORK // (_COST_OF_A_TRY * len(problem.dag.order) * len(problem.sources))

    def suffices(fewer: Variables) -> bool:
        return not DistrictMethod(problem, fewer).missing()

    choices = dict.fromkeys(pruned(kept, order, suffices, tries) for order in orders)
    plans = [DistrictMethod(problem, fewer).plan() for fewer in choices]
    if len(plans) == 1:
        return plans[0]
    expansion = PlanExpansion(problem, with_lines=False)
    return min(plans, key=lambda plan: reading_length(expansion.of(problem.least, plan).result))
