"""How `auto` uses full support on its goal: it proves the goal almost surely, and then cancels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.diagram import Conditional, Diagram, dag_of
from causaldiagrams.elaborate.proofs.premises import Premises
from causaldiagrams.kernel import Positivity, Theorem
from causaldiagrams.prover import steps
from causaldiagrams.prover.almost_sure import almost_sure_goal
from causaldiagrams.prover.rewrite_rules import Citation
from causaldiagrams.prover.supports import diagram_of


def search_almost_surely(
    lhs: Diagram, rhs: Diagram, lemmas: Sequence[Theorem], premises: Premises, work: int
) -> tuple[Theorem, list[Theorem]] | None:
    """A proof and the lemmas that it uses. The sources that fit the inputs share the `work`."""
    from causaldiagrams.prover.auto.portfolio import find_proof

    goals = [goal for each in _sources(lhs, rhs, premises) if (goal := almost_sure_goal(lhs, rhs, *each))]
    for goal in goals:
        if proof := find_proof(*goal.sides, lemmas, work // len(goals)):
            conclusion = Citation(goal.conclusion(proof.theorem))
            if theorem := steps.by_rules(lhs, rhs, [conclusion], premises.generators).theorem:
                return theorem, list(proof.used)
    return None


def _sources(lhs: Diagram, rhs: Diagram, premises: Premises) -> Iterator[tuple[str, Diagram]]:
    """From a DAG, the inputs are drawn with none set, or given those that the goal's queries set."""
    conditionals = [box for box in (*lhs.boxes, *rhs.boxes) if isinstance(box, Conditional)]
    settings = dict.fromkeys([frozenset[str](), *[frozenset(box.joint.dom) for box in conditionals]])
    for axiom, support in premises.supports.items():
        if not isinstance(support, Positivity):
            yield axiom, diagram_of(support)
        elif support.mechanisms and (dag := premises.dag_named(dag_of(min(support.mechanisms)))):
            inputs = [wire for wire in dict.fromkeys(lhs.dom) if wire in support.observed]
            for done in settings:
                drawn = [wire for wire in inputs if wire not in done]
                yield axiom, conditional(dag, drawn, [wire for wire in inputs if wire in done])
