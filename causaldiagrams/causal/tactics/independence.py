"""Proofs of the independences that d-separation gives, and of what they say almost surely of a query."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from causaldiagrams.causal.criteria.separation import open_path
from causaldiagrams.causal.dag import Dag, show_variables
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.causal.query_diagrams import independence, probability
from causaldiagrams.causal.tactics.calculations import Equality, calculation, disintegration
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.contexts import Frame, Part
from causaldiagrams.causal.tactics.queries import DoQuery
from causaldiagrams.diagram import Conditional, Diagram


class SeparationClaim(NamedTuple):
    """`independent(left ; right | given, do(do))`."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    given: tuple[str, ...] = ()
    do: tuple[str, ...] = ()

    def obstacle(self, dag: Dag) -> str:
        """Why the two sets are not separated, in words. It is empty if they are."""
        path = open_path(dag.mutilated(into=self.do), self.left, self.right, self.given + self.do)
        if path is None:
            return ""
        given = f" given {show_variables(self.given)}" if self.given else ""
        cause = f"the path {path} is open{given}" if path.arrows else f"`{path}` is in both"
        return f"`{show_variables(self.left)}` and `{show_variables(self.right)}` are not separated: {cause}"


def separated(calculus: Calculus, claim: SeparationClaim) -> Equality:
    """The independence, whose sides must be d-separated. It needs no positivity.

    The local version of `right`, given the rest, does not read `left`. So it serves for `right` alone too.
    """
    dag, (left, right, given, do) = calculus.dag, claim
    seen = tuple(name for name in dict.fromkeys(given + left) if name not in do)
    unseen = tuple(name for name in dict.fromkeys(right) if name not in seen + do)
    query = DoQuery(unseen, seen, do)
    kernel, factored = calculus.version(query).kernel, calculus.version(query).factored(query)
    names = [[(side, port) for port in range(len(variables))] for side, variables in enumerate((left, right))]
    whole = Frame({name: name for name in do}, [*given, *names[0], *names[1]])
    on_left, on_right = (
        Part(disintegration(conditional(dag, given + variables, do), len(given)), do, [*given, *wires])
        for variables, wires in zip((left, right), names, strict=True)
    )
    on_right_alone = Frame.of_variables(do, given + right).rewrite(factored)
    named = [Part(Diagram.identity(v), v, wires) for v, wires in zip((left, right), names, strict=True)]
    left_given = Part(probability(dag, left, given, do), do + given, names[0])
    sides = independence(dag, *claim)
    return calculation(
        sides[0],
        whole.rewrite(factored, *named),
        whole.rewrite(on_left, kernel, named[1]),
        whole.rewrite(on_right.holding(on_right_alone), left_given, backwards=True),
        whole.rewrite(on_right, left_given),
        sides[1],
    )


def as_independence(dag: Dag, joint: Diagram, factored: Diagram) -> SeparationClaim | None:
    """The independence whose equation has these sides, if there is one."""
    names, do = joint.cod, joint.dom
    if len(set(do)) < len(do) or not all(name in dag.parents for name in names + do):
        return None
    if conditional(dag, names, do) != joint:
        return None
    counts = {label.given for label in factored.normal.boxes if isinstance(label, Conditional)}
    for start in sorted(counts | {0}, reverse=True):
        for middle in range(start + 1, len(names)):
            claim = SeparationClaim(names[start:middle], names[middle:], names[:start], do)
            if independence(dag, *claim)[1] == factored:
                return claim
    return None


def independences_in(calculus: Calculus, factored: Diagram) -> Iterator[SeparationClaim]:
    """The independences of which a larger diagram may hold the factored side."""
    queries = dict.fromkeys(filter(None, map(calculus.query_of, factored.normal.boxes)))
    for one, two in combinations(queries, 2):
        if (one.given, one.do) == (two.given, two.do):
            yield SeparationClaim(one.targets, two.targets, one.given, one.do)


def readings(calculus: Calculus, claim: SeparationClaim, line: Diagram) -> Iterator[Equality]:
    """The independence, and then what it says with positivity of each query in the line on both sides."""
    theorem = separated(calculus, claim)
    yield theorem
    dag, (left, right, given, do) = calculus.dag, claim
    both = DoQuery(left + right, given, do).in_order(dag)
    for query in dict.fromkeys(filter(None, map(calculus.query_of, line.normal.boxes))):
        if query.in_order(dag) == both:
            factors = query.frame.draw(*[probability(dag, side, given, do) for side in (left, right)])
            yield calculus.is_version(query, factors, theorem)


def almost_surely(calculus: Calculus, query: DoQuery, other: DoQuery) -> Equality | None:
    """That a rule holds under the query's own conditions, which needs no positivity.

    That is so of rule 1, and wherever no condition is left. Other uses compare two different experiments.
    """
    if other.given and set(other.do) != set(query.do):
        return None
    whole = query.joint_frame
    kernel, factored = calculus.version(query).kernel, calculus.version(query).factored(query)
    lines = [whole.rewrite(calculus.definition(query), backwards=True), whole.rewrite(factored)]
    if other.given:
        dropped = DoQuery(tuple(v for v in query.given if v not in other.given), other.given, query.do)
        rest, split = calculus.diagram(dropped), calculus.definition(dropped)
        lines += [
            whole.rewrite(split, kernel),
            whole.rewrite(calculus.version(other).factored(other), rest, backwards=True),
            whole.rewrite(calculus.definition(other), rest),
            whole.rewrite(split, calculus.diagram(other), backwards=True),
        ]
    return calculation(*lines)
