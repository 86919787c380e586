"""A query with no conditions is just its mechanisms. For a message, this makes it a query again."""

from __future__ import annotations

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.tactics.occurrences import Surroundings, unconditional_queries
from causaldiagrams.diagram import Diagram, Kind
from causaldiagrams.diagram.printing import printed_as

_MOST_GROUPS = 100  # each takes a pass over the diagram


def with_queries(dag: Dag, diagram: Diagram) -> Diagram:
    """Only for printing: each group of mechanisms that is some `P(S | do(W))` is one box of that name."""
    if dag.kind is Kind.FREE:
        return diagram
    for _ in range(_MOST_GROUPS):
        if not (folded := _with_one_more(dag, diagram.normal)):
            break
        diagram = folded
    return diagram


def _with_one_more(dag: Dag, host: Diagram) -> Diagram | None:
    for placed in unconditional_queries(dag, host):
        targets, _, do = placed.query
        label = printed_as(str(placed.query), do, targets, Kind.STOCHASTIC)
        part = placed.part(Diagram.of(label))
        if targets and (around := Surroundings.of(host, part)):
            return around.filled(part)
    return None
