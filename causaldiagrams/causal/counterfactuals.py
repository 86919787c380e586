"""Rewriting a counterfactual as an intervention on edges, where it needs each mechanism in one world only.

`Y[X = x]` given `X` keeps the actual `X`, and hands `x` to its children. `Y[X = x, M = M[X = x0]]` hands each
child its own value. See Shpitser and Tchetgen Tchetgen, "Causal inference with a graphical hierarchy of
interventions".
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.effects import is_point, names
from causaldiagrams.causal.query import Item, Query, Variable
from causaldiagrams.causal.worlds import Worlds, parallel_worlds

SetEdges: TypeAlias = Mapping[tuple[str, str], str]  # the outcome that a parent hands to a child
Spelling: TypeAlias = Callable[[str, str], str]  # from a variable and an outcome as typed, its one spelling


def in_one_world(dag: Dag, query: Query, spelling: Spelling) -> tuple[Query, SetEdges]:
    """The query with no counterfactual variables, and the edges that are set where `do` cannot say it."""
    items = (*query.targets, *query.conditions)
    dag.require(item.variable.name for item in items)
    if not any(item.variable.world for item in items):
        return query, {}
    intervened = names(item for item in query.conditions if item.intervened)
    actual = {
        item.variable.name: spelling(item.variable.name, item.outcomes[0])
        for item in query.conditions
        if item.outcomes and is_point(item) and not item.variable.world
        if item.intervened or item.variable.name not in intervened
    }
    worlds = parallel_worlds(dag, items, spelling, actual)
    if repeated := worlds.repeated():
        raise beyond_one_world(f"it needs `{repeated[0].name}` in two worlds")
    uses = [(edge, outcome) for edge, outcome in _constant_edges(worlds) if actual.get(edge[0]) != outcome]
    setting = {parent: outcome for (parent, _), outcome in uses}
    partly_set = intervened | {parent for (parent, _), outcome in uses if outcome != setting[parent]}
    partly_set |= {box.name for box in worlds.diagram.boxes if box not in worlds.constants}
    setting = {name: outcome for name, outcome in setting.items() if name not in partly_set}
    edges = {edge: outcome for edge, outcome in uses if edge[0] in partly_set}
    for parent, child in edges:
        if parent in dag.latent or not child:
            raise beyond_one_world(f"it needs `{parent}` in two worlds")
    set_items = tuple(Item(Variable(name), (outcome,), intervened=True) for name, outcome in setting.items())
    return Query(_plain(query.targets), set_items + _plain(query.conditions), query.mean), edges


def beyond_one_world(why: str) -> Unanswerable:
    return Unanswerable(
        f"no formula was found for this counterfactual: {why}",
        hint="a model with every mechanism, such as a structural causal model, can answer it",
    )


def _constant_edges(worlds: Worlds) -> Iterable[tuple[tuple[str, str], str]]:
    """Each use of a constant, and its outcome. An output of the diagram is a child with no name."""
    diagram = worlds.diagram
    outcome_of = {
        diagram.first_output[box]: worlds.constants[label]
        for box, label in enumerate(diagram.boxes)
        if label in worlds.constants
    }
    readers = [
        *zip([box.name for box in diagram.boxes], diagram.box_inputs, strict=True),
        ("", diagram.outputs),
    ]
    for child, wires in readers:
        for wire in wires:
            if wire in outcome_of:
                yield (diagram.wire_types[wire], child), outcome_of[wire]


def _plain(items: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(item._replace(variable=Variable(item.variable.name)) for item in items)
