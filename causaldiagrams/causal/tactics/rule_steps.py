"""One use of a rule of the do-calculus, between two lines of a proof.

A query with conditions is one box, and one without is just its mechanisms. So a use that the laws do not
already give removes a box from one of the lines. Trying each such box finds the use with no search.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.causal.tactics.calculations import Equality, calculation, disintegration
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.contexts import Part, alone
from causaldiagrams.causal.tactics.occurrences import (
    PlacedQuery,
    Surroundings,
    queries_in,
    query_at,
    replaced,
    unconditional_queries,
)
from causaldiagrams.causal.tactics.queries import DoQuery
from causaldiagrams.causal.tactics.rules import RuleUse, nearby_uses, uses_between
from causaldiagrams.causal.tactics.support import Unprovable, box_part
from causaldiagrams.diagram import Conditional, Diagram, Label, joint_of


class Exchange(NamedTuple):
    """Two lines differ in that one has `query` where the other has `other`."""

    query: DoQuery
    other: DoQuery
    prove: Callable[[], Equality]  # that the first line is the second


def exchanges(calculus: Calculus, source: Diagram, target: Diagram, depth: int = 0) -> Iterator[Exchange]:
    """The ways in which the lines differ by one query, whether or not a rule allows it."""
    if depth > limits.STEP_DEPTH:
        return
    source, target = source.normal, target.normal
    for search in _of_boxes, _of_mechanisms:
        yield from search(calculus, source, target)
        yield from map(_reversed, search(calculus, target, source))
    yield from _inside_boxes(calculus, source, target, depth, narrower=False)
    yield from map(_reversed, _inside_boxes(calculus, target, source, depth, narrower=True))


def surplus(host: Diagram, other: Diagram) -> Counter[Label]:
    """The boxes that the first has more of."""
    return Counter(host.normal.boxes) - Counter(other.normal.boxes)


def _reversed(found: Exchange) -> Exchange:
    return found._replace(prove=lambda: found.prove().backwards())


def _of_boxes(calculus: Calculus, host: Diagram, goal: Diagram) -> Iterator[Exchange]:
    going = surplus(host, goal)
    coming = [query for label in surplus(goal, host) if (query := calculus.query_of(label))]
    for box, label in enumerate(host.boxes):
        if label in going and (found := query_at(calculus, host, box)):
            targets, given, do = found.query
            without_conditions = [DoQuery(targets, (), do), DoQuery(targets, (), do + given)]
            yield from _fitting(calculus, host, goal, found, [*coming, *without_conditions])


def _of_mechanisms(calculus: Calculus, host: Diagram, goal: Diagram) -> Iterator[Exchange]:
    """No rule allows these, or the laws would too. They are found so that the open path can be shown."""
    others = [found.query for found in unconditional_queries(calculus.dag, goal)]
    inputs = {name: wire for wire, name in enumerate(host.dom)}
    for query, wires in unconditional_queries(calculus.dag, host):
        above = calculus.dag.ancestors(query.targets, avoiding=query.do)
        for other in others:  # one `do` may hide another, which only the other line then reads
            idle = tuple(
                name for name in other.do if name not in above and name not in wires and name in inputs
            )
            found = PlacedQuery(query._replace(do=query.do + idle), {**inputs, **wires})
            yield from _fitting(calculus, host, goal, found, [other])


def _fitting(
    calculus: Calculus, host: Diagram, goal: Diagram, found: PlacedQuery, others: list[DoQuery]
) -> Iterator[Exchange]:
    query = found.query
    for other in others:
        if set(other.targets) == set(query.targets) and set(other.inputs) <= set(query.inputs):
            progress.tick()
            new = found.part(query.frame.draw(calculus.diagram(other)))
            change = replaced(host, new, partial(calculus.exchange, query, other))
            if change and change.result == goal:
                yield Exchange(query, other, change.prove)


def _inside_boxes(
    calculus: Calculus, host: Diagram, goal: Diagram, depth: int, narrower: bool
) -> Iterator[Exchange]:
    """With `narrower`, only where the goal's conditional has fewer inputs, so no pair is compared twice."""
    going = surplus(host, goal)
    coming = [label for label in surplus(goal, host) if isinstance(label, Conditional)]
    for box, label in enumerate(host.boxes):
        if label not in going or not isinstance(label, Conditional):
            continue
        for other in coming:
            are_queries = calculus.query_of(label) and calculus.query_of(other)
            if are_queries or (narrower and len(other.dom) == len(label.dom)):
                continue
            for kernel, found in _between_conditionals(calculus, label, other, depth):
                change = replaced(host, box_part(host, box).holding(kernel), found.prove)
                if change and change.result == goal:
                    yield found._replace(prove=change.prove)


def _between_conditionals(
    calculus: Calculus, label: Conditional, other: Conditional, depth: int
) -> Iterator[tuple[Diagram, Exchange]]:
    """The exchanges inside that turn one into the other, each with that other on the inputs of the first."""
    ports = _ports(label, other)
    if ports is None:
        return
    outer, inner = alone(Diagram.of(label))[0], alone(joint_of(label))[0]
    kernel = outer.draw(Part(Diagram.of(other), ports, outer.outputs))
    joint = Part(joint_of(other), ports[: -other.given], inner.outputs)

    def prove(found: Exchange) -> Equality:
        inside, given = found.prove(), label.given
        factored = inner.rewrite(joint.holding(disintegration(joint.diagram, given)))
        try:
            return calculus.unique(inside.lhs, given, kernel, calculation(inside, factored))
        except Unprovable:  # positivity may still reach the other diagram
            widened = calculus.unique(inside.rhs, given, kernel, factored)
            return calculation(calculus.conditioned(inside, given), widened)

    for found in exchanges(calculus, joint_of(label), inner.draw(joint), depth + 1):
        yield kernel, found._replace(prove=partial(prove, found))


def _ports(label: Conditional, other: Conditional) -> list[int] | None:
    """For each input of `other`, that of `label` with its type, if the two can differ by just one query."""
    if (label.given, label.joint.cod) != (other.given, other.joint.cod):
        return None
    if label.dom == other.dom:
        return list(range(len(label.dom)))
    free: dict[str, list[int]] = {}
    for port, wire in enumerate(label.joint.dom):
        free.setdefault(wire, []).append(port)
    if Counter(other.joint.dom) - Counter(label.joint.dom):
        return None
    return [*[free[wire].pop(0) for wire in other.joint.dom], *range(len(label.joint.dom), len(label.dom))]


def verdict_on(calculus: Calculus, rule: int, exchange: Exchange) -> tuple[int, str]:
    """Why one use of this rule does not make the exchange, if it does not. A lower rank is a nearer miss."""
    uses = uses_between(exchange.query, exchange.other)
    if len(uses) > 1 and rule != 3:  # a query with no conditions has this slack by the laws
        uses = [use for use in uses if use.rule != 3 or not use.query.ignores(calculus.dag, use.variables)]
    between = f"between `{exchange.query}` and `{exchange.other}`"
    if len(uses) > 1:
        needed = " and ".join(f"`rule{use.rule}`" for use in uses)
        return 3, f"the step {between} is more than one use of a rule: it needs {needed}, a line for each"
    if not uses:
        return 0, ""
    obstacle = uses[0].obstacle(calculus.dag)
    if uses[0].rule == rule:
        return (1, f"`rule{rule}` does not hold {between}: {obstacle}") if obstacle else (0, "")
    if obstacle:
        return 4, f"the step {between} is for `rule{uses[0].rule}`, which does not hold either: {obstacle}"
    return 2, f"the step {between} is a use of `rule{uses[0].rule}`, and not of `rule{rule}`"


def rule_results(calculus: Calculus, rule: int, source: Diagram) -> tuple[list[Diagram], list[RuleUse]]:
    """What one use of the rule can make of a diagram, and the uses that an open path forbids."""
    dag, host = calculus.dag, source.normal
    queries = queries_in(calculus, host)
    shown = chain(range(len(host.dom)), *[found.wires.values() for found in queries], host.outputs)
    at_hand: dict[str, int] = {}  # a wire that a query may newly read, for each variable that has one
    for wire in shown:
        if host.wire_types[wire] in dag.observed:
            at_hand.setdefault(host.wire_types[wire], wire)
    results, forbidden = dict[Diagram, None](), []
    for query, wires in queries:
        spare = dag.in_order(at_hand.keys() - wires.keys())
        for use, forwards in nearby_uses(dag, rule, query, spare):
            progress.tick()
            new = calculus.diagram(use.result if forwards else use.query)
            place = PlacedQuery(query, {**at_hand, **wires}).part(new)
            around = Surroundings.of(host, place)
            if around and use.obstacle(dag):
                forbidden.append(use)
            elif around and (result := around.filled(place)) != host:
                results[result] = None
    return list(results), forbidden
