"""Which method is tried when, and when a failure shows that there is no formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.factors import Variables, bottom_up
from causaldiagrams.causal.model_pairs import two_models
from causaldiagrams.causal.obstacles import require_noise, show_set
from causaldiagrams.causal.sources.by_districts import DistrictMethod
from causaldiagrams.causal.sources.calculation import Calculation
from causaldiagrams.causal.sources.plans import SourcePlan, read_off
from causaldiagrams.causal.sources.problem import Problem, variables_of
from causaldiagrams.causal.sources.search import RuleSearch

_FEW_SPARE = 12  # with no more variables to spare than this, two ways of leaving them out are compared
_FIRST_SHARE = 50  # the search has this fraction of its budget before two models are looked for


class Solution(NamedTuple):
    """A plan, or why there is none."""

    plan: SourcePlan | None
    reason: str = ""


def solve(problem: Problem) -> Solution:
    """Raises `Unanswerable` if there is neither a plan nor a proof that there is none."""
    dag, least = problem.dag, problem.least
    if unnamed := dag.in_order(least.free - problem.measured):
        require_noise(dag, least.free)
        return Solution(None, f"no source has `{unnamed[0]}`, so none tells its outcomes apart")
    if reading := read_off(problem, least, problem.effect.fixed):
        return Solution(reading)
    budget = Budget(limits.SOURCES_WORK)
    with suppress(Exhausted):
        if plan := _by_districts(problem, budget):
            return Solution(plan)
        if _are_experiments(problem):
            require_noise(dag, least.free)
            missing = DistrictMethod(problem, problem.measured, budget).missing()
            return Solution(
                None,
                f"it needs the effect on {show_set(missing)} of all else, and each source either sets some "
                "of that or has a hedge for it",
            )
    search = RuleSearch(problem)
    with budget.portion(budget.left // _FIRST_SHARE) as share:
        if plan := search.run(share):
            return Solution(plan)
    if two_models(dag, problem.query, [source.query for source in problem.sources]):
        return Solution(None, "two models agree on every source and differ on the query")
    with suppress(Exhausted):
        if plan := search.run(budget):
            return Solution(plan)
    tried = "the do-calculus gives no formula" if search.is_exhausted else "the search reached its limit"
    raise Unanswerable(f"{tried}, but no two models were found that show that there is none")


def _are_experiments(problem: Problem) -> bool:
    """Whether each source has every observed variable, at every setting. Then gID is complete."""
    return all(
        len(variables_of(source)) == len(problem.dag.observed)
        and not source.fixed
        and source.given <= problem.as_set(source)
        for source in problem.sources
    )


def _by_districts(problem: Problem, budget: Budget) -> SourcePlan | None:
    """With all that is measured, or else as if only the variables of one source, or of none, were."""
    asked = problem.least.free
    for kept in dict.fromkeys([problem.measured, *[asked | variables_of(s) for s in problem.sources], asked]):
        if not DistrictMethod(problem, kept, budget).missing():
            plans = [DistrictMethod(problem, fewer, budget).plan() for fewer in _choices(problem, kept)]
            return min(plans, key=lambda plan: _length(problem, plan)) if plans[1:] else plans[0]
    return None


def _choices(problem: Problem, kept: Variables) -> Iterator[Variables]:
    spare = [name for name in problem.dag.order if name in kept and name not in problem.least.free]
    orders = [spare, spare[::-1]] if len(spare) <= _FEW_SPARE else [spare]
    yield from dict.fromkeys(_pruned(problem, kept, order) for order in orders)


def _pruned(problem: Problem, kept: Variables, spare: Sequence[str]) -> Variables:
    """A formula is shorter without the variables that it can do without. They go in blocks, or by halves."""
    budget, blocks = Budget(limits.PRUNING_WORK // 10), [spare]
    with suppress(Exhausted):
        while blocks:
            block = blocks.pop()
            if not DistrictMethod(problem, kept.difference(block), budget).missing():
                kept = kept.difference(block)
            elif len(block) > 1:
                blocks += [block[len(block) // 2 :], block[: len(block) // 2]]
    return kept


def _length(problem: Problem, plan: SourcePlan) -> int:
    formula = Calculation(problem, explains=False).of(problem.least, plan).result
    return sum(len(factor.free) + 2 for factor in bottom_up(formula))
