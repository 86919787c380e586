"""The tactics of the do-calculus, in whichever DAG a step is about. Few files need them loaded."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram, Kind, dag_of, labels_within
from causaldiagrams.elaborate.proofs.premises import StepGoal
from causaldiagrams.kernel import Support, Theorem
from causaldiagrams.prover.steps import Outcome, by_laws

if TYPE_CHECKING:
    from causaldiagrams.causal.tactics.calculus import Calculus


def separation(goal: StepGoal) -> Outcome:
    from causaldiagrams.causal.tactics import steps

    return in_its_dag(goal, steps.by_separation)


def rule(goal: StepGoal) -> Outcome:
    from causaldiagrams.causal.tactics import steps

    number = int(goal.word.removeprefix("rule"))
    return in_its_dag(goal, lambda calculus, source, target: steps.by_rule(calculus, number, source, target))


def product(goal: StepGoal) -> Outcome:
    """It gives no reason where it has nothing to add to that of the defining equations."""
    from causaldiagrams.causal.tactics import steps

    return in_its_dag(goal, steps.by_product) if _dags(goal) else Outcome()


def identify(goal: StepGoal) -> Outcome:
    from causaldiagrams.causal.tactics.by_identify import by_identify

    return in_its_dag(goal, by_identify)


def inside_conditional(goal: StepGoal, lemma: Theorem) -> Outcome:
    """A cited equation, used on the diagram that a conditional conditions. Often it has nothing to say."""
    from causaldiagrams.causal.tactics.ratios import by_numerator

    return in_its_dag(goal, partial(by_numerator, lemma)) if _dags(goal) else Outcome()


def in_its_dag(goal: StepGoal, step: Callable[[Calculus, Diagram, Diagram | None], Outcome]) -> Outcome:
    """The step in the first DAG that allows it, or else why it fails in the likeliest."""
    if goal.target is not None and goal.source == goal.target:
        return by_laws(goal.source, goal.target)
    failures = []
    for dag in _dags(goal):
        outcome = step(_calculus(dag, tuple(goal.premises.supports.items())), goal.source, goal.target)
        if outcome.theorem or (outcome.gives and goal.target is None):
            return outcome
        failures.append(outcome)
    lack = f"`{goal.word}` is about the queries of a DAG with stochastic mechanisms, and this step has none"
    return failures[0] if failures else Outcome(reason=lack)


def _dags(goal: StepGoal) -> list[Dag]:
    """Those that the step mentions, with any in which its two sides differ first."""
    left, right = (side.normal.boxes if side else () for side in (goal.source, goal.target))
    differing = set(left).symmetric_difference(right)
    boxes = left + right
    labels = labels_within([box for box in boxes if box in differing]) + labels_within(boxes)
    dags = map(goal.premises.dag_named, dict.fromkeys(filter(None, map(dag_of, labels))))
    return [dag for dag in dags if dag and dag.kind is not Kind.FREE]


@lru_cache(maxsize=8)
def _calculus(dag: Dag, supports: tuple[tuple[str, Support], ...]) -> Calculus:
    """The steps of a file share their lemmas."""
    from causaldiagrams.causal.tactics.calculus import Calculus

    return Calculus(dag, dict(supports))
