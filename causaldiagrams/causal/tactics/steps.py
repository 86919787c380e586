"""The tactics `separation`, `rule1`, `rule2`, `rule3`, and `product` on queries.

Each gives the theorem between two lines of a proof, or why there is none. With no second line, it says
what that can be.
"""

from __future__ import annotations

from itertools import chain, islice

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.causal.tactics.calculations import Equality
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.independence import (
    almost_surely,
    as_independence,
    independences_in,
    readings,
    separated,
)
from causaldiagrams.causal.tactics.product_steps import (
    expansions,
    multiply_out,
    nested_conditionals,
    simplifications,
)
from causaldiagrams.causal.tactics.rule_steps import exchanges, rule_results, surplus, verdict_on
from causaldiagrams.causal.tactics.support import Unprovable
from causaldiagrams.diagram import Conditional, Diagram
from causaldiagrams.prover.rewrite_rules import Citation
from causaldiagrams.prover.steps import Outcome, by_laws, by_rules

_MOST_OFFERED = 12  # diagrams, for a hole
_MOST_ALTERNATIVES = 3  # diagrams for a step that fails, or open paths for a hole

_NO_CHAIN_RULE = (
    "the chain rule does not make the sides equal: it splits `P(Y | X)` into `P(Z | X)` and `P(Y | Z, X)`, "
    "which both keep each condition and each `do`"
)
_TOO_DEEP = f"a step is not sought inside more than {limits.STEP_DEPTH} conditionals"
_WHAT_A_RULE_DOES = {
    1: "adds or drops conditions",
    2: "turns conditions into `do`, or back,",
    3: "adds or drops a `do`",
}


def by_rule(calculus: Calculus, rule: int, source: Diagram, target: Diagram | None) -> Outcome:
    """One use of rule 1, 2 or 3, on one query, either way round."""
    if target is None:
        return _rule_gives(calculus, rule, source, _MOST_OFFERED)
    if source == target:
        return by_laws(source, target)
    misses = []
    for exchange in exchanges(calculus, source, target):
        rank, reason = verdict_on(calculus, rule, exchange)
        if not reason:
            try:
                return _proved(exchange.prove(), source, target)
            except Unprovable as unprovable:
                reason = f"the graph allows `rule{rule}` here, but {unprovable}"
            lemma = almost_surely(calculus, exchange.query, exchange.other)
            if lemma and (theorem := _by_lemma(lemma, source, target).theorem):
                return _proved(Equality.of(theorem), source, target)
        misses.append((rank, reason))
    if misses:
        return Outcome(reason=min(misses)[1])
    if _is_too_deep(source, target):
        return Outcome(reason=_TOO_DEEP)
    reason = f"`rule{rule}` {_WHAT_A_RULE_DOES[rule]} in one query, and the two sides differ in another way"
    offer = _rule_gives(calculus, rule, source, _MOST_ALTERNATIVES)
    return offer._replace(reason=f"{reason}; {offer.reason}" if offer.gives else reason)


def by_product(calculus: Calculus, source: Diagram, target: Diagram | None) -> Outcome:
    """The chain rule, summing out and conditioning, on queries. Of other conditionals it says nothing."""
    if target is None:
        simpler = (change.result for change in simplifications(calculus, source.normal, lambda _: True))
        results = islice(chain(simpler, expansions(calculus, source.normal)), 2 * _MOST_OFFERED)
        return _offer("product", list(dict.fromkeys(results)), _MOST_OFFERED)
    if source == target:
        return by_laws(source, target)
    try:
        theorem = multiply_out(calculus, source, target, Budget(limits.MATCH_WORK))
    except Exhausted:
        return Outcome(reason="the search for a use of `product` reached its limit of work")
    except Unprovable as unprovable:
        return Outcome(reason=f"this is the chain rule, but {unprovable}")
    if theorem:
        return _proved(theorem, source, target)
    if _is_too_deep(source, target):
        return Outcome(reason=_TOO_DEEP)
    differing = [
        box for box in surplus(source, target) + surplus(target, source) if isinstance(box, Conditional)
    ]
    return Outcome(reason=_NO_CHAIN_RULE if differing and all(map(calculus.query_of, differing)) else "")


def by_separation(calculus: Calculus, source: Diagram, target: Diagram | None) -> Outcome:
    """An independence that d-separation gives, either way round, or one use of one in a larger diagram."""
    if target is None:
        return Outcome(reason="`separation` needs an equation to prove, such as `independent(X ; Y | Z)`")
    if source == target:
        return by_laws(source, target)
    dag = calculus.dag
    for joint, factored in (source, target), (target, source):
        if claim := as_independence(dag, joint, factored):
            if obstacle := claim.obstacle(dag):
                return Outcome(reason=obstacle)
            theorem = separated(calculus, claim)
            return Outcome((theorem if joint is source else theorem.backwards()).theorem(source, target))
    reason = "`separation` proves an `independent(X ; Y | Z)`, and this step is no use of one"
    for joint, factored in (source, target), (target, source):
        for claim in independences_in(calculus, factored):
            if obstacle := claim.obstacle(dag):
                reason = obstacle
                continue
            try:
                for lemma in readings(calculus, claim, joint):
                    if (outcome := _by_lemma(lemma, source, target)).theorem:
                        return outcome
            except Unprovable as unprovable:
                reason = f"the graph separates these factors, but {unprovable}"
    return Outcome(reason=reason)


def _by_lemma(lemma: Equality, source: Diagram, target: Diagram) -> Outcome:
    return by_rules(source, target, [Citation(lemma.theorem(lemma.lhs, lemma.rhs))])


def _is_too_deep(*lines: Diagram) -> bool:
    return any(depth > limits.STEP_DEPTH for line in lines for _, depth in nested_conditionals(line))


def _proved(steps: Equality, source: Diagram, target: Diagram) -> Outcome:
    def changed(line: Diagram, other: Diagram) -> frozenset[int]:
        labels = surplus(line, other)
        return frozenset(box for box, label in enumerate(line.boxes) if label in labels)

    theorem = steps.theorem(source, target)
    return Outcome(theorem, source_boxes=changed(source, target), target_boxes=changed(target, source))


def _rule_gives(calculus: Calculus, rule: int, source: Diagram, most: int) -> Outcome:
    results, forbidden = rule_results(calculus, rule, source)
    if results:
        return _offer(f"rule{rule}", results, most)
    paths = [
        f"\nnot between `{use.query}` and `{use.result}`: {use.obstacle(calculus.dag)}"
        for use in forbidden[:_MOST_ALTERNATIVES]
    ]
    return Outcome(reason=f"`rule{rule}` changes no query here" + "".join(paths))


def _offer(tactic: str, results: list[Diagram], most: int) -> Outcome:
    if not results:
        return Outcome()
    among = ", among others," if len(results) > most else ""
    reason = f"`{tactic}` gives{among} {'this' if len(results) == 1 else 'these'}"
    return Outcome(reason=reason, gives=results[:most])
