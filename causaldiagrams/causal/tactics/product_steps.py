"""The chain rule, summing out and conditioning on queries, between two lines of a proof.

Both lines are simplified until they meet: factors are multiplied out, unused targets are dropped, and the
conditional of a query becomes a query. A factor may join either of two neighbours, so this is a small search.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import count
from typing import TypeAlias, TypeVar

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget
from causaldiagrams.causal.tactics.calculations import Equality, calculation
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.contexts import Frame, WireName
from causaldiagrams.causal.tactics.occurrences import (
    Change,
    PlacedQuery,
    Surroundings,
    queries_in,
    query_at,
    replaced,
)
from causaldiagrams.causal.tactics.queries import DoQuery
from causaldiagrams.causal.tactics.support import box_part
from causaldiagrams.diagram import Conditional, Diagram, Label, Mechanism, joint_of

_WORK_PER_BOX = 25  # to draw and normalise a line


T = TypeVar("T")
Moves: TypeAlias = Callable[[Calculus, Diagram, Callable[[Label], bool]], Iterator[Change]]


def multiply_out(calculus: Calculus, source: Diagram, target: Diagram, budget: Budget) -> Equality | None:
    """The theorem that two lines are equal, if they simplify to one. Raises `Exhausted` or `Unprovable`.

    A proof from the defining equations alone is sought first, as it needs no positivity.
    """
    with budget.portion(budget.left // 10) as part:
        if theorem := _meet(calculus, source, target, _absorptions, part):
            return theorem
    return _meet(calculus, source, target, simplifications, budget)


def _meet(
    calculus: Calculus, source: Diagram, target: Diagram, moves: Moves, budget: Budget
) -> Equality | None:
    """Best first from each end in turn, leaving alone the conditionals that both have equally."""
    ends = source.normal, target.normal
    counts = [Counter(nested_conditionals(end)) for end in ends]
    differing = {label for label, _ in _unmatched(*counts)}
    shared = {label for label, _ in counts[0]} - differing
    trails: list[dict[Diagram, tuple[Change, ...]]] = [{end: ()} for end in ends]
    order = count()
    queues = [[(0, 0, next(order), end)] for end in ends]
    while any(queues):
        for own, other, queue, goal in zip(trails, trails[::-1], queues, counts[::-1], strict=True):
            if not queue:
                continue
            line = heappop(queue)[-1]
            for change in moves(calculus, line, lambda label: label not in shared):
                result = change.result
                budget.spend(_WORK_PER_BOX * (len(line.boxes) + len(result.boxes) + 10))
                if result not in own:
                    own[result] = *own[line], change
                    distance = len(_unmatched(Counter(nested_conditionals(result)), goal))
                    heappush(queue, (distance, -len(own[result]), next(order), result))
                if result in other:
                    there, back = ([step.prove() for step in trail[result]] for trail in trails)
                    return calculation(source, *there, calculation(target, *back).backwards())
    return None


def _unmatched(one: Counter[T], other: Counter[T]) -> list[T]:
    return list(((one - other) + (other - one)).elements())


def nested_conditionals(diagram: Diagram) -> list[tuple[Label, int]]:
    """Those that stand in the diagram or inside one another, each with its depth."""
    found: list[tuple[Label, int]] = []
    boxes, depth = list(diagram.boxes), 0
    while level := [label for label in boxes if isinstance(label, Conditional)]:
        found += [(label, depth) for label in level]
        boxes, depth = [box for label in dict.fromkeys(level) for box in label.joint.boxes], depth + 1
    return found


def simplifications(
    calculus: Calculus, host: Diagram, is_open: Callable[[Label], bool], depth: int = 0
) -> Iterator[Change]:
    """The single changes to a normal form that involve an open box."""
    if depth > limits.STEP_DEPTH:
        return
    yield from _absorptions(calculus, host, is_open)
    used = set(host.outputs).union(*host.box_inputs)
    for box, label in enumerate(host.boxes):
        changes: list[Change | None] = []
        if found := query_at(calculus, host, box):
            makers = dict.fromkeys(host.producer[found.wires[name]] for name in found.query.given)
            for maker in makers:
                if maker >= 0 and (is_open(label) or is_open(host.boxes[maker])):
                    first = query_at(calculus, host, maker)
                    changes.append(first and _merged(calculus, host, first, found))
            if is_open(label):
                changes.append(_summed_out(calculus, host, found, used))
        elif isinstance(label, Conditional) and is_open(label):
            changes.append(_flattened(calculus, host, box, label))
            for inside in simplifications(calculus, joint_of(label).normal, is_open, depth + 1):
                new = box_part(host, box).holding(inside.result.given(label.given))
                changes.append(replaced(host, new, partial(_conditioned, calculus, inside, label.given)))
        yield from filter(None, changes)


def _absorptions(calculus: Calculus, host: Diagram, is_open: Callable[[Label], bool]) -> Iterator[Change]:
    """A query whose conditions are all drawn by their mechanisms joins those mechanisms."""
    for box, label in enumerate(host.boxes):
        if is_open(label) and (found := query_at(calculus, host, box)):
            _, given, do = found.query
            makers = [host.producer[found.wires[name]] for name in given]
            if all(maker >= 0 and isinstance(host.boxes[maker], Mechanism) for maker in makers):
                first = PlacedQuery(DoQuery(given, (), do), found.wires)
                if change := _merged(calculus, host, first, found):
                    yield change


def expansions(calculus: Calculus, host: Diagram) -> Iterator[Diagram]:
    """Each query split in two: at one of its targets, or at a new variable, the nearest causes first."""
    dag = calculus.dag
    for found in queries_in(calculus, host):
        targets, given, do = found.query
        above = dag.ancestors(targets, avoiding=do)
        new = [name for name in reversed(dag.order) if name not in dag.latent and name not in found.wires]
        own = targets if len(targets) > 1 else ()
        for name in [*own, *sorted(new, key=lambda name: name not in above)]:
            first = DoQuery((name,), given, do)
            second = DoQuery(tuple(other for other in targets if other != name), (*given, name), do)
            factors = found.query.frame.draw(calculus.diagram(first), calculus.diagram(second))
            if around := Surroundings.of(host, found.part(factors)):
                yield around.filled(found.part(factors))


def _conditioned(calculus: Calculus, inside: Change, given: int) -> Equality:
    return calculus.conditioned(inside.prove(), given)


def _merged(calculus: Calculus, host: Diagram, first: PlacedQuery, second: PlacedQuery) -> Change | None:
    """The chain rule. A factor may leave out the `do` of a variable that is not its ancestor."""
    dag, one, two = calculus.dag, first.query, second.query
    if {*one.given, *one.targets} != set(two.given):
        return None
    if any(
        second.wires.get(name, wire) != wire for name, wire in first.wires.items() if name not in two.targets
    ):
        return None
    both = DoQuery(one.targets + two.targets, one.given, tuple({*one.do, *two.do})).in_order(dag)
    if not all(factor.ignores(dag, set(both.do).difference(factor.do)) for factor in (one, two)):
        return None
    place = PlacedQuery(both, {**first.wires, **second.wires})
    factors = None if one.given else both.frame.draw(calculus.diagram(one), calculus.diagram(two))
    return replaced(
        host, place.part(calculus.diagram(both)), partial(calculus.chain_rule, one, two, both), factors
    )


def _summed_out(calculus: Calculus, host: Diagram, found: PlacedQuery, used: set[int]) -> Change | None:
    """The query on the targets that are used, with its variables in the DAG's order."""
    query = found.query
    targets = tuple(name for name in query.targets if found.wires[name] in used)
    kept = query._replace(targets=targets).in_order(calculus.dag)
    if kept == query:
        return None
    return replaced(host, found.part(calculus.diagram(kept)), partial(calculus.marginal, query, kept))


def _flattened(calculus: Calculus, host: Diagram, box: int, label: Conditional) -> Change | None:
    """`P(Z, Y | X)`, given `Z`, is `P(Y | Z, X)`."""
    joint = joint_of(label)
    found = query_at(calculus, joint, 0) if len(joint.boxes) == 1 else None
    if found is None or sorted(joint.outputs) != list(joint.box_outputs(0)):
        return None
    whole = found.query
    first = whole._replace(targets=joint.cod[: label.given])
    second = DoQuery(label.cod, whole.given + first.targets, whole.do)
    one, two = found.part(calculus.diagram(first)), found.part(calculus.diagram(second))
    inputs: dict[WireName, str] = dict(enumerate(joint.dom))
    kernel = Frame({**inputs, **one.output_types}, two.outputs).draw(two)

    def lemma() -> Equality:
        split = found.part(calculus.diagram(whole)).holding(calculus.chain_rule(first, second, whole))
        return calculus.unique(
            joint, label.given, kernel, Frame(inputs, joint.outputs).rewrite(split, backwards=True)
        )

    return replaced(host, box_part(host, box).holding(kernel), lemma)
