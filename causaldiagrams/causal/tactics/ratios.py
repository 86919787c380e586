"""An equation for a joint distribution, used on a conditional of it: the step from a query to a ratio."""

from __future__ import annotations

from functools import partial

from causaldiagrams.causal.tactics.calculations import Equality, calculation
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.contexts import Frame
from causaldiagrams.causal.tactics.occurrences import replaced
from causaldiagrams.causal.tactics.rule_steps import surplus
from causaldiagrams.causal.tactics.steps import by_product
from causaldiagrams.causal.tactics.support import Unprovable, box_part
from causaldiagrams.diagram import Conditional, Diagram, joint_of
from causaldiagrams.kernel import Theorem
from causaldiagrams.prover.steps import Outcome


def by_numerator(lemma: Theorem, calculus: Calculus, source: Diagram, target: Diagram | None) -> Outcome:
    """One use of `lemma` on all that a conditional conditions. The other side may write that as a query.

    So `P(X, Y | do(W)) = d` turns `P(Y | X, do(W))` into `d`, given `X`.
    """
    if target is None:
        return Outcome()
    try:
        if steps := _from_ratio(calculus, Equality.of(lemma), source, target):
            return Outcome(steps.theorem(source, target))
        steps = _from_ratio(calculus, Equality.of(lemma), target, source)
        return Outcome(steps.backwards().theorem(source, target) if steps else None)
    except Unprovable as unprovable:
        return Outcome(reason=f"the equation holds inside this conditional, but {unprovable}")


def _from_ratio(calculus: Calculus, lemma: Equality, source: Diagram, target: Diagram) -> Equality | None:
    host, differing = source.normal, surplus(source, target)
    for box, label in enumerate(host.boxes):
        if not (isinstance(label, Conditional) and label in differing):
            continue
        joint = joint_of(label)
        names = joint.dom + joint.cod
        boundaries = [(sorted(side.dom), sorted(side.cod)) for side in (joint, lemma.lhs)]
        if len(set(names)) < len(names) or boundaries[0] != boundaries[1]:
            continue
        frame = Frame.of_variables(joint.dom, joint.cod)
        for backwards, own, other in (True, lemma.rhs, lemma.lhs), (False, lemma.lhs, lemma.rhs):
            if frame.draw(own) != joint:
                continue
            inside = frame.rewrite(lemma, backwards=backwards)
            new = box_part(host, box).holding(frame.draw(other).given(label.given))
            change = replaced(host, new, partial(calculus.conditioned, inside, label.given))
            if change and (rest := by_product(calculus, change.result, target).theorem):
                return calculation(source, change.prove(), rest, target)
    return None
